"""Sends what the calls for one batch have given, and says which rows have failed."""

import reprlib
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from udfdispatch._worker.data import spark_rows
from udfdispatch._worker.load.plan import Plan
from udfdispatch._worker.protocol.exchange import Exchange
from udfdispatch._worker.run import reports
from udfdispatch._worker.run.arguments import Arguments
from udfdispatch._worker.run.inputs import Input
from udfdispatch._worker.run.kept_columns import KeptColumns, require_own_order
from udfdispatch._worker.run.results import Results

_RECEIPT = b"RECEIPT\n"
_LONGEST_REASON = 2000
_MOST_VALUES = 20

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 120


class Answers:
    """The batches are answered in their order."""

    def __init__(
        self,
        plan: Plan,
        source: Input,
        arguments: Arguments,
        results: Results,
        kept: KeptColumns | None,
        receipts_to: Exchange | None,
    ) -> None:
        self.hinted_type = plan.hints.column_type() if plan.style.name == "row" else None
        self.rows = 0
        """The rows of the batches that are answered."""
        self.place_of_failure = ""
        self.needs_order = False
        """Whether the engine matches results to rows by their position."""
        self._plan = plan
        self._input = source
        self._arguments = arguments
        self._results = results
        self._kept = kept
        self._receipts_to = receipts_to

    def add(self, batch: pa.RecordBatch, results: list[Any], failures: Mapping[int, str]) -> None:
        """`results` are those of the calls that have not failed. Only rows may have failed."""
        self._input.latest = batch
        if self.needs_order and self._plan.style.name != "row" and not self._plan.is_for_pyspark:
            require_own_order(results[0])
        if not self._plan.style.is_scalar:
            self._results.add_table(results[0])
        elif self._plan.style.name != "row":
            self.keep(batch)
            self.add_column(results[0], batch, batch.num_rows)
        else:
            self.keep(batch, sorted(failures))
            has_rows = self._arguments.has_spark_rows(batch)
            column = spark_rows.without_rows(results) if has_rows else results
            self.add_column(column, batch, len(results))
        if self._receipts_to and not self._input.is_placeholder:
            self._receipts_to.send([memoryview(_receipt(failures))])
        self.rows += batch.num_rows

    def reason(self, error: BaseException) -> str:
        return reports.one_line(error)[:_LONGEST_REASON]

    def keep(self, batch: pa.RecordBatch, failed_rows: Sequence[int] = ()) -> None:
        if self._kept:
            self._kept.add(batch, failed_rows)

    def add_column(self, result: Any, batch: pa.RecordBatch | None, rows: int | None) -> None:
        sources = [] if batch is None else self._arguments.sources(batch)
        self._results.add_column(result, self._plan.name, self.hinted_type, sources, rows)

    def blame(self, batch: pa.RecordBatch, rows_before: int, row: int | None = None) -> None:
        """Records where the error that is being raised came from, if the engine numbers rows."""
        place = self._input.place
        if self.place_of_failure or place.table_rows is None or not batch.num_rows:
            return
        first = place.first_row + rows_before + 1
        if row is None and batch.num_rows > 1:
            self.place_of_failure = f"in rows {first:,} to {first + batch.num_rows - 1:,}"
            return
        self.place_of_failure = f"in row {first + (row or 0):,}"
        if row is not None and (names := self._arguments.names(batch)):
            values = [column[row].as_py() for column in self._arguments.sources(batch)]
            self.place_of_failure += ": " + describe(names, values)


def describe(names: Sequence[str], values: Sequence[Any]) -> str:
    pairs = [f"{name}={_short.repr(value)}" for name, value in zip(names, values, strict=True)]
    return ", ".join(pairs[:_MOST_VALUES] + ["..."] * (len(pairs) > _MOST_VALUES))


def _receipt(failures: Mapping[int, str]) -> bytes:
    pieces = [_RECEIPT]
    for row in sorted(failures):
        reason = failures[row].encode(errors="backslashreplace")
        pieces += [struct.pack(">ii", row, len(reason)), reason]
    return b"".join(pieces)
