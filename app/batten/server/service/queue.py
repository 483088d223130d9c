"""Heavy work: so many at once, so many waiting, and within the memory that is allowed."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from threading import Lock, Timer

from batten.errors import BattenError, BusyError, CancelledError, InternalError, InterruptError, LimitError
from batten.executor import Executor, using
from batten.logs import REQUEST_ID, log
from batten.progress import Cancelled, Progress, watching
from batten.settings import Settings

# Smaller work may pass one that waits for memory, but not for ever.
_PATIENCE_SECONDS = 30
# Cancelled work that has not ended after this long is stuck: a thread cannot be killed.
_STUCK_SECONDS = 60
STOPPING = "Batten was shut down before this ended. Send the request again."


@dataclass(frozen=True)
class Task:
    """`run` gives the reply's body, and needs about `memory` bytes. Reading a file has its own limit on time."""

    run: Callable[[], bytes]
    memory: int = 0
    timed: bool = True


@dataclass(eq=False)
class Work:
    """A place in the queue. Its `outcome` is the body, or the refusal."""

    start: Callable[[], None] | None = None
    memory: int = 0
    started: bool = False
    joined: float = field(default_factory=time.monotonic)
    cancelled: float = math.inf
    progress: Progress = field(default_factory=Progress)
    outcome: Future[bytes | BattenError] = field(default_factory=Future)
    why_stopped: BattenError = field(default_factory=lambda: CancelledError("The work was cancelled."))


def as_refusal(error: BaseException) -> BattenError:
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
            f"This would need about {needed / 1e6:,.0f} MB of memory, and the limit is {allowed / 1e6:,.0f} MB. "
            "Use fewer rows or columns, or raise BATTEN_MEMORY_BYTES."
        )


class Queue:
    """Work may need up to the settings' memory, but runs beside other work only within a `share` of that."""

    def __init__(self, settings: Settings, length: int, share: float, executor: Executor) -> None:
        self._executor, self._seconds, self._ceiling = executor, settings.fit_seconds, settings.memory_bytes
        self._workers, self._length, self._memory = settings.workers, length, share * settings.memory_bytes
        self._pool, self._lock = ThreadPoolExecutor(self._workers, thread_name_prefix="work"), Lock()
        self.waiting: list[Work] = []
        self.running: list[Work] = []
        self.stopped, self._usual_seconds = False, 1.0

    @property
    def busy(self) -> bool:
        return bool(self.running or self.waiting)

    @property
    def stuck(self) -> bool:
        """Whether work that will not stop keeps all other work out."""
        with self._lock:
            blocked = len(self.running) == self._workers or any(one.start for one in self.waiting)
            return blocked and all(time.monotonic() - one.cancelled > _STUCK_SECONDS for one in self.running)

    def join(self) -> Work:
        """Takes a place, which must then be given its task or cancelled."""
        with self._lock:
            if self.stopped:
                raise InterruptError(STOPPING)
            if (count := len(self.waiting) + len(self.running)) >= self._workers + self._length:
                seconds = min(math.ceil(self._usual_seconds * count / self._workers / 2), 60)
                raise BusyError(f"Batten is busy, and its queue is full. Try again in {seconds} s.", seconds)
            self.waiting.append(work := Work())
        # Whoever waits for the outcome and gives up must not cancel it for the others.
        work.outcome.set_running_or_notify_cancel()
        return work

    def submit(self, work: Work, task: Task) -> None:
        require_memory(task.memory, self._ceiling)
        context = copy_context()
        with self._lock:
            work.start, work.memory = lambda: context.run(self._attempt, work, task), task.memory
            self._dispatch()

    def cancel(self, work: Work, why: BattenError | None = None) -> None:
        """Running work stops at its next checkpoint."""
        with self._lock:
            work.why_stopped, work.progress.cancelled = why or work.why_stopped, True
            work.cancelled = min(work.cancelled, time.monotonic())
            if work not in self.waiting:
                return
            self.waiting.remove(work)
            work.start = None
            self._dispatch()
        work.outcome.set_result(work.why_stopped)

    def stop(self) -> None:
        """Interrupts all work."""
        with self._lock:
            self.stopped, everything = True, [*self.waiting, *self.running]
        for work in everything:
            self.cancel(work, InterruptError(STOPPING))

    def close(self) -> None:
        self.stop()
        self._pool.shutdown()

    def _dispatch(self) -> None:
        for work in [] if self.stopped else self.waiting.copy():
            if len(self.running) == self._workers:
                return
            if work.start is None:
                continue
            if not self.running or work.memory + sum(one.memory for one in self.running) <= self._memory:
                self.waiting.remove(work)
                self.running.append(work)
                work.started = True
                self._pool.submit(work.start)
            elif time.monotonic() - work.joined > _PATIENCE_SECONDS:
                return

    def _expire(self, work: Work) -> None:
        why = f"This took longer than the limit of {self._seconds:,g} s."
        self.cancel(work, LimitError(f"{why} Use fewer rows, columns or folds, or raise BATTEN_FIT_SECONDS."))

    def _attempt(self, work: Work, task: Task) -> None:
        began, alarm = time.monotonic(), Timer(self._seconds, self._expire, [work])
        outcome: bytes | BattenError
        try:
            if task.timed:
                alarm.start()
            with watching(work.progress), using(self._executor):
                outcome = task.run()
        except Cancelled:
            outcome = work.why_stopped
        # A panic in a Rust library is no Exception, and the place must be given back whatever happens.
        except BaseException as error:
            outcome = as_refusal(error)
        alarm.cancel()
        with self._lock:
            self.running.remove(work)
            work.start = None
            self._usual_seconds += (time.monotonic() - began - self._usual_seconds) / 8
            self._dispatch()
        work.outcome.set_result(outcome)
