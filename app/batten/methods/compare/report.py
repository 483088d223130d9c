"""Ranking the fits of a comparison by their held-out deviance or log-likelihood."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from batten.arrays import Floats
from batten.errors import BattenError, distinct
from batten.methods.compare.class_scores import accuracy, brier, class_scores
from batten.methods.compare.fit import FittedComparison, HeldOutFit
from batten.methods.compare.request import CompareRequest
from batten.methods.compare.result import Baseline, Contestant, HeldOut, Measure, Ranking, Score
from batten.methods.compare.times import TimeForecasts
from batten.results.common import Problem
from batten.selection.scores import held_out_mean


def ranking(request: CompareRequest, fitted: FittedComparison) -> Ranking:
    frame, scored, outcomes, noise = fitted
    trials = {name: one for name, one in outcomes.items() if isinstance(one, HeldOutFit)}
    measure = _measure(trials.values())
    totals = {name: trial.forecasts.totals(scored, measure) for name, trial in trials.items()}
    order = sorted(totals, key=lambda name: float(np.nan_to_num(totals[name].sum(), nan=np.inf)))
    plain, least = trials[order[0]].null, totals[order[0]]
    sizes = plain.sizes(scored, measure)
    counts = [count for rows in plain.folds if (count := int(scored[rows].sum()))]

    def score(name: str, trial: HeldOutFit) -> Score:
        levels = trial.forecasts.response.levels
        return Score(
            rank=order.index(name) + 1,
            held_out=_summary(totals[name], sizes),
            difference=_summary(totals[name] - least, sizes),
            classes=class_scores(levels, *trial.forecasts.against_classes(scored), counts) if levels else None,
            concordance=trial.forecasts.concordance(scored) if isinstance(trial.forecasts, TimeForecasts) else None,
            df=trial.df,
            seconds=trial.seconds,
            warnings=[warning for warning in trial.warnings if warning not in frame.warnings],
        )

    fits = []
    for entry, (name, one) in zip(request.fits, outcomes.items(), strict=True):
        outcome: dict[str, Any] = (
            {"error": Problem.of(one)} if isinstance(one, BattenError) else {"score": score(name, one)}
        )
        fits.append(Contestant(name=name, method=entry.method, family=entry.request.family, **outcome))
    base = plain.totals(scored, measure)
    null = Baseline(**dict(_summary(base, sizes)), difference=_summary(base - least, sizes))
    if plain.response.levels:
        null.brier, null.accuracy = (of(*plain.against_classes(scored)) for of in (brier, accuracy))
    common: dict[str, Any] = {"family": frame.family, "event": frame.event, "warnings": distinct(frame.warnings)}
    common |= {"rows": frame.rows, "noise": noise, "folds": len(sizes), "measure": measure}
    return Ranking(**common, best=order[0], null=null, fits=fits)


def _measure(trials: Iterable[HeldOutFit]) -> Measure:
    """Deviances can be compared only within one family, and then not under different values of its parameters."""
    families = [trial.forecasts.response.rows.family for trial in trials]
    return "log-likelihood" if len({one.name for one in families}) > 1 or families[0].parameters else "deviance"


def _summary(totals: Floats, sizes: Floats) -> HeldOut:
    mean, se = held_out_mean(totals[:, None], sizes)
    return HeldOut(mean=mean[0], se=se[0], folds=(totals / sizes).tolist())
