"""Each export is run, and must predict what its fit did."""

import json
import os
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb
import ironcalc
import numpy as np
import pytest
from python_calamine import CalamineWorkbook
from support import problem

from batten.design.terms import random_specs
from batten.models.export import limits

AWKWARD = [
    "a \"b\" 'c'; -- */ \\",
    "__proto__",
    "line\nbreak\u2028'''",
    "=1+1",
    "größe 😀 {row} %s ?",
    "<r></script>&</r>",
    "x1",
    "mean",
]
LEVELS = ["a*", "ab", "Ab", "=1+1", "it's \\", 'say "\n"', "__proto__", "007", "<r>&</r>", "_x0041_", "日本"]
KINDS = {"g": "label", "h": "label", "odd": "label", "flag": "label", "one": "label", "toString": "label"}
KINDS |= {"day": "date", "visit": "date", "time": "datetime"}


def moments(seconds):
    return [(datetime(2024, 3, 9) + timedelta(seconds=float(one))).isoformat() for one in seconds]


def columns(rows, seed, low, high):
    """Each runs over that part of its fitted range."""
    random = np.random.default_rng(seed)

    def spread():
        return random.permutation(np.linspace(low, high, rows))

    def drawn(levels):
        return [levels[i % len(levels)] for i in random.permutation(rows)]

    return {
        **{name: (10 * spread()).tolist() for name in ["x", "z", "w", *AWKWARD]},
        "dose": (2 * spread() + 0.1).tolist(),
        "far": (1.7e9 + 10 * spread()).tolist(),
        "exposure": spread().tolist(),
        "day": [one[:10] for one in moments(86_400 * 900 * spread())],
        "time": moments((7_200 * spread()).round(3)),
        "g": drawn(["a", "b", "c"]),
        "h": drawn(["u", "v"]),
        "odd": drawn(LEVELS),
        "toString": drawn(["p", "q"]),
        "flag": drawn([True, False]),
        "one": drawn(["only"]),
        "code": drawn([1, 2.5, 1e21]),
        "visit": drawn(["1969-12-31", "2024-02-29"]),
    }


def sample(rows=400):
    data, random = columns(rows, 0, 0, 1), np.random.default_rng(1)
    x, z, a = np.array(data["x"]), np.array(data["z"]), np.array(data["g"]) == "a"
    link = np.sin(x) + 0.04 * x * np.abs(z - 5) + a * (1 - x / 4)
    responses = {"y": link + random.normal(0, 0.2, rows), "count": random.poisson(np.exp(link))}
    return data | responses | {"ill": np.where(random.logistic(size=rows) < link, "yes", "no")}


def new_rows():
    at = columns(30, 2, -0.3, 1.3)
    at["x"][:5] = [0, 10, 0.1 + 0.2, 5, -1e-130]
    at["time"][:2] = ["2024-03-09T00:40:01", "2024-03-09T02:10:01+01:30"]
    at["dose"][:2] = [0, 1e-30]
    unseen = {"g": "d", "odd": "a?", "toString": "constructor", "code": 2, "visit": "2024-03-01"}
    for place, (name, level) in enumerate(unseen.items(), 5):
        at[name][place] = level
    for place, values in enumerate(at.values()):
        values[11 + place % 12] = None
    return at


def term(kind, column="x", **more):
    return {"kind": kind, "column": column, **more}


def product(*terms):
    return {"kind": "interaction", "terms": list(terms)}


