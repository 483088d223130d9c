"""The covariance of a fit of classes, when its rows come in subjects or its weights count no cases."""

from collections.abc import Iterator

import numpy as np

from batten.arrays import Floats, Ints
from batten.progress import checkpoint
from batten.solvers.additive.class_problem import ClassProblem
from batten.solvers.glm.columns import Columns, Dense
from batten.solvers.glm.penalised import PenalisedFit
from batten.threads import blocks

_BLOCK_CELLS = 2**21
# As in `solvers.noise.sandwich`. Each exact subject costs the cube of the coefficients, hence the budget.
_EXACT_SUBJECTS, _EXACT_BUDGET, _MATTERS, _ALONE = 200, 2e9, 0.02, 0.9


def subject_scores(columns: Columns, slopes: Floats, subjects: Ints) -> Iterator[tuple[slice, Floats]]:
    """For some subjects at a time, the sums of `slopes` times columns: subjects × links × columns."""
    order, bounds = np.argsort(subjects, kind="stable"), np.cumsum([0, *np.bincount(subjects)])
    for some in blocks(len(bounds) - 1, max(_BLOCK_CELLS // (len(slopes) * columns.shape[0]), 1)):
        checkpoint()
        rows, starts = order[bounds[some.start] : bounds[some.stop]], bounds[some] - bounds[some.start]
        x = columns.on(rows).matrix()
        yield some, np.array([np.add.reduceat(x * own[rows], starts, axis=1) for own in slopes]).transpose(2, 0, 1)


def class_jackknife(problem: ClassProblem, trial: PenalisedFit, subjects: Ints) -> Floats:
    """From one Newton step towards the fit without each subject, in the problem's own coordinates. Where one subject
    alone determines something, its absence shows nothing, and the variance is the fit's own."""
    rows, columns, root = problem.likelihood, problem.columns, trial.root @ problem.lift
    link, sizes = rows.predictors(columns, trial.point.b @ problem.lift), np.bincount(subjects)
    leverage = np.bincount(subjects, problem.leverages(trial).sum(axis=0))
    exact = np.argsort(-leverage * (sizes > 1), kind="stable")[:_EXACT_SUBJECTS][: int(_EXACT_BUDGET / len(root) ** 3)]
    exact = exact[(sizes[exact] > 1) & (leverage[exact] > _MATTERS)]
    # The others' leverage is taken as spread evenly over the directions that their rows can move.
    spanned = np.minimum(sizes * rows.repeats(2)[1], len(root))
    squares, unseen, total = np.zeros_like(trial.root), np.zeros_like(trial.root), np.zeros(len(root))
    for some, scores in subject_scores(columns, rows.slopes(link), subjects):
        plain = rows.gathered(scores) @ root.T
        shifts = plain / (1 - np.minimum(leverage / spanned, _ALONE))[some, None]
        for subject in exact[(exact >= some.start) & (exact < some.stop)].tolist():
            own, place = np.flatnonzero(subjects == subject), subject - some.start
            gram = rows.take(own).information(Dense(columns.on(own).matrix()), link[:, own])
            shares, directions = np.linalg.eigh(root @ gram @ root.T)
            alone = shares > _ALONE
            shifts[place] = directions @ (plain[place] @ directions / np.where(alone, np.inf, 1 - shares))
            unseen += directions[:, alone] @ directions[:, alone].T
        squares, total = squares + shifts.T @ shifts, total + shifts.sum(axis=0)
    middle = (1 - 1 / len(sizes)) * (squares - np.outer(total, total) / len(sizes)) + unseen
    return np.asarray(trial.root.T @ middle @ trial.root)
