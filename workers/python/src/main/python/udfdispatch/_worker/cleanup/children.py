"""The child processes that functions have left."""

import contextlib
import multiprocessing
import os
import subprocess
import sys
from multiprocessing.process import BaseProcess
from typing import Any


class Children:
    """Child processes that exist when this is made belong to the worker, not to a function."""

    def __init__(self) -> None:
        self._worker_has_some = False
        self._workers_processes: set[BaseProcess] = set()
        self.keep_all()

    def keep_all(self) -> None:
        """Makes all present children the worker's."""
        if self.exist():
            self._worker_has_some = True
            self._workers_processes.update(multiprocessing.active_children())

    def exist(self) -> bool:
        """Whether a function has left a child. Reaps none that other code may be waiting for."""
        if self._worker_has_some or _has_resource_tracker() or not hasattr(os, "waitid"):
            return bool(self.processes() or abandoned_programs())
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return False
        return True

    def processes(self) -> list[BaseProcess]:
        """The children that functions have started through multiprocessing."""
        return [p for p in multiprocessing.active_children() if p not in self._workers_processes]


def _has_resource_tracker() -> bool:
    """Whether multiprocessing has started its resource tracker, which serves the whole process."""
    module = sys.modules.get("multiprocessing.resource_tracker")
    return getattr(getattr(module, "_resource_tracker", None), "_pid", None) is not None


def abandoned_programs() -> "list[subprocess.Popen[Any]]":
    """The programs that still run, though their Popen has been freed. Reaps the ended ones."""
    vars(subprocess)["_cleanup"]()
    return list(vars(subprocess)["_active"])


def kill_known() -> None:
    """For a worker that restarts by itself, and so has no host to end what it has started."""
    for process in multiprocessing.active_children():
        process.kill()
        process.join(1)
    for program in abandoned_programs():
        program.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            program.wait(1)
