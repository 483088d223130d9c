"""How often a Cox model's default 95% intervals hold the true hazard ratios and risks, and how often it cries wolf.

.venv/bin/python benchmarks/cox_coverage.py [TRIALS [SETTING ...]]
"""

import sys
from typing import NamedTuple

import numpy as np
from scipy import special
from threadpoolctl import threadpool_limits

from batten.data.inline import read_inline
from batten.methods import BY_NAME

METHOD, HORIZONS = BY_NAME["additive"], [0.3, 0.7, 1.2]
AT = {"x": np.linspace(0.03, 0.97, 24), "z": np.resize([-1.0, 0.0, 1.0], 24), "g": np.resize([0.0, 1.0], 24)}


class Setting(NamedTuple):
    """`bend` scales the curve. Each of so many `subjects` has one z, and times that go together."""

    rows: int
    bend: float = 1.0
    late: bool = False
    subjects: int = 0
    survey: bool = False
    frailty: int = 0


SETTINGS = {
    "200 rows": Setting(200),
    "1000 rows": Setting(1000),
    "straight": Setting(500, bend=0),
    "late entry and strata": Setting(700, late=True),
    "100 subjects": Setting(600, subjects=100),
    "25 subjects": Setting(500, subjects=25),
    "survey": Setting(1600, survey=True),
    "frailty": Setting(600, frailty=60),
}


def log_ratio(x, setting):
    return setting.bend * 0.7 * np.sin(2 * np.pi * x) + x


def link(rows, setting):
    return log_ratio(rows["x"], setting) + rows["z"] / 2 - 1 + rows["g"] * setting.late


def table_of(setting, random):
    """The cumulative hazard is t^1.5 times the exponential of the link."""
    n, units = setting.rows, setting.subjects or setting.frailty
    rows = {"x": random.random(n), "z": random.normal(size=n), "g": 1.0 * (random.random(n) < 0.5)}
    score, shared = random.normal(size=n), 0.0
    if units:
        own = rows["id"] = np.arange(n) % units
        rows["z"], each = rows["z"][own], random.normal(size=units)[own]
        # A copula leaves each row's own hazard as it was.
        score, shared = ((score + each) / np.sqrt(2), 0.0) if setting.subjects else (score, 0.6 * each)
    time = (-np.log(special.ndtr(score)) / np.exp(link(rows, setting) + shared)) ** (1 / 1.5)
    end, kept = random.uniform(0.5, 2.5, n), np.ones(n, bool)
    rows |= {"t": np.minimum(time, end), "s": 1.0 * (time < end)}
    if setting.late:
        rows["entry"] = random.uniform(-0.5, 0.5, n).clip(min=0)
        kept = rows["entry"] < rows["t"]
    if setting.survey:
        chance = np.where(rows["s"] == 1, 0.8, 0.3) * np.where(rows["z"] > 0, 1, 0.5)
        rows["w"], kept = 100 / chance, random.random(n) < chance
    return read_inline({name: own[kept].tolist() for name, own in rows.items()}, "data")


def holds(truth, interval):
    return np.mean((np.array(interval.lower, float) <= truth) & (truth <= np.array(interval.upper, float)))


def trial(setting, random):
    reference = random.uniform(0.05, 0.95)
    x = [{"kind": "smooth", "column": "x"}, "z", *[{"kind": "random", "column": "id"}] * bool(setting.frailty)]
    fields = {"data": "", "x": x, "y": "t", "status": "s", "family": "cox", "horizons": HORIZONS}
    fields |= {"at": {name: own.tolist() for name, own in AT.items()}, "reference": {"x": reference}}
    fields |= {"start": "entry", "strata": "g"} if setting.late else {"weights": "w"} if setting.survey else {}
    found = METHOD.run(METHOD.request.model_validate(fields), table_of(setting, random)).result
    ratios = np.exp(log_ratio(AT["x"], setting) - log_ratio(reference, setting))
    risks = [holds(-np.expm1(-(one.horizon**1.5) * np.exp(link(AT, setting))), one) for one in found.predictions.risks]
    slope, warned = found.terms[1].coefficients[0], any(one.code != "extrapolation" for one in found.warnings)
    return holds(ratios, found.predictions.contrast), holds(0.5, slope), np.mean(risks), warned


def main(trials, names):
    print("| Setting | Curve's ratios | Slope | Risks | Any warning |\n|---|---|---|---|---|")
    for name in names:
        random = np.random.default_rng(18)
        shares = np.mean([trial(SETTINGS[name], random) for _ in range(trials)], axis=0)
        print(f"| {name} | {' | '.join(f'{one:.1%}' for one in shares)} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1), np.errstate(all="ignore"):
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 500, sys.argv[2:] or list(SETTINGS))
