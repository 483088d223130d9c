"""Generalised linear models: design matrices, penalised IRLS, REML and the null model."""
