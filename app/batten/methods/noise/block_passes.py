"""Sums under a known noise, over a table in blocks.

Each block is whitened on its own, which is exact but for one link in a series, or a subject, that crosses into the
next. A subject's parts are added up again for the covariance.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats, Ints
from batten.data.table import Table, label_of
from batten.families.likelihood import Likelihood
from batten.inference.noise.row_noise import RowNoise
from batten.solvers.glm.columns import Columns
from batten.solvers.glm.deviance_sums import Expansion, added
from batten.solvers.noise.whitened_rows import WhitenedRows
from batten.solvers.noise.whitening import Arrangement, Correlation

# Subjects are hashed into so many sets, which are as independent as they are and take a fixed room.
_SETS = 2**14


class NoiseSums(NamedTuple):
    """`point` is the fit's own sum of squares. `middle` is that of the sandwich for a scale of 1, or `scores` has each
    set's part of the gradient. `totals` are the squares of the standardised and whitened residuals, the log of the
    weights' tempering, the textbook's deviance, and the `misfit`. `span` is the sum of the blocks' ranges along a
    series, and its two ends."""

    point: Expansion
    middle: Floats
    scores: Floats
    subjects: Ints
    totals: Floats
    span: Floats


def _keys(part: Table, column: str) -> Ints:
    """One for each of the block's `Subjects`."""
    levels, codes = part.levels(column)
    named = [zlib.crc32(text := label_of(level).encode()) << 31 ^ zlib.adler32(text) for level in levels]
    return np.concatenate([named, part.places(np.flatnonzero(codes < 0))]).astype(np.int64)


@dataclass(frozen=True)
class NoisePass:
    """The spread follows the fit of the `pilot`'s coefficients. A fit at `b` that `follows` the noise has its
    weights."""

    design: Callable[[Table], Columns]
    noise: RowNoise
    pilot: Floats
    b: Floats
    follows: bool
    last: bool = False

    def __call__(self, part: Table, own: Likelihood) -> NoiseSums:
        columns, n, size = self.design(part), part.rows, len(self.b)
        noise, eta = self.noise.on(part, own.link(columns.times(self.pilot))), columns.times(self.b)
        used = noise.weighted(own) if self.follows else own
        (r, w), correlation = used.scoring(eta), noise.dependence if self.follows else Correlation()
        arrangement = noise.arrangement if noise.dependent else Arrangement(np.arange(n), np.full(n, np.inf))
        rows = WhitenedRows(columns, self.b, r, w, arrangement)
        sums = NoiseSums(
            rows.at(correlation), np.zeros((size, size)), np.zeros(0), np.empty(0, np.int64), np.zeros(0), np.zeros(3)
        )
        if not self.last:
            return sums
        true = w * noise.standardised(own).w / used.w
        whitened = arrangement.whiten(r * np.sqrt(true), noise.dependence)
        totals = [whitened @ whitened, np.log(w / true).sum(), own.deviance(eta), *noise.misfit(own, eta)]
        sums = sums._replace(totals=np.array(totals))
        if noise.subjects is not None:
            keys, scores = _keys(part, noise.subjects.column), np.zeros((_SETS, size))
            np.add.at(scores, (keys ^ keys >> 31) % _SETS, rows.scores(correlation).T)
            return sums._replace(scores=scores, subjects=keys)
        if noise.series is not None and noise.series.within is None:
            x = part.numbers(noise.series.column)
            sums = sums._replace(span=np.array([np.nanmax(x) - np.nanmin(x), np.nanmin(x), np.nanmax(x)]))
        if noise.survey and noise.series is None:
            return sums._replace(middle=columns.cross((w * r) ** 2))
        coloured = WhitenedRows(columns, self.b, r, w * w / true, arrangement)
        return sums._replace(
            middle=coloured.at(correlation).gram if self.follows else coloured.coloured(noise.dependence)
        )


def merged(parts: Sequence[NoiseSums]) -> NoiseSums:
    point = Expansion(parts[0].point.b, *added([one.point[1:4] for one in parts]))
    middle, scores, totals = added([(one.middle, one.scores, one.totals) for one in parts])
    ranges, lows, highs = np.array([one.span for one in parts]).T
    subjects = np.unique(np.concatenate([one.subjects for one in parts]))
    return NoiseSums(point, middle, scores, subjects, totals, np.array([ranges.sum(), lows.min(), highs.max()]))
