"""What runs on a cluster's workers."""

import hashlib
import pickle
from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from distributed import get_worker
from threadpoolctl import threadpool_limits

from batten.caching import cached_property
from batten.errors import ClusterError
from batten.progress import Progress, checkpoint, watching
from batten.threads import ALONE


@cache
def identity() -> str:
    """Two checkouts may share a version number and not their code."""
    root, digest = Path(__file__).parents[2], hashlib.sha256()
    for file in sorted(root.rglob("*.py")):
        if file.parent.name not in ("static", "templates"):
            digest.update(file.read_bytes())
    return f"{version('batten')} ({digest.hexdigest()[:8]})"


class Parcel:
    """What all of a call's batches share. Each worker gets it once, and unpacks it once."""

    def __init__(self, function: Callable[[Any, Any], Any], shared: Any) -> None:
        self.sender = identity()
        self._packed = pickle.dumps((function, shared), protocol=pickle.HIGHEST_PROTOCOL)

    def __getstate__(self) -> dict[str, Any]:
        return {"sender": self.sender, "_packed": self._packed}

    def __sizeof__(self) -> int:
        return 2 * len(self._packed)

    @cached_property
    def content(self) -> Any:
        return pickle.loads(self._packed)


class _TaskProgress(Progress):
    """Dask does not stop a running task that is cancelled, but it does mark it."""

    def __init__(self) -> None:
        super().__init__()
        worker = get_worker()
        self._task = worker.state.tasks.get(worker.get_current_task())

    @property
    def cancelled(self) -> bool:
        return self._task is None or self._task.state == "cancelled"

    @cancelled.setter
    def cancelled(self, _: bool) -> None:
        pass


@cache
def _one_thread_each() -> None:
    threadpool_limits(1, "blas")


def run_batch(parcel: Parcel, items: Sequence[Any]) -> bytes:
    if parcel.sender != identity():
        raise ClusterError(f"A worker was replaced by one that runs Batten {identity()}. Install the same on all.")
    function, shared = parcel.content
    _one_thread_each()
    ALONE.set(True)
    answers = []
    with watching(_TaskProgress()), np.errstate(all="ignore"):
        for item in items:
            checkpoint()
            answers.append(function(shared, item))
    return bytes(cloudpickle.dumps(answers))
