"""Gives a batch the form that a function's style takes."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from udfdispatch._worker.data import spark_rows, types, values
from udfdispatch._worker.failures import FunctionLoadError
from udfdispatch._worker.load.binding import Binding
from udfdispatch._worker.load.column_hints import ColumnHints
from udfdispatch._worker.load.payload import Function
from udfdispatch._worker.load.plan import Plan

if TYPE_CHECKING:
    from udfdispatch._worker.data.frames import Dtypes
    from udfdispatch._worker.run.frame_tables import FrameTables


class Calls(NamedTuple):
    """The calls that answer one batch: one for each row of a row function, and otherwise one."""

    batch: pa.RecordBatch
    function: Function
    arguments: Iterator[tuple[Any, ...]]
    size: int
    keep: Callable[[Any], Any] | None = None
    """Takes each result at once, since the next call may change the object that it was given."""
    outcomes: list[Any] | None = None
    """Where each call's result, or the reason of its failure, is to be put as soon as it ends."""


class Arguments:
    def __init__(
        self, plan: Plan, dtypes: Callable[[], "Dtypes"], frames: Callable[[], "FrameTables"]
    ) -> None:
        self._plan = plan
        self._dtypes = dtypes
        self._frames = frames
        self._wants_tables = plan.hints.wants_tables() or (plan.has_groups and plan.is_guess)
        self._wants_frames = plan.is_for_pyspark or plan.hints.wants_frames()
        self._binding: Binding | None = None
        self._column_hints: ColumnHints | None = None
        hinted = plan.hints.column_type()
        self._keep = values.snapshot if hinted is None or hinted.num_fields else None

    def calls(self, batch: pa.RecordBatch) -> Calls:
        """For a style that does not iterate."""
        if not self._plan.style.is_scalar:
            return Calls(batch, self._plan.function, iter([(self.table(batch),)]), 1)
        columns, keywords = self._columns(batch), self._bound(batch).keywords
        function = self._plan.function
        if keywords:
            function = functools.partial(call_with_keywords, function, keywords)
        if self._plan.style.name != "row":
            return Calls(batch, function, iter([tuple(columns)]), 1)
        if not self._plan.is_for_pyspark:
            self._hinted(batch).require_fit(batch)
        rows = zip(*columns, strict=True) if columns else iter([()] * batch.num_rows)
        return Calls(batch, function, rows, batch.num_rows, self._keep)

    def table(self, batch: pa.RecordBatch) -> Any:
        if self._plan.style.uses_pandas:
            _require_readable(batch.schema)
            return self._frames().to_frame(batch)
        return pa.Table.from_batches([batch]) if self._wants_tables else batch

    def item(self, batch: pa.RecordBatch) -> Any:
        """What an iterator gives for the batch."""
        if not self._plan.style.is_scalar:
            return self.table(batch)
        columns = self._columns(batch)
        return tuple(columns) if self._plan.passes_tuples(batch.schema.names) else columns[0]

    def sources(self, batch: pa.RecordBatch) -> list[pa.Array]:
        """The columns that a scalar function gets."""
        return [batch.column(index) for index in self._bound(batch).columns]

    def has_spark_rows(self, batch: pa.RecordBatch) -> bool:
        return self._plan.is_for_pyspark and any(map(self._gets_rows, self.sources(batch)))

    def _bound(self, batch: pa.RecordBatch) -> Binding:
        if self._binding is None:
            self._binding = self._plan.binding(batch.schema.names)
        return self._binding

    def _hinted(self, batch: pa.RecordBatch) -> ColumnHints:
        if self._column_hints is None:
            self._column_hints = ColumnHints(self._plan.name, self._plan.hints, self._bound(batch))
        return self._column_hints

    def _columns(self, batch: pa.RecordBatch) -> list[Any]:
        indexes = self._bound(batch).columns
        _require_readable(map(batch.field, indexes))
        if self._plan.style.uses_pandas:
            dtypes = self._dtypes()
            return [
                dtypes.to_frame(pa.RecordBatch.from_struct_array(batch[i]))
                if self._wants_frames and pa.types.is_struct(batch[i].type)
                else dtypes.to_series(batch[i], batch.field(i).name)
                for i in indexes
            ]
        if self._plan.style.name == "row":
            return list(map(self._values, self.sources(batch)))
        return self.sources(batch)

    def names(self, batch: pa.RecordBatch) -> list[str]:
        return [batch.field(index).name for index in self._bound(batch).columns]

    def _values(self, array: pa.Array) -> list[Any]:
        return values.to_list(array, spark_rows.Row.of if self._gets_rows(array) else None)

    def _gets_rows(self, array: pa.Array) -> bool:
        return self._plan.is_for_pyspark and types.contains(array.type, pa.types.is_struct)


def call_with_keywords(function: Function, keywords: list[str], *arguments: Any) -> Any:
    split = len(arguments) - len(keywords)
    return function(*arguments[:split], **dict(zip(keywords, arguments[split:], strict=True)))


def _require_readable(fields: Iterable[pa.Field]) -> None:
    for field in fields:
        if types.has_no_array_class(field.type):
            raise FunctionLoadError(
                f'pyarrow cannot read the column "{field.name}" of type {field.type}.'
                " Only a function that takes batches can pass it on."
            )
