"""From a table to the rows that a fit uses, with their response, weights and offset."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse
from typing import Any, Literal

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.data.block_reader import BlockReader
from batten.data.blocks import BlockTable
from batten.data.table import Cell, Table, label_of
from batten.data.where import columns_tested
from batten.design.frame.block_sums import BlockSums
from batten.design.frame.request import FitRequest
from batten.design.frame.subsample import draw_subsample
from batten.design.terms.specs import coded_columns
from batten.errors import BattenError, ColumnError, DataError, Notice, counted, hint, listed, quoted
from batten.families.likelihood import Likelihood, information
from batten.results.common import Rows
from batten.results.curves import Iterations
from batten.solvers.glm.irls import IrlsOutcome

_FEW_EVENTS = 10


@dataclass(frozen=True)
class ModelFrame:
    """`table` holds the complete rows. A method adds to `warnings`.

    Of a table in blocks, `table` and `likelihood` are only a glimpse, and `whole` has the sums over all the rows.
    """

    table: Table
    likelihood: Likelihood
    event: Cell
    rows: Rows
    warnings: list[Notice]
    whole: BlockSums | None = None

    @property
    def glimpse(self) -> Table | None:
        return None if self.whole is None else self.table

    @property
    def total_weight(self) -> float:
        return self.likelihood.total_weight if self.whole is None else self.whole.weight

    def information(self, deviance: Floats, df: Floats, criterion: Literal["aic", "bic"]) -> Floats:
        constant = (self.whole or self.likelihood).constant
        return information(self.likelihood.family, self.rows.used, constant, deviance, df, criterion)

    @cached_property
    def typical_weight(self) -> float:
        w = self.likelihood.w
        return float(w[0] if w.min() == w.max() else np.median(w))

    def common(self) -> dict[str, Any]:
        """The fields that every result has."""
        warnings = list({warning.message: warning for warning in self.warnings}.values())
        return {"family": self.likelihood.family, "event": self.event, "rows": self.rows, "warnings": warnings}

    def warn_separation(self) -> None:
        what = "the two classes" if self.likelihood.family == "binomial" else "the zero counts from the rest"
        message = (
            f"The predictors separate {what}, wholly or in part, so the data put no bound on how steep the fit is. "
            "Its values there are not to be trusted."
        )
        if all(warning.code != "separation" for warning in self.warnings):
            self.warnings.append(Notice(code="separation", message=message))

    def report(self, outcome: IrlsOutcome | None) -> Iterations | None:
        """The trace of IRLS, with a warning if it did not end well."""
        if outcome is None:
            return None
        if outcome.status == "separation" or self.likelihood.splits(outcome.iterate.eta):
            self.warn_separation()
        elif outcome.status == "not-converged":
            message = f"IRLS stopped after {counted(len(outcome.trace), 'iteration')} without converging."
            self.warnings.append(Notice(code="not-converged", message=message))
        return Iterations(
            deviance=[step.deviance for step in outcome.trace],
            objective=[step.objective for step in outcome.trace],
            halvings=[step.halvings for step in outcome.trace],
            change=[step.change for step in outcome.trace],
            converged=outcome.status == "converged",
        )


def complete_rows(
    table: Table, names: Sequence[str], weights: str | None = None
) -> tuple[Table, Rows, list[Notice], Ints]:
    """Drops the rows that lack one of `names` or have no weight. Also says which were kept."""
    for name in filterfalse(table.types.__contains__, names):
        table.type_of(name)
    _check_magnitudes(table, names)
    lacking = table.missing(names)
    weightless = np.zeros_like(lacking)
    if weights is not None:
        w = table.numbers(weights)
        if (w < 0).any():
            row = int(np.argmax(w < 0))
            number = table.places(np.array([row]))[0] + 1
            raise DataError(f"Weights cannot be negative, but {quoted(weights)} is {w[row]:g} in row {number:,}.")
        weightless = (w == 0) & ~lacking
    kept = np.flatnonzero(~(lacking | weightless))
    rows = Rows(used=len(kept), dropped=table.rows - len(kept))
    if not table.rows:
        raise DataError("The data has no rows.")
    if not rows.dropped:
        return table, rows, [], kept
    gappy = sorted((name for name in names if table.missing_count(name)), key=table.missing_count, reverse=True)
    causes = [f"{int(lacking.sum()):,} with no value in {listed(gappy)}"] if gappy else []
    causes += [f"{int(weightless.sum()):,} with a weight of 0"] if weightless.any() else []
    if not rows.used:
        raise DataError(f"No row is left to fit: {' and '.join(causes)}.")
    message = f"Left out {rows.dropped:,} of {table.rows:,} rows: {' and '.join(causes)}."
    return table.take(kept, names), rows, [Notice(code="rows-dropped", message=message)], kept


def _check_magnitudes(table: Table, names: Sequence[str]) -> None:
    size = np.maximum(np.abs(table.extent.low), np.abs(table.extent.high))
    extreme = (size > limits.MAGNITUDE) | ((size > 0) & (size < 1 / limits.MAGNITUDE))
    for name in names if extreme.any() else ():
        if name in table.slots and extreme[table.slots[name]]:
            raise DataError(
                f"Column {quoted(name)} reaches {size[table.slots[name]]:g}. Change its units so that its largest "
                f"value lies between {1 / limits.MAGNITUDE:g} and {limits.MAGNITUDE:g}."
            )


def columns_used(request: FitRequest, others: Sequence[str]) -> list[str]:
    extras = [name for name in (request.weights, request.offset) if name is not None]
    return list(dict.fromkeys([request.y, *others, *extras]))


def model_frame(table: Table, request: FitRequest, predictors: Sequence[str], extras: Sequence[str] = ()) -> ModelFrame:
    """`extras` are further columns that the request uses, such as its folds."""
    if request.y in predictors:
        raise ColumnError(f"Column {quoted(request.y)} is the response, so it cannot also be a predictor.")
    if request.event is not None and request.family != "binomial":
        raise ColumnError("'event' belongs to a binary response. Set 'family' to 'binomial', or leave 'event' out.")
    if isinstance(table, BlockTable):
        return _draw_from_blocks(table, request, predictors, extras)
    table, rows, warnings, _ = complete_rows(table, columns_used(request, [*predictors, *extras]), request.weights)
    w = np.ones(table.rows) if request.weights is None else _numbers(table, request.weights, "weights")
    offset = None if request.offset is None else _numbers(table, request.offset, "offset")
    if offset is not None and request.family != "gaussian" and np.abs(offset).max() > 300:
        raise DataError(
            f"The offset {quoted(str(request.offset))} reaches {np.abs(offset).max():g}, but it is added on the link "
            "scale. For an exposure, give its logarithm."
        )
    event = None
    if request.family == "binomial":
        y, event = _binary(table, request)
        warnings += _few_events(y, w)
    else:
        y = _numbers(table, request.y, "y")
    if request.family == "poisson" and (y.min() < 0 or y.max() == 0):
        found = f"holds {y.min():g}" if y.min() < 0 else "is 0 in every row"
        raise DataError(f"The poisson family needs counts of 0 or more, not all 0, but {quoted(request.y)} {found}.")
    return ModelFrame(table.for_one_fit(), Likelihood(request.family, y, w, offset), event, rows, warnings)


def _draw_from_blocks(
    table: BlockTable, request: FitRequest, predictors: Sequence[str], extras: Sequence[str]
) -> ModelFrame:
    """The glimpse has every extreme and level, so whatever it passes, all the rows would."""
    names, x = columns_used(request, [*predictors, *extras]), getattr(request, "x", None) or []
    for name in *names, *columns_tested(request.where):
        table.type_of(name)
    coded = [name for spec in (x if isinstance(x, list) else [x]) for name in coded_columns(spec)]
    reader = BlockReader(table, names, request.where, request.weights)
    seen = draw_subsample(reader, [*coded, *extras, *([request.y] if request.family == "binomial" else [])])
    if not seen.used:
        raise DataError("No row is left to fit: each fails 'where', lacks a value or has a weight of 0.")
    part = model_frame(seen.table, request, predictors, extras)
    level = part.likelihood.null_intercept()
    whole = BlockSums(reader, request.family, request.y, part.event, request.offset, seen.used, level).summed()
    rows = Rows(
        used=seen.used,
        dropped=seen.passed - seen.used,
        filtered=sum(table.sizes) - seen.passed if request.where else None,
    )
    gappy = [name for name in names if name in table.gappy]
    causes = [f"no value in {listed(gappy)}"] * bool(gappy) + ["a weight of 0"] * (request.weights is not None)
    message = f"Left out {rows.dropped:,} of {seen.passed:,} rows, with {' or '.join(causes)}."
    warnings = [Notice(code="rows-dropped", message=message)] if rows.dropped else []
    return replace(
        part, rows=rows, warnings=warnings + (_few(whole.rarer) if request.family == "binomial" else []), whole=whole
    )


def require_one_event(table: Table, request: FitRequest) -> None:
    """Groups that each held a different two of three labels would each model a different event."""
    if request.family == "binomial":
        _binary(complete_rows(table, [request.y])[0], request)


def _numbers(table: Table, name: str, field: str) -> Floats:
    kind = table.type_of(name)
    if kind == "category" and field == "y" and len(table.labels[name].levels) == 2:
        raise ColumnError(f"The response {quoted(name)} holds two labels. Set 'family' to 'binomial'.")
    if kind in ("date", "datetime"):
        raise ColumnError(f"'{field}' needs a column of numbers, but {quoted(name)} holds {kind}s.")
    return table.numbers(name)


def _binary(table: Table, request: FitRequest) -> tuple[Floats, Cell]:
    name = request.y
    if name in table.remarks:
        raise ColumnError(table.remarks[name])
    if table.types[name] == "number" and request.event is None:
        y = table.numbers(name)
        shares = y.min() >= 0 and y.max() <= 1 and bool(((y > 0) & (y < 1)).any())
        if shares and request.weights is None:
            raise DataError(f"{quoted(name)} holds proportions. Give each row's number of trials as 'weights'.")
        if shares:
            return y, None
        if (y.min(), y.max()) == (0, 1):
            return y, 1.0
    levels, codes = table.levels(name)
    labels = [label_of(level) for level in levels]
    if len(levels) != 2:
        raise DataError(
            f"The binomial family needs a response with two values, or proportions with 'weights', but "
            f"{quoted(name)} has {len(levels):,} in the rows used: {listed(labels)}."
        )
    place = 1
    if request.event is not None:
        wanted = label_of(request.event)
        matches = [i for i in range(2) if labels[i] == wanted] or [
            i for i in range(2) if labels[i].casefold() == wanted.strip().casefold()
        ]
        if len(matches) != 1:
            raise BattenError(f"The 'event' {quoted(wanted)} is no value of {quoted(name)}. {hint(wanted, labels)}")
        place = matches[0]
    return (codes == place).astype(np.float64), levels[place]


def _few_events(y: Floats, w: Floats) -> list[Notice]:
    # Whole weights are counts of trials. Others, such as survey weights, say nothing of how many were seen.
    trials = w if (w == np.floor(w)).all() else np.ones_like(w)
    return _few(min(float(trials @ y), float(trials @ (1 - y))))


def _few(rarer: float) -> list[Notice]:
    message = f"The rarer class has only {counted(round(rarer), 'case')}, so the fit is uncertain."
    return [Notice(code="few-events", message=message)] if round(rarer, 6) < _FEW_EVENTS else []
