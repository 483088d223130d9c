"""SQLite's rollback journal, which stays between transactions. Call these only while holding the write lock."""

import os
from pathlib import Path

_CHUNK = 2**16


def room_for(database_bytes: int) -> int:
    """The journal of a transaction that changes every page, with its headers."""
    return database_bytes + database_bytes // 100 + 8192


def reserve(journal: Path, size: int) -> None:
    """Grows it with real blocks. SQLite ignores what follows a transaction's last record."""
    with journal.open("ab") as file:
        for start in range(file.tell(), size, _CHUNK):
            file.write(bytes(min(_CHUNK, size - start)))


def blank(journal: Path, size: int) -> None:
    """Overwrites the old pages in place, and gives up only the space past `size`."""
    with journal.open("r+b") as file:
        file.truncate(size := min(size, journal.stat().st_size))
        for start in range(0, size, _CHUNK):
            file.write(bytes(min(_CHUNK, size - start)))
        file.flush()
        os.fsync(file.fileno())
