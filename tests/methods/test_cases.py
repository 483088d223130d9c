"""A table of frequencies is cross-validated as its cases are."""

import itertools

import numpy as np
import pytest
from support import assert_alike, codes

CELLS = list(itertools.product("abc", "uv", range(3)))
COUNTS = [5 + 12 * (y == "abc".index(g)) + 3 * (h == "u") for g, h, y in CELLS]
TABLE = dict(zip("ghy", map(list, zip(*CELLS, strict=True)), strict=True)) | {"n": COUNTS}
CASES = {name: np.repeat(TABLE[name], COUNTS).tolist() for name in "ghy"}
# A last row that lacks its response, and a column that numbers the cells.
GIVEN = {name: [*own, None if name == "y" else own[0]] for name, own in TABLE.items()} | {"cell": list(range(19))}


@pytest.mark.parametrize(("method", "more"), [("cart", {}), ("path", {"cv": {"folds": 3}, "lambdas": [0.3, 0.01]})])
def test_a_fit_chooses_as_on_the_cases(api, method, more):
    request = {"y": "y", "x": ["g", "h"], "family": "multinomial", "at": {"g": ["a"], "h": ["u"]}} | more
    got, want = api.fit(method, GIVEN, weights="n", **request), api.fit(method, CASES, **request)
    assert_alike(got["predictions"], want["predictions"], 1e-7)
    assert got["predictions"]["classes"]["0"]["mean"][0] > 0.5
    assert (got["rows"]["used"], got["rows"]["dropped"], codes(got)[0]) == (18, 1, "rows-dropped")


def test_a_comparison_scores_as_on_the_cases(api):
    request = {"y": "y", "family": "ordinal", "fits": [{"method": "additive", "request": {"x": ["g"]}}]}
    got, want = api.post("compare", data=GIVEN, weights="n", **request), api.post("compare", data=CASES, **request)
    assert_alike(got["fits"][0]["score"]["classes"], want["fits"][0]["score"]["classes"], 1e-7)
    assert got["rows"]["used"] == 18
