"""Paths of the partial likelihood: the solvers of every other family, with its information for their weights."""
