"""Requests for a model of terms."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from batten import limits
from batten.data.table import Table
from batten.design.frame.new_rows import NewRows, read_new_rows
from batten.design.matrix import total_width
from batten.design.terms.curve import ROWS_PER_KNOT
from batten.design.terms.random_specs import column_to_eliminate
from batten.design.terms.specs import ONE_OR_MORE, TermSpec, as_spec, string_or_object
from batten.errors import ColumnError, hint, listed, quoted
from batten.families import FOR_TWO_VALUES
from batten.families.classes import Classes
from batten.inference.request import CurveRequest, Given
from batten.spec import Number, Spec

_LEAST_RUN = 30_000
_OF_ONE_CURVE = (
    *("intervals", "derivative", "reference", "features", "inverse", "difference"),
    *("diagnostics", "log_axes", "stepwise"),
)
_OF_ONE_ROW = "derivative", "features", "inverse", "difference", "centiles"

Hold = Annotated[
    Annotated[Literal["average"], Tag("[string]")] | Annotated[Given, Tag("[object]")], Discriminator(string_or_object)
]


class StepwiseSpec(Spec):
    """`forward` starts from the intercept, and the others from all the terms."""

    direction: Literal["backward", "forward", "both"] = "backward"
    select: Literal["aic", "bic"] = "aic"


class TermsRequest(CurveRequest):
    along: str | None = Field(
        None, description="The column for `curve` and the answers. Default: that of `reference`, or the first curved."
    )
    hold: Hold | None = Field(
        None,
        description="Values of the other columns, for `curve` and for any that `at` lacks. Default: each one's median "
        "or commonest level. `average` gives the mean of all the fitted rows' predictions, with only `along` set.",
    )
    survival_by: str | None = Field(
        None,
        description="Cox: the column whose levels each have a curve in `kaplan_meier`. Default: the first of the "
        "strata, or else of the model's columns, that has a few labels or two values.",
    )
    ratio_steps: dict[str, Annotated[Number, Field(gt=0)]] = Field(
        {},
        description="For number columns, the rise that a ratio is for wherever its `kind` is `step`. Default: a power "
        "of ten near the column's spread.",
    )
    coefficient_table: bool = Field(False, description="Adds the intercept and every unpenalised column, with tests.")

    takes_times = True

    @property
    def shown_columns(self) -> list[str]:
        return [] if self.survival_by is None else [self.survival_by]

    @property
    def averages(self) -> bool:
        return self.hold == "average"

    @property
    def held(self) -> Given:
        return self.hold if isinstance(self.hold, dict) else {}

    @model_validator(mode="after")
    def _can_average(self) -> Self:
        asked = {name: getattr(self, name) for name in _OF_ONE_ROW} | {"prediction": "prediction" in self.intervals}
        if self.averages and (names := [name for name, value in asked.items() if value]):
            raise ValueError(
                f"An average over the rows has no {listed(names)}. Leave that out, or give 'hold' some values. To "
                "compare averages, use 'reference'."
            )
        return self

    def new_columns(self, predictors: Sequence[str]) -> list[str]:
        """Those that a prediction reads, but for any offset."""
        return [*predictors, *(self.strata_columns if self.horizons or self.survival else ())]

    def new_rows(self, table: Table, predictors: Sequence[str] | None = None) -> NewRows | None:
        """Those that lack a column wait for the fit, which knows what to hold it at."""
        if predictors is None and self.at and not self.averages:
            names = self.new_columns(self.predictors(table))
            if set(names).difference(self.at, set(self.optional_columns(names)).difference(self.held)):
                self.refuse_misspelt(table, self.predictors(table))
                return None
        return None if predictors is None and self.averages else super().new_rows(table, predictors)

    def refuse_misspelt(self, table: Table, predictors: Sequence[str]) -> None:
        """A column that the fit does not read may have been meant for one that `at` lacks."""
        at, known = self.at or {}, self.columns(table)
        names = self.new_columns(predictors)
        lacking = [name for name in names if name not in at and name not in self.optional_columns(names)]
        if lacking and (strange := [name for name in at if name not in known]):
            raise ColumnError(
                f"'at' needs the column {listed(lacking)}, and has {listed(strange)}, which the model does not use. "
                f"{hint(strange[0], lacking)} A column that 'at' lacks is held only if it has no such other."
            )
        if lacking and at.keys().isdisjoint(self.new_columns(self.predictors(table))):
            raise ColumnError(f"'at' needs the column {quoted(lacking[0])}, or another that the model uses.")

    def set_rows(self, table: Table, column: str) -> NewRows:
        """Those of `at`, for an average along that column."""
        return read_new_rows(self.at or {}, table.types, [column], times=table.times)

    @property
    def in_blocks(self) -> bool:
        return not (self.family.categorical or self.family.censored)

    def memory(self, table: Table, n: int) -> float:
        terms = self.terms(table)
        p = min(total_width(terms, table), limits.MODEL_COLUMNS)
        row = 64 * p + 700 if self.family.censored else 56 * self._dense_columns(table, p, n) + 300
        return n * row + 8 * p * p * (12 + 3 * len(terms))

    def _dense_columns(self, table: Table, p: int, n: int) -> int:
        return p


class AdditiveRequest(TermsRequest):
    x: Annotated[list[TermSpec], Field(min_length=1, max_length=limits.TERMS), ONE_OR_MORE]
    stepwise: StepwiseSpec | None = Field(None, description="Moves whole terms; `terms` then lists those kept.")
    takes_classes = True

    @model_validator(mode="after")
    def _suits_classes(self) -> Self:
        if not self.family.categorical:
            return self
        asked = {name: getattr(self, name) for name in _OF_ONE_CURVE} | {
            "reference": self.reference and not self.averages,
            "monotone": any(getattr(spec, "monotone", None) for spec in self.x),
            "noise.spread": self.noise.spread == "varying",
            "noise.dispersion": self.noise.dispersion == "estimated",
            "noise.correlation": self.noise.along,
        }
        if names := [name for name, value in asked.items() if value]:
            raise ValueError(
                f"The {self.family} family takes no {listed(names)}. Leave that out, or fit one class against the rest "
                f"with the family '{FOR_TWO_VALUES}'."
            )
        return self

    def terms(self, table: Table) -> Sequence[TermSpec]:
        return self.x

    def new_rows(self, table: Table, predictors: Sequence[str] | None = None) -> NewRows | None:
        """After selection, `at` needs only the columns that were kept."""
        return None if self.stepwise and predictors is None else super().new_rows(table, predictors)

    def optional_columns(self, predictors: Sequence[str]) -> list[str]:
        specs = list(map(as_spec, self.x))
        required = {name for spec in specs for name in spec.inputs if name != spec.grouping}
        return [name for name in predictors if name not in required]

    def memory(self, table: Table, n: int) -> float:
        if isinstance(self.family, Classes):
            return self._class_memory(self.family, table, n)
        specs = list(map(as_spec, self.x))
        widths = [0 if spec.grouping is None else spec.width(table) for spec in specs]
        if (column := column_to_eliminate(specs, widths, n)) is None:
            return super().memory(table, n)
        rest = self.model_copy(
            update={"x": [x for x, spec in zip(self.x, specs, strict=True) if spec.grouping != column]}
        )
        effects = sum(width for spec, width in zip(specs, widths, strict=True) if spec.grouping == column)
        p = min(total_width(rest.x, table), limits.MODEL_COLUMNS) + len(specs)
        # Each run of rows has its own sums for every level, and the fit keeps a dozen such arrays.
        arrays = min(effects * p, limits.RANDOM_CELLS) * (16 + n // _LEAST_RUN)
        return TermsRequest.memory(rest, table, n) + 8 * arrays + n * (16 * p + 200 * (len(specs) - len(rest.x)))

    def _class_memory(self, family: Classes, table: Table, n: int) -> float:
        p = min(total_width(self.x, table), limits.MODEL_COLUMNS) + 1
        k = min(len(table.levels(self.y)[0]), limits.CLASSES)
        size = min(p * k, limits.DENSE_COLUMNS) if not family.ordered else p + k
        blocks = 100 * min(n * k * (k + p), 2**21)
        squares, curves = 160 * max(size, min(p * k, limits.DENSE_COLUMNS)) ** 2, 200_000 * k * len(self.x)
        return n * (32 * p + 100 * k + 300) + blocks + squares + curves

    def _dense_columns(self, table: Table, p: int, n: int) -> int:
        """A plain smooth on many rows is held as 12 bytes a row, unless selection may leave no penalised term."""
        sizes = [
            one.width(table) for one in map(as_spec, self.x) if one.penalised and len(one.inputs) == 1 and not one.coded
        ]
        compact = [k for k in sizes if n >= ROWS_PER_KNOT * k and not self.stepwise]
        return max(p - sum(compact), 0) + 2 * len(compact)
