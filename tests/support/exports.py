"""An awkward table, models saved from it, and the programs that run their exports."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb
import ironcalc
import numpy as np
from python_calamine import CalamineWorkbook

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
CODE = term("category", "code")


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
