"""The coefficients and the terms of one fit's reply, as columns."""

from itertools import pairwise

import numpy as np

from batten.estimators.replies import Columns, Reply, flat, of_rows
from batten.methods.additive.coefficient_table import INTERCEPT

_TESTED = "estimate", "se", "statistic", "p_value", "lower", "upper"


def tested_coefficients(fit: Reply) -> Columns:
    table = fit["coefficient_table"]
    classes = ["class"] if any("level" in one for one in table) else []
    rows = ({"class": one.get("level")} | one for one in table)
    names = [*classes, "name", "term", *_TESTED]
    return of_rows(({name: row[name] for name in names} for row in rows), names)


def _link(link: Reply, intercept: bool = True) -> dict[str, float | None]:
    first = {INTERCEPT: link["intercept"]} if intercept and "intercept" in link else {}
    return {**first, **link["coefficients"]}


def chosen_coefficients(fit: Reply) -> Columns:
    """Of a path or a subset. A model of times has no intercept, whatever centres its link."""
    chosen = fit["chosen"]
    if "classes" in chosen:
        links = ((level, _link(one)) for level, one in chosen["classes"].items())
        return of_rows({"class": level, "name": name, "estimate": b} for level, own in links for name, b in own.items())
    pairs = [*_link(chosen, "events" not in fit).items()]
    if "cuts" in chosen:
        pairs += [(f"{low}|{high}", chosen["cuts"][low]) for low, high in pairwise(fit["levels"])]
    return {"name": [name for name, _ in pairs], "estimate": [b for _, b in pairs]}


def hinge_coefficients(fit: Reply) -> Columns:
    pairs = [(INTERCEPT, fit["intercept"]), *((one["name"], one["coefficient"]) for one in fit["terms"])]
    return {"name": [name for name, _ in pairs], "estimate": [b for _, b in pairs]}


def _term_row(name: str, term: Reply) -> Reply:
    test, hazards = term["test"], term.get("hazards_check")
    row = {"name": name, "df": term["df"], "statistic": test["statistic"], "test_df": test["df"]}
    row |= {"p_value": test["p_value"]} | {key: term[key] for key in ("sd", "level_count") if key in term}
    row |= flat(term.get("drop"), "drop")
    for check in "nonlinear", "basis_check":
        row |= {f"{check}_p_value": term[check]["p_value"]} if term.get(check) else {}
    return row | ({"hazards_p_value": hazards["p_value"]} if hazards else {})


def tested_terms(fit: Reply) -> Columns:
    """A smooth by a category is followed by each level's."""
    odds = {one["name"]: one["p_value"] for one in fit.get("proportional_odds", {}).get("terms", ())}
    rows = []
    for term in fit["terms"]:
        name = term["name"]
        rows.append(_term_row(name, term) | ({"proportional_odds_p_value": odds[name]} if name in odds else {}))
        rows += [_term_row(f"{name}: {one['level']}", one) for one in term.get("levels", ()) if "test" in one]
    return of_rows(rows, ["name", "df", "statistic", "test_df", "p_value"])


def spline_terms(fit: Reply, x: str) -> Columns:
    """Its df leaves out the intercept, as a term's does."""
    tested = {"nonlinear_p_value": fit["nonlinear"]["p_value"]} if "nonlinear" in fit else {}
    return of_rows([{"name": x, "df": fit["df"] and fit["df"] - 1, "lambda": fit["lambda"]} | tested])


def path_terms(fit: Reply) -> Columns:
    chosen, names = fit["chosen"], list(fit["scales"])
    links = [one["coefficients"] for one in chosen.get("classes", {"": chosen}).values()]
    values = np.array([[link.get(name) for name in names] for link in links], dtype=float)
    size = np.ptp(values, axis=0) if len(links) > 1 else values[0]
    per_sd = size * np.array(list(fit["scales"].values()), dtype=float)
    columns = {"name": names, "selected": np.nan_to_num(values).any(axis=0).tolist(), "per_sd": per_sd.tolist()}
    shares = fit.get("stability", {}).get("shares")
    return columns | ({"stability": [_share(shares, name) for name in names]} if shares else {})


def _share(shares: dict[str, float], column: str) -> float | None:
    """Shares are of terms, whose columns are named `term=level` or `term[1]`."""
    ends = (end for end in range(len(column), 0, -1) if column[end : end + 1] in ("", "=", "["))
    return next((shares[column[:end]] for end in ends if column[:end] in shares), None)


def subset_terms(fit: Reply) -> Columns:
    kept, first = set(fit["chosen"]["term_names"]), dict[str, int]()
    for subset in reversed(fit["sizes"]):
        first |= dict.fromkeys(subset["term_names"], subset["size"])
    names = fit["term_names"]
    return {"name": names, "selected": [name in kept for name in names], "first_size": list(map(first.get, names))}


def importance_terms(fit: Reply) -> Columns:
    return of_rows(({"name": one["column"], "importance": one["share"]} for one in fit["importance"]), ["name"])
