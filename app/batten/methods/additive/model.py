"""A list of terms, any subset of which can be fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.centred import beside_lines, centred_columns, model_columns
from batten.design.frame.model_frame import Observations
from batten.design.matrix import refuse_repeats, require_size
from batten.design.terms.bases import Natural, Pieces, Powers
from batten.design.terms.learn import learn_term
from batten.design.terms.products import SmoothByLevel, Taylor
from batten.design.terms.smooths import Smooth
from batten.design.terms.specs import CategorySpec, InteractionSpec, SmoothSpec, TensorSpec, TermSpec, name_of, unnamed
from batten.design.terms.term import CurveTerm, Indicators, Term, inputs_of
from batten.errors import DataError, Notice, quoted
from batten.models.predictors import TermsPredictor
from batten.progress import checkpoint
from batten.selection.scores import information
from batten.solvers.additive.smoothing_parameters import DfTarget, SmoothnessSearch
from batten.solvers.glm.columns import Columns, Dense
from batten.solvers.glm.deviance_sums import DesignRows
from batten.solvers.glm.linear_fit import LinearFit
from batten.solvers.glm.penalised import PenalisedFit, PenalisedProblem, fit_unpenalised
from batten.threads import spread

TermSubset = tuple[int, ...]


class Goodness(NamedTuple):
    deviance: float
    df: float


@dataclass(frozen=True)
class TermsFit:
    """`spans` place each term of the subset among the coefficients, and `parameters` among the smoothing parameters.
    `free` is the penalised fit before any monotone constraint."""

    spans: dict[int, slice]
    columns: Ints
    linear: LinearFit
    parameters: dict[int, Ints]
    smoothing: SmoothnessSearch | None = None
    free: PenalisedFit | None = None
    converged: bool = True

    @property
    def df(self) -> float:
        return float(self.linear.df.sum())

    @property
    def score(self) -> Goodness:
        return Goodness(self.linear.deviance, self.df)


def _with_categories(specs: Sequence[TermSpec], table: Table) -> list[TermSpec]:
    """Smooths by a category are centred, so the category itself must be in the model."""
    whole = list(specs)
    for by in dict.fromkeys(spec.by for spec in specs if isinstance(spec, SmoothSpec) and spec.by is not None):
        plain = by in specs and (by in table.labels or len(table.levels(by)[0]) == 2)
        if not plain and not any(isinstance(spec, CategorySpec) and spec.column == by for spec in specs):
            taken = any(name_of(spec) == by for spec in specs)
            whole.append(CategorySpec(kind="category", column=by, name=f"{by} levels" if taken else by))
    return whole


def _holds_line(term: Term) -> bool:
    space = term.space if isinstance(term, CurveTerm) else None
    return (
        isinstance(term, Taylor)
        or isinstance(space, Natural | Powers)
        or (isinstance(space, Pieces) and space.degree > 0)
    )


class AdditiveModel:
    """`columns` has the intercept, each term's centred columns, and a line for each curved term to be compared with.

    Terms are learnt from the `subsample`, and `columns` are its rows. Every fit is to all the rows."""

    def __init__(self, specs: Sequence[TermSpec], frame: Observations) -> None:
        self.frame, self.subsample = frame, frame.subsample()
        table = self.subsample.table
        self.specs = _with_categories(specs, table)
        refuse_repeats([name_of(spec) for spec in self.specs], "terms")
        beside = [unnamed(spec) for spec in self.specs]
        noticed: list[list[Notice]] = [[] for _ in self.specs]
        pairs = zip(self.specs, noticed, strict=True)
        self.terms = spread(lambda pair: learn_term(pair[0], table, pair[1], beside), pairs, size=table.rows)
        frame.warnings.extend(notice for own in noticed for notice in own)
        sizes = [len(term.names) for term in self.terms]
        limits.require(sum(sizes), limits.MODEL_COLUMNS, "columns in the model", "Use fewer terms or knots.")
        require_size(table.rows, sum(sizes) + 1)
        curved = [i for i, term in enumerate(self.terms) if _holds_line(term)]
        ends = np.cumsum([1, *sizes, *(len(self.terms[i].inputs) for i in curved)])
        ranges = [np.arange(start, end) for start, end in pairwise(ends)]
        self._own, self._lines = ranges[: len(sizes)], dict(zip(curved, ranges[len(sizes) :], strict=True))
        parts = spread(lambda term: centred_columns(term, table), self.terms, size=table.rows)
        self.centres = [centre for _, centre in parts]
        self.constant = [isinstance(own, Dense) and not np.ptp(own.values, axis=1).any() for own, _ in parts]
        lines = [(self.terms[i].inputs, table.stack(self.terms[i].inputs).mean(axis=1)) for i in curved]
        self.columns, inputs = beside_lines([own for own, _ in parts], lines, table), inputs_of(self.terms)
        self._rows = frame.design_rows(self.columns, partial(model_columns, self.terms, self.centres, lines), inputs)
        self._scores: dict[TermSubset, Goodness] = {}

    @cached_property
    def _unpenalised_rows(self) -> DesignRows:
        return self._rows.compressed()

    def needs(self, i: int) -> set[int]:
        """The terms that term i is built on, which stay for as long as it does."""
        spec = self.specs[i]
        if isinstance(spec, SmoothSpec) and spec.by is not None:
            return {
                j
                for j, term in enumerate(self.terms)
                if self.specs[j] == spec.by or (isinstance(term, Indicators) and term.column == spec.by)
            }
        if not isinstance(spec, InteractionSpec):
            return set()
        members = [unnamed(member) for member in spec.terms]
        parts = (other.terms if isinstance(other, InteractionSpec) else [other] for other in self.specs)
        return {
            j for j, own in enumerate(parts) if len(own) < len(members) and all(unnamed(one) in members for one in own)
        }

    def removable(self, i: int, subset: TermSubset) -> bool:
        return not any(i in self.needs(j) for j in subset)

    def predictor(self, fit: TermsFit) -> TermsPredictor:
        terms, centres = [self.terms[i] for i in fit.spans], [self.centres[i] for i in fit.spans]
        return TermsPredictor(terms, centres, fit.linear.estimate)

    def term_rows(self, i: int, table: Table, along: str | None = None, order: int = 0) -> Floats:
        return np.asarray(self.terms[i].stable_basis(table, along, order).T - self.centres[i] * (order == 0))

    def design(self, fit: TermsFit) -> Columns:
        return self.columns.take(fit.columns)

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

    def _fit(self, parts: dict[int, Ints]) -> TermsFit:
        checkpoint()
        columns = np.concatenate([[0], *parts.values()]).astype(np.int64)
        ends = np.cumsum([1, *map(len, parts.values())])
        spans = {i: slice(int(start), int(end)) for i, start, end in zip(parts, ends, ends[1:], strict=False)}
        owners = [i for i in parts for _ in self.terms[i].penalties]
        if not owners:
            return TermsFit(spans, columns, fit_unpenalised(self._unpenalised_rows.take(columns), len(columns)), {})
        diagonals = np.zeros((len(owners), len(columns)))
        parameters = {i: np.flatnonzero(np.array(owners) == i) for i in dict.fromkeys(owners)}
        for i, own in parameters.items():
            diagonals[own, spans[i]] = self.terms[i].penalties
        problem = PenalisedProblem(self._rows.take(columns), diagonals)
        if problem.unpenalised >= self.frame.rows.used:
            raise DataError(f"{self.frame.rows.used} rows are too few to choose any smoothness for these terms.")
        smoothing = SmoothnessSearch(
            problem, [target for i, own in parameters.items() for target in self._targets(i, own)]
        )
        searched, converged = smoothing.choose()
        # The trace of IRLS, and any separation, are those of a fresh start.
        free = problem.fit(searched.rho)
        linear, constraints = problem.result(free), self.constraints(spans, len(columns))
        if len(constraints):
            bound = problem.result(problem.fit(free.rho, constraints=constraints))
            linear = replace(linear, coefficients=bound.coefficients, deviance=bound.deviance, outcome=bound.outcome)
        return TermsFit(spans, columns, linear, parameters, smoothing, free, converged)

    def _targets(self, i: int, parameters: Ints) -> list[DfTarget]:
        spec, term = self.specs[i], self.terms[i]
        if not isinstance(spec, SmoothSpec | TensorSpec) or spec.df is None:
            return []
        groups = np.split(parameters, len(parameters) if isinstance(term, SmoothByLevel) else 1)
        most = len(term.names) // len(groups)
        if spec.df > most:
            raise DataError(f"{quoted(term.name)} can have a 'df' of at most {most}. Lower it, or raise 'k'.")
        return [DfTarget(group, spec.df - (1 if isinstance(spec, SmoothSpec) else 3)) for group in groups]

    def constraints(self, spans: dict[int, slice], width: int) -> Floats:
        blocks = [np.empty((0, width))]
        for i, span in spans.items():
            spec, term = self.specs[i], self.terms[i]
            if isinstance(spec, SmoothSpec) and spec.monotone is not None:
                shape = term.members[1] if isinstance(term, SmoothByLevel) else term
                assert isinstance(shape, CurveTerm) and isinstance(shape.space, Smooth)
                slopes = np.kron(np.eye(len(term.names) // shape.space.size), shape.space.slopes)
                blocks.append(np.zeros((len(slopes), width)))
                blocks[-1][:, span] = slopes if spec.monotone == "increasing" else -slopes
        return np.vstack(blocks)

    def information(self, score: Goodness, rule: Literal["aic", "bic"] = "aic") -> float:
        return float(information(self.frame, score.deviance, score.df, rule))
