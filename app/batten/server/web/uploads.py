"""Files in a request's body."""

import re
from asyncio import wrap_future
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import anyio
from fastapi import Request
from starlette.datastructures import UploadFile

from batten.data.files.options import FileOptions, ReadOptions
from batten.errors import BattenError

_CHUNK = 2**22
UPLOAD_BODY: dict[str, Any] = {
    "required": True,
    "content": {
        "text/csv": {"schema": {"type": "string"}, "example": "dose,response\n1,2.1\n2,3.9\n4,6.2\n8,7.4\n16,7.9\n"},
        "application/octet-stream": {"schema": {"type": "string", "format": "binary"}},
        "multipart/form-data": {
            "schema": {
                "type": "object",
                "properties": {"file": {"type": "string", "format": "binary"}},
                "required": ["file"],
            }
        },
    },
}


class FileQuery(FileOptions):
    def options(self) -> ReadOptions:
        """In a query, `missing` may be repeated or be a list with commas. A number such as -9,9 stays whole."""
        lists = ([text] if re.fullmatch(r"-?\d+,\d+", text) else text.split(",") for text in self.missing or [])
        missing = None if self.missing is None else [part for parts in lists for part in parts][:100]
        return ReadOptions(**self.model_dump(include=FileOptions.model_fields.keys() - {"missing"}), missing=missing)


async def _save(chunks: AsyncIterator[bytes], target: Path) -> None:
    """Chunks are gathered in one buffer while another thread writes the other. The two serve throughout, since fresh
    memory costs more than the copy does."""
    async with await anyio.open_file(target, "wb") as file:
        with ThreadPoolExecutor(1) as disk:
            filling, spare, writing = BytesIO(), BytesIO(), disk.submit(lambda: None)
            async for chunk in chunks:
                filling.write(chunk)
                if filling.tell() >= _CHUNK:
                    await wrap_future(writing)
                    filling, spare, writing = spare, filling, disk.submit(_empty, filling, file.wrapped)
            await wrap_future(writing)
            await wrap_future(disk.submit(_empty, filling, file.wrapped))


def _empty(waiting: BytesIO, file: IO[bytes]) -> None:
    # The buffer cannot grow until its views are released.
    with waiting.getbuffer() as whole, whole[: waiting.tell()] as filled:
        file.write(filled)
    waiting.seek(0)


async def receive_file(request: Request, target: Path) -> str | None:
    """Saves the uploaded bytes, and returns the file's own name if it came with one."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        await _save(request.stream(), target)
        return None
    async with request.form(max_files=1) as form:
        part = form.get("file")
        if not isinstance(part, UploadFile) or len(form) > 1:
            raise BattenError("A multipart upload holds one part: the file, named 'file'. Options go in the query.")

        async def chunks() -> AsyncIterator[bytes]:
            while chunk := await part.read(_CHUNK):
                yield chunk

        await _save(chunks(), target)
        return part.filename
