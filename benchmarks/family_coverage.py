"""How often the default 95% bands of the families of amounts and clumped counts cover the truth, in seeded simulations.

Each sample has 300 rows. Half of the laws are not the family's own. Every other truth has a narrow bump, which so few
rows can hardly show. Figures are averaged over x: all the trials, then those without the bump and those with it.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import application

ROWS, AT = 300, np.linspace(0.02, 0.98, 49)
FITS = {
    "Smoothing spline": ("smoothing-spline", "x"),
    "Regression spline": ("regression-spline", {"column": "x", "kind": "natural", "df": 9}),
    "Additive": ("additive", [{"column": "x", "kind": "smooth"}, "z"]),
}


def curve(bump, x):
    return np.exp(1 + 0.7 * np.sin(2 * np.pi * x) + 0.6 * bump * np.exp(-(((x - 0.6) / 0.09) ** 2)))


def clumped(rng, mean, theta):
    return rng.negative_binomial(theta, theta / (theta + mean))


def compound(rng, mean, power=1.5, scale=2.0):
    pieces = rng.poisson(mean ** (2 - power) / (scale * (2 - power)))
    return rng.gamma(pieces * (2 - power) / (power - 1), scale * (power - 1) * mean ** (power - 1))


def log_normal(rng, mean, sd):
    return mean * np.exp(sd * rng.normal(size=len(mean)) - sd**2 / 2)


def some(rng, y, share):
    return y * (rng.uniform(size=len(y)) < share)


LAWS = {
    ("gamma", "shape 2"): lambda rng, mean: rng.gamma(2, mean / 2),
    ("gamma", "log-normal"): lambda rng, mean: log_normal(rng, mean, 0.7),
    ("negative-binomial", "θ = 2"): lambda rng, mean: clumped(rng, mean, 2),
    ("negative-binomial", "a fifth made 0"): lambda rng, mean: some(rng, clumped(rng, mean / 0.8, 4), 0.8),
    ("tweedie", "power 1.5"): compound,
    ("tweedie", "log-normal, a third made 0"): lambda rng, mean: some(rng, log_normal(rng, 1.5 * mean, 0.6), 2 / 3),
}


def trial(api, rng, truth, family, law, method, terms):
    """The shares of the true means, and of new observations, that their bands hold."""
    x, z = rng.uniform(size=ROWS), rng.normal(size=ROWS)
    data = {"x": x, "z": z, "y": law(rng, truth(x) * np.exp(0.3 * z * (method == "additive")))}
    request = {"x": terms, "y": "y", "family": family, "at": {"x": AT, "z": 0 * AT}, "intervals": ["prediction"]}
    found = api.fit(method, data, **request)["predictions"]
    pairs = (found, truth(AT)), (found["prediction"], law(rng, truth(AT)))
    return [np.mean((band["lower"] <= values) & (values <= band["upper"])) for band, values in pairs]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    trials, missed = parser.parse_args().trials, []
    print("| Family | Data |", " | ".join(FITS), "| New rows |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, application(folder) as api:
        for (family, name), law in LAWS.items():
            cells, news = [], []
            for fit in FITS.values():
                rng = np.random.default_rng(0)
                found = 100 * np.array(
                    [trial(api, rng, partial(curve, k % 2), family, law, *fit) for k in range(trials)]
                )
                mean, (smooth, bumpy) = found[:, 0].mean(), (found[k::2, 0].mean() for k in (0, 1))
                cells.append(f"{mean:.1f} ({smooth:.0f}, {bumpy:.0f})")
                news.append(found[:, 1].mean())
                missed += [] if 93 <= mean <= 97 else [(family, name, fit[0])]
            print(f"| `{family}` | {name} |", " | ".join(cells), f"| {np.mean(news):.1f} |", flush=True)
    return f"Outside 93% to 97%: {missed}" if missed else 0


if __name__ == "__main__":
    sys.exit(main())
