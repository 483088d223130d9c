"""What `path` and `lars` both do once they have a solver and a grid."""

from dataclasses import dataclass

import numpy as np

from batten.arrays import Floats
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.new_rows import NewRows
from batten.design.matrix import Design
from batten.errors import Notice
from batten.methods.method import Fitted
from batten.methods.path.checks import inspect_solutions
from batten.methods.path.choice import by_value, cross_validate, lowest
from batten.methods.path.request import ChoiceRequest
from batten.methods.path.result import Chosen, CrossValidation, Distribution, PathFit, Prior, Rule
from batten.models.equation import Equation
from batten.models.predicting import predict
from batten.models.predictors import LinearPredictor
from batten.progress import reserve, stage
from batten.solvers.path.problem import PathProblem
from batten.solvers.path.solver import PathSolver, Solution


@dataclass(frozen=True)
class PathReport:
    """`own_grid` says that the λ are Batten's choice. `validated` is their cross-validation, if that is done."""

    request: ChoiceRequest
    rule: Rule
    sample: ModelFrame
    design: Design
    problem: PathProblem
    solver: PathSolver
    lambdas: Floats
    own_grid: bool = True
    validated: tuple[CrossValidation, float] | None = None

    def fitted(self, new: NewRows | None) -> Fitted:
        sample, solver, names, lambdas = self.sample, self.solver, self.design.names, self.lambdas
        with stage(reserve(1 / (1 + len(self.problem.folds) * (self.validated is None)))):
            solutions = solver.path(lambdas)
        df, deviance = (np.array([getattr(s, field) for s in solutions]) for field in ("df", "deviance"))
        scores = {name: sample.information(deviance, df, name) for name in ("aic", "bic")}
        cv, fold_optimality = None, 0.0
        if self.problem.folds:
            cv, fold_optimality = self.validated or cross_validate(self.design, self.problem, sample, lambdas)
        chosen = by_value(self.request, solver, solutions, sample.warnings) or self._best(solutions, scores, cv)
        inspect_solutions(self.problem, solver, solutions, chosen, fold_optimality, sample)

        used, slopes = solver.slopes(solutions)
        levels = np.array([solution.level for solution in solutions])
        first_order = self.problem.recipe.solver not in ("auto", "lars")
        result = PathFit(
            **sample.common(),
            lambda_max=solver.lambda_max,
            lambdas=lambdas.tolist(),
            intercepts=(levels - solver.scaling.centre[used] @ slopes).tolist(),
            coefficients=dict(zip([names[j] for j in used], slopes.tolist(), strict=True)),
            scales=dict(zip(names, solver.scaling.sd.tolist(), strict=True)),
            df=df.tolist(),
            deviance=deviance.tolist(),
            bounds=[solution.bound for solution in solutions],
            aic=scores["aic"].tolist(),
            bic=scores["bic"].tolist(),
            optimality=[solution.optimality for solution in solutions],
            iterations=[solution.iterations for solution in solutions] if first_order else None,
            cv=cv,
            chosen=self._describe(chosen),
        )
        coefficients = np.array(list(result.chosen.coefficients.values()))
        predictor = LinearPredictor(self.design.terms, chosen.level, solver.scaling.centre, coefficients)
        if new is not None:
            result.predictions = predict(Equation(predictor), new, self.request.family, result.warnings)
        return Fitted(result, Equation(predictor), df=chosen.df, glimpse=sample.glimpse)

    def _best(self, solutions: list[Solution], scores: dict[str, Floats], cv: CrossValidation | None) -> Solution:
        rule, lambdas = self.rule, self.lambdas
        chosen: Solution
        if cv is not None and rule.startswith("cv"):
            chosen = solutions[lambdas.tolist().index(cv.lambda_min if rule == "cv-min" else cv.lambda_1se)]
        else:
            chosen = solutions[lowest(scores[rule], lambdas)]
        full = chosen.df > 0.98 * np.count_nonzero(self.solver.scaling.sd) + 1 and self.own_grid
        if 0 < chosen.lam == lambdas.min() < lambdas.max() and not full:
            message = f"The rule {rule} chose the smallest λ of the grid, so a smaller λ may be better still."
            self.sample.warnings.append(Notice(code="at-boundary", message=message))
        return chosen

    def _describe(self, chosen: Solution) -> Chosen:
        names, scaling = self.design.names, self.solver.scaling
        slopes = np.zeros(len(names))
        slopes[chosen.index] = chosen.values / scaling.scale[chosen.index]
        return Chosen(
            by=self.rule,
            lambda_=chosen.lam,
            df=chosen.df,
            deviance=chosen.deviance,
            bound=chosen.bound,
            rss=chosen.deviance if self.request.family == "gaussian" else None,
            prior=self._prior(chosen),
            optimality=chosen.optimality,
            intercept=chosen.level - float(scaling.centre @ slopes),
            coefficients=dict(zip(names, slopes.tolist(), strict=True)),
        )

    def _prior(self, chosen: Solution) -> Prior | None:
        recipe, likelihood = self.problem.recipe, self.sample.likelihood
        if recipe.relax < 1 or recipe.variant != "lasso":
            return None
        spare = self.sample.rows.used - chosen.df
        variance = np.float64(chosen.deviance / spare if spare > 1e-6 else np.nan)
        sigma = np.sqrt(variance) if likelihood.family == "gaussian" else np.float64(1)
        distribution: Distribution = "laplace-normal" if recipe.alpha else "normal"
        if recipe.alpha == 1:
            distribution = "laplace"
        elif recipe.groups is not None:
            distribution = "group-laplace"
        elif recipe.q != 2:
            distribution = "exponential-power"
        return Prior(distribution=distribution, rate=chosen.lam * self.sample.total_weight / sigma**2, sigma=sigma)
