"""Centiles at any rows, and the centile of an observation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.inference.centiles.form import ResponseForm
from batten.inference.centiles.law import normal_scores, standardised
from batten.inference.centiles.surfaces import CentileInputs, LawSurface

SHAPE_SCORES = np.linspace(-4, 4, 33)


@dataclass(frozen=True)
class Fan:
    """A row is 0 with the log odds of `zeros`. Otherwise its scaled response has a `middle`, a log `spread`, a `skew`
    and `tails`, and what they leave has the quantiles `shape` at the `SHAPE_SCORES`. Every step rises, so no two
    centiles cross."""

    form: ResponseForm
    middle: LawSurface
    spread: LawSurface
    skew: LawSurface
    tails: float
    shape: Floats
    zeros: LawSurface | None = None

    def _law(self, rows: CentileInputs) -> tuple[Floats, Floats, Floats, Floats]:
        seen = self.form.seen(rows)
        none = np.zeros(rows.table.rows) if self.zeros is None else special.expit(self.zeros.at(seen))
        none = np.maximum(none, self.form.least_zeros(rows))
        # A row that the fit cannot predict has no centiles either.
        middle = np.where(np.isfinite(rows.link + rows.weights), self.middle.at(seen), np.nan)
        return middle, np.exp(self.spread.at(seen)), self.skew.at(seen), none

    def values(self, centiles: Sequence[float], rows: CentileInputs) -> list[Floats]:
        middle, spread, skew, none = self._law(rows)

        def line(share: float) -> Floats:
            normal = special.ndtri(((share - none) / (1 - none)).clip(1e-15, 1 - 1e-15))
            u = standardised(_onward(normal, SHAPE_SCORES, self.shape), skew, self.tails)
            return np.where(share <= none, 0 * np.abs(middle), self.form.unscaled(middle + spread * u, rows))

        return [line(centile / 100) for centile in centiles]

    def centile_of(self, y: Floats, rows: CentileInputs) -> Floats:
        """A value that many share, such as 0 or a count, gets the middle of the centiles that it spans."""
        middle, spread, skew, none = self._law(rows)

        def up_to(y: Floats) -> Floats:
            u = ((self.form.scaled(y, rows) - middle) / spread).clip(-1e30, 1e30)
            normal = _onward(normal_scores(u, skew, self.tails)[0], self.shape, SHAPE_SCORES)
            return np.asarray(none * (y >= 0) + (1 - none) * special.ndtr(normal))

        if self.form.whole:
            under, within = up_to(np.ceil(y) - 1), up_to(np.floor(y))
        else:
            within = up_to(y)
            under = within - none * (y == 0)
        # Beyond a limit that the fitted rows kept to, a value is lower or higher than any.
        low, high = self.form.ends
        under, within = (np.where(y <= low, 0, under), np.where(y < low, 0, within))
        under, within = (np.where(y > high, 1, under), np.where(y >= high, 1, within))
        return np.asarray(50 * (under + within) + 0 * middle)


def _onward(x: Floats, known: Floats, values: Floats) -> Floats:
    """Interpolates, and goes on beyond the ends with a slope of 1."""
    return np.asarray(np.interp(x, known, values) + x - x.clip(known[0], known[-1]))
