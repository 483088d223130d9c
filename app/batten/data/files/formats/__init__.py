"""Each kind of file, from its bytes to rows or to typed columns."""
