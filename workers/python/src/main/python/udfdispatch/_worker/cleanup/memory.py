"""Frees what a function's modules held, and writes out what its files still buffer."""

import _io  # type: ignore[import-not-found, unused-ignore]
import contextlib
import errno
import gc
import os
import stat
import sys
import typing
import weakref
from collections.abc import Callable
from typing import Any

_MARKER = "__udfdispatch_mark__"
# More than this many objects make every later function's end noticeably slower.
_MANY_OBJECTS = 5000
_YOUNG_COLLECTIONS = 10


class _GlobalsMarker:
    """Lives exactly as long as one module's globals, which cannot be weakly referred to."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        namespace[_MARKER] = self


class FunctionMemory:
    """The globals of a function's modules, held weakly. Make it before the function begins."""

    def __init__(self) -> None:
        self._has_seen_many_objects = False
        self._collections = gc.get_stats()
        self._files: list[weakref.ref[Any]] = []
        self._markers: list[weakref.ref[_GlobalsMarker]] = []

    def add(self, namespace: dict[str, Any]) -> None:
        self._markers.append(weakref.ref(_GlobalsMarker(namespace)))

    def free(self, *, is_alone: bool) -> None:
        """Raises OSError if a file cannot be written."""
        # If no collection has run since the function began, all its objects are in the youngest
        # generation. Collecting that keeps Python from starting a collection of the older ones by
        # itself, so every tenth time they are included.
        is_young = gc.get_stats() == self._collections and gc.get_count()[1] < _YOUNG_COLLECTIONS
        objects = gc.get_objects(0 if is_young else None)
        self._has_seen_many_objects = len(objects) > _MANY_OBJECTS
        # The collector finalizes in any order, and may close a file under the buffer or the writer
        # that still has data for it. So files are held until all else is finalized.
        files = _files(objects)
        del objects
        gc.collect(0 if is_young else 2)
        try:
            # Another function may be writing to a file that is still in use.
            _flush(files if is_alone else _held_only_by(files))
        finally:
            self._files = list(map(weakref.ref, files))
            del files
            if self.module_in_use():
                # A hint such as Optional[Point] puts the class into a cache.
                for clear in vars(typing)["_cleanups"]:
                    clear()
                gc.collect()

    def module_in_use(self) -> str | None:
        """The file of a module that something still refers to."""
        for reference in self._markers:
            if marker := reference():
                return str(marker.namespace.get("__file__"))
        return None

    def file_in_use(self, kept: set[int]) -> str | None:
        """The name of a file that is still open for writing, other than on these descriptors."""
        for reference in self._files:
            with contextlib.suppress(Exception):
                file: Any = reference()
                if _is_on_disk(file) and file.writable() and file.fileno() not in kept:
                    return str(file.name)
        return None

    def clear(self) -> None:
        """Empties the modules that are still in use, as Python does when it exits."""
        for reference in self._markers:
            if marker := reference():
                # The newest first, since it may need the older ones when it is finalized.
                while marker.namespace:
                    marker.namespace.popitem()
        gc.collect()

    def freeze_remaining_objects(self) -> None:
        """Hides the objects of new libraries from later collections. No function may be running."""
        if self._has_seen_many_objects and len(gc.get_objects()) > _MANY_OBJECTS:
            # Some of what was frozen before may be garbage by now.
            gc.unfreeze()
            gc.collect()
            gc.freeze()


def own_finalizers(is_installed: Callable[[dict[str, Any]], bool]) -> list[Callable[[], object]]:
    """Each weakref.finalize that calls a function's code, and so keeps its module in use."""
    finalizers = []
    for finalizer, entry in reversed(list(vars(weakref.finalize)["_registry"].items())):
        namespace = getattr(getattr(entry.func, "func", entry.func), "__globals__", None)
        if entry.atexit and namespace is not None and not is_installed(namespace):
            finalizers.append(finalizer)
    return finalizers


def flush_all_files() -> None:
    """For the end of the worker, which finalizes no module."""
    gc.unfreeze()
    for file in _files(gc.get_objects()):
        with contextlib.suppress(OSError):
            _flush([file])


def _files(objects: list[Any]) -> list[Any]:
    # io.IOBase is an abstract class, whose check is many times slower.
    kinds = {kind for kind in set(map(type, objects)) if issubclass(kind, _io._IOBase)}
    return [each for each in objects if type(each) in kinds] if kinds else []


def _held_only_by(files: list[Any]) -> list[Any]:
    # The count of an object that nothing else holds depends on the version of Python.
    files.append(object())
    *counts, unused = map(sys.getrefcount, files)
    files.pop()
    return [file for file, count in zip(files, counts, strict=True) if count == unused]


def _is_on_disk(file: Any) -> bool:
    """Raises if the file is closed, or has no descriptor."""
    mode = os.fstat(file.fileno()).st_mode
    return not (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


def _flush(files: list[Any]) -> None:
    failure = None
    for file in files:
        try:
            # The flush of a pipe or a socket could wait for ever.
            if _is_on_disk(file):
                file.flush()
        except OSError as error:
            if error.errno not in (None, errno.EBADF):
                failure = failure or OSError(
                    error.errno, error.strerror, getattr(file, "name", None)
                )
        except Exception:
            pass  # It is closed, or is not made for writing.
    if failure:
        raise failure
