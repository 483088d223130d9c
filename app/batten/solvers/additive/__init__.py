"""The smoothing parameters of an additive model."""
