"""Which encoding a text file has, and which others it might have."""

import codecs
import re
from contextlib import suppress
from itertools import islice

import chardet

from batten.data.files.options import EncodingChoice
from batten.errors import FileError

_FIRST = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]
_FURTHER = ["cp1250", "cp1251", "cp932", "gb18030", "big5", "cp949"]
# As candidates, the last five would take Western files for their own.
_OFFERED = ["cp1252", *_FURTHER, "mac-roman", "cp850", "cp1253", "cp1254", "cp1257"]
# With fewer different bytes beyond ASCII, a file cannot tell Western from the further encodings.
_TELLING_BYTES = 6
# In every one of the encodings a character ends before the next space or comma.
_WORD_END, _WORD_START = re.compile(rb"[\x80-\xff][0-9@-\xff]*"), re.compile(rb"[A-Za-z]*\Z")
_ASCII = bytes(range(128))
_MOST_WORDS, _SHOWN = 100_000, 24


def _words(raw: bytes) -> list[bytes]:
    """Those that are not ASCII, each once. They alone differ between encodings."""
    found = {} if raw.isascii() else {one[0]: one.start() for one in islice(_WORD_END.finditer(raw), _MOST_WORDS)}
    return [_WORD_START.findall(raw, max(start - 12, 0), start)[0] + end for end, start in found.items()]


def detect_encoding(raw: bytes) -> str:
    candidates = _FIRST + _FURTHER * (len(set(raw.translate(None, _ASCII))) >= _TELLING_BYTES)
    # chardet takes a file that starts with "BM" for a bitmap, and "BMI" is a common first column.
    sample = raw[:4].lower() + raw[4:]
    found = chardet.detect(sample, max_bytes=len(raw), include_encodings=candidates, compat_names=False)
    if found["encoding"] is None:
        raise FileError(
            "The file does not look like a table. Save it as CSV, as a workbook or as Parquet; or, if it is text, "
            "set 'encoding'."
        )
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]


def encoding_choices(raw: bytes, used: str) -> list[EncodingChoice] | None:
    """The one `used`, and then each other that reads the file differently. None for Unicode and plain ASCII."""
    if used.startswith("utf") or not (words := _words(raw)):
        return None
    readings: dict[tuple[str, ...], str] = {}
    for encoding in used, "utf-8", *_OFFERED:
        with suppress(UnicodeError):
            readings.setdefault(tuple(codecs.decode(b"\n".join(words), encoding).split("\n")), encoding)
    telling = max(islice(zip(*readings, strict=False), 1000), key=_merit, default=None)
    pairs = zip(readings.values(), telling or (), strict=True)
    return [EncodingChoice(encoding=encoding, sample=word[:_SHOWN]) for encoding, word in pairs] or None


def _merit(readings: tuple[str, ...]) -> tuple[int, int, int]:
    """The best sample is a word, not a lone sign, that shows how the others differ from the first."""
    shown = [word[:_SHOWN] for word in readings]
    return len(shown) - shown.count(shown[0]), len(set(shown)), min(len(shown[0]), 4)
