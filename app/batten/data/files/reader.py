"""Reads files that nobody has vouched for, in a child process with limits on its memory and time."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from batten.arrays import Ints
from batten.data.files.interpret import Reading
from batten.data.files.isolation.child import NoChild
from batten.data.files.isolation.pool import CHILDREN, PastLimit
from batten.data.files.options import ReadOptions
from batten.data.files.read import growth, lines_of, read_file
from batten.errors import FileError, InterruptError, LimitError
from batten.logs import log
from batten.progress import checkpoint
from batten.settings import Allowance

Found = TypeVar("Found")

# Below this a child could read nothing at all.
_LEAST_BYTES = 200 * 10**6
_UNREADABLE = (
    "The file cannot be read: it is damaged, or claims to hold far more than would fit in memory. Save it again, "
    "or as CSV."
)


class FileReader:
    def __init__(self, allowance: Allowance) -> None:
        self.allowance, self._closed = allowance, False
        CHILDREN.prepare()

    @property
    def healthy(self) -> bool:
        """False while no child can be started. It waits for nothing."""
        return CHILDREN.healthy

    def memory(self, file: Path) -> int:
        """What to set aside for reading it. This is a guess: a read may take more, up to the limit."""
        return min(growth(file) * file.stat().st_size, self.allowance.memory_bytes)

    def read(self, file: Path, options: ReadOptions) -> Reading:
        return self.run(partial(read_file, file.resolve(), options, self.allowance.max_upload_bytes))

    def lines(self, file: Path, options: ReadOptions) -> Ints:
        """The line on which each row starts."""
        return self.run(partial(lines_of, file.resolve(), options, self.allowance.max_upload_bytes))

    def run(self, call: Callable[[], Found]) -> Found:
        """Makes the call in a child, so it must be one that can be pickled, with paths that are resolved."""
        memory = max(self.allowance.memory_bytes, _LEAST_BYTES)
        try:
            answer = CHILDREN.run(call, memory, partial(self._check, time.monotonic()))
        except NoChild as error:
            raise InterruptError(f"The process that reads files cannot start. {error}. Try again later.") from None
        if answer.fault is not None:
            log.info("the reader failed on a file", extra={"fields": answer.fault})
            raise FileError(_UNREADABLE)
        if isinstance(answer.error, PastLimit):
            raise LimitError(
                f"Reading the file takes more than the limit of {memory / 1e6:,.0f} MB of memory. Split it, load it "
                "with 'batten import', or raise BATTEN_MEMORY_BYTES."
            )
        if isinstance(answer.error, MemoryError):
            raise LimitError("Reading the file takes more memory than there is. Split it, or use 'batten import'.")
        if answer.error is not None:
            raise answer.error
        return cast(Found, answer.value)

    def _check(self, began: float) -> None:
        checkpoint()
        if self._closed:
            raise InterruptError("Batten was shut down before the file was read. Send it again.")
        if time.monotonic() - began > (seconds := self.allowance.read_seconds):
            raise LimitError(
                f"Reading the file takes longer than the limit of {seconds:g} s. Split it, save it as CSV or "
                "Parquet, or raise BATTEN_READ_SECONDS."
            )

    def close(self) -> None:
        """Interrupts its reads. Idle children serve any reader, and end with this process."""
        self._closed = True
