"""The addition `row-calls`: each row is a call of its own, which gets a result or an error."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from udfdispatch._worker.data import call_arguments, call_results
from udfdispatch._worker.data.call_types import Convert, MisfitError, same
from udfdispatch._worker.failures import FunctionLoadError
from udfdispatch._worker.load import call_binding
from udfdispatch._worker.load.plan import Plan
from udfdispatch._worker.protocol.exchange import Exchange
from udfdispatch._worker.run.arguments import Calls, call_with_keywords
from udfdispatch._worker.run.open_calls import NoResult, OpenCalls


class RowCalls:
    """Raises FunctionLoadError if the function does not fit the caller's types.

    For an async function, it stands in for both `Arguments` and `Answers`.
    """

    reason = staticmethod(NoResult.of)

    def __init__(self, plan: Plan, given: pa.Schema, wanted: pa.Schema, exchange: Exchange) -> None:
        hints = plan.hints
        try:
            call_results.check(wanted[0], hints.returns, "its result")
            bound = call_binding.bind(hints, given)
            converters = [
                call_arguments.converter(each.field, hints.of(each.parameter), each.parameter.name)
                for each in bound
            ]
        except MisfitError as error:
            raise FunctionLoadError(f"{plan.name} does not fit its caller: {error}.") from None
        self._columns = [each.column for each in bound]
        self._keep = call_results.converter(wanted[0], "result")
        self._open = OpenCalls(wanted, exchange)
        self._function = plan.function
        if keywords := [each.keyword for each in bound if each.keyword]:
            self._function = functools.partial(call_with_keywords, self._function, keywords)
        if any(convert is not same for convert in converters):
            # Inside the call, so that a value that cannot be converted fails only its own.
            self._function = functools.partial(_call_converted, self._function, converters)

    def answer(self, batch: pa.RecordBatch) -> None:
        """For a function that is not async."""
        rows = iter(self._rows(batch))
        outcomes = self._open.begin(batch, rows)
        function, keep = self._function, self._keep
        for row, arguments in enumerate(rows):
            try:
                outcomes[row] = keep(function(*arguments))
            except (Exception, SystemExit) as error:
                outcomes[row] = NoResult.of(error)
        self._open.finish(batch)

    def calls(self, batch: pa.RecordBatch) -> Calls:
        outcomes = self._open.begin(batch, iter(()))
        rows = iter(self._rows(batch))
        return Calls(batch, self._function, rows, batch.num_rows, self._keep, outcomes)

    def add(self, batch: pa.RecordBatch, results: list[Any], failures: Mapping[int, str]) -> None:
        self._open.finish(batch)

    def blame(self, batch: pa.RecordBatch, rows_before: int, row: int | None = None) -> None:
        """The caller knows its own row."""

    def close(self) -> None:
        self._open.close()

    def _rows(self, batch: pa.RecordBatch) -> list[tuple[Any, ...]]:
        columns = [(batch if i is None else batch.column(i)).to_pylist() for i in self._columns]
        return list(zip(*columns, strict=True)) if columns else [()] * batch.num_rows


def _call_converted(function: Any, converters: Sequence[Convert], *arguments: Any) -> Any:
    return function(*[convert(each) for convert, each in zip(converters, arguments, strict=True)])
