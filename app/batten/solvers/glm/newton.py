"""Penalised IRLS on a design matrix: Newton's method for deviance + Σ sⱼ bⱼ²."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats
from batten.solvers.glm.deviance_sums import Expansion, SummedLoss
from batten.solvers.glm.gram_form import inverse_root as inverse_root
from batten.solvers.glm.irls import IrlsOutcome, Iterate, irls


class Optimum(NamedTuple):
    """`root` is the `inverse_root` of X'WX + S, and `step` the last that was worked out."""

    outcome: IrlsOutcome
    point: Expansion
    root: Floats
    step: Floats


def penalised_irls(
    loss: SummedLoss,
    s: Floats,
    settled: Callable[[Floats], bool],
    constraints: Floats | None = None,
    onward: Callable[[Floats, Floats, Floats], Floats] | None = None,
) -> Optimum:
    """From where the loss stands, until it has `settled` for the next step, whose size is known before the pass that
    would take it. Each column of `constraints`, times b, is kept at 0 or more. `onward` may find a better end for a
    step, from its root, its end and itself."""
    root, step, steps = np.empty(0), np.empty(0), 0

    def solve(now: Iterate, gradient: Floats, gram: Floats) -> Iterate | None:
        nonlocal root, step, steps
        steps += 1
        # With fixed weights, a second step only refines the first.
        if steps > 2 and not loss.weights_move:
            return None
        if steps == 1 or loss.weights_move:
            root = loss.form.root(gram, s)
        b = now.coefficients + loss.form.solve(root, gradient - s * now.coefficients)
        if constraints is not None:
            b += loss.form.push(root, b, constraints)
        step = b - now.coefficients
        if loss.weights_move and steps > 1 and settled(step):
            return None
        b = b if onward is None else onward(root, b, step)
        return Iterate(b, b)

    outcome = irls(loss, Iterate(loss.current.b, loss.current.b), solve, lambda b: float(s @ (b * b)))
    return Optimum(outcome, loss.at(outcome.iterate.coefficients), root, step)
