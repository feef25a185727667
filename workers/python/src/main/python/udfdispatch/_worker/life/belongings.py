"""Notes the threads and exit handlers that each function starts and registers."""

import atexit
import functools
import os
import sys
import threading
import traceback
import weakref
from collections.abc import Callable
from types import ModuleType
from typing import Any

from udfdispatch._worker.load.own_imports import OwnImports

_OWNER = "_udfdispatch_owner"


class Belongings:
    """What one function has to end. Every thread that works for the function adds to it."""

    def __init__(self) -> None:
        self.imports: OwnImports | None = None
        self.has_started_threads = False
        self.has_ended = False
        self._exit_handlers: list[functools.partial[object]] = []
        self._closed: list[tuple[str, Callable[[], object]]] = []

    def threads(self) -> list[threading.Thread]:
        """Those that the function has started, and that still run."""
        if not self.has_started_threads:
            return []
        running = [thread for thread in threading.enumerate() if vars(thread).get(_OWNER) is self]
        return [thread for thread in running if thread is not threading.current_thread()]

    def add_exit_handler(self, handler: functools.partial[object]) -> None:
        self._exit_handlers.append(handler)

    def remove_exit_handler(self, function: object) -> None:
        self._exit_handlers = [each for each in self._exit_handlers if each.func != function]

    def run_exit_handlers(self) -> None:
        """The newest first. As in Python, an error is printed and stops nothing."""
        handlers, self._exit_handlers = self._exit_handlers, []
        for handler in reversed(handlers):
            try:
                handler()
            except BaseException:
                print(f"Exception ignored in the exit handler {handler.func!r}:", file=sys.stderr)
                traceback.print_exc()

    def note_closed(self, thing: object) -> None:
        """The end of the function closes this, though a library may want to use it again."""
        name = getattr(thing, "__qualname__", type(thing).__qualname__)
        try:
            self._closed.append((name, weakref.ref(thing)))
        except TypeError:
            self._closed.append((name, object))

    def closed_but_in_use(self) -> str | None:
        """Once the function's memory is free: the name of a closed thing that is still there."""
        return next((name for name, thing in self._closed if thing() is not None), None)


def current() -> Belongings | None:
    """Those of the function that this thread works for. None if it works for the worker."""
    owner: Belongings | None = vars(threading.current_thread()).get(_OWNER)
    return None if owner is None or owner.has_ended else owner


def work_for(owner: Belongings | None) -> None:
    vars(threading.current_thread())[_OWNER] = owner


def watch(is_installed: Callable[[dict[str, Any]], bool]) -> None:
    """Starts the noting. `is_installed` tells an installed module by its globals."""
    _watch_threads()
    _watch_exit_handlers(is_installed)
    # A child is a program of its own, which runs its own exit handlers.
    os.register_at_fork(after_in_child=lambda: work_for(None))


def _watch_threads() -> None:
    real_start, real_hook = threading.Thread.start, threading.excepthook

    @functools.wraps(real_start)
    def start(self: threading.Thread) -> None:
        if owner := current():
            owner.has_started_threads = True
            vars(self)[_OWNER] = owner
        real_start(self)

    def report(failure: threading.ExceptHookArgs) -> None:
        # A thread that outlives its function fails for lack of the function's globals.
        owner = getattr(failure.thread, _OWNER, None)
        if owner is None or not owner.has_ended:
            real_hook(failure)

    threading.Thread.start = start  # type: ignore[method-assign]
    threading.excepthook = report


def _watch_exit_handlers(is_installed: Callable[[dict[str, Any]], bool]) -> None:
    real_register, real_unregister = atexit.register, atexit.unregister

    def register(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        owner = current()
        by_library = is_installed(sys._getframe(1).f_globals)
        if owner is None or (by_library and not (arguments or keywords) and _is_static(function)):
            return real_register(function, *arguments, **keywords)
        if by_library:
            # Only a method tells what it closes. For the rest, assume the worst.
            owner.note_closed(getattr(function, "__self__", real_register))
        owner.add_exit_handler(functools.partial(function, *arguments, **keywords))
        return function

    def unregister(function: Any, /) -> None:
        if owner := current():
            owner.remove_exit_handler(function)
        real_unregister(function)

    vars(atexit).update(register=register, unregister=unregister)


def _is_static(handler: object) -> bool:
    """Whether it is about a whole module or class, and not about one object."""
    if hasattr(handler, "__self__"):
        return isinstance(handler.__self__, type | ModuleType)
    return getattr(handler, "__closure__", ()) is None
