"""The last search for a pinned noise. A slider asks for it again at every step."""

import hashlib
from collections.abc import Callable
from copy import copy

import numpy as np

from batten.design.frame.model_frame import ModelFrame
from batten.methods.noise.search import NoiseSearch
from batten.methods.smoothing_spline.request import SmoothingSplineRequest

_MOST_ROWS, _MOST_CELLS = 200_000, 4_000_000
_last: list[tuple[str, bytes, NoiseSearch]] = []


def _digest(frame: ModelFrame) -> bytes:
    own, digest = frame.likelihood, hashlib.sha256()
    for name in frame.types:
        frame.column(name).take(np.arange(len(own.y)), [name]).add_to(digest)
    digest.update(np.stack([own.y, own.w, own.link(np.zeros(len(own.y)))]).data)
    return digest.digest()


def held(start: NoiseSearch, request: SmoothingSplineRequest, search: Callable[[], NoiseSearch]) -> NoiseSearch:
    """It is known by all that it depends on."""
    frame, n = start.frame, start.frame.rows.used
    if request.criterion or not request.noise.pins or n > _MOST_ROWS or n * len(frame.types) > _MOST_CELLS:
        return search()
    fields = {"x", "y", "family", "weights", "trials", "offset", "log_offset", "noise"}
    key = request.model_dump_json(include=fields) + str(n)
    if not (
        found := next((one for known, digest, one in _last[:1] if known == key and digest == _digest(frame)), None)
    ):
        found = search()
        _last[:] = [(key, _digest(frame), found)]
    again = copy(found)
    again.frame, again.textbook = frame, start.textbook
    return again
