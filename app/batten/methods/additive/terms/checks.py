"""The tests of each term of a fitted model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.design.frame.model_frame import ModelFrame
from batten.design.terms.random_effects import RandomTerm
from batten.errors import Notice, quoted
from batten.inference import term_tests
from batten.inference.bands import Bands
from batten.methods.additive.model import AdditiveModel, Goodness, TermsFit
from batten.methods.additive.result import BasisCheck, WaldTest
from batten.methods.additive.terms.basis_check import basis_check, residual_test
from batten.methods.additive.terms.nesting import between_df
from batten.models.level_predictions import LevelPredictions
from batten.results.curves import Comparison
from batten.solvers.additive.eliminated import LevelEffects
from batten.solvers.additive.smoothing_parameters import SmoothnessSearch
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.penalised import AT_REST, PenalisedFit
from batten.threads import spread

# The check of k uses no more rows than this: what so many cannot detect is too small to matter.
_CHECKED_ROWS = 10_000
# Beyond this a pass over the rows is spread already, and terms side by side would only add to the memory.
_SIDE_BY_SIDE_ROWS = 250_000
# A term with a lower df is close to its line, so the search for the others' smoothness will go on from there.
_SLIGHT = 4


@dataclass(frozen=True)
class TermChecks:
    model: AdditiveModel
    fit: TermsFit
    bands: Bands
    eta: Floats

    @cached_property
    def design(self) -> Columns:
        return self.model.columns.take(self.fit.columns)

    @cached_property
    def _eliminated(self) -> list[tuple[RandomTerm, LevelEffects]]:
        return [(self.model.terms[i].randoms[0], own) for i, own in self.fit.effects.items()]

    @cached_property
    def variances(self) -> Floats:
        if self._eliminated:
            levels = LevelPredictions(self._eliminated, self.fit.linear)
            return levels.variances(self.design, self.model.subsample.table)
        return self.design.variances(self.fit.linear.root)

    @cached_property
    def checked(self) -> tuple[Ints, term_tests.AddedColumnsTest]:
        n = self.model.subsample.table.rows
        rows = np.sort(np.random.default_rng(0).choice(n, min(n, _CHECKED_ROWS), replace=False))
        return rows, residual_test(self, rows)

    @cached_property
    def working(self) -> tuple[Floats, Floats]:
        return self.model.subsample.likelihood.scoring(self.eta)

    @cached_property
    def _between_df(self) -> dict[int, float]:
        return between_df(self.model, self.fit) if self.bands.family.has_scale else {}

    def residual_df(self, span: slice) -> float:
        """For the test of these coefficients, which are all or part of one term's."""
        spans = self.fit.spans
        own = [df for i, df in self._between_df.items() if spans[i].start <= span.start < spans[i].stop]
        return min([self.bands.residual_df, *own])

    def variance_test(self, i: int) -> WaldTest:
        """That a term which is wholly penalised, such as a random one, is 0: by the restricted likelihood ratio."""
        gain = max(self._flattened(i)[1], 0.0)
        return WaldTest(
            statistic=2 * gain,
            df=len(self.fit.parameters[i]),
            p_value=term_tests.curvature_test(gain, len(self.fit.parameters[i])),
        )

    def wald(self, span: slice) -> WaldTest:
        linear, bands = self.fit.linear, self.bands
        rank, root = float(linear.test_df[span].sum()), linear.root[:, span] * bands.sigma
        if rank < 0.5 or not bands.sigma > 0:
            return WaldTest(statistic=None, df=rank, p_value=None)
        gram = self.design.take(span).cross(self.working[1])
        size = np.sqrt(np.diag(gram)).clip(min=1e-300)
        strengths, directions = np.linalg.eigh(gram / size / size[:, None])
        metric = (directions * np.sqrt(strengths.clip(min=0))).T * size
        statistic, p_value = term_tests.wald_test(linear.coefficients[span], root, metric, rank, self.residual_df(span))
        return WaldTest(statistic=statistic / rank if bands.family.has_scale else statistic, df=rank, p_value=p_value)

    def _against(self, simpler: Goodness, df: float) -> Comparison:
        gain = simpler.deviance - self.fit.linear.deviance
        p_value = term_tests.ratio_test(gain, df, self.bands.sigma**2, self.bands.residual_df)
        return Comparison(deviance=simpler.deviance, aic=self.model.information(simpler), p_value=p_value)

    def drop(self, i: int, test: WaldTest, stepwise: bool) -> Comparison | None:
        subset = tuple(self.fit.spans)
        if not self.model.removable(i, subset) or (self.fit.parameters and not stepwise):
            return None
        simpler = self.model.score(tuple(j for j in subset if j != i))
        comparison = self._against(simpler, self.fit.df - simpler.df)
        # Penalised models are not nested, so their deviances give no test.
        return comparison.model_copy(update={"p_value": test.p_value}) if self.fit.parameters else comparison

    def _contradicted(self, i: int) -> bool:
        """Whether the data clearly go against the constraints of term i."""
        model, fit = self.model, self.fit
        if fit.smoothing is None or fit.free is None:
            return False
        bound = fit.smoothing.problem.fit(
            fit.free.rho, constraints=model.constraints({i: fit.spans[i]}, len(fit.columns))
        )
        spare = self.bands.family.worth(self.bands.residual_df)
        scale = fit.free.deviance / spare if self.bands.family.has_scale else 1.0
        df = float(fit.linear.df[fit.spans[i]].sum())
        return term_tests.ratio_test(bound.objective - fit.free.objective, df, scale, self.bands.residual_df) < 0.001

    def _flattened(self, i: int) -> tuple[PenalisedFit, float]:
        """The fit with term i penalised to the utmost, and how much log restricted likelihood that loses."""
        model, fit = self.model, self.fit
        assert fit.smoothing is not None and fit.free is not None
        smoothing, own, best = fit.smoothing.apart(), fit.parameters[i], fit.free
        if smoothing.optimum and smoothing.free[own].all() and (best.rho >= smoothing.high)[own].all():
            return smoothing.optimum, 0.0
        # The test is of REML's best curve, however smooth this one was made.
        if not smoothing.free[own].all():
            others = [target for target in smoothing.targets if target.parameters[0] not in own]
            best, _ = SmoothnessSearch(smoothing.problem, others).choose()
        rho = fit.free.rho.copy()
        rho[own] = smoothing.high[own]
        if model.frame.rows.used < smoothing.problem.many_rows:
            line = smoothing.problem.fit(rho)
        else:
            line = smoothing.problem.fit(rho, fit.free.point, rest=AT_REST if fit.df_of(i) < _SLIGHT else 1e-6)
        # Choosing the other terms' smoothness again is slow on large data, and cannot overturn a wide margin.
        if line.reml - best.reml < 50 or model.frame.rows.used <= 5000:
            line, _ = smoothing.choose(line, own)
        return line, line.reml - best.reml

    def _against_line(self, i: int) -> Comparison:
        line, gain = self._flattened(i)
        aic = self.model.information(Goodness(line.deviance, float(line.df.sum())))
        p_value = term_tests.curvature_test(gain, len(self.fit.parameters[i]))
        return Comparison(deviance=line.deviance, aic=aic, p_value=p_value)

    @cached_property
    def _against_lines(self) -> dict[int, Comparison]:
        frame, terms = self.model.frame, self.model.terms
        curved = [i for i in self.fit.parameters if not (terms[i].wholly_penalised or i in self.contradicted)]
        # The slightest take longest.
        curved.sort(key=self.fit.df_of)
        rows = frame.rows.used if isinstance(frame, ModelFrame) and frame.rows.used <= _SIDE_BY_SIDE_ROWS else 0
        return dict(zip(curved, spread(self._against_line, curved, size=rows), strict=True))

    def nonlinear(self, i: int) -> Comparison | None:
        model, fit, subset = self.model, self.fit, tuple(self.fit.spans)
        if fit.smoothing is not None and fit.free is not None and i in fit.parameters:
            return self._against_lines.get(i)
        simpler = model.with_line(subset, i) if model.removable(i, subset) else None
        if simpler is None:
            return None
        extra = fit.linear.df[fit.spans[i]].sum() - simpler.linear.df[simpler.spans[i]].sum()
        return self._against(simpler.score, float(extra) if fit.parameters else fit.df - simpler.df)

    @cached_property
    def contradicted(self) -> dict[int, str]:
        """Those terms, each with the shape that it is held to."""
        held = {i: self.model.specs[i].constraints(self.model.terms[i]) for i in self.fit.parameters}
        return {i: own[0] for i, own in held.items() if own and self._contradicted(i)}

    @cached_property
    def bases(self) -> dict[int, tuple[BasisCheck, object]]:
        enlarged = [i for i in self.fit.spans if self.model.specs[i].enlarged()]
        if not enlarged:
            return {}
        # What the threads share is worked out first, so that it is done once.
        (rows, _), _ = self.checked, self.contradicted
        found = spread(partial(basis_check, self), enlarged, size=len(rows))
        return {i: one for i, one in zip(enlarged, found, strict=True) if one}

    @property
    def _unshrunk(self) -> list[int]:
        """The random terms whose variance is the greatest that the search allows."""
        search, free, own = self.fit.smoothing, self.fit.free, self.fit.parameters
        if search is None or free is None:
            return []
        return [i for i in own if self.model.terms[i].randoms and (free.rho <= search.low)[own[i]].all()]

    @property
    def warnings(self) -> Iterator[Notice]:
        for i, shape in self.contradicted.items():
            message = (
                f"The data clearly go against {quoted(self.model.terms[i].name)} being {shape}, "
                "so its curve is held flat where they turn the other way, and its band and tests are not to be "
                "trusted. Leave out 'monotone'."
            )
            yield Notice(code="at-boundary", message=message)
        for i in self._unshrunk:
            message = (
                f"The levels of {quoted(self.model.terms[i].name)} differ by thousands of times the noise, which is "
                "more than its 'sd' can show. Give the column the kind 'category', or fit each level's mean."
            )
            yield Notice(code="at-boundary", message=message)
        for i, (check, larger) in self.bases.items():
            if check.too_small:
                name = quoted(self.model.terms[i].name)
                message = f"More knots find pattern that {name} misses. Raise its 'k', to {larger} for a start."
                yield Notice(code="basis-too-small", message=message)
