"""Decides how a function is called."""

import functools
import importlib
from dataclasses import dataclass
from inspect import Parameter

import pyarrow as pa

from udfdispatch._declaration import RETURNS_ATTRIBUTE, STYLE_ATTRIBUTE, Style
from udfdispatch._worker.failures import FunctionLoadError, missing_module
from udfdispatch._worker.load import guess, spark_imports
from udfdispatch._worker.load.binding import Binding, bind
from udfdispatch._worker.load.hints import Hints
from udfdispatch._worker.load.payload import Function


@dataclass(frozen=True)
class Plan:
    function: Function
    name: str
    hints: Hints
    style: Style
    is_guess: bool
    """Whether the style is a guess, since neither a declaration nor a hint gave it."""
    is_for_pyspark: bool
    """Whether it expects its data in the forms that PySpark gives."""

    def binding(self, columns: list[str]) -> Binding:
        """For a scalar style. Raises FunctionLoadError."""
        if not self.style.iterates:
            return bind(self.name, self.hints.parameters, columns)
        if self.passes_tuples(columns):
            return Binding(list(range(len(columns))), [])
        only = Parameter(self.hints.parameters[0].name, Parameter.POSITIONAL_ONLY)
        return bind(self.name, [only], columns)

    def passes_tuples(self, columns: list[str]) -> bool:
        said = self.hints.wants_tuples()
        if said is not None:
            return said
        return len(columns) != 1 and self.hints.parameters[0].name not in columns

    def output_schema(self) -> pa.Schema | None:
        """What the function's decorator declares."""
        returns = getattr(self.function, RETURNS_ATTRIBUTE, None)
        if returns is None or isinstance(returns, pa.Schema):
            return returns
        if isinstance(returns, pa.DataType) and self.style.is_scalar:
            return pa.schema([(self.name, returns)])
        expected = "a pyarrow type" if self.style.is_scalar else "a pyarrow.Schema"
        raise FunctionLoadError(f"{self.name} declares returns={returns!r}. It must be {expected}.")


def plan(function: Function, name: str, eval_type: str, input_schema: pa.Schema | None) -> Plan:
    """The style comes from the engine, or else the decorator, or else the type hints."""
    hints = Hints(function)
    stated = eval_type or getattr(function, STYLE_ATTRIBUTE, None)
    try:
        said = Style.named(stated) if stated else hints.style()
    except ValueError as error:
        raise FunctionLoadError(str(error)) from None
    required = [p for p in hints.parameters if p.default is p.empty and p.kind != p.VAR_POSITIONAL]
    style = said or _unhinted(hints, len(required), input_schema)
    is_source = style.iterates and not style.is_scalar
    if (style.iterates or not style.is_scalar) and (
        len(required) > 1 or not (hints.parameters or is_source)
    ):
        raise FunctionLoadError(
            f'{name} has the style "{style.name}", so it must take one argument,'
            f" not {len(required)}"
        )
    if style.uses_pandas:
        _import_pandas(name)
    is_for_pyspark = eval_type.startswith("SQL_") or spark_imports.is_for_pyspark(
        function, hints.body
    )
    made = Plan(function, name, hints, style, said is None, is_for_pyspark)
    if style.is_scalar and input_schema is not None:
        made.binding(input_schema.names)
    return made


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
