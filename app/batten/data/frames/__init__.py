"""Data frames, arrays and lists in a caller's memory, as a typed table. The library and the client both read them here."""
