"""Small files that would abort, swamp or stall a reader in the server's own process."""

import gzip
import io

import polars as pl
import xlsxwriter

from support import DATA
from support.corrupting import TABLE, members_of, packed, parquet
from support.forms import workbook


def negative_count():
    """The first page claims a negative number of values, which Polars takes for a vast one."""
    content = bytearray(parquet(TABLE.select("x")))
    # In Thrift's compact form these two bytes open the page's header and its count, whose lowest bit is its sign.
    content[content.index(b"\x2c\x15") + 2] ^= 1
    return bytes(content)


def long_label(rows):
    label = pl.Series(["a" * 100_000], dtype=pl.Categorical)
    return parquet(pl.DataFrame({"x": range(rows), "note": label.gather([0] * rows)}), statistics=False)


def constant_columns(rows, columns):
    return parquet(pl.select(pl.repeat(1, rows, dtype=pl.Int8).alias(f"x{j or ''}") for j in range(columns)))


def far_dates():
    return parquet(pl.DataFrame({"x": [1, 2, 3], "day": pl.Series([0, 1, 2**31 - 1]).cast(pl.Date)}))


def far_date_cell():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "day"])
        sheet.write_column(1, 0, range(6))
        sheet.write_column(1, 1, [45_000, 45_001, -1e20, 45_003, 45_004, 45_005], book.add_format({"num_format": 14}))
    return file.getvalue()


def stray_xlsx_cell():
    members = members_of(workbook({"S": [["x"], [1]]}))
    name, row = "xl/worksheets/sheet1.xml", b'<row r="1048576"><c t="n" r="XFD1048576"><v>1</v></c></row>'
    return packed(members | {name: members[name].replace(b"</sheetData>", row + b"</sheetData>")})


def stray_ods_cell():
    members = members_of((DATA / "sample.ods").read_bytes())
    rows = (
        b'<table:table-row table:number-rows-repeated="900000"><table:table-cell/></table:table-row>'
        b'<table:table-row><table:table-cell table:number-columns-repeated="99"/>'
        b'<table:table-cell office:value-type="float" office:value="1"/></table:table-row></table:table>'
    )
    return packed(members | {"content.xml": members["content.xml"].replace(b"</table:table>", rows)})


def gzip_of_ones(megabytes):
    return gzip.compress(b"x\n") + gzip.compress(b"1\n" * 500_000) * megabytes


# By name: what makes the file, the status of its upload, and words of the answer.
HARD = {
    "negative count": (negative_count, 422, "damaged"),
    "long label": (lambda: long_label(20_000), 413, "column 'note' holds 2,000,000,000 bytes"),
    "far dates": (far_dates, 201, "'out of range' on row 3"),
    "far date in xlsx": (far_date_cell, 201, "'-1e+20' on row 4"),
    "far date in xls": ((DATA / "far-date.xls").read_bytes, 422, "row 6 of the sheet 'S'"),
    "stray cell in xlsx": (stray_xlsx_cell, 413, "XFD1048576"),
    "stray cell in ods": (stray_ods_cell, 413, "CV900032"),
}
