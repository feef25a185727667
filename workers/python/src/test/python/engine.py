"""A small engine on a stock gRPC client, and the worker processes that it talks to."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import grpc
import pyarrow as pa

from udfdispatch._worker.protocol.messages import ARROW_FORMAT, pb

MODULE = Path(__file__).parents[3]
LAUNCHER = MODULE / "target/udf-python/udf_worker.py"
SERVICE = "/org.apache.spark.udf.worker.UdfWorker/"
INFER = "udfdispatch.infer-output-schema"
DICTIONARIES = "udfdispatch.dictionaries"
RETIRE = "udfdispatch.retire"
PATIENCE = 60
IDENTITY = "def f(batch): return batch"
NUMBERS = pa.record_batch({"n": [1, 2, 3]})
PRELUDE = "import os, sys, time, typing, pyarrow as pa, udfdispatch\n"


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


def control(**kind):
    return pb.UdfRequest(control=pb.UdfControlRequest(**kind))


def data(message):
    content = message.serialize() if hasattr(message, "serialize") else message
    return pb.UdfRequest(data=pb.DataRequest(data=bytes(content)))


def chunk(content, last=False):
    return control(payload=pb.PayloadChunk(data=content, last=last))


FINISH = control(finish=pb.Finish())
CANCEL = control(cancel=pb.Cancel())


def init(source=IDENTITY, schema=NUMBERS.schema, returns=None, conf=None, udf=None, **fields):
    payload = source if isinstance(source, bytes) else (PRELUDE + textwrap.dedent(source)).encode()
    message = pb.Init(
        **{"data_format": ARROW_FORMAT, **fields},
        udf=pb.UdfPayload(**{"payload": payload, "format": "python-source", **(udf or {})}),
        input_schema=None if schema is None else bytes(schema.serialize()),
        output_schema=None if returns is None else bytes(returns.serialize()),
        session_conf=conf,
    )
    return control(init=message)


def kind(response):
    return "data" if response.HasField("data") else response.control.WhichOneof("control")


def messages(schema, batches):
    """The messages of an IPC stream, from its schema on."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return [message.serialize() for message in pa.ipc.MessageReader.open_stream(sink.getvalue())]


class Call:
    """One Execute stream."""

    def __init__(self, channel, *requests, **options):
        self._requests = queue.SimpleQueue()
        method = channel.stream_stream(SERVICE + "Execute", None, pb.UdfResponse.FromString)
        self.responses = method(iter(self._requests.get, None), timeout=PATIENCE, **options)
        self.responses.add_done_callback(lambda _: self.half_close())
        self.send(*requests)

    def send(self, *requests):
        for request in requests:
            self._requests.put(
                request if isinstance(request, bytes) else request.SerializeToString()
            )
        return self

    def half_close(self):
        self._requests.put(None)
        return self

    def expect(self, expected):
        response = next(self.responses)
        assert kind(response) == expected, response
        return response.data.data if expected == "data" else getattr(response.control, expected)

    def accepted(self):
        response = self.expect("init")
        assert not response.HasField("error"), response.error
        return self

    def ends_with(self, expected):
        terminator = self.expect(expected)
        assert list(self.responses) == []
        return terminator


@dataclass
class Outcome:
    schema: pa.Schema
    batches: list
    metrics: dict

    @property
    def table(self):
        return pa.Table.from_batches(self.batches, self.schema)

    @property
    def values(self):
        (column,) = self.table.columns
        return column.to_pylist()


class SessionError(Exception):
    """Reads "ErrorClass: message"."""

    def __init__(self, error):
        self.detail = getattr(error, error.WhichOneof("kind"))
        name = error.user.error_class or type(self.detail).__name__
        super().__init__(f"{name}: {self.detail.message}")


class Worker:
    """A worker process, which ends with its `with` block, as do its children."""

    def __init__(self, connection=None, command=(sys.executable, LAUNCHER), **options):
        self._folder = tempfile.TemporaryDirectory(dir="/tmp")
        self._log = Path(self._folder.name, "log")
        self.connection = connection or f"{self._folder.name}/socket"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*command, "--id", "test", "--connection", self.connection],
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )
        path = os.path.join(options.get("cwd", ""), self.connection)
        is_port = self.connection.isdigit()
        self.channel = grpc.insecure_channel(
            f"127.0.0.1:{connection}" if is_port else "unix:" + quote(os.fsencode(path)),
            [
                ("grpc.max_receive_message_length", -1),
                ("grpc.initial_reconnect_backoff_ms", 100),
                ("grpc.max_reconnect_backoff_ms", 100),
                ("grpc.enable_http_proxy", 0),
                ("grpc.enable_retries", 0),
                ("grpc.http2.bdp_probe", 0),
                ("grpc.http2.lookahead_bytes", 4 << 20),
            ],
        )

    def __enter__(self):
        try:
            ready = grpc.channel_ready_future(self.channel)
            eventually(lambda: ready.done() or self.process.poll() is not None)
            assert ready.done(), self.output
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.channel.close()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait(PATIENCE)
        self._folder.cleanup()

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def call(self, *requests, **options):
        return Call(self.channel, *requests, **options)

    def manage(self, metadata=None, **request):
        method = self.channel.unary_unary(SERVICE + "Manage", None, pb.WorkerResponse.FromString)
        message = pb.WorkerRequest(**request).SerializeToString()
        return method(message, timeout=PATIENCE, metadata=metadata)

    def heartbeat(self, **options):
        return dict(self.manage(heartbeat=pb.Heartbeat(), **options).heartbeat.metrics)

    def run(self, source, *batches, schema=None, returns=None, bare=False, conf=None, **fields):
        """A whole session, with dictionaries unless `bare`. Raises SessionError."""
        schema = batches[0].schema if schema is None else schema
        offers = [INFER] * (returns is None) + [DICTIONARIES] * (not bare)
        conf = {**dict.fromkeys(offers, "true"), **(conf or {})}
        call = self.call(init(source, schema, returns, conf, **fields))
        response = call.expect("init")
        if response.HasField("error"):
            call.send(CANCEL).ends_with("cancel")
            raise SessionError(response.error)
        assert response.data.decode().split() == offers
        call.send(*map(data, batches if bare else messages(schema, batches)), FINISH)
        received = [] if offers else [bytes(returns.serialize())]
        while kind(response := next(call.responses)) == "data":
            received.append(response.data.data)
        if kind(response) == "error":
            call.send(CANCEL).ends_with("cancel")
            raise SessionError(response.control.error.error)
        assert kind(response) == "finish", response
        assert not response.control.finish.HasField("error"), response
        reader = pa.ipc.open_stream(b"".join(received) or returns.serialize())
        return Outcome(reader.schema, list(reader), dict(response.control.finish.metrics))
