"""Refuses a column that contradicts the hint of a row function's parameter.

Python would often go on, with a wrong result: "5" * 3 is "555", and no datetime equals a date.
"""

import shlex
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from inspect import Parameter

import pyarrow as pa

from udfdispatch._worker.data import call_types, types
from udfdispatch._worker.failures import FunctionLoadError
from udfdispatch._worker.load.binding import Binding
from udfdispatch._worker.load.hints import Hints

_NUMBERS = {int, float, Decimal}
_CONTAINERS: set[type] = {list, tuple, set, frozenset, dict}
# The hints that each class of values can serve. Any other class gets the benefit of the doubt.
_SERVES: dict[type, set[type]] = {
    **{kind: {kind} for kind in (str, bytes, date, time, datetime, timedelta)},
    **dict.fromkeys(_CONTAINERS, _CONTAINERS),
    bool: {bool, *_NUMBERS},
    int: _NUMBERS,
    float: {int, float},
    Decimal: _NUMBERS,
}
_TYPE_FLAGS: dict[type, str] = {
    str: "text",
    bool: "boolean",
    int: "bigint",
    float: "double",
    date: "date",
    time: "time",
    datetime: "timestamp",
}


class ColumnHints:
    def __init__(self, function: str, hints: Hints, binding: Binding) -> None:
        self._function = function
        self._hinted = [
            (taker.name, index, [kind for kind, _ in call_types.choices(hints.of(taker))])
            for taker, index in zip(_takers(hints, binding), binding.columns, strict=True)
        ]

    def require_fit(self, batch: pa.RecordBatch) -> None:
        """A column of nulls fits every hint, since its type may be a guess."""
        for parameter, index, hinted in self._hinted:
            field = batch.field(index)
            given = _class_of(types.plain(field.type))
            has_values = batch.column(index).null_count < batch.num_rows
            if has_values and hinted and all(_contradicts(given, kind) for kind in hinted):
                raise FunctionLoadError(
                    f"{self._function} takes {parameter} as {hinted[0].__name__}, but the column"
                    f' "{field.name}" has {given.__name__} values. {_advice(field.name, hinted[0])}'
                )


def _class_of(kind: pa.DataType) -> type:
    return str if types.is_text(kind) else call_types.class_of(pa.field("", kind))


def _contradicts(given: type, hinted: type) -> bool:
    return given in _SERVES and hinted in _SERVES and hinted not in _SERVES[given]


def _advice(column: str, hinted: type) -> str:
    if hinted is Decimal:
        flag = shlex.quote(f"{column}=text")
        return f"For a text file, take a str, add --type {flag}, and call Decimal() on it."
    if hinted in _TYPE_FLAGS:
        flag = shlex.quote(f"{column}={_TYPE_FLAGS[hinted]}")
        return f"For a text file, add --type {flag}. Otherwise, correct the column or the hint."
    return "Change the hint, and convert the value in the function."


def _takers(hints: Hints, binding: Binding) -> list[Parameter]:
    """The parameter of each column. A last one such as `*columns` takes all that remain."""
    positional = [each for each in hints.parameters if each.kind != each.KEYWORD_ONLY]
    named = {each.name: each for each in hints.parameters}
    places = range(len(binding.columns) - len(binding.keywords))
    leading = [positional[min(place, len(positional) - 1)] for place in places]
    return leading + [named[keyword] for keyword in binding.keywords]
