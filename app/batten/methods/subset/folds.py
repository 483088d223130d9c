"""Cross-validation of a subset search, which is repeated on the training rows of each fold."""

from collections.abc import Sequence

import numpy as np

from batten.arrays import Floats, Ints
from batten.design.frame.model_frame import ModelFrame
from batten.errors import DataError, counted
from batten.methods.subset.terms import CandidateTerms
from batten.selection.rules import Validation, cross_validated
from batten.selection.scores import fold_weights
from batten.solvers.subset.search import Search, TimeLimit, search
from batten.threads import CORES, spread


def cross_validate_search(
    kind: Search,
    candidates: CandidateTerms,
    matrix: Floats,
    frame: ModelFrame,
    folds: Sequence[Ints],
    largest: int,
    clock: TimeLimit,
) -> tuple[Validation, bool]:
    """Also says whether every fold's search finished. The folds share what is left of the budget."""

    def held_out(fold: int) -> tuple[Floats, bool]:
        waiting, rows = len(folds) - fold, folds[fold]
        share = TimeLimit(clock.left * min(CORES, waiting) / waiting)
        training, own, columns = np.delete(np.arange(frame.table.rows), rows), candidates, matrix
        if candidates.design.places_knots:
            own = candidates.relearn(frame.table.take(training))
            columns = own.design.matrix(frame.table)
        null = own.null_model(columns[:, training], frame.likelihood.take(training))
        if kind == "backward" and len(training) <= len(own.columns) + 1:
            raise DataError(
                f"A backward search starts from all {len(own.columns):,} columns, and a fold leaves only "
                f"{counted(len(training), 'row')} to fit them. Use more folds, or set 'search' to 'forward'."
            )
        x, likelihood = columns[np.ix_(own.columns, rows)] - null.problem.centre[:, None], frame.likelihood.take(rows)
        deviances = np.full(largest + 1, np.nan)
        for model in [null] if null.residual_df < 1 else search(kind, null, largest, share):
            if len(model.terms) <= largest:
                level, kept, slopes = model.coefficients()
                deviances[len(model.terms)] = likelihood.deviance(level + slopes @ x[kept])
        return deviances, not share.spent

    deviances, finished = zip(*spread(held_out, range(len(folds)), 0.9), strict=True)
    return cross_validated(np.array(deviances), fold_weights(folds, frame.likelihood)), all(finished)
