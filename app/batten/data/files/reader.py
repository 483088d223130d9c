"""Reads files that nobody has vouched for."""

from dataclasses import dataclass
from pathlib import Path

from batten.data.files.interpret import Reading
from batten.data.files.options import ReadOptions
from batten.data.files.read import read_file
from batten.settings import Allowance


@dataclass
class FileReader:
    allowance: Allowance

    def memory(self, file: Path) -> int:
        """What to set aside for reading it."""
        return 0

    def read(self, file: Path, options: ReadOptions) -> Reading:
        return read_file(file, options, self.allowance.max_upload_bytes)

    def close(self) -> None:
        return None
