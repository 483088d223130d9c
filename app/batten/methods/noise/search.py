"""Finding the noise about a curve: dispersion first, then subjects and a series, and the spread along with them."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from batten.caching import cached_property
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.request import FitRequest
from batten.errors import DataError
from batten.inference.diagnostics import ResidualChecks
from batten.inference.noise.row_noise import RowNoise
from batten.inference.noise.series import LEAST_RHO, ROWS_PER_DF, SUSPECT, Series, series_candidates
from batten.inference.noise.spread_search import MATTERS, learn_spread, uneven_parts
from batten.inference.noise.subjects import Subjects, likeliest_subjects, subject_candidates
from batten.methods.curves import FittedCurve
from batten.methods.noise.generalised import CurveBasis, GeneralisedFit
from batten.progress import advance
from batten.solvers.glm.gram_form import UNEVEN
from batten.solvers.noise.whitening import Correlation

# Twice the gain in log restricted likelihood that counts as evidence.
_FOR_SERIES, _FOR_SUBJECTS = 3.0, 8.0
_ROUNDS, _MANY_ROWS = 3, 50_000


class Pilot(ABC):
    """A method's fits that choose their own smoothness, if it has any to choose. The noise is read from these, so
    that it is the same whichever smoothness is asked for."""

    @abstractmethod
    def fit(self, frame: ModelFrame) -> FittedCurve:
        """To independent rows."""

    @abstractmethod
    def basis(self, frame: ModelFrame, df: float) -> CurveBasis | None:
        """One that can hold a fit of that df."""

    def resized(self, fit: GeneralisedFit, frame: ModelFrame) -> CurveBasis:
        """A basis that suits this fit better, or its own."""
        return fit.basis

    def shortfall(self, independent: FittedCurve, start: GeneralisedFit) -> float:
        """How much better the log restricted likelihood of independent rows is than the basis can show."""
        return 0.0


class NoiseSearch:
    """It leaves the `noise`, and the pilot's fit under it: `generalised` if the rows depend on each other, and
    otherwise `independent`. Until there is a reason for another, that is the `textbook` fit, which is a pilot if it is
    `free`."""

    def __init__(self, pilot: Pilot, frame: ModelFrame, request: FitRequest, textbook: FittedCurve, free: bool) -> None:
        self.pilot, self.frame, self.request, self.spec = pilot, frame, request, request.noise
        self.noise, self.independent, self._free = RowNoise(), textbook, free
        self.generalised: GeneralisedFit | None = None
        self.converged = True

    def run(self, survey: bool) -> "NoiseSearch":
        if survey:
            w = self.frame.likelihood.w
            self._refit(survey=True, unit=float(w @ w / w.sum()))
        elif not self.frame.family.has_scale and self.spec.dispersion != "fixed" and self._repeats:
            self._find_dispersion()
        if not self.independent.frame.warned("separation") and self.independent.noisy:
            self._find_dependence()
            self._find_spread()
        if not np.isfinite(self.noise.scale) and self.independent.residual_df > 0:
            raise DataError(UNEVEN)
        return self

    @property
    def _rough(self) -> bool:
        return self.independent.df > max(self.frame.rows.used / ROWS_PER_DF, 2.5)

    def _refit(self, **changes: object) -> None:
        advance(0.2)
        self.noise, self._free = replace(self.noise, **changes), True  # type: ignore[arg-type]
        weighted = self.noise.weighted(self.frame.likelihood)
        if not 0 < weighted.w.min() <= weighted.total_weight < np.inf:
            raise DataError(UNEVEN)
        self.independent = self.pilot.fit(self.frame.given(weighted))
        vars(self).pop("_ordered", None)
        if self._estimated:
            squares = self.checks.residuals.raw**2 / self._repeats
            scale = self.noise.unit * squares.sum() / np.float64(self.independent.residual_df)
            self.noise = replace(self.noise, scale=float(scale))

    @property
    def _estimated(self) -> bool:
        return self.frame.family.has_scale or self.noise.dispersed

    @cached_property
    def _repeats(self) -> float:
        """How many like rows each stands for; 0 if they cannot show a dispersion. R's, asked for by name, takes 1."""
        own = self.frame.likelihood.take(slice(None, None, 1 + self.frame.rows.used // 50_000))
        if own.family.has_scale:
            return 1.0
        if (evidence := own.family.dispersion_evidence(own, np.full(len(own.y), own.mean))) is None:
            return 0.0
        return 1.0 if self.spec.dispersion == "estimated" else float(evidence[1].mean())

    @cached_property
    def _ordered(self) -> ResidualChecks:
        return self.independent.residuals.in_table_order()

    def _find_dispersion(self) -> None:
        """From above: under too little dispersion the smoothness follows the clumps, and then hides them."""
        own, textbook, free = self.frame.likelihood, self.independent, self._free
        test, named = textbook.residuals.dispersion, self.spec.dispersion == "estimated"
        if not (named or self._rough or (test.p_value < 0.05 and test.size > 1.1)) or self.frame.rows.used < 4:
            return
        r, w = own.working(np.full(len(own.y), own.family.start(own)))
        self.noise = replace(self.noise, scale=max(float(w * r @ r) / len(r), 1e-6))
        for _ in range(8):
            self._refit(dispersed=True, unit=self.noise.scale)
            if not self.noise.scale > 1e-9 or abs(np.log(self.noise.scale / self.noise.unit)) < 0.05:
                break
        pilot = self._ordered
        test = replace(pilot, residuals=replace(pilot.residuals, likelihood=own, sigma=1.0)).dispersion
        if not (1e-9 < self.noise.scale < np.inf and (named or (test.p_value < 0.01 and self.noise.scale > 1.1))):
            self.noise, self.independent, self._free = RowNoise(), textbook, free
            del self._ordered

    @cached_property
    def _used(self) -> set[str]:
        return set(self.request.columns(self.frame.table))

    def _subjects(self) -> tuple[Subjects | None, bool]:
        """Any that there may be, and whether they are certain."""
        if (name := self.spec.subject_column) is not None:
            return Subjects.named(self.frame.table, name), True
        if self.spec.subject == "none" or not (
            candidates := subject_candidates(self.frame, self._used, self.request.predictors(self.frame.table))
        ):
            return None, False
        checks = self._ordered
        if (alike := likeliest_subjects(candidates, checks.residuals.raw)) is not None:
            return alike.subjects, self._free or not self._rough
        # A curve along a column that is fixed within each subject can pass through all their means.
        hidden = (
            one
            for one in candidates
            if self.independent.df > max(one.count / ROWS_PER_DF, 3)
            and any(one.fixes(x) for x, _ in checks.axes.values())
        )
        return min(hidden, key=lambda one: one.count, default=None), False

    def _series(self, subjects: Subjects | None) -> Series | None:
        """Without subjects, a series may run within each level of the model's own categories."""
        if self.spec.correlation == "none" or (self.noise.survey and subjects is None and not self.spec.along):
            return None
        frame, predictors = self.frame, self.request.predictors(self.frame.table)
        groupings = (
            [subjects]
            if subjects
            else [None, *(Subjects.of(frame.table, name) for name in self.independent.grouped_by[:4])]
        )
        if (name := self.spec.along) is not None:
            each = [Series.of(name, frame.table.numbers(name), one) for one in groupings]
            best = min(filter(None, each), key=lambda one: one.ties, default=None)
            return best or Series.named(name, frame.table.numbers(name), subjects)
        checks = self.independent.residuals
        # On many rows, the check that every fit has settles it for the columns that the curves run along.
        if (
            frame.rows.used > _MANY_ROWS
            and not any(groupings)
            and not self._rough
            and checks.serial.size < LEAST_RHO / 2
        ):
            predictors = [name for name in predictors if name not in checks.axes]
        orders = {name: self.independent.order_by(name) for name in predictors[:1]}
        for grouping in groupings:
            found = series_candidates(frame, predictors, self._used, grouping, orders)
            if found and not (grouping is None and len(groupings) > 1 and all(one.ties for one in found)):
                break
        else:
            found = found or series_candidates(frame, predictors, self._used, subjects, orders)
        if not found:
            return None
        e = self._ordered.residuals.raw
        tests = [one.lag_one(e, self.independent.df if len(predictors) == 1 else 2) for one in found]
        size, p_value = tests[k := int(np.argmin([p_value for _, p_value in tests]))]
        return found[k] if self._rough or (p_value < SUSPECT and size > LEAST_RHO) else None

    def _find_dependence(self) -> None:
        subjects, certain = self._subjects()
        pooled = subjects is not None and subjects.fixes(self.frame.likelihood.y)
        series = None if pooled else self._series(subjects)
        if subjects is None and series is None:
            return
        if not self._free:
            self._refit()
        basis, own = self.pilot.basis(self.frame, self.independent.df), self.frame.likelihood
        if basis is None:
            return
        noise = replace(self.noise, subjects=subjects, series=series, pooled=pooled)
        basis.n, basis.has_scale = subjects.count if subjects and pooled else basis.n, self._estimated
        start = GeneralisedFit.start(basis, noise.weighted(own), self._ordered.residuals.eta, noise.arrangement)
        search, best = start.search(named=bool(self.spec.along)), Correlation()
        least = search.value(best) - self.pilot.shortfall(self.independent, start)
        if subjects is not None and not pooled:
            best = search.with_share(best)
            if not (certain or 2 * (least - search.value(best)) > _FOR_SUBJECTS):
                self.spec = self.spec.model_copy(update={"subject": "none"})
                self._find_dependence()
                return
            least = search.value(best)
        if series is not None:
            both = search.with_rho(best)
            if self.spec.along or (2 * (least - search.value(both)) > _FOR_SERIES and both.rho > LEAST_RHO):
                best = both
            else:
                noise = replace(noise, series=None)
        if noise.dependent:
            self.noise, self.generalised = replace(noise, dependence=best), start.on(start.rows, best)
            self._generalise()

    def _generalise(self) -> None:
        """One round: the dependence again, on the working model at the last fit, and the fit under it."""
        fit, noise = self.generalised, self.noise
        assert fit is not None
        advance(0.2)
        likelihood = noise.weighted(self.frame.likelihood)
        while (basis := self.pilot.resized(fit, self.frame)) is not fit.basis:
            start = GeneralisedFit.start(basis, likelihood, fit.eta, noise.arrangement)
            fit = start.on(start.rows, noise.dependence)
        search = fit.search(fit.working_rows(likelihood, noise.arrangement), bool(self.spec.along))
        best = noise.dependence
        best = best if noise.pooled else search.with_rho(best) if noise.series else search.with_share(best)
        self.generalised, self.converged = fit.on(search.rows, best).converged(likelihood)
        scale = noise.unit * self.generalised.scale / self._repeats if self._estimated else 1.0
        if noise.tempered and not noise.pooled:
            r, w = likelihood.working(self.generalised.eta)
            true = noise.standardised(self.frame.likelihood).w / likelihood.w
            used, right = (noise.arrangement.whiten(r * np.sqrt(own), best) for own in (w, w * true))
            scale *= float((right @ right) / (used @ used))
        self.noise = replace(noise, dependence=best, scale=scale)

    @property
    def checks(self) -> ResidualChecks:
        """Of the pilot's residuals, under the noise so far."""
        residuals = self._ordered.residuals
        if (fit := self.generalised) is not None:
            residuals = replace(residuals, eta=fit.eta, leverage=fit.leverage, df=fit.fit.df)
        elif not self.noise.found:
            return self._ordered
        checks = self.noise.checks(replace(self._ordered, residuals=residuals), self.frame.likelihood)
        # A subject's own departures are part of the spread of a new observation.
        return replace(checks, residuals=replace(checks.residuals, whitened=None)) if self.noise.subjects else checks

    def _find_spread(self) -> None:
        named = self.spec.spread == "varying"
        if self.spec.spread == "constant" or not self._estimated:
            return
        if not (named or uneven_parts(self.checks if self.generalised else self.independent.residuals)):
            return
        if not (self._free or self.generalised):
            self._refit()
        for _ in range(_ROUNDS):
            checks = self.checks
            # Residuals that are mostly leverage say little of the noise.
            if not named and checks.residuals.df > self.frame.rows.used / 3:
                return
            if (spread := learn_spread(checks, self.frame.table, self.noise, named)) is None:
                return
            link = checks.residuals.likelihood.link(checks.residuals.eta)
            before, relative = self.noise.relative, spread.relative(self.frame.table, link)
            if (
                self.noise.spread is None
                and not named
                and np.ptp(np.quantile(np.log(relative), [0.025, 0.975])) < 2 * np.log(MATTERS)
            ):
                self.noise = replace(self.noise, even=True)
                return
            if self.generalised is None:
                self._refit(spread=spread, relative=relative)
            else:
                self.noise = replace(self.noise, spread=spread, relative=relative)
                self._generalise()
            if np.abs(np.log(relative / before)).mean() < 0.08:
                return
