"""Elastic-net paths for a response of several classes."""
