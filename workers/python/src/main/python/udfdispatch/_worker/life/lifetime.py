"""One function's time in the worker, and the steps of its end."""

import contextlib
import contextvars
import functools
import signal
import sys
import threading
from collections.abc import Callable
from importlib.machinery import ExtensionFileLoader
from types import ModuleType
from typing import TypeVar

from udfdispatch._worker.life import background, belongings, memory, settings
from udfdispatch._worker.life.children import Children
from udfdispatch._worker.life.installed import InstalledModules, namespace_of
from udfdispatch._worker.life.process_state import ProcessState
from udfdispatch._worker.life.thread_state import ThreadState, forget_event_loop
from udfdispatch._worker.load.own_imports import OwnImports

_Result = TypeVar("_Result")


class _Process:
    """What all functions share. Making it installs the hooks that tell whose a thing is."""

    def __init__(self) -> None:
        belongings.watch(lambda namespace: self.installed.has(namespace))
        OwnImports.install()
        self.state = ProcessState()
        self.thread_state = ThreadState()
        self.children = Children()
        self.installed: InstalledModules = InstalledModules(
            self.state, self.thread_state, self.children
        )
        self.installed.watch()
        self.running = 0
        """The functions that have begun, and have not come to the last steps of their end."""


# Guards `running`. The last function to end holds it throughout its last steps, so that no other
# begins in a process that is half restored. A cancel of one that waits for it is delayed by that.
_lock = threading.Lock()
_process = functools.cache(_Process)


class Lifetime:
    """Make it, `run` and `end` it on one thread."""

    def __init__(self, file: str, is_stopped: Callable[[], bool]) -> None:
        """`file` is the path of the function's file, or empty."""
        with _lock:
            self._process = _process()
            self._process.running += 1
        self.imports = OwnImports(file)
        self.reason_to_retire: str | None = None
        """After the end: why the worker is not as the function found it."""
        self._belongings = belongings.Belongings()
        self._belongings.imports = self.imports
        self._background = background.Background(self._belongings, is_stopped)
        self._remains = memory.Remains()
        self._context = self._process.thread_state.new_context()
        belongings.work_for(self._belongings)

    def run(self, work: Callable[[], _Result]) -> _Result:
        return self._context.run(work)

    def end(self) -> None:
        """Nothing of the worker's may refer to the function any more.

        Raises OSError if one of its files cannot be written.
        """
        try:
            _stop_alarm()
            self._background.finish_threads()
            self._context.run(self._belongings.run_exit_handlers)
            self._context = contextvars.Context()
            forget_event_loop()
            self._take(self.imports.close())
        finally:
            try:
                if not self._end_if_alone():
                    self._end_beside_others()
            finally:
                self._belongings.has_ended = True
                belongings.work_for(None)

    def _end_if_alone(self) -> bool:
        with _lock:
            self._process.running -= 1
            if self._process.running:
                return False
            self._take(self._process.installed.remove_all_others())
            _flush_streams()
            self._restore(settings.HOOKS)
            try:
                self._remains.free()
            finally:
                if self._check_modules():
                    self._belongings.has_ended = True
                    self._remains.clear()
                self._background.finish_children(self._process.children)
                self._check_leftovers()
                file = self._remains.file_in_use(self._process.installed.descriptors)
                self._note("a library still writes to {}", file)
                self._restore(settings.SURROUNDINGS)
                self._remains.freeze_survivors()
            return True

    def _end_beside_others(self) -> None:
        """Undoes nothing, since it cannot tell its own changes from those of the others."""
        change = self._process.state.first_change()
        self._note("{} was changed while several functions ran", change)
        try:
            self._remains.free()
        finally:
            self._check_modules()
            self._check_leftovers()

    def _take(self, modules: list[ModuleType]) -> None:
        for namespace in map(namespace_of, modules):
            if isinstance(namespace.get("__loader__"), ExtensionFileLoader):
                self._note("native code in {} cannot be unloaded", namespace.get("__file__"))
            self._remains.add(namespace)

    def _restore(self, group: tuple[settings.Setting, ...]) -> None:
        self._note("the function changed {} for good", self._process.state.restore(group))

    def _check_modules(self) -> bool:
        return self._note("something still uses the code of {}", self._remains.module_in_use())

    def _check_leftovers(self) -> None:
        if not self.reason_to_retire:
            self._background.await_threads()
        for thread in self._belongings.threads():
            self._note('the function left the thread "{}" running', thread.name)
        if self._process.children.exist():
            self._note("the function left {} running", "a child process")
        self._note("a library still holds a closed {}", self._belongings.closed_but_in_use())

    def _note(self, reason: str, subject: str | None) -> bool:
        """Makes that the reason to retire, if there is a subject and no reason yet."""
        if subject is not None:
            self.reason_to_retire = self.reason_to_retire or reason.format(subject)
        return subject is not None


def _stop_alarm() -> None:
    """It would go off in the next function, and by default end the worker."""
    if threading.current_thread() is threading.main_thread():
        signal.alarm(0)


def _flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()
