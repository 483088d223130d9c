"""What to refuse and what to warn of on a path."""

import numpy as np

from batten import limits
from batten.design.frame.model_frame import Observations
from batten.design.frame.variation import require_varying_predictor, warn_of_constants
from batten.design.matrix import Design
from batten.design.terms.columns import Indicators
from batten.errors import DataError, counted, quoted
from batten.families.classes import Classes
from batten.solvers.path.problem import PathProblem
from batten.solvers.path.solver import PathSolver, Solution

CONVERGED = 1e-6


def inspect_columns(design: Design, problem: PathProblem, solver: PathSolver, frame: Observations) -> None:
    names, sd, settings = design.names, solver.scaling.sd, problem.settings
    if not np.isfinite(sd).all() or sd.max() > limits.MAGNITUDE:
        name = names[int(np.argmax(np.nan_to_num(sd, nan=np.inf)))]
        raise DataError(f"The values of {quoted(name)} are too large to fit. Rescale it, or use the kind 'bspline'.")
    if frame.family.censored and not sd.any():
        raise DataError("No predictor differs among the rows that are at risk together, so there is nothing to fit.")
    require_varying_predictor(bool(sd.any()))
    if solver.null.separated:
        raise DataError("The terms that have no penalty separate the response on their own, so there is no path.")
    if solver.steepest == 0:
        how = " in the direction that 'signs' allows" if settings.signs is not None else ""
        which = "penalised " if len(solver.null.index) else ""
        raise DataError(
            f"No {which}predictor has any correlation with the response{how}, "
            f"so every {which}coefficient is 0 at every λ."
        )
    constant = [names[j] for j in np.flatnonzero(sd == 0)]
    constant += [term.name for term in design.terms if isinstance(term, Indicators) and not term.names]
    warn_of_constants(constant, frame, "of a risk set" if frame.family.censored else "used")
    if (settings.alpha == 1 or settings.q < 1 or settings.groups is not None) and (twins := problem.twins(solver)):
        message = (
            f"{quoted(names[twins[0]])} and {quoted(names[twins[1]])} are the same up to their units, so which of "
            "them is kept says nothing of the data. Leave one out, or use the elastic net."
        )
        frame.warn("collinear", message)


def _monotone(problem: PathProblem, chosen: Solution) -> bool:
    """Whether some chosen column has every event at its one extreme, as a level with no events has. Only the penalty
    then bounds its coefficient."""
    events = problem.likelihood.y > 0
    columns = (problem.columns[j] for j in chosen.index)
    return any(np.ptp(x) and not np.ptp(x[events]) and x[events][0] in (x.min(), x.max()) for x in columns)


def inspect_solutions(
    problem: PathProblem,
    solver: PathSolver,
    solutions: list[Solution],
    chosen: Solution,
    folds: float,
    frame: Observations,
) -> None:
    """`folds` is the worst optimality in the cross-validation."""
    p, n = problem.columns.shape
    # A relaxed path is all but unpenalised throughout, so its far end says nothing about the chosen model.
    separated = any(one.separated for one in [chosen, *(solutions if problem.settings.relax == 1 else [])])
    # With more columns than half the rows even noise can be split, so a split says nothing about the data.
    if frame.family.binary and 2 * p < n and not separated:
        eta = np.concatenate([link[0] for _, link in solver.links([chosen], problem.columns)])
        separated = problem.likelihood.splits(eta)
    if frame.family.censored and not separated:
        separated = _monotone(problem, chosen)
    if separated:
        frame.warn_separation()
    levels = len(frame.family.levels) - 1 if isinstance(frame.family, Classes) else solver.intercepts
    determined = (
        chosen.df > solver.full_df - 0.5 or problem.settings.signs is not None or problem.settings.step is not None
    )
    if chosen.lam == 0 and not determined and not frame.warned("collinear"):
        message = (
            f"The data determine only {chosen.df - levels:.0f} of the {solver.full_df - levels:,} coefficients, so at "
            "λ = 0 this is one of many fits that are equally good. Choose a λ above 0."
        )
        frame.warn("collinear", message)
    loose = {s.lam: s.optimality for s in [*solutions, chosen] if not s.optimality <= CONVERGED and not s.separated}
    if problem.settings.step is None and (loose or (not folds <= CONVERGED and not separated)):
        where = f"at {counted(len(loose), 'value')} of λ" if loose else "in a fold of the cross-validation"
        message = f"The optimality conditions are violated by up to {max([*loose.values(), folds]):.2g} of λ {where}."
        frame.warn("not-converged", message)
