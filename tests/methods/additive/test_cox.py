"""Cox models of terms, against the partial likelihood written out in full. R's answers are in the known ones."""

import numpy as np
import pytest
from scipy import optimize
from support import close, codes, problem

from batten.design.terms import random_specs
from batten.families import FOR_TIMES
from batten.families.partial_likelihood import PartialLikelihood
from batten.families.risk_sets import FollowUp
from batten.solvers.cox.residuals import row_jumps, row_scores

COX = {"family": "cox", "y": "t", "status": "s"}


def cohort(n=120, seed=0, effect=0.7):
    rng = np.random.default_rng(seed)
    x, z, g = rng.normal(size=n), rng.normal(size=n), np.arange(n) % 2
    time, end = rng.exponential(np.exp(-effect * x - g / 2)), rng.exponential(2, n)
    t = np.ceil(10 * np.minimum(time, end))
    entry = np.floor(t * rng.uniform(size=n) ** 3)
    return {"t": t, "s": 1.0 * (time < end), "x": x, "z": z, "g": g, "entry": entry, "w": rng.uniform(0.5, 2, n)}


def efron(data, eta, late=True):
    """The log partial likelihood, and the cumulative hazard of stratum 0."""
    total = hazard = 0.0
    t, w, risk = data["t"], data["w"], data["w"] * np.exp(eta)
    for g, time in {(g, time) for g, time, s in zip(data["g"], t, data["s"], strict=True) if s}:
        at_risk = (data["g"] == g) & (t >= time) & ((data["entry"] < time) | (not late))
        tied = at_risk & (t == time) & (data["s"] == 1)
        sums = risk[at_risk].sum() - np.arange(tied.sum()) / tied.sum() * risk[tied].sum()
        total += w[tied] @ eta[tied] - w[tied].mean() * np.log(sums).sum()
        hazard += (g == 0) * w[tied].mean() * (1 / sums).sum()
    return total, hazard


def likelihood(data):
    follow = FollowUp(data["t"], data["entry"], data["g"])
    return PartialLikelihood(FOR_TIMES, data["s"], data["w"], follow=follow)


def fit(api, data, x=("x",), **more):
    return api.fit("additive", data, x=list(x), **COX | more)


@pytest.mark.parametrize("spread", [1, 40])
def test_the_likelihood_keeps_its_digits_when_late_entrants_dwarf_the_rest(spread):
    data = cohort()
    rows, eta = likelihood(data), spread * data["entry"] / data["entry"].max() + data["x"]
    assert -(rows.deviance(eta) + rows.constant) / 2 == pytest.approx(efron(data, eta)[0], rel=1e-12)
    assert rows.deviance(100 * eta) == np.inf


def test_each_rows_influence_is_the_slope_in_its_weight():
    data = cohort(40)
    hazards, x = likelihood(data).hazards(data["x"]), data["z"][None]
    counted = 1.0 * (hazards.rows.sets.strata[hazards.rows.sets.steps] == 0)
    ours = row_scores(hazards, x)[0], row_jumps(hazards, counted) * np.exp(-hazards.level)

    def sums(w):
        ends = [efron(data | {"w": w}, data["x"] + step * x[0]) for step in (1e-4, -1e-4, 0)]
        return np.array([(ends[0][0] - ends[1][0]) / 2e-4, ends[2][1]])

    slopes = np.array([sums(data["w"] * (1 + step)) - sums(data["w"] * (1 - step)) for step in 1e-4 * np.eye(40)])
    close(ours[0], slopes[:, 0] / 2e-4, 1e-5)
    close(ours[1], slopes[:, 1] / 2e-4, 1e-6)


def test_splitting_follow_up_changes_nothing(api):
    data = cohort()
    cut = {name: np.tile(values, 2) for name, values in data.items()} | {"id": np.tile(np.arange(120), 2)}
    middle = data["t"] / 3
    cut |= {
        "entry": np.append(0 * middle, middle),
        "t": np.append(middle, data["t"]),
        "s": np.append(0 * middle, data["s"]),
    }
    more = {"x": [{"kind": "natural", "column": "x", "df": 2}, "z"], "at": {"x": [1], "z": [0]}, "horizons": [5]}
    whole, parts = fit(api, data, **more), fit(api, cut, start="entry", **more)
    assert parts["noise"]["subject"] is None
    close([parts["concordance"], parts["aic"]], [whole["concordance"], whole["aic"]], 1e-10)
    for end in "estimate", "lower", "upper":
        close(parts["predictions"]["risks"][0][end], whole["predictions"]["risks"][0][end], 1e-8)


def test_times_that_differ_by_rounding_are_ties(api):
    data = cohort()
    subtracted = (data["t"] / 10 + 60 + data["x"]) - (60 + data["x"])
    assert len(set(subtracted)) > len(set(data["t"]))
    assert fit(api, data | {"t": subtracted})["aic"] == pytest.approx(fit(api, data)["aic"], rel=1e-12)


