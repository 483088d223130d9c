"""Rao's score test of proportional odds, against slopes that differ between the cuts (Peterson and Harrell 1990)."""

from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np
from scipy import linalg, special

from batten.arrays import Floats, Ints
from batten.solvers.additive.class_likelihoods import CountedGrades
from batten.solvers.additive.class_problem import ClassProblem
from batten.solvers.additive.class_sandwich import subject_scores
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.compact import join
from batten.solvers.glm.gram_form import inverse_root
from batten.solvers.glm.penalised import PenalisedFit


class Departure(NamedTuple):
    """`shift` is how much of a row's probability would move to other classes, on average, after one step towards the
    fit that lets the slopes differ. What chance alone would move is taken out."""

    statistic: float
    df: int
    shift: float


class OddsScores:
    """Each of the `tested` columns gains a slope for each contrast between the cuts. The information is the expected
    one. With `subjects`, a statistic is divided by its mean design effect (Rao and Scott 1981)."""

    def __init__(self, problem: ClassProblem, trial: PenalisedFit, tested: Floats, subjects: Ints | None) -> None:
        rows, x, lift = cast(CountedGrades, problem.likelihood), problem.columns, problem.lift
        self._rows, self._x, self._tested = rows, x, tested
        self._link = rows.predictors(x, trial.point.b @ lift)
        self._contrasts, slopes = linalg.helmert(len(self._link)), rows.slopes(self._link)
        expected = replace(rows, counts=rows.w * rows.family.chances(self._link))
        gram = lift @ expected.information(x, self._link) @ lift.T
        root = inverse_root(gram + np.diag(trial.penalties.sum(axis=0))) @ lift
        own, shared = self._informations(expected)
        self._taken_up = shared @ root.T @ root
        self._information, self._sizes = own - self._taken_up @ shared.T, np.sqrt(np.diag(own)).clip(min=1e-150)
        self._score = (tested @ slopes.T @ self._contrasts.T).ravel()
        self._scatter = self._information if subjects is None else self._scatter_of(slopes, subjects)

    def _informations(self, rows: CountedGrades) -> tuple[Floats, Floats]:
        """Of the added slopes, and between those and the fit's coefficients."""
        (w, gaps), z, p = rows.curvatures(self._link), self._tested, self._x.shape[0]
        both, links = join([self._x, Dense(z)]), np.eye(len(w))
        own, shared = np.zeros(()), np.zeros(())
        for way, weights in zip([*links, *np.diff(links, axis=0)], [*w, *gaps], strict=True):
            cross, contrast = both.cross(weights)[p:], self._contrasts @ way
            own = own + np.kron(cross[:, p:], np.outer(contrast, contrast))
            shared = shared + np.kron(rows.gathered(way[:, None] * cross[:, None, :p]), contrast[:, None])
        return own, shared

    def _scatter_of(self, slopes: Floats, subjects: Ints) -> Floats:
        p, total = self._x.shape[0], np.zeros_like(self._information)
        for _, scores in subject_scores(join([self._x, Dense(self._tested)]), slopes, subjects):
            own = (scores[..., p:].swapaxes(1, 2) @ self._contrasts.T).reshape(len(scores), -1)
            own -= self._rows.gathered(scores[..., :p]) @ self._taken_up.T
            total += own.T @ own
        return total

    def departure(self, columns: Ints) -> Departure:
        """Of some of the tested columns."""
        places = np.arange(len(self._score)).reshape(len(self._tested), -1)[columns].ravel()
        block, sizes = np.ix_(places, places), self._sizes[places]
        strengths, directions = np.linalg.eigh(self._information[block] / sizes / sizes[:, None])
        root = (directions[:, strengths > 1e-9] / np.sqrt(strengths[strengths > 1e-9])).T / sizes
        z, design_effect = root @ self._score[places], ((root @ self._scatter[block]) * root).sum() / max(len(root), 1)
        step = z @ root
        moved = self._rows.predictors(self._x, -step @ self._taken_up[places])
        moved += (step.reshape(len(columns), -1) @ self._contrasts).T @ self._tested[columns]
        above = special.expit(self._link + moved) - special.expit(self._link)
        shifts = np.abs(np.diff(above, axis=0, prepend=0, append=0)).sum(axis=0) / 2
        statistic = float(z @ z / design_effect) if len(z) else np.nan
        beyond_chance = np.sqrt(1 - len(z) / statistic) if statistic > len(z) else 0.0
        return Departure(statistic, len(z), float(beyond_chance * np.average(shifts, weights=self._rows.w)))
