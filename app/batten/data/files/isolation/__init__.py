"""Child processes that may crash, swell or hang in the server's place."""
