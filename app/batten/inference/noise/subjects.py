"""Columns that may name subjects, and the evidence that they do."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from scipy import special

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.table import Table
from batten.design.frame.censoring import known_by_outcome
from batten.design.frame.model_frame import ModelFrame
from batten.errors import DataError, quoted
from batten.families.likelihood import Likelihood
from batten.families.partial_likelihood import PartialLikelihood
from batten.inference.noise.columns import GLANCE, MOST_COLUMNS

FEWEST = 8
_MOST_CANDIDATES = 30
# Below this, the variance of a mean is hardly changed by its subjects.
_MATTERS = 1.1
_CODE = re.compile(
    r"(^|[^a-z])(id|subj(ect)?|patient|participant|person|cluster)($|[^a-z])|[a-z](Id|ID)$|^(ID|Subj|Patient)"
)


def named_as_code(column: str) -> bool:
    return bool(_CODE.search(column))


@dataclass(frozen=True)
class Subjects:
    """`codes` count from 0 in the order of the column's values. After them, each of the rows `lacking` a value is a
    subject of its own. A model has `spent` so many df on columns that are fixed within each."""

    column: str
    codes: Ints
    numbered: bool = False
    lacking: int = 0
    spent: int = 0

    @classmethod
    def of(cls, table: Table, column: str) -> "Subjects":
        values: Any = table.labels[column].codes if column in table.labels else table.numbers(column)
        lacking, codes = table.missing([column]), np.empty(table.rows, np.int64)
        present = values[~lacking] if lacking.any() else values
        if len(present) and np.ptp(present) < 4 * len(present) and not (present % 1).any():
            places = (present - present.min()).astype(np.int64)
            codes[~lacking] = own = (np.cumsum(np.bincount(places) > 0) - 1)[places]
        else:
            codes[~lacking] = own = np.unique(present, return_inverse=True)[1]
        codes[lacking] = own.max(initial=-1) + 1 + np.arange(lacking.sum())
        return cls(column, codes, column not in table.labels, int(lacking.sum()))

    @classmethod
    def named(cls, table: Table, column: str) -> "Subjects":
        if (subjects := cls.of(table, column)).count < 3:
            raise DataError(
                f"The 'subject' {quoted(column)} has fewer than 3 values, which cannot show how subjects differ. "
                "Use it as a term instead."
            )
        return subjects

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)

    @property
    def count(self) -> int:
        return len(self.sizes)

    @property
    def surely_codes(self) -> bool:
        """Whether its numbers are no measurement: by its name, or since most of its levels have one size."""
        sizes = self.sizes[: self.count - self.lacking]
        return named_as_code(self.column) or np.bincount(sizes)[2:].max(initial=0) >= 0.7 * len(sizes)

    def fixes(self, x: Floats) -> bool:
        """Whether each subject has one value of x."""
        own = np.empty(self.count)
        own[self.codes] = x
        return bool((own[self.codes] == x).all())

    def holds(self, other: "Subjects") -> bool:
        """Whether each of the other's lies within one of these, as pupils in schools."""
        return self.count < other.count and other.fixes(self.codes.astype(np.float64))