def test_a_monotone_likelihood_is_named_and_gets_firths_fit(api):
    data = cohort(60) | {"w": np.ones(60), "g": np.zeros(60)}
    data["safe"] = 1.0 * (data["s"] == 0) * (np.arange(60) % 2)
    plain, found = (fit(api, data, ["safe", "x"], noise=noise) for noise in ("plain", "auto"))
    for result in plain, found:
        (warning,) = (one["message"] for one in result["warnings"] if one["code"] == "separation")
        assert "monotone in 'safe':" in warning
    design, steps = np.array([data["safe"], data["x"]]), 1e-3 * np.eye(2)

    def penalised(b):
        def at(move):
            return efron(data, (b + move) @ design, late=False)[0]

        hessian = [[at(u + v) - at(u - v) - at(v - u) + at(-u - v) for u in steps] for v in steps]
        return -at(0) - np.linalg.slogdet(hessian)[1] / 2

    want = optimize.minimize(
        penalised, [-2, 0.5], method="BFGS", options={"eps": 1e-3, "finite_diff_rel_step": 1e-3}, jac="3-point"
    ).x
    close([term["coefficients"][0]["estimate"] for term in found["terms"]], want, 1e-4)


def test_events_in_the_very_order_of_a_column_are_monotone(api):
    data = cohort(60) | {"t": np.arange(60.0), "x": np.arange(60.0)}
    for noise in "plain", "auto":
        assert "separation" in codes(fit(api, data, ["x", "z"], noise=noise))


def test_many_frailties_agree_with_the_dense_fit(api, monkeypatch):
    rng = np.random.default_rng(1)
    level, x = np.arange(500) % 125, rng.normal(size=500)
    time = rng.exponential(np.exp(-x - 0.7 * rng.normal(size=125)[level]))
    data = {"t": np.minimum(time, 2), "s": 1.0 * (time < 2), "x": x, "level": level}
    more = {
        "x": ["x", {"kind": "random", "column": "level"}],
        "at": {"x": [0, 1], "level": [None, 7]},
        "horizons": [0.5],
    }

    def figures():
        found = fit(api, data, noise="plain", **more)
        risk, slope = found["predictions"]["risks"][0], found["terms"][0]["coefficients"][0]
        return np.array([found["terms"][1]["sd"], slope["estimate"], slope["se"], *risk["lower"], *risk["upper"]])

    dense = figures()
    monkeypatch.setattr(random_specs, "DENSE_COLUMNS", 10)
    eliminated = figures()
    assert not np.array_equal(dense, eliminated)
    close(eliminated / dense, np.ones(len(dense)), 0.03)


def test_a_term_that_repeats_the_strata_has_no_ratio_and_leaves_the_risks(api):
    more = {"strata": "g", "at": {"x": [0, 1], "g": [0, 1]}, "horizons": [5], "weights": "w"}
    without, both = fit(api, cohort(), **more), fit(api, cohort(), ["x", "g"], **more)
    assert "collinear" in codes(both) and both["terms"][1]["test"]["p_value"] is None
    for end in "estimate", "lower", "upper":
        close(both["predictions"]["risks"][0][end], without["predictions"]["risks"][0][end], 1e-8)


def test_doubling_the_weights_of_a_sample_narrows_nothing(api):
    data, more = (
        cohort(),
        {"weights": "w", "at": {"x": [1]}, "horizons": [5], "x": [{"kind": "smooth", "column": "x", "k": 5}]},
    )
    once, twice = (fit(api, data | {"w": times * data["w"]}, **more) for times in (1, 1000))
    close(twice["predictions"]["risks"][0]["upper"], once["predictions"]["risks"][0]["upper"], 1e-6)
    close(twice["curve"]["upper"], once["curve"]["upper"], 1e-6)


def test_crossing_hazards_fail_the_check_and_offer_strata(api):
    rng = np.random.default_rng(0)
    g = np.arange(400) % 2
    data = {"t": rng.weibull(np.where(g, 0.6, 2)), "s": np.ones(400), "g": g, "x": rng.normal(size=400)}
    found = fit(api, data, ["x", "g"])
    assert [(one["hazards_check"]["fails"], one["hazards_check"].get("stratify")) for one in found["terms"]] == [
        (False, None),
        (True, "g"),
    ]
    drift = found["terms"][1]["hazards_check"]["drift"]
    assert drift["lower"][2] > 0 > drift["upper"][25] and codes(found) == ["hazards-not-proportional"]


