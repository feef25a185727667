"""Turns the text of a parameter into the argument that its hint asks for."""

import contextlib
import dataclasses
import enum
import inspect
import json
import linecache
import re
import sys
import types
import typing
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from inspect import Parameter
from pathlib import PurePath
from typing import Any

from udfdispatch import _limits
from udfdispatch._worker.failures import FunctionLoadError
from udfdispatch._worker.load import hints
from udfdispatch._worker.load.binding import letters
from udfdispatch._worker.load.payload import Function

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_FROM_TEXT: dict[type, Callable[[str], Any]] = {
    bool: lambda text: _TRUTHS[text.lower()],
    bytes: str.encode,
    date: date.fromisoformat,
    datetime: lambda text: datetime.fromisoformat(text.replace("Z", "+00:00")),
    time: time.fromisoformat,
    timedelta: lambda text: _timedelta(text),
}
_GIVEN = {kind.__name__: kind for kind in (int, float, Decimal, *_FROM_TEXT)}
_UNNAMED = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


@dataclasses.dataclass
class Arguments:
    of_constructor: dict[str, Any] = dataclasses.field(default_factory=dict)
    of_call: dict[str, Any] = dataclasses.field(default_factory=dict)


def convert(
    target: Function, name: str, given: Mapping[str, Any], given_types: Mapping[str, str]
) -> Arguments:
    """For a function or a class. Only text is converted. Raises FunctionLoadError.

    `given_types` names the type that a value had for the engine, for a parameter without a hint.
    """
    arguments = Arguments()
    is_class = inspect.isclass(target)
    if not given and not is_class:
        return arguments
    call = types.MethodType(hints.call_of(target), target) if is_class else target
    takers = [(target, arguments.of_constructor)] * is_class + [(call, arguments.of_call)]
    slots = [
        (taker, values, parameter)
        for taker, values in takers
        for parameter in _parameters(taker)
        if parameter.kind != Parameter.VAR_POSITIONAL
    ]
    for key, value in given.items():
        fitting = [slot for slot in slots if slot[2].name == key and slot[2].kind not in _UNNAMED]
        if not fitting and key in given_types:
            fitting = [slot for slot in slots if letters(slot[2].name) == letters(key)]
        fitting = fitting or [slot for slot in slots if slot[2].kind == Parameter.VAR_KEYWORD]
        if not fitting:
            known = ", ".join(parameter.name for _, _, parameter in slots) or "none"
            raise _error(target, f'{name} has no parameter "{key}". It has: {known}.')
        taker, values, parameter = fitting[0]
        if parameter.annotation is parameter.empty and (kind := given_types.get(key)) in _GIVEN:
            parameter = parameter.replace(annotation=_GIVEN[kind])
        keyword = key if parameter.kind in _UNNAMED else parameter.name
        values[keyword] = _argument(taker, name, key, parameter, value)
    for taker, values, each in slots:
        is_missing = each.default is each.empty and each.kind not in _UNNAMED
        if is_class and taker is target and is_missing and each.name not in values:
            raise _error(target, f"{name} needs a value. Add --param {each.name}=VALUE.")
    return arguments


def applied(function: Function, values: Mapping[str, Any]) -> Function:
    """The function with these arguments given. The others close up, in their order."""
    if not values:
        return function
    by_place = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    places = [
        (place, parameter.name)
        for place, parameter in enumerate(_parameters(function))
        if parameter.kind in by_place and parameter.name in values
    ]

    def call(*arguments: Any, **keywords: Any) -> Any:
        listed, named = list(arguments), {**values, **keywords}
        for place, name in places:
            if place <= len(listed):
                listed.insert(place, named.pop(name))
        return function(*listed, **named)

    return call


def _parameters(taker: Function) -> list[Parameter]:
    is_bare = inspect.isclass(taker) and taker.__init__ is object.__init__
    return [] if is_bare else list(hints.signature_of(taker).parameters.values())