DATA, AT = sample(), new_rows()
TAYLOR = {"kind": "taylor", "columns": ["z", "w"], "degree": 3}
NATURAL = term("natural", df=3)
CODE = term("category", "code")
SHOWN = [NATURAL, term("truncated-power", "dose", df=4), TAYLOR, "g", "far", term("polynomial", "exposure")]
FITS = {
    "spline": ("smoothing-spline", {"x": "x"}),
    "spline of times": ("smoothing-spline", {"x": "time", "df": 9, "y": "count", "family": "poisson"}),
    "interpolation": ("smoothing-spline", {"x": "day", "lambda": 0}),
    "straight spline": ("smoothing-spline", {"x": "x", "df": 2, "offset": "exposure"}),
    "broken": ("regression-spline", {"x": term("piecewise", degree=2, continuity=-1, knots=[0.1 + 0.2, 5])}),
    "steps": ("regression-spline", {"x": term("piecewise", "time", degree=0, knots=["2024-03-09T00:40:01"])}),
    "degree 20": ("regression-spline", {"x": term("polynomial", degree=20)}),
    "splines": (
        "additive",
        {"x": [NATURAL, term("bspline", "far", df=6), term("truncated-power", "day"), term("periodic", "z", period=3)]},
    ),
    "transforms": ("additive", {"x": [term("log", "dose"), term("sqrt", "z"), term("exp"), "far", "time", TAYLOR]}),
    "categories": ("additive", {"x": [term("category", "g", baseline="b"), CODE, term("category", "visit"), "flag"]}),
    "smooths": (
        "additive",
        {"x": [term("smooth", k=6, by="g"), {"kind": "tensor", "columns": ["z", "day"], "k": [3, 4]}]}
        | {"y": "ill", "family": "binomial", "event": "no"},
    ),
    "cyclic": ("additive", {"x": [term("smooth", k=7, period=6.3, by="g"), term("smooth", "day", k=4, period=365.25)]}),
    "random": ("additive", {"x": ["z", term("random", "g"), term("random", "g", slope="x"), term("random", "code")]}),
    "nested products": (
        "additive",
        {"x": ["g", "h", "far", NATURAL, product("g", "h"), product("far", NATURAL), product("h", "far")]},
    ),
    "bare products": (
        "additive",
        {"x": [product(NATURAL, "g", term("polynomial", "z", degree=2)), product(term("log", "dose"), "w")]}
        | {"y": "count", "family": "poisson", "offset": "exposure"},
    ),
    "a product with a taylor": ("additive", {"x": ["x", product("g", TAYLOR)]}),
    "one level": ("additive", {"x": ["x", product("one", "z")]}),
    "awkward": ("additive", {"x": [*AWKWARD[1:], term("smooth", AWKWARD[0], k=4), "odd", "toString"]}),
    "ridge": ("path", {"x": [*SHOWN, product("h", "x")], "penalty": {"kind": "ridge"}, "lambdas": [0.1]}),
    "lasso": ("path", {"x": ["x", "z", "g"], "y": "ill", "family": "binomial", "lambdas": [1e-4]}),
    "lars": ("lars", {"x": ["x", "z", "g"], "lambda": 1e-4}),
    "subset": ("subset", {"x": [term("natural", df=5), term("polynomial", "z"), "g", product("g", "x")]}),
    "mars": ("mars", {"x": ["x", "z", "g"], "degree": 2}),
    "groups": ("smoothing-spline", {"x": "x", "df": 5, "by": "g"}),
    "groups by number": ("additive", {"x": [NATURAL, "h"], "by": "code", "y": "count", "family": "poisson"}),
}


class Saved(NamedTuple):
    """`want` has the mean and link of each row of `at`."""

    api: object
    id: str
    at: dict
    want: np.ndarray

    def reply(self, form, dialect="postgresql"):
        return self.api.client.get(
            f"/api/v1/models/{self.id}/export", params={"format": form, "dialect": dialect, "exact": True}
        )

    def export(self, *how):
        reply = self.reply(*how)
        assert reply.status_code == 200, reply.text
        return reply.content


def save(api, method, body, data=DATA, at=AT, name="exported"):
    def named(columns):
        return {column: values for column, values in columns.items() if json.dumps(column) in json.dumps(body)}

    def pairs(fit):
        return np.array([fit["predictions"]["mean"], fit["predictions"]["link"]], dtype=float).T

    body, by = {"y": "y"} | body, body.get("by")
    at = named(at)
    result = api.fit(f"{method}/grouped" if by else method, named(data), at=at, save_as=name, **body)
    want = np.full((len(at[by]), 2), np.nan) if by else pairs(result)
    for group in result.get("groups", []):
        own = [level == group["level"] for level in at[by]]
        want[own] = pairs(group["fit"])[own]
    # The link of log(0) is undefined, though its mean may have a limit.
    want[np.isnan(want[:, 1])] = np.nan
    return Saved(api, result["model"]["id"], at, want)


@cache
def saved(api, case):
    return save(api, *FITS[case])


def rows_of(at):
    return [dict(zip(at, values, strict=True)) for values in zip(*at.values(), strict=True)]


def label(value):
    return str(value).lower() if isinstance(value, bool) else value


def in_utc(text):
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def python(model, at):
    module = {}
    exec(compile(model.export("python"), "model.py", "exec"), module)
    return [list(module["predict"](row).values()) for row in rows_of(at)]


def javascript(model, at):
    with TemporaryDirectory() as folder:
        (Path(folder) / "model.mjs").write_bytes(model.export("javascript"))
        main = """import { readFileSync } from "node:fs"; import { predict } from "./model.mjs";
            const answers = JSON.parse(readFileSync(0)).map((row) => Object.values(predict(row)));
            console.log(JSON.stringify(answers, (_, value) => (typeof value === "number" ? `${value}` : value)));"""
        command, zone = ["node", "--input-type=module", "-e", main], os.environ | {"TZ": "America/St_Johns"}
        return json.loads(
            subprocess.check_output(command, input=json.dumps(rows_of(at)).encode(), cwd=folder, env=zone)
        )


