"""How often each 95% band covers the truth, and each warning or test fires on clean data, in seeded simulations.

x is uniform on [0, 1], and the true link is `sine` or `rough`.
The additive model also has a smooth of a straight line, and one of a column that plays no part.
Pointwise figures are averaged over x.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from scipy import special

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import application, codes

ROWS = {"gaussian": 200, "binomial": 600, "poisson": 200}
MEAN = {"gaussian": lambda eta: eta, "binomial": special.expit, "poisson": np.exp}
FITS = {
    "Smoothing spline": ("smoothing-spline", {"x": "x"}),
    "The same, frequentist": ("smoothing-spline", {"x": "x", "band": "frequentist"}),
    "Regression spline": ("regression-spline", {"x": {"column": "x", "kind": "natural", "df": 7}}),
    "Additive": (
        "additive",
        {
            "x": [{"column": c, "kind": "smooth", "k": k} for c, k in zip("xzu", (20, 8, 8), strict=True)],
            "hold": {"z": 0.5},
        },
    ),
}
REFERENCE = 0.25


def sine(_):
    """A very smooth link, and its slope."""
    return lambda x: np.sin(2 * np.pi * x) + 0.25 + x / 2, lambda x: 2 * np.pi * np.cos(2 * np.pi * x) + 0.5


def rough(rng):
    """A new link each time, with detail at every scale: cosines whose sizes fall as the square of their frequency."""
    k = np.arange(2, 41)
    sizes = 3 * rng.normal(size=len(k)) / k**2
    return (
        lambda x: 0.5 + np.cos(np.pi * np.multiply.outer(x, k)) @ sizes,
        lambda x: -np.sin(np.pi * np.multiply.outer(x, k)) @ (np.pi * k * sizes),
    )


def respond(rng, family, eta):
    mean = MEAN[family](eta)
    if family == "gaussian":
        return mean + 0.5 * rng.normal(size=len(eta))
    return rng.poisson(mean) if family == "poisson" else rng.binomial(1, mean)


def holds(band, values):
    return (np.array(band["lower"], dtype=float) <= values) & (values <= np.array(band["upper"], dtype=float))


def trial(api, rng, method, fields, family, truth, slope):
    """What one simulated dataset shows, by name."""
    n, compared = ROWS[family], MEAN["gaussian" if family == "gaussian" else "poisson"]
    x, z, u = rng.uniform(size=(3, 2 * n))
    other = (z - 0.5) * (method == "additive")
    gap = np.repeat([0, 1], n) * 0.5 * x**2
    both = {"x": x, "z": z, "u": u, "g": np.repeat(["a", "b"], n), "y": respond(rng, family, truth(x) + other + gap)}
    request = {"y": "y", "family": family} | fields
    fit = api.fit(
        method,
        {name: values[:n] for name, values in both.items()},
        **request,
        intervals=["simultaneous"] + ["prediction"] * (family != "binomial"),
        derivative=1,
        reference={"x": REFERENCE},
        inverse=[float(MEAN[family](truth(0.5)))],
    )
    curve, at = fit["curve"], np.array(fit["curve"]["x"])
    found = {
        "Pointwise": holds(curve, MEAN[family](truth(at))).mean(),
        "Simultaneous": holds(curve["simultaneous"], MEAN[family](truth(at))).all(),
        "Prediction": holds(curve["prediction"], respond(rng, family, truth(at))).mean()
        if "prediction" in curve
        else np.nan,
        "Slope": holds(curve["derivative"], slope(at)).mean(),
        "Contrast": holds(curve["contrast"], compared(truth(at) - truth(REFERENCE)))[at != REFERENCE].mean(),
        "Inverse": any(one["start"] <= 0.5 <= one["end"] for one in fit["inverse"][0]["plausible"]),
    }
    if method == "additive":
        request["x"] = [request["x"][0] | {"by": "g"}, *request["x"][1:]]
    route, more = (method, {}) if method == "additive" else (f"{method}/grouped", {"by": "g"})
    (difference,) = api.fit(route, both, **request, **more, difference={})["differences"]
    wanted = compared(0.5 * np.array(difference["x"]) ** 2)
    found["Difference"] = holds(difference, wanted).mean()
    found["Difference, simultaneous"] = holds(difference["simultaneous"], wanted).all()
    found |= {f"`{code}`": code in codes(fit) for code in ("autocorrelation", "uneven-spread", "overdispersion")}
    if method == "additive":
        found["`basis-too-small`"] = "basis-too-small" in codes(fit)
        found["Term test at 5%"] = fit["terms"][2]["test"]["p_value"] < 0.05
        found["Non-linearity test at 5%"] = fit["terms"][1]["nonlinear"]["p_value"] < 0.05
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    trials = parser.parse_args().trials
    with tempfile.TemporaryDirectory() as folder, application(folder) as api:
        for shape in sine, rough:
            table = defaultdict(dict)
            for fit, family in product(FITS, ROWS):
                rng = np.random.default_rng(0)
                results = [trial(api, rng, *FITS[fit], family, *shape(rng)) for _ in range(trials)]
                for name in results[0]:
                    table[name][fit, family] = 100 * np.mean([result[name] for result in results])
            print(f"| {shape.__name__.title()} |", " | ".join(FITS), "|\n|---|---|---|---|---|")
            for name, shares in table.items():
                cells = (", ".join(f"{shares.get((fit, family), np.nan):.1f}" for family in ROWS) for fit in FITS)
                print(f"| {name} |", " | ".join(cells).replace("nan", "–").replace("–, –, –", ""), "|")
            print(flush=True)


if __name__ == "__main__":
    main()
