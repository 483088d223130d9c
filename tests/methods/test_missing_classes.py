"""Filling, in fits of classes and with centiles."""

import numpy as np
import pytest
from methods.test_missing import FOLD, N, by_hand, part, table

FAMILIES = ["multinomial", "ordinal"]
DATA = table() | {"y": np.digitize(table()["y"], [2, 5])}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("method", ["additive", "path"])
def test_a_model_of_classes_and_its_export_fill_alike(api, family, method):
    body = {"x": ["a", "g"], "y": "y", "family": family, "missing": "fill", "save_as": "classes"}
    fit = api.fit(method, DATA, at={"a": [None, 2], "g": ["u", None]}, **body)
    exec(api.client.get("/api/v1/models/classes/export?format=python&exact=true").text, module := {})
    got = [list(module["predict"](row)["classes"].values()) for row in ({"g": "u"}, {"a": 2})]
    np.testing.assert_allclose(np.transpose(got), [one["mean"] for one in fit["predictions"]["classes"].values()])


@pytest.mark.parametrize("family", FAMILIES)
def test_each_fold_of_a_path_learns_its_own_means(api, family):
    body, total = {"x": ["a", "g"], "y": "y", "family": family, "lambdas": [0.02], "noise": "plain"}, 0
    for fold in range(3):
        rest, held = (part(by_hand(DATA, fold != FOLD), rows) for rows in (fold != FOLD, fold == FOLD))
        classes = api.fit("path", rest, at=held, **body)["predictions"]["classes"]
        total -= 2 * sum(np.log(classes[str(y)]["mean"][i]) for i, y in enumerate(held["y"]))
    assert api.fit("path", DATA, cv={"column": "fold"}, **body)["cv"]["mean"] == pytest.approx([total / N], rel=1e-4)


def test_a_filled_row_has_its_centile(api):
    at = {"a": [None, np.nanmean(DATA["a"])], "y": [3, 3]}
    found = api.fit("smoothing-spline", table(), y="y", x="a", missing="fill", centiles=[50], at=at)["predictions"]
    filled, given = found["centile"]
    assert filled == pytest.approx(given) and 0 < given < 100
