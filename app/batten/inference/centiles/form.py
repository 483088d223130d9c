"""From a response, with its limits and its offset, to a number on the whole line."""

from dataclasses import dataclass, replace

import numpy as np

from batten.arrays import Floats
from batten.inference.centiles.law import ResponseScale
from batten.inference.centiles.surfaces import CentileInputs


@dataclass(frozen=True)
class ResponseForm:
    """A `whole` value stands for the unit interval below it, and none is under `floor` or over `ceiling`.

    The offset is taken from the scaled response. But the whole law of a count follows its exposure, so there the link
    holds the offset, up to the `highest_link`; beyond that the counts grow in proportion."""

    scale: ResponseScale
    whole: bool = False
    floor: float | None = None
    ceiling: float | None = None
    highest_link: float | None = None

    @property
    def ends(self) -> tuple[float, float]:
        return -np.inf if self.floor is None else self.floor, np.inf if self.ceiling is None else self.ceiling

    def seen(self, rows: CentileInputs) -> CentileInputs:
        if self.highest_link is None:
            return rows
        return replace(rows, link=np.minimum(rows.link + rows.offset, self.highest_link), offset=0 * rows.offset)

    def least_zeros(self, rows: CentileInputs) -> Floats | float:
        """By Markov's inequality, which holds however small the exposure."""
        return 0.0 if self.highest_link is None else -np.expm1(np.minimum(rows.link + rows.offset, 0))

    def _exposure(self, rows: CentileInputs) -> tuple[Floats | float, Floats | float]:
        """What the offset multiplies the response by, and what it adds to the scaled one."""
        if self.highest_link is not None:
            return np.exp(np.maximum(rows.link + rows.offset - self.highest_link, 0)), 0.0
        return 1.0, rows.offset / (self.scale.unit if self.scale.kind == "plain" else 1)

    def scaled(self, y: Floats, rows: CentileInputs) -> Floats:
        factor, shift = self._exposure(rows)
        return self.scale.forward(y / factor) - shift

    def unscaled(self, t: Floats, rows: CentileInputs) -> Floats:
        factor, shift = self._exposure(rows)
        y = factor * self.scale.inverse(t + shift)
        return np.asarray(np.clip(np.ceil(y) + 0.0 if self.whole else y, *self.ends))
