"""The response's own centiles: a law whose middle, spread and skew each follow the columns of a model."""
