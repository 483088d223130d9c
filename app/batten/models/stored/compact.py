"""The two forms in which a model leaves the server. docs/privacy.md says what each holds."""

from dataclasses import replace

import numpy as np

from batten.data.table import label_of
from batten.errors import ExactOnlyError, ModelError, Notice, counted, quoted
from batten.inference.compact import compact_curve, compact_spread
from batten.inference.compact_baseline import FEWEST_EVENTS, compact_baseline
from batten.inference.noise.spread import SpreadCurve
from batten.models.compact_predictor import CompactPredictor
from batten.models.equation import Equation
from batten.models.predictors import CurvePredictor
from batten.models.stored.baseline import SavedBaseline
from batten.models.stored.document import FORMAT_VERSION, Document
from batten.models.stored.equations import SavedEquation
from batten.progress import counting

_FEWEST_ROWS = 3
_EXACT_SPLINE = "This exact model holds its data: every distinct x, and the mean response there."
_EXACT_MARKS = "This exact model has a coefficient, knot, level or leaf for most of its rows, so it gives them away."
_EXACT = "This exact model holds each column's least and greatest value."
_ALSO = "As JSON it also has the request's 'where' and a hash of the data."
_COMPACT_SPLINE = "This compact form holds no row. It is within 5% of a standard error of the exact curve."
_COMPACT = "This model holds summaries of its data, such as knots and levels, and no row."
_EXACT_TIMES = "Its baseline hazard has the time of every event, and when follow-up ended."
_COMPACT_TIMES = (
    f"Its baseline hazard is known only at round times, with {FEWEST_EVENTS} or more events to each rise. "
    "Between those it is a straight line."
)


def _rows(document: Document, equation: SavedEquation) -> int:
    """Version 1 does not count a group's rows, but a smoothing spline has no fewer than its knots."""
    if document.by is None:
        return document.rows.used
    if equation.rows is not None:
        return equation.rows
    own = equation.predictor
    return len(own.knots) if own.kind == "smoothing-spline" else document.rows.used // len(document.equations)


def _giveaway(document: Document, equation: SavedEquation) -> str | None:
    """Why its rows could be read from it, for any model but a smoothing spline."""
    own, rows = equation.predictor, _rows(document, equation)
    if rows < _FEWEST_ROWS:
        return "it was fitted to only"
    if own.kind == "additive" and len(own.coefficients) >= rows:
        return f"it has {len(own.coefficients):,} coefficients for"
    marks = max(own.marks(), equation.baseline.marks() if equation.baseline else 0)
    return f"it has {marks:,} knots, cuts, levels or leaves for" if 2 * marks > rows else None


def exact_form(document: Document) -> Document:
    """The model as it is, saying what it holds."""
    if document.equations[0].predictor.kind == "smoothing-spline":
        holds = f"{_EXACT_SPLINE} {_ALSO}"
    elif any(_giveaway(document, one) for one in document.equations):
        holds = f"{_EXACT_MARKS} {_ALSO}"
    elif document.form == "compact":
        return compact_form(document)
    else:
        holds = f"{_EXACT} {_ALSO}"
    if any(one.baseline and one.baseline.kind == "steps" for one in document.equations):
        holds = holds.replace(_ALSO, f"{_EXACT_TIMES} {_ALSO}")
    return document.model_copy(update={"format_version": FORMAT_VERSION, "holds": holds})


def _compact_spline(equation: Equation, rows: int) -> Equation | None:
    exact, noise = equation.predictor, equation.noise
    assert isinstance(exact, CurvePredictor) and noise is not None
    if (curve := compact_curve(exact.trend, noise.sigma, rows // 2)) is None:
        return None
    if (spread := noise.scatter.spread) is not None:
        parts = [compact_spread(part) if isinstance(part, SpreadCurve) else part for part in spread.parts]
        if None in parts:
            return None
        spread = replace(spread, parts=list(filter(None, parts)))
    predictor = CompactPredictor(exact.along, exact.kind, curve, exact.trend.frequentist)
    return replace(equation, predictor=predictor, noise=replace(noise, scatter=replace(noise.scatter, spread=spread)))


def _refusal(document: Document, equation: SavedEquation, cause: str) -> ExactOnlyError:
    who = "This model" if document.by is None else f"The fit for {quoted(label_of(equation.level))}"
    way_out = "fit a smoother model" if document.by is None else "fit a smoother model, or leave out such groups"
    return ExactOnlyError(
        f"{who} would give its rows away: {cause} {counted(_rows(document, equation), 'row')}. "
        f"Export it with exact=true, and treat that file as you would the data; or {way_out}."
    )


def _without_times(document: Document, equation: SavedEquation) -> SavedEquation:
    if equation.baseline is None or equation.baseline.kind == "lines":
        return equation
    exact = equation.restore(document.types, document.family).baseline
    assert exact is not None
    compact = compact_baseline(exact, document.horizons or [])
    # That warning names strata, and so says how their few rows fared.
    warnings = [one for one in equation.warnings if one.code != "empty-stratum"]
    if compact and (lost := len(exact.labels) - len(compact.labels)):
        message = f"This compact form has no risks for {lost:,} of the {len(exact.labels):,} strata, as too small."
        warnings.append(Notice(code="few-events", message=message))
    if compact and (rough := [label_of(one) for one in document.horizons or () if not compact.is_exact_at(one)]):
        message = (
            f"Too few events lie near {', '.join(rough[:5])} for this compact form to be exact there, so its risks by "
            "then are read from a straight line, and may be off by a standard error or two."
        )
        warnings.append(Notice(code="few-events", message=message))
    return equation.model_copy(update={"baseline": compact and SavedBaseline.of(compact), "warnings": warnings})


def _compact_equation(document: Document, equation: SavedEquation) -> SavedEquation:
    if equation.predictor.kind != "smoothing-spline":
        if cause := _giveaway(document, equation):
            raise _refusal(document, equation, cause)
        return equation if document.form == "compact" else equation.rounded()
    exact, rows = equation.restore(document.types, document.family), _rows(document, equation)
    if (compact := _compact_spline(exact, rows)) is None:
        raise _refusal(document, equation, "its curve needs too many even knots for")
    return SavedEquation.of(compact)


@np.errstate(all="ignore")
def compact_form(document: Document) -> Document:
    """Without rows, ranges, filter or hash. Only a smoothing spline's curve and a baseline hazard change."""
    try:
        inputs = document.inputs if document.form == "compact" else [one.rounded() for one in document.inputs]
    except (ValueError, OverflowError) as error:
        raise ModelError("A range among the model's 'inputs' does not suit its type. Export it again.") from error
    equations = [_without_times(document, _compact_equation(document, one)) for one in counting(document.equations)]
    holds = _COMPACT_SPLINE if equations[0].predictor.kind == "compact-spline" else _COMPACT
    timed = any(one.baseline for one in equations)
    changes = {
        "format_version": FORMAT_VERSION,
        "form": "compact",
        "holds": f"{holds} {_COMPACT_TIMES}" if timed else holds,
        # Those that Batten chose would tell of the few events.
        "horizons": document.horizons if timed or document.request.get("horizons") else None,
        "inputs": inputs,
        "request": {name: value for name, value in document.request.items() if name != "where"},
        "data": document.data.model_copy(update={"hash": None}),
        "equations": equations,
    }
    return document.model_copy(update=changes)
