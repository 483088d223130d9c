import numpy as np
import pytest
from support import DATA

STATE = "y=rfstime&family=cox&status=status&x=5-6&folds=3"
BODY = {"y": "rfstime", "family": "cox", "status": "status", "x": ["nodes", "pgr"], "cv": {"folds": 3}}


def test_a_path_shows_hazard_ratios_and_a_comparison_the_concordance(dashboard, page, rest):
    dataset = rest.upload(DATA / "gbsg.csv")["id"]
    dashboard.open(f"/path?data={dataset}&{STATE}")
    fit = rest.post("fits/path", data=dataset, select="cv-min", **BODY)
    rows = [row.split() for row in page.locator("#model tbody tr").all_inner_texts()]
    ratios = {name: np.exp(value) for name, value in fit["chosen"]["coefficients"].items()}
    assert {row[0]: float(row[1]) for row in rows} == pytest.approx(ratios, abs=1e-3)
    assert "nodes (higher hazard)" in dashboard.summary()
    assert f"{fit['held_out_concordance']:.3f}" in page.locator("#numbers").inner_text()

    dashboard.open(f"/compare?data={dataset}&{STATE}&models=linear")
    line = {"method": "additive", "request": {"x": BODY["x"]}}
    shared = {name: value for name, value in BODY.items() if name != "x"}
    own = rest.post("compare", data=dataset, fits=[line], **shared)["fits"][0]["score"]["concordance"]
    assert f"{own['mean']:.3f} ± {own['se']:.3f}" in page.locator("#scores tbody tr").first.inner_text()
