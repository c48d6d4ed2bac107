"""Predators and prey that grow and disperse on a lattice (thesis 5.3.2)."""
