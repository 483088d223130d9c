"""Files that belong to rows of the database, and are there whole or not at all."""

import fcntl
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from batten.server.store.database import Database


class Folder:
    """`wanted` finds the row that refers to a file, if one does."""

    def __init__(self, database: Database, name: str, wanted: Callable[[Path], object]) -> None:
        self._database, self.path, self._wanted = database, database.directory / name, wanted
        with database.failing_clearly():
            self.path.mkdir(exist_ok=True)

    def recover(self) -> None:
        """Ends what a crash cut off. Only marked files are judged, so a lost database takes no file with it."""
        with self._database.failing_clearly():
            for draft in self.path.glob("*.draft"):
                draft.unlink()
            for mark in self.path.glob("*.changing"):
                # A locked mark belongs to an import that is still under way.
                with suppress(BlockingIOError), mark.open("a") as held:
                    fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    self._settle(mark)
            self._database.usage.count(self.path.iterdir())

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A scratch file beside the stored ones, gone afterwards unless it was published."""
        path = self.path / f"{secrets.token_hex(8)}.draft"
        with self._database.failing_clearly():
            try:
                yield path
            finally:
                path.unlink(missing_ok=True)

    @contextmanager
    def changing(self, *files: Path, wipe: bool = True) -> Iterator[None]:
        """For adding or removing the row of these files. Afterwards, or after a crash, those with no row go.

        Without `wipe` a removed row may linger in the database, which saves rebuilding that."""
        marks = [file.with_name(f"{file.name}.{secrets.token_hex(4)}.changing") for file in files]
        with self._database.failing_clearly(), self._database.usage.expecting(files), ExitStack() as held:
            try:
                for mark in marks:
                    mark.touch()
                    # A lock takes a descriptor. The server needs none, since no other can start and `recover`.
                    if not self._database.claimed:
                        fcntl.flock(held.enter_context(mark.open("a")), fcntl.LOCK_EX)
                yield
            finally:
                removed = [self._settle(mark) for mark in marks]
                self._database.usage.count(files)
        if wipe and any(removed):
            self._database.wipe()

    def _settle(self, mark: Path) -> bool:
        """Whether its file has no row."""
        file = mark.with_suffix("").with_suffix("")
        if unwanted := not self._wanted(file):
            if file.is_dir():
                shutil.rmtree(file)
            file.unlink(missing_ok=True)
        mark.unlink(missing_ok=True)
        return unwanted

    def write(self, target: Path, content: bytes) -> None:
        with self.draft() as draft:
            draft.write_bytes(content)
            publish(draft, target)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def publish(draft: Path, target: Path) -> None:
    """Gives a finished file its name."""
    sync(draft)
    draft.replace(target)
    sync(target.parent)
