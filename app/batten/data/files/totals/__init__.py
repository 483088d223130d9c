"""Rows that only sum up other rows. docs/tables.md states the rule."""
