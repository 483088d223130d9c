"""Which encoding a text file has, and which others it might have."""

import codecs
import re
from contextlib import suppress
from itertools import islice

import chardet

from batten.data.files.options import EncodingChoice
from batten.errors import FileError

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le"]
_DETECTED = ["cp1252", "cp1250", "cp1251", "cp932", "gb18030", "big5", "cp949"]
# Among the candidates, these would take Western files for their own.
_OFFERED = [*_DETECTED, "mac-roman", "cp850", "cp1253", "cp1254", "cp1257"]
# These go in among a file's words, and tip the balance wherever those are too few or too alike to tell.
_WESTERN = b" the weight of which que los della che und sich nicht les aux och het "
# In every one of the encodings a character ends before the next space or comma.
_WORD_END, _WORD_START = re.compile(rb"[\x80-\xff][0-9@-\xff]*"), re.compile(rb"[A-Za-z]*\Z")
_ASCII = bytes(range(128))
_MOST_WORDS, _MOST_WEIGHT, _BETWEEN, _SHOWN = 100_000, 4, 8, 24


def _words(raw: bytes) -> list[bytes]:
    """Those that are not ASCII, each once. They alone differ between encodings."""
    found = {} if raw.isascii() else {one[0]: one.start() for one in islice(_WORD_END.finditer(raw), _MOST_WORDS)}
    return [_WORD_START.findall(raw, max(start - 12, 0), start)[0] + end for end, start in found.items()]


def _sample(raw: bytes) -> bytes:
    """chardet weighs the first 16 kB, which in a table are mostly digits and repeats. So it is given the words, unless
    the file has zero bytes, as UTF-16 has."""
    if b"\0" in raw[:4096]:
        return raw
    # Western words have few such bytes, so the more a word has, the more it tells.
    words = [b",".join([word] * min(len(word.translate(None, _ASCII)), _MOST_WEIGHT)) for word in _words(raw)]
    return b"".join(b",".join(words[i : i + _BETWEEN]) + _WESTERN for i in range(0, len(words) or 1, _BETWEEN))


def detect_encoding(raw: bytes) -> str:
    sample = _sample(raw)
    # chardet takes a file that starts with "BM" for a bitmap.
    sample = sample[:4].lower() + sample[4:]
    found = chardet.detect(sample, max_bytes=len(sample), include_encodings=_UNICODE + _DETECTED, compat_names=False)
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
