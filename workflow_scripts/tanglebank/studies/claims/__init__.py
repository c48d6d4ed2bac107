"""The sources' findings, and whether a run's studies reproduce them."""
