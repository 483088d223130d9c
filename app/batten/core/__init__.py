"""Solvers: arrays in, arrays out. The only home of Numba."""
