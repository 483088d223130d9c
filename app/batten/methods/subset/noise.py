"""What a subset search takes from the noise: its folds, its default rule, and the scale of its criteria and tests."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame
from batten.methods.choosing.dependence import INDEPENDENT, Dependence
from batten.methods.choosing.dispersion import CriterionScale, criterion_scale, well_chosen
from batten.methods.choosing.evidence import find_dependence, warn_if_unheeded
from batten.methods.subset.request import SubsetRequest
from batten.methods.subset.terms import CandidateTerms
from batten.solvers.subset.models import SubsetModel
from batten.solvers.subset.steps import TermMove


def plan_search(request: SubsetRequest, table: Table, frame: ModelFrame) -> tuple[SubsetRequest, Dependence]:
    """Where rows depend on each other, a request that gave no rule gets one that allows for it."""
    dependence, by_default = INDEPENDENT, request.select is None and request.size is None
    if (request.validates or by_default) and not request.own_folds:
        dependence = find_dependence(request, frame, request.predictors(table), request.folding)
    if dependence and by_default:
        request = request.model_copy(update={"select": "cv-min"})
    warn_if_unheeded(request, frame, request.rule)
    return request, dependence


def search_scale(
    request: SubsetRequest,
    frame: ModelFrame,
    candidates: CandidateTerms,
    matrix: Floats,
    null: SubsetModel,
    found: dict[tuple[int, ...], tuple[int, float]],
    full: SubsetModel | None,
) -> CriterionScale:
    """`found` has the df and deviance of the search's subsets."""

    def ample() -> tuple[Floats, float]:
        n, model = frame.rows.used, full
        if model is None or 2 * model.df > n:
            # The best of p useless columns lowers the deviance by about 2 log p.
            df, deviance = np.array(list(found.values())).T
            terms = list(found)[well_chosen(deviance, df, n, 2 + 2 * np.log(len(candidates.columns)))]
            model = null.add(*terms)
        return candidates.link(model, matrix), model.df

    return criterion_scale(request, frame, ample)


def scaled_steps(steps: Sequence[TermMove], factor: float) -> list[TermMove]:
    """The likelihood-ratio tests of a quasi-likelihood."""
    return [
        step._replace(
            z=step.z / factor**0.5,
            f=step.f / factor,
            p_value=float(special.chdtrc(step.df, step.f * step.df / factor)),
        )
        if factor != 1
        else step
        for step in steps
    ]
