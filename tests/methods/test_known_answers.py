"""Answers from R, glmnet, mgcv and high-precision arithmetic."""

import json

import numpy as np
import pytest
from support import DATA, close

CASES = [
    case
    for name in ("known", "family", "survival")
    for case in json.loads((DATA / f"{name}_answers.json").read_bytes())
]


def pick(document, keys):
    if not keys:
        return document
    if keys[0] == "*":
        return [pick(item, keys[1:]) for item in document]
    return pick(document[int(keys[0]) if isinstance(document, list) else keys[0]], keys[1:])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_known_answer(api, case):
    data = {"data": api.upload(DATA / case["data"])["id"]} if "data" in case else {}
    result = api.post(case["route"], **data, **{"noise": "plain"} | case["request"])
    for rule in case["expect"]:
        got, want = pick(result, rule["path"].split("/")), rule["value"]
        if isinstance(want, dict):
            # Coefficients are compared on standardised columns.
            scale = rule.get("scale", {})
            got, want = ([side.get(name, 0) * scale.get(name, 1) for name in got | want] for side in (got, want))
        if np.asarray(want).dtype.kind in "if":
            close(got, want, rule["tol"])
        else:
            assert got == pytest.approx(want, rel=rule["tol"])
