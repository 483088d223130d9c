"""What the last few steps have shown of a stale Hessian's error. It saves a fifth of the passes over the rows."""

from collections import deque
from collections.abc import Callable

import numpy as np

from batten.arrays import Floats

_REMEMBERED, _DAMPING = 10, 0.01


class Secants:
    def __init__(self, hessian: Floats) -> None:
        self._hessian, self._unit = hessian, np.sqrt(np.diag(hessian))
        self._last: tuple[Floats, Floats] | None = None
        self._moves: deque[tuple[Floats, Floats]] = deque(maxlen=_REMEMBERED)

    def step(self, x: Floats, gradient: Floats, minimiser: Callable[[Floats], Floats]) -> Floats:
        """`minimiser` takes a negative gradient at `x`. It is asked again, with the error that its move would meet."""
        self._note(x, gradient)
        plain = minimiser(gradient)
        if not self._moves:
            return plain
        moves, errors = (np.array(part) for part in zip(*self._moves, strict=True))
        shares = np.linalg.solve(moves @ moves.T + _DAMPING * np.eye(len(moves)), moves @ ((plain - x) * self._unit))
        better = minimiser(gradient + shares @ errors)
        # A large correction might lead uphill.
        change, move = (way @ self._hessian @ way for way in (better - plain, plain - x))
        return better if change < move / 4 else plain

    def _note(self, x: Floats, gradient: Floats) -> None:
        if self._last is not None and (size := np.linalg.norm((move := x - self._last[0]) * self._unit)):
            self._moves.append((move * self._unit / size, (gradient - self._last[1] + self._hessian @ move) / size))
        self._last = x, gradient
