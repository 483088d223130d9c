"""`fits/path` for a response of several classes."""
