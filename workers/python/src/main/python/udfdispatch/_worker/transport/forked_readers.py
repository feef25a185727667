"""Keeps batches in shared memory from being reused while a forked child may still read them."""

import os
import select
import threading
from collections.abc import Callable


class ForkedReaders:
    """At each fork, holds the batches that are in use until the child and its own forks have ended.

    The child inherits the writing end of a pipe, and so closes it when it exits or runs another
    program. Only the parent reads it.
    """

    def __init__(self, in_use: Callable[[], list[memoryview]]) -> None:
        self._in_use = in_use
        self._forking = threading.local()
        self._held_by_pipe: dict[int, list[memoryview]] = {}
        self._held_for_ever: list[memoryview] = []
        os.register_at_fork(before=self._hold_for_child, after_in_parent=self._close_writing_end)

    def collect(self) -> None:
        """Drops what no child can read any more. Call it from one thread at a time."""
        if not self._held_by_pipe:
            return
        pipes = select.poll()
        for reading in list(self._held_by_pipe):
            pipes.register(reading, select.POLLIN)
        for reading, _ in pipes.poll(0):
            del self._held_by_pipe[reading]
            os.close(reading)

    def _hold_for_child(self) -> None:
        views = self._in_use()
        if views:
            try:
                reading, self._forking.writing = os.pipe()
            except OSError:
                self._held_for_ever += views
            else:
                self._held_by_pipe[reading] = views

    def _close_writing_end(self) -> None:
        writing = vars(self._forking).pop("writing", None)
        if writing is not None:
            os.close(writing)
