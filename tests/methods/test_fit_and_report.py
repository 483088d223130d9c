"""A fit is apart from its report."""

import pytest

from batten.methods import METHODS
from batten.methods.method import Report


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_comparisons_and_summaries_of_groups_write_no_result(api, method, monkeypatch):
    monkeypatch.setattr(Report, "result", property(lambda _: 1 / 0))
    own = {name: value for name, value in method.example.items() if name != "y"}
    own |= {"cv": {"folds": 2}, "max_size": 3} if "min_leaf_rows" in method.request.model_fields else {}
    shared = {"data": "example-penguins", "y": "body_mass_g"}
    ranking = api.post("compare", **shared, cv={"folds": 2}, fits=[{"method": method.name, "request": own}])
    assert ranking["fits"][0]["score"]["held_out"]["mean"] < ranking["null"]["mean"]
    groups = api.post(f"fits/{method.name}/grouped", **shared, **own, by="species", detail="summary")["groups"]
    assert [group["summary"]["deviance"] > 0 for group in groups] == [True] * 3
