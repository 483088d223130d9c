"""The child's side: it answers calls, one at a time, until its parent ends it or is gone."""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from socket import socket

import psutil

import batten.data.files.as_written  # noqa: F401  Imported before the first call needs it.
from batten.data.files.isolation.channel import Answered, receive, send
from batten.errors import BattenError


def _end_with_parent() -> None:
    """Standard input is a pipe that closes when the parent dies. The handler is in C, since a reader that hangs may
    hold the interpreter's lock."""
    libc = ctypes.CDLL(None)
    libc.signal(int(signal.SIGIO), libc._exit)
    fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
    # A service manager signals every process, and the parent gives reads time to end.
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.SIG_IGN)


def _limit(memory: int) -> None:
    """The parent watches the memory in use. This looser bound on what is asked for holds if the parent is held up."""
    most = psutil.Process().memory_info().vms + 2 * memory
    # A hard limit that is lower stays.
    with suppress(ValueError, OverflowError):
        resource.setrlimit(resource.RLIMIT_DATA, (most, resource.getrlimit(resource.RLIMIT_DATA)[1]))


def _panicked(error: BaseException | None) -> bool:
    """A panic in Rust is no `Exception`, and may leave a lock poisoned."""
    return error is not None and (not isinstance(error, Exception) or _panicked(error.__context__))


def _answer(call: Callable[[], object]) -> Answered:
    try:
        return Answered(call())
    except BattenError as error:
        return Answered(error=error, sound=not _panicked(error))
    except MemoryError:
        return Answered(error=MemoryError(), sound=False)
    except BaseException as error:
        # Libraries also raise these for damaged bytes, but then the system has no part in it.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            return Answered(error=error)
        # Its own message may quote the file.
        frames = [f"{Path(f.filename).name}:{f.lineno} {f.name}" for f in traceback.extract_tb(error.__traceback__)]
        return Answered(fault={"error": type(error).__name__, "frames": frames}, sound=False)


def _serve(channel: socket) -> None:
    _end_with_parent()
    # A core dump would put the file on a disk.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # If the machine runs out of memory, Linux is to end this process and not the server.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    send(channel, True)
    while True:
        call, memory = receive(channel)
        _limit(memory)
        send(channel, _answer(call))


_serve(socket(fileno=int(sys.argv[1])))
