"""How often the default 95% bands of `fits/additive` hold each class's true probability, across the function.

.venv/bin/python benchmarks/class_coverage.py [TRIALS [SETTING ...]]
"""

import sys
from typing import NamedTuple

import numpy as np
from scipy import special
from threadpoolctl import threadpool_limits

from batten.data.inline import read_inline
from batten.methods import BY_NAME

METHOD = BY_NAME["additive"]
X = [{"kind": "smooth", "column": "x"}, "z"]
AT = {"x": np.linspace(0.02, 0.98, 49).tolist(), "z": np.resize([-1.0, 0.0, 1.0], 49).tolist()}


class Setting(NamedTuple):
    """Each of so many `subjects` has an x of its own if it is `between`. `bend` scales the curves."""

    rows: int
    bend: float = 1.0
    subjects: int = 0
    between: bool = False
    survey: bool = False


SETTINGS = {
    "200 rows": Setting(200),
    "1000 rows": Setting(1000),
    "straight": Setting(500, bend=0),
    "subjects": Setting(600, subjects=60),
    "x by subject": Setting(600, subjects=60, between=True),
    "survey": Setting(800, survey=True),
}


def grades(x, z, bend):
    eta = bend * 1.5 * np.sin(2 * np.pi * x) + x + 0.5 * z
    return np.diff(special.expit(np.array([-np.inf, -1, 0.3, 1.8, np.inf])[:, None] - eta), axis=0)


def labels(x, z, bend):
    hump = 2 * np.exp(-(((x - 0.6) / 0.2) ** 2)) - 0.7
    return special.softmax([0 * x, bend * np.sin(2 * np.pi * x) + z / 2, bend * hump - z / 2, 2 * x - 1.3], axis=0)


def table_of(truth, setting, random):
    n = setting.rows
    x, z, draw, columns = random.random(n), random.normal(size=n), random.random(n), {}
    if setting.subjects:
        own = columns["id"] = np.arange(n) % setting.subjects
        # Most of a subject's rows share one draw, which leaves each row's own probabilities as they were.
        draw = np.where(random.random(n) < 0.6, draw[own], draw)
        x = x[own] if setting.between else x
    if setting.survey:
        columns["w"] = 1000 * random.lognormal(0, 0.6, n)
    y = (draw > np.cumsum(truth(x, z, setting.bend), axis=0)[:-1]).sum(axis=0)
    return read_inline({name: own.tolist() for name, own in (columns | {"x": x, "z": z, "y": y}).items()}, "data")


def covered(family, truth, setting, random):
    fields = {"data": "", "x": X, "y": "y", "family": family, "at": AT, "weights": "w" if setting.survey else None}
    found = METHOD.run(METHOD.request.model_validate(fields), table_of(truth, setting, random)).predictions
    true = truth(np.array(AT["x"]), np.array(AT["z"]), setting.bend)
    lower, upper = (np.array([getattr(one, end) for one in found.classes.values()]) for end in ("lower", "upper"))
    return ((lower <= true) & (true <= upper)).mean(axis=1)


def main(trials, names):
    print("| Family | Setting | Coverage | Standard error | Worst class |\n|---|---|---|---|---|")
    for family, truth in ("ordinal", grades), ("multinomial", labels):
        for name in names:
            random = np.random.default_rng(17)
            shares = np.array([covered(family, truth, SETTINGS[name], random) for _ in range(trials)])
            error, worst = shares.mean(axis=1).std() / np.sqrt(trials), shares.mean(axis=0).min()
            print(f"| `{family}` | {name} | {shares.mean():.1%} | {error:.1%} | {worst:.1%} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1), np.errstate(all="ignore"):
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 200, sys.argv[2:] or list(SETTINGS))
