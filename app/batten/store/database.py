"""The data directory and its SQLite database. docs/architecture.md describes the format."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from batten.errors import StoreError

FORMAT_VERSION = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS datasets (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    created TEXT NOT NULL,
    rows INTEGER NOT NULL,
    column_count INTEGER NOT NULL,
    source TEXT,
    original TEXT NOT NULL,
    description TEXT NOT NULL
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Database:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        with self.failing_clearly():
            directory.mkdir(parents=True, exist_ok=True)
        with self.transaction() as connection:
            found = connection.execute("PRAGMA user_version").fetchone()[0]
            if found > FORMAT_VERSION:
                raise StoreError(
                    f"The data directory {directory} has format version {found}, and this Batten reads up to "
                    f"{FORMAT_VERSION}. Upgrade Batten, or choose another --data-dir. Nothing was changed."
                )
            if found == 0:
                connection.execute("PRAGMA journal_mode = WAL")
                connection.executescript(_SCHEMA)

    @contextmanager
    def failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            raise StoreError(f"Batten cannot use its data directory {self.directory}: {cause}.") from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.failing_clearly(), closing(sqlite3.connect(self.directory / "batten.db", timeout=30)) as connection:
            connection.execute("PRAGMA synchronous = FULL")
            with connection:
                yield connection


def publish(draft: Path, target: Path) -> None:
    """Gives a finished file its name, so that after a crash it is there whole or not at all."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(target)
    if os.name == "posix":
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
