"""Batten: splines and regularised regression behind a dashboard and a REST API.

The HTTP API, the `batten` command and `batten.client` are the public interface. No other module is.
"""
