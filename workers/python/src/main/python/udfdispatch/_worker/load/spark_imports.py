"""Stands in for PySpark's decorators and types, which need a running Spark even to be applied.

Only the user's own files get the stand-ins, so an installed PySpark stays whole for all others.
"""
# ruff: noqa: N803

import builtins
import functools
import inspect
import re
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

import pyarrow as pa

from udfdispatch._declaration import RETURNS_ATTRIBUTE, STYLE_ATTRIBUTE
from udfdispatch._worker.load import spark_types

_IMPORTED = "__udfdispatch_pyspark__"


def supply(module: ModuleType, source: bytes | bytearray) -> None:
    """Prepares a module that is about to run this source."""
    if b"pyspark" in source:
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": _import}


def is_for_pyspark(function: Any, body: Any) -> bool:
    """Whether it has one of PySpark's decorators, or its file has imported PySpark."""
    return hasattr(function, _IMPORTED) or _IMPORTED in getattr(body, "__globals__", ())


def _import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> ModuleType:
    if level == 0 and name in _MODULES:
        if globals is not None:
            globals[_IMPORTED] = True
        return _MODULES[name if fromlist else "pyspark"]
    return __import__(name, globals, locals, fromlist, level)


def _decorator(style: str) -> Callable[..., Any]:
    def decorator(f: Any = None, returnType: Any = None, functionType: Any = None, **_: Any) -> Any:
        if callable(f):
            return _declared(f, returnType, functionType or _style(f, style))
        # As a decorator, the arguments come one place earlier.
        returns, stated = (
            (returnType, functionType) if f is None else (f, functionType or returnType)
        )
        return lambda function: decorator(function, returns, stated)

    return decorator


def _style(function: Any, style: str) -> str:
    hints = str(getattr(function, "__annotations__", ""))
    iterates = inspect.isgeneratorfunction(function) or re.search(r"\bItera(tor|ble)\b", hints)
    return f"{style}-iterator" if iterates and style != "row" else style


def _declared(function: Any, returns: Any, style: str) -> Any:
    kind = None if returns is None else spark_types.to_arrow(returns)
    # A copy, since one function may be declared several times.
    copy = functools.update_wrapper(functools.partial(function), function)
    vars(copy).update({"asNondeterministic": lambda: copy, _IMPORTED: True})
    setattr(copy, STYLE_ATTRIBUTE, style)
    # Spark's timestamp stands for times with a zone and without, so the values must tell.
    setattr(copy, RETURNS_ATTRIBUTE, None if kind == pa.timestamp("us") else kind)
    return copy


class _NeedsSpark(type):
    """Any other name may be imported for the file's main program, and fails only when used."""

    def __call__(cls, *_: Any, **__: Any) -> NoReturn:
        raise RuntimeError(
            f"{cls.__module__}.{cls.__name__} needs Spark, and a function runs without it. Move"
            ' the code that drives Spark under if __name__ == "__main__".'
        )

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return cls()


def _module(name: str, **members: Any) -> ModuleType:
    def other(member: str) -> type:
        if member.startswith("_"):
            raise AttributeError(member)
        return _NeedsSpark(member, (), {"__module__": name})

    module = ModuleType(name)
    vars(module).update(members, __getattr__=other)
    return module


def _row(*values: Any, **fields: Any) -> Any:
    return fields or values


_functions = _module(
    "pyspark.sql.functions",
    udf=_decorator("row"),
    pandas_udf=_decorator("series"),
    arrow_udf=_decorator("array"),
    PandasUDFType=SimpleNamespace(
        SCALAR="series",
        SCALAR_ITER="series-iterator",
        # These fail only if they are the function that is run.
        GROUPED_MAP="GROUPED_MAP",
        GROUPED_AGG="GROUPED_AGG",
    ),
    ArrowUDFType=SimpleNamespace(SCALAR="array", SCALAR_ITER="array-iterator"),
)
_types = _module("pyspark.sql.types", Row=_row, **spark_types.CLASSES)
_sql = _module("pyspark.sql", functions=_functions, types=_types, Row=_row)
_MODULES = {m.__name__: m for m in (_module("pyspark", sql=_sql), _sql, _functions, _types)}
