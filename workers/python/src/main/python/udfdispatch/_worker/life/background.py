"""Waits for the threads and child processes that a function has left running."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterable
from multiprocessing.process import BaseProcess

from udfdispatch._worker.life.belongings import Belongings
from udfdispatch._worker.life.children import Children, abandoned_programs

# Python would wait for ever, for a thread or process that is no daemon.
_UNFINISHED_WORK_SECONDS = 10
# For what has been told to end. It is also well within the host's wait for a cancel's answer.
_ENDING_SECONDS = 0.5
_POLL_SECONDS = 0.002


class Background:
    """Once the session has stopped, every wait is short."""

    def __init__(self, belongings: Belongings, is_stopped: Callable[[], bool]) -> None:
        self._belongings = belongings
        self._is_stopped = is_stopped

    def finish_threads(self) -> None:
        """Waits for the tasks that executors were given, and for threads that are no daemons."""
        owner = self._belongings

        def unfinished() -> list[threading.Thread]:
            # An idle executor's threads end once it is freed.
            return [t for t in owner.threads() if not t.daemon and t not in owner.executor_threads]

        self._wait(lambda: not owner.tasks and not unfinished(), _UNFINISHED_WORK_SECONDS)
        if owner.tasks:
            self._warn("The function has returned, and now waits for the tasks of its executors.")
            self._wait(lambda: not owner.tasks, float("inf"))
        self._warn_of(unfinished())

    def await_threads(self) -> None:
        """Call it once the function's memory is free, which tells many a thread to end."""
        self._wait(lambda: not self._belongings.threads(), _ENDING_SECONDS)

    def finish_children(self, children: Children) -> None:
        """Call it once the function's memory is free, and only if no other function is running."""

        def unfinished() -> list[BaseProcess]:
            return [process for process in children.processes() if not process.daemon]

        # The processes of an executor that lives on would never end.
        has_executor = any(thread.is_alive() for thread in self._belongings.executor_threads)
        if children.exist() and not has_executor:
            self._wait(lambda: not unfinished(), _UNFINISHED_WORK_SECONDS)
            self._warn_of(unfinished())
            # A program such as gzip finishes once it sees the end of its input.
            for program in abandoned_programs():
                if program.stdin:
                    with contextlib.suppress(OSError):
                        program.stdin.close()
            self._wait(lambda: not abandoned_programs(), _ENDING_SECONDS)

    def _warn_of(self, unfinished: Iterable[threading.Thread | BaseProcess]) -> None:
        for work in unfinished:
            self._warn(
                f'"{work.name}" still runs {_UNFINISHED_WORK_SECONDS} s after its function has'
                " returned, and will end with the worker. Join it in the function if its work"
                " matters, or else make it a daemon."
            )

    def _warn(self, warning: str) -> None:
        if not self._is_stopped():
            print(f"udf-worker: {warning}", file=sys.__stderr__)

    def _wait(self, is_done: Callable[[], bool], seconds: float) -> None:
        start = time.monotonic()
        while not is_done():
            limit = min(seconds, _ENDING_SECONDS) if self._is_stopped() else seconds
            if time.monotonic() - start > limit:
                return
            time.sleep(_POLL_SECONDS)