def test_no_risk_is_given_past_follow_up_or_in_an_unseen_stratum(api):
    data = cohort()
    data["s"] = data["s"] * data["g"]
    found = fit(api, data, strata="g", at={"x": [0, 0, 0], "g": [1, 0, 2]}, horizons=[5, 1e3], survival=True)
    assert set(codes(found)) == {"empty-stratum", "unseen-level", "extrapolation"}
    assert "no events where 'g' is '0'" in found["warnings"][0]["message"]
    (soon, late), (curve, _, unseen) = found["predictions"]["risks"], found["predictions"]["survival"]
    assert (soon["estimate"][1:], soon["upper"][1:], late["estimate"], unseen) == (
        [0, None],
        [None] * 2,
        [None] * 3,
        None,
    )
    place = np.searchsorted(curve["times"], 5, "right") - 1
    close([1 - curve[end][place] for end in ("estimate", "lower")], [soon["estimate"][0], soon["upper"][0]], 1e-12)


def test_rows_that_stop_as_they_start_are_left_out(api):
    data = cohort()
    data["entry"][:2] = data["t"][:2]
    found = fit(api, data, start="entry")
    assert found["rows"]["dropped"] == 2 and "stop as they start" in found["warnings"][0]["message"]


@pytest.mark.parametrize(
    ("values", "event", "doubted"),
    [(["alive", "dead"], "dead", False), ([False, True], "true", False), ([0, 1, 2], 1, True)],
)
def test_the_event_is_read_from_the_status(api, values, event, doubted):
    found = fit(api, cohort() | {"s": (values * 60)[:120]})
    assert (str(found["event"]).lower().removesuffix(".0") in (str(event), "1"), "event-assumed" in codes(found)) == (
        True,
        doubted,
    )
    assert found["events"] == 120 // len(values)


@pytest.mark.parametrize(
    ("change", "more", "words"),
    [
        ({"s": np.zeros(120)}, {}, "There are no events"),
        ({"s": [1, 2] * 60}, {}, "which marks an event is in doubt"),
        ({"t": -np.ones(120)}, {}, "cannot be negative, but 't' is -1 in row 1"),
        ({"t": ["2020-01-01"] * 120}, {}, "holds dates"),
        ({"entry": np.full(120, 99)}, {"start": "entry"}, "the 'start' is past the time"),
        ({"id": np.arange(120)}, {"strata": "id"}, "nothing to compare"),
        ({}, {"status": None}, "or was censored"),
        ({}, {"x": ["s"]}, "'s' is the response"),
        ({}, {"strata": "s"}, "comes twice"),
        ({}, {"family": "poisson"}, "'status' belongs to a time to an event"),
        ({}, {"centiles": [50]}, "no 'centiles'"),
    ],
)
def test_refusals_name_the_cause(api, change, more, words):
    assert words in problem(api.send("fits/additive", data=cohort() | change, **{"x": ["x"]} | COX | more))


def test_a_cause_of_death_is_neither_the_subject_nor_a_default_predictor(api):
    data = cohort(400)
    cause = np.digitize(data["t"] + 3 * data["z"], np.arange(9)).astype(str)
    data |= {
        "cause": np.where(data["s"] == 1, np.char.add("c", cause), None),
        "relapse_time": data["t"] * data["w"] / 2,
    }
    data["relapse"] = 1.0 * (data["z"] > 0)
    assert fit(api, data)["noise"]["subject"] is None
    path = api.fit("path", data, lambda_=0.001, **COX)
    assert set(path["chosen"]["coefficients"]) <= {"x", "z", "g", "entry", "w"} and "column-left-out" in codes(path)


def test_people_with_several_events_are_the_subjects(api):
    rng = np.random.default_rng(0)
    stop = np.cumsum(rng.exponential(size=(30, 3)), axis=1)
    data = {"t": stop.ravel(), "entry": np.pad(stop[:, :2], [(0, 0), (1, 0)]).ravel(), "s": [1, 1, 0] * 30}
    data |= {"who": np.repeat(np.arange(30), 3), "x": np.repeat(rng.normal(size=30), 3)}
    found = fit(api, data, start="entry")
    assert found["noise"]["subject"]["column"] == "who" and found["kaplan_meier"]["curves"][0]["events"] == 30
    assert fit(api, data | {"s": [0, 0, 1] * 30}, start="entry")["noise"]["subject"] is None


def test_a_path_names_a_level_with_no_events_and_groups_have_no_difference(api):
    data = cohort()
    assert "separation" in codes(api.fit("path", data | {"s": data["s"] * data["g"]}, x=["x", "g"], **COX))
    refused = api.send("fits/additive/grouped", data=data, x=["x"], by="g", difference={}, **COX)
    assert "baseline hazard of its own" in problem(refused)


def test_the_numbers_at_risk_count_rows_however_the_smoothness_discounts_them(api):
    data = {name: np.tile(values, 4) for name, values in cohort(60).items()} | {"id": np.tile(np.arange(60), 4)}
    found = fit(api, data, [{"kind": "smooth", "column": "x", "k": 6}], noise={"subject": {"column": "id"}})
    (curve,) = found["kaplan_meier"]["curves"]
    assert (curve["events"], curve["at_risk"][0]) == (data["s"].sum(), 240)
