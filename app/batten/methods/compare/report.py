"""Ranking the fits of a comparison by their held-out deviance."""

from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.errors import BattenError, distinct
from batten.methods.compare.fit import FittedComparison, HeldOutFit
from batten.methods.compare.request import CompareRequest
from batten.methods.compare.result import Baseline, Contestant, HeldOut, Ranking, Score
from batten.results.common import Problem
from batten.selection.scores import fold_weights, held_out_mean


def ranking(request: CompareRequest, fitted: FittedComparison) -> Ranking:
    frame, held, outcomes, null_links, noise = fitted
    likelihood = frame.likelihood
    weights = fold_weights(held, likelihood)

    def deviances(links: Floats) -> Floats:
        each = likelihood.w * likelihood.unit_deviances(links)
        return np.array([each[rows].sum() for rows in held])

    def summary(totals: Floats) -> HeldOut:
        mean, se = held_out_mean(totals[:, None], weights)
        return HeldOut(mean=mean[0], se=se[0], folds=(totals / weights).tolist())

    totals = {name: deviances(trial.links) for name, trial in outcomes.items() if isinstance(trial, HeldOutFit)}
    order = sorted(totals, key=lambda name: float(np.nan_to_num(totals[name].sum(), nan=np.inf)))
    fits = []
    for entry, (name, outcome) in zip(request.fits, outcomes.items(), strict=True):
        fits.append(Contestant(name=name, method=entry.method))
        if isinstance(outcome, BattenError):
            fits[-1].error = Problem.of(outcome)
            continue
        fits[-1].score = Score(
            rank=order.index(name) + 1,
            held_out=summary(totals[name]),
            difference=summary(totals[name] - totals[order[0]]),
            df=outcome.df,
            seconds=outcome.seconds,
            warnings=[warning for warning in outcome.warnings if warning not in frame.warnings],
        )
    plain = deviances(null_links)
    null = Baseline(**dict(summary(plain)), difference=summary(plain - totals[order[0]]))
    common: dict[str, Any] = {"family": frame.family, "event": frame.event, "warnings": distinct(frame.warnings)}
    return Ranking(**common, rows=frame.rows, noise=noise, folds=len(held), best=order[0], null=null, fits=fits)
