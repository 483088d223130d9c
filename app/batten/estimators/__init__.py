"""Fits in the caller's own process, by the code that answers the API."""
