"""Choosing among models: folds, scores and rules."""
