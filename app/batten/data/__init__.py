"""Typed tables, and reading them from bytes or JSON."""
