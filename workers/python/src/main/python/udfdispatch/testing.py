"""Runs a function on a table in this process, as a worker would, for your own tests.

result = udfdispatch.testing.run(tip_percent, {"tip": [2.0], "fare": [10.0]})
assert result.table["tip_percent"].to_pylist() == [20.0]
"""

from __future__ import annotations

import contextlib
import contextvars
import inspect
import itertools
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, final

import pyarrow as pa

from udfdispatch._context import CURRENT, Context, SessionView
from udfdispatch._worker.data import packs
from udfdispatch._worker.data.ipc import Encoder
from udfdispatch._worker.failures import FunctionLoadError
from udfdispatch._worker.protocol.local_exchange import LocalExchange
from udfdispatch._worker.run import inputs
from udfdispatch._worker.run import options as keys
from udfdispatch._worker.run.calls import Caller, Request
from udfdispatch._worker.run.loaded import Loaded

__all__ = ["Result", "run"]


@final
class Result:
    """What `run` gives. The constructor is not for others, and later releases may add members."""

    def __init__(self, _table: pa.Table, _counts: Mapping[str, int], /) -> None:
        self._table = _table
        self._counts = _counts

    @property
    def table(self) -> pa.Table:
        return self._table

    @property
    def counts(self) -> Mapping[str, int]:
        """What the function has added with `context().count`."""
        return self._counts


def run(
    function: Callable[..., Any],
    table: Any,
    *,
    params: Mapping[str, Any] | None = None,
    bind: Mapping[str, str] | None = None,
    returns: pa.Schema | None = None,
    keep_input: bool = False,
    group_by: Sequence[str] = (),
    whole_table: bool = False,
    batch_rows: int = 8192,
    conf: Mapping[str, str] | None = None,
    timezone: str = "UTC",
) -> Result:
    """Runs a function, or constructs, runs and closes a class. Raises what that raises.

    `table` is anything that `pyarrow.table` takes, such as a dict of lists or a DataFrame. The
    keywords are the flags of `udf run`. A parameter's text is converted by its hint, and any other
    value is passed as it is. `conf` and `timezone` are what `context()` gives.
    """
    rows = pa.table(table)
    group_keys = [group_by] if isinstance(group_by, str) else list(group_by)
    asked = {
        **dict.fromkeys((keys.INFER_OUTPUT_SCHEMA, keys.DICTIONARIES, keys.SCHEMA_CHANGES), "true"),
        keys.KEEP_INPUT: str(keep_input).lower(),
        keys.GROUPS: str(whole_table or bool(group_keys)).lower(),
        **{f"bind.{name}": column for name, column in (bind or {}).items()},
        **{f"group-by.{number}": name for number, name in enumerate(group_keys)},
    }
    options = keys.Options({keys.PREFIX + key: value for key, value in asked.items()})
    exchange = LocalExchange(_messages(rows, options.group_keys, batch_rows))
    view = SessionView(
        timezone,
        MappingProxyType(dict(conf or {})),
        MappingProxyType({}),
        b"",
        exchange.metrics.count,
        exchange.is_stopped,
    )
    if returns is not None and keep_input:
        returns = pa.schema([*rows.schema, *returns])
    request = Request(options, rows.schema, returns, "", timezone)
    contextvars.copy_context().run(_call, function, params or {}, request, exchange, view)
    return Result(_table_in(exchange.sent), exchange.metrics.own())


def _call(
    function: Callable[..., Any],
    params: Mapping[str, Any],
    request: Request,
    exchange: LocalExchange,
    view: SessionView,
) -> None:
    CURRENT.set(Context(view))
    name = getattr(inspect.unwrap(function), "__name__", type(function).__name__)
    loaded = Loaded(function, name, params, {})
    with contextlib.ExitStack() as clean_up:
        clean_up.callback(loaded.close)
        try:
            loaded.start()
        except FunctionLoadError as error:
            raise (error.__cause__ or error) from None
        Caller(loaded, request, exchange).run(clean_up)


def _messages(table: pa.Table, group_keys: list[str] | None, batch_rows: int) -> list[bytes]:
    encoder = Encoder(table.schema)
    messages = [bytes(encoder.schema_message)]
    sizes = [table.num_rows]
    if group_keys:
        table, sizes = _grouped(table, group_keys)
    if group_keys is not None and table.num_rows:
        messages.append(inputs.GROUPS + packs.header(sizes))
        batch_rows = table.num_rows
    for batch in table.combine_chunks().to_batches(batch_rows):
        if batch.num_rows:
            messages += map(b"".join, encoder.encode(batch))
    return messages


def _grouped(table: pa.Table, group_keys: list[str]) -> tuple[pa.Table, list[int]]:
    """In the order of the keys, with the size of each group."""
    # Both zeros are one key.
    plain = pa.table(
        {
            name: [key + 0.0 if isinstance(key, float) else key for key in table[name].to_pylist()]
            for name in group_keys
        }
    )
    numbered = plain.append_column("", pa.array(range(table.num_rows), pa.int64()))
    ordered = numbered.sort_by([(name, "ascending") for name in group_keys])
    # NaN is equal to nothing, but its text is.
    labels = map(repr, ordered.select(group_keys).to_pylist())
    return table.take(ordered[""]), [len(list(rows)) for _, rows in itertools.groupby(labels)]


def _table_in(messages: list[bytes]) -> pa.Table:
    """Each schema starts a stream."""
    streams: list[bytes] = []
    for message in messages:
        is_schema = pa.ipc.read_message(message).type == "schema"
        streams.append(message if is_schema else streams.pop() + message)
    tables = [pa.ipc.open_stream(stream).read_all() for stream in streams]
    return pa.concat_tables(tables, promote_options="permissive")
