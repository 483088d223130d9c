"""A fit in a screenful, and in full."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from batten.data.table import label_of
from batten.design.terms.specs import as_spec
from batten.digits import amount_texts, ratio_texts, significant
from batten.errors import counted, quoted
from batten.estimators import answers, estimates, tables, words
from batten.estimators.asking import ADAPTIVE, OF_TERMS, Asker
from batten.estimators.replies import Columns, Reply, fits_of, led_by, of_rows
from batten.estimators.showing import Block, ShownTable, Summary, number, p_text, short
from batten.estimators.tree_text import tree_grid
from batten.methods.additive.coefficient_table import CUTS, INTERCEPT

_BRIEF, _FULL, _NAMED_TERMS = 8, 40, 12
_HEADS = {"df": "edf", "test_df": "Test df", "sd": "SD", "nonlinear_p_value": "p, linear", "per_sd": "Per SD"}
_HEADS |= {"first_size": "Enters at size", "stability": "Stability"}
_HEADS |= {"basis_check_p_value": "p, k enough", "hazards_p_value": "p, PH", "proportional_odds_p_value": "p, PO"}


def formula_of(asker: Asker) -> str:
    if isinstance(formula := asker.result.get("formula") or asker.fields.get("formula"), str):
        return short(formula, 270)
    terms = asker.request.terms(asker.given.table)
    names = [one if isinstance(one, str) else as_spec(one).label for one in islice(terms, _NAMED_TERMS)]
    more = f" + {len(terms) - len(names):,} more" if len(terms) > len(names) else ""
    # The names of other terms are no formula for them.
    sign, joint = ("~", " + ") if all(isinstance(one, str) for one in terms) else ("on", ", ")
    return short(f"{asker.request.y} {sign} {joint.join(names)}", 250) + more


def _head(asker: Asker) -> list[str]:
    result, request, first = asker.result, asker.request, fits_of(asker.result)[0][1]
    family = words.family_line(request.family, first.get("event"), first.get("levels", ()))
    lines = [f"Model: {formula_of(asker)}", short(family, 200), words.rows_line(result)]
    if asker.method == "path":
        penalty = getattr(request, "penalty").model_dump()  # noqa: B009
        own = (f", {name} = {number(value)}" for name, value in penalty.items() if isinstance(value, float))
        lines.insert(1, f"Penalty: {penalty['kind']}{''.join(own)}")
    if asker.by is None:
        return [*lines, short(words.noise_line(result["noise"], asker.given.table.types), 290)]
    fits, count = fits_of(result), len(result["groups"])
    noisy = sum("noise" in one and bool(words.noise_parts(one["noise"], asker.given.table.types)) for _, one in fits)
    failed = f", of which {count - len(fits):,} could not be fitted" if count > len(fits) else ""
    noise = f"more than plain in {counted(noisy, 'group')}" if noisy else "plain in every group"
    return [*lines, f"Groups: {count:,}, by {quoted(asker.by)}{failed}", f"Noise: {noise}"]


def _groups(asker: Asker, most: int, full: bool) -> ShownTable:
    fits = fits_of(asker.result)
    rows = [{"rows": one["rows"]["used"]} | dict(islice(words.figures_of(one).items(), 4)) for _, one in fits]
    for row, (_, one) in zip(rows[: most * full], fits, strict=False):
        row["noise"] = (
            "; ".join(words.noise_parts(one["noise"], asker.given.table.types) if "noise" in one else ()) or "plain"
        )
    columns = led_by(str(asker.by), [label_of(level) for level, _ in fits], of_rows(rows))
    return ShownTable("", columns, most, noun="group")


def _stars(p: float | None) -> str:
    return next(
        (marks for bound, marks in ((0.001, "***"), (0.01, "** "), (0.05, "*  ")) if p is not None and p < bound), ""
    )


def _terms(asker: Asker, most: int | None, full: bool) -> ShownTable:
    own = tables.terms(asker)
    if asker.method in OF_TERMS:
        heads = _HEADS | {"name": "", "statistic": "F" if asker.request.family.has_scale else "Chi-sq", "p_value": "p"}
        names = [name for name in own if name in heads] if full else ["name", "df", "statistic", "p_value"]
        shown = {name: own[name] if "p_value" not in name else list(map(p_text, own[name])) for name in names}
        # A check that does not apply to a term is blank, and not unknown.
        blanks = {name: ["" if one in (None, "NA") else one for one in shown[name]] for name in names[5:]}
        return ShownTable(
            "Terms" * full, {heads[name]: cells for name, cells in (shown | blanks).items()}, most, noun="term"
        )
    if asker.method in ADAPTIVE:
        shown = {"": own["name"], "Importance": [f"{share or 0:.1%}" for share in own.get("importance", ())]}
        return ShownTable("Columns" * full, shown, most, noun="column")
    kept = [k for k, selected in enumerate(own.get("selected", ())) if selected]
    kept.sort(key=lambda k: -abs(own["per_sd"][k]) if "per_sd" in own else own["first_size"][k])
    shown = {"": own["name"]} | {
        _HEADS.get(name, name): own[name] for name in ("per_sd", "stability", "first_size") if name in own
    }
    title = f"Selected, {len(kept):,} of {len(own['name']):,}"
    return ShownTable(title, {name: [cells[k] for k in kept] for name, cells in shown.items()}, most, noun="term")


def _headed(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> Columns:
    return of_rows((dict(zip(heads, row, strict=True)) for row in rows), list(heads))


def _with_errors(heads: tuple[str, str], estimates: Sequence[float | None], errors: Sequence[float | None]) -> Columns:
    return _headed(heads, (amount_texts(pair, pair[1]) for pair in zip(estimates, errors, strict=True)))


def _tested(asker: Asker, table: Columns) -> ShownTable:
    family, scaled = asker.request.family, asker.request.family.has_scale
    shown = {"Class": table["class"]} if "class" in table else {}
    shown |= {"": table["name"]} | _with_errors(("Estimate", "Std. error"), table["estimate"], table["se"])
    shown |= {"t" if scaled else "Wald": table["statistic"], "p": list(map(p_text, table["p_value"]))}
    shown[" "] = list(map(_stars, table["p_value"]))
    if family.link.ratios:
        percent = f"{100 * asker.result['coverage']:g}%"
        with np.errstate(over="ignore"):
            ratios = np.exp(np.array([table[name] for name in ("estimate", "lower", "upper")], dtype=float)).T.tolist()
        pairs = zip(table["term"], ratios, strict=True)
        texts = ([""] * 3 if term in (INTERCEPT, CUTS) else ratio_texts(own) for term, own in pairs)
        shown |= _headed(("exp(Est.)", f"Lower {percent}", f"Upper {percent}"), texts)
    return ShownTable("Coefficients", shown, labels=1 + ("class" in table))


def _untested(asker: Asker, table: Columns) -> ShownTable:
    kept = [k for k, estimate in enumerate(table["estimate"]) if estimate != 0]
    heads = {"class": "Class", "name": "", "estimate": "Estimate"}
    shown = {heads[name]: [cells[k] for k in kept] for name, cells in table.items()}
    if INTERCEPT in shown[""] and (rss := asker.result.get("chosen", {}).get("rss")):
        level, sd = shown["Estimate"][place := shown[""].index(INTERCEPT)], np.sqrt(rss / asker.result["rows"]["used"])
        shown["Estimate"][place] = number(level, significant(abs(level), sd, 4))
    title = "Coefficients" + (f" ({zeros:,} more at 0)" if (zeros := len(table["name"]) - len(kept)) else "")
    return ShownTable(title, shown, _FULL, labels=len(shown) - 1)


def _validation(fit: Reply) -> Iterator[ShownTable]:
    if "lambdas" in fit and (cv := fit.get("cv")):
        places = [int(np.argmin(np.abs(np.array(fit["lambdas"]) - cv[name]))) for name in ("lambda_min", "lambda_1se")]
        scores = _with_errors(("Held-out deviance", "SE"), cv["mean"], cv["se"])
        lists = {"Lambda": fit["lambdas"], **scores, "df": fit["df"]}
        shown = {"": ["minimum", "one SE"]} | {name: [own[k] for k in places] for name, own in lists.items()}
        yield ShownTable(f"Cross-validation in {cv['folds']} folds", shown)
    if "term_names" in fit:
        rows = [
            {"Size": one["size"], "Deviance": one["deviance"], "AIC": one["aic"], "BIC": one["bic"]}
            for one in fit["sizes"]
        ]
        yield ShownTable(f"The best of each size, by {fit['search']} search", of_rows(rows), _FULL, labels=0)


def _ratios(fit: Reply) -> ShownTable:
    """Only where they differ from the coefficients' own."""
    own = answers.ratios(fit)
    counts = Counter(name for term in fit["terms"] for name in term["columns"])
    if "quartiles" not in own["kind"] and set(own["step"]) <= {None, 1} and max(counts.values(), default=1) == 1:
        return ShownTable("", {})
    compared = []
    for one in fit["ratios"]:
        value, against = (None if cell is None else label_of(cell) for cell in (one["value"], one["against"]))
        held = "".join(f", {name} = {label_of(cell)}" for name, cell in one["held"].items())
        compared.append((f"up {one['step']:,.12g}" if one["kind"] == "step" else f"{value} against {against}") + held)
    texts = map(ratio_texts, zip(own["estimate"], own["lower"], own["upper"], strict=True))
    shown = {"": own["column"], " ": compared} | _headed(("Ratio", "Lower", "Upper"), texts)
    return ShownTable("Ratios", shown | {"p": list(map(p_text, own["p_value"]))}, _FULL, labels=2)


