"""Gets the kernels ready without holding up the first fits.

A process compiles one kernel at a time, so a fit would wait behind any that it does not need. So a child fills the
cache, while this process compiles only what a first curve and its requests need. No kernel is compiled twice.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen
from threading import Lock, Thread

from batten.jit.cache import NotCached, NotKept, only_cached, only_kept
from batten.server.service.warm_up import curve_from_the_end, first_curve, warm_up
from batten.threads import CORES

_PREPARING = Lock()


def prepare_kernels(compiling: Callable[[], None]) -> None:
    """`compiling` is called once a kernel is found not to be cached."""
    with _PREPARING:
        with suppress(NotCached), only_cached():
            return warm_up()
        compiling()
        if CORES == 1:
            first_curve()
        with _child_compiling():
            first_curve()
        # This loads the child's work, and does any that it left.
        return warm_up()


@contextmanager
def _child_compiling() -> Iterator[None]:
    """Leaving waits for the child, if one could be started."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-m", __name__]
    with ExitStack() as running:
        with suppress(OSError):
            child = Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, env=environment, start_new_session=True)
            running.enter_context(child)
            running.callback(child.wait)
        yield


def _end_with_the_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    Thread(target=_end_with_the_parent, daemon=True).start()
    with suppress(NotKept), only_kept():
        curve_from_the_end()
        warm_up()
