"""Paths for the time to an event."""
