"""Every other penalty, first-order solvers and LARS."""
