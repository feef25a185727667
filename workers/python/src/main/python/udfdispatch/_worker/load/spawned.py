"""Lets multiprocessing's `spawn` and `forkserver` children import a function's module.

Such a child is a new interpreter, and the module came in a payload. So when the first one starts,
the module is written to a temp folder, which goes on the child's import path.
"""

import tempfile
import threading
from multiprocessing import spawn
from pathlib import Path
from typing import Any, NamedTuple

_MODULE = """\
import sys
from udfdispatch._worker.load import spark_imports
__file__ = {path!r}
sys.path[:0] = filter(None, [{folder!r}])
spark_imports.supply(sys.modules[__name__], {source!r})
del sys, spark_imports
exec(compile({source!r}, __file__, "exec"))
"""


class _Source(NamedTuple):
    source: bytes
    path: str
    folder: str


_sources: dict[str, _Source] = {}
_written: dict[str, tempfile.TemporaryDirectory[str]] = {}
_lock = threading.Lock()


def install() -> None:
    real = spawn.get_preparation_data

    def prepare(name: str) -> dict[str, Any]:
        data = real(name)
        with _lock:
            for module, entry in _sources.items():
                data["sys_path"] += filter(None, [_write(module, entry), entry.folder])
        return data

    spawn.get_preparation_data = prepare


def register(module: str, source: bytes, path: str, folder: str) -> None:
    with _lock:
        _sources[module] = _Source(source, path, folder)


def unregister(module: str) -> None:
    with _lock:
        _sources.pop(module, None)
        if folder := _written.pop(module, None):
            folder.cleanup()


def _write(module: str, entry: _Source) -> str:
    if module not in _written:
        _written[module] = tempfile.TemporaryDirectory(prefix="udf-function-")
        text = _MODULE.format_map(entry._asdict())
        Path(_written[module].name, f"{module}.py").write_text(text, encoding="utf-8")
    return _written[module].name
