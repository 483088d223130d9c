"""A list of terms, any subset of which can be fitted."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import ClassVar, Literal, Self

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame, Observations
from batten.design.matrix import refuse_repeats, require_size
from batten.design.terms.specs import TermSpec, as_spec
from batten.design.terms.surface_specs import with_main_effects
from batten.design.terms.term import Term, inputs_of
from batten.errors import DataError
from batten.families.likelihood import Likelihood
from batten.methods.additive.learning import learn_terms, with_categories
from batten.methods.additive.terms_fit import Goodness as Goodness
from batten.methods.additive.terms_fit import TermsFit as TermsFit
from batten.methods.additive.terms_fit import TermsLayout
from batten.models.term_predictors import TermsPredictor
from batten.progress import checkpoint
from batten.selection.scores import information
from batten.solvers.additive.eliminated import EliminatedProblem
from batten.solvers.additive.smoothing_parameters import DfTarget, SmoothnessSearch
from batten.solvers.glm.columns import Columns, Dense
from batten.solvers.glm.compact import join
from batten.solvers.glm.deviance_sums import DesignRows, RowsInMemory
from batten.solvers.glm.penalised import PenalisedProblem, fit_unpenalised
from batten.threads import spread

TermSubset = tuple[int, ...]


class AdditiveModel:
    """`columns` has the intercept, each term's centred columns, and a line to compare each unpenalised curve with.

    Terms are learnt from the `subsample`, and `columns` are its rows. Every fit is to all the rows.

    If some random effects are `eliminated`, two columns for each such term carry a row's level and multiplier. Those
    are in no fit's `columns`, and no combination of rows, such as a whitening, can stand for them."""

    problems: ClassVar[tuple[type[PenalisedProblem], type[EliminatedProblem]]] = PenalisedProblem, EliminatedProblem

    def __init__(self, specs: Sequence[TermSpec], frame: Observations) -> None:
        self.frame, self.subsample = frame, frame.subsample()
        table = self.subsample.table
        self.specs = with_main_effects(with_categories(list(map(as_spec, specs)), table))
        refuse_repeats([spec.label for spec in self.specs], "terms")
        known, self.asked = len(frame.warnings), list(specs)
        self.specs, self.terms, self.reduced = learn_terms(self.specs, frame)
        self._noticed = frame.warnings[known:]
        sizes = [len(term.names) for term in self.terms]
        limits.require(sum(sizes), limits.MODEL_COLUMNS, "columns in the model", "Use fewer terms or knots.")
        require_size(table.rows, sum(sizes) + 1)
        self._carriers = [i for i, term in enumerate(self.terms) if term.randoms and not term.names]
        self.eliminated = bool(self._carriers)
        cells = sum(self._level_count for _ in self._carriers) * (sum(sizes) + 1)
        limits.require(cells, limits.RANDOM_CELLS, "random effects times other columns", "Use fewer terms or knots.")
        parts = spread(lambda term: term.centred(table), self.terms, size=table.rows)
        sizes = [own.shape[0] for own, _ in parts]
        curved = [i for i, term in enumerate(self.terms) if term.holds_line and not term.penalties]
        ends = np.cumsum([1, *sizes, *(len(self.terms[i].inputs) for i in curved)])
        ranges = [np.arange(start, end) for start, end in pairwise(ends)]
        self._own, self._lines = ranges[: len(sizes)], dict(zip(curved, ranges[len(sizes) :], strict=True))
        self.centres = [centre for _, centre in parts]
        self.constant = [isinstance(own, Dense) and not np.ptp(own.values, axis=1).any() for own, _ in parts]
        lines = [(self.terms[i].inputs, table.stack(self.terms[i].inputs).mean(axis=1)) for i in curved]
        self.columns = _beside_lines([own for own, _ in parts], lines, table)
        self.design = partial(_model_columns, self.terms, self.centres, lines)
        self._rows = self._rows_of(frame)
        self._guess: tuple[Ints, Floats] | None = None
        self._scores: dict[TermSubset, Goodness] = {}
        self._held: dict[int, list[float]] = {}

    def _rows_of(self, frame: Observations) -> DesignRows:
        rows = frame.design_rows(self.columns, self.design, inputs_of(self.terms))
        return rows.uncompressed() if self.eliminated else rows

    def again(self, frame: ModelFrame, earlier: TermsFit) -> Self:
        """For the same table under other parameters of the family. Its search starts from an `earlier` fit."""
        frame = replace(frame, table=self.subsample.table)
        frame.warnings.extend(self._noticed)
        other = self.on(self._rows_of(frame))
        other.frame = other.subsample = frame
        if not earlier.effects and earlier.linear.outcome and earlier.linear.outcome.status == "converged":
            other._guess = earlier.columns, earlier.linear.coefficients
        return other

    @property
    def _level_count(self) -> int:
        return len(self.terms[self._carriers[0]].randoms[0].group.levels)

    def on(self, rows: DesignRows) -> Self:
        """The same `columns`, fitted to rows that stand for them, such as whitened ones."""
        other = copy(self)
        other._rows, other._scores, other._guess = rows, {}, None
        vars(other).pop("_unpenalised_rows", None)
        return other

    def holding(self, fit: TermsFit) -> "AdditiveModel":
        """With each penalised term's df held at that in a fit."""
        other = self.on(self._rows)
        for i in fit.parameters:
            penalised = np.any(self.terms[i].penalties, axis=0)
            other._held = other._held | {i: [max(float(fit.linear.df[fit.spans[i]][penalised].sum()), 0.0)]}
        return other

    def given(self, likelihood: Likelihood) -> "AdditiveModel":
        """The same terms on rows in memory, with other weights or responses."""
        other = self.on(RowsInMemory(self.columns, likelihood))
        other.subsample = replace(self.subsample, likelihood=likelihood)
        return other

    @cached_property
    def _unpenalised_rows(self) -> DesignRows:
        return self._rows.compressed()

    @cached_property
    def needs(self) -> list[set[int]]:
        """For each term, those that it is built on."""
        return [{j for j, other in enumerate(self.specs) if spec.builds_on(other)} for spec in self.specs]

    def removable(self, i: int, subset: TermSubset) -> bool:
        return not any(i in self.needs[j] for j in subset)

    def predictor(self, fit: TermsFit) -> TermsPredictor:
        terms = [self.terms[i].fitted(fit.strengths(i), fit.effects.get(i)) for i in fit.spans]
        return TermsPredictor(terms, [self.centres[i] for i in fit.spans], fit.linear)

    def eta(self, fit: TermsFit) -> Floats:
        """Of the subsample."""
        eta, table = self.columns.take(fit.columns).times(fit.linear.coefficients), self.subsample.table
        for i, own in fit.effects.items():
            term = self.terms[i].randoms[0]
            eta = eta + term.multipliers(table) * own.values[term.codes(table)]
        return eta

    def fit(self, subset: TermSubset) -> TermsFit:
        return self._fit({i: self._own[i] for i in subset})

    def score(self, subset: TermSubset) -> Goodness:
        if subset not in self._scores:
            self._scores[subset] = self.fit(subset).score
        return self._scores[subset]

    def with_line(self, subset: TermSubset, i: int) -> TermsFit | None:
        """The fit with unpenalised term i made linear, if that is a special case of it."""
        if i not in self._lines or len(self._lines[i]) == len(self._own[i]):
            return None
        return self._fit({j: self._lines[j] if j == i else self._own[j] for j in subset})

    def layout(self, parts: dict[int, Ints] | None = None) -> TermsLayout:
        """Of some terms, each with some of the `columns`. By default, of the whole model."""
        parts = dict(enumerate(self._own)) if parts is None else parts
        columns = np.concatenate([[0], *parts.values()]).astype(np.int64)
        ends = np.cumsum([1, *map(len, parts.values())])
        spans = {i: slice(int(start), int(end)) for i, start, end in zip(parts, ends, ends[1:], strict=False)}
        owners = [i for i in parts for _ in self.terms[i].penalties]
        diagonals = np.zeros((len(owners), len(columns)))
        parameters = {i: np.flatnonzero(np.array(owners) == i) for i in dict.fromkeys(owners)}
        for i, own in parameters.items():
            diagonals[own, spans[i]] = self.terms[i].penalties
        return TermsLayout(columns, spans, parameters, diagonals)

    def _fit(self, parts: dict[int, Ints]) -> TermsFit:
        checkpoint()
        carriers = [i for i in parts if i in self._carriers]
        columns, spans, parameters, diagonals = self.layout(
            {i: own[:0] if i in carriers else own for i, own in parts.items()}
        )
        if not parameters:
            rows = self._unpenalised_rows.take(columns)
            return TermsFit(spans, columns, fit_unpenalised(rows, len(columns), self.problems[0]), {})
        problem = self._problem(columns, diagonals, {i: parameters[i][0] for i in carriers})
        if problem.unpenalised >= self.frame.rows.used:
            raise DataError(f"{self.frame.rows.used} rows are too few to choose any smoothness for these terms.")
        smoothing = SmoothnessSearch(problem, [one for pair in parameters.items() for one in self.targets(*pair)])
        searched, converged = smoothing.best(self._guess_at(columns))
        free = held = problem.expected(searched)
        linear, constraints = problem.result(free), self.constraints(spans, len(columns))
        if len(constraints):
            bound = problem.result(held := problem.fit(free.rho, constraints=constraints))
            linear = replace(linear, coefficients=bound.coefficients, deviance=bound.deviance, outcome=bound.outcome)
        found = problem.effects(free, held.point.b) if isinstance(problem, EliminatedProblem) else []
        effects, df = (
            dict(zip(carriers, (own for own, _ in found), strict=True)),
            dict(zip(carriers, (df for _, df in found), strict=True)),
        )
        return TermsFit(spans, columns, linear, parameters, smoothing, free, converged, effects, df)

    def _guess_at(self, columns: Ints) -> Floats | None:
        return self._guess[1] if self._guess and np.array_equal(self._guess[0], columns) else None

    def _problem(self, columns: Ints, diagonals: Floats, carriers: dict[int, int]) -> PenalisedProblem:
        """`carriers` has the smoothing parameter of each term that is to be eliminated."""
        if not carriers:
            return self.problems[0](self._rows.take(columns), diagonals)
        rows = self._rows.take(np.concatenate([columns, *(self._own[i] for i in carriers)]))
        return self.problems[1](rows, diagonals, np.array(list(carriers.values())), self._level_count)

    def targets(self, i: int, parameters: Ints) -> list[DfTarget]:
        fixed = self.specs[i].fixed_df(self.terms[i]) or self._held.get(i, [])
        return list(map(DfTarget, np.split(parameters, len(fixed) or 1), fixed))

    def constraints(self, spans: dict[int, slice], width: int) -> Floats:
        found = ((self.specs[i].constraints(self.terms[i]), span) for i, span in spans.items())
        blocks = [np.pad(own[1], [(0, 0), (span.start, width - span.stop)]) for own, span in found if own]
        return np.vstack([np.empty((0, width)), *blocks])

    def information(self, score: Goodness, rule: Literal["aic", "bic"] = "aic") -> float:
        return float(information(self.frame, score.deviance, score.df, rule))


def _beside_lines(parts: Sequence[Columns], lines: Sequence[tuple[Sequence[str], Floats]], table: Table) -> Columns:
    """The intercept, the terms' columns, and then some plain columns less their centres."""
    plain = [Dense(table.stack(names) - centre[:, None]) for names, centre in lines]
    return join([Dense(np.ones((1, table.rows))), *parts, *plain])


def _model_columns(
    terms: Sequence[Term], centres: Sequence[Floats], lines: Sequence[tuple[Sequence[str], Floats]], table: Table
) -> Columns:
    """The same on other rows, which lie within the range of those that were learnt from."""
    parts = [term.centred(table, centre)[0] for term, centre in zip(terms, centres, strict=True)]
    return _beside_lines(parts, lines, table)
