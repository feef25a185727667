"""Waits for the threads and child processes that a function has left running."""

import contextlib
import sys
import time
from collections.abc import Callable
from subprocess import Popen
from typing import Any

from udfdispatch._worker.cleanup.children import Children, abandoned_programs
from udfdispatch._worker.cleanup.resources import Resources, call_at_exit, owner_of

# The wait for a thread or process that is not a daemon. Python itself would wait for ever.
_UNFINISHED_WORK_SECONDS = 10
# The wait for work that has been told to end. The host waits much longer for a cancel's answer.
_ENDING_SECONDS = 0.5
_POLL_SECONDS = 0.002

_Names = Callable[[], list[str]]


class BackgroundWork:
    """Once the session has stopped, every wait is short."""

    def __init__(self, resources: Resources, is_stopped: Callable[[], bool]) -> None:
        self._resources = resources
        self._is_stopped = is_stopped

    def finish_threads(self) -> None:
        """Waits for the tasks that executors were given, and for threads that are not daemons."""
        owner = self._resources
        self._finish(
            certain_to_end=lambda: ["an executor's tasks"] if owner.tasks else [],
            # An idle executor's threads end once it is freed.
            others=lambda: [
                f'the thread "{thread.name}"'
                for thread in owner.threads()
                if not thread.daemon and thread not in owner.executor_threads
            ],
        )

    def end_idle_pools(self) -> None:
        """Ends the function's multiprocessing pools that have no work, as Python does at its exit.

        A pool that is only freed may be finalized on its own thread, which then waits for itself.
        """
        for pool in _multiprocessing_pools():
            if owner_of(pool._task_handler) is self._resources and not pool._cache:
                self._resources.note_closed(pool)
                call_at_exit(pool.terminate)

    def await_threads(self) -> None:
        """Call it once the function's memory is free, since that makes many threads end."""
        self._wait(lambda: not self._resources.threads(), _ENDING_SECONDS)

    def finish_children(self, children: Children) -> None:
        """Call it once the function's memory is free, and only if no other function is running."""
        # The processes of an executor that lives on would never end.
        has_executor = any(thread.is_alive() for thread in self._resources.executor_threads)
        if has_executor or not children.exist():
            return
        # A program such as gzip finishes once it sees the end of its input.
        for program in abandoned_programs():
            if program.stdin:
                with contextlib.suppress(OSError):
                    program.stdin.close()
        self._finish(
            certain_to_end=lambda: [_title(p) for p in abandoned_programs() if p.stdin],
            others=lambda: [
                *map(_title, abandoned_programs()),
                *(f'the process "{p.name}"' for p in children.processes() if not p.daemon),
            ],
        )

    def _finish(self, certain_to_end: _Names, others: _Names) -> None:
        """Waits for the first kind of work however long it takes, and a while for the second."""
        self._wait(lambda: not certain_to_end() and not others(), _UNFINISHED_WORK_SECONDS)
        for name in certain_to_end():
            self._warn(f"The function has returned, and now waits for {name}.")
        self._wait(lambda: not certain_to_end(), float("inf"))
        for name in others():
            self._warn(
                f"The function has returned, but {name} still runs after"
                f" {_UNFINISHED_WORK_SECONDS} s, and will end with the worker. If its work matters,"
                " wait for it in the function. If not, end it there or make it a daemon."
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


def _multiprocessing_pools() -> list[Any]:
    kind = getattr(sys.modules.get("multiprocessing.pool"), "Pool", None)
    if kind is None:
        return []
    finalizers = list(vars(sys.modules["multiprocessing.util"])["_finalizer_registry"].values())
    watched = [reference() for each in finalizers if (reference := vars(each).get("_weakref"))]
    return [each for each in watched if isinstance(each, kind)]


def _title(program: "Popen[Any]") -> str:
    """Names a program without its arguments, which may hold a secret."""
    return f"the program with process id {program.pid}"
