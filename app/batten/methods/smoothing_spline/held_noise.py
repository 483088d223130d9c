"""The last search for a noise whose parts were all named. A slider asks for it again at every step."""

import hashlib
from collections.abc import Callable
from copy import copy

import numpy as np

from batten.design.frame.model_frame import ModelFrame
from batten.methods.noise.search import NoiseSearch
from batten.methods.smoothing_spline.request import SmoothingSplineRequest

_MOST_ROWS = 200_000
_last: list[tuple[bytes, NoiseSearch]] = []


def held(frame: ModelFrame, request: SmoothingSplineRequest, search: Callable[[], NoiseSearch]) -> NoiseSearch:
    """It is known by all that it depends on, so the answer is the same as without it."""
    noise, own = request.noise, frame.likelihood
    if request.criterion or "auto" in (noise.correlation, noise.subject) or not noise.pins or len(own.y) > _MOST_ROWS:
        return search()
    digest = hashlib.sha256(f"{own.family} {request.weights} {request.x} {noise.model_dump_json()}".encode())
    frame.table.take(np.arange(len(own.y)), dict.fromkeys([request.x, *noise.columns])).add_to(digest)
    digest.update(np.stack([own.y, own.w, own.link(np.zeros(len(own.y)))]).data)
    found = next((known for key, known in _last[:1] if key == digest.digest()), None) or search()
    _last[:] = [(digest.digest(), found)]
    (again := copy(found)).frame = frame
    return again
