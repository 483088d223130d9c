"""Elastic-net paths whose λ take their Newton steps side by side."""
