"""A session's input, as batches."""

import io
from collections.abc import Iterator

import pyarrow as pa

from udfdispatch._worker.data import packs, range_index, types
from udfdispatch._worker.data.ipc import Decoder
from udfdispatch._worker.failures import InputError, SessionStopped
from udfdispatch._worker.protocol.exchange import Exchange
from udfdispatch._worker.run.options import Place
from udfdispatch._worker.run.reports import report

GROUPS = b"GROUPS:\n"
"""Starts a data message that has the header of a pack, whose batch comes next."""


class Input:
    """An iterator. With no input and a schema to infer, it gives one batch without rows."""

    def __init__(self, exchange: Exchange, decoder: Decoder, inferring: bool, place: Place) -> None:
        self.rows = 0
        self.place = place
        self.has_ended = False
        self.is_placeholder = False
        self.latest: pa.RecordBatch | None = None
        self._exchange = exchange
        self._decoder = decoder
        self._needs_placeholder = inferring
        self._header: bytes | None = None

    @property
    def schema(self) -> pa.Schema | None:
        return self._decoder.schema

    def __iter__(self) -> "Input":
        return self

    def __next__(self) -> pa.RecordBatch:
        batch = self._read()
        if batch is None:
            if not self._needs_placeholder or self.schema is None:
                raise StopIteration
            self.is_placeholder = True
            batch = types.empty_batch(self.schema)
        self._needs_placeholder = False
        self.latest = batch
        return batch

    def placeholder(self) -> pa.RecordBatch | None:
        """A batch without rows, for a function that is to be called though there is no input."""
        return None if self.schema is None else types.empty_batch(self.schema)

    def packs(self, *, is_reordered: bool) -> Iterator[packs.Pack]:
        """In place of the batches, where the engine sends groups."""
        while (batch := self._read()) is not None:
            header, self._header = io.BytesIO(self._header or b""), None
            if is_reordered and batch.schema.metadata:
                batch = batch.replace_schema_metadata(range_index.without(batch.schema.metadata))
            yield packs.with_header(header, batch)

    def count_rest(self) -> None:
        while self._read() is not None:
            pass

    def discard_rest(self) -> None:
        while self._exchange.take() is not None:
            pass

    def _read(self) -> pa.RecordBatch | None:
        while (data := self._exchange.take()) is not None:
            if data[: len(GROUPS)] == GROUPS:
                self._header = bytes(data[len(GROUPS) :])
                continue
            try:
                batch = self._decoder.decode(data)
            except InputError as error:
                # Reported at once, so that a function that catches everything cannot hide it.
                self._exchange.fail(report(error))
                raise SessionStopped from None
            if batch is not None:
                self._needs_placeholder = False
                self.rows += batch.num_rows
                self._exchange.metrics.count_batch("in", batch.num_rows)
                return batch
        self.has_ended = True
        return None
