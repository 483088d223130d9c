"""One child process, as its parent sees it."""

import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from subprocess import DEVNULL, PIPE, Popen

import psutil

from batten.data.files.isolation.channel import Answered, receive, send

TICK = 0.01
# A new child has a third of this.
_LEAN_BYTES = 150 * 10**6
# Reading needs no BLAS, and a backtrace takes long to make.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "RUST_BACKTRACE": "0"}


class Child:
    """`why_killed` is what its call is to raise, once some thread has killed it."""

    def __init__(self) -> None:
        self.why_killed: Exception | None = None
        self.idle_since = time.monotonic()
        self._channel, theirs = socket.socketpair()
        with theirs:
            theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**21)
            # What it prints may quote the file. In a session of its own, the terminal's Ctrl+C does not reach it.
            self._process = Popen(
                [sys.executable, "-P", "-m", __package__, str(theirs.fileno())],
                stdin=PIPE,
                stdout=DEVNULL,
                stderr=DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | _ENVIRONMENT,
                start_new_session=True,
            )
        self._watched = psutil.Process(self._process.pid)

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
        begun = False
        try:
            self._channel.settimeout(None)
            send(self._channel, (call, memory))
            self._channel.settimeout(TICK)
            begun = receive(self._channel, meanwhile)
            answer: Answered = receive(self._channel, meanwhile)
        except (EOFError, ConnectionError):
            return self._last_word(begun)
        return answer

    def _last_word(self, begun: bool) -> Answered:
        status = self._process.wait()
        if self.why_killed or status == -signal.SIGKILL:
            return Answered(error=self.why_killed or MemoryError(), sound=False)
        if not begun:
            return Answered(error=RuntimeError(f"The process that reads files did not start: {status}."), sound=False)
        return Answered(fault={"exit_status": status}, sound=False)

    def kill(self, why: Exception) -> None:
        self.why_killed = why
        self._process.kill()

    def end(self) -> None:
        with self._process, self._channel:
            self._process.kill()
