"""Terms: their specifications, their bases, and how they learn from rows."""
