"""Solvers: arrays in, arrays out. Matrices are columns × rows."""