def _argument(taker: Function, name: str, key: str, parameter: Parameter, value: Any) -> Any:
    hint = hints.resolve(parameter.annotation, _scope(taker))
    if hint is Parameter.empty:
        has_default = parameter.default is not None and parameter.default is not Parameter.empty
        hint = type(parameter.default) if has_default else str
    try:
        return _value(value, hint) if isinstance(value, str) else value
    except NotImplementedError:
        problem = "which cannot be made from text. Take a str, and convert it."
    except (ValueError, LookupError, TypeError, ArithmeticError):
        problem = f"which {value!r} is not."
    raise _error(taker, f'The parameter "{key}" of {name} takes {_describe(hint)}, {problem}')


def _value(text: str, hint: Any) -> Any:
    kind, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in (Any, object, str):
        return text
    if kind is typing.Annotated:
        return _value(text, parts[0])
    if kind in (typing.Union, types.UnionType):
        if type(None) in parts and text in ("None", "null"):
            return None
        # Any text is a str, so that is tried last.
        for part in sorted(parts, key=lambda each: each is str):
            with contextlib.suppress(ValueError, LookupError, ArithmeticError, NotImplementedError):
                return _value(text, part)
        raise ValueError(text)
    if kind is typing.Literal:
        return {str(choice): choice for choice in parts}[text]
    if not isinstance(kind, type):
        raise NotImplementedError
    if kind in _FROM_TEXT:
        return _FROM_TEXT[kind](text)
    if issubclass(kind, enum.Enum):
        return ({str(each.value): each for each in kind} | dict(kind.__members__))[text]
    if issubclass(kind, int | float | Decimal | PurePath):
        return kind(text)
    if issubclass(kind, Collection):
        return _collection(text, kind, parts)
    raise NotImplementedError


def _timedelta(text: str) -> timedelta:
    """Such as "90s", or "PT1M30S" as Java writes it."""
    if match := re.fullmatch(r"PT(?=.)(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?[\d.]+)S)?", text):
        hours, minutes, seconds = map(float, match.groups("0"))
        return timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return timedelta(seconds=_limits.seconds(text))


def _collection(text: str, kind: Any, parts: Sequence[Any]) -> Any:
    """From JSON, or from values with commas between them."""

    def item(value: Any, hint: Any) -> Any:
        return value if hint is Any else _value(_text_of(value), hint)

    if issubclass(kind, Mapping):
        keys, values = parts or (Any, Any)
        return {item(k, keys): item(v, values) for k, v in dict.items(json.loads(text))}
    if not issubclass(kind, list | tuple | set | frozenset) and not inspect.isabstract(kind):
        raise NotImplementedError
    listed = json.loads(text) if text.startswith("[") else re.split(r", *", text) if text else []
    is_fixed = kind is tuple and parts and parts[-1] is not Ellipsis
    kinds = parts if is_fixed else [parts[0] if parts else Any] * len(listed)
    items = [item(*pair) for pair in zip(listed, kinds, strict=True)]
    return items if inspect.isabstract(kind) else kind(items)


def _text_of(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _describe(hint: Any) -> str:
    if isinstance(hint, type) and issubclass(hint, enum.Enum):
        return "one of " + ", ".join(hint.__members__)
    is_plain = isinstance(hint, type) and not typing.get_args(hint)
    return hint.__name__ if is_plain else str(hint).replace("typing.", "")


def _scope(taker: Function) -> dict[str, Any]:
    module = sys.modules.get(getattr(taker, "__module__", ""))
    return vars(module) if module else {}


def _error(taker: Function, problem: str) -> FunctionLoadError:
    """With the user's own line, as a traceback would show it."""
    body = taker.__init__ if inspect.isclass(taker) else hints.body_of(taker)
    code = getattr(body, "__code__", None)
    # A dataclass has a constructor without a file.
    has_file = code is not None and bool(linecache.getlines(code.co_filename))
    file = code.co_filename if code and has_file else _scope(taker).get("__file__", "")
    start = code.co_firstlineno if code and has_file else 1
    wanted = r"\bdef\b" if has_file else rf"\bclass {getattr(taker, '__name__', '')}\b"
    for number, line in enumerate(linecache.getlines(file)[start - 1 :], start):
        if re.search(wanted, line):
            problem += f'\n  File "{file}", line {number}\n    {line.strip()}'
            break
    return FunctionLoadError(problem)
