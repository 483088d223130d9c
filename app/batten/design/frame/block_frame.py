"""The rows that a fit uses, when its table may be too large for memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from batten.data.block_reader import BlockReader
from batten.data.blocks import BlockTable
from batten.data.table import Table
from batten.data.where import columns_tested
from batten.design.frame.block_sums import BlockRows, BlockSums, intercept_column
from batten.design.frame.complete_rows import count_holes
from batten.design.frame.model_frame import ModelFrame, Observations, model_frame
from batten.design.frame.request import FitRequest
from batten.design.frame.response import case_counts, few_events
from batten.design.frame.subsample import draw_subsample
from batten.design.terms.specs import as_spec
from batten.errors import DataError, Notice, listed
from batten.families.likelihood import Likelihood
from batten.results.common import Rows
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.deviance_sums import DesignRows, added
from batten.solvers.glm.null_model import null_fit


@dataclass(frozen=True)
class BlockFrame(Observations):
    """Read a block at a time, in passes that `sums` makes."""

    sums: BlockSums
    _subsample: ModelFrame
    _totals: tuple[float, float]
    _null_deviance: float

    def subsample(self) -> ModelFrame:
        return self._subsample

    def design_rows(self, subsampled: Columns, design: Callable[[Table], Columns], inputs: Sequence[str]) -> DesignRows:
        return BlockRows(self.sums, design, inputs).compressed()

    @property
    def totals(self) -> tuple[float, float]:
        return self._totals

    @property
    def null_deviance(self) -> float:
        return self._null_deviance


def observations(table: Table, request: FitRequest, spare: Sequence[str] | None = None) -> Observations:
    """`spare` is as in `draw_subsample`."""
    return _block_frame(table, request, spare) if isinstance(table, BlockTable) else model_frame(table, request)


def _totals(_: Table, own: Likelihood) -> tuple[float, ...]:
    return own.constant, *case_counts(own)


def _block_frame(table: BlockTable, request: FitRequest, spare: Sequence[str] | None) -> BlockFrame:
    names, family = request.columns(table), request.family
    for name in *names, *columns_tested(request.where):
        table.type_of(name)
    coded = [name for spec in request.terms(table) for name in as_spec(spec).coded]
    reader = BlockReader(table, names, request.where, request.weights, request.trials)
    seen = draw_subsample(reader, [*coded, *request.fold_columns, *[request.y] * family.binary], spare)
    if not seen.used:
        raise DataError("No row is left to fit: each fails 'where', lacks a value or has a weight of 0.")
    # The subsample has every extreme and level, so whatever check it passes, all the rows would.
    part = model_frame(seen.table, request)
    sums = BlockSums(reader, family, request.y, part.event, request.offset, seen.used, family.start(part.likelihood))
    sums = replace(sums, log_offset=request.log_offset)
    constant, *counts = sums.total(_totals, added, [])
    sums = replace(sums, floor=part.likelihood.floor * counts[0] / part.likelihood.total_weight)
    null = null_fit(BlockRows(sums, intercept_column, []))
    filtered = sum(table.sizes) - seen.passed if request.where else None
    gappy = [name for name in names if name in table.gappy]
    rows = Rows.counting(
        seen.used, seen.passed - seen.used, count_holes(reader, gappy) if seen.used < seen.passed else {}
    )
    rows.filtered = filtered
    causes = [f"no value in {listed(gappy)}"] * bool(gappy) + ["a weight of 0"] * (request.weights is not None)
    causes += ["no trials"] * (request.trials is not None)
    message = f"Left out {rows.dropped:,} of {seen.passed:,} rows, with {' or '.join(causes)}."
    if request.missing is None and request.fills_by_default and 10 * rows.dropped > seen.passed and gappy:
        message += " A table this large is filled only if 'missing' is set to 'fill'."
    warnings = [Notice(code="rows-dropped", message=message)] if rows.dropped else []
    warnings += few_events(*counts) if family.binary else []
    sums, part = replace(sums, level=float(null.b[0])), replace(part, warnings=warnings)
    return BlockFrame(family, part.event, rows, warnings, sums, part, (counts[0], constant), max(null.deviance, 0.0))
