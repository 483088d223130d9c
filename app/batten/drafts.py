"""Writing a file that the user named."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO


@contextmanager
def written_whole(path: Path) -> Iterator[TextIO]:
    """An older file of that name stays until the new one is whole."""
    if (path.exists() and not path.is_file()) or not path.parent.is_dir():
        with path.open("w", encoding="utf-8", newline="") as device:
            yield device
        return
    draft = path.with_name(f"{secrets.token_hex(8)}.draft")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
