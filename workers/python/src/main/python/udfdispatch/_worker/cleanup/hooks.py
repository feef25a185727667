"""Wraps the standard calls that start or register something, to record its owner."""

import atexit
import functools
import logging
import os
import sys
import threading
import traceback
import weakref
from collections.abc import Callable
from concurrent.futures import Executor, Future
from types import ModuleType
from typing import Any

from udfdispatch._worker.cleanup import resources, settings

IsInstalled = Callable[[dict[str, Any]], bool]
"""Says whether these globals are those of an installed module."""

_IS_WORKERS = "_udfdispatch_is_workers"
_submitting = threading.local()


def install(is_installed: IsInstalled) -> None:
    _wrap_threads()
    _wrap_executors()
    _wrap_exit_handlers(is_installed)
    _wrap_setter(os, "putenv", settings.VARIABLES, is_installed)
    _wrap_setter(logging.Logger, "addHandler", settings.LOGGERS, is_installed)
    # A child is a program of its own, which runs its own exit handlers.
    os.register_at_fork(after_in_child=lambda: resources.set_owner(None))


def _wrap_threads() -> None:
    real_start, real_hook = threading.Thread.start, threading.excepthook

    @functools.wraps(real_start)
    def start(self: threading.Thread) -> None:
        if owner := resources.current():
            owner.add_thread(self)
            if getattr(_submitting, "now", False):
                owner.executor_threads.add(self)
        real_start(self)

    def report(failure: threading.ExceptHookArgs) -> None:
        # A thread that outlives its function fails for lack of the function's globals.
        owner = resources.owner_of(failure.thread)
        if owner is None or not owner.has_ended:
            real_hook(failure)

    threading.Thread.start = start  # type: ignore[method-assign]
    threading.excepthook = report


def _wrap_executors() -> None:
    """An executor starts its threads on first use. They belong to whoever has made it."""

    wrapped = weakref.WeakSet[type]()

    def new(kind: Any, *_: Any, **__: Any) -> Any:
        # Libraries define their own subclasses, so each is wrapped when it is first used.
        if kind not in wrapped:
            wrapped.add(kind)
            kind.submit = _recording_tasks(kind.submit)
        executor = object.__new__(kind)
        vars(executor)[_IS_WORKERS] = resources.current() is None
        return executor

    Executor.__new__ = staticmethod(new)  # type: ignore[assignment]


def _recording_tasks(real_submit: Callable[..., Future[Any]]) -> Callable[..., Future[Any]]:
    @functools.wraps(real_submit)
    def submit(self: Executor, /, *arguments: Any, **keywords: Any) -> Future[Any]:
        owner = resources.current()
        if owner is None:
            return real_submit(self, *arguments, **keywords)
        _submitting.now = True
        try:
            resources.set_owner(None if getattr(self, _IS_WORKERS, True) else owner)
            task = real_submit(self, *arguments, **keywords)
        finally:
            resources.set_owner(owner)
            _submitting.now = False
        owner.tasks.add(task)
        task.add_done_callback(owner.tasks.discard)
        return task

    return submit


def _wrap_exit_handlers(is_installed: IsInstalled) -> None:
    real_register, real_unregister = atexit.register, atexit.unregister

    def register(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        owner = resources.current()
        by_library = is_installed(sys._getframe(1).f_globals)
        if owner is None or (by_library and not (arguments or keywords) and _is_static(function)):
            return real_register(function, *arguments, **keywords)
        if by_library and hasattr(function, "__self__"):
            owner.note_closed(function.__self__)
        elif by_library:
            owner.retire("a library may need what its exit handler {} closed", repr(function))
        owner.add_exit_handler(functools.partial(function, *arguments, **keywords))
        return function

    def unregister(function: Any, /) -> None:
        if owner := resources.current():
            owner.remove_exit_handler(function)
        real_unregister(function)

    vars(atexit).update(register=register, unregister=unregister)


def _is_static(handler: object) -> bool:
    """Whether it is about a whole module or class, and not about one object."""
    if hasattr(handler, "__self__"):
        return isinstance(handler.__self__, type | ModuleType)
    return getattr(handler, "__closure__", ()) is None


def _wrap_setter(
    holder: object, name: str, setting: settings.Setting, is_installed: IsInstalled
) -> None:
    """Records when a library changes the setting in a call.

    A library that sets itself up on first use would not do so again after the change is undone.
    """
    real = getattr(holder, name)

    @functools.wraps(real)
    def setter(*arguments: Any, **keywords: Any) -> Any:
        if (owner := resources.current()) and is_installed(_callers_globals()):
            owner.changed_by_libraries.add(setting.name)
        return real(*arguments, **keywords)

    setattr(holder, name, setter)


def _callers_globals() -> dict[str, Any]:
    """The globals of the nearest caller outside the standard library and the worker."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package not in sys.stdlib_module_names and package != "udfdispatch":
            return frame.f_globals
    return {}
