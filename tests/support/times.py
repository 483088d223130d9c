"""Follow-up data, and Efron's partial likelihood written out one risk set at a time."""

import numpy as np

FOLLOW_UP = {"family": "cox", "y": "y", "status": "dead", "start": "entry", "strata": "site"}
WEIGHED = FOLLOW_UP | {"weights": "w", "offset": "o"}


def follow_up(n, p, seed=0):
    """With ties, late entry, strata, weights and an offset."""
    rng = np.random.default_rng(seed)
    z, offset = rng.normal(size=(n, p)) + rng.normal(size=(n, 1)), rng.normal(0, 0.3, n)
    eta = z @ ((-1) ** np.arange(p) * np.exp(-np.arange(p) / 3)) / 2 + offset
    entry, x = rng.integers(0, 4, n) * 1.0, z * rng.uniform(0.2, 5, p) + rng.normal(0, 10, p)
    wait, stay = rng.exponential(8 * np.exp(-eta)), rng.uniform(0, 25, n)
    times = {"y": entry + np.ceil(np.minimum(wait, stay)), "dead": (wait < stay) * 1.0, "entry": entry}
    others = {"site": rng.integers(0, 2, n) * 1.0, "w": rng.uniform(0.2, 3, n), "o": offset}
    return {f"x{j}": x[:, j] for j in range(p)} | times | others


def risk_sets(data):
    """For each event: its time and site, its share of the tied weight, and how far each row is in its set."""
    dead = data["dead"] > 0
    for site, time in sorted(set(zip(data["site"][dead], data["y"][dead], strict=True))):
        at_risk = (data["site"] == site) & (data["entry"] < time) & (data["y"] >= time)
        tied = at_risk & dead & (data["y"] == time)
        for k in range(tied.sum()):
            yield time, site, data["w"][tied].mean(), at_risk - tied * k / tied.sum()


def partial_likelihood(data, eta):
    """Its logarithm, and its slope in each link. `eta` has a row for each model, and leaves out the offset."""
    link = np.atleast_2d(eta) + data["o"]
    link = link - link.max(axis=1, keepdims=True)
    shares, members = (np.array(part) for part in list(zip(*risk_sets(data), strict=True))[2:])
    risk, events = data["w"] * np.exp(link), data["w"] * data["dead"]
    totals = risk @ members.T
    return link @ events - np.log(totals) @ shares, events - risk * ((shares / totals) @ members)


def rows_of(data, kept):
    return {name: values[kept] for name, values in data.items()}


def held_out_deviance(data, held, eta):
    """That of all the rows less that of the others. Each is against a model that is sure of every event."""

    def deviance(own, link):
        dead = own["dead"] > 0
        tied = [(dead & (own["y"] == time) & (rows > 0), share, rows) for time, _, share, rows in risk_sets(own)]
        best = -sum(share * np.log(own["w"][events] @ rows[events]) for events, share, rows in tied)
        return 2 * (best - partial_likelihood(own, link)[0][0])

    return deviance(data, eta) - deviance(rows_of(data, ~held), eta[~held])


def concordance(data, eta):
    """The weights of the concordant and the comparable pairs, one by one."""
    link, y, dead = eta + data["o"], data["y"], data["dead"] > 0
    outlives = (y > y[:, None]) | ((y == y[:, None]) & ~dead)
    beside = (data["site"] == data["site"][:, None]) & (data["entry"] < y[:, None])
    pairs = np.outer(data["w"] * dead, data["w"]) * outlives * beside
    return (pairs * (np.sign(link[:, None] - link) + 1) / 2).sum(), pairs.sum()
