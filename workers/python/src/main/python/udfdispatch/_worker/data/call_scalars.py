"""Gives a single value of a result the one class that pyarrow takes exactly for its column."""

import enum
import math
import numbers
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

import pyarrow as pa

from udfdispatch._worker.data import call_types, records, values
from udfdispatch._worker.data.call_types import Convert, wrong_value

# From here on, a float may be an integer that has been rounded.
_EXACT_FLOATS = 2**53
_LARGEST_FLOAT32 = 3.4028235677973362e38
_LONGEST_TIMEDELTA = timedelta(microseconds=2**63 - 1)

_Check = Callable[[Any], Any]
"""Gives None for a value that does not fit."""


def converter(field: pa.Field, place: str) -> Convert:
    """It raises FunctionOutputError."""
    check, wanted = _checker(field)
    # Most results have this class, and need no further look.
    plain = {pa.float64(): float, pa.bool_(): bool, pa.binary(): bytes}.get(field.type)

    def convert(value: Any) -> Any:
        if value is None or type(value) is plain:
            return value
        fitted = check(value)
        if fitted is None and (fitted := check(values.native(value))) is None:
            raise wrong_value(place, value, wanted)
        return fitted

    return convert


def are_plain_floats(elements: list[Any], kind: pa.DataType) -> bool:
    """A quick look at a long list, such as an embedding. If it fails, look at each element."""
    return (
        pa.types.is_floating(kind)
        and set(map(type, elements)) == {float}
        # NaN makes this false too.
        and sum(map(abs, elements)) <= _LARGEST_FLOAT32
    )


def _checker(field: pa.Field) -> tuple[_Check, str]:
    kind, own = field.type, call_types.class_of(field)
    if own is enum.Enum:
        names = call_types.constants(field)
        return lambda value: _constant(value, names), "one of " + ", ".join(names)
    if pa.types.is_integer(kind):
        fitting = range(-(1 << kind.bit_width - 1), 1 << kind.bit_width - 1)
        wanted = f"an integer of {kind.bit_width} bits"
        return lambda v: n if (n := _integer(v)) is not None and n in fitting else None, wanted
    if own is float:
        largest = _LARGEST_FLOAT32 if kind == pa.float32() else math.inf
        return lambda value: _float(value, largest), f"a number that {kind.bit_width} bits hold"
    if pa.types.is_timestamp(kind):
        wanted = f"a datetime {'with' if kind.tz else 'without'} a zone, in whole microseconds"
        return lambda value: _datetime(value, has_zone=bool(kind.tz)), wanted
    return _CHECKERS[own]


def _integer(value: Any) -> int | None:
    if type(value) is int:
        return value
    if isinstance(value, bool) or not isinstance(value, numbers.Integral | float | Decimal):
        return None
    is_exact = abs(value) < _EXACT_FLOATS if isinstance(value, float) else math.isfinite(value)
    return int(value) if is_exact and value == int(value) else None


def _float(value: Any, largest: float) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return None
    nearest = float(value)
    if not isinstance(value, float) and _integer(value) not in (None, nearest):
        return None
    return nearest if not abs(nearest) > largest or math.isinf(nearest) else None


def _datetime(value: Any, *, has_zone: bool) -> datetime | None:
    # pandas' NaT has NaN for its nanosecond, and is refused too.
    is_whole = isinstance(value, datetime) and not getattr(value, "nanosecond", 0)
    return value if is_whole and (value.utcoffset() is not None) == has_zone else None


def _zoned_text(value: Any) -> str | None:
    if (moment := _datetime(value, has_zone=True)) is None:
        return None
    zone = getattr(moment.tzinfo, "key", None)
    return moment.isoformat() + (f"[{zone}]" if zone else "")


def _timedelta(value: Any) -> timedelta | None:
    is_whole = isinstance(value, timedelta) and not getattr(value, "nanoseconds", 0)
    return value if is_whole and abs(value) <= _LONGEST_TIMEDELTA else None


def _text(value: Any) -> str | None:
    if isinstance(value, enum.Enum):
        value = value.value if isinstance(value, str) else value.name
    if not isinstance(value, str | UUID):
        return None
    text = str(value)
    # Half of a surrogate pair has no UTF-8.
    return text if text.isascii() or text.encode(errors="replace").decode() == text else None


def _constant(value: Any, names: list[str]) -> str | None:
    name = value.name if isinstance(value, enum.Enum) else value
    found: str | None = records.spelling(name, names) if isinstance(name, str) else None
    return found


def _decimal_text(value: Any) -> str | None:
    is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
    return str(value) if is_number and Decimal(value).is_finite() else None


_CHECKERS: dict[type, tuple[_Check, str]] = {
    bool: (lambda v: v if isinstance(v, bool) else None, "a bool"),
    int: (lambda v: None if (n := _integer(v)) is None else str(n), "an integer"),
    Decimal: (_decimal_text, "a finite number"),
    str: (_text, "text"),
    UUID: (_text, "a UUID"),
    bytes: (lambda v: bytes(v) if isinstance(v, bytes | bytearray | memoryview) else None, "bytes"),
    date: (lambda v: v if isinstance(v, date) and not isinstance(v, datetime) else None, "a date"),
    time: (lambda v: v if isinstance(v, time) and not v.tzinfo else None, "a time without a zone"),
    datetime: (_zoned_text, "a datetime with a zone, in whole microseconds"),
    timedelta: (_timedelta, "a timedelta, in whole microseconds"),
}
