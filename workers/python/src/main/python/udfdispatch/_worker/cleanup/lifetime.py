"""One function's time in the worker, and the steps of its end."""

import contextlib
import contextvars
import functools
import gc
import signal
import sys
import threading
from collections.abc import Callable
from importlib.machinery import ExtensionFileLoader
from types import ModuleType
from typing import NamedTuple, TypeVar

from udfdispatch._worker.cleanup import hooks, memory, resources, settings
from udfdispatch._worker.cleanup.background import BackgroundWork
from udfdispatch._worker.cleanup.children import Children
from udfdispatch._worker.cleanup.installed import InstalledModules, namespace_of
from udfdispatch._worker.cleanup.process_state import ProcessState
from udfdispatch._worker.cleanup.running import RunningFunctions
from udfdispatch._worker.cleanup.thread_state import ThreadState, forget_event_loop
from udfdispatch._worker.failures import FunctionLoadError
from udfdispatch._worker.load.own_imports import OwnImports

_Result = TypeVar("_Result")


class _Process:
    """What all functions share. Making it installs the hooks that record owners."""

    def __init__(self) -> None:
        hooks.install(lambda namespace: self.installed.has(namespace))
        OwnImports.install()
        self.running = RunningFunctions()
        self.state = ProcessState()
        self.thread_state = ThreadState()
        self.children = Children()
        self.installed: InstalledModules = InstalledModules(
            self.state, self.thread_state, self.children
        )
        self.installed.watch()


class _SetAside(NamedTuple):
    modules: dict[str, ModuleType]
    descriptors: set[int]


# Made on first use. PySpark's functions get no clean-up, so their workers never have the hooks.
_process = functools.cache(_Process)
_making_process = threading.Lock()


class Lifetime:
    """It counts as running until it is suspended or ends. `run` is for any thread, at any time.

    The other methods are for one thread at a time, and `end` for the one that has last run it.
    """

    def __init__(self, file: str, is_stopped: Callable[[], bool]) -> None:
        """`file` is the path of the function's file, or empty. Raises SessionStopped."""
        self.imports = OwnImports(file)
        with _making_process:
            self._process = _process()
        self._process.running.enter(is_stopped)
        self._resources = resources.Resources(self.imports)
        self._retire = self._resources.retire
        self._background = BackgroundWork(self._resources, is_stopped)
        self._was_shared = False
        self._set_aside: _SetAside | None = None
        self._memory = memory.FunctionMemory()
        self._context = self._process.thread_state.new_context()
        resources.set_owner(self._resources)

    @property
    def reason_to_retire(self) -> str | None:
        """After the end: why the worker is not as the function found it."""
        return self._resources.reason_to_retire

    def run(self, work: Callable[[], _Result]) -> _Result:
        resources.set_owner(self._resources)
        # One context cannot be entered twice at once.
        context = self._context.copy() if self._was_shared else self._context
        return context.run(work)

    def leave_thread(self) -> None:
        """A session has ended, and the function stays."""
        _stop_alarm()
        _flush_streams()
        resources.set_owner(None)

    def own_files(self) -> list[str]:
        """Those of the modules that are not installed."""
        return self._process.installed.other_files()

    def suspend(self) -> bool:
        """Hides an idle function from others. False if that fails, since settings have changed."""
        process = self._process
        if self._set_aside is None and process.state.first_change() is None:
            with process.running.leave() as is_last:
                before = sys.modules.copy()
                self.imports.hide()
                if is_last:
                    process.installed.remove_all_others()
                process.children.keep_all()
                self._set_aside = _SetAside(
                    {name: module for name, module in before.items() if name not in sys.modules},
                    process.installed.keep_descriptors(),
                )
        return self._set_aside is not None

    def resume(self, is_stopped: Callable[[], bool], *, is_ending: bool = False) -> None:
        """Before each later use. Raises SessionStopped, or FunctionLoadError if modules clash."""
        self._was_shared = True
        if (aside := self._set_aside) is None:
            return
        self._process.running.enter(is_stopped)
        try:
            self.imports.show(aside.modules)
        except FunctionLoadError:
            if not is_ending:
                with self._process.running.leave():
                    raise
        self._process.installed.descriptors -= aside.descriptors
        self._set_aside = None

    def end(self, is_stopped: Callable[[], bool]) -> None:
        """Nothing of the worker's may refer to the function any more.

        Raises OSError if one of its files cannot be written.
        """
        self._background = BackgroundWork(self._resources, is_stopped)
        if self._was_shared:
            # Another function's end may have hidden this one's objects from the collector.
            gc.unfreeze()
        try:
            _stop_alarm()
            self._background.finish_threads()
            self._context.run(self._resources.run_exit_handlers)
            self._background.end_idle_pools()
            self._context = contextvars.Context()
            forget_event_loop()
            self._track_modules(self.imports.close())
        finally:
            try:
                with self._process.running.leave() as is_last:
                    if is_last:
                        self._end_alone()
                    else:
                        self._end_beside_others()
            finally:
                self._resources.has_ended = True
                resources.set_owner(None)

    def _end_alone(self) -> None:
        installed = self._process.installed
        self._track_modules(installed.remove_all_others())
        _flush_streams()
        self._restore(settings.RESTORED_BEFORE_FREEING)
        try:
            self._memory.free(is_alone=True)
            if self._memory.module_in_use():
                for finalizer in memory.own_finalizers(installed.has):
                    resources.call_at_exit(finalizer)
                self._memory.free(is_alone=True)
        finally:
            if self._check_modules():
                self._resources.has_ended = True
                self._memory.clear()
            self._background.await_threads()
            self._background.finish_children(self._process.children)
            self._check_remaining_resources()
            # They are reported now, and the next function need not wait for them.
            self._process.children.keep_all()
            file = self._memory.file_in_use(installed.descriptors)
            self._retire("a library still writes to {}", file)
            self._restore(settings.RESTORED_AFTER_FREEING)
            self._memory.freeze_remaining_objects()

    def _end_beside_others(self) -> None:
        """Undoes nothing, since it cannot tell its own changes from those of the others."""
        change = self._process.state.first_change()
        self._retire("{} was changed while several functions ran", change)
        try:
            self._memory.free(is_alone=False)
        finally:
            self._check_modules()
            self._background.await_threads()
            self._check_remaining_resources()

    def _track_modules(self, modules: list[ModuleType]) -> None:
        for namespace in map(namespace_of, modules):
            if isinstance(namespace.get("__loader__"), ExtensionFileLoader):
                self._retire("native code in {} cannot be unloaded", namespace.get("__file__"))
            self._memory.add(namespace)

    def _restore(self, group: tuple[settings.Setting, ...]) -> None:
        for setting in self._process.state.changed(group):
            if setting.name in self._resources.changed_by_libraries:
                self._retire("a library has changed {}, and may rely on that", setting.name)
            if not self._process.state.restore(setting):
                self._retire("the function changed {} for good", setting.name)

    def _check_modules(self) -> bool:
        return self._retire("something still uses the code of {}", self._memory.module_in_use())

    def _check_remaining_resources(self) -> None:
        for thread in self._resources.threads():
            self._retire('the function left the thread "{}" running', thread.name)
        if self._process.children.exist():
            self._retire("the function left {} running", "a child process")
        self._retire("a library still holds a closed {}", self._resources.closed_but_in_use())


def _stop_alarm() -> None:
    """A pending SIGALRM would arrive in the next function, and by default end the worker."""
    if threading.current_thread() is threading.main_thread():
        signal.alarm(0)


def _flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()
