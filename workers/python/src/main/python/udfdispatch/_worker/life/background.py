"""Waits for the threads and child processes that a function has left running."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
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
        self._told: set[int | None] = set()

    def finish_threads(self) -> None:
        """Lets executors do all that they were given, and waits for threads that are no daemons."""
        if not self._belongings.has_started_threads:
            return
        self._wait(lambda: not self._shut_down_executors(), float("inf"))
        self._wait(self._has_only_daemon_threads, _UNFINISHED_WORK_SECONDS)
        self._warn_of(thread for thread in self._belongings.threads() if not thread.daemon)

    def await_threads(self) -> None:
        """Call it once the function's memory is free, which tells many a thread to end."""
        self._wait(lambda: not self._belongings.threads(), _ENDING_SECONDS)

    def finish_children(self, children: Children) -> None:
        """Call it once the function's memory is free, and only if no other function is running."""

        def unfinished() -> list[BaseProcess]:
            return [process for process in children.processes() if not process.daemon]

        if children.exist():
            self._wait(lambda: not unfinished(), _UNFINISHED_WORK_SECONDS)
            self._warn_of(unfinished())
            # A program such as gzip finishes once it sees the end of its input.
            for program in abandoned_programs():
                if program.stdin:
                    with contextlib.suppress(OSError):
                        program.stdin.close()
            self._wait(lambda: not abandoned_programs(), _ENDING_SECONDS)

    def _shut_down_executors(self) -> bool:
        """Whether any still has a thread."""
        has_threads = False
        for thread in self._belongings.threads():
            if reference := _executor_reference(thread):
                has_threads = True
                if thread.ident not in self._told and (executor := reference()):
                    self._told.add(thread.ident)
                    self._belongings.note_closed(executor)
                    executor.shutdown(wait=False)
        return has_threads

    def _has_only_daemon_threads(self) -> bool:
        return all(thread.daemon for thread in self._belongings.threads())

    def _warn_of(self, unfinished: Iterable[threading.Thread | BaseProcess]) -> None:
        for work in () if self._is_stopped() else unfinished:
            print(
                f'udf-worker: "{work.name}" still runs {_UNFINISHED_WORK_SECONDS} s after its'
                " function has ended, and will end with the worker. Join it in the function if"
                " its work matters, or else make it a daemon.",
                file=sys.stderr,
            )

    def _wait(self, is_done: Callable[[], bool], seconds: float) -> None:
        start = time.monotonic()
        while not is_done():
            limit = min(seconds, _ENDING_SECONDS) if self._is_stopped() else seconds
            if time.monotonic() - start > limit:
                return
            time.sleep(_POLL_SECONDS)


def _executor_reference(thread: threading.Thread) -> Callable[[], Executor | None] | None:
    """Executors have no public list, but each of their threads has a weak reference to its own."""
    state = vars(thread)
    if getattr(state.get("_target"), "__module__", None) == "concurrent.futures.thread":
        return next(iter(state.get("_args", ())), None)
    return state.get("executor_reference")