def _measures(subjects: Subjects, others: Sequence[Floats]) -> bool:
    """Whether whole numbers are a measurement, such as age. Then their frequencies rise and fall with the value, or one
    is by far the commonest, or some of the model's `others` goes with them."""
    if subjects.surely_codes:
        return False
    sizes, n = subjects.sizes[: subjects.count - subjects.lacking], len(subjects.codes)
    logs, few = np.log(sizes) - np.log(sizes).mean(), slice(None, None, 1 + n // GLANCE)
    if (np.ptp(logs) > np.log(3) and logs[1:] @ logs[:-1] > 0.55 * (logs @ logs)) or sizes.max() > 0.25 * n:
        return True
    ranks = [np.searchsorted(np.sort(x[few]), x[few]) for x in (subjects.codes, *others)]
    return bool((np.abs(np.atleast_2d(np.corrcoef(ranks))[0, 1:]) > 0.85).any())


def _grades(subjects: Subjects, y: Floats) -> bool:
    """Whether its levels are ranges of the response, and so no cause of it."""
    low, high = np.full(subjects.count, np.inf), np.full(subjects.count, -np.inf)
    np.minimum.at(low, subjects.codes, y)
    np.maximum.at(high, subjects.codes, y)
    order = np.lexsort([high, low])
    return bool((low < high).any() and (high[order][:-1] <= low[order][1:]).all() and len(np.unique(high)) >= FEWEST)


def _tells_outcome(subjects: Subjects, rows: Likelihood) -> bool:
    """Whether it is known only after an event, as a cause of death is."""
    if rows.family.censored and np.ptp(rows.y) and subjects.fixes(rows.y):
        return True
    return known_by_outcome(subjects.codes >= subjects.count - subjects.lacking, rows.y)


def subject_candidates(frame: ModelFrame, used: Collection[str], predictors: Sequence[str] = ()) -> list[Subjects]:
    """The columns, other than those `used`, that hold labels or whole-number codes with enough repeated levels."""
    rows = frame.likelihood
    y = rows.follow.stop if isinstance(rows, PartialLikelihood) else rows.y
    own = [frame.table.numbers(name) for name in predictors[:10] if name in frame.table.slots]
    columns = own + [
        frame.table.labels[name].codes.astype(np.float64) for name in predictors[:10] if name in frame.table.labels
    ]
    whole = frame.table if frame.source is None else frame.source[0]

    def found() -> Iterator[Subjects]:
        names = (name for name, kind in whole.types.items() if kind not in ("date", "datetime") and name not in used)
        for name in islice(names, MOST_COLUMNS):
            if name in whole.slots and (whole.numbers(name)[:GLANCE] % 1 > 0).any():
                continue
            if name in whole.labels and len(whole.labels[name].levels) < FEWEST:
                continue
            subjects = Subjects.of(frame.column(name), name)
            repeated = subjects.sizes[subjects.sizes > 1]
            # Any measurement has some ties, so codes need more than labels do.
            if len(repeated) < FEWEST or repeated.sum() < (0.8 if subjects.numbered else 0.4) * len(y):
                continue
            if (frame.family.binary or frame.family.censored) and _tells_outcome(subjects, rows):
                continue
            # Numbers that could not all be read may be a measurement, unless each one's rows lie together.
            if (
                name in whole.remarks
                and not subjects.surely_codes
                and np.count_nonzero(np.diff(subjects.codes)) > 1.1 * subjects.count
            ):
                continue
            # Subjects are often numbered by their treatment, so a coarser column that they fix says nothing.
            fixed = [(x, len(np.unique(x))) for x in columns if subjects.fixes(x)]
            finer = [x for x in own if not any(x is one and 2 * levels < subjects.count for one, levels in fixed)]
            if not ((subjects.numbered and _measures(subjects, [y, *finer])) or _grades(subjects, y)):
                yield replace(subjects, spent=sum(1 if levels > FEWEST else levels - 1 for _, levels in fixed))

    return list(islice(found(), _MOST_CANDIDATES)) if frame.table.rows >= 2 * FEWEST else []


@dataclass(frozen=True)
class Likeness:
    """How alike the residuals of one subject are. `share` is their correlation, and `gain` about twice what the
    log-likelihood gains by it."""

    subjects: Subjects
    share: float
    p_value: float
    gain: float

    @property
    def matters(self) -> bool:
        sizes = self.subjects.sizes
        return bool(self.share > 0.01 and 1 + (sizes @ sizes / sizes.sum() - 1) * self.share > _MATTERS)


def likeness(subjects: Subjects, residuals: Floats) -> Likeness:
    """By an analysis of variance. A trend over numbered levels is no likeness: it is the effect of a measurement."""
    sizes = subjects.sizes
    means = np.bincount(subjects.codes, residuals) / sizes
    within = max(float(residuals @ residuals - sizes @ means**2), 0.0)
    # A measurement's rarest values are its extremes, whose rows are often wild. One row cannot be like another.
    if subjects.numbered and not subjects.surely_codes:
        sizes, means = sizes[sizes > 1], means[sizes > 1]
    n = int(sizes.sum())
    trend = subjects.numbered and not named_as_code(subjects.column)
    powers = (
        np.vander(np.linspace(-1, 1, len(sizes)), (2 if subjects.surely_codes else 4) if trend else 1)
        * np.sqrt(sizes)[:, None]
    )
    scaled = (means - sizes @ means / n) * np.sqrt(sizes)
    between = float(scaled @ scaled - ((np.linalg.qr(powers)[0].T @ scaled) ** 2).sum())
    df, rest = len(sizes) - powers.shape[1] - min(subjects.spent, len(sizes) // 3), n - len(sizes)
    least = 0.25 if df > 12 and not subjects.surely_codes else 0.1
    if not (rest > 0 and df > 0 and within > 0 and between > least * (scaled @ scaled)):
        return Likeness(subjects, 0.0, 1.0, 0.0)
    ratio, typical = between / df / (within / rest), (n - sizes @ sizes / n) / (len(sizes) - 1)
    gain = (df + rest) * np.log((df * ratio + rest) / (df + rest)) - df * np.log(ratio)
    share = (ratio - 1) / (ratio - 1 + typical)
    return Likeness(subjects, float(share), float(special.fdtrc(df, rest, ratio)), float(gain))


def likeliest_subjects(candidates: list[Subjects], residuals: Floats) -> Likeness | None:
    """The candidate whose residuals are most alike, if chance is ruled out at 2.5% over all of them. Where it lies
    within another whose members are alike too, that one is the unit that is independent."""
    # Squashed, so that a few wild rows neither make a likeness nor hide one.
    unit = 3 * np.mean(np.abs(residuals)) if candidates else 0.0
    if not unit > 0:
        return None
    tame = np.arcsinh(residuals / unit)
    tests = (likeness(one, tame) for one in candidates)
    alike = sorted(
        (one for one in tests if one.p_value < 0.025 / len(candidates) and one.matters), key=lambda one: -one.gain
    )
    if not alike:
        return None
    best = alike[0]
    for other in alike[1:]:
        # One that is hardly coarser is some fact about each subject, which a few happen to share.
        if best.subjects.holds(other.subjects) and 2 * best.subjects.count > other.subjects.count:
            best = other
        elif other.subjects.holds(inner := best.subjects) and 2 * other.subjects.count <= inner.count:
            owners = np.empty(inner.count, np.int64)
            owners[inner.codes] = other.subjects.codes
            means = np.bincount(inner.codes, tame) / inner.sizes
            best = other if likeness(Subjects("", owners), means).p_value < 0.01 else best
    return best
