"""Times, dates and spreadsheet errors, and the numbers and labels that only look like them."""

from datetime import time, timedelta

import polars as pl
import pytest
import xlsxwriter

from batten.data.files import regular
from batten.data.files.options import ReadOptions
from batten.data.files.read import read_file


@pytest.fixture
def read(tmp_path):
    def read(text=None, **options):
        if text is not None:
            (tmp_path / "file").write_text(text, encoding="utf-8")
        return read_file(tmp_path / "file", ReadOptions(**options), 10**8)

    return read


@pytest.fixture
def column(read):
    """The reading of cells that are given with | between them."""
    return lambda cells, name="v", **options: read(
        f"n;{name}\n" + "".join(f"{i};{cell}\n" for i, cell in enumerate(cells.split("|"))), **options
    )


@pytest.mark.parametrize(
    ("cells", "months"),
    [
        ("01.2021|07.1998|12.2021", "2021-01 1998-07 2021-12"),
        ("11.2020|12.2020|1.2021", "2020-11 2020-12 2021-01"),
        ("1.2021|10.2020|7.2020|4.2020", "2021-01 2020-10 2020-07 2020-04"),
        ("2021.09|2021.10|2021.11", "2021-09 2021-10 2021-11"),
        ("2021.09|2021.1|2021.11", "2021-09 2021-10 2021-11"),
        ("03/2022|04-2022|2021M01|2021m12", "2022-03 2022-04 2021-01 2021-12"),
        ("2021-Q1|2021Q2|Q3 2021|Q4/2021", "2021-01 2021-04 2021-07 2021-10"),
        ("Dec-20|Jan-21|Feb-21", "2020-12 2021-01 2021-02"),
        ("Jan-98|Jan-99|Jan-00", "1998-01 1999-01 2000-01"),
        ("21-Jan|21-Feb|21-Mar", "2021-01 2021-02 2021-03"),
        ("Feb 21|Mrz 21|Mai 21", "2021-02 2021-03 2021-05"),
        ("ago-21|set-21|ott-21", "2021-08 2021-09 2021-10"),
        ("janv.-21|févr.-21|mars-21", "2021-01 2021-02 2021-03"),
        ("marzo de 2021|AOUT 2021|Jan '21|październik 2021", "2021-03 2021-08 2021-01 2021-10"),
    ],
)
def test_a_month_is_its_first_day(column, cells, months):
    assert column(cells).table.cells("v") == [f"{month}-01" for month in months.split()]


def test_names_of_months_and_weekdays_in_many_languages(column):
    cells = (
        "15. März 2021|Montag, 15. März 2021|Mo., 15.03.2021|lundi 15 mars 2021|lunes, 15 de marzo de 2021|"
        "segunda-feira, 15 de março de 2021|15-mrt-21|måndag den 15 mars 2021|15. maaliskuuta 2021|15 marca 2021 r.|"
        "15. března 2021|2021. március 15.|15 марта 2021 г.|15 Μαρτίου 2021|Mar 15 2021|Monday, March 15, 2021"
    )
    assert column(cells).table.cells("v") == ["2021-03-15"] * 16
    assert column("1er août 2021|mar. 15 juin 2021").table.cells("v") == ["2021-08-01", "2021-06-15"]
    assert column("15. März 2021, 08:10 Uhr").table.cells("v") == ["2021-03-15T08:10:00"]
    assert column("1.1.24|8.1.24|15.1.24").table.cells("v") == ["2024-01-01", "2024-01-08", "2024-01-15"]


@pytest.mark.parametrize(
    "cells",
    [
        "1.2021|2.1998|3.2050",
        "1.2021|1.2022|1.2019|1.2020",
        "2021.04|2021.08|2021.12|2021.17|2021.21",
        "2019.08|2020.08|2021.08",
        "2000.05|2000.02|2000.06|2000.04|2000.07|2000.03",
        "2021.1|2021.2|2021.3",
    ],
)
def test_measurements_that_look_like_months_stay_numbers(column, cells):
    assert column(cells).table.cells("v") == [float(cell) for cell in cells.split("|")]


@pytest.mark.parametrize(
    "cells",
    [
        "1.2.10|1.2.11|1.2.12|1.13.10",
        "1.2.10|1.2.9|1.3.10|1.0.10",
        "Set 10|Set 11|Set 12",
        "gen-40|gen-41",
        "1:2|3:1|0:0",
        "1:10|1:20|1:40",
        "1:10|1:20|1:40|1:80|1:160",
        "50:50|70:30|60:40",
        "21:15|21:9|18:21|21:7",
        "#WOW!|#YES!",
    ],
)
def test_versions_ratios_and_scores_stay_labels(column, cells):
    reading = column(cells)
    assert (reading.table.types["v"], reading.table.cells("v"), reading.warnings) == ("category", cells.split("|"), [])


