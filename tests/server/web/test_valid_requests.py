"""Generated requests that are valid by construction. Each must succeed, with a reply that keeps to the schema."""

import json
import os
from functools import cache

import jsonschema_rs
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special
from support import DATA, strict_json

# The long run sets this.
EXAMPLES = int(os.environ.get("BATTEN_TEST_EXAMPLES", 12))
ROWS = 200
RESPONSES = {"gaussian": "y", "binomial": "sick", "poisson": "count"}
NEW = {"a": [1, 2.5], "b": [0, None], "c": [1, 0], "g": ["p", "q"], "o": [0, 0.1], "site": ["north", "south"]}
RECORDED = json.loads((DATA / "openapi.json").read_text(encoding="utf-8"))
ROUTES = [name.removeprefix("paths /api/v1/") for name in RECORDED if name.startswith("paths /api/v1/fits/")] + [
    "compare",
    "basis",
]


def table(seed):
    """Noisy enough that no model separates it, and long enough for any of the models in half of its rows."""
    rng = np.random.default_rng(seed)
    a, (b, c) = rng.uniform(0.5, 3, ROWS), rng.normal(size=(2, ROWS))
    link = np.sin(2 * a) + b / 2
    return {
        "a": a,
        "b": b,
        "c": c,
        "g": rng.choice(["p", "q"], ROWS),
        "site": np.tile(["north", "south"], ROWS // 2),
        "w": rng.integers(1, 4, ROWS),
        "o": rng.normal(size=ROWS) / 10,
        "y": link + rng.normal(size=ROWS) / 2,
        "sick": np.where(rng.uniform(size=ROWS) < special.expit(link), "yes", "no"),
        "count": rng.poisson(np.exp(1 + link / 2)),
    }


def of(*values):
    return st.sampled_from(values)


def any_of(**fields):
    return st.fixed_dictionaries({}, optional=fields)


def one_of(**fields):
    return st.one_of(st.just({}), *(st.fixed_dictionaries({name: values}) for name, values in fields.items()))


def merged(*parts):
    return st.tuples(*parts).map(lambda drawn: {name: value for part in drawn for name, value in part.items()})


def term(*kinds, **fields):
    return st.fixed_dictionaries({"column": st.just("a"), "kind": of(*kinds), **fields})


def with_others(first):
    return st.fixed_dictionaries({"x": st.tuples(first, st.just("b"), of("c", "g"))})


TERM = st.one_of(
    st.just("a"),
    term("log", "sqrt", "exp"),
    term("polynomial", "bspline", "truncated-power", "piecewise", degree=st.integers(1, 3)),
    term("natural", df=st.integers(1, 4)),
    term("periodic", period=st.floats(1, 2.5), df=st.integers(3, 4)),
)
SMOOTH = merged(term("smooth", k=st.integers(5, 9)), one_of(df=st.floats(2, 3), monotone=of("increasing")))
CV = st.fixed_dictionaries({"folds": st.integers(2, 4)}, optional={"seed": st.integers(0, 99)})
ANSWERS = any_of(
    coverage=st.floats(0.5, 0.99),
    intervals=of(["simultaneous"]),
    derivative=of(0, 1),
    reference=of({"a": 1.5}),
    features=st.booleans(),
    inverse=of([0.5]),
    diagnostics=st.booleans(),
)
CHOICE = merged(any_of(cv=CV, standardize=st.booleans()), one_of(select=of("aic", "bic"), lambda_=st.floats(0.01, 1)))
PENALTY = of(
    *({"kind": kind} for kind in ("lasso", "ridge", "group-lasso")),
    {"kind": "elastic-net", "alpha": 0.5},
    {"kind": "lq", "q": 1.5},
    {"kind": "tikhonov", "difference": 1},
)
TREES = merged(with_others(of("a")), any_of(min_leaf_rows=st.integers(2, 10), max_depth=st.integers(1, 4)))
MODELS = {
    "smoothing-spline": merged(of({"x": "a"}), one_of(df=st.floats(2, 8), select=of("reml", "gcv"))),
    "regression-spline": st.fixed_dictionaries({"x": TERM}),
    "additive": with_others(TERM | SMOOTH),
    "path": merged(with_others(TERM), CHOICE, any_of(penalty=PENALTY), of({"lambdas": [0.3, 0.1, 0.03]})),
    "lars": merged(with_others(TERM), CHOICE, any_of(variant=of("lasso", "lar", "stagewise"))),
    "subset": merged(
        with_others(TERM), any_of(search=of("forward", "backward")), one_of(select=of("aic"), size=st.integers(0, 3))
    ),
    "mars": merged(with_others(of("a")), any_of(degree=of(1, 2), max_size=st.integers(3, 9))),
    "cart": merged(TREES, st.fixed_dictionaries({"cv": CV})),
    "mart": merged(TREES, st.fixed_dictionaries({"size": st.integers(1, 9)}), any_of(subsample=st.floats(0.5, 1))),
}
CURVES = ["smoothing-spline", "regression-spline", "additive"]
ROWS_USED = any_of(weights=of("w"), where=of([{"column": "c", "below": 1.5}]))


@st.composite
def bodies(draw, route):
    body = {"data": table(draw(st.integers(0, 10**6)))}
    if route == "basis":
        return body | {"x": draw(TERM)} | draw(any_of(at=of(NEW)))
    methods = draw(st.sets(of(*MODELS), min_size=1, max_size=2)) if route == "compare" else {route.split("/")[1]}
    family = "gaussian" if "lars" in methods else draw(of(*RESPONSES))
    body |= {"family": family, "y": RESPONSES[family]} | draw(ROWS_USED)
    if "cart" not in methods:
        body |= draw(any_of(offset=of("o")))
    if route == "compare":
        # The folds are the comparison's.
        requests = {name: draw(MODELS[name]) for name in sorted(methods)}
        fits = [
            {"method": name, "request": {key.rstrip("_"): value for key, value in request.items() if key != "cv"}}
            for name, request in requests.items()
        ]
        return body | {"fits": fits, "cv": draw(CV)}
    (method,) = methods
    body |= draw(MODELS[method]) | ({"by": "site"} if "grouped" in route else {})
    if route.endswith("curves"):
        return body
    body |= draw(any_of(at=of(NEW), figures=st.booleans(), save_as=of("valid")))
    return body | (draw(ANSWERS) if method in CURVES else {})


@cache
def validator(path):
    schemas = {name.split()[1]: schema for name, schema in RECORDED.items() if name.startswith("schemas ")}
    reply = RECORDED[f"paths /api/v1/{path}"]["post"]["responses"]["200"]["content"]["application/json"]
    return jsonschema_rs.Draft202012Validator(reply["schema"] | {"components": {"schemas": schemas}})


@pytest.mark.parametrize("route", ROUTES)
@settings(max_examples=EXAMPLES)
@given(draw=st.data())
def test_a_valid_request_succeeds(api, route, draw):
    body = draw.draw(bodies(route))
    reply = api.send(route, **body)
    assert reply.status_code == 200, reply.text
    if route.endswith("curves"):
        curves = pl.read_parquet(reply.content)
        assert curves["level"].n_unique() == 2 and curves["error"].is_null().all()
        return
    validator(route).validate(result := strict_json(reply))
    # A group or an entry that fails does so inside a 200.
    assert [part["error"] for part in result.get("groups", result.get("fits", [])) if "error" in part] == []
    if "save_as" in body:
        predicted = api.post("models/valid/predict", data=NEW)
        validator("models/{id}/predict").validate(predicted)
        assert predicted["predictions"]["mean"][0] is not None
