"""No rounding hides a result."""

import json
import re
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import special
from support.driving import as_csv

INTERVALS = [
    ("ratios", [1.004, 1.001, 1.007], "1.0040 (1.0010 to 1.0070)"),
    ("ratios", [1.3, 1.002, 1.69], "1.300 (1.002 to 1.690)"),
    ("ratios", [0.02, 0.001, 0.4], "0.0200 (0.0010 to 0.4000)"),
    ("ratios", [3.2e12, 0.05, None], "3.2e12 (0.050 to –)"),
    ("amounts", [1013.2, 1013.05, 1013.35], "1,013.20 (1,013.05 to 1,013.35)"),
    ("amounts", [1e9 + 0.5, 1e9 + 0.49, 1e9 + 0.51], "1,000,000,000.500 (1,000,000,000.490 to 1,000,000,000.510)"),
    ("amounts", [1.2e-9, 0.9e-9, 1.5e-9], "1.20e-9 (0.90e-9 to 1.50e-9)"),
    ("amounts", [-0.001, -2, 2], "0.0 (-2.0 to 2.0)"),
    ("amounts", [15, 0.2, 29.8], "15.0 (0.2 to 29.8)"),
    ("amounts", [2.5, None, None], "2.5 (–)"),
    ("amounts", [2.5, 1.5, np.inf], "2.5 (1.5 to ∞)"),
    ("percentages", [0.99997, 0.99994, 0.99999], "99.9970% (99.9940% to 99.9990%)"),
    ("percentages", [0.5, 1e-9, 1 - 1e-9], "50.0% (< 0.1% to > 99.9%)"),
]
_WRITTEN = """async (cases) => {
  const digits = await import(new URL("../lib/digits.js", document.querySelector("script[src*='curve/main']").src));
  return cases.map(([scale, interval]) => digits.intervalTexts(interval, digits[scale]));
}"""


def numbers(pattern, text):
    return [float(one.replace(",", "")) for one in re.search(pattern.replace("#", r"(-?[\d,.]*\d)"), text).groups()]


def test_a_faint_wave_in_pressure_keeps_every_turn_and_its_digits(dashboard, page, rest):
    x = np.linspace(0, 6.3, 400)
    y = 1013.2 + 0.1 * np.sin(x) + 0.02 * np.random.default_rng(0).normal(size=400)
    data = rest.upload(as_csv({"x": x, "y": y, "minus": -y}).encode())["id"]
    dashboard.open("/curve?" + urlencode({"data": data, "x": "x", "y": "y", "new": '[{"x": "1.57"}]'}))
    turns = r"peak of # with x at #.*trough of # with x at #"
    peak, at_peak, trough, at_trough = numbers(turns, dashboard.answer())
    assert [peak, trough] == pytest.approx([1013.3, 1013.1], abs=0.01)
    assert numbers("high of #.*low of #", dashboard.summary()) == pytest.approx([peak, trough], abs=0.001)
    typed = page.locator("#predictions output")
    expect(typed).to_contain_text("Mean")
    mean, lower, upper = numbers(r"#\s*Mean: # to #", typed.inner_text())
    assert lower < mean < upper < lower + 0.02
    page.mouse.move(*dashboard.spot("fit", 1.57, mean))
    expect(page.locator("#fit .hovertext")).to_contain_text(re.compile(r"1,?013\.[23]\d\d"))

    dashboard.choose("Response (y)", "minus")
    assert numbers(turns, dashboard.answer()) == [-trough, at_trough, -peak, at_peak]
    written = page.evaluate(_WRITTEN, [case[:2] for case in INTERVALS])
    assert [f"{own} ({ends})" for own, ends in written] == [case[2] for case in INTERVALS]


def test_an_odds_ratio_near_1_is_given_for_a_step_that_can_be_changed(dashboard, page, rest):
    rng = np.random.default_rng(0)
    grams = rng.uniform(500, 1000, 2000).round()
    event = (rng.uniform(size=2000) < special.expit(0.004 * (grams - 750))).astype(int)
    data = rest.upload(as_csv({"grams": grams, "event": event}).encode())["id"]
    design, b = np.column_stack([np.ones(2000), grams]), np.zeros(2)
    for _ in range(8):
        p = special.expit(design @ b)
        covariance = np.linalg.inv(design.T * p * (1 - p) @ design)
        b += covariance @ design.T @ (event - p)
    logs = b[1] + special.ndtri([0.5, 0.025, 0.975]) * np.sqrt(covariance[1, 1])

    state = {"data": data, "y": "event", "family": "binomial", "x": json.dumps(["grams"]), "ask": "compare"}
    dashboard.open("/additive?" + urlencode(state | {"at": 701, "reference": 700, "noise": "plain"}))
    cells = page.locator("#ratios td")
    expect(cells).to_contain_text(["per 100", f"{np.exp(100 * logs[0]):.2f}"])
    assert "is {:.4f} (95% interval {:.4f} to {:.4f})".format(*np.exp(logs)) in dashboard.answer()
    dashboard.type("Step in grams", "10")
    expect(cells).to_contain_text(["per 10", "{1:.3f} to {2:.3f}".format(*np.exp(10 * logs))])
    assert f"rise of 10 in grams, the odds ratio is {np.exp(10 * logs[0]):.3f}" in dashboard.answer()
    dashboard.type("Step in grams", "-5")
    expect(page.locator("#ratios [role=alert]")).to_contain_text("above 0")
    expect(dashboard.field("Step in grams")).to_have_value("10")
    dashboard.type("At", "1,000.0")
    assert "With grams at 1,000.0 against 700, the odds ratio" in dashboard.answer()
    fit = dashboard.run_python()[0]["fit"]
    assert f"up 10  {np.exp(10 * logs[0]):.3f}" in str(fit.summary())
    assert "{:.4f} {:.4f} {:.4f}".format(*np.exp(logs)) in " ".join(str(fit.summary()).split())
    assert list(fit.ratios(steps={"grams": 250})["estimate"]) == pytest.approx([np.exp(250 * logs[0])])
