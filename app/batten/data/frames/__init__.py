"""A caller's data frames, arrays and lists as a typed table, for the library and the client alike."""
