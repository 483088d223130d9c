"""Which rows of a file are its table. docs/tables.md states the rules."""
