"""Decides how a function is called."""

import functools
import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from inspect import Parameter
from typing import Any, NamedTuple

import pyarrow as pa

from udfdispatch._declaration import RETURNS_ATTRIBUTE, STYLE_ATTRIBUTE, Style
from udfdispatch._worker.failures import FunctionLoadError, missing_module
from udfdispatch._worker.load import guess, spark_imports
from udfdispatch._worker.load.binding import Binding, bind
from udfdispatch._worker.load.hints import Hints, declared
from udfdispatch._worker.load.payload import Function


class Wishes(NamedTuple):
    """What the engine asks of a function."""

    eval_type: str
    given: frozenset[str]
    """The parameters that have a value, and so need no column."""
    bindings: Mapping[str, str]
    keeps_input: bool
    group_keys: list[str] | None
    is_async: bool
    wants_rows: bool
    """Whether each row is a call of its own, for a function that can take it so."""


@dataclass(frozen=True)
class Plan:
    function: Function
    name: str
    returns: Any
    """What the function's decorator declares."""
    bindings: Mapping[str, str]
    has_groups: bool
    hints: Hints
    style: Style
    is_guess: bool
    """Whether the style is a guess, since neither a declaration nor a hint gave it."""
    is_for_pyspark: bool
    """Whether it expects its data in the forms that PySpark gives."""

    @property
    def takes_key(self) -> bool:
        return self.hints.takes_key

    def binding(self, columns: list[str]) -> Binding:
        """For a scalar style. Raises FunctionLoadError."""
        if not self.style.iterates:
            return bind(self.name, self.hints.parameters, columns, self.bindings)
        if self.passes_tuples(columns):
            if self.bindings:
                raise FunctionLoadError(f"{self.name} takes all columns. Leave out --bind.")
            return Binding(list(range(len(columns))), [])
        only = Parameter(self.hints.parameters[0].name, Parameter.POSITIONAL_ONLY)
        return bind(self.name, [only], columns, self.bindings)

    def passes_tuples(self, columns: list[str]) -> bool:
        said = self.hints.wants_tuples()
        if said is not None:
            return said
        return len(columns) != 1 and self.hints.parameters[0].name not in (*columns, *self.bindings)

    def output_schema(self) -> pa.Schema | None:
        returns = self.returns
        if returns is None or isinstance(returns, pa.Schema):
            return returns
        if isinstance(returns, pa.DataType) and self.style.is_scalar:
            return pa.schema([(self.name, returns)])
        expected = "a pyarrow type" if self.style.is_scalar else "a pyarrow.Schema"
        raise FunctionLoadError(f"{self.name} declares returns={returns!r}. It must be {expected}.")


def plan(
    function: Function, call: Function, name: str, wishes: Wishes, input_schema: pa.Schema | None
) -> Plan:
    """`call` is the function with its parameters given.

    The style comes from the engine, or else the decorator, or else the type hints.
    """
    has_groups = wishes.group_keys is not None
    hints = Hints(function, wishes.given, has_groups)
    stated = wishes.eval_type or declared(function, hints.body, STYLE_ATTRIBUTE)
    try:
        if not stated and wishes.wants_rows and hints.may_take_values():
            stated = "row"
        said = Style.named(stated) if stated else hints.style()
    except ValueError as error:
        raise FunctionLoadError(str(error)) from None
    required = hints.required
    if has_groups:
        style = said or Style("batch" if guess.names_arrow(hints.body) else "frame")
    else:
        style = said or _unhinted(hints, len(required), input_schema)
    is_source = style.iterates and not style.is_scalar
    if (style.iterates or not style.is_scalar) and (
        len(required) > 1 or not (hints.parameters or is_source)
    ):
        advice = ". Give the others with --param. With --group-by, a key may come first"
        raise FunctionLoadError(
            f'{name} has the style "{style.name}", so it must take one argument,'
            f" not {len(required)}{advice if required else ''}"
        )
    if problem := _misfit(style, wishes):
        raise FunctionLoadError(f'{name} has the style "{style.name}", {problem}')
    if style.uses_pandas:
        _import_pandas(name)
    is_for_pyspark = wishes.eval_type.startswith("SQL_") or spark_imports.is_for_pyspark(
        function, hints.body
    )
    returns = declared(function, hints.body, RETURNS_ATTRIBUTE)
    made = Plan(
        call, name, returns, wishes.bindings, has_groups, hints, style, said is None, is_for_pyspark
    )
    # A call of its own may also take its row as a whole.
    if style.is_scalar and input_schema is not None and not wishes.wants_rows:
        made.binding(input_schema.names)
    return made


def _misfit(style: Style, wishes: Wishes) -> str | None:
    """Why a function of this style cannot do what is asked."""
    has_groups = wishes.group_keys is not None
    if not style.is_scalar and (wishes.bindings or wishes.keeps_input):
        flag = "--keep-input" if wishes.keeps_input else "--bind"
        return f"so it takes and gives whole tables. Leave out {flag}."
    if wishes.is_async and (style.iterates or has_groups):
        return "and is async. Such a function takes neither an iterator nor groups."
    if has_groups and style.is_scalar and (style.iterates or style.name == "row"):
        return "so it cannot see a whole group. Take a DataFrame, a Table or Series."
    if wishes.group_keys and style.is_scalar and not wishes.keeps_input:
        return (
            "and groups put its rows in another order. "
            "Add --keep-input, so that each has its columns."
        )
    return None


def _unhinted(hints: Hints, required: int, input_schema: pa.Schema | None) -> Style:
    if hints.is_generator():
        frames = guess.takes_frames(hints.body, input_schema)
        return Style("frame-iterator") if frames else Style("batch-iterator")
    return Style("row") if required > 1 else Style("batch")


@functools.cache
def import_converters() -> None:
    """pyarrow imports these at its first conversion, which takes longer than many a time-out."""
    importlib.import_module("pyarrow.compute")
    pa.array([0])


def _import_pandas(name: str) -> None:
    try:
        importlib.import_module("udfdispatch._worker.data.frames")
    except ModuleNotFoundError as error:
        raise FunctionLoadError(f"{name} needs pandas, but {missing_module(error.name)}") from None
