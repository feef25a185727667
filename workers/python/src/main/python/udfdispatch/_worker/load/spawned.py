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


class _Offer(NamedTuple):
    source: bytes
    path: str
    folder: str


_offers: dict[str, _Offer] = {}
_written: dict[str, tempfile.TemporaryDirectory[str]] = {}
_lock = threading.Lock()


def support() -> None:
    real = spawn.get_preparation_data

    def prepare(name: str) -> dict[str, Any]:
        data = real(name)
        with _lock:
            for module, offer in _offers.items():
                data["sys_path"] += filter(None, [_write(module, offer), offer.folder])
        return data

    spawn.get_preparation_data = prepare


def offer(module: str, source: bytes, path: str, folder: str) -> None:
    with _lock:
        _offers[module] = _Offer(source, path, folder)


def withdraw(module: str) -> None:
    with _lock:
        _offers.pop(module, None)
        if folder := _written.pop(module, None):
            folder.cleanup()


def _write(module: str, offer: _Offer) -> str:
    if module not in _written:
        _written[module] = tempfile.TemporaryDirectory(prefix="udf-function-")
        text = _MODULE.format_map(offer._asdict())
        Path(_written[module].name, f"{module}.py").write_text(text, encoding="utf-8")
    return _written[module].name
