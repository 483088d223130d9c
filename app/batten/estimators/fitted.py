"""A fit, with its data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from batten.caching import cached_property
from batten.complaints import checked
from batten.errors import BattenError, Notice, hint, quoted
from batten.estimators import answers, new_rows, tables
from batten.estimators.asking import ADAPTIVE, OF_CURVES, OF_TERMS, Asker, NoAnswerError
from batten.estimators.fields import as_json, as_sent
from batten.estimators.given import Data, Frame, GivenTable
from batten.estimators.model import Model
from batten.estimators.plots import plot
from batten.estimators.replies import Columns, Reply, fits_of
from batten.estimators.showing import Summary
from batten.estimators.summary import brief, summary
from batten.models.stored.document import Document
from batten.server.service.predicting import AskedBands

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Scalar = str | float | date | np.generic
Values = Mapping[str, Scalar]
Hold = Values | Literal["average"]
Band = Literal["simultaneous", "prediction"]
Check = Literal["residuals", "checks", "quantiles", "calibration", "centiles"]
_CHECKS = "residuals", "checks", "quantiles", "calibration", "centiles"


class FittedModel(Model):
    """What `batten.fit` gives. Start with `summary()` and `plot()`.

    Tables come as frames of the same kind as the data. With `by`, each has that column first and a part for each group.
    An argument that is left out keeps the value that it had in the fit."""

    def __init__(self, method: str, given: GivenTable, fields: dict[str, Any]) -> None:
        self._given, self._asker = given, Asker(method, given, fields)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_saved"}

    def _frame(self, read: Callable[[Reply], Columns], **fields: Any) -> Frame:
        return self._given.kind.frame(self._asker.columns(read, **fields))

    @cached_property
    def _document(self) -> Document:  # type: ignore[override]
        return self._asker.document()

    def _rows_of(self, data: Data) -> GivenTable:
        (rows := super()._rows_of(data)).require_width(self._given.width)
        return replace(rows, kind=self._given.kind.for_rows(rows.table.rows)) if isinstance(data, dict | list) else rows

    @property
    def _already_told(self) -> list[Notice]:
        return self._asker.told

    @cached_property
    def _coefficients(self) -> Columns:
        return tables.coefficients(self._asker)

    def _brief(self) -> Summary:
        return brief(self._asker)

    @property
    def result(self) -> dict[str, Any]:
        """The API's whole reply, for whatever no method gives."""
        return self._asker.result

    @property
    def coefficients(self) -> Frame:
        """`name` and `estimate`, on the link scale and in the data's own units; with `class` for unordered classes.

        Additive models and regression splines give every unpenalised column, with its `term`, `se`, `statistic`,
        `p_value`, `lower` and `upper`. Paths give every column at the chosen λ, and subsets and MARS those that they
        kept. Smoothing splines and trees have none."""
        return self._given.kind.frame(self._coefficients)

    @property
    def terms(self) -> Frame:
        """A row for each term, by `name`.

        Additive models give its `df`, the test that it is 0 (`statistic`, `test_df`, `p_value`), and the p-values of
        its checks. Paths give whether each column is `selected`, and its effect `per_sd`; subsets, `selected` and the
        `first_size` that has it; MARS and trees, each column's share of the `importance`."""
        return self._given.kind.frame(tables.terms(self._asker))

    def summary(self) -> Summary:
        """The model, its coefficients and tests, the noise that was found, and any warnings. It shows itself."""
        return summary(self._asker, lambda: self._coefficients)

    def plot(self, name: str | None = None, **fields: Any) -> "Figure":
        """A Plotly figure: the natural one, or that of this `name`, such as "curve", "terms", "residuals" or "cv".

        A wrong name lists those there are. `fields` are any of `curve`'s, or `difference`, `features`, `inverse` and
        `log_axes`; they add to the curve's figure, and some bring one of their own."""
        return plot(self._asker, name, fields)

    def predict(
        self,
        data: Data | None = None,
        *,
        coverage: float | None = None,
        intervals: Literal["prediction"] | Sequence[Literal["prediction"]] | None = None,
        centiles: ArrayLike | None = None,
        horizons: ArrayLike | None = None,
        reference: Values | None = None,
        hold: Hold | None = None,
        derivative: Literal[1, 2] | None = None,
        **fields: Any,
    ) -> Frame:
        """A row for each of `data`, or of the fit's own data. It is null if the row lacks a value.

        `mean` is on the response's scale and `link` on the link's, with `se`, `lower` and `upper` if the method has
        bands. Classes have a `label`, and a `CLASS_mean` each. The arguments add columns as they do in `curve`; with a
        `reference`, each row is compared with itself with those values put in. An additive model holds a column that
        `data` lacks, and says at what in `held_COLUMN`; with `hold="average"` it averages over the fitted rows."""
        asked = {"coverage": coverage, "intervals": intervals, "centiles": centiles, "horizons": horizons}
        asked = as_sent(asked | {"reference": reference, "hold": hold, "derivative": derivative} | fields)
        asker, given = self._asker, self._given if data is None else self._rows_of(data)
        asker.require_fields(asked)
        asked = new_rows.averaged(asker, given, asked)
        if new_rows.model_answers(asker, self._saved, given, asked):
            columns, aligned = new_rows.by_model(asker, self._saved, given, checked(AskedBands, asked)), True
        else:
            columns, aligned = new_rows.by_request(asker, given, asked)
        return given.kind.frame(columns, rows=aligned)

    def curve(
        self,
        along: str | None = None,
        *,
        hold: Hold | None = None,
        reference: Values | None = None,
        derivative: Literal[1, 2] | None = None,
        intervals: Band | Sequence[Band] | None = None,
        centiles: ArrayLike | None = None,
        horizons: ArrayLike | None = None,
        coverage: float | None = None,
    ) -> Frame:
        """The fit on a grid of one column: that, `mean`, `se` (of the link), and a pointwise `lower` and `upper`.

        Classes have `CLASS_mean` and so on. A Cox model's `mean` is the hazard ratio against the median, or the
        `reference`. MARS and trees give their partial dependence, as `link` or `CLASS_mean`, and take only `along`.

        Args:
            along: The column. Default: that of the first curved term.
            hold: Values of the other columns, which default to their medians and commonest levels and are given as
                `held_COLUMN`. "average" averages over the fitted rows instead, and `along` may then be a category.
            reference: As `{"age": 50}`. Adds `contrast_estimate` and its band: the difference from the curve there, or
                the ratio of odds, rates or hazards. An average has both `difference_…` and `ratio_…`.
            derivative: 1 or 2. Adds `derivative_estimate` and its band, on the link scale.
            intervals: "simultaneous" adds a band for the whole curve at once, and "prediction" one for a new row.
            centiles: Percentages. Adds those of the response itself, as `centile_97`.
            horizons: Cox: times. Adds the chance of an event by each, as `risk_365`.
            coverage: Of every band. Default: 0.95.
        """
        asker, types = self._asker, self._given.table.types
        asker.require("curve", [*OF_CURVES, *ADAPTIVE], "See coefficients and predict.")
        asked = {"reference": reference, "derivative": derivative, "intervals": intervals, "centiles": centiles}
        asked = as_sent(asked | {"horizons": horizons, "coverage": coverage, "hold": hold})
        asker.require_fields(asked)
        # Each column of a model of classes has its curve already, and may be a category.
        listed = asker.request.family.categorical and asked.get("hold", asker.fields.get("hold")) != "average"
        asked |= {} if asker.method in ADAPTIVE or listed else asker.placed(along, asked.get("hold"))
        return self._frame(lambda fit: answers.curve(fit, types, along or asker.along(fit)), **asked)

    def ratios(
        self, *, hold: Values | None = None, coverage: float | None = None, steps: Mapping[str, float] | None = None
    ) -> Frame:
        """Each column's ratio of odds, rates, means or hazards: `estimate`, `lower`, `upper` and `p_value`.

        Its `kind` is a "level" against the baseline, a "step" along a straight line, or a curve's upper against its
        lower "quartiles"; `value` and `against` say which. `hold` sets the columns that it interacts with, and
        `steps` the rise along a line, as in `{"age": 10}`."""
        self._asker.require("table of ratios", OF_TERMS)
        if (family := self._asker.request.family).categorical or not family.link.ratios:
            raise NoAnswerError(
                f"The {family} family has no table of ratios; one with a logit or log link has. See coefficients, or "
                "give curve a 'reference'."
            )
        return self._frame(answers.ratios, hold=hold, coverage=coverage, ratio_steps=steps)

    def _read_off(self, read: Callable[..., Columns], along: str | None, hold: Values | None, **fields: Any) -> Frame:
        asker = self._asker
        return self._frame(
            lambda fit: read(fit, asker.type_of(asker.along(fit))), **asker.placed(along, hold), **fields
        )

    def features(self, along: str | None = None, *, hold: Values | None = None, coverage: float | None = None) -> Frame:
        """Where the curve is surely "rising" or "falling", from `lower` to `upper`; and each "peak" and "trough".

        A turn is at `x`, with that `mean`. From its `lower` to its `upper` the slope cannot be told from 0, where null
        is the end of the data. It is `sure` if the curve surely moves on both sides. The arguments are `curve`'s."""
        self._asker.require_one_curve("features")
        return self._read_off(answers.features, along, hold, features=True, coverage=coverage)

    def inverse(
        self, y: ArrayLike, along: str | None = None, *, hold: Values | None = None, coverage: float | None = None
    ) -> Frame:
        """Where the curve reaches each `y`, as for an ED50. The other arguments are `curve`'s.

        A "crossing" is at `x`, with an interval from `lower` to `upper`, where null is the end of the data. Along a
        "plausible" stretch the band holds y. A y with neither has one row, of the `kind` "never"."""
        self._asker.require_one_curve("inverse prediction")
        return self._read_off(answers.inverse, along, hold, inverse=y, coverage=coverage)

    def differences(
        self,
        column: str | None = None,
        *,
        baseline: Scalar | None = None,
        along: str | None = None,
        hold: Values | None = None,
        coverage: float | None = None,
    ) -> Frame:
        """Each `level`'s curve against the `baseline`'s, by default the first, where both have data.

        The levels are the groups of `by`, or those of a category `column` in an additive model. `scale` says whether
        `estimate` is a difference or a ratio. It has a pointwise and a simultaneous band, and is surely `above` or
        `below` where the latter says so. The other arguments are `curve`'s."""
        asker, types = self._asker, self._given.table.types
        asker.require_one_curve("differences")
        between = asker.by is not None and column in (None, asker.by)
        spec = {name: one for name, one in {"column": column, "baseline": as_json(baseline)}.items() if one is not None}
        asked = asker.placed(along, hold) | {"difference": spec, "coverage": coverage}
        asker.require_fields({"difference": spec})

        def read(holder: Reply, fit: Reply) -> Columns:
            return answers.differences(holder.get("differences", []), str(asker.along(fit)), types)

        if not between:
            return self._frame(lambda fit: read(fit, fit), **asked)
        return self._given.kind.frame(read(reply := asker.ask(**asked), fits_of(reply)[0][1]))

    def diagnostics(self, part: Check = "residuals", *, centiles: ArrayLike | None = None) -> Frame:
        """One `part` of the checks on a curve's residuals.

        "residuals" has each `row` (its place in the data, from 0), `fitted`, standardised `residual` and `leverage`;
        past 2,000 rows it is a sample, with the most extreme. "checks" tests for autocorrelation, uneven spread and
        overdispersion. "quantiles" is against the normal, and "calibration" is for events. "centiles" has the
        percentage of rows `under` each of the `centiles`: of all, and of each fifth from `start` to `end`."""
        self._asker.require_one_curve("diagnostics")
        if part not in _CHECKS:
            raise BattenError(f"No diagnostics {quoted(str(part))}. {hint(str(part), _CHECKS)}")
        if part != "centiles":
            return self._frame(partial(answers.diagnostics, part=part), diagnostics=True)
        if centiles is None and "centiles" not in self._asker.fields:
            raise BattenError("Say which 'centiles' to check, as in centiles=[3, 50, 97].")
        return self._frame(partial(answers.centile_check, types=self._given.table.types), centiles=centiles)

    def survival(
        self,
        data: Data | None = None,
        *,
        by: str | None = None,
        hold: Hold | None = None,
        coverage: float | None = None,
    ) -> Frame:
        """Cox: the chance of no event yet, as an `estimate` from each `time` until the next, with any band.

        With `data` it is the model's curve for each `row`, counted from 0; columns that it lacks are held or averaged,
        as in `predict`. Without, it is Kaplan and Meier's, with no model, for each level of the column `by`."""
        asker = self._asker
        if not asker.request.family.censored:
            raise NoAnswerError(
                "Only a model of the time to an event has survival curves. Fit 'Surv(time, status) ~ …'."
            )
        if data is None:
            asker.require("Kaplan-Meier curves", OF_TERMS, "Give 'data' for the model's own curves.")
            read = partial(answers.kaplan_meier, types=self._given.table.types)
            return self._frame(read, survival_by=by, coverage=coverage)
        if by is not None:
            raise BattenError("'by' belongs to Kaplan and Meier's curves, which take no 'data'. Leave one out.")
        asker.require_fields(asked := as_sent({"hold": hold, "coverage": coverage}))
        given = self._rows_of(data)
        return given.kind.frame(new_rows.survival(asker, given, asked))
