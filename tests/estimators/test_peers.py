"""The page that sets other libraries' calls beside Batten's."""

import re

import pytest
from support import ROOT


@pytest.mark.filterwarnings("ignore::batten.BattenWarning")
def test_every_call_runs_and_gives_what_its_peer_does(monkeypatch):
    monkeypatch.chdir(ROOT)
    page, names = (ROOT / "docs/peers.md").read_text(encoding="utf-8"), {}
    calls = re.findall(r"^\| `.*? \| `(.*?)`.* \|$", page, re.MULTILINE)
    assert len(calls) == page.count("\n| `")
    exec("\n".join([re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], *calls]).replace(r"\|", "|"), names)
    # From the R calls on the page: mgcv 1.9, glmnet 5.0 run to convergence, and rms.
    assert names["gam"].result["df"] == pytest.approx(5.600009811, rel=1e-3)
    assert names["lasso"].result["chosen"]["coefficients"]["bmi"] == pytest.approx(5.626744526, rel=1e-5)
    assert names["cph"].result["terms"][1]["coefficients"][0]["estimate"] == pytest.approx(-0.4298018135, rel=1e-6)
