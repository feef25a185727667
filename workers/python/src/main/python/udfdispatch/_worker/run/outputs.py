"""A session's output, whose schema is declared or taken from the first batch, and enforced."""

from collections.abc import Callable

import pyarrow as pa

from udfdispatch._worker.data import packs, types
from udfdispatch._worker.data.conform import conform, forbidden_nulls
from udfdispatch._worker.data.ipc import Encoder
from udfdispatch._worker.data.types import MismatchError
from udfdispatch._worker.failures import FunctionOutputError
from udfdispatch._worker.protocol import limits
from udfdispatch._worker.protocol.exchange import Exchange
from udfdispatch._worker.run.kept_columns import KeptColumns

_GATHERED_BYTES = 1 << 20


class _OutgrownError(Exception):
    """A batch does not fit the inferred schema, and the engine takes another."""


class Output:
    """Raises FunctionOutputError."""

    def __init__(
        self,
        exchange: Exchange,
        declared: pa.Schema | None,
        inferring: bool,
        dictionaries: bool,
        changing: bool,
        kept: KeptColumns | None,
    ) -> None:
        self.schema = declared
        """What batches must be like, once that is known."""
        self.rows = 0
        self.gathers = False
        """Whether small batches wait for each other, until `flush`."""
        self._kept = kept
        self._gathered: list[pa.RecordBatch] = []
        self._gathered_bytes = 0
        self._has_dictionaries = False
        self._exchange = exchange
        self._is_declared = declared is not None
        self._inferring = inferring
        self._dictionaries = dictionaries
        self._changing = changing
        self._columns_with_values: set[str] = set()
        self._encoder: Encoder | None = None
        self._fallback_schema = pa.schema([])

    def settling(self, add: Callable[[], None]) -> None:
        """Calls `add`, which converts a result and emits it. New types make it call again."""
        try:
            add()
        except _OutgrownError:
            self.flush()
            self.schema = self._encoder = None
            add()

    def type_for(self, index: int) -> pa.DataType | None:
        """What a column's values are converted to. None while a wider type may yet be needed."""
        if self.schema is None:
            return None
        field = self.schema[index]
        is_open = field.name not in self._columns_with_values or types.contains(
            field.type, lambda part: part in (pa.float16(), pa.float32())
        )
        return None if self._changing and is_open else field.type

    def emit(self, batch: pa.RecordBatch) -> None:
        encoder = self._encoder or self._begin(batch.schema)
        conformed = self._conformed(batch)
        self.rows += conformed.num_rows
        for whole in self._kept.join(conformed) if self._kept else [conformed]:
            self._gather(encoder, whole)
        if self._changing:
            self._columns_with_values.update(
                field.name
                for index, field in enumerate(batch.schema)
                if field.name not in self._columns_with_values
                and (types.has_no_array_class(field.type) or batch[index].null_count < len(batch))
            )

    def flush(self) -> None:
        gathered, self._gathered, self._gathered_bytes = self._gathered, [], 0
        if gathered and self._encoder:
            self._send(self._encoder, packs.copy_of(*gathered))

    def suggest(self, schema: pa.Schema) -> None:
        """Offers a schema, to be used if no batch ever comes."""
        self._fallback_schema = schema

    def end(self) -> None:
        self.flush()
        if self._inferring and self._encoder is None:
            self._begin(self._fallback_schema)

    def mismatch(self, index: int, name: str, actual: str) -> Exception:
        """The error for a column. `actual` continues a sentence about it."""
        if self.schema is None:
            return FunctionOutputError(f'Column "{name}" {actual}')
        return self._error(
            f"column {index + 1} should be {_column(self.schema, index)}, but {actual}"
        )

    def require_names(self, schema: pa.Schema) -> None:
        if self.schema is None or self.schema.names == schema.names:
            return
        expected, actual = self.schema.names, schema.names
        index = next(
            i for i in range(len(expected) + 1) if expected[i : i + 1] != actual[i : i + 1]
        )
        raise self.mismatch(index, "", f"is {_column(schema, index)}")

    def _error(self, problem: str) -> Exception:
        if self._changing:
            return _OutgrownError()
        if self._is_declared:
            return FunctionOutputError(f"The data does not have the declared schema: {problem}")
        return FunctionOutputError(
            f"The schema changed after the first batch: {problem}."
            " If that batch was not typical, declare the output's types."
        )

    def _begin(self, first: pa.Schema) -> Encoder:
        schema = first if self.schema is None else _with_encodings(self.schema, first)
        self.schema = schema if self._dictionaries else types.plain_schema(schema)
        sent = self._kept.schema_with(self.schema) if self._kept else self.schema
        self._has_dictionaries = self.gathers and sent != types.plain_schema(sent)
        self._encoder = Encoder(sent)
        if self._inferring or self._dictionaries:
            self._exchange.send([self._encoder.schema_message])
        return self._encoder

    def _conformed(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        schema = self.schema
        assert schema is not None
        is_exact = batch.schema == schema
        # Like Arrow's writers, allow nulls in a field that only the batch itself calls non-null.
        if is_exact and not self._is_declared:
            return batch
        self.require_names(batch.schema)
        columns = []
        for index, field in enumerate(schema):
            if is_exact and types.has_no_array_class(field.type):
                continue
            try:
                columns.append(conform(batch.column(index), field.type))
            except MismatchError as error:
                raise self.mismatch(index, field.name, str(error)) from None
            if problem := forbidden_nulls(field, columns[-1], field.name):
                raise self._error(problem)
        return batch if is_exact else pa.RecordBatch.from_arrays(columns, schema=schema)

    def _gather(self, encoder: Encoder, batch: pa.RecordBatch) -> None:
        may_wait = self.gathers and batch.num_columns and not self._has_dictionaries
        size = batch.get_total_buffer_size() if may_wait else _GATHERED_BYTES
        if self._gathered_bytes + size >= _GATHERED_BYTES:
            self.flush()
        if size >= _GATHERED_BYTES:
            self._send(encoder, batch)
        else:
            # The function may fill the same memory again.
            self._gathered.append(packs.copy_of(batch))
            self._gathered_bytes += size + 1024

    def _send(self, encoder: Encoder, batch: pa.RecordBatch) -> None:
        limit = self._exchange.max_data_bytes
        if batch.num_rows > 1 and pa.ipc.get_record_batch_size(batch) > limit:
            half = batch.num_rows // 2
            self._send(encoder, batch.slice(0, half))
            self._send(encoder, batch.slice(half))
            return
        for pieces in encoder.encode(batch):
            size = sum(piece.nbytes for piece in pieces)
            if size > limit:
                raise FunctionOutputError(
                    f"One row or dictionary needs a message of {size} bytes, which "
                    + limits.exceeds(limit, "Return less")
                )
            self._exchange.send(pieces)
        self._exchange.metrics.count_batch("out", batch.num_rows)


def _with_encodings(declared: pa.Schema, first: pa.Schema) -> pa.Schema:
    """A declared schema has no dictionaries, but the function's may be kept."""
    if len(declared) != len(first) or declared == first:
        return declared
    fields = [
        field.with_type(actual.type) if types.plain(actual.type) == field.type else field
        for field, actual in zip(declared, first, strict=True)
    ]
    return pa.schema(fields, declared.metadata)


def _column(schema: pa.Schema, index: int) -> str:
    return f'"{schema[index].name}" {schema[index].type}' if index < len(schema) else "absent"
