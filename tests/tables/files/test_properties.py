import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import forms

from batten.data.files.formats import regular
from batten.data.files.options import ReadOptions
from batten.data.files.read import read_file
from batten.errors import BattenError


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "table"

    def read(content, **options):
        path.write_bytes(content)
        return read_file(path, ReadOptions(**options), 10**7)

    return read


def values(reading):
    return {name: reading.table.cells(name) for name in reading.table.types}


def check(read, saved):
    want = {column.name: column.values for column in saved.columns}
    reading = read(saved.content, encoding=saved.encoding)
    got = values(reading)
    assert list(got) == list(want)
    asked = {name for name, facts in reading.facts.items() if "question" in facts}
    assert {name: got[name] for name in got.keys() - asked} == {name: want[name] for name in want.keys() - asked}
    assert bool(asked) == any(warning.code.startswith("ambiguous") for warning in reading.warnings)
    assert reading.format.lines.total == saved.lines
    if asked:
        assert values(read(saved.content, encoding=saved.encoding, **saved.options)) == want


@settings(max_examples=120)
@given(seed=st.integers(0, 10**9))
def test_text_in_any_form_gives_the_same_values_or_a_question(read, seed):
    check(read, forms.as_text(seed))


@settings(max_examples=60)
@given(seed=st.integers(0, 10**9))
def test_a_workbook_gives_the_same_values(read, seed):
    check(read, forms.as_workbook(seed))


def outcome(read, content):
    try:
        reading = read(content)
    except BattenError as error:
        return error.detail
    return values(reading), reading.table.types, reading.format, reading.warnings, reading.facts


PIECES = [
    *'0123456789,,,;;\t|.. \n\n\n\r""-+/:%$()#eT',
    "NA",
    "x",
    "y",
    "Total",
    "mg",
    "Mar",
    "2024",
    "12",
    "000",
    "inf",
    "é",
    "sep=",
    "\0",
]


def test_any_text_ends_in_a_table_or_a_typed_error(read):
    tables = []

    @settings(max_examples=250)
    @given(
        pieces=st.lists(st.sampled_from(PIECES), max_size=60),
        options=st.fixed_dictionaries(
            {},
            optional={
                "header_row": st.integers(0, 3),
                "missing": st.just(["0", "x"]),
                "delimiter": st.sampled_from(", ]\\"),
                "columns": st.sampled_from([{"column_1": {"type": kind}} for kind in ("number", "date", "category")]),
            },
        ),
    )
    def attempt(pieces, options):
        try:
            reading = read("".join(pieces).encode(), **options)
        except BattenError as error:
            assert error.status in (413, 422) and error.detail
        else:
            assert all(len(column) == reading.table.rows > 0 for column in values(reading).values())
            tables.append(reading.table)

    attempt()
    # About a third are tables. Refusing them all would pass the checks above.
    assert len(tables) >= 25


def large_file(seed):
    """A regular file, perhaps with one flaw far below the rows from which the quick reader guesses."""
    rng = random.Random(seed)
    mark = rng.choice(",;\t")
    makers = [
        lambda: repr(rng.gauss(0, 1)),
        lambda: str(rng.randrange(99)),
        lambda: rng.choice(["a", "b", '"c, d"', "NA", ""]),
        lambda: f"2024-01-{rng.randint(10, 28)}",
        lambda: rng.choice(["1.5", "NA", ""]),
        lambda: f"{rng.uniform(1, 9):.3f}",
    ]
    columns = rng.choices(makers, k=rng.randint(2, 4))
    rows = [list("wxyz")[: len(columns)]] + [[make() for make in columns] for _ in range(400)]
    flaw, row = rng.randrange(12), rng.choice([350, 400])
    if flaw < 5:
        odd = [
            "n.d.",
            "inf",
            "nan",
            " 1",
            "1 ",
            '5" p',
            '"a\nb"',
            "1.234",
            '"1,5"',
            "12345678901234567890",
            "9007199254740993",
            "Total",
            "é",
            '""',
            "#",
            "1e999",
        ]
        rows[row][rng.randrange(len(columns))] = rng.choice(odd)
    elif flaw < 8:
        rows[row] = rng.choice([[], rows[row][:-1], [*rows[row], "7"], [""] * len(columns), rows[0], ["# note"]])
    lines = ["A title", ""] * rng.randrange(2) + [mark.join(cells) for cells in rows]
    ending = rng.choice(["\n", "\r\n"])
    return (ending.join(lines) + ending * rng.randrange(4)).encode(rng.choice(["utf-8", "utf-8-sig", "cp1252"]))


@pytest.mark.parametrize("late", ["1.5,NA", "NaN,2.5", "nan,NaN", "1.5,"])
def test_a_first_missing_value_far_down_a_file_of_numbers(read, monkeypatch, late):
    file = ("x,y\n" + "0.25,1.5\n" * 400 + late + "\n0.5,2.5\n").encode()
    want = outcome(read, file)
    monkeypatch.setattr(regular, "_HEAD_BYTES", 1000)
    monkeypatch.setattr(regular, "SMALLEST", 0)
    assert outcome(read, file) == want and len(want[0]["x"]) == 402


def test_the_quick_reader_agrees_with_the_general_one(read, monkeypatch):
    taken, read_regular = [], regular.read_regular
    monkeypatch.setattr(regular, "read_regular", lambda *given: taken.append(found := read_regular(*given)) or found)
    monkeypatch.setattr(regular, "_HEAD_BYTES", 1000)
    for seed in range(100):
        monkeypatch.setattr(regular, "SMALLEST", 10**9)
        want = outcome(read, large_file(seed))
        monkeypatch.setattr(regular, "SMALLEST", 0)
        assert outcome(read, large_file(seed)) == want, seed
    assert sum(found is not None for found in taken) > 40
