"""What must hold for every method in the list."""

import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import close, codes, problem, strict_json

from batten.families import FAMILIES
from batten.methods import BY_NAME, METHODS

# A request on the columns a, b and y, with its complexity fixed in a way that is free of units.
REQUESTS = {
    "smoothing-spline": {"x": "a"},
    "regression-spline": {"x": {"column": "a", "kind": "natural", "df": 3}},
    "additive": {"x": [{"column": "a", "kind": "smooth", "k": 8}, "b"]},
    "path": {"x": ["a", "b"], "select": "aic"},
    "lars": {"x": ["a", "b"], "select": "aic"},
    "subset": {"x": [{"column": "a", "kind": "natural", "df": 3}, "b"], "select": "aic"},
    "mars": {"x": ["a", "b"]},
    "cart": {"x": ["a", "b"], "min_leaf_rows": 3, "cv": {"folds": 3}},
    "mart": {"x": ["a", "b"], "min_leaf_rows": 3, "size": 8},
}
pytestmark = pytest.mark.parametrize("method", [method.name for method in METHODS])


def table(family="gaussian", seed=0, n=80):
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(0, 3, n), rng.normal(size=n)
    mean = np.exp(1 + np.sin(2 * a))
    y = {
        "gaussian": np.sin(2 * a) + b / 2 + rng.normal(size=n) / 2,
        "binomial": 1.0 * (rng.uniform(size=n) < 0.5 + 0.3 * np.sin(2 * a)),
        "poisson": 1.0 * rng.poisson(mean),
        "negative-binomial": 1.0 * rng.poisson(rng.gamma(2, mean / 2)),
        "gamma": rng.gamma(4, mean / 4),
        "tweedie": rng.gamma(2 * rng.poisson(mean), 0.5),
        "multinomial": 1.0 * np.argmax(np.array([np.sin(2 * a), b, 0 * a]) + rng.gumbel(size=(3, n)), axis=0),
        "ordinal": 1.0 * np.digitize(np.sin(2 * a) + b + rng.logistic(size=n), [-1, 1]),
        "cox": rng.exponential(1 / mean),
    }[family]
    return {"a": a, "b": b, "y": y} | ({"s": 1.0 * (rng.uniform(size=n) < 0.8)} if FAMILIES[family].censored else {})


def named(family):
    return {"family": family} | ({"status": "s"} if FAMILIES[family].censored else {})


def declared(method):
    return [name for name, family in FAMILIES.items() if not BY_NAME[method].request.refusal(family)]


def require(method, family):
    if family in FAMILIES and family not in declared(method):
        pytest.skip("It does not take that family.")


def means(predictions):
    return np.array([one["mean"] for one in predictions.get("classes", {"": predictions}).values()]).squeeze()


def predict(api, method, data, at, **more):
    return means(api.fit(method, data, y="y", at=at, **REQUESTS[method], **more)["predictions"])


