"""The stored form of a baseline hazard, exact or compact."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from batten import limits
from batten.arrays import Floats, Ints
from batten.design.terms.expression import key_of
from batten.inference.baseline import BaselineErrors, BaselineHazard
from batten.inference.compact_baseline import CompactBaseline
from batten.models.predictors import Predictor
from batten.models.stored.parts import Matrix, Part, Real, Types, Vector, matrix, require, type_of, vector
from batten.models.term_predictors import TermsPredictor

_Counts = Annotated[list[Annotated[int, Field(ge=0, le=limits.ROWS)]], Field(fail_fast=True)]
_Amounts = Annotated[list[Annotated[Real, Field(ge=0)]], Field(fail_fast=True)]


class SavedBaselineErrors(Part):
    anchors: _Counts = Field(min_length=1)
    means: Matrix
    variance: _Amounts

    @classmethod
    def of(cls, errors: BaselineErrors) -> "SavedBaselineErrors":
        return cls(anchors=errors.anchors.tolist(), means=errors.means.tolist(), variance=errors.variance.tolist())

    def restore(self, needed: Ints, steps: int, predictor: Predictor) -> BaselineErrors:
        require(isinstance(predictor, TermsPredictor), "a baseline's 'errors' do not suit its predictor")
        assert isinstance(predictor, TermsPredictor)
        anchors, width = np.array(self.anchors, np.int64), len(predictor.linear.coefficients)
        fitting = (np.diff(anchors) > 0).all() and anchors[-1] < steps and np.isin(needed, anchors).all()
        require(fitting, "'anchors' do not suit the baseline's 'times'")
        means = matrix(self.means, len(anchors), width, "means")
        return BaselineErrors(anchors, means, vector(self.variance, len(anchors), "variance"))


class SavedBaseline(Part):
    """The strata follow one another in `times`, each with its entry of `sizes`."""

    kind: Literal["steps", "lines"]
    columns: list[str] = Field(max_length=limits.STRATA_COLUMNS)
    labels: list[list[str]] = Field(min_length=1, fail_fast=True)
    sizes: _Counts
    starts: _Amounts | None = Field(None, description="Of `lines`.", exclude_if=lambda value: value is None)
    ends: _Amounts
    times: _Amounts = Field(min_length=1)
    log_hazard: Vector
    events: _Counts | None = Field(None, description="Of `steps`.", exclude_if=lambda value: value is None)
    crowd_ends: _Amounts | None = Field(None, description="Of `steps`.", exclude_if=lambda value: value is None)
    errors: SavedBaselineErrors | None

    @classmethod
    def of(cls, baseline: BaselineHazard) -> "SavedBaseline":
        starts = baseline.starts.tolist() if isinstance(baseline, CompactBaseline) else None
        return cls(
            kind="steps" if starts is None else "lines",
            columns=list(baseline.columns),
            labels=list(map(list, baseline.labels)),
            sizes=np.diff(baseline.bounds).tolist(),
            starts=starts,
            ends=baseline.ends.tolist(),
            times=baseline.times.tolist(),
            log_hazard=baseline.log_hazard.tolist(),
            events=baseline.events.tolist() if starts is None else None,
            crowd_ends=baseline.crowd_ends.tolist() if starts is None else None,
            errors=SavedBaselineErrors.of(baseline.errors) if baseline.errors else None,
        )

    def marks(self) -> int:
        return len(self.labels)

    def _labels(self, types: Types) -> list[tuple[str, ...]]:
        labels, kinds = list(map(tuple, self.labels)), [type_of(name, types, numeric=False) for name in self.columns]
        distinct = len(set(labels)) == len(labels) and len(set(self.columns)) == len(kinds)
        try:
            keys = [key_of(label, kind) for own in labels for label, kind in zip(own, kinds, strict=True)]
        except (ValueError, OverflowError):
            keys = [np.nan]
        require(distinct and all(key == key for key in keys), "the 'labels' of the strata do not suit their columns")
        return labels

    def _curves(self, bounds: Ints) -> tuple[Floats, Floats, Floats]:
        """The ends, the times and the log hazard."""
        sized = len(self.sizes) == len(self.labels) and bounds[-1] == len(self.times)
        require(sized, "'sizes' do not suit the baseline's 'times'")
        ends, times = vector(self.ends, len(self.labels), "ends"), np.array(self.times, np.float64)
        levels, strata = vector(self.log_hazard, len(times), "log_hazard"), np.repeat(np.arange(len(ends)), self.sizes)
        rising = (np.diff(strata) > 0) | ((np.diff(times) > 0) & (np.diff(levels) >= -1e-9))
        require(rising.all() and (times <= ends[strata]).all(), "a stratum's baseline does not ascend to its end")
        return ends, times, levels

    def restore(self, types: Types, predictor: Predictor) -> BaselineHazard:
        labels, bounds, lines = self._labels(types), np.cumsum([0, *self.sizes]), self.kind == "lines"
        (ends, times, levels), firsts = self._curves(bounds), bounds[:-1][np.diff(bounds) > 0]
        anchored = np.arange(len(times)) if lines else firsts
        errors = self.errors.restore(anchored, len(times), predictor) if self.errors else None
        require(
            not (self.events or self.crowd_ends if lines else self.starts), "a baseline has a part of another 'kind'"
        )
        if not lines:
            events = np.array(self.events or [], np.int64)
            require(len(events) == len(times) and events.all(), "'events' do not suit the baseline's 'times'")
            crowd = vector(self.crowd_ends or [], len(labels), "crowd_ends")
            require((crowd <= ends).all(), "'crowd_ends' are past the 'ends'")
            return BaselineHazard(
                self.columns, labels, bounds, ends, times, levels, errors, events=events, crowd_ends=crowd
            )
        starts = vector(self.starts or [], len(labels), "starts")
        spanned = all(self.sizes) and (starts < times[firsts]).all() and (ends == times[bounds[1:] - 1]).all()
        require(spanned, "a stratum's knots do not run from its start to its end")
        return CompactBaseline(self.columns, labels, bounds, ends, times, levels, errors, starts=starts)
