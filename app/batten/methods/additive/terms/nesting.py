"""Terms that lie within others, as a diet does within the animals that each have one."""

import numpy as np

from batten.arrays import Ints
from batten.data.table import Table
from batten.errors import listed, quoted
from batten.methods.additive.model import AdditiveModel, TermsFit

_INVOLVED = 1e-7


def unidentifiable(fit: TermsFit, i: int) -> bool:
    """Whether each column of term i is a combination of the other terms', whichever of them came first."""
    own = fit.linear.unknowable[:, fit.spans[i]]
    return 0 < own.shape[1] <= len(own) and bool(np.linalg.svd(own, compute_uv=False).min() > _INVOLVED)


def _holder(model: AdditiveModel, fit: TermsFit, i: int) -> str | None:
    """The column of a finer category that accounts for term i, if there is one."""
    void, terms = fit.linear.unknowable, model.terms
    shared = np.abs(void[:, fit.spans[i]].T @ void)
    for j, span in fit.spans.items():
        plain = len(terms[j].inputs) == 1 and terms[j].categories
        if plain and len(terms[j].names) > len(terms[i].names) and shared[:, span].max() > _INVOLVED:
            return terms[j].inputs[0]
    return None


def overlap_advice(model: AdditiveModel, fit: TermsFit) -> str:
    """Sentences to end the warning `collinear` with."""
    lost = [i for i in fit.spans if not model.constant[i] and unidentifiable(fit, i)]
    if not lost:
        return ""
    names = listed([model.terms[i].name for i in lost])
    advice = f" There is no p-value for {names}, which cannot be told apart from the other terms."
    if holder := next(filter(None, (_holder(model, fit, i) for i in lost)), None):
        advice += f" To get one, give {quoted(holder)} the kind 'random'."
    return advice


def _steady_within(table: Table, column: str, codes: Ints) -> bool:
    values = table.labels[column].codes if column in table.labels else table.numbers(column)
    each = np.empty(codes.max() + 1, values.dtype)
    each[codes] = values
    return bool((each[codes] == values).all())


def between_df(model: AdditiveModel, fit: TermsFit) -> dict[int, float]:
    """The residual df of each term that varies only between the levels of a random intercept: those levels, less the
    df of all such terms (Pinheiro and Bates 2000, 2.4.2). However many rows a level has, it is one witness to them."""
    table, found = model.subsample.table, dict[int, float]()
    fixed = {i: model.terms[i] for i in fit.spans if not model.terms[i].randoms}
    for random in (one for i in fit.spans for one in model.terms[i].randoms if one.slope is None):
        codes = random.codes(table)
        outer = [i for i, term in fixed.items() if all(_steady_within(table, name, codes) for name in term.inputs)]
        spare = max(len(random.group.levels) - 1 - sum(map(fit.df_of, outer)), 1.0)
        found |= {i: min(spare, found.get(i, spare)) for i in outer}
    return found
