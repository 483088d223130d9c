"""Heavy work: so many at once, so many waiting, and within the memory that is allowed."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from threading import Lock

from batten.errors import BattenError, BusyError, CancelledError, InternalError, InterruptError, LimitError
from batten.executor import Executor, using
from batten.logs import REQUEST_ID, log
from batten.progress import Cancelled, Progress, watching

# Smaller work may pass one that waits for memory, but not for ever.
_PATIENCE_SECONDS = 30
_STOPPING = "Batten was shut down before this ended. Send the request again."


@dataclass(frozen=True)
class Task:
    """`run` gives the reply's body, and needs about `memory` bytes."""

    run: Callable[[], bytes]
    memory: int = 0


@dataclass(eq=False)
class Work:
    """A place in the queue. Its `outcome` is the body, or the refusal."""

    start: Callable[[], None] | None = None
    memory: int = 0
    started: bool = False
    joined: float = field(default_factory=time.monotonic)
    progress: Progress = field(default_factory=Progress)
    outcome: Future[bytes | BattenError] = field(default_factory=Future)
    why_stopped: BattenError = field(default_factory=lambda: CancelledError("The work was cancelled."))


def as_refusal(error: Exception) -> BattenError:
    if isinstance(error, BattenError):
        # Its traceback would keep the work's arrays alive.
        error.__context__ = error.__cause__ = None
        return error.with_traceback(None)
    if isinstance(error, MemoryError):
        return LimitError("This needs more memory than there is. Use fewer rows or columns.")
    log.error("fault", exc_info=error)
    return InternalError(f"This is a fault in Batten. The server's log has it under the request id {REQUEST_ID.get()}.")


def require_memory(needed: int, allowed: int) -> None:
    if needed > allowed:
        raise LimitError(
            f"This fit would need about {needed / 1e6:,.0f} MB of memory, and the limit is {allowed / 1e6:,.0f} MB. "
            "Use fewer rows or columns, or raise BATTEN_MEMORY_BYTES."
        )


class Queue:
    def __init__(self, workers: int, length: int, memory: int, executor: Executor) -> None:
        self._executor = executor
        self._workers, self._length, self._memory = workers, length, memory
        self._pool, self._lock = ThreadPoolExecutor(workers, thread_name_prefix="work"), Lock()
        self.waiting: list[Work] = []
        self.running: list[Work] = []
        self._stopped, self._usual_seconds = False, 1.0

    def join(self) -> Work:
        """Takes a place, which must then be given its task or cancelled."""
        with self._lock:
            if self._stopped:
                raise InterruptError(_STOPPING)
            if (count := len(self.waiting) + len(self.running)) >= self._workers + self._length:
                seconds = min(math.ceil(self._usual_seconds * count / self._workers / 2), 60)
                raise BusyError(f"Batten is busy, and its queue is full. Try again in {seconds} s.", seconds)
            self.waiting.append(work := Work())
        # Whoever waits for the outcome and gives up must not cancel it for the others.
        work.outcome.set_running_or_notify_cancel()
        return work

    def submit(self, work: Work, task: Task) -> None:
        require_memory(task.memory, self._memory)
        context = copy_context()
        with self._lock:
            work.start, work.memory = lambda: context.run(self._attempt, work, task), task.memory
            self._dispatch()

    def cancel(self, work: Work, why: BattenError | None = None) -> None:
        """Running work stops at its next checkpoint."""
        with self._lock:
            work.why_stopped, work.progress.cancelled = why or work.why_stopped, True
            if work not in self.waiting:
                return
            self.waiting.remove(work)
            work.start = None
            self._dispatch()
        work.outcome.set_result(work.why_stopped)

    def stop(self) -> None:
        """Interrupts all work, and waits for it."""
        with self._lock:
            self._stopped, everything = True, [*self.waiting, *self.running]
        for work in everything:
            self.cancel(work, InterruptError(_STOPPING))
        self._pool.shutdown()

    def _dispatch(self) -> None:
        for work in [] if self._stopped else self.waiting.copy():
            if len(self.running) == self._workers:
                return
            if work.start is None:
                continue
            if work.memory + sum(one.memory for one in self.running) <= self._memory:
                self.waiting.remove(work)
                self.running.append(work)
                work.started = True
                self._pool.submit(work.start)
            elif time.monotonic() - work.joined > _PATIENCE_SECONDS:
                return

    def _attempt(self, work: Work, task: Task) -> None:
        began = time.monotonic()
        outcome: bytes | BattenError
        try:
            with watching(work.progress), using(self._executor):
                outcome = task.run()
        except Cancelled:
            outcome = work.why_stopped
        except Exception as error:
            outcome = as_refusal(error)
        with self._lock:
            self.running.remove(work)
            work.start = None
            self._usual_seconds += (time.monotonic() - began - self._usual_seconds) / 8
            self._dispatch()
        work.outcome.set_result(outcome)
