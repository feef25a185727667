"""Answers the calls of one batch, without letting a slow one hold up the others."""

import contextlib
import functools
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from udfdispatch._worker.cleanup import resources
from udfdispatch._worker.failures import FunctionOutputError, SessionStopped
from udfdispatch._worker.protocol import limits
from udfdispatch._worker.protocol.exchange import Exchange
from udfdispatch._worker.run.reports import report

_PATIENCE_SECONDS = 0.05
# An error is copied for each caller, and a batch may have thousands.
_LONGEST_PART = 8000


class NoResult(str):
    """What a call has in the column for errors."""

    __slots__ = ()

    @classmethod
    def of(cls, error: BaseException) -> "NoResult":
        """The class, the message and the traceback, with a NUL between them."""
        said = report(error).user
        parts = said.error_class, said.message[:_LONGEST_PART], said.traceback[-_LONGEST_PART:]
        return cls("\0".join(part.replace("\0", " ") for part in parts))


RUNNING = NoResult("running")
"""A later batch has a row for it."""
_RETURNED = NoResult("returned")
"""It has not run and will not, so the engine may give it to another worker."""


class OpenCalls:
    """The function's thread fills in outcomes. A thread of ours sends them early if one is slow."""

    def __init__(self, wanted: pa.Schema, exchange: Exchange) -> None:
        self._wanted = wanted
        self._type = wanted[0].type
        self._exchange = exchange
        self._lock = threading.Lock()
        self._has_ended = threading.Event()
        self._watcher: threading.Thread | None = None
        self._batch: pa.RecordBatch | None = None
        self._outcomes: list[Any] = []
        self._open: Sequence[int] = ()
        self._unstarted: Iterator[Any] = iter(())

    def begin(self, batch: pa.RecordBatch, unstarted: Iterator[Any]) -> list[Any]:
        """The list for the outcomes. The calls that `unstarted` still has may be taken from it."""
        size = batch.num_rows
        with self._lock:
            self._batch = batch
            self._outcomes = outcomes = [RUNNING] * size
            self._open, self._unstarted = range(size), unstarted
        if size > 1 and self._watcher is None:
            with resources.owned_by_worker():
                self._watcher = threading.Thread(target=self._watch, name="udf-calls", daemon=True)
                self._watcher.start()
        return outcomes

    def finish(self, batch: pa.RecordBatch) -> None:
        """Once no call of the batch runs any more. It may have been answered, and another begun."""
        with self._lock:
            if batch is not self._batch:
                return
            outcomes, rows, self._open = self._outcomes, self._open, ()
            if rows:
                self._send(outcomes if len(rows) == len(outcomes) else [outcomes[i] for i in rows])

    def close(self) -> None:
        self._has_ended.set()
        if self._watcher:
            self._watcher.join()

    def _watch(self) -> None:
        seen = None
        with contextlib.suppress(SessionStopped):
            while not self._has_ended.wait(_PATIENCE_SECONDS):
                with self._lock:
                    if seen is self._outcomes:
                        self._send_early()
                    seen = self._outcomes

    def _send_early(self) -> None:
        if returned := len(list(self._unstarted)):
            self._outcomes[-returned:] = [_RETURNED] * returned
        known = [self._outcomes[row] for row in self._open]
        running = [row for row, each in zip(self._open, known, strict=True) if each is RUNNING]
        if len(running) < len(known):
            self._open = running
            self._send(known)

    def _send(self, outcomes: list[Any]) -> None:
        if NoResult in map(type, outcomes):
            errors = pa.array([e if type(e) is NoResult else None for e in outcomes], pa.string())
            results = [None if type(each) is NoResult else each for each in outcomes]
        else:
            errors, results = _nulls(len(outcomes)), outcomes
        columns = [pa.array(results, self._type), errors]
        message = pa.RecordBatch.from_arrays(columns, schema=self._wanted).serialize()
        limit = self._exchange.max_data_bytes
        if message.size <= limit:
            self._exchange.send([memoryview(message)])
            self._exchange.metrics.count_batch("out", len(outcomes))
        elif len(outcomes) > 1:
            self._send(outcomes[: len(outcomes) // 2])
            self._send(outcomes[len(outcomes) // 2 :])
        elif type(outcomes[0]) is NoResult:
            raise FunctionOutputError(f"An error {limits.exceeds(limit, 'Raise a shorter one')}")
        else:
            problem = f"A result of {message.size} bytes {limits.exceeds(limit, 'Return less')}"
            self._send([NoResult.of(FunctionOutputError(problem))])


@functools.lru_cache(maxsize=64)
def _nulls(size: int) -> pa.Array:
    return pa.nulls(size, pa.string())
