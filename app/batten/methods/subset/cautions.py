"""What to say against a search, and against its choice."""

from collections.abc import Iterator

from batten.arrays import Floats
from batten.errors import Notice
from batten.methods.subset.request import SubsetRequest
from batten.methods.subset.result import SubsetRule


def search_cautions(request: SubsetRequest, deviances: Floats, finished: bool) -> Iterator[Notice]:
    if not finished:
        outcome = {
            "exhaustive": "better subsets than those found so far may exist",
            "forward": "it stopped short of the larger sizes",
            "backward": "its later steps dropped the term with the least Wald statistic",
            "swap": "it left swaps or sizes untried",
        }[request.kind]
        where = ", on all the rows or in a fold" if request.validates else ""
        message = f"The search reached its 'time_limit' of {request.time_limit:g} s{where}, so {outcome}."
        yield Notice(code="time-limit", message=message)
    if request.kind == "backward" and request.family.binary and len(deviances) > 2 and deviances[-2] == 0:
        message = (
            "The largest models all separate the two classes, so the first terms were dropped by their order in 'x' "
            "and not by their worth. A forward search does not pass through those models."
        )
        yield Notice(code="separation", message=message)
    if request.kind != "exhaustive" and len(deviances) > 1:
        message = "Each step is the best of many on the same rows, so its Z-score, F and p-value are optimistic."
        yield Notice(code="after-selection", message=message)


def choice_cautions(
    rule: SubsetRule, size: int, df: int, deviance: float, largest: int, terms: int, n: int
) -> Iterator[Notice]:
    if rule in ("aic", "bic", "cp") and 2 * (df - 1) > n and size < terms:
        message = (
            f"The rule {rule} chose {df:,} coefficients for {n:,} rows. With so many to pick from, a "
            "search can fit noise. Choose by cross-validation instead."
        )
        yield Notice(code="at-boundary", message=message)
    elif rule != "size" and size == largest < terms and deviance:
        message = f"The rule {rule} chose the largest size searched, so a larger one may be better still."
        yield Notice(code="at-boundary", message=message)
