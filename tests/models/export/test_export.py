"""Each export is run, and must predict what its fit did."""

import zipfile
from datetime import UTC, date, datetime
from functools import cache
from io import BytesIO

import numpy as np
import pytest
from support import problem
from support.exports import (
    AWKWARD,
    CODE,
    DATA,
    ENGINES,
    agree,
    headings,
    javascript,
    moments,
    product,
    python,
    save,
    spreadsheet,
    sqlite,
    term,
)

from batten.design.terms import random_specs
from batten.models.export import limits

TAYLOR = {"kind": "taylor", "columns": ["z", "w"], "degree": 3}
NATURAL = term("natural", df=3)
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
    "pure surface": ("additive", {"x": [term("smooth", k=4), "z", {"kind": "tensor", "columns": ["x", "z"], "k": 3}]}),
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


@cache
def saved(api, case):
    return save(api, *FITS[case])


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
