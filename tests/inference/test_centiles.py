"""Centiles, against the laws that made the rows."""

import json

import numpy as np
import pytest
from scipy import stats
from support import DATA, close, codes
from support.fans import CENTILES, SHAPES, SMOOTH, held_out, weight_at

from batten.server.service.commands import predict_file

ASKED = {"x": "x", "y": "y", "centiles": CENTILES}
SHARES = np.array(CENTILES)[:, None] / 100


def drawn(name, n, seed=0):
    return SHAPES[name].draw(np.random.default_rng(seed), n)


def lines(part):
    return np.array([one["values"] for one in part["centiles"]], dtype=float)


@pytest.mark.parametrize("name", sorted(SHAPES.keys() - {"zeros, tweedie", "poisson"}))
def test_new_rows_fall_under_each_centile_in_every_fifth(api, name):
    shares, fit = held_out(api, name, 2_000, 0)
    # Three standard errors of a share that 400 rows set and 1,000 others measure.
    assert (np.abs(shares / 100 - SHARES) < 3 * np.sqrt(SHARES * (1 - SHARES) * (1 / 400 + 1 / 1000))).all()
    assert (np.diff(lines(fit["curve"]), axis=0) >= 0).all() and "centiles-off" not in codes(fit)


def test_a_steep_start_is_followed_however_stiff_the_curve(api):
    x = np.array([0.1, 0.5, 1, 8, 17])
    fit = api.fit("regression-spline", drawn("log-normal growth", 3_000), **ASKED, at={"x": x})
    truth = weight_at(x) * np.exp((0.1 + 0.006 * x) * stats.norm.ppf(SHARES))
    assert np.abs(lines(fit["predictions"]) / truth - 1).max() < 0.06


def test_counts_get_whole_centiles_near_their_law(api):
    x = np.arange(1.0, 18)
    fit = api.fit("smoothing-spline", drawn("poisson", 2_000), **ASKED, family="poisson", at={"x": x})
    found = lines(fit["predictions"])
    assert not (found % 1).any() and np.abs(found - stats.poisson.ppf(SHARES, 0.5 + x)).max() <= 1


def test_counts_follow_an_exposure_far_beyond_those_of_the_rows(api):
    rng = np.random.default_rng(4)
    x, offset = rng.uniform(0, 18, 400), rng.uniform(5, 9, 400)
    data = {"x": x, "y": rng.poisson(np.exp(offset - 5)), "o": offset}
    fit = api.fit("smoothing-spline", data, **ASKED, family="poisson", offset="o", at={"x": [9], "o": [14]})
    assert not lines(fit["curve"]).any() and abs(lines(fit["predictions"])[1, 0] / np.exp(9) - 1) < 0.25


def test_lines_stay_positive_and_apart_far_into_the_tails_and_beyond_the_rows(api):
    x = np.linspace(0, 10, 40)
    data = {"x": x, "y": np.random.default_rng(1).gamma(0.7, 11 - x)}
    asked = {"centiles": [0.01, 0.4, 50, 50.1, 99.99], "at": {"x": np.linspace(-20, 40, 61)}}
    found = lines(api.fit("smoothing-spline", data, **ASKED | asked)["predictions"])
    assert (found > 0).all() and (np.diff(found, axis=0) > 0).all()


def test_a_limit_that_many_rows_reach_is_kept(api):
    data = drawn("heavy tails", 500)
    fit = api.fit("smoothing-spline", data | {"y": data["y"].clip(102, 130)}, **ASKED)
    assert lines(fit["curve"]).min() == 102 and lines(fit["curve"]).max() == 130


def test_an_offset_shifts_the_centiles(api):
    data = drawn("negative values", 200)
    plain = api.fit("smoothing-spline", data, **ASKED, at={"x": [5, 5]})
    data |= {"y": data["y"] + 1, "o": np.ones(200)}
    shifted = api.fit("smoothing-spline", data, **ASKED, offset="o", at={"x": [5, 5], "o": [0, 7]})
    close(lines(shifted["predictions"]), lines(plain["predictions"]) + np.array([0, 7]), 1e-3)


def test_weights_that_undo_a_biased_sample_give_the_populations_centiles(api):
    rng = np.random.default_rng(2)
    y = rng.normal(size=4_000)
    w = np.where(y > 0, 3.0, 1.0)
    kept = rng.random(len(y)) < 1 / w
    data = {"x": rng.uniform(size=kept.sum()), "y": y[kept], "w": w[kept]}
    fit = api.fit("smoothing-spline", data, **ASKED, weights="w", at={"x": [0.5]})
    assert np.abs(lines(fit["predictions"]) - stats.norm.ppf(SHARES)).max() < 0.15


def test_the_order_of_the_rows_changes_nothing(api):
    data = {name: np.round(own) for name, own in drawn("zeros", 200).items()}
    first, second = (
        lines(api.fit("smoothing-spline", {name: own[::step] for name, own in data.items()}, **ASKED)["curve"])
        for step in (1, -1)
    )
    close(first, second, 1e-9)


