"""The circadian clock of Arabidopsis as a Markov jump process (thesis 4.4.1, 4.5.1)."""
