"""Python's classes that have named fields: dataclasses, named tuples, typed dicts and models."""

import dataclasses
import inspect
import sys
import typing
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from udfdispatch._worker.load import hints
from udfdispatch._worker.load.binding import letters


class Member(NamedTuple):
    hint: Any
    is_required: bool


def is_record(kind: Any) -> bool:
    return isinstance(kind, type) and (
        dataclasses.is_dataclass(kind)
        or typing.is_typeddict(kind)
        or hasattr(kind, "_fields")
        or hasattr(kind, "model_fields")
    )


def members(kind: Any) -> dict[str, Member]:
    """What the class's constructor takes."""
    module = sys.modules.get(kind.__module__)
    scope = vars(module) if module else {}
    if typing.is_typeddict(kind):
        found = {n: (h, n in kind.__required_keys__) for n, h in kind.__annotations__.items()}
    else:
        found = {
            name: (each.annotation, each.default is each.empty)
            for name, each in inspect.signature(kind).parameters.items()
            if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
        }
    return {
        name: Member(hints.resolve(getattr(hint, "__forward_arg__", hint), scope), is_required)
        for name, (hint, is_required) in found.items()
    }


def fields_of(value: Any) -> Mapping[Any, Any] | None:
    """None unless the value is a mapping or a record."""
    if isinstance(value, Mapping):
        return value
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    names = getattr(value, "_fields", None) or getattr(type(value), "model_fields", None)
    return None if names is None else {name: getattr(value, name) for name in names}


def spelling(name: str, among: Iterable[Any]) -> Any:
    """How the name is spelt among these, as tipAmount is tip_amount. None unless that is clear."""
    listed = list(among)
    if name in listed:
        return name
    alike = [other for other in listed if letters(str(other)) == letters(name)]
    return alike[0] if len(alike) == 1 else None