def test_a_spread_that_grows_fiftyfold_stays_near_the_rows(api):
    fit = api.fit("smoothing-spline", api.upload(DATA / "mcycle.csv")["id"], x="times", y="accel", centiles=CENTILES)
    found = lines(fit["curve"])
    assert np.abs(found).max() < 200 and np.ptp(found[:, 10]) < 10


def test_the_check_counts_the_rows_and_warns_of_what_the_law_cannot_follow(api):
    rng = np.random.default_rng(3)
    x = rng.uniform(0, 18, 2_500)
    y = rng.normal(size=2_500) + np.where(x > 14.4, rng.choice([-6, 6], 2_500), 0)
    fit = api.fit("smoothing-spline", data := {"x": x, "y": y}, **ASKED | {"centiles": [25]}, at=data, figures=True)
    (shares,), under = fit["centile_check"]["shares"], y < lines(fit["predictions"])[0]
    close([one["under"] for one in shares["fifths"]], 100 * under[np.argsort(x)].reshape(5, -1).mean(axis=1), 1e-9)
    assert (under == (np.array(fit["predictions"]["centile"]) < 25)).all()
    assert shares["fifths"][4]["off"] and "centiles-off" in codes(fit)
    assert [one["text"] for one in fit["figures"]["centiles"]["layout"]["annotations"]] == ["25th"]


def test_a_saved_model_and_its_compact_form_give_the_centile_of_an_observation(api):
    data, at = drawn("a sex with its own spread", 600), {"x": [2, 9, 9, None], "sex": ["boy", "girl", "?", "boy"]}
    fit = api.fit("additive", data, **ASKED | {"x": [SMOOTH, "sex"]}, at=at, save_as="chart")
    wanted, export = lines(fit["predictions"]), api.get("models/chart/export")
    assert np.isnan(wanted[:, 2:]).all() and api.get("models/chart")["centiles"] == CENTILES
    stored = json.dumps(export["equations"][0]["bands"]["centiles"])
    assert not any(repr(value)[:9] in stored for name in "xy" for value in data[name].tolist())
    assert api.client.post("/api/v1/models?name=copy", json=export).status_code == 201
    for name in "chart", "copy":
        found = api.post(f"models/{name}/predict", data=at | {"y": [wanted[0, 0], wanted[2, 1], 20, 20]})["predictions"]
        close(lines(found)[:, :2], wanted[:, :2], 1e-9)
        assert found["centile"] == [pytest.approx(3), pytest.approx(97), None, None]
    assert (
        "The model has centiles, which this does not give"
        in api.client.get("/api/v1/models/chart/export?format=python").text
    )


def test_a_grouped_model_sends_each_row_to_its_own_centiles(api, tmp_path):
    data = drawn("a sex with its own spread", 300)
    fit = api.post("fits/smoothing-spline/grouped", data=data, **ASKED, by="sex", at={"x": [9]}, save_as="sexes")
    boy, girl = (lines(one["fit"]["predictions"])[:, 0] for one in fit["groups"])
    file = f"sex,x,y\ngirl,9,{girl[0]}\nboy,9,{boy[2]}\nboy,9,\n".encode()
    found = api.client.post("/api/v1/models/sexes/predict", content=file).json()["predictions"]
    close(lines(found).T, [girl, boy, boy], 1e-9)
    assert found["centile"] == [pytest.approx(3), pytest.approx(97), None]
    (tmp_path / "rows.csv").write_bytes(file)
    (tmp_path / "model.json").write_text(json.dumps(api.get("models/sexes/export", exact=True)))
    columns = predict_file(tmp_path / "model.json", tmp_path / "rows.csv", {}, {})[0]
    close([columns["centile_97"][1], columns["centile"][0]], [boy[2], 3], 1e-9)
    other = api.post("models/sexes/predict", data=[{"sex": "boy", "x": 9}], centiles=[90])["predictions"]
    assert boy[1] < lines(other)[0, 0] < boy[2] and "centile" not in other


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"family": "binomial"}, "is a label"),
        ({"centiles": [0.03, 0.5, 0.97]}, "percentages"),
        ({"centiles": [100]}, "less than 100"),
        ({"centiles": [5, 5]}, "twice"),
        ({"data": {"x": list(range(9)), "y": [1, 3, 2] * 3}}, "at least 10 rows"),
        ({"data": {"x": list(range(12)), "y": [2] * 12}}, "the same in every row"),
        ({"at": {"x": [1, 2], "y": [1]}}, "'y' has 1 value"),
        ({"at": {"x": [1], "y": ["tall"]}}, "must hold numbers"),
    ],
)
def test_refusals_name_their_cause(api, changes, cause):
    assert cause in api.refusal("fits/smoothing-spline", **{"data": drawn("zeros", 40)} | ASKED | changes)
