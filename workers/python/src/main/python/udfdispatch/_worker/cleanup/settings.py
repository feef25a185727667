"""The settings of the process that a function may change, each with a way to read and set it."""

import _signal  # type: ignore[import-not-found]
import gc
import locale
import logging
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

_SIGNALS = [int(number) for number in signal.valid_signals() if number < 32]
_STREAMS: tuple[Any, ...] = (sys.stdout, sys.stderr)


class Setting(NamedTuple):
    name: str
    read: Callable[[], Any]
    """Gives a copy. In a list or a dict, each entry counts as a setting of its own."""
    write: Callable[[Any], object] | None
    """None if a change cannot be undone."""
    changes_by_itself: bool = False
    """Whether ordinary calls change it. If so, it may change while several functions run."""


def _attribute(holder: object, name: str, title: str) -> Setting:
    return Setting(title, lambda: getattr(holder, name), lambda old: setattr(holder, name, old))


def _list(name: str) -> Setting:
    def write(old: list[Any]) -> None:
        getattr(sys, name)[:] = old

    return Setting(f"sys.{name}", lambda: list(getattr(sys, name)), write)


def _write_path(old: list[str]) -> None:
    for entry in sys.path:
        if entry not in old:
            sys.path_importer_cache.pop(entry, None)
    sys.path[:] = old


def _write_signals(old: dict[int, Any]) -> None:
    for number, handler in old.items():
        if _signal.getsignal(number) != handler:
            signal.signal(number, handler)


def _write_warnings(old: list[Any]) -> None:
    warnings.resetwarnings()
    vars(warnings)["filters"][:] = old


_UNTOUCHED_LOGGER = ((), (), logging.NOTSET, True, False)


def _read_logger_names() -> dict[str, logging.Logger]:
    entries = logging.root.manager.loggerDict.copy().items()
    return {name: logger for name, logger in entries if isinstance(logger, logging.Logger)}


def _write_logger_names(old: dict[str, logging.Logger]) -> None:
    """dictConfig would turn off a logger that an earlier function has left."""
    manager: Any = logging.root.manager
    manager.loggerDict.clear()
    # In this order, a parent is there before its children.
    for name in sorted(old):
        manager.loggerDict[name] = old[name]
        manager._fixupParents(old[name])
    manager._clear_cache()


def _loggers() -> list[logging.Logger]:
    return [logging.root, *_read_logger_names().values()]


def _read_loggers() -> dict[logging.Logger, tuple[Any, ...]]:
    return {
        each: (tuple(each.handlers), tuple(each.filters), each.level, each.propagate, each.disabled)
        for each in _loggers()
        if each.handlers or each.filters or each.level or not each.propagate or each.disabled
    }


def _write_loggers(old: dict[logging.Logger, tuple[Any, ...]]) -> None:
    kept = {handler for handlers, *_ in old.values() for handler in handlers}
    added = {h: None for logger in _loggers() for h in logger.handlers if h not in kept}
    for logger in _loggers():
        handlers, filters, level, logger.propagate, logger.disabled = old.get(
            logger, _UNTOUCHED_LOGGER
        )
        logger.handlers, logger.filters = list(handlers), list(filters)
        if logger.level != level:
            logger.setLevel(level)
    for handler in added:
        handler.flush()
        handler.close()


def _read_folder() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


def _write_variables(old: dict[bytes, bytes]) -> None:
    for name in os.environb.keys() - old.keys():
        del os.environb[name]
    os.environb.update(old)
    time.tzset()


def _read_umask() -> int:
    # It can only be read by setting it. Meanwhile, another thread's new file is private.
    mask = os.umask(0o077)
    os.umask(mask)
    return mask


def _read_streams() -> object:
    try:
        # The second and third field of the status are the inode and its device.
        return [(os.fstat(s.fileno())[1:3], s.encoding, s.write_through) for s in _STREAMS]
    except (OSError, ValueError):
        return "closed"


PATH = Setting("sys.path", lambda: list(sys.path), _write_path)

LOGGERS = Setting("the loggers", _read_loggers, _write_loggers)

# The public mapping would decode every entry.
VARIABLES = Setting("an environment variable", vars(os.environ)["_data"].copy, _write_variables)

RESTORED_BEFORE_FREEING = (
    *(_attribute(sys, name, f"sys.{name}") for name in ("stdin", "stdout", "stderr", "excepthook")),
    _attribute(threading, "excepthook", "threading.excepthook"),
    _list("meta_path"),
    _list("path_hooks"),
    Setting(
        "a signal's handler",
        # The public getsignal is many times slower.
        lambda: dict(zip(_SIGNALS, map(_signal.getsignal, _SIGNALS), strict=True)),
        _write_signals,
    ),
    LOGGERS,
    Setting("the names of loggers", _read_logger_names, _write_logger_names, True),
    Setting("the warning filters", lambda: list(warnings.filters), _write_warnings, True),
)
"""These may refer to a function's objects, so they are set back before its memory is freed."""

RESTORED_AFTER_FREEING = (
    PATH,
    Setting("the working folder", _read_folder, os.chdir),
    VARIABLES,
    # tempfile remembers what TMPDIR was at its first use.
    _attribute(tempfile, "tempdir", "the temp folder")._replace(changes_by_itself=True),
    _list("argv"),
    Setting("the umask", _read_umask, os.umask),
    Setting("the standard streams", _read_streams, None),
    Setting(
        "the locale",
        lambda: locale.setlocale(locale.LC_ALL),
        lambda old: locale.setlocale(locale.LC_ALL, old),
    ),
    Setting("logging.disable", lambda: logging.root.manager.disable, logging.disable),
    Setting("the recursion limit", sys.getrecursionlimit, sys.setrecursionlimit),
    Setting("the sockets' time-out", socket.getdefaulttimeout, socket.setdefaulttimeout),
    Setting("garbage collection", gc.isenabled, lambda was: gc.enable() if was else gc.disable()),
    Setting(
        "the start method of multiprocessing",
        lambda: multiprocessing.get_start_method(allow_none=True),
        lambda old: multiprocessing.set_start_method(old, force=True),
    ),
)
"""A finalizer may rely on these, so they are set back after the function's memory is freed."""