@pytest.mark.parametrize("family", FAMILIES)
def test_order_and_units_change_nothing(api, method, family):
    require(method, family)
    data = table(family, 1)
    want = predict(api, method, data, data, **named(family))
    order = np.random.default_rng(1).permutation(80)
    shuffled = {name: data[name][order] for name in reversed(data)}
    close(predict(api, method, shuffled, data, **named(family)), want, 1e-5)
    for unit in 1e-9, 1e9:
        y_unit = unit if FAMILIES[family].has_scale else 1
        moved = data | {"a": (data["a"] + 100) * unit, "b": data["b"] / unit, "y": data["y"] * y_unit}
        close(predict(api, method, moved, moved, **named(family)) / y_unit, want, 1e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_saved_model_predicts_as_its_fit_did_or_the_family_is_refused(api, method, family):
    data, name = table(family), f"every-{method}-{family}"
    body = {"data": data, "y": "y"} | named(family) | REQUESTS[method]
    if family not in declared(method):
        message = problem(api.send(f"fits/{method}", **body))
        assert any(other in message for other in BY_NAME if family in declared(other))
        return
    fit = api.post(f"fits/{method}", **body, at=data, save_as=name)
    close(means(api.post(f"models/{name}/predict", data=data)["predictions"]), means(fit["predictions"]), 1e-9)
    assert fit.get("parameters", {}).keys() == FAMILIES[family].parameters.keys() and "figures" not in fit


def test_missing_and_weightless_rows_are_dropped_and_counted(api, method):
    data = table() | {"w": np.ones(80), "unused": [None] * 80}
    gappy = {name: [*values, 1, 1, 1] for name, values in data.items()}
    gappy["a"][-1], gappy["y"][-2], gappy["w"][-3] = None, float("nan"), 0
    whole, fit = (api.fit(method, rows, y="y", weights="w", **REQUESTS[method]) for rows in (data, gappy))
    rows = {"used": 80, "dropped": 3, "costliest": {"column": "y", "missing": 1}}
    assert (whole["warnings"], codes(fit), fit["rows"]) == ([], ["rows-dropped"], rows)
    assert fit["deviance"] == whole["deviance"]


def test_new_rows(api, method):
    at = {"b": [0, 0, 0], "a": [1, None, 9], "extra": ["ignored"]}
    fit = api.fit(method, table(), y="y", at=at, **REQUESTS[method])
    assert [value is None for value in fit["predictions"]["mean"]] == [False, True, False]
    assert codes(fit) == ["extrapolation"]
    assert api.fit(method, table(), y="y", at={"a": [], "b": []}, **REQUESTS[method])["predictions"]["mean"] == []
    assert "needs the column 'a'" in api.refusal(
        f"fits/{method}", data=table(), y="y", at={"b": [1], "aa": [1]}, **REQUESTS[method]
    )


def test_a_gaussian_offset_is_taken_from_the_response(api, method):
    data = table() | {"o": np.arange(80.0)}
    shifted = predict(api, method, data | {"y": data["y"] + data["o"]}, data, offset="o")
    close(shifted - data["o"], predict(api, method, data, data), 1e-7)


def test_the_event_is_the_later_label_unless_named(api, method):
    require(method, "binomial")
    data = table("binomial")
    data["y"] = np.where(data["y"] == 1, "yes", "no")
    assert api.fit(method, data, y="y", family="binomial", **REQUESTS[method])["event"] == "yes"
    yes, no = (predict(api, method, data, data, family="binomial", event=event) for event in ("yes", "no"))
    close(yes + no, np.ones(80), 1e-5)


def test_groups_share_one_event(api, method):
    require(method, "binomial")
    data = table() | {"g": ["a"] * 40 + ["b"] * 40, "y": ["l", "m"] * 20 + ["m", "z"] * 20}
    body = {"y": "y", "by": "g", "family": "binomial"} | REQUESTS[method]
    assert "'l', 'm', 'z'" in api.refusal(f"fits/{method}/grouped", data=data, **body)


def test_each_group_is_fitted_on_its_own(api, method):
    data = table() | {"g": [10] * 39 + [9] * 39 + [11, None]}
    result = api.post(f"fits/{method}/grouped", data=data, y="y", by="g", figures=True, **REQUESTS[method])
    assert [group["level"] for group in result["groups"]] == [9, 10, 11]
    alone = api.fit(method, {name: values[39:78] for name, values in data.items()}, y="y", **REQUESTS[method])
    assert {name: value for name, value in result["groups"][0]["fit"].items() if name != "figures"} == alone
    assert set(result["groups"][2]) == {"level", "error"} and result["groups"][2]["error"]["status"] == 422
    assert codes(result) == ["rows-dropped"]
    assert "Did you mean 'y'" in api.refusal(f"fits/{method}/grouped", data=data, y="Y", by="g", **REQUESTS[method])


@pytest.mark.parametrize("family", FAMILIES)
def test_figures_are_valid_and_keep_names_as_text(api, method, family):
    require(method, family)
    data = table(family)
    data["<b>%{y}"] = data.pop("y")
    figures = api.fit(method, data, y="<b>%{y}", **named(family), figures=True, **REQUESTS[method])["figures"]
    assert figures and "<b>%{y}" not in str([figure["layout"] for figure in figures.values()])
    assert all(go.Figure(figure).data for figure in figures.values())


@pytest.mark.parametrize(
    ("change", "more", "words"),
    [
        ({"w": [-1] * 80}, {"weights": "w"}, "negative"),
        ({"y": [None] * 80}, {}, "No row is left"),
        ({"y": [1] * 79}, {}, "same length"),
        ({"y": [1] * 79 + ["<0.5"]}, {}, "'<0.5' at position 79"),
        ({"y": [1] * 79 + [float("inf")]}, {}, "infinite"),
        ({"y": [1] * 79 + [1e200]}, {}, "Change its units"),
        ({"y": ["no", "yes"] * 40}, {}, "'binomial'"),
        ({"y": [1] * 80}, {"family": "binomial"}, "two values"),
        ({"y": [0.2, 0.5] * 40}, {"family": "binomial"}, "trials"),
        ({"y": ["no", "yes"] * 40}, {"family": "binomial", "event": "yess"}, "Did you mean 'yes'"),
        ({}, {"family": "poisson"}, "counts of 0 or more"),
        ({}, {"family": "weibull"}, "'family'"),
        ({}, {"wieghts": "w"}, "Did you mean 'weights'"),
    ],
)
def test_refusals_name_the_cause(api, method, change, more, words):
    require(method, more.get("family", "gaussian"))
    assert words in api.refusal(f"fits/{method}", data=table() | change, y="y", **REQUESTS[method], **more)


NUMBERS = st.sampled_from([0, 0, 1, 1, 2, 3, -1, 0.5, 1e-9, 1e9, 1 + 1e-15, 1e-99, 1e99, -1e99, 5e-324, None])
COLUMN = st.one_of(
    *(
        st.lists(cell, min_size=12, max_size=12)
        for cell in (NUMBERS, st.integers(0, 1), st.integers(0, 9), st.floats(0, 5), st.sampled_from(["p", "q", None]))
    )
)
TERM = st.one_of(
    st.just("a"),
    st.fixed_dictionaries({"column": st.just("a"), "kind": st.sampled_from(["log", "sqrt", "exp", "category"])}),
    st.fixed_dictionaries(
        {"column": st.just("a"), "kind": st.sampled_from(["bspline", "piecewise", "truncated-power", "polynomial"])},
        optional={"degree": st.integers(0, 5)},
    ),
    st.fixed_dictionaries(
        {"column": st.just("a"), "kind": st.just("natural")},
        optional={"df": st.integers(1, 4), "boundary": st.tuples(NUMBERS, NUMBERS)},
    ),
)


def one_field(**choices):
    return st.one_of(st.just({}), *(st.fixed_dictionaries({name: values}) for name, values in choices.items()))


SIZE = st.sampled_from([0, 1e-99, 1e-9, 0.1, 1, 2, 2.5, 3, 6, 1e99])
PENALISED = st.just({"kind": "tensor", "columns": ["a", "w"]}) | st.fixed_dictionaries(
    {"column": st.just("a"), "kind": st.just("smooth")},
    optional={"by": st.just("w"), "df": SIZE, "monotone": st.just("increasing")},
)
EVERY_ANSWER = {
    "intervals": ["simultaneous"],
    "features": True,
    "inverse": [0.5],
    "reference": {"a": 1},
    "diagnostics": True,
}
ANSWERS = st.sampled_from([{}, EVERY_ANSWER, {"intervals": ["prediction"]}])
PENALTY = st.sampled_from(
    [
        *({"kind": kind} for kind in ("ridge", "elastic-net", "group-lasso")),
        *({"kind": "lq", "q": q} for q in (0.5, 1.5)),
        {"kind": "group-lasso", "groups": [["a", "b"]], "alpha": 0.5, "orthonormalize": True},
        {"kind": "tikhonov", "difference": 1},
    ]
)
PLAIN = one_field(x=st.just([{"column": "a", "kind": "category"}, "b"]))
OPTIONS = {
    "smoothing-spline": st.tuples(
        one_field(df=SIZE, lambda_=SIZE, select=st.sampled_from(["gcv", "loocv"])),
        one_field(derivative=st.sampled_from([1, 2]), band=st.just("frequentist")),
        ANSWERS,
    ),
    "regression-spline": st.tuples(one_field(x=TERM), ANSWERS),
    "additive": st.tuples(
        one_field(x=st.tuples(TERM | PENALISED, st.just("b"))),
        one_field(stepwise=st.sampled_from([{}, {"direction": "forward"}])),
        ANSWERS,
    ),
    "path": st.tuples(
        one_field(x=st.tuples(TERM, st.just("b"))).map(lambda given: {"select": None} | given),
        one_field(df=SIZE, lambda_=SIZE, bound=SIZE, max_rss=SIZE),
        one_field(penalty=PENALTY),
        one_field(
            penalty_factors=st.fixed_dictionaries({"b": SIZE}),
            signs=st.just({"b": "negative"}),
            adaptive=st.just(1),
            relax=st.sampled_from([0, [0.5, 1]]),
            stability=st.just({"resamples": 2}),
            solver=st.sampled_from(["coordinate-descent", "lars", "fista"]),
            trace=st.just(True),
        ),
        one_field(cv=st.just({"folds": 3}), standardize=st.just(False)),
        one_field(lambdas=st.lists(SIZE, min_size=1, max_size=3)),
    ),
    "lars": st.tuples(
        one_field(x=st.tuples(TERM, st.just("b"))).map(lambda given: {"select": None} | given),
        one_field(df=SIZE, lambda_=SIZE, bound=SIZE, max_rss=SIZE),
        one_field(variant=st.sampled_from(["lar", "stagewise"])) | st.just({"variant": "stagewise", "step": 0.1}),
        one_field(cv=st.just({"folds": 3}), standardize=st.just(False)),
    ),
    "subset": st.tuples(
        one_field(x=st.tuples(TERM, st.just("b"), st.just("w"))).map(lambda given: {"x": ["a", "b"]} | given),
        one_field(select=st.sampled_from(["cp", "cv-1se"]), size=st.integers(0, 3)).map(lambda c: {"select": None} | c),
        one_field(search=st.sampled_from(["forward", "backward", "swap"])),
        one_field(cv=st.just({"folds": 3}), max_size=st.just(1), time_limit=st.just(1e-9)),
    ),
    "mars": st.tuples(PLAIN, one_field(degree=st.just(1), knot_cost=SIZE, size=st.integers(0, 4))),
    "cart": st.tuples(PLAIN, one_field(min_leaf_rows=st.just(1), size=st.integers(1, 4), cv=st.none())),
    "mart": st.tuples(
        PLAIN,
        one_field(min_leaf_rows=st.just(1), learning_rate=SIZE),
        st.sampled_from([{}, {"size": None, "max_size": 2}]),
    ),
}


def test_awkward_input_gives_a_fit_or_a_typed_error(api, method):
    statuses = []

    @settings(max_examples=100)
    @given(columns=st.tuples(COLUMN, COLUMN, COLUMN, COLUMN), rows=st.integers(0, 30), draw=st.data())
    def attempt(columns, rows, draw):
        data = {name: column[:rows] for name, column in zip("abyw", columns, strict=True)}
        family = draw.draw(st.sampled_from(declared(method)))
        data["s"] = ([1, 1, 0] * 4)[:rows]
        body = REQUESTS[method] | named(family) | {"figures": True, "at": data}
        for part in *draw.draw(OPTIONS[method]), draw.draw(one_field(weights=st.just("w"), offset=st.just("w"))):
            body |= part
        reply = api.send(f"fits/{method}", data=data, y="y", **body)
        statuses.append(reply.status_code)
        if reply.status_code == 200:
            counts = strict_json(reply)["rows"]
            assert counts["used"] + counts["dropped"] == min(rows, 12)
        else:
            assert problem(reply)

    attempt()
    # Between an eighth and two fifths are fitted. Refusing them all would pass the checks above.
    assert statuses.count(200) >= 5 and 422 in statuses
