"""Encodings, merged cells, Parquet's rarer types, and the files of Stata, SPSS and SAS."""

import io
import struct
from base64 import b64decode, b64encode
from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from support import DATA
from support.corrupting import members_of, packed, parquet, stat_file

from batten.data.files.options import ReadOptions
from batten.data.files.read import read_file
from batten.errors import FileError


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "table").write_bytes(content)
        return read_file(tmp_path / "table", ReadOptions(**options), 10**7)

    return read


def values(reading):
    return {name: reading.table.cells(name) for name in reading.table.types}


def warned(reading):
    return [warning.code for warning in reading.warnings]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "Köln"),
        ("cp1252", "Umeå Luleå"),
        ("cp1252", "Logroño Málaga León Coruña"),
        ("cp1252", "Forlì Cefalù Cantù Nardò città"),
        ("cp1252", "20°C 5µg £5"),
        ("cp1250", "Łódź Kraków Wrocław Gdańsk Białystok Częstochowa"),
        ("cp1250", "Plzeň Havířov Děčín Přerov Třebíč Kroměříž"),
        ("cp1251", "Москва Казань Омск"),
        ("cp932", "東京 大阪 名古屋 札幌 福岡"),
        ("gb18030", "北京 上海 广州 深圳 天津 重庆"),
        ("big5", "台北 高雄 新竹 基隆 桃園 嘉義"),
        ("cp949", "서울 부산 인천 대구 대전"),
    ],
)
def test_an_encoding_goes_by_the_words_wherever_they_come(read, encoding, words):
    places = ["a"] * 3000 + words.split()
    reading = read("".join(f"{i};{place}\n" for i, place in enumerate(["place", *places])).encode(encoding))
    assert [*values(reading).values()][1][-len(words.split()) :] == words.split()
    assert reading.format.encodings[0].encoding == reading.format.encoding


def test_the_other_encodings_show_the_same_word(read):
    file = "n;town\n1;Lund\n2;Umeå\n".encode("cp1252")
    choices = {one.encoding: one.sample for one in read(file, encoding="cp1250").format.encodings}
    assert [*choices][:2] == ["cp1250", "cp1252"] and "mac-roman" in choices and "cp1254" not in choices
    assert choices == {encoding: b"Ume\xe5".decode(encoding) for encoding in choices}
    assert read(file.decode("cp1252").encode()).format.encodings is None


def merged(rows, *ranges):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for i, row in enumerate(rows):
            sheet.write_row(i, 0, row)
    parts, tags = members_of(file.getvalue()), "".join(f'<mergeCell ref="{one}"/>' for one in ranges)
    name, end = "xl/worksheets/sheet1.xml", f"</sheetData><mergeCells>{tags}</mergeCells>".encode()
    return packed(parts | {name: parts[name].replace(b"</sheetData>", end)})


BODY = [["east", 1.5, 7], [None, 2.5, 9], ["west", 4.5, None], [None, 5.5, 3]]
FILLED = [["east", "east", "west", "west"], [1.5, 2.5, 4.5, 5.5], [7, 9, 4.5, 3]]


@pytest.mark.parametrize(
    ("above", "ranges", "names"),
    [
        ([["Trial 7"], [], ["plot", "wet", "dry"]], ["A1:C2"], ["plot", "wet", "dry"]),
        ([["By", "Ann"], [None, "Mass"], ["plot", "wet", "dry"]], ["B2:C2"], ["plot", "wet", "dry"]),
        ([[], ["plot", "Mass"], [None, "wet", "dry"]], ["A2:A3", "B2:C2"], ["plot", "wet", "dry"]),
        ([[], ["plot", "Mass"], [None, 2020, 2021]], ["A2:A3", "B2:C2"], ["plot", "2020", "2021"]),
        ([[], ["plot", "wet", "dry"], []], ["A2:A3", "B2:B3", "C2:C3"], ["plot", "wet", "dry"]),
        ([[], ["plot", "wet", "dry"], [None, "kg", "kg"]], ["A2:A3"], ["plot", "wet", "dry"]),
    ],
)
def test_merged_cells_fill_the_table_but_not_its_titles_and_notes(read, above, ranges, names):
    rows = [*above, *BODY[:2], ["Second week"], *BODY[2:], ["Weighed by hand"]]
    file = merged(rows, *ranges, "A4:A5", "A6:C6", "A7:A8", "B7:C7", "A9:XFD1048576")
    assert values(read(file)) == dict(zip(names, FILLED, strict=True))


