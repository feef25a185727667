"""Which input column goes to which parameter."""

import re
from collections.abc import Mapping
from inspect import Parameter
from typing import NamedTuple

from udfdispatch._worker.failures import FunctionLoadError


class Binding(NamedTuple):
    columns: list[int]
    """The input columns to pass, in order."""
    keywords: list[str]
    """The last of those columns are passed under these names."""


def bind(
    function: str, parameters: list[Parameter], labels: list[str], chosen: Mapping[str, str]
) -> Binding:
    """`chosen` has the column of each parameter for which the user has named one."""
    names = [p.name for p in parameters if p.kind != p.VAR_POSITIONAL]
    for name, column in chosen.items():
        if name not in names:
            raise FunctionLoadError(
                f'{function} has no parameter "{name}" that takes a column. It has:'
                f" {', '.join(names) or 'none'}."
            )
        if labels.count(column) != 1:
            raise FunctionLoadError(
                f"The input has {'several columns' if column in labels else 'no column'} named"
                f' "{column}". It has: {", ".join(labels)}.'
            )
    # Each choice counts as a further column, which hides any that has its parameter's name.
    visible = ["" if label in chosen else label for label in labels] + list(chosen)
    places = [*range(len(labels)), *map(labels.index, chosen.values())]
    indexes, keywords = _bind(function, parameters, visible, labels)
    return Binding([places[index] for index in indexes], keywords)


def _bind(
    function: str, parameters: list[Parameter], labels: list[str], shown: list[str]
) -> Binding:
    """By name. By position only where no two columns can be mixed up, or they have no names."""
    named = [p for p in parameters if p.kind != p.VAR_POSITIONAL]
    respelt = {letters(p.name): p.name for p in named if p.name not in labels}
    exact = {p.name for p in named}
    columns = [c if c in exact else respelt.get(letters(c), c) for c in labels]
    takes_rest = len(named) < len(parameters)
    matched = [p for p in named if p.name in columns]
    missing = [p for p in named if p.name not in columns and p.default is p.empty]
    for parameter in matched:
        if columns.count(parameter.name) > 1:
            raise FunctionLoadError(f'The input has several columns named "{parameter.name}"')
    if matched and not missing:
        return _by_name(named, matched, takes_rest, columns)

    positional = [p for p in named if p.kind != p.KEYWORD_ONLY]
    required = sum(p.default is p.empty for p in positional)
    # An engine that numbers its columns has chosen them as arguments. A file has not.
    numbered = columns == [f"_{index}" for index in range(len(columns))]
    # A file without a header gives its columns no names either, but may have more than are wanted.
    unnamed = numbered or columns == [f"column{index + 1}" for index in range(len(columns))]
    if numbered and columns and not matched and required > len(columns):
        raise FunctionLoadError(
            f"{function} needs {required} arguments, and is given {len(columns)}"
        )
    if (
        matched
        or (required > 1 and not unnamed)
        or (0 < required < len(columns) and not (numbered or takes_rest))
        or required > len(columns)
        or any(p.kind == p.KEYWORD_ONLY for p in missing)
    ):
        raise FunctionLoadError(
            f"{function} has no input column for {', '.join(p.name for p in missing)}."
            f" The input has: {', '.join(shown) or 'no columns'}."
            " Name each parameter after its column, or see --bind and --param."
        )
    if takes_rest:
        return Binding(list(range(len(columns))), [])
    if numbered and len(columns) > len(positional):
        raise FunctionLoadError(
            f"{function} takes {len(positional)} of the {len(columns)} arguments that it is given"
        )
    return Binding(list(range(len(columns) if numbered else required)), [])


def letters(name: str) -> str:
    """Equal for a header such as "Tip Amount" and the parameter tip_amount."""
    return re.sub(r"[\W_]+", "", name).casefold()


def _by_name(
    named: list[Parameter], matched: list[Parameter], takes_rest: bool, columns: list[str]
) -> Binding:
    leading = 0
    for parameter, match in zip(named, matched, strict=False):
        if parameter is not match or parameter.kind == parameter.KEYWORD_ONLY:
            break
        leading += 1
    indexes = [columns.index(p.name) for p in matched]
    if takes_rest and leading == sum(p.kind != p.KEYWORD_ONLY for p in named):
        indexes[leading:leading] = [i for i in range(len(columns)) if i not in indexes]
    return Binding(indexes, [p.name for p in matched[leading:]])
