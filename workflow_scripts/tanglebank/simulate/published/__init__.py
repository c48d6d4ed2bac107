"""Other people's data sets, real or simulated, which stand in a simulator's place."""
