"""Stepwise selection of whole terms, as R's `step` does it."""

from typing import Literal

from batten.methods.additive.model import AdditiveModel, TermSubset
from batten.methods.additive.request import StepwiseSpec
from batten.methods.additive.result import Move, Step, Stepwise
from batten.progress import advance


def select_terms(model: AdditiveModel, spec: StepwiseSpec) -> tuple[TermSubset, Stepwise]:
    everything = tuple(range(len(model.terms)))

    def move(action: Literal["start", "add", "drop"], term: int | None, subset: TermSubset) -> tuple[Move, TermSubset]:
        score, name = model.score(subset), None if term is None else model.terms[term].name
        value = model.information(score, spec.select)
        return Move(action=action, term=name, df=score.df, deviance=score.deviance, value=value), subset

    steps = []
    taken, subset = move("start", None, () if spec.direction == "forward" else everything)
    while True:
        advance(0.2)
        options = []
        if spec.direction != "forward":
            options += [
                move("drop", i, tuple(j for j in subset if j != i)) for i in subset if model.removable(i, subset)
            ]
        if spec.direction != "backward":
            ready = [i for i in everything if i not in subset and model.needs[i] <= set(subset)]
            options += [move("add", i, tuple(sorted([*subset, i]))) for i in ready]
        options.sort(key=lambda option: option[0].value or 0.0)
        steps.append(Step(**dict(taken), options=[option for option, _ in options]))
        # A term that adds nothing at all goes, so a drop need only tie.
        best = options[0][0] if options else None
        if best is None or not (best.value or 0.0) < (taken.value or 0.0) + (1e-7 if best.action == "drop" else -1e-6):
            return subset, Stepwise(direction=spec.direction, select=spec.select, steps=steps)
        taken, subset = options[0]
