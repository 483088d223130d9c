"""Regression trees, pruned or boosted."""
