"""One child process, as its parent sees it."""

import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen

import psutil

from batten.data.files.isolation.channel import Answered, receive, send

TICK = 0.01
# A new child has a third of this.
_LEAN_BYTES = 150 * 10**6
# What Python and Polars need to start. Any other variable may hold a secret.
_INHERITED = {
    *("HOME", "USER", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "TZDIR", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
    *("PYTHONHOME", "PYTHONUSERBASE", "PYTHONUTF8", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX"),
    *("POLARS_MAX_THREADS", "POLARS_SKIP_CPU_CHECK"),
}


class NoChild(Exception):
    """None could be started. The message says why."""


def _environment() -> dict[str, str]:
    """Reading needs no BLAS, and a backtrace takes long to make."""
    own = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1", "RUST_BACKTRACE": "0"}
    return {name: os.environ[name] for name in _INHERITED & os.environ.keys()} | own


class Child:
    """`why_killed` is what its call is to raise, once some thread has killed it."""

    def __init__(self) -> None:
        self.why_killed: Exception | None = None
        self.idle_since, self._greeted = time.monotonic(), False
        try:
            self._start()
        except OSError as error:
            raise NoChild(error.strerror) from None
        self._watched = psutil.Process(self._process.pid)

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**21)
            # What it prints may quote the file. In a session of its own, the terminal's Ctrl+C does not reach it.
            self._process = Popen(
                [sys.executable, "-P", "-m", __package__, str(theirs.fileno())],
                stdin=PIPE,
                stdout=DEVNULL,
                stderr=DEVNULL,
                pass_fds=[theirs.fileno()],
                env=_environment(),
                start_new_session=True,
            )
            self._channel = socket.socket(fileno=ours.detach())

    @property
    def started(self) -> bool:
        """Whether it has said that it is ready. Only for an idle child, or the thread that calls it."""
        if not self._greeted:
            self._channel.settimeout(0)
            with suppress(BlockingIOError):
                return bool(self._channel.recv(1, socket.MSG_PEEK))
        return self._greeted

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def lean(self) -> bool:
        return self.memory() < _LEAN_BYTES

    def memory(self) -> int:
        """Less the pages of files, where the system tells them apart, since it can take those back."""
        try:
            info = self._watched.memory_info()
        except psutil.Error:
            return 0
        return int(info.rss - getattr(info, "shared", 0))

    def ask(self, call: Callable[[], object], memory: int, meanwhile: Callable[[], None]) -> Answered:
        try:
            if not self._greeted:
                self._channel.settimeout(TICK)
                self._greeted = receive(self._channel, meanwhile)
            self._channel.settimeout(None)
            send(self._channel, (call, memory))
            self._channel.settimeout(TICK)
            answer: Answered = receive(self._channel, meanwhile)
        except (EOFError, ConnectionError):
            return self._last_word()
        return answer

    def _last_word(self) -> Answered:
        status = self._process.wait()
        if self.why_killed:
            return Answered(error=self.why_killed, sound=False)
        if not self._greeted:
            raise NoChild(f"It ended with status {status}")
        if status == -signal.SIGKILL:
            return Answered(error=MemoryError(), sound=False)
        return Answered(fault={"exit_status": status}, sound=False)

    def kill(self, why: Exception) -> None:
        self.why_killed = why
        self._process.kill()

    def end(self) -> None:
        with self._process, self._channel:
            self._process.kill()
