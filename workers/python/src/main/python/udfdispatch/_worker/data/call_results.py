"""Gives a function's result the form from which its caller's column is built."""

import enum
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any
from uuid import UUID

import pyarrow as pa

from udfdispatch._worker.data import call_scalars, call_types, records, values
from udfdispatch._worker.data.call_types import Convert, MisfitError, unless_none, wrong_value
from udfdispatch._worker.failures import FunctionOutputError

# Beside its own class, those whose values a field can hold.
_ALSO: dict[type, tuple[type, ...]] = {
    float: (int, Decimal),
    Decimal: (int, float),
    str: (enum.Enum, UUID),
    enum.Enum: (str,),
    UUID: (str,),
    list: (tuple, set, frozenset),
}


def check(field: pa.Field, hint: Any, place: str) -> None:
    """Raises MisfitError if no value that the hint allows could be the field's."""
    problem = None
    for kind, parts in call_types.choices(hint):
        try:
            if _fits(field, kind, parts, place):
                return
        except MisfitError as inner:
            problem = inner
    raise problem or call_types.misfit(place, field, hint)


def _fits(field: pa.Field, kind: Any, parts: tuple[Any, ...], place: str) -> bool:
    own = call_types.class_of(field)
    if own is object or not call_types.is_judged(kind):
        return True
    if records.is_record(kind):
        if pa.types.is_struct(field.type):
            _check_members(field.type, kind, place)
        return own is dict
    if not issubclass(kind, (own, *_ALSO.get(own, ()))):
        return False
    if own is list and len(parts) == 1:
        check(field.type.value_field, parts[0], f"{place}[]")
    elif pa.types.is_map(field.type) and len(parts) == 2:
        check(field.type.key_field, parts[0], f"A key of {place}")
        check(field.type.item_field, parts[1], f"{place}[]")
    return True


def _check_members(struct: pa.DataType, kind: Any, place: str) -> None:
    members = records.members(kind)
    # A dataclass may have fields that its constructor does not take.
    names = {*members, *getattr(kind, "__dataclass_fields__", ())}
    for field in struct:
        name = records.spelling(field.name, names)
        if name in members:
            check(field, members[name].hint, f"{place}.{name}")
        elif name is None and not call_types.is_optional(field):
            raise MisfitError(f"{place} has no field {field.name}. It has: {', '.join(members)}")


def converter(field: pa.Field, place: str) -> Convert:
    """It gives a copy, which pyarrow takes as it is, or raises FunctionOutputError.

    Call it before the function runs again, which may change what it has returned.
    """
    kind = field.type
    if pa.types.is_null(kind):
        return lambda _: None
    if pa.types.is_struct(kind):
        return unless_none(_struct(kind, place))
    if pa.types.is_map(kind):
        return unless_none(_map(kind, place))
    if pa.types.is_list(kind):
        return unless_none(_list(kind.value_field, place))
    return call_scalars.converter(field, place)


def _list(element: pa.Field, place: str) -> Convert:
    inner = converter(element, f"{place}[]")

    def convert(value: Any) -> list[Any]:
        elements = _elements(value, place)
        is_ready = call_scalars.are_plain_floats(elements, element.type)
        return elements if is_ready else list(map(inner, elements))

    return convert


def _map(kind: pa.DataType, place: str) -> Convert:
    key = converter(kind.key_field, f"A key of {place}")
    item = converter(kind.item_field, f"{place}[]")

    def convert(value: Any) -> list[tuple[Any, Any]]:
        entries = _fields(value, place)
        if None in entries:
            raise wrong_value(f"A key of {place}", None, "a value")
        return [(key(k), item(v)) for k, v in entries.items()]

    return convert


def _struct(kind: pa.DataType, place: str) -> Convert:
    parts = [
        (field.name, converter(field, f"{place}.{field.name}"), call_types.is_optional(field))
        for field in kind
    ]
    # Each spelling is looked up once, for as long as results keep to it.
    spellings = {name: name for name, _, _ in parts}

    def field_of(fields: Mapping[Any, Any], name: str, is_optional: bool) -> Any:
        if name in fields:
            return fields[name]
        if spellings[name] not in fields:
            spellings[name] = records.spelling(name, fields) or name
        if spellings[name] in fields:
            return fields[spellings[name]]
        # Beside a field that nothing takes, a missing one is more likely misspelt than left out.
        if is_optional and all(records.spelling(str(key), spellings) for key in fields):
            return None
        known = ", ".join(map(str, fields))
        raise FunctionOutputError(f"{place} has no field {name}. It has: {known}.")

    def convert(value: Any) -> dict[str, Any]:
        fields = _fields(value, place)
        return {name: inner(field_of(fields, name, optional)) for name, inner, optional in parts}

    return convert


def _fields(value: Any, place: str) -> Mapping[Any, Any]:
    fields = records.fields_of(value)
    if fields is None:
        raise wrong_value(place, value, "a dict, a dataclass or a named tuple")
    return fields


def _elements(value: Any, place: str) -> list[Any]:
    elements = values.native(value)
    if isinstance(elements, str | bytes | Mapping) or not isinstance(elements, Iterable):
        raise wrong_value(place, value, "a list")
    return list(elements)