def query(connection, sql, at, types):
    names = ", ".join('"' + name.replace('"', '""') + '" ' + types.get(KINDS.get(name), types[None]) for name in at)
    rows = [[*map(label, row), place] for place, row in enumerate(zip(*at.values(), strict=True))]
    connection.execute(f"CREATE TEMP TABLE new_rows ({names}, place INTEGER)")
    marks = ", ".join([f"({', '.join('?' * len(rows[0]))})"] * len(rows))
    connection.execute(f"INSERT INTO new_rows VALUES {marks}", [value for row in rows for value in row])
    return [row[:2] for row in sorted(connection.execute(sql.decode()).fetchall(), key=lambda row: row[-1])]


def sqlite(model, at):
    with closing(sqlite3.connect(":memory:")) as connection:
        return query(connection, model.export("sql", "sqlite"), at, {None: "", "label": "TEXT COLLATE NOCASE"})


@cache
def database():
    return duckdb.connect(config={"threads": 1})


def duck(model, at):
    types = {None: "DOUBLE", "label": "TEXT", "date": "DATE", "datetime": "TIMESTAMP"}
    at = at | {"time": [one and in_utc(one) for one in at["time"]]} if "time" in at else at
    with database().cursor() as connection:
        return query(connection, model.export("sql", "postgresql"), at, types)


def headings(content):
    """The row of a workbook's headings, from 1, and those headings."""
    rows = CalamineWorkbook.from_filelike(BytesIO(content)).get_sheet_by_name("Predict").to_python()
    return next((place, row) for place, row in enumerate(rows, 1) if "predicted mean" in row)


def spreadsheet(model, at):
    top, names = headings(content := model.export("xlsx"))
    first, rows = names.index("predicted mean") + 1, list(enumerate(rows_of(at), top + 1))
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "model.xlsx").write_bytes(content)
        book = ironcalc.load_from_xlsx(str(path), "en", "UTC", "en")
    for place, row in rows:
        for column, name in enumerate(names[: first - 1], 1):
            if (value := row[name]) and KINDS.get(name) in ("date", "datetime"):
                value = (in_utc(value) - datetime(1899, 12, 30)) / timedelta(days=1)
            if value is not None:
                kind = {str: "text", bool: "bool"}.get(type(value), "number")
                getattr(book, f"update_cell_with_{kind}")(0, place, column, value)
    book.evaluate()
    found = [[book.get_cell_value(0, place, first + j) for j in (0, 1)] for place, _ in rows]
    return [[None if value in ("", "#N/A") else value for value in row] for row in found]


ENGINES = [python, javascript, sqlite, duck, spreadsheet]


