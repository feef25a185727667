"""Tells installed modules from a function's own, as they are imported."""

import builtins
import importlib
import os
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from udfdispatch._worker.life import belongings
from udfdispatch._worker.life.children import Children
from udfdispatch._worker.life.process_state import ProcessState
from udfdispatch._worker.life.thread_state import ThreadState
from udfdispatch._worker.load.siblings import SIBLINGS


class InstalledModules:
    """They stay for the worker's life, and so does what they change when they are imported.

    A module is a function's own if it lies beside the function's file, or in a folder that a
    function has added to sys.path.
    """

    def __init__(self, process: ProcessState, thread: ThreadState, children: Children) -> None:
        self._children = children
        self._process = process
        self._thread = thread
        self.descriptors = _descriptors()
        """Those that installed modules have opened on import."""
        self._names = set(sys.modules)
        self._imported_for_functions: set[str] = set()

    def watch(self) -> None:
        """Python has no public hook for the end of an import, so this wraps a private step."""
        machinery = vars(importlib)["_bootstrap"]
        real_load, real_import = machinery._load_unlocked, builtins.__import__
        installed = self._names

        def load(spec: ModuleSpec) -> Any:
            if self._is_own(spec):
                self._imported_for_functions.add(spec.name)
                installed.discard(spec.name)
                return real_load(spec)
            installed.add(spec.name)
            owner = belongings.current()
            if owner is None:
                return real_load(spec)
            process, thread = self._process.read(), self._thread.read()
            had_children, descriptors = self._children.exist(), _descriptors()
            belongings.work_for(None)
            try:
                return real_load(spec)
            finally:
                belongings.work_for(owner)
                self._process.keep_changes_since(process)
                self._thread.keep_changes_since(thread)
                self.descriptors |= _descriptors() - descriptors
                if not had_children:
                    self._children.keep_all()

        def import_(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> ModuleType:
            # Native code imports with its caller's globals. Only it gives a list.
            if globals and globals.get("__name__") not in installed and type(fromlist) is not list:
                owner = belongings.current()
                if level == 0 and owner and owner.imports:
                    package = owner.imports.package_for(name, self._process.path)
                    if package:
                        return real_import(name, {"__package__": package}, None, fromlist, 1)
            return real_import(name, globals, locals, fromlist, level)

        machinery._load_unlocked = load
        vars(builtins)["__import__"] = import_

    def has(self, namespace: dict[str, Any]) -> bool:
        """Whether these are the globals of an installed module."""
        name = namespace.get("__name__")
        return name in self._names and getattr(sys.modules.get(name), "__dict__", None) is namespace

    def remove_all_others(self) -> list[ModuleType]:
        """Takes the functions' own modules out of sys.modules. No function may be running."""
        imported, self._imported_for_functions = self._imported_for_functions, set()
        if len(self._names) == len(sys.modules) and not imported:
            return []
        self._names.intersection_update(sys.modules)
        others = set(sys.modules) - self._names
        own = {name for name in others if name in imported or self._was_put_by_hand(name)}
        self._names |= others - own
        return [sys.modules.pop(name) for name in own]

    def _is_own(self, spec: ModuleSpec) -> bool:
        if SIBLINGS.owns(spec.name):
            return True
        if "." in spec.name:
            return spec.name.rpartition(".")[0] in self._imported_for_functions
        place = next(iter(spec.submodule_search_locations or ()), spec.origin or "")
        added = (entry for entry in sys.path if entry not in self._process.path)
        is_in_added = os.path.dirname(os.path.abspath(place)) in map(os.path.abspath, added)
        # An installed module may add a folder of its own, while it is being imported.
        return is_in_added and os.sep in place and belongings.current() is not None

    def _was_put_by_hand(self, name: str) -> bool:
        """As after spec_from_file_location. Libraries put their lazy modules there in that way."""
        namespace = namespace_of(sys.modules[name])
        if name.partition(".")[0] in self._names or self.has(namespace):
            return False
        file = namespace.get("__file__")
        folders = tuple(os.path.join(entry, "") for entry in self._process.path)
        return isinstance(file, str) and not file.startswith(folders)


def _descriptors() -> set[int]:
    try:
        listed = map(int, os.listdir("/dev/fd"))
    except OSError:
        return set()
    # The list has the descriptor through which it was read.
    return {number for number in listed if os.path.exists(f"/dev/fd/{number}")}


def namespace_of(module: object) -> dict[str, Any]:
    """Sets off no lazy module. Empty for an entry of sys.modules that is not a module."""
    is_module = issubclass(type(module), ModuleType)
    return object.__getattribute__(module, "__dict__") if is_module else {}