def _body(asker: Asker, coefficients: Callable[[], Columns]) -> Iterator[Block]:
    fit, method = asker.result, asker.method
    yield from _validation(fit)
    if method in OF_TERMS:
        yield _tested(asker, coefficients())
        yield _terms(asker, None, True)
        yield words.term_notes(fit, coefficients())
        yield _ratios(fit) if "ratios" in fit else ()
    elif method == "smoothing-spline":
        yield ShownTable("Smooth", estimates.spline_terms(fit, str(asker.along(fit))))
    else:
        yield _untested(asker, coefficients()) if method in tables.WITH_COEFFICIENTS else ()
        yield tree_grid(fit["nodes"], _FULL) if "nodes" in fit else ()
        yield _terms(asker, _FULL, True) if method in ADAPTIVE or "stability" in fit else ()
    yield [*words.fit_lines(method, fit), *words.test_lines(fit)]


def brief(asker: Asker) -> Summary:
    lines = _head(asker) + ([] if asker.by else words.fit_lines(asker.method, asker.result))
    lines += words.codes_line(asker.warnings)
    if asker.by is not None:
        return Summary(words.TITLES[asker.method], [lines, _groups(asker, _BRIEF, False)])
    table = () if asker.method == "smoothing-spline" else _terms(asker, _BRIEF, False)
    return Summary(words.TITLES[asker.method], [lines, table])


def summary(asker: Asker, coefficients: Callable[[], Columns]) -> Summary:
    """Groups get a row each. Their coefficients and terms are in the fit's frames."""
    body = _body(asker, coefficients) if asker.by is None else [_groups(asker, _FULL, True)]
    return Summary(words.TITLES[asker.method], [_head(asker), *body, words.warning_lines(asker.warnings)])
