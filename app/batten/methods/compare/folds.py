"""The folds on which fits are scored, and those by which they tune themselves."""

from collections.abc import Sequence

import numpy as np

from batten.arrays import Flags, Ints
from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame
from batten.design.frame.noise_spec import CorrelationSpec, SubjectSpec
from batten.methods.choosing.dependence import INDEPENDENT, Dependence
from batten.methods.choosing.evidence import find_dependence
from batten.methods.compare.request import CompareRequest, Entry
from batten.methods.list_request import ListRequest


def scoring_folds(
    request: CompareRequest, frame: ModelFrame, predictors: Sequence[str]
) -> tuple[Dependence, list[Ints]]:
    """What `auto` found is given up if it would leave most rows with a level that no fit has seen."""
    dependence = INDEPENDENT if request.cv.columns else find_dependence(request, frame, predictors, request.cv)
    folds = dependence.folds(request.cv, frame)
    labelled = (name for name in predictors if name in frame.table.labels)
    if (
        dependence
        and not request.noise.columns
        and any(confined(frame.table, name, folds).mean() > 0.5 for name in labelled)
    ):
        return INDEPENDENT, INDEPENDENT.folds(request.cv, frame)
    return dependence, folds


def confined(table: Table, name: str, folds: list[Ints]) -> Flags:
    """The rows whose label in this column occurs in one fold only."""
    if name not in table.labels:
        return np.zeros(table.rows, bool)
    codes = table.labels[name].codes + 1
    return np.asarray(np.bincount(np.concatenate([np.unique(codes[rows]) for rows in folds]))[codes] == 1)


def tuned_under(dependence: Dependence, entry: Entry, table: Table) -> Entry:
    """A fit that tunes itself is told what all the rows showed, which the rows of a fold might not. A curve is not,
    since naming a part would change it; nor is a column named that would drop rows."""
    own, name = entry.request, dependence.column
    if not isinstance(own, ListRequest) or name is None or own.noise.columns or table.missing_count(name):
        return entry
    if not dependence.alike:
        return entry.model_copy(update={"request": own.keeping_together(name)})
    part = {"subject": SubjectSpec(column=name)} if dependence.subject else {"correlation": CorrelationSpec(along=name)}
    noise = own.noise.model_copy(update={"subject": "none", "correlation": "none"} | part)
    return entry.model_copy(update={"request": own.model_copy(update={"noise": noise})})
