"""Where a search for the noise stands: what it has found, and the fits under that."""

from dataclasses import replace

import numpy as np

from batten.caching import cached_property
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.request import FitRequest
from batten.errors import DataError
from batten.inference.diagnostics import ResidualChecks
from batten.inference.noise.row_noise import RowNoise
from batten.methods.curves import FittedCurve
from batten.methods.noise.generalised import GeneralisedFit
from batten.methods.noise.pilot import Pilot
from batten.progress import advance
from batten.solvers.glm.gram_form import UNEVEN
from batten.solvers.noise.dependence import DependenceSearch
from batten.solvers.noise.whitening import Correlation

# Twice the gain in log restricted likelihood that counts as evidence.
_FOR_NUGGET = 1.5


class NoiseSearch:
    """It leaves the `noise`, and the pilot's fit under it: `generalised` if the rows depend on each other, and
    otherwise `independent`. Until there is a reason for another, that is the `textbook` fit, which is a pilot if it is
    `free`. It is `patterned` if what passed for a series is the curve's own detail.

    A generalised fit learns from the differences within a subject, or between neighbours. Where those tell another
    story than the rows as they lie, it leaves them. Then the curve is the `marginal` one, fitted as if to independent
    rows with the same df, and the noise is what lies about that.
    """

    def __init__(self, pilot: Pilot, frame: ModelFrame, request: FitRequest) -> None:
        self.pilot, self.frame, self.request, self.spec = pilot, frame, request, request.noise
        self.noise, self.independent, self.free = RowNoise(), self.textbook, pilot.chooses
        self.generalised: GeneralisedFit | None = None
        self.marginal: FittedCurve | None = None
        self.converged, self.patterned = True, False

    @cached_property
    def textbook(self) -> FittedCurve:
        return self.pilot.textbook(self.frame.given(self.frame.likelihood))

    def refit(self, **changes: object) -> None:
        advance(0.2)
        self.noise, self.free = replace(self.noise, **changes), True  # type: ignore[arg-type]
        weighted = self.noise.weighted(self.frame.likelihood)
        if not 0 < weighted.w.min() <= weighted.total_weight < np.inf:
            raise DataError(UNEVEN)
        self._let_go()
        self.independent = self.pilot.fit(self.frame.given(weighted))
        if self.estimated:
            squares = self.checks.residuals.raw**2 / self.repeats
            scale = self.noise.unit * squares.sum() / np.float64(self.independent.residual_df)
            self.noise = replace(self.noise, scale=float(scale))

    def _let_go(self) -> None:
        """Of the last fit, before the next is made. If someone else keeps it, its residuals can be made again."""
        vars(self).pop("ordered", None)
        vars(vars(self).pop("independent")).pop("residuals", None)
        if self.pilot.spares_textbook(self.frame):
            vars(self).pop("textbook", None)

    def back_to(self, noise: RowNoise, free: bool) -> None:
        """An earlier noise, of independent rows."""
        self.noise, self.free = noise, free
        if noise.found:
            self.refit()
        else:
            vars(self).pop("ordered", None)
            self.independent = self.textbook

    @property
    def estimated(self) -> bool:
        return self.frame.family.has_scale or self.noise.dispersed

    @cached_property
    def repeats(self) -> float:
        """How many like rows each stands for; 0 if they cannot show a dispersion. R's, asked for by name, takes 1."""
        own = self.frame.likelihood.take(slice(None, None, 1 + self.frame.rows.used // 50_000))
        if own.family.has_scale:
            return 1.0
        if (evidence := own.family.dispersion_evidence(own, np.full(len(own.y), own.mean))) is None:
            return 0.0
        return 1.0 if self.spec.dispersion == "estimated" else float(evidence[1].mean())

    @cached_property
    def ordered(self) -> ResidualChecks:
        return self.independent.residuals.in_table_order()

    def rescale(self) -> None:
        """From the residuals as they lie."""
        if self.estimated:
            residuals = replace(self.checks.residuals, whitened=None)
            long_run = 1.0 if self.noise.subjects else self.noise.dependence.long_run
            # A curve takes up more of a noise that moves slowly.
            squares = residuals.raw**2 / np.maximum(1 - residuals.leverage * long_run, 0.5)
            self.noise = replace(self.noise, scale=float(self.noise.unit * squares.mean() / self.repeats))

    def with_any_nugget(self, search: DependenceSearch, best: Correlation) -> Correlation:
        if not self.spec.takes_nugget:
            return best
        slower = search.with_nugget(best)
        return slower if self.spec.along or 2 * (search.value(best) - search.value(slower)) > _FOR_NUGGET else best

    def generalise(self, last: DependenceSearch | None = None) -> None:
        """One round: the dependence again, on the working model at the last fit, and the fit under it. The `last`
        search may have been under these same weights."""
        fit, noise = self.generalised, self.noise
        assert fit is not None
        advance(0.2)
        likelihood = noise.weighted(self.frame.likelihood)
        while (basis := self.pilot.resized(fit, self.frame)) is not fit.basis:
            start = GeneralisedFit.start(basis, likelihood, fit.eta, noise.arrangement)
            fit = start.on(start.rows, noise.dependence)
        if not (last and last.rows is fit.rows and likelihood.family.least_squares and len(fit.fit.penalties.free) < 2):
            last = None
        search = last or fit.search(fit.working_rows(likelihood, noise.arrangement), bool(self.spec.along))
        best = noise.dependence
        if noise.series is None:
            best = best if noise.pooled else search.with_share(best)
        elif best.nugget:
            best = search.with_nugget(best)
        else:
            best = best if last and not best.share else search.with_rho(best)
            best = best if noise.subjects else self.with_any_nugget(search, best)
        stepped = fit if last and best == fit.dependence else fit.on(search.rows, best)
        self.generalised, self.converged = stepped.converged(likelihood)
        if not self.converged:
            # Under a strong correlation the equations of a wrong mean may have no root.
            self.generalised = stepped.at(fit.fit.b)
        scale = noise.unit * self.generalised.scale / self.repeats if self.estimated else 1.0
        if noise.tempered and noise.subjects is None:
            r, w = likelihood.scoring(self.generalised.eta)
            true = noise.standardised(self.frame.likelihood).w / likelihood.w
            used, right = (noise.arrangement.whiten(r * np.sqrt(own), best) for own in (w, w * true))
            scale *= float((right @ right) / (used @ used))
        self.noise = replace(noise, dependence=best, scale=scale)
        if noise.subjects and noise.spread:
            self.rescale()

    @property
    def checks(self) -> ResidualChecks:
        """Of the pilot's residuals, under the noise so far."""
        residuals = self.ordered.residuals
        if self.marginal is not None:
            residuals = self.marginal.residuals.in_table_order().residuals
        elif (fit := self.generalised) is not None:
            residuals = replace(residuals, eta=fit.eta, leverage=fit.leverage, df=fit.fit.df)
        elif not self.noise.found:
            return self.ordered
        checks = self.noise.checks(replace(self.ordered, residuals=residuals), self.frame.likelihood)
        # A subject's own departures are part of the spread of a new observation.
        as_they_lie = self.noise.subjects is not None or self.marginal is not None
        return replace(checks, residuals=replace(checks.residuals, whitened=None)) if as_they_lie else checks