@pytest.mark.parametrize("cells", ["Jan-21|Jan-22|Jan-23", "Jan-30|Jan-31|Feb-01|Feb-02", "1.1.24|2.1.24|3.1.24"])
def test_a_date_in_doubt_is_asked_about(column, cells):
    reading = column(cells)
    assert (reading.table.types["v"], [one.code for one in reading.warnings]) == ("text", ["ambiguous-date"])


def test_a_stated_type_settles_a_lookalike(column):
    def typed(cells, kind):
        return column(cells, columns={"v": {"type": kind}}).table.cells("v")

    assert typed("Jan-21|Jan-22", "date") == typed("1.2021|1.2022", "date") == ["2021-01-01", "2022-01-01"]
    assert typed("01.2021|02.2021", "number") == [1.2021, 2.2021]
    assert typed("1:10|1:20|n.d.", "number") == [4200, 4800, None]


@pytest.mark.parametrize("smallest", [0, 2**20])
def test_months_lend_no_decimal_mark_and_errors_are_missing_by_either_route(read, monkeypatch, smallest):
    monkeypatch.setattr(regular, "SMALLEST", smallest)
    table = read("m;n;a;b\n01.2021;1.200;1,5;1\n02.2021;980;#WERT!;#DIV/0!\n03.2021;2.400;Err:502;3\n").table
    assert [table.cells(name) for name in "mnab"] == [
        ["2021-01-01", "2021-02-01", "2021-03-01"],
        [1200, 980, 2400],
        [1.5, None, None],
        [1, None, 3],
    ]
    assert read("m;n\n01.2021;1.200\n02.2021;2.400\n").table.cells("n") == [1200, 2400]


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        ("08:10|8:10 PM|12:05 a.m.|24:00|NA", [29400, 72600, 300, 86400, None]),
        ("26:00:00|-0:10:00|0:00:01,5", [93600, -600, 1.5]),
        ("12:30.5|12:31|0:01.1|1:02:10.0", [750.5, 751, 1.1, 3730]),
        ("48:10|59:30|1:02:10", [2890, 3570, 3730]),
        ("08:10|08:10:30|17:00", [29400, 29430, 61200]),
        ("1 day, 2:00:00|0 days 00:10:00|-1 day, 23:00:00|-1 days +23:50:00", [93600, 600, -3600, -600]),
        ("22:00:00|1900-01-01 00:00:00|1900-01-01 02:00:00", [79200, 86400, 93600]),
    ],
)
def test_times_are_seconds(column, cells, seconds):
    reading = column(cells)
    assert (reading.table.cells("v"), reading.facts["v"], reading.table.times) == (seconds, {"shown_as": "time"}, {"v"})


def test_minutes_are_not_taken_for_hours(column):
    assert column("12:30|13:05", "lap (mm:ss)").table.cells("lap (mm:ss)") == [750, 785]
    assert column("12:30|13:05", "at (hh:mm)").table.cells("at (hh:mm)") == [45000, 47100]
    assert [one.code for one in column("12:30|22:10|1:02:10|1:10:00").warnings] == ["dirty-cells"]


def test_times_are_values_to_the_layout_and_may_name_columns(read):
    assert read("08:00 a\n08:10 b\n08:20 c\n").table.cells("column_1") == [28800, 29400, 30000]
    for names in "well,0:00,0:10", "region,Jan-21,Feb-21", "Gen 10,Gen 11,Gen 12":
        assert list(read(f"{names}\nA,1,2\nB,3,4\n").table.types) == names.split(",")


def test_typed_times_in_workbooks_and_parquet(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "file") as book:
        sheet = book.add_worksheet()
        for j, form in enumerate(["[h]:mm:ss", "hh:mm:ss"]):
            sheet.write(0, j, "ab"[j])
            sheet.write_column(1, j, [0, 0.5 + 0.5 / 86400, 1, 26 / 24], book.add_format({"num_format": form}))
    table = read().table
    assert table.times == {"a", "b"}
    assert table.cells("a") == table.cells("b") == [0, 43200.5, 86400, 93600]
    pl.DataFrame({"a": [time(8, 10), None], "b": [timedelta(hours=26), timedelta(seconds=-0.5)]}).write_parquet(
        tmp_path / "file"
    )
    table = read().table
    assert (table.times, table.cells("a"), table.cells("b")) == ({"a", "b"}, [29400, None], [93600, -0.5])
