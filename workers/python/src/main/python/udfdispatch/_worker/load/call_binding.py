"""Which part of a caller's input goes to which parameter, where each row is a call."""

from inspect import Parameter
from typing import NamedTuple

import pyarrow as pa

from udfdispatch._worker.data import call_types, records
from udfdispatch._worker.data.call_types import MisfitError
from udfdispatch._worker.load.hints import Hints


class Argument(NamedTuple):
    parameter: Parameter
    field: pa.Field
    column: int | None
    """None for the whole row."""
    keyword: str | None


def bind(hints: Hints, given: pa.Schema) -> list[Argument]:
    """Positional arguments come first. Raises MisfitError if the input would be lost."""
    if len(given) == 1 and call_types.is_whole(given[0]):
        if pa.types.is_null(given[0].type) and not hints.required:
            return []
        return [_as_only_argument(hints, given[0], 0)]
    for name in hints.given:
        if (component := records.spelling(name, given.names)) is not None:
            raise MisfitError(f"{name} has a fixed value, which would hide the input's {component}")
    named = [each for each in hints.parameters if each.kind != each.VAR_POSITIONAL]
    columns = {each.name: records.spelling(each.name, given.names) for each in named}
    if len(given) and not any(columns.values()) and _may_take_record(hints):
        return [_as_only_argument(hints, pa.field("", pa.struct(given)), None)]
    missing = [each.name for each in hints.required if columns[each.name] is None]
    is_unused = len(given) and not any(columns.values()) and not hints.rest_keywords
    if missing or is_unused:
        raise MisfitError(
            f"the input has no value for {', '.join(missing or columns) or 'it to take'}."
            f" It has: {', '.join(given.names) or 'nothing'}"
        )
    return _by_name(hints, named, columns, given)


def _by_name(
    hints: Hints, named: list[Parameter], columns: dict[str, str | None], given: pa.Schema
) -> list[Argument]:
    arguments = []
    is_positional = True
    for each in named:
        name = columns[each.name]
        is_positional = is_positional and name is not None and each.kind != each.KEYWORD_ONLY
        if name is not None:
            keyword = None if is_positional else each.name
            arguments.append(Argument(each, given.field(name), given.names.index(name), keyword))
    if rest := hints.rest_keywords:
        others = [(i, field) for i, field in enumerate(given) if field.name not in columns.values()]
        arguments += [Argument(rest, field, index, field.name) for index, field in others]
    return arguments


def _may_take_record(hints: Hints) -> bool:
    """As `def score(trip: Trip)` does."""
    if not hints.parameters or len(hints.required) > 1:
        return False
    kinds = [kind for kind, _ in call_types.choices(hints.of(_first(hints)))]
    return any(k is dict or records.is_record(k) or not call_types.is_judged(k) for k in kinds)


def _first(hints: Hints) -> Parameter:
    return (hints.required or hints.parameters)[0]


def _as_only_argument(hints: Hints, field: pa.Field, column: int | None) -> Argument:
    if not hints.parameters or len(hints.required) > 1:
        raise MisfitError(
            f"it takes {len(hints.required)} arguments, and the input is one value."
            " Pass a record, or give the others with --param"
        )
    taker = _first(hints)
    return Argument(taker, field, column, taker.name if taker.kind == taker.KEYWORD_ONLY else None)
