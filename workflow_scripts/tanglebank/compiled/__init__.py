"""What compiled kernels are built from: numba's options, lanes, maths and random draws."""
