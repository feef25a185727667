"""Gives a caller's value the class that a parameter's hint asks for."""

import enum
import sys
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from pathlib import PurePath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import pyarrow as pa

from udfdispatch._worker.data import call_types, records
from udfdispatch._worker.data.call_types import Convert, MisfitError, same, unless_none


def converter(field: pa.Field, hint: Any, place: str) -> Convert:
    """It takes what `to_pylist` gives, and is `same` if that will do. Raises MisfitError."""
    problem = None
    for kind, parts in call_types.choices(hint):
        try:
            if convert := _converter(field, kind, parts, place):
                return convert if convert is same else unless_none(convert)
        except MisfitError as inner:
            problem = inner
    raise problem or call_types.misfit(place, field, hint)


def _converter(field: pa.Field, kind: Any, parts: tuple[Any, ...], place: str) -> Convert | None:
    own = call_types.class_of(field)
    if records.is_record(kind):
        return _record(field.type, kind, place) if pa.types.is_struct(field.type) else None
    if own is enum.Enum and kind is str and parts:
        return _literal(call_types.constants(field), parts)
    if own in (str, enum.Enum):
        return _from_text(kind)
    if own is list:
        return _list(field.type.value_field, kind, parts, place)
    if own is dict:
        return _dict(field.type, parts, place) if _allows(kind, dict) else None
    parse = _PARSERS[own] if call_types.is_marked(field) else same
    if own is int and kind is Decimal:
        return Decimal
    return parse if _allows(kind, own) or (own is int and kind is float) else None


def _allows(kind: Any, own: type) -> bool:
    return own is object or not call_types.is_judged(kind) or issubclass(own, kind)


def _from_text(kind: Any) -> Convert | None:
    if call_types.is_enum(kind):
        names = kind.__members__
        return lambda text: names[name] if (name := records.spelling(text, names)) else kind(text)
    if kind is UUID or (isinstance(kind, type) and issubclass(kind, PurePath)):
        return lambda text: kind(text)
    return same if _allows(kind, str) else None


def _literal(constants: list[str], literals: tuple[str, ...]) -> Convert | None:
    """A constant that has no literal keeps its name."""
    spelt = {name: literal for name in constants if (literal := records.spelling(name, literals))}
    return (lambda name: spelt.get(name, name)) if spelt else None


def _list(element: pa.Field, kind: Any, parts: tuple[Any, ...], place: str) -> Convert | None:
    if getattr(kind, "__name__", "") == "ndarray":
        inner = converter(element, kind if pa.types.is_list(element.type) else Any, f"{place}[]")
        array: Convert = sys.modules["numpy"].array
        return array if inner is same else lambda items: array(list(map(inner, items)))
    is_uniform = parts and (kind is not tuple or parts[-1] is Ellipsis)
    convert = converter(element, parts[0] if is_uniform else Any, f"{place}[]")
    make = kind if kind in (tuple, set, frozenset) else list
    if not _allows(kind, make):
        return None
    return same if convert is same and make is list else lambda items: make(map(convert, items))


def _dict(kind: pa.DataType, parts: tuple[Any, ...], place: str) -> Convert:
    keys, values = parts if len(parts) == 2 else (Any, Any)
    if pa.types.is_map(kind):
        key = converter(kind.key_field, keys, f"A key of {place}")
        value = converter(kind.item_field, values, f"{place}[]")
        return lambda pairs: _without_loss({key(k): value(v) for k, v in pairs}, len(pairs), place)
    fields = {field.name: converter(field, values, f"{place}.{field.name}") for field in kind}
    if all(convert is same for convert in fields.values()):
        return same
    return lambda struct: {name: convert(struct[name]) for name, convert in fields.items()}


def _without_loss(entries: dict[Any, Any], size: int, place: str) -> dict[Any, Any]:
    if len(entries) < size:
        raise ValueError(f"{place} has keys that are equal in Python, as 1.0 and 1.00 are")
    return entries


def _record(struct: pa.DataType, kind: Any, place: str) -> Convert:
    fields = {field.name: field for field in struct}
    given = []
    for name, member in records.members(kind).items():
        if (source := records.spelling(name, fields)) is not None:
            given.append((name, source, converter(fields[source], member.hint, f"{place}.{name}")))
        elif member.is_required:
            raise MisfitError(f"{place}.{name} has no value. The caller has: {', '.join(fields)}")
    return lambda row: kind(**{name: convert(row[source]) for name, source, convert in given})


def _datetime(text: str) -> datetime:
    """ISO 8601 with an offset, and perhaps a zone in brackets."""
    stamp, _, zone = text.partition("[")
    moment = datetime.fromisoformat(stamp)
    return moment.astimezone(ZoneInfo(zone.removesuffix("]"))) if zone else moment


_PARSERS: dict[type, Callable[[str], Any]] = {
    Decimal: Decimal,
    int: int,
    UUID: UUID,
    datetime: _datetime,
}
