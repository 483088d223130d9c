"""The data directory and its SQLite database. docs/architecture.md describes the format."""

import fcntl
import math
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from batten.errors import StoreError
from batten.logs import log
from batten.server.store import journal
from batten.server.store.usage import Usage

FORMAT_VERSION = 1

_SCHEMA = """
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
CREATE TABLE IF NOT EXISTS models (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    created TEXT NOT NULL,
    method TEXT NOT NULL,
    y TEXT NOT NULL,
    family TEXT NOT NULL,
    summary TEXT NOT NULL,
    UNIQUE (name, version)
);
CREATE TABLE IF NOT EXISTS model_names (name TEXT PRIMARY KEY, last_version INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS jobs (
    id TEXT PRIMARY KEY,
    created TEXT NOT NULL,
    ended TEXT,
    progress REAL NOT NULL DEFAULT 0,
    error TEXT
);
"""


def _bytes_in(connection: sqlite3.Connection) -> int:
    return math.prod(connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))


class Database:
    def __init__(self, directory: Path, max_bytes: int | None = None) -> None:
        self.directory, self.max_bytes = directory, max_bytes
        self.usage, self.claimed = Usage(), False
        self._claim, self._journal = ExitStack(), directory / "batten.db-journal"
        with self.failing_clearly():
            directory.mkdir(parents=True, exist_ok=True)
            if not (directory / "batten.db").exists() and any(
                any(directory.glob(files)) for files in ("models/" + "?" * 16 + ".json", "datasets/*.original")
            ):
                raise StoreError(
                    f"{directory} has Batten's files but no batten.db, so versions would count from 1 again. Restore "
                    "that file; or choose another --data-dir, and import the files in models/ there."
                )
            with closing(sqlite3.connect(directory / "batten.db", timeout=30)) as connection:
                found = connection.execute("PRAGMA user_version").fetchone()[0]
        if found > FORMAT_VERSION:
            raise StoreError(
                f"The data directory {directory} has format version {found}, and this Batten reads up to "
                f"{FORMAT_VERSION}. Upgrade Batten, or choose another --data-dir. Nothing was changed."
            )
        with self.transaction() as connection:
            connection.executescript(_SCHEMA)
            if found == 0:
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def claim(self) -> None:
        """A server remembers what is stored, and clears up after a crash, so it must be the only one."""
        with self.failing_clearly():
            try:
                lock = self._claim.enter_context((self.directory / "batten.lock").open("a"))
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self.release()
                raise StoreError(
                    f"Another Batten is serving {self.directory}. Use that one, or choose another --data-dir."
                ) from None
        self.claimed = True
        # For a deletion that a crash cut off, or that an earlier release made.
        self.wipe()

    def release(self) -> None:
        self.claimed = False
        self._claim.close()

    @contextmanager
    def failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            raise StoreError(
                f"Batten cannot use its data directory {self.directory}: {cause}. What was stored before is unharmed."
            ) from error

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with self.failing_clearly(), closing(sqlite3.connect(self.directory / "batten.db", timeout=30)) as connection:
            # Unlike a write-ahead log, this needs no space to read. And it keeps its space, so a full disk can be
            # freed by deleting something.
            connection.execute("PRAGMA journal_mode = PERSIST")
            connection.execute("PRAGMA synchronous = FULL")
            # Some builds default to ON, which journals every page that it frees.
            connection.execute("PRAGMA secure_delete = FAST")
            yield connection

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """It commits only if its new files fit under the ceiling, and the journal has room to delete it all again."""
        with self._connection() as connection, connection:
            before = _bytes_in(connection)
            yield connection
            if connection.in_transaction:
                size = _bytes_in(connection)
                self.usage.admit(size + journal.room_for(size), self.max_bytes)
                if size > before:
                    journal.reserve(self._journal, journal.room_for(size))

    def row(self, query: str, *values: str) -> Any:
        """The first that the query finds, or None."""
        with self._connection() as connection:
            return connection.execute(query, values).fetchone()

    def readable(self) -> bool:
        with suppress(StoreError):
            # Connecting would make an empty one.
            return (self.directory / "batten.db").exists() and bool(self.row("SELECT EXISTS (SELECT 1 FROM datasets)"))
        return False

    def wipe(self) -> None:
        """Clears deleted rows out of the file and its journal. The deletion stands even if this fails."""
        for step in self._rebuild, self._blank_journal:
            try:
                with self._connection() as connection:
                    step(connection)
            except StoreError:
                log.error("deleted rows could not be wiped from batten.db; the next deletion or start tries again")

    def _rebuild(self, connection: sqlite3.Connection) -> None:
        """No secure_delete is enough: a row that moved between pages may leave a copy in the one that it left."""
        # Up to 64 MB the copy stays in memory, so it needs no disk. The rest goes to a temporary file.
        connection.execute("PRAGMA cache_size = -64000")
        connection.execute("VACUUM")

    def _blank_journal(self, connection: sqlite3.Connection) -> None:
        # With the write lock held, no transaction needs what is in the journal.
        connection.execute("BEGIN IMMEDIATE")
        room = journal.room_for(_bytes_in(connection))
        journal.blank(self._journal, room)
        journal.reserve(self._journal, room)
