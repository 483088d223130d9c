"""Public tables, and what R makes of them."""

import json

import polars as pl

from support import DATA, close

R = json.loads((DATA / "term_answers.json").read_text())


def table(name):
    return pl.read_csv(DATA / f"{name}.csv").to_dict(as_series=False)


def term(kind, column, **more):
    return {"kind": kind, "column": column, **more}


def agrees(fit, case, tolerance=1e-5):
    close(fit["predictions"]["link"], R[case]["link"], tolerance)
    close(fit["predictions"]["se"], R[case]["se"], tolerance)
    close([fit["df"]], R[case]["df"], tolerance)
