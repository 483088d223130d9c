"""An additive model of a response with several classes."""
