"""What a summary says of a fit, line by line."""

from collections.abc import Mapping, Sequence
from typing import Any

from batten.data.table import ColumnType, label_of
from batten.errors import Notice, counted, listed, quoted
from batten.estimators.replies import Columns, Reply
from batten.estimators.showing import Summary, number, p_text, short
from batten.families.family import Family
from batten.models.stored.document import Document

TITLES = {
    "smoothing-spline": "Smoothing spline",
    "regression-spline": "Regression spline",
    "additive": "Additive model",
    "path": "Regularisation path",
    "lars": "Least-angle path",
    "subset": "Subset selection",
    "mars": "MARS",
    "cart": "Tree",
    "mart": "Boosted trees",
}
_FIGURES = {
    "df": "df",
    "sigma": "Residual SD",
    "deviance": "Deviance",
    "aic": "AIC",
    "bic": "BIC",
    "gcv": "GCV",
    "log_likelihood": "Partial log-likelihood",
    "concordance": "Concordance",
    "held_out_concordance": "Held-out concordance",
}
_DAY = 86_400
_SIZES = {"subset": "term", "mars": "term", "cart": "leaf", "mart": "tree"}


def family_line(family: Family, event: Any, levels: Sequence[str] = ()) -> str:
    line = f"Family: {family}, with the {family.link.name} link"
    line += "" if event is None else f"; the event is {quoted(label_of(event))}"
    return line + (f"; the classes are {listed(levels, 6)}" if levels else "")


def rows_line(reply: Reply) -> str:
    rows = reply["rows"]
    parts = [f"{rows['used']:,} used"]
    parts += [
        f"{rows[name]:,} {words}"
        for name, words in (("dropped", "dropped"), ("filtered", "filtered out"))
        if rows.get(name)
    ]
    parts += [f"{counted(rows['filled'], 'value')} filled"] if rows.get("filled") else []
    parts += [counted(reply["events"], "event")] if "events" in reply else []
    return "Rows: " + ", ".join(parts + ([f"{reply['strata']:,} strata"] if reply.get("strata", 1) > 1 else []))


def _apart(step: float, kind: ColumnType | None) -> str:
    if kind not in ("date", "datetime"):
        return number(step)
    step, unit = (step, "day") if kind == "date" else (step, "second") if step % _DAY else (step / _DAY, "day")
    return f"{number(step)} {unit}{'s' * (step != 1)}"


def noise_parts(noise: Reply, types: Mapping[str, ColumnType]) -> list[str]:
    parts = []
    if noise["spread"] == "varying":
        follows = ", ".join("the fit" if name is None else quoted(name) for name in noise.get("spread_follows", ())[:3])
        ratio = f", {number(noise['spread_ratio'], 3)}-fold" if noise.get("spread_ratio") else ""
        parts.append(f"the spread varies{f' with {follows}' if follows else ''}{ratio}")
    if noise["dispersion"] != 1:
        parts.append(f"the dispersion is {number(noise['dispersion'], 3)}")
    if own := noise["correlation"]:
        step = _apart(own["step"], types.get(own["along"]))
        parts.append(f"rows {step} apart in {quoted(own['along'])} correlate at {number(own['rho'], 3)}")
    if own := noise["subject"]:
        share = "" if own.get("share") is None else f", which share {own['share']:.0%} of the variance"
        parts.append(f"rows come from {counted(own['count'], 'subject')} in {quoted(own['column'])}{share}")
    parts += ["the curve is fitted as if to independent rows"] if noise.get("marginal") else []
    return parts + (["the weights are a survey's"] if noise.get("survey_weights") else [])


def noise_line(noise: Reply, types: Mapping[str, ColumnType]) -> str:
    return "Noise: " + (
        "; ".join(noise_parts(noise, types)) or "plain (independent rows, with the family's own variance)"
    )


def figures_of(fit: Reply) -> Reply:
    """A path has a list of each, and its chosen model one."""
    own = {name: fit.get("chosen", {}).get(name, fit.get(name)) for name in _FIGURES}
    return {name: value for name, value in own.items() if isinstance(value, int | float)}


def fit_lines(method: str, fit: Reply) -> list[str]:
    parts = [f"{_FIGURES[name]} {number(value, 5 if name != 'df' else 4)}" for name, value in figures_of(fit).items()]
    parts += [f"{name} {number(value)}" for name, value in fit.get("parameters", {}).items()]
    parts += [f"Deviance explained {share:.1%}"] if (share := fit.get("deviance_explained")) is not None else []
    lines = ["   ".join(parts)]
    if chosen := fit.get("chosen"):
        size = counted(chosen["size"], _SIZES[method]).replace("leafs", "leaves") if "size" in chosen else None
        lines.insert(0, f"Chosen by {chosen['by']}: " + (size or f"lambda = {number(chosen['lambda'])}"))
    return lines


def test_lines(fit: Reply) -> list[str]:
    named = {"hazards_check": "proportional hazards", "proportional_odds": "proportional odds"}
    tests = {f"Test of {words}": fit.get(name) for name, words in named.items()}
    if observed := fit.get("kaplan_meier"):
        tests[f"Log-rank test of {quoted(str(observed['by']))}, unadjusted"] = observed.get("log_rank")
    return [
        f"{name}: chi-squared {number(one['statistic'])} on {number(one['df'])} df, p {p_text(one['p_value'])}"
        for name, one in tests.items()
        if one
    ]


def term_notes(fit: Reply, coefficients: Columns) -> list[str]:
    terms, unpenalised, notes = fit["terms"], set(coefficients["term"]), []
    levelled = {name for one in terms if "baseline" in one for name in one["columns"]}
    if any(
        len(one["columns"]) > 1 and one["name"] in unpenalised and not levelled.issuperset(one["columns"])
        for one in terms
    ):
        notes.append(
            "Beside an interaction with a number, a coefficient is the effect where that number is 0, while its term "
            "may be tested in the midst of the data."
        )
    if any("sd" in one for one in fit["terms"]):
        notes.append("A random term's statistic is a restricted likelihood ratio.")
    return notes


def warning_lines(notices: Sequence[Notice]) -> list[str]:
    return ["Warnings:", *(f"- {one.message} [{one.code}]" for one in notices)] if notices else []


def codes_line(notices: Sequence[Notice]) -> list[str]:
    codes = list(dict.fromkeys(one.code for one in notices))
    return [short(f"Warnings: {', '.join(codes)}", 200)] if codes else []


def model_brief(document: Document) -> Summary:
    names, version = [one.name for one in document.inputs if one.name != document.by], document.batten_version
    groups = [f"Groups: {len(document.equations):,}, by {quoted(document.by)}"] if document.by else []
    lines = [
        short(f"Predicts {quoted(document.y)} from {listed(names, 8) or 'nothing'}", 280),
        family_line(document.family, document.event),
        *groups,
        f"Fitted to {counted(document.rows.used, 'row')} on {document.fitted[:10]}, by Batten {version}",
        *codes_line([notice for one in document.equations for notice in one.warnings]),
    ]
    return Summary(f"{TITLES.get(document.method, 'Model')}, saved in its {document.form} form", [lines])
