"""Bayesian regression over parent sets and partitions of the rows, in compiled kernels."""
