"""Keeps many calls of an async function in flight, and answers the batches in their order."""

import asyncio
import functools
from collections import deque
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from udfdispatch._worker.protocol.exchange import Exchange
from udfdispatch._worker.run import event_loop
from udfdispatch._worker.run.answers import Answers
from udfdispatch._worker.run.arguments import Arguments, Calls
from udfdispatch._worker.run.event_loop import EventLoop
from udfdispatch._worker.run.inputs import Input
from udfdispatch._worker.run.throttle import Throttle

if TYPE_CHECKING:
    from udfdispatch._worker.run.row_calls import RowCalls

# How far the other calls may run ahead of one that is slow.
_MOST_WAITING_ROWS = 1 << 18
_MOST_WAITING_BYTES = 128 << 20


class _Job:
    """One batch. Only the loop changes it, and the session reads it once it is done."""

    def __init__(self, calls: Calls, rows_before: int) -> None:
        self.calls = calls
        self.rows_before = rows_before
        self.bytes = calls.batch.get_total_buffer_size()
        self.unstarted: Iterator[tuple[int, tuple[Any, ...]]] = enumerate(calls.arguments)
        self.unfinished = calls.size
        self.results: list[Any] = calls.outcomes or [None] * calls.size
        self.failures: dict[int, str] = {}


class AsyncCalls:
    """The session's thread reads and answers batches. Tasks on the loop make the calls."""

    def __init__(
        self,
        loop: EventLoop,
        throttle: Throttle,
        exchange: Exchange,
        share: tuple[int, int],
        *,
        reason: Callable[[BaseException], str] | None,
    ) -> None:
        """With `reason`, a row that raises fails alone."""
        self._loop = loop
        self._throttle = throttle
        self._exchange = exchange
        self._share = share
        self._reason = reason
        # The session's thread changes these.
        self._unanswered: deque[_Job] = deque()
        self._added = self._waiting_rows = self._waiting_bytes = 0
        # The loop changes these.
        self._queue: deque[_Job] = deque()
        self._tasks: set[asyncio.Task[None]] = set()
        self._started = 0
        self._failure: tuple[_Job, int, BaseException] | None = None
        self._is_cancelled = False

    def run(
        self,
        source: Input,
        arguments: "Arguments | RowCalls",
        answers: "Answers | RowCalls",
        *,
        by_row: bool,
    ) -> None:
        while self._unanswered or not source.has_ended:
            has_input = self._exchange.wait(
                self._has_news, or_input=lambda: not source.has_ended and self._has_room()
            )
            if self._failure:
                job, index, error = self._failure
                answers.blame(job.calls.batch, job.rows_before, index if by_row else None)
                raise error
            while self._has_news() and not self._failure:
                self._answer(self._unanswered.popleft(), answers)
            if has_input and (batch := next(source, None)) is not None:
                self._add(_Job(arguments.calls(batch), source.rows - batch.num_rows))

    def cancel(self) -> None:
        """Stops the calls in flight."""
        self._is_cancelled = True
        self._loop.call(lambda: event_loop.cancel(set(self._tasks)), 2 * event_loop.ENDING_SECONDS)
        if self._tasks:
            self._exchange.retire(
                "a call of an async function blocks its loop, or ignores a cancel"
            )

    def _has_news(self) -> bool:
        return bool(self._failure or (self._unanswered and not self._unanswered[0].unfinished))

    def _has_room(self) -> bool:
        """The next batch is read before the calls run out, so that none waits at a batch's end."""
        return (
            self._added - self._started <= self._throttle.limits.concurrency
            and self._waiting_rows < _MOST_WAITING_ROWS
            and self._waiting_bytes < _MOST_WAITING_BYTES
        )

    def _add(self, job: _Job) -> None:
        self._unanswered.append(job)
        self._added += job.calls.size
        self._waiting_rows += job.calls.batch.num_rows
        self._waiting_bytes += job.bytes
        self._loop.loop.call_soon_threadsafe(self._start, job)

    def _answer(self, job: _Job, answers: "Answers | RowCalls") -> None:
        self._waiting_rows -= job.calls.batch.num_rows
        self._waiting_bytes -= job.bytes
        results = [each for index, each in enumerate(job.results) if index not in job.failures]
        try:
            answers.add(job.calls.batch, results, job.failures)
        except Exception:
            answers.blame(job.calls.batch, job.rows_before)
            raise

    # The rest runs on the loop.

    def _start(self, job: _Job) -> None:
        self._queue.append(job)
        for _ in range(min(job.calls.size, self._throttle.limits.concurrency - len(self._tasks))):
            task = self._loop.loop.create_task(self._work())
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _work(self) -> None:
        try:
            while self._queue and not (self._failure or self._is_cancelled):
                job = self._queue[0]
                if (call := next(job.unstarted, None)) is None:
                    self._queue.popleft()
                else:
                    await self._call(job, *call)
        finally:
            # At once, so that the next batch does not count on this task.
            self._tasks.discard(asyncio.current_task())

    async def _call(self, job: _Job, index: int, arguments: tuple[Any, ...]) -> None:
        self._started += 1
        if self._added - self._started == self._throttle.limits.concurrency:
            self._exchange.wake()
        start = functools.partial(job.calls.function, *arguments)
        try:
            result = await self._throttle.call(start, self._share)
            job.results[index] = job.calls.keep(result) if job.calls.keep else result
        except BaseException as error:
            # A function may await a task that something else has cancelled.
            is_own = isinstance(error, Exception | SystemExit | asyncio.CancelledError)
            if self._reason and is_own and not self._is_cancelled:
                job.results[index] = job.failures[index] = self._reason(error)
            else:
                self._failure = self._failure or (job, index, error)
        job.unfinished -= 1
        if self._failure or not job.unfinished:
            self._exchange.wake()
