"""Finding the noise about a curve: dispersion first, then subjects and a series, and the spread along with them."""

from copy import copy
from dataclasses import replace

import numpy as np

from batten.caching import cached_property
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.request import FitRequest
from batten.errors import DataError
from batten.inference.diagnostics import ResidualChecks
from batten.inference.noise.row_noise import RowNoise
from batten.inference.noise.series import LEAST_RHO
from batten.inference.noise.spread_search import MATTERS, learn_spread, uneven_parts
from batten.methods.curves import FittedCurve
from batten.methods.noise.generalised import GeneralisedFit
from batten.methods.noise.pilot import Pilot
from batten.methods.noise.suspects import Suspects, is_pattern, is_rough
from batten.progress import advance
from batten.solvers.glm.gram_form import UNEVEN
from batten.solvers.noise.whitening import Correlation

# Twice the gain in log restricted likelihood that counts as evidence.
_FOR_SERIES, _FOR_NUGGET, _FOR_SUBJECTS = 3.0, 1.5, 8.0
_ROUNDS = 3
# A generalised fit has left the rows if its deviance is this many times that of an ordinary one of the same df.
ASTRAY = 1.1


class NoiseSearch:
    """It leaves the `noise`, and the pilot's fit under it: `generalised` if the rows depend on each other, and
    otherwise `independent`. Until there is a reason for another, that is the `textbook` fit, which is a pilot if it is
    `free`.

    A generalised fit learns from the differences within a subject, or between neighbours. Where those tell another
    story than the rows as they lie, it leaves them. Then the curve is the `marginal` one, fitted as if to independent
    rows with the same df, and the noise is what lies about that.
    """

    def __init__(self, pilot: Pilot, frame: ModelFrame, request: FitRequest, textbook: FittedCurve, free: bool) -> None:
        self.pilot, self.frame, self.request, self.spec = pilot, frame, request, request.noise
        self.noise, self.independent, self._free = RowNoise(), textbook, free
        self.generalised: GeneralisedFit | None = None
        self.marginal: FittedCurve | None = None
        self.converged = True

    def run(self, survey: bool) -> "NoiseSearch":
        if survey:
            w = self.frame.likelihood.w
            self._refit(survey=True, unit=float(w @ w / w.sum()))
        elif not self.frame.family.has_scale and self.spec.dispersion != "fixed" and self._repeats:
            self._find_dispersion()
        if not self.independent.frame.warned("separation") and self.independent.noisy:
            self._find_dependence()
            self._keep_to_rows()
            self._find_spread()
            if self.noise.spread is not None and self._keep_to_rows():
                self._find_spread()
        if not np.isfinite(self.noise.scale) and self.independent.residual_df > 0:
            raise DataError(UNEVEN)
        return self

    def ignored_series(self) -> str | None:
        """The column of one that a rough fit has taken for detail, where no check of its residuals can find it."""
        if self.spec.correlation != "none" or self.noise.dependent or not (self._free and is_rough(self.independent)):
            return None
        other = copy(self)
        other.spec = self.spec.model_copy(update={"correlation": "auto"})
        other.request = self.request.model_copy(update={"noise": other.spec})
        if not self.independent.frame.warned("separation"):
            other._find_dependence(with_subjects=False)
        return other.noise.series.column if other.noise.series else None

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
        if not (named or is_rough(textbook) or (test.p_value < 0.05 and test.size > 1.1)) or self.frame.rows.used < 4:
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

    def _find_dependence(self, with_subjects: bool = True) -> None:
        suspects = Suspects(self.frame, self.request, self.independent)
        subjects, certain = suspects.subjects() if with_subjects else (None, False)
        pooled = subjects is not None and subjects.fixes(self.frame.likelihood.y)
        # Survey weights have a sandwich of their own, which knows of subjects but of no series.
        unsought = pooled or (self.noise.survey and subjects is None and not self.spec.along)
        series = None if unsought else suspects.series(subjects)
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
                self._find_dependence(with_subjects=False)
                return
            least = search.value(best)
        if series is not None:
            both = search.with_rho(best)
            likelier = 2 * (least - search.value(both)) > _FOR_SERIES and both.rho > LEAST_RHO
            if self.spec.along or (
                likelier and (subjects or not is_pattern(self._ordered.residuals, start.on(start.rows, both)))
            ):
                best = both
            else:
                noise = replace(noise, series=None)
        if noise.dependent:
            self.noise, self.generalised = replace(noise, dependence=best), start.on(start.rows, best)
            self._generalise()

    def _keep_to_rows(self) -> bool:
        """Whether the generalised fit has just been found astray."""
        fit, own = self.generalised, self.frame.likelihood
        if fit is None or self.marginal is not None or self.spec.pins or self.noise.pooled:
            return False
        # Along the curve's own x, neighbours tell the same story as the whole, unless weights come into it.
        noise = self.noise
        if noise.series and not (noise.subjects or noise.spread) and list(self._ordered.axes) == [noise.series.column]:
            return False
        views = [own, self.noise.standardised(own)] if self.noise.spread else [own]

        def astray(other: ResidualChecks) -> bool:
            return any(one.deviance(fit.eta) > ASTRAY * one.deviance(other.residuals.eta) for one in views)

        if self.independent.df >= fit.fit.df - 1e-6 and not astray(self._ordered):
            return False
        marginal = self.pilot.like(fit, self.frame.given(own))
        if marginal.frame.warned("separation") or not astray(marginal.residuals.in_table_order()):
            return False
        self.marginal, self.noise = marginal, replace(self.noise, spread=None, relative=1.0, marginal=True)
        self._rescale()
        return True

    def _rescale(self) -> None:
        """From the residuals as they lie."""
        if self._estimated:
            residuals = replace(self.checks.residuals, whitened=None)
            long_run = 1.0 if self.noise.subjects else self.noise.dependence.long_run
            # A curve takes up more of a noise that moves slowly.
            squares = residuals.raw**2 / np.maximum(1 - residuals.leverage * long_run, 0.5)
            self.noise = replace(self.noise, scale=float(self.noise.unit * squares.mean() / self._repeats))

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
        if noise.series is None:
            best = best if noise.pooled else search.with_share(best)
        elif best.nugget:
            best = search.with_nugget(best)
        else:
            best = search.with_rho(best)
            if noise.subjects is None and self.spec.takes_nugget:
                slower = search.with_nugget(best)
                best = (
                    slower if self.spec.along or 2 * (search.value(best) - search.value(slower)) > _FOR_NUGGET else best
                )
        self.generalised, self.converged = fit.on(search.rows, best).converged(likelihood)
        scale = noise.unit * self.generalised.scale / self._repeats if self._estimated else 1.0
        if noise.tempered and noise.subjects is None:
            r, w = likelihood.working(self.generalised.eta)
            true = noise.standardised(self.frame.likelihood).w / likelihood.w
            used, right = (noise.arrangement.whiten(r * np.sqrt(own), best) for own in (w, w * true))
            scale *= float((right @ right) / (used @ used))
        self.noise = replace(noise, dependence=best, scale=scale)
        if noise.subjects and noise.spread:
            self._rescale()

    @property
    def checks(self) -> ResidualChecks:
        """Of the pilot's residuals, under the noise so far."""
        residuals = self._ordered.residuals
        if self.marginal is not None:
            residuals = self.marginal.residuals.in_table_order().residuals
        elif (fit := self.generalised) is not None:
            residuals = replace(residuals, eta=fit.eta, leverage=fit.leverage, df=fit.fit.df)
        elif not self.noise.found:
            return self._ordered
        checks = self.noise.checks(replace(self._ordered, residuals=residuals), self.frame.likelihood)
        # A subject's own departures are part of the spread of a new observation.
        as_they_lie = self.noise.subjects is not None or self.marginal is not None
        return replace(checks, residuals=replace(checks.residuals, whitened=None)) if as_they_lie else checks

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
                (self._generalise if self.marginal is None else self._rescale)()
            if np.abs(np.log(relative / before)).mean() < 0.08:
                return
