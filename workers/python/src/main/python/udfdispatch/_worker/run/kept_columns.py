"""Puts a column result beside the input's columns."""

import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from udfdispatch._worker.data import packs
from udfdispatch._worker.failures import FunctionLoadError, FunctionOutputError
from udfdispatch._worker.run.inputs import Input


class KeptColumns:
    """Holds the input's rows until their results come."""

    def __init__(self, source: Input) -> None:
        self._input = source
        self._waiting: deque[pa.RecordBatch] = deque()

    def add(self, batch: pa.RecordBatch, failed_rows: Sequence[int]) -> None:
        """The failed rows are in order, and are left out."""
        if failed_rows:
            bounds = itertools.pairwise([-1, *failed_rows, batch.num_rows])
            batch = packs.copy_of(*(batch[after + 1 : end] for after, end in bounds))
        if batch.num_rows:
            self._waiting.append(batch)

    def schema_with(self, result: pa.Schema) -> pa.Schema:
        given = self._input.schema or pa.schema([])
        require_free(result.names, given)
        return pa.schema([*given, *result], given.metadata)

    def join(self, result: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        while result.num_rows:
            if not self._waiting:
                raise FunctionOutputError("It has more rows than the function has been given.")
            rows = self._waiting.popleft()
            if rows.num_rows > result.num_rows:
                self._waiting.appendleft(rows[result.num_rows :])
                rows = rows[: result.num_rows]
            yield rows.append_column(result.field(0), result[0][: rows.num_rows])
            result = result[rows.num_rows :]


def require_free(names: Sequence[str], given: pa.Schema) -> None:
    for name in set(names).intersection(given.names):
        raise FunctionLoadError(
            f'The input already has a column "{name}", so the result cannot go beside it. Rename'
            " the function, or name the result with --returns 'NAME TYPE'."
        )


def require_own_order(result: Any) -> None:
    """A shuffled Series' labels may be its rows' numbers, or keys that it was looked up by."""
    index = getattr(result, "index", None)
    is_numbered = getattr(getattr(index, "dtype", None), "kind", "") in ("i", "u")
    if (
        index is not None
        and is_numbered
        and not index.is_monotonic_increasing
        and (index.min(), index.max(), index.is_unique) == (0, len(index) - 1, True)
    ):
        raise FunctionOutputError(
            "Its index has the rows in another order. Add .sort_index() to match them by"
            " label, or .reset_index(drop=True) to match them by position."
        )
