"""What a caller's field stands for in Python, and what a type hint asks for."""

import enum
import inspect
import re
import sys
import textwrap
import types as builtin_types
import typing
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

import pyarrow as pa

from udfdispatch._worker.data import records
from udfdispatch._worker.failures import FunctionOutputError

Convert = Callable[[Any], Any]

_TYPE_KEY = b"udfdispatch.type"
_OPTIONAL_KEY = b"udfdispatch.optional"
_WHOLE_KEY = b"udfdispatch.whole"
_CONSTANTS_KEY = b"udfdispatch.constants"
_LONGEST_VALUE = 120
_MARKS: dict[bytes, type] = {
    b"decimal": Decimal,
    b"int": int,
    b"uuid": UUID,
    b"datetime": datetime,
    b"enum": enum.Enum,
}
_CLASSES: list[tuple[Callable[[pa.DataType], bool], type]] = [
    (pa.types.is_boolean, bool),
    (pa.types.is_integer, int),
    (pa.types.is_floating, float),
    (pa.types.is_decimal, Decimal),
    (pa.types.is_string, str),
    (pa.types.is_binary, bytes),
    (pa.types.is_date, date),
    (pa.types.is_time, time),
    (pa.types.is_timestamp, datetime),
    (pa.types.is_duration, timedelta),
    (pa.types.is_map, dict),
    (pa.types.is_struct, dict),
    (pa.types.is_list, list),
]
_KNOWN = {kind for _, kind in _CLASSES} | {UUID, tuple, set, frozenset}


class MisfitError(Exception):
    """No value of a field can be what a hint says."""


def class_of(field: pa.Field) -> type:
    """Enum stands for the name of a constant."""
    marked = _MARKS.get((field.metadata or {}).get(_TYPE_KEY, b""))
    return marked or next((kind for test, kind in _CLASSES if test(field.type)), object)


def is_marked(field: pa.Field) -> bool:
    """Whether its text stands for something else."""
    return _TYPE_KEY in (field.metadata or {})


def is_optional(field: pa.Field) -> bool:
    return _OPTIONAL_KEY in (field.metadata or {})


def is_whole(field: pa.Field) -> bool:
    """Whether it is the caller's whole input, and not a component of a record."""
    return _WHOLE_KEY in (field.metadata or {})


def constants(field: pa.Field) -> list[str]:
    """Those of the enum that it stands for."""
    return str((field.metadata or {}).get(_CONSTANTS_KEY, b"").decode()).split()


def choices(hint: Any) -> list[tuple[Any, tuple[Any, ...]]]:
    """Each class that a hint allows beside None, with its arguments or literals. Any allows all."""
    kind, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind is typing.Annotated:
        return choices(parts[0])
    if kind in (typing.Union, builtin_types.UnionType):
        return [each for part in parts if part is not type(None) for each in choices(part)]
    if kind is typing.Literal:
        texts = tuple(part for part in parts if isinstance(part, str))
        others = [(type(part), ()) for part in parts if part not in (None, *texts)]
        return [(str, texts)] * bool(texts) + others
    if getattr(kind, "__name__", "") == "NDArray":
        return [(sys.modules["numpy"].ndarray, ())]
    is_class = isinstance(kind, type) and kind not in (object, inspect.Parameter.empty)
    return [(kind, parts) if is_class else (Any, ())]


def is_judged(kind: Any) -> bool:
    """Whether we know all that a class can hold. Any other gets the benefit of the doubt."""
    return kind in _KNOWN or records.is_record(kind) or is_enum(kind)


def is_enum(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, enum.Enum)


def misfit(place: str, field: pa.Field, hint: Any) -> MisfitError:
    is_plain = isinstance(hint, type) and not typing.get_args(hint)
    hinted = hint.__name__ if is_plain else re.sub(r"\w+\.", "", str(hint))
    own = "a record" if pa.types.is_struct(field.type) else class_of(field).__name__
    return MisfitError(f"{place} is hinted as {hinted}, but the caller's type stands for {own}")


def wrong_value(place: str, value: Any, wanted: str) -> FunctionOutputError:
    shown = textwrap.shorten(repr(value)[:10_000], _LONGEST_VALUE, placeholder=" ...")
    return FunctionOutputError(f"{place} is {shown}, but the caller wants {wanted}.")


def unless_none(convert: Convert) -> Convert:
    return lambda value: None if value is None else convert(value)


def same(value: Any) -> Any:
    return value
