"""One small table in each binary format, and copies of those with one byte changed."""

import gzip
import io
import random
import struct
import zipfile
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import pyreadstat

from support import DATA
from support.forms import workbook

TABLE = pl.DataFrame(
    {
        "x": [i / 4 for i in range(30)],
        "y": [None if i == 7 else i * i % 11 for i in range(30)],
        "g": ["low", "mid", "high"] * 10,
        "day": [date(2024, 1, 1) + timedelta(i) for i in range(30)],
    }
)
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def packed(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def parquet(frame, **options):
    frame.write_parquet(file := io.BytesIO(), **options)
    return file.getvalue()


def stat_file(kind, frame, **options):
    """`kind` is dta, sav, por, xport or sas7bdat."""
    with TemporaryDirectory() as folder:
        getattr(pyreadstat, f"write_{kind}")(frame, str(file := Path(folder) / "table"), **options)
        return file.read_bytes()


def _stat_samples():
    coded = TABLE.with_columns(pl.col("g").replace_strict({"low": 1, "mid": 2, "high": 3}))
    labels = {"variable_value_labels": {"g": {1: "low", 2: "mid", 3: "high"}}}
    return {
        "dta": stat_file("dta", coded, **labels),
        "old dta": stat_file("dta", coded, version=12, **labels),
        "sav": stat_file("sav", coded, row_compress=True, **labels),
        "zsav": stat_file("sav", coded, compress=True, **labels),
        "xpt": stat_file("xport", TABLE, file_format_version=5),
        "sas7bdat": stat_file("sas7bdat", TABLE),
    }


def _record(kind, body=b""):
    """[MS-XLSB] writes a record's type and length seven bits at a time."""
    return b"".join(bytes([n] if n < 128 else [n % 128 + 128, n // 128]) for n in (kind, len(body))) + body


def _wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def _cell(column, value):
    start = struct.pack("<II", column, 0)
    if isinstance(value, int | float):
        return _record(5, start + struct.pack("<d", value))
    return b"" if value is None else _record(6, start + _wide(str(value)))


def _relationship(kind, target):
    return f'<Relationships><Relationship Id="rId1" Type="{_OFFICE}/{kind}" Target="{target}"/></Relationships>'


def _xlsb(rows):
    cells = b"".join(
        _record(0, struct.pack("<I13x", i)) + b"".join(_cell(*cell) for cell in enumerate(row))
        for i, row in enumerate(rows)
    )
    extent = _record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1))
    sheet = _record(156, struct.pack("<II", 0, 1) + _wide("rId1") + _wide("S"))
    return packed(
        {
            "_rels/.rels": _relationship("officeDocument", "xl/workbook.bin"),
            "xl/_rels/workbook.bin.rels": _relationship("worksheet", "worksheets/sheet1.bin"),
            "xl/workbook.bin": _record(131) + _record(143) + sheet + _record(144) + _record(157) + _record(132),
            "xl/worksheets/sheet1.bin": _record(129) + extent + _record(145) + cells + _record(146) + _record(130),
        }
    )


def samples():
    rows, text = [TABLE.columns, *map(list, TABLE.rows())], TABLE.write_csv().encode()
    # The part left out has the time of writing.
    xlsx = {name: part for name, part in members_of(workbook({"S": rows})).items() if name != "docProps/core.xml"}
    return {
        "parquet": parquet(TABLE),
        "uncompressed parquet": parquet(TABLE, compression="uncompressed"),
        "xlsx": packed(xlsx),
        "xls": (DATA / "sample.xls").read_bytes(),
        "xlsb": _xlsb(rows),
        "ods": (DATA / "sample.ods").read_bytes(),
        "gzip": gzip.compress(text, mtime=0),
        "zip": packed({"table.csv": text}),
        **_stat_samples(),
    }


def _changed(content, rng):
    place = rng.randrange(len(content))
    return content[:place] + bytes([content[place] ^ rng.randrange(1, 256)]) + content[place + 1 :]


def _changed_inside(content, rng):
    """With right checksums, so that the damage reaches the reader of the table."""
    members = members_of(content)
    read = [name for name in members if members[name] and not any(word in name for word in ("theme", "Thumb"))]
    name = rng.choices(read, [5 if "sheet" in name or name == "content.xml" else 1 for name in read])[0]
    return packed(members | {name: _changed(members[name], rng)})


def corruptions(count):
    """By kind, `count` damaged files."""
    rng, found = random.Random(0), {}
    for kind, content in samples().items():
        found[kind] = [_changed(content, rng) for _ in range(count)]
        if content.startswith(b"PK"):
            found[f"inside {kind}"] = [_changed_inside(content, rng) for _ in range(count)]
        if kind == "gzip":
            found["inside gzip"] = [gzip.compress(_changed(gzip.decompress(content), rng)) for _ in range(count)]
    return found
