"""Objects over a socket. A large array stays out of the pickle, and goes from its own memory into its new memory.

Unlike shared memory or a mapped file, this needs no room in /dev/shm or on a disk, and leaves no descriptor open.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from socket import socket
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LARGE = 2**16


@dataclass(frozen=True)
class Answered:
    """What a call gave, or the `error` that it raised. `fault` is for the log, if that error was not foreseen.
    A child that is not `sound` must take no more calls."""

    value: Any = None
    error: Exception | None = None
    fault: dict[str, Any] | None = None
    sound: bool = True


def send(channel: socket, thing: object) -> None:
    arrays: list[memoryview] = []

    def stays(buffer: pickle.PickleBuffer) -> bool:
        if large := buffer.raw().nbytes >= _LARGE:
            arrays.append(buffer.raw())
        return not large

    parts = [memoryview(pickle.dumps(thing, 5, buffer_callback=stays)), *arrays]
    for part in np.array([len(parts), *map(len, parts)], np.int64).data, *parts:
        channel.sendall(part)


def receive(channel: socket, meanwhile: Callable[[], None] = lambda: None) -> Any:
    """`meanwhile` is called before each wait, which lasts no longer than the socket's timeout."""

    def take(size: int) -> NDArray[np.uint8]:
        rest = (whole := np.empty(size, np.uint8)).data
        while rest:
            meanwhile()
            with suppress(TimeoutError):
                if not (count := channel.recv_into(rest)):
                    raise EOFError
                rest = rest[count:]
        return whole

    sizes = take(8 * int(take(8).view(np.int64)[0])).view(np.int64)
    body, *arrays = (take(size).data for size in sizes.tolist())
    return pickle.loads(body, buffers=arrays)
