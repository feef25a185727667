"""Reads a function's type hints, including those that name what was never imported."""

import functools
import inspect
import re
import sys
import types
import typing
from collections.abc import Collection
from datetime import date
from typing import Any

import pyarrow as pa

from udfdispatch._declaration import Style
from udfdispatch._worker.failures import FunctionLoadError
from udfdispatch._worker.load.payload import Function

_ITERATOR = re.compile(r"(\w+\.)*(Iterator|Iterable|Generator)\b")
_UNSUPPORTED = re.compile(r"\b(polars|pl|pyspark)\.|\b(ndarray|NDArray)\b")
_CONTAINERS = {
    "batch": re.compile(r"\b(RecordBatch|Table)\b"),
    "frame": re.compile(r"\bDataFrame\b"),
    "series": re.compile(r"\bSeries\b"),
    "array": re.compile(r"\b(pa|pyarrow)\.[\w.]*Array\b|\b(Chunked)?Array\b"),
}
_UNINFORMATIVE = ("", "Any", "typing.Any", "builtins.object")
_COLUMN_TYPES = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
    bytes: pa.binary(),
    date: pa.date32(),
}


class Hints:
    """A function's parameters, and what its annotations say."""

    def __init__(self, function: Function, given: Collection[str], has_groups: bool) -> None:
        """The parameters that are given a value do not count, and neither does a group's key."""
        self.body = body_of(function)
        signature = signature_of(function)
        self.parameters = [
            p
            for p in signature.parameters.values()
            if p.kind != p.VAR_KEYWORD and p.name not in given
        ]
        self.given = given
        self.rest_keywords = next(
            (p for p in signature.parameters.values() if p.kind == p.VAR_KEYWORD), None
        )
        self.takes_key = has_groups and self._starts_with_key()
        del self.parameters[: self.takes_key]
        self.returns = self._resolve(signature.return_annotation)
        first = self.parameters[0].annotation if self.parameters else inspect.Parameter.empty
        self._first = _text(self._resolve(first))

    @property
    def required(self) -> list[inspect.Parameter]:
        return [p for p in self.parameters if p.default is p.empty and p.kind != p.VAR_POSITIONAL]

    def may_take_values(self) -> bool:
        """Whether nothing says that it takes columns or tables."""
        if self._first in _UNINFORMATIVE:
            return not self.is_generator() and not _container(_text(self.returns))
        return not _container(self._first)

    def style(self) -> Style | None:
        """None if the hints do not decide it."""
        if _UNSUPPORTED.search(self._first):
            raise FunctionLoadError(
                f"The worker cannot supply a {self._first}. Take a pyarrow.RecordBatch or"
                " pyarrow.Array, and convert it."
            )
        if not self.parameters:
            is_source = self.is_generator() or _container(_text(self.returns)) == "batch"
            return Style("batch-iterator") if is_source else Style("row")
        hint = _text(self.returns) if self._first in _UNINFORMATIVE else self._first
        if hint in _UNINFORMATIVE:
            return None
        container, iterates = _container(hint), _ITERATOR.match(hint)
        if container:
            return Style.named(f"{container}-iterator" if iterates else container)
        return None if self.is_generator() or hint == "None" else Style("row")

    def of(self, parameter: inspect.Parameter) -> Any:
        return self._resolve(parameter.annotation)

    def is_generator(self) -> bool:
        return inspect.isgeneratorfunction(self.body)

    def wants_tables(self) -> bool:
        return bool(re.search(r"\bTable\b", self._first)) and "RecordBatch" not in self._first

    def wants_frames(self) -> bool:
        """Whether struct columns are to come as DataFrames, as a pandas_udf's do."""
        return any(_CONTAINERS["frame"].search(_text(p.annotation)) for p in self.parameters)

    def wants_tuples(self) -> bool | None:
        """Whether an iterator gives several columns at a time. None if that is not said."""
        return bool(re.search(r"\b[Tt]uple\b", self._first)) if _container(self._first) else None

    def column_type(self) -> pa.DataType | None:
        """The type of the values that the function returns, if the hint gives it."""
        return _column_type(self.returns)

    def _starts_with_key(self) -> bool:
        """As in `def f(key, rows)`."""
        required = [p for p in self.parameters if p.default is p.empty]
        if len(required) != 2:
            return False
        key, rows = (_text(self._resolve(p.annotation)) for p in required)
        is_table = rows in _UNINFORMATIVE or _container(rows) in ("batch", "frame")
        return is_table and _container(key) is None

    def _resolve(self, hint: Any) -> Any:
        return resolve(hint, getattr(self.body, "__globals__", {}))


def resolve(hint: Any, scope: dict[str, Any]) -> Any:
    """A hint that cannot be evaluated stays text."""
    # Twice, for quotes in a file that also has `from __future__ import annotations`.
    for _ in range(2):
        if isinstance(hint, str):
            try:
                hint = eval(hint, dict(scope))
            except Exception:
                break
    return hint


def declared(function: Function, body: Any, attribute: str) -> Any:
    """What the decorator says, which may stand on a class or on its `__call__`."""
    said = getattr(function, attribute, None)
    return getattr(body, attribute, None) if said is None else said


def call_of(kind: Any) -> Any:
    """The method by which the instances of a class are called."""
    return kind.__call__


def body_of(function: Function) -> Any:
    """The Python function behind decorators, partial applications and callable objects."""
    function = inspect.unwrap(function)
    if isinstance(function, functools.partial):
        return body_of(function.func)
    return function if inspect.isroutine(function) else type(function).__call__


def signature_of(function: Function) -> inspect.Signature:
    try:
        if sys.version_info >= (3, 14):
            from annotationlib import Format

            return inspect.signature(function, annotation_format=Format.FORWARDREF)
        return inspect.signature(function)
    except (TypeError, ValueError):
        # Some native functions do not tell.
        return inspect.Signature([inspect.Parameter("columns", inspect.Parameter.VAR_POSITIONAL)])


def _text(hint: Any) -> str:
    if hint is inspect.Parameter.empty:
        return ""
    if isinstance(hint, typing.ForwardRef):
        return hint.__forward_arg__
    if isinstance(hint, type) and not typing.get_args(hint):
        return f"{hint.__module__}.{hint.__qualname__}"
    return str(hint)


def _container(hint: str) -> str | None:
    return next((name for name, pattern in _CONTAINERS.items() if pattern.search(hint)), None)


def _column_type(hint: Any) -> pa.DataType | None:
    origin = typing.get_origin(hint)
    parts = [part for part in typing.get_args(hint) if part is not type(None)]
    if origin in (typing.Union, types.UnionType) and len(parts) == 1:
        return _column_type(parts[0])
    if origin is list and parts and (element := _column_type(parts[0])) is not None:
        return pa.list_(element)
    return _COLUMN_TYPES.get(hint) if isinstance(hint, type) else None
