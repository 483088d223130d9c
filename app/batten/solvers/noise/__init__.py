"""Linear fits to rows that are not independent, or have no one variance."""
