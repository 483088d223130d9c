"""What the methods that choose among many predictors do about columns that never vary."""

from collections.abc import Sequence

from batten.design.frame.model_frame import ModelFrame
from batten.errors import DataError, Notice, listed, quoted


def require_varying_response(name: str, sample: ModelFrame) -> None:
    """Outside the gaussian family, an offset leaves something to fit even in a constant response."""
    own = sample.likelihood
    y = own.y if own.offset is None else own.y - own.offset
    if y.min() == y.max() and (own.offset is None or own.family == "gaussian"):
        raise DataError(f"The response {quoted(name)} is the same in every row used, so there is nothing to fit.")


def require_varying_predictor(found: bool) -> None:
    if not found:
        raise DataError("Every predictor has one value in the rows used, so there is nothing to fit.")


def warn_of_constants(names: Sequence[str], sample: ModelFrame) -> None:
    if names:
        message = f"Left out {listed(names)}: the same in every row used."
        sample.warnings.append(Notice(code="constant-column", message=message))
