"""Batten: splines and regularised regression behind a dashboard and a REST API.

The HTTP API and the `batten` command are the public interface. No module of this package is.
"""
