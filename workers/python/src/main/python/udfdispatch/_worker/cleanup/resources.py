"""What each function has started or registered, and which function a thread works for."""

import contextlib
import functools
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

from udfdispatch._worker.load.own_imports import OwnImports

_OWNER = "_udfdispatch_owner"


class Resources:
    """The threads, tasks and exit handlers of one function. Each of its threads may add to them."""

    def __init__(self, imports: OwnImports) -> None:
        self.imports = imports
        self.has_ended = False
        self.reason_to_retire: str | None = None
        self.changed_by_libraries: set[str] = set()
        """The names of settings that an installed module has changed in a call."""
        self.tasks: set[Future[Any]] = set()
        """The tasks that the function has given to executors, until they are done."""
        self.executor_threads = weakref.WeakSet[threading.Thread]()
        self._has_started_threads = False
        self._exit_handlers: list[functools.partial[object]] = []
        self._closed: list[tuple[str, Callable[[], object]]] = []

    def retire(self, reason: str, subject: str | None) -> bool:
        """Asks to retire the worker if there is a subject, which fills the {} in the reason.

        Returns whether there is one. Only the first reason is kept.
        """
        if subject is not None:
            self.reason_to_retire = self.reason_to_retire or reason.format(subject)
        return subject is not None

    def add_thread(self, thread: threading.Thread) -> None:
        self._has_started_threads = True
        vars(thread)[_OWNER] = self

    def threads(self) -> list[threading.Thread]:
        """The threads that the function has started, and that still run."""
        if not self._has_started_threads:
            return []
        running = [thread for thread in threading.enumerate() if owner_of(thread) is self]
        return [thread for thread in running if thread is not threading.current_thread()]

    def add_exit_handler(self, handler: functools.partial[object]) -> None:
        self._exit_handlers.append(handler)

    def remove_exit_handler(self, function: object) -> None:
        self._exit_handlers = [each for each in self._exit_handlers if each.func != function]

    def run_exit_handlers(self) -> None:
        """The newest first."""
        handlers, self._exit_handlers = self._exit_handlers, []
        for handler in reversed(handlers):
            call_at_exit(handler)

    def note_closed(self, thing: object) -> None:
        """An exit handler closes this object, though a library may want to use it again."""
        name = type(thing).__qualname__
        try:
            self._closed.append((name, weakref.ref(thing)))
        except TypeError:
            self.retire("a library may still hold a closed {}", name)

    def closed_but_in_use(self) -> str | None:
        """Once the function's memory is free: the name of a closed object that is still there."""
        return next((name for name, thing in self._closed if thing() is not None), None)


def call_at_exit(handler: Callable[[], object]) -> None:
    """As in Python, an error is printed and stops nothing."""
    try:
        handler()
    except BaseException:
        print("Exception ignored in an exit handler:", file=sys.stderr)
        traceback.print_exc()


def owner_of(thread: threading.Thread | None) -> Resources | None:
    return getattr(thread, _OWNER, None)


def current() -> Resources | None:
    """The resources of the function that owns this thread. None if the worker owns it."""
    owner = owner_of(threading.current_thread())
    return None if owner is None or owner.has_ended else owner


def set_owner(owner: Resources | None) -> None:
    vars(threading.current_thread())[_OWNER] = owner


@contextlib.contextmanager
def owned_by_worker() -> Iterator[None]:
    """What this thread starts or registers meanwhile belongs to no function."""
    owner = current()
    set_owner(None)
    try:
        yield
    finally:
        set_owner(owner)
