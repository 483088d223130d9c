"""The report of a path."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from batten.arrays import Floats
from batten.methods.method import Report
from batten.methods.path.checks import CONVERGED
from batten.methods.path.figures import path_figures
from batten.methods.path.fit import FittedPath, information_along, linear_model
from batten.methods.path.penalties import GroupLasso, Lq
from batten.methods.path.request import PathRequest
from batten.methods.path.result import (
    Candidate,
    Chosen,
    CrossValidation,
    Distribution,
    PathFit,
    PenaltyGroup,
    Prior,
    SolverTrace,
)
from batten.methods.path.settings import groups_of
from batten.methods.path.stability import selection_shares
from batten.results.common import Figure
from batten.selection.rules import Validation
from batten.solvers.path.general.solver import GeneralPath
from batten.solvers.path.settings import PathSettings, Solver


def path_scores(fit: FittedPath) -> dict[str, Any]:
    """The fields of a `ScoredPath`, but for `chosen`."""
    solver, lambdas, solutions, cv = fit.path.solver, fit.path.lambdas, fit.solutions, fit.validation
    return {
        "lambda_max": solver.lambda_max,
        "lambdas": lambdas.tolist(),
        "scales": dict(zip(fit.path.design.names, solver.scaling.sd.tolist(), strict=True)),
        "df": [float(one.df) for one in solutions],
        "deviance": [float(one.deviance) for one in solutions],
        "bounds": [one.bound for one in solutions],
        "aic": information_along(fit.frame, solutions, "aic", fit.scale).tolist(),
        "bic": information_along(fit.frame, solutions, "bic", fit.scale).tolist(),
        "optimality": [one.optimality for one in solutions],
        "cv": cv and _cross_validation(cv, lambdas),
    }


def _cross_validation(cv: Validation, lambdas: Floats) -> CrossValidation:
    choices = {"lambda_min": lambdas[cv.lowest], "lambda_1se": lambdas[cv.one_se]}
    found = CrossValidation(**cv.summary, **choices, null_mean=cv.null)
    return found if cv.concordance is None else found.model_copy(update={"concordance": cv.concordance.tolist()})


def chosen_point(fit: FittedPath) -> dict[str, Any]:
    """The fields of a `ChosenPoint`."""
    numbers = {name: getattr(fit.chosen, name) for name in ("df", "deviance", "bound", "optimality")}
    return {"by": fit.rule, "lambda_": fit.chosen.lam} | numbers


class SolvedPathReport(Report):
    """What `path` and `lars` share."""

    fit: FittedPath

    def _fields(self) -> dict[str, Any]:
        fit, solutions, solver, names = self.fit, self.fit.solutions, self.fit.path.solver, self.fit.path.design.names
        used, slopes = solver.slopes(solutions)
        first_order = fit.path.problem.settings.solver not in ("auto", "lars")
        return path_scores(fit) | {
            "intercepts": (np.array([one.level for one in solutions]) - solver.scaling.centre[used] @ slopes).tolist(),
            "coefficients": dict(zip([names[j] for j in used], slopes.tolist(), strict=True)),
            "iterations": [one.iterations for one in solutions] if first_order else None,
            "chosen": self._chosen(),
        }

    def _chosen(self) -> Chosen:
        fit, model = self.fit, linear_model(self.fit.path, self.fit.chosen)
        return Chosen(
            **chosen_point(fit),
            rss=fit.deviance if fit.frame.family.least_squares else None,
            prior=self._prior(),
            intercept=model.level - float(model.centre @ model.slopes),
            coefficients=dict(zip(fit.path.design.names, model.slopes.tolist(), strict=True)),
        )

    def _prior(self) -> Prior | None:
        settings, frame, chosen = self.fit.path.problem.settings, self.fit.frame, self.fit.chosen
        if settings.relax < 1 or settings.variant != "lasso":
            return None
        spare = frame.rows.used - chosen.df
        variance = np.float64(chosen.deviance / spare if spare > 1e-6 else np.nan)
        sigma = np.sqrt(variance) if frame.family.has_scale else np.float64(1)
        distribution: Distribution = "laplace-normal" if settings.alpha else "normal"
        if settings.alpha == 1:
            distribution = "laplace"
        elif settings.groups is not None:
            distribution = "group-laplace"
        elif settings.q != 2:
            distribution = "exponential-power"
        return Prior(distribution=distribution, rate=chosen.lam * frame.totals[0] / sigma**2, sigma=sigma)

    def figures(self) -> dict[str, Figure]:
        return path_figures(self.result)


class PathReport(SolvedPathReport):
    schema: ClassVar[type[PathFit]] = PathFit
    request: PathRequest

    def _fields(self) -> dict[str, Any]:
        fit, request, path, fields = self.fit, self.request, self.fit.path, super()._fields()
        fields["chosen"] = fields["chosen"].model_copy(update=self._tuning(path.problem.settings))
        fields["candidates"] = [
            Candidate(
                **self._tuning(settings), lambda_=lambdas[cv.lowest], mean=cv.mean[cv.lowest], se=cv.se[cv.lowest]
            )
            for settings, lambdas, cv in fit.rivals
        ] or None
        if request.adaptive:
            assert isinstance(path.solver, GeneralPath)
            fields["factors"] = dict(zip(path.design.names, path.solver.factors.tolist(), strict=True))
        if isinstance(request.penalty, GroupLasso):
            fields["groups"] = [
                self._group(one, fields["coefficients"]) for one in groups_of(request.penalty, path.design)
            ]
        if request.stability is not None:
            fields["stability"] = selection_shares(
                request, fit.frame.subsample(), path.design, path.problem, fit.chosen.lam, fit.dependence
            )
        if request.trace and fit.chosen.lam < np.inf:
            fields["traces"] = list(map(self._trace, request.solvers if request.solver == "auto" else [request.solver]))
        return fields

    def _tuning(self, settings: PathSettings) -> dict[str, float | None]:
        q = (1.0 if settings.alpha else settings.q) if isinstance(self.request.penalty, Lq) else None
        return {"q": q, "relax": settings.relax if self.request.relax else None}

    def _group(self, terms: list[str], coefficients: dict[str, list[float]]) -> PenaltyGroup:
        path = self.fit.path
        sd = {path.design.names[j]: path.solver.scaling.sd[j] for term in terms for j in path.design.spans[term]}
        squares = ((np.array(coefficients[name]) * sd[name]) ** 2 for name in sd if name in coefficients)
        norms = np.sqrt(sum(squares, np.zeros(len(path.lambdas))))
        return PenaltyGroup(term_names=terms, columns=list(sd), norms=norms.tolist())

    def _trace(self, name: Solver) -> SolverTrace:
        problem = self.fit.path.problem
        runner = problem.following(replace(problem.settings, solver=name)).solver()
        assert isinstance(runner, GeneralPath)
        trace = runner.trace(self.fit.chosen.lam)
        return SolverTrace(solver=name, converged=trace.optimality[-1] <= CONVERGED, **trace._asdict())
