"""Turns PySpark's pickled command into a function on batches."""

import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa

from udfdispatch._worker.data import ipc
from udfdispatch._worker.executor import batches, task
from udfdispatch._worker.failures import FunctionLoadError, FunctionOutputError
from udfdispatch._worker.protocol.exchange import Exchange
from udfdispatch._worker.protocol.messages import pb

_Batches = Iterator[pa.RecordBatch]


def load(init: pb.Init, payload: bytearray, exchange: Exchange) -> Callable[[_Batches], _Batches]:
    """The engine must declare both schemas."""
    _require_same_python(task.setting(init, "python"))
    task.enter(init)
    function = _unpickle(payload)
    schema = ipc.read_schema(init.output_schema)
    give: Callable[[pa.RecordBatch], Any] | None = None
    take: Callable[[Any], Iterable[pa.RecordBatch]] = batches.Fitter(schema).fit
    if init.udf.format == "pyspark-map-in-pandas":
        from udfdispatch._worker.executor.frames import FromFrames, ToFrames

        give = ToFrames(ipc.read_schema(init.input_schema), init.timezone).convert
        take = FromFrames(schema, init.timezone, init.session_conf).convert

    def run(source: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        results = function(map(give, source) if give else source)
        if not isinstance(results, Iterable):
            raise FunctionOutputError(
                f"Its type is {type(results).__name__}, not an iterator. Yield each result."
            )
        try:
            for result in results:
                yield from take(result)
        finally:
            if hasattr(results, "close"):
                results.close()
        exchange.finish_data = task.accumulator_updates(exchange.max_data_bytes)

    return run


def _require_same_python(driver: str) -> None:
    ours = f"{sys.version_info.major}.{sys.version_info.minor}"
    if driver != ours:
        raise FunctionLoadError(
            f"The function was pickled by Python {driver}, but {sys.executable} is Python {ours}."
            " Set PYSPARK_PYTHON to an interpreter of the same version."
        )


def _unpickle(payload: bytearray) -> Any:
    command = pickle.loads(payload)
    # A large one comes as a broadcast variable, which holds the pickle.
    function, _return_type = command if isinstance(command, tuple) else pickle.loads(command.value)
    return function
