"""Compiles kernels. No other package touches Numba's insides."""
