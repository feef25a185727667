"""The threads on which functions and gRPC's calls run."""

import itertools
import threading
import traceback
from collections import deque
from collections.abc import Callable
from queue import Empty, SimpleQueue

Task = Callable[[], None]

_IDLE_SECONDS = 5


class ThreadPool:
    """Starts a thread only when none is idle, and ends one that stays idle. Thread-safe.

    Python's own pool never ends a thread, and loses count of the idle ones.
    """

    def __init__(self, name: str, max_threads: int) -> None:
        self._names = (f"{name}-{number}" for number in itertools.count(1))
        self._max_threads = max_threads
        self._lock = threading.Lock()
        self._threads = 0
        self._idle: list[SimpleQueue[Task]] = []
        self._waiting: deque[Task] = deque()

    def run(self, task: Task) -> None:
        """Beyond `max_threads`, the task waits. Raises RuntimeError if the system has no thread."""
        with self._lock:
            if self._idle:
                # The newest, so that the others get to time out.
                self._idle.pop().put(task)
            elif self._threads == self._max_threads:
                self._waiting.append(task)
            else:
                inbox = SimpleQueue[Task]()
                inbox.put(task)
                name = next(self._names)
                threading.Thread(target=self._serve, args=[inbox], name=name, daemon=True).start()
                self._threads += 1

    def _serve(self, inbox: SimpleQueue[Task]) -> None:
        while self._run_next(inbox):
            pass

    def _run_next(self, inbox: SimpleQueue[Task]) -> bool:
        """A method of its own, so that an idle thread keeps no reference to its last task."""
        try:
            task = inbox.get(timeout=_IDLE_SECONDS)
        except Empty:
            with self._lock:
                if inbox not in self._idle:
                    return True
                self._idle.remove(inbox)
                self._threads -= 1
                return False
        try:
            task()
        except Exception:
            traceback.print_exc()
        with self._lock:
            if self._waiting:
                inbox.put(self._waiting.popleft())
            else:
                self._idle.append(inbox)
        return True
