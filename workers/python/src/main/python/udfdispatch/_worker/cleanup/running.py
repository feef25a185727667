"""Counts the running functions, and lets none begin while the process is being restored."""

import contextlib
import threading
from collections.abc import Callable, Iterator

from udfdispatch._worker.failures import SessionStopped

_POLL_SECONDS = 0.05


class RunningFunctions:
    """Thread-safe."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running = 0
        self._is_restoring = False

    def enter(self, is_stopped: Callable[[], bool]) -> None:
        """Raises SessionStopped if the session stops while it waits."""
        with self._changed:
            while self._is_restoring:
                if is_stopped():
                    raise SessionStopped
                self._changed.wait(_POLL_SECONDS)
            self._running += 1

    @contextlib.contextmanager
    def leave(self) -> Iterator[bool]:
        """Gives whether this was the last function. If so, no other begins until the block ends."""
        with self._changed:
            self._running -= 1
            is_last = self._running == 0
            self._is_restoring = is_last
        try:
            yield is_last
        finally:
            if is_last:
                with self._changed:
                    self._is_restoring = False
                    self._changed.notify_all()