def test_merged_cells_in_an_open_document(read):
    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    def cell(value, spans=""):
        kind = 'float" office:value="%s' % value if isinstance(value, int) else "string"  # noqa: UP031
        return f'<table:table-cell office:value-type="{kind}"{spans}><text:p>{value}</text:p></table:table-cell>'

    gap = '<table:table-cell table:number-columns-repeated="2"/>'
    # As pandas writes it: too far down, and across no column.
    tall = ' table:number-rows-spanned="4" table:number-columns-spanned="0"'
    rows = '<table:table-row table:number-rows-repeated="3"><table:table-cell/></table:table-row>'
    rows += row(gap, cell("plot"), cell("y")) + row(gap, cell("east", tall), cell(5))
    rows += row(gap, "<table:covered-table-cell/>", cell(7)) + row(gap, cell("west"), cell(6))
    rows += row(gap, "<table:table-cell/>", cell(9))
    parts = members_of((DATA / "sample.ods").read_bytes())
    before, after = parts["content.xml"].split(b"<table:table ")[0], parts["content.xml"].split(b"</table:table>")[-1]
    sheet = f'<table:table table:name="A&amp;B">{rows}</table:table>'.encode()
    reading = read(packed(parts | {"content.xml": before + sheet + after}))
    assert values(reading) == {"plot": ["east", "east", "west", None], "y": [5, 7, 6, 9]}


def test_long_whole_numbers_keep_their_digits(read):
    frame = pl.DataFrame(
        {
            "signed": [-(2**53) - 1, 5],
            "unsigned": pl.Series([2**64 - 1, None], dtype=pl.UInt64),
            "decimal": [Decimal("12345678901234567891.00"), Decimal("10.00")],
            "money": [Decimal("12345678901234567891.50"), Decimal("1.00")],
            "float": [1e300, 2.0],
            "short": [2**53 - 1, 0],
        }
    )
    ids = {"signed": [str(-(2**53) - 1), "5"], "unsigned": [str(2**64 - 1), None]}
    numbers = {"money": [12345678901234567891.5, 1], "float": [1e300, 2], "short": [2**53 - 1, 0]}
    assert values(read(parquet(frame))) == ids | {"decimal": ["12345678901234567891", "10"]} | numbers
    assert values(read(frame.select(*ids).write_csv().encode())) == ids
    assert values(read(parquet(frame), columns={"signed": {"type": "number"}}))["signed"] == [-(2.0**53), 5]


def test_parquet_opens_whatever_its_types(read, tmp_path):
    key = "0f8fad5b-d9cb-469f-a165-70867728950e"
    columns = f"""'{key}'::uuid id, interval 3 day wait, [1] "^l.*$", {{'a': 1}} s, 'hi'::blob b, '\\xff'::blob raw"""
    duckdb.sql(f"copy (select 1.5::double y, {columns}) to '{tmp_path}/made.parquet'")
    reading = read((tmp_path / "made.parquet").read_bytes())
    assert values(reading) == {"y": [1.5], "id": [key], "b": ["hi"]}
    assert "'wait', '^l.*$', 's', 'raw'" in reading.warnings[0].message
    assert values(read(parquet(pl.DataFrame({"h": pl.Series([1.5], dtype=pl.Float16)})))) == {"h": [1.5]}


def test_a_zone_that_is_an_offset_gives_utc(read):
    """Polars cannot write one, so it replaces a zone's name in the stored schema."""
    file = parquet(pl.Series("t", [datetime(2024, 3, 4, 12, tzinfo=UTC)]).dt.convert_time_zone("Israel").to_frame())
    schema = pl.read_parquet_metadata(file)["ARROW:schema"].encode()
    changed = file.replace(schema, b64encode(b64decode(schema).replace(b"Israel", b"+05:30")))
    assert changed != file and values(read(changed)) == {"t": ["2024-03-04T12:00:00"]}


def test_sparks_timestamps_reach_far_from_today(read):
    """INT96 is the nanoseconds and the Julian day. The file is written out in Thrift's compact form."""
    days = [date(1500, 3, 4), date(2024, 1, 2), date(9999, 12, 31)]
    data = b"".join(struct.pack("<qi", 3600 * 10**9, day.toordinal() + 1_721_425) for day in days)
    page = bytes.fromhex("1500 1548 1548 2c 1506 1500 1506 1506 00 00") + data
    chunk = "2608 1c 1506 191500 19180174 1500 1606 166a 166a 2608 00 00"
    footer = bytes.fromhex(f"1502 192c 480173 1502 00 1506 2500 180174 00 1606 191c 191c {chunk} 166a 1606 00 00")
    reading = read(b"PAR1" + page + footer + struct.pack("<i", len(footer)) + b"PAR1")
    assert values(reading) == {"t": [f"{day}T01:00:00" for day in days]}


