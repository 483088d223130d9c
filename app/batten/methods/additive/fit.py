"""Fitting an additive model, and what is to be said against the fit."""

from dataclasses import dataclass, replace

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.design.frame.model_frame import Observations
from batten.design.frame.variation import warn_of_constants
from batten.design.terms.knots import ascending
from batten.errors import listed
from batten.inference.diagnostics import ResidualChecks
from batten.inference.residuals import Axis, Residuals
from batten.methods.additive.conditioning import categories_of, curves_of
from batten.methods.additive.model import AdditiveModel, TermsFit
from batten.methods.additive.noise.checks import ChecksUnderNoise, NoiseAllowance
from batten.methods.additive.request import StepwiseSpec
from batten.methods.additive.result import Stepwise
from batten.methods.additive.stepwise import select_terms
from batten.methods.additive.terms.checks import TermChecks
from batten.methods.additive.terms.nesting import overlap_advice
from batten.methods.curves import FittedCurve
from batten.models.term_predictors import TermsPredictor


@dataclass
class FittedAdditive(FittedCurve):
    """`chosen` is the fit of those of the `model`'s terms that any `stepwise` selection kept. Its
    covariance is the textbook's, for the `model`'s weights; `allowance` has any other that the bands take."""

    predictor: TermsPredictor
    model: AdditiveModel
    chosen: TermsFit
    stepwise: Stepwise | None
    allowance: NoiseAllowance | None = None

    @cached_property
    def own_checks(self) -> TermChecks:
        return TermChecks(self.model, self.chosen, self.bands(self.frame.family), self.eta)

    @cached_property
    def checks(self) -> TermChecks:
        if self.allowance is None:
            return self.own_checks
        fit = replace(self.chosen, linear=replace(self.chosen.linear, root=self.allowance.root))
        return ChecksUnderNoise(
            self.model, fit, self.bands(self.frame.family), self.eta, self.own_checks, self.allowance
        )

    @cached_property
    def eta(self) -> Floats:
        return self.model.eta(self.chosen)

    @property
    def restricted_df(self) -> float:
        return self.df if self.chosen.parameters else 0.0

    @cached_property
    def aic(self) -> float:
        return self.aic_at(self.own_checks.eta, self.df) if self._found else self.model.information(self.chosen.score)

    @property
    def grouped_by(self) -> list[str]:
        return list(
            dict.fromkeys([*self.residuals.categories, *(one for spec in self.model.specs for one in spec.coded)])
        )

    def order_by(self, column: str) -> Ints | None:
        return axis.order if (axis := self.residuals.axes.get(column)) else None

    def _own_residuals(self) -> ResidualChecks:
        checks, subsample, terms = self.own_checks, self.model.subsample, self.predictor.terms
        table, leverage = subsample.table, checks.variances * checks.working[1]
        df = self.df * table.rows / self.rows.used
        axes = {s.column: Axis(table.numbers(s.column), ascending(table, s.column)[0]) for s in curves_of(terms)[:10]}
        categories = {name: one.codes(table) for name, one in list(categories_of(terms).items())[:10]}
        random = sum(self.chosen.df_of(i) for i in self.chosen.spans if self.model.terms[i].randoms) * df / self.df
        own = Residuals(subsample.likelihood, checks.eta, leverage, checks.bands.sigma, df, random_df=random)
        return ResidualChecks(own, axes, categories)

    @property
    def _undetermined(self) -> str:
        return "repeats an earlier term, or lies where there are too few rows"

    def _examine(self) -> None:
        self._examine_terms()
        super()._examine()

    def _examine_terms(self) -> None:
        model, fit, frame = self.model, self.chosen, self.frame
        constant = [i for i in fit.spans if model.constant[i]]
        warn_of_constants([model.terms[i].name for i in constant], frame)
        aliased = [i for i, span in fit.spans.items() if i not in constant and not fit.linear.kept[span].all()]
        if aliased:
            frame.warn(
                "collinear",
                f"The data do not determine all of {listed([model.terms[i].name for i in aliased])}: part of it "
                f"{self._undetermined}. That part is left out, and a "
                "prediction that depends on it is null." + overlap_advice(model, fit),
            )
        frame.warnings.extend(self.checks.warnings)


def warn_after_selection(frame: Observations, plain: bool) -> None:
    doubt = "the p-values are too small and" if plain else "no p-value is given, and"
    frame.warn("after-selection", f"The terms were chosen on these same rows, so {doubt} the bands are too narrow.")


def fitted(model: AdditiveModel, chosen: TermsFit, steps: Stepwise | None = None) -> FittedAdditive:
    frame, linear = model.frame, chosen.linear
    spare = frame.rows.used - chosen.df
    fit = FittedAdditive(
        frame,
        model.predictor(chosen),
        linear.deviance,
        spare,
        model,
        chosen,
        steps,
        df=chosen.df,
        outcome=linear.outcome,
    )
    if fit.outcome is not None:
        frame.judge(fit.outcome, model.subsample.likelihood, fit.own_checks.eta)
        # A standard error of 100 on the link scale leaves the mean free over 170 orders of magnitude.
        if fit.own_checks.variances.max() * frame.family.dispersion > 100**2:
            frame.warn_separation()
    if not chosen.converged:
        frame.warn("not-converged", "The search for the smoothing parameters stopped before it converged.")
    return fit


def chosen_terms(model: AdditiveModel, stepwise: StepwiseSpec | None) -> tuple[TermsFit, Stepwise | None]:
    subset, steps = (tuple(range(len(model.terms))), None) if stepwise is None else select_terms(model, stepwise)
    return model.fit(subset), steps


def fit_independent(model: AdditiveModel, stepwise: StepwiseSpec | None = None) -> FittedAdditive:
    return fitted(model, *chosen_terms(model, stepwise))
