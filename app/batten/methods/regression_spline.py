"""`fits/regression-spline`"""

import numpy as np
from pydantic import Field
from scipy import special

from batten.arrays import Floats
from batten.core.least_squares import LinearFit, fit_linear
from batten.core.likelihood import Likelihood
from batten.design.bases import Natural, Pieces, Powers
from batten.design.matrix import require_size
from batten.design.specs import TermSpec, columns_of
from batten.design.terms import Indicators, Shape, Term, learn_term
from batten.errors import DataError, Notice, quoted
from batten.methods.bands import Bands, scatter_of
from batten.methods.basis import sketch, term_grid
from batten.methods.new_rows import NewRows, read_new_rows
from batten.methods.request import BandRequest
from batten.methods.sample import Sample, draw_sample
from batten.results import Comparison, Fitted, Interval, RegressionSplineFit, TermFit
from batten.spec import Number
from batten.table.model import Table, cells


class RegressionSplineRequest(BandRequest):
    x: TermSpec = Field(description="One unpenalised term.")
    reference: dict[str, Number | str | bool] | None = Field(
        None, description="Adds `predictions.contrast`: each row of `at` against the same row with these values."
    )


def columns(request: RegressionSplineRequest, table: Table) -> list[str]:
    return columns_of(request.x)


def _with_intercept(rows: Floats) -> Floats:
    return np.vstack([np.ones(rows.shape[1]), rows])


def fit(request: RegressionSplineRequest, table: Table) -> Fitted:
    sample = draw_sample(table, request, columns_of(request.x))
    likelihood = sample.likelihood
    term = learn_term(request.x, sample.table, sample.warnings)
    _require_support(term, sample.table)
    design = _with_intercept(term.stable_basis(sample.table))
    model = fit_linear(design, likelihood)
    iterations = sample.report(model.outcome)
    if model.rank < len(design):
        message = (
            f"The data determine only {model.rank} of the {len(design)} coefficients: some pieces of "
            f"{quoted(term.name)} hold too few distinct values. The fit is null where it is undetermined. "
            "Use fewer knots, or move them."
        )
        sample.warnings.append(Notice(code="collinear", message=message))
    bands = Bands.of(request.family, model.deviance, sample.rows.used - model.rank, request.coverage)

    curve = effect = None
    if isinstance(term, Shape):
        grid = term_grid(term, sample.table)
        rows = _with_intercept(term.space.stable(grid)).T
        curve = bands.curve(grid, term.kind, *model.evaluate(rows))
        effect = bands.curve(grid, term.kind, *model.evaluate(rows - design.mean(axis=1)), on_link=True)
    shown = term.convert(model.coefficients[1:]) if model.rank == len(design) else np.full(len(design), np.nan)
    summary = TermFit(
        name=term.name,
        df=model.rank - 1,
        knots=cells(term.knots, term.kind) if isinstance(term, Shape) else [],
        curve=effect,
        drop=_compare(model, fit_linear(design[:1], likelihood), likelihood),
        nonlinear=_against_line(term, model, sample),
    )
    result = RegressionSplineFit(
        **sample.common(),
        df=model.rank,
        deviance=model.deviance,
        aic=_aic(model, likelihood),
        sigma=bands.sigma if request.family == "gaussian" else None,
        coverage=request.coverage,
        curve=curve,
        intercept=model.coefficients[0] + shown[0],
        coefficients=dict(zip(term.names, shown[1:].tolist(), strict=True)),
        terms=[summary],
        iterations=iterations,
    )
    if request.at is not None:
        new = read_new_rows(request.at, table, [term.column], request.offset)
        require_size(new.table.rows, len(design))
        result.warnings += term.cautions(new.table)
        rows = _with_intercept(term.stable_basis(new.table)).T
        result.predictions = bands.predictions(new, *model.evaluate(rows))
        if request.reference is not None:
            result.predictions.contrast = _contrast(request, table, term, model, bands, new, rows, result.warnings)
    elif request.reference is not None:
        raise DataError("'reference' compares the rows of 'at' with it, so 'at' is needed too.")
    if isinstance(term, Indicators):
        return Fitted(result)
    return Fitted(result, scatter_of(sample, request, term.column), sketch(term, grid) if request.figures else None)


def _require_support(term: Indicators | Shape, table: Table) -> None:
    size = len(term.names)
    require_size(table.rows, size + 1)
    distinct = len(term.levels) if isinstance(term, Indicators) else len(np.unique(table.numbers(term.column)))
    if distinct == 1:
        raise DataError(f"Column {quoted(term.column)} has the same value in every row used, so nothing can be fitted.")
    if size >= distinct:
        raise DataError(
            f"{quoted(term.name)} has {size} columns and an intercept, but {quoted(term.column)} has only {distinct} "
            f"distinct values. Lower its df to at most {distinct - 1}, with fewer knots or a lower degree."
        )


def _aic(model: LinearFit, likelihood: Likelihood) -> float:
    return float(likelihood.information(np.array(model.deviance), np.array(model.rank), "aic"))


def _compare(model: LinearFit, simpler: LinearFit, likelihood: Likelihood) -> Comparison:
    extra, residual_df = model.rank - simpler.rank, len(likelihood.y) - model.rank
    gain = np.float64(max(simpler.deviance - model.deviance, 0))
    if likelihood.family == "gaussian":
        p_value = special.fdtrc(extra, residual_df, gain * residual_df / (model.deviance * extra))
    else:
        p_value = special.chdtrc(extra, gain)
    return Comparison(deviance=simpler.deviance, aic=_aic(simpler, likelihood), p_value=float(p_value))


def _against_line(term: Term, model: LinearFit, sample: Sample) -> Comparison | None:
    if not isinstance(term, Shape) or model.rank <= 2:
        return None
    if not (isinstance(term.space, Natural | Powers) or (isinstance(term.space, Pieces) and term.space.degree > 0)):
        return None
    line = _with_intercept(sample.table.numbers(term.column)[None] - term.low)
    return _compare(model, fit_linear(line, sample.likelihood), sample.likelihood)


def _contrast(
    request: RegressionSplineRequest,
    table: Table,
    term: Indicators | Shape,
    model: LinearFit,
    bands: Bands,
    new: NewRows,
    rows: Floats,
    warnings: list[Notice],
) -> Interval:
    given = {name: [value] for name, value in (request.reference or {}).items()}
    reference = read_new_rows(given, table, [term.column], field="reference")
    if len(given) > 1 or not reference.table.rows:
        raise DataError(f"'reference' must give one value, for {quoted(term.column)}.")
    warnings += [caution for caution in term.cautions(reference.table) if caution not in warnings]
    difference, variance = model.evaluate(rows - _with_intercept(term.stable_basis(reference.table)).T)
    _, lower, upper = bands.around(difference, variance)
    ends = (new.fill(a if request.family == "gaussian" else np.exp(a)) for a in (difference, lower, upper))
    return Interval(**dict(zip(("estimate", "lower", "upper"), ends, strict=True)))
