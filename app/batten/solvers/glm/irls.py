"""Iteratively reweighted least squares with step halving: the one loop behind every likelihood."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from batten.arrays import Floats
from batten.families.family import Family
from batten.progress import checkpoint

_ITERATIONS = 100
_HALVINGS = 60
_TOLERANCE = 1e-9


class IrlsLoss(Protocol):
    """A `Likelihood`, or something that stands for one. `floor` is the size below which its deviance is rounding."""

    @property
    def family(self) -> Family: ...

    @property
    def floor(self) -> float: ...

    def deviance(self, eta: Floats) -> float: ...

    def working(self, eta: Floats) -> tuple[Floats, Floats]: ...

    def distance(self, old: Floats, new: Floats) -> float: ...


class Iterate(NamedTuple):
    """`coefficients` is anything linear in `eta` from which the penalty can be computed."""

    coefficients: Floats
    eta: Floats


class IrlsStep(NamedTuple):
    deviance: float
    objective: float
    halvings: int
    change: float


@dataclass(frozen=True)
class IrlsOutcome:
    iterate: Iterate
    trace: list[IrlsStep]
    status: Literal["converged", "separation", "not-converged"]


def irls(
    likelihood: IrlsLoss,
    start: Iterate,
    solve: Callable[[Iterate, Floats, Floats], Iterate | None],
    penalty: Callable[[Floats], float] = lambda _: 0.0,
) -> IrlsOutcome:
    """Minimises deviance + penalty.

    `solve(current, r, w)` returns the minimiser of Σ w (current.eta + r - eta)² + penalty, or None if it can tell
    that `current` is optimal. Otherwise the loop ends when eta moves by less than 1e-9. If eta keeps moving while
    the objective stands still, the optimum is at infinity: that is separation.
    """
    current = start
    objective = likelihood.deviance(start.eta) + penalty(start.coefficients)
    trace: list[IrlsStep] = []
    stalls = 0
    for _ in range(_ITERATIONS):
        checkpoint()
        proposal = solve(current, *likelihood.working(current.eta))
        if proposal is None:
            return IrlsOutcome(current, trace, "converged")
        noise = 1e-12 * (abs(objective) + likelihood.floor)
        for halvings in range(_HALVINGS):  # noqa: B007
            deviance = likelihood.deviance(proposal.eta)
            reached = deviance + penalty(proposal.coefficients)
            if reached <= objective + noise:
                break
            proposal = Iterate(*((old + new) / 2 for old, new in zip(current, proposal, strict=True)))
        else:
            break
        change = likelihood.distance(current.eta, proposal.eta)
        stalled = objective - reached <= 10 * noise and bool(trace) and change >= trace[-1].change / 2
        stalls = stalls + 1 if stalled else 0
        trace.append(IrlsStep(deviance, reached, halvings, change))
        current, objective = proposal, reached
        if change < _TOLERANCE and not likelihood.family.least_squares:
            return IrlsOutcome(current, trace, "converged")
        if stalls == 2:
            return IrlsOutcome(current, trace, "separation" if change > 0.01 else "converged")
    return IrlsOutcome(current, trace, "not-converged")