def agree(got, want, tolerance=1e-10):
    assert [[value is None for value in row] for row in got] == np.isnan(want).tolist()
    np.testing.assert_allclose(np.array(got, dtype=float), want, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("case", FITS)
def test_an_export_predicts_what_its_fit_did(api, case, engine):
    model = saved(api, case)
    assert 0 < np.isnan(model.want[:, 1]).sum() < 22
    agree(engine(model, model.at), model.want, 1e-7 if case == "degree 20" else 1e-10)


@pytest.mark.parametrize("engine", ENGINES)
def test_so_does_one_of_eliminated_random_effects(api, engine, monkeypatch):
    monkeypatch.setattr(random_specs, "DENSE_COLUMNS", 0)
    model = save(api, *FITS["random"])
    agree(engine(model, model.at), model.want)


def test_a_model_needs_only_the_columns_that_it_uses(api):
    at = {"x": [1, 2], "z": [3, 4], "g": ["a", "b"]}
    model = save(api, "path", {"x": ["x", "z", "g"], "lambdas": [1e3]}, at=at)
    assert b"It needs no columns." in model.export("python")
    for engine in ENGINES:
        agree(engine(model, {"other": [1, None]}), model.want)


def test_a_linear_model_reads_plainly(api):
    data = {"x": [1, 2, 3, 4], "y": [3, 5, 7, 9.5]}
    lines = save(api, "additive", {"x": ["x"]}, data).export("python").decode().split("fsum([")[1].split(",\n")
    slope, column = lines[1].split(" * ")
    assert (float(lines[0]), float(slope), column) == (pytest.approx(0.75), pytest.approx(2.15), "x.get('x')")


@pytest.mark.parametrize("engine", [python, javascript, sqlite, spreadsheet])
def test_what_cannot_be_read_gives_no_number(api, engine):
    unreadable = ["", " ", "NA", "12abc", "0x10", "Infinity"]
    agree(engine(saved(api, "spline"), {"x": unreadable}), np.full((6, 2), np.nan))
    at = {"x": [1] * 3, "g": ["", "A", "a "]}
    agree(engine(saved(api, "groups"), at), np.full((3, 2), np.nan))
    if engine is not spreadsheet:
        days = ["", "now", "2023-02-29", "03/04/2024", "2024-03-09T25:00", 19_800]
        agree(engine(saved(api, "interpolation"), {"day": days}), np.full((6, 2), np.nan))


def test_scripts_and_sqlite_read_numbers_as_text_and_keep_microseconds(api):
    data = {"time": moments(np.arange(50) * 1e-5), "x": DATA["x"][:50], "y": DATA["y"][:50]}
    model = save(api, "additive", {"x": ["time", "x"]}, data, {"time": moments([123e-6]), "x": [2.5]})
    for engine in (python, javascript, sqlite):
        agree(engine(model, model.at | {"x": ["2.5"]}), model.want)


def test_python_takes_dates_as_objects(api):
    model, days = saved(api, "interpolation"), ["2024-06-01", date(2024, 6, 1), datetime(2024, 6, 1, tzinfo=UTC)]
    first, *others = python(model, {"day": days})
    assert first[0] is not None and others == [first, first]


def test_a_mean_that_overflows_is_missing(api):
    at = {"exposure": [-800, 800], "x": [1, 1]}
    model = save(api, "additive", {"x": ["x"], "y": "count", "family": "poisson", "offset": "exposure"}, at=at)
    assert np.isnan(model.want).tolist() == [[False, False], [True, False]]
    for engine in ENGINES:
        agree(engine(model, at), model.want)


def test_a_long_spline_is_thinned_within_its_stated_error(api):
    random = np.random.default_rng(3)
    x = random.uniform(0, 10, 10_000)
    data, at = {"x": x, "y": np.sin(x) + random.normal(size=len(x))}, {"x": np.linspace(-1, 11, 1_000).tolist()}
    model = save(api, "smoothing-spline", {"x": "x", "df": 8}, data, at)
    source = model.export("python")
    assert b"thinned" in source and source.count(b"\n") < 2_000
    for engine in (python, sqlite):
        assert np.abs(engine(model, at) - model.want).max() < 1e-9 * np.ptp(model.want)


def test_sqlite_takes_more_terms_than_an_expression_can_be_deep(api):
    random = np.random.default_rng(4)
    data = {f"c{j}": random.normal(size=8).tolist() for j in range(1_100)}
    body = {"x": list(data), "penalty": {"kind": "ridge"}, "lambdas": [1]}
    model = save(api, "path", body, data | {"y": DATA["y"][:8]}, data)
    agree(sqlite(model, data), model.want)
    assert "columns in a spreadsheet" in problem(model.reply("xlsx"), 413)


def test_the_header_keeps_text_as_text_and_passes_on_warnings(api):
    name, y = "coding: utf-7 '\" <script>", "y\nraise SystemExit\r\u2028throw 1;\n; SELECT */ </script>"
    data = {"x": DATA["x"], "z": DATA["x"], y: DATA["ill"]}
    body = {"x": ["x", "z"], "y": y, "family": "binomial"}
    model = save(api, "additive", body, data, {"x": [2], "z": [2]}, name)
    for engine in ENGINES:
        agree(engine(model, model.at), model.want)
    source = model.export("python").decode()
    assert all(part in source for part in (repr(name), repr(y), "event 'yes'", "fit: collinear", "is arbitrary"))
    assert b"</script>" not in model.export("javascript")


def test_a_workbook_has_no_saved_values_and_no_text_in_its_formulas(api):
    with zipfile.ZipFile(BytesIO(content := saved(api, "awkward").export("xlsx"))) as book:
        sheets = [book.read(f"xl/worksheets/sheet{i}.xml").decode() for i in (1, 2)]
    assert sheets[0].count("</f>") == sheets[0].count("</f><v></v>") > 0
    assert "<f>" not in sheets[1] and "1+1" not in sheets[0]
    assert set(AWKWARD) < set(headings(content)[1])


@pytest.mark.parametrize(
    ("names", "dialect", "cause"),
    [(["a", "A"], "sqlite", "case"), (["a" * 63, "a" * 64], "postgresql", "63 bytes"), (["a\0", "b"], "sqlite", "NUL")],
)
def test_sql_refuses_names_that_it_would_misread(api, names, dialect, cause):
    data = dict(zip(names, (DATA["x"], DATA["z"]), strict=True))
    model = save(api, "additive", {"x": names}, data | {"y": DATA["y"]}, data)
    assert cause in problem(model.reply("sql", dialect))


def test_trees_are_refused(api):
    assert "as JSON" in problem(save(api, "cart", {"x": ["x"]}).reply("python"))


def test_a_model_past_a_limit_is_refused(api, monkeypatch):
    monkeypatch.setitem(limits.NUMBERS, "sql", 100)
    assert "numbers" in problem(saved(api, "spline").reply("sql"), 413)
    monkeypatch.setattr(limits, "GROUPS", 2)
    assert "groups" in problem(saved(api, "groups").reply("python"), 413)
