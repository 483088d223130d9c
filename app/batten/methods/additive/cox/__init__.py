"""Additive models of the time to an event."""
