"""What the methods that choose among many predictors do about columns that never vary."""

from collections.abc import Sequence

from batten.design.frame.model_frame import Observations
from batten.errors import DataError, listed, quoted


def require_varying_response(name: str, frame: Observations) -> None:
    """Outside least squares, an offset leaves something to fit even in a constant response."""
    own = frame.subsample().likelihood
    y = own.y if own.offset is None else own.y - own.offset
    if y.min() == y.max() and not own.family.censored and (own.offset is None or own.family.least_squares):
        raise DataError(f"The response {quoted(name)} is the same in every row used, so there is nothing to fit.")


def require_varying_predictor(found: bool) -> None:
    if not found:
        raise DataError("Every predictor has one value in the rows used, so there is nothing to fit.")


def warn_of_constants(names: Sequence[str], frame: Observations, among: str = "used") -> None:
    if names:
        frame.warn("constant-column", f"Left out {listed(names)}: the same in every row {among}.")