SURVEY = pl.DataFrame(
    {
        "smoker": [1, 2, 9, 1, 2],
        "age": [31, 89, 98, 45, -9],
        "mood": [1, 3, 4, 7, 7],
        "kids": [0, 2, 9, 1, 3],
        "job": [1, 2, 3, 3, 1],
    }
)
LABELS = {
    "smoker": {1: "yes", 2: "no", 9: "Refused"},
    "age": {89: "89 or older", 98: "ei osaa sanoa", -9: "Missing"},
    "mood": {1: "low", 7: "high"},
    "kids": {9: "ei tietoa"},
    "job": {1: "Other", 2: "Other", 3: "NA at work"},
}


@pytest.mark.parametrize("kind", ["dta", "sav"])
def test_value_labels_make_a_category_or_mark_no_answer(read, kind):
    file = stat_file(kind, SURVEY, variable_value_labels=LABELS, column_labels={"age": "Age in years"})
    reading = read(file)
    assert values(reading) == SURVEY.to_dict(as_series=False) | {
        "smoker": ["yes", "no", "Refused", "yes", "no"],
        "age": [31, 89, None, 45, None],
        "job": ["Other (1)", "Other (2)", "NA at work", "NA at work", "Other (1)"],
    }
    assert warned(reading) == ["fault-codes", "codes-kept"] and reading.facts["age"]["label"] == "Age in years"
    assert [cell["line"] for cell in reading.facts["age"]["faults"]["cells"]] == [3, 5]
    as_numbers = {name: {"type": "number"} for name in SURVEY.columns}
    assert values(read(file, columns=as_numbers))["smoker"] == [1, 2, None, 1, 2]
    assert values(read(file, columns=as_numbers, fault_codes=False)) == SURVEY.to_dict(as_series=False)


def test_a_files_own_missing_codes_are_missing(read):
    spss = stat_file("sav", pl.DataFrame({"y": [1.5, 77, 95, 3]}), missing_ranges={"y": [77, {"lo": 90, "hi": 99}]})
    stata = stat_file("dta", pd.DataFrame({"y": [1.5, "a", "z", 3.0]}), missing_user_values={"y": ["a", "z"]})
    assert values(read(spss)) == values(read(stata)) == {"y": [1.5, None, None, 3]}
    assert values(read(stat_file("por", pl.DataFrame({"Y": [1.5, None]})))) == {"Y": [1.5, None]}


@pytest.mark.parametrize(
    ("kind", "cases"),
    [
        (
            "dta",
            {
                "%tdDD/NN/CCYY": (-1, "1959-12-31"),
                "%tc": (86_400_500, "1960-01-02T00:00:00.500000"),
                "%tcHH:MM": (26 * 3_600_000, 93_600),
                "%tw": (53, "1961-01-08"),
                "%tm": (-1, "1959-12-01"),
                "%tq": (5, "1961-04-01"),
                "%td": (1e12, "out of range"),
            },
        ),
        (
            "sav",
            {"EDATE10": (86_400, "1582-10-15"), "DATETIME20": (86_460, "1582-10-15T00:01:00"), "TIME8": (9e4, 9e4)},
        ),
        ("xport", {"MONYY7": (366, "1961-01-01"), "DTDATE9": (60, "1960-01-01T00:01:00"), "DATEGRP": (3, 3)}),
    ],
)
def test_dates_and_times_go_by_their_formats(read, kind, cases):
    frame = pl.DataFrame({f"v{j}": [float(stored), None] for j, (stored, _) in enumerate(cases.values())})
    reading = read(stat_file(kind, frame, variable_format=dict(zip(frame.columns, cases, strict=True))))
    assert [cells[0] for cells in values(reading).values()] == [want for _, want in cases.values()]
    times = [
        display for display, name in zip(cases, frame.columns, strict=True) if "shown_as" in reading.facts.get(name, ())
    ]
    assert times == [display for display in cases if display in ("%tcHH:MM", "TIME8")]


def test_a_file_with_no_record_of_its_encoding_is_read_as_text_is(read):
    pd.DataFrame({"town": ["Köln", "Umeå"]}).to_stata(old := io.BytesIO(), write_index=False, version=114)
    transport = stat_file("xport", pl.DataFrame({"town": ["Köln", "Umeå"]}))
    assert values(read(old.getvalue())) == values(read(transport)) == {"town": ["Köln", "Umeå"]}
    assert values(read(old.getvalue(), encoding="mac-roman")) == {"town": ["Kˆln", "UmeÂ"]}


def test_a_transport_file_is_one_whole_table(read):
    file = stat_file("xport", SURVEY, file_format_version=5)
    with pytest.raises(FileError, match="holds 2 tables"):
        read(file + file[240:])
    with pytest.raises(FileError, match="SAS file is damaged or cut off"):
        read(file[:-100])
