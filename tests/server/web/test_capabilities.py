"""`GET capabilities`, against what the fit routes really accept and refuse; and that the pages rely on it."""

import re

import numpy as np
import pytest
from support import ROOT, problem

from batten.families import FAMILIES
from batten.methods import BY_NAME

_RANDOM = np.random.default_rng(0)
_A, _B = _RANDOM.uniform(1, 2, (2, 80))
# A response of 0 and 1 suits every family but one.
DATA = {"a": _A, "b": _B, "g": ["u", "v"] * 40, "o": _B / 10, "y": (_RANDOM.uniform(size=80) < _A - 1) * 1}
FIELDS = {
    "event": 1,
    "offset": "o",
    "cv": {"folds": 2},
    "max_rss": 100,
    "size": 1,
    "features": True,
    "reference": {"a": 1.5},
    "inverse": [0.5],
    "diagnostics": True,
    "horizons": [1],
    "strata": "g",
}
TERMS = {
    "category": {"column": "g"},
    "random": {"column": "g"},
    "periodic": {"column": "a", "period": 2},
    "interaction": {"terms": ["a", "b"]},
    "taylor": {"columns": ["a", "b"]},
    "tensor": {"columns": ["a", "b"]},
}
PENALTIES = {"lq": {"q": 1.5}, "tikhonov": {"difference": 1}}


@pytest.fixture(scope="module")
def capabilities(api):
    return api.get("capabilities")


def send(api, method, term="a", **more):
    request = BY_NAME[method]
    x = [term, "b"] if isinstance(request.example["x"], list) else term
    few = {"max_size": 3} if "max_size" in request.request.model_fields else {}
    few |= {"lambdas": [0.1, 0.01]} if method == "path" else {}
    # Choosing the smoothness takes most of such a fit's time, so it is done only where it is what is asked about.
    few |= (
        {"lambda": 0.01} if method == "smoothing-spline" and more.keys() - {"family"} and "select" not in more else {}
    )
    data = DATA if FAMILIES[more.get("family", "gaussian")].admits(DATA["y"]).all() else DATA | {"y": _A + DATA["y"]}
    if FAMILIES[more.get("family", "gaussian")].censored:
        data, few = data | {"y": np.arange(80), "s": DATA["y"]}, few | {"status": "s"}
    return api.send(f"fits/{method}", **{"data": data, "x": x, "y": "y"} | few | more)


def fits(api, method, **more):
    reply = send(api, method, **more)
    assert reply.status_code in (200, 422), reply.text
    return reply.status_code == 200


def test_every_family_and_method_is_listed(capabilities):
    assert list(capabilities["families"]) == list(FAMILIES)
    assert list(capabilities["methods"]) == list(BY_NAME)
    assert capabilities["families"][capabilities["binary_family"]]["binary"]


def test_a_family_is_described_as_its_fits_behave(api, capabilities):
    assert send(api, "additive").json()["family"] == capabilities["default_family"]
    for name, family in capabilities["families"].items():
        if family["categorical"]:
            assert list(send(api, "additive", family=name, at=DATA).json()["predictions"]["classes"]) == ["0", "1"]
            continue
        fit = send(api, "regression-spline", family=name, at={"a": [1.2]}, reference={"a": 1.5}).json()
        assert fit["predictions"]["contrast"]["scale"] == family["contrast"]
        assert ("sigma" in fit) == family["has_scale"]
        assert (fit["predictions"]["mean"] == fit["predictions"]["link"]) == (family["scale"] is None)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("method", BY_NAME)
def test_fields_and_choices_are_listed_just_if_a_fit_takes_them(api, capabilities, method, family):
    accepted = capabilities["methods"][method]["families"].get(family)
    assert fits(api, method, family=family) == (accepted is not None)
    if accepted is None:
        return
    for field, value in FIELDS.items():
        assert fits(api, method, family=family, **{field: value}) == (field in accepted["fields"]), field
    everyone = [one["choices"] for own in capabilities["methods"].values() for one in own["families"].values()]
    for field, listed in accepted["choices"].items():
        for choice in {choice for choices in everyone for choice in choices.get(field, [])}:
            value = [choice] if field in ("intervals", "log_axes") else choice
            value = {"kind": choice} | PENALTIES.get(choice, {}) if field == "penalty" else value
            assert fits(api, method, family=family, **{field: value}) == (choice in listed), (field, choice)


@pytest.mark.parametrize("method", BY_NAME)
def test_a_kind_of_term_is_listed_just_if_a_fit_takes_it(api, capabilities, method):
    terms = {kind: {"kind": kind} | TERMS.get(kind, {"column": "a"}) for kind in capabilities["terms"]}
    taken = [kind for kind, term in terms.items() if fits(api, method, term=term)]
    assert taken == capabilities["methods"][method]["terms"]


@pytest.mark.parametrize("method", BY_NAME)
def test_a_number_past_its_range_is_refused(api, capabilities, method):
    for field, ends in capabilities["methods"][method]["numbers"].items():
        for end, step in {"at_least": -1, "above": 0, "at_most": 1, "below": 0}.items():
            if end in ends:
                value = int(ends[end] + step) if ends[end] % 1 == 0 else ends[end] + step
                change = {"cv": {"folds": value}} if field == "cv.folds" else {field: value}
                assert f"'{field}" in problem(send(api, method, **change))


def test_the_default_folds_are_those_of_a_fit(api, capabilities):
    for method, own in capabilities["methods"].items():
        if folds := own["numbers"].get("cv.folds"):
            assert send(api, method, cv={}).json()["cv"]["folds"] == folds["default"]


def test_no_page_knows_a_family_by_name():
    names = "|".join(map(re.escape, FAMILIES))
    named = rf"""["'`=]({names})\b|\b({names})\s*:|\.({names})\b(?!\()"""
    # An empty setting is the default family, so a test of its truth is a test of its name.
    tested = r"\bfamily\s*(===?|!==?|\?(?![?:.])|&&)|(!|==\s*)(\w+\.)?family\b(?![.\w])|[\w})]\[(\w+\.)?family\b"
    found = [
        f"{file.relative_to(ROOT)}: {line.strip()}"
        for file in [*(ROOT / "static").rglob("*.js"), *(ROOT / "templates").rglob("*.html")]
        # That one is a copy of the server's messages.
        if file.name != "sentences.js"
        for line in file.read_text(encoding="utf-8").splitlines()
        if re.search(f"{named}|{tested}", line)
    ]
    # The IRLS lesson does two families' mathematics by hand, and must say which it is when it sends a request.
    assert [line for line in found if not re.fullmatch(r'static/js/learn/irls/families.js: name: "\w+",', line)] == []
