"""Whether hazards are proportional: the score test of effects that drift with time (Grambsch and Therneau 1994).

Time is taken as 1 less the Kaplan-Meier curve of all the rows, as in R's `cox.zph`. A penalised term is tested on 1 df,
for a drift in the size of its fitted curve. Random terms are held at their fit. With subjects or the weights of a
sample, the variance of the score is a sandwich.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.caching import cached_property
from batten.design.frame.request import FitRequest
from batten.errors import Notice, quoted
from batten.families.partial_likelihood import Hazards
from batten.inference.bands import Bands
from batten.methods.additive.cox.model import CoxModel
from batten.methods.additive.cox.noise import CoxNoise
from batten.methods.additive.cox.result import EffectOverTime, HazardsCheck, HazardsTest
from batten.methods.additive.noise.basis import penalties_of
from batten.methods.additive.terms_fit import TermsFit
from batten.solvers.cox.residuals import row_scores, schoenfeld
from batten.solvers.cox.rows import information
from batten.solvers.glm.gram_form import inverse_root

_MOST_STRATA, _POINTS, _LEVEL = 20, 40, 0.05


class _Drifting(NamedTuple):
    """The columns that may drift, their information, the score of their drift, and its variance given the fit.
    That is `widened` so many times by any subjects or weights."""

    columns: Floats
    information: Floats
    score: Floats
    variance: Floats
    widened: Floats


@dataclass(frozen=True)
class ProportionalHazards:
    model: CoxModel
    fit: TermsFit
    hazards: Hazards
    noise: CoxNoise

    @cached_property
    def _clock(self) -> Floats:
        """At each event."""
        rows = self.hazards.rows
        follow, ones = replace(rows.follow, strata=rows.follow.strata * 0), np.ones(len(rows.y))
        sets = replace(rows, follow=follow).sets if rows.follow.strata.any() else rows.sets
        left = np.cumprod(1 - sets.sizes / sets.sums(ones, ones)[sets.ties == 0])
        return np.asarray(1 - np.append(1, left)[np.searchsorted(sets.times, rows.sets.times)][rows.sets.steps])

    @cached_property
    def _directions(self) -> dict[int, Floats]:
        """For each term, the combinations of the model's columns that may drift."""
        linear, found = self.fit.linear, {}
        for i, span in self.fit.spans.items():
            own = np.eye(len(linear.kept))[span][linear.kept[span]]
            if i in self.fit.parameters:
                own = (linear.coefficients @ own.T @ own)[None]
            if own.any() and not self.model.terms[i].randoms:
                found[i] = own
        return found

    @cached_property
    def _drifting(self) -> _Drifting:
        hazards, clock, fit = self.hazards, self._clock - self._clock.mean(), self.fit
        columns, rows = np.flatnonzero(fit.linear.kept)[1:], hazards.rows
        x, each = self.model.columns.take(fit.columns[columns]), np.vstack([*self._directions.values()])
        each, whole = each[:, columns], self.model.information_at(fit.columns[columns], hazards)
        ridge = 1e-13 * np.diag(x.cross(hazards.expected)) + 1e-300
        root = inverse_root(whole + np.diag(penalties_of(self.model, fit).total[1:] + ridge))
        z, jumps = x.mixed(each).matrix(), hazards.jumps * clock
        drifts = hazards.risk * (z * rows.sets.spread(jumps) - rows.sets.spread(jumps * hazards.means(z)))
        shared = root @ np.array([x.against(one) for one in drifts]).T
        score = schoenfeld(hazards, z) @ (rows.w[rows.sets.rows] * clock)
        variance = own = information(hazards, z, clock**2) - shared.T @ shared
        if self.noise.units is not None:
            explained = x.mixed(shared.T @ root).matrix()
            parts = self.noise.summed(row_scores(hazards, z, clock) - row_scores(hazards, explained))
            variance = parts @ parts.T
        return _Drifting(z, each @ whole @ each.T, score, variance, np.diag(variance) / np.diag(own))

    def _places(self, i: int) -> slice:
        start = sum(len(own) for j, own in self._directions.items() if j < i)
        return slice(start, start + len(self._directions[i]))

    def _test(self, places: slice) -> HazardsTest:
        _, whole, score, variance, _ = self._drifting
        size = np.sqrt(np.diag(whole)[places].clip(min=1e-300))
        strengths, directions = np.linalg.eigh(np.nan_to_num(variance[places, places] / size / size[:, None], posinf=0))
        real = strengths > 1e-9
        statistic = float(((score[places] / size @ directions)[real] ** 2 / strengths[real]).sum())
        p_value = float(special.chdtrc(real.sum(), statistic)) if real.any() else None
        return HazardsTest(statistic=statistic, df=int(real.sum()), p_value=p_value)

    @property
    def _testable(self) -> bool:
        outcome = self.fit.linear.outcome
        return bool(self._directions) and outcome is not None and outcome.status == "converged"

    @property
    def overall(self) -> HazardsTest | None:
        return self._test(slice(None)) if self._testable else None

    def _fails(self, test: HazardsTest) -> bool:
        return test.p_value is not None and test.p_value < _LEVEL / len(self._directions)

    def _stratifier(self, i: int) -> str | None:
        """The term's column, if its values are few enough to be strata."""
        inputs, table = self.model.terms[i].inputs, self.model.subsample.table
        most = _MOST_STRATA if self.model.terms[i].categories else 5
        return inputs[0] if len(inputs) == 1 and len(table.levels(inputs[0])[0]) <= most else None

    def _apart(self, i: int) -> Floats:
        """The term's fitted part of the link, less what the other terms' columns explain of it: they may drift too."""
        (z, whole, *_), own = self._drifting, self._places(i)
        weights, others = np.zeros(len(z)), np.delete(np.arange(len(z)), own)
        weights[own] = 1.0 if i in self.fit.parameters else self._directions[i] @ self.fit.linear.coefficients
        size = np.sqrt(np.diag(whole)[others].clip(min=1e-300))
        scaled = whole[np.ix_(others, others)] / size / size[:, None]
        weights[others] = -np.linalg.pinv(scaled, hermitian=True) @ (whole[others] @ weights / size) / size
        return weights @ z

    def _drift(self, i: int, bands: Bands) -> EffectOverTime | None:
        """One Newton step towards the model in which that part is multiplied by a cubic in the clock."""
        hazards, term, clock, z = self.hazards, self.model.terms[i], self._clock, self._apart(i)
        rows, single = hazards.rows, len(term.names) == 1
        level = float(term.convert(self.fit.linear.coefficients[self.fit.spans[i]])[1]) if single else 1.0
        times, firsts = np.unique(rows.sets.times[rows.sets.steps], return_index=True)
        if len(times) < 2 or not z.any():
            return None
        powers = np.vander(clock - clock.mean(), min(len(times), 4))
        variances = rows.shares * (hazards.means(z * z) - hazards.means(z) ** 2)
        spread = np.linalg.pinv((powers.T * variances) @ powers, hermitian=True)
        shown = np.unique(np.linspace(0, len(times) - 1, _POINTS).round().astype(np.int64))
        at, score = powers[firsts[shown]], rows.w[rows.sets.rows] * schoenfeld(hazards, z[None])[0] @ powers
        value = level * (1 + at @ spread @ score)
        scale = level**2 * self._drifting.widened[self._places(i)].mean()
        _, lower, upper = bands.around(value, scale * ((at @ spread) * at).sum(axis=1))
        return EffectOverTime(
            scale="log-hazard-ratio" if single else "multiple",
            constant=level,
            times=times[shown].tolist(),
            estimate=value.tolist(),
            lower=lower.tolist(),
            upper=upper.tolist(),
        )

    def check(self, i: int, bands: Bands) -> HazardsCheck | None:
        if not self._testable or i not in self._directions:
            return None
        fails = self._fails(test := self._test(self._places(i)))
        stratify = self._stratifier(i) if fails else None
        return HazardsCheck(**dict(test), fails=fails, stratify=stratify, drift=self._drift(i, bands))

    def warnings(self, request: FitRequest) -> Iterator[Notice]:
        for i in self._directions if self._testable else ():
            if self._fails(test := self._test(self._places(i))):
                column = self._stratifier(i)
                advice = (
                    f"To give each value a hazard of its own, move {quoted(column)} to 'strata'."
                    if column
                    else "To see its early effect alone, censor follow-up sooner with 'until'."
                )
                message = (
                    f"The effect of {quoted(self.model.terms[i].name)} changes over follow-up (p = {test.p_value:.2g}),"
                    f" so its hazard ratio is an average over time, and risks that depend on it may be off. {advice}"
                )
                yield Notice(code="hazards-not-proportional", message=message)
