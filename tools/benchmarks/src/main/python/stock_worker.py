"""The baseline in Python: a worker on grpcio's own settings, which decodes and encodes Arrow.

It takes a socket's path, prints a line once it listens there, and ends when its stdin does.
"""

import sys
from collections.abc import Iterator
from typing import Any

import grpc
import pyarrow as pa
from stock_server import serve

# The classes that protoc would generate, and nothing else of our worker.
from udfdispatch._worker.protocol.messages import pb


def execute(requests: Iterator[pb.UdfRequest], _: grpc.ServicerContext) -> Iterator[pb.UdfResponse]:
    init = next(requests).control.init
    schema = pa.ipc.read_schema(pa.py_buffer(init.input_schema))
    module: dict[str, Any] = {}
    exec(init.udf.payload, module)
    yield pb.UdfResponse(control=pb.UdfControlResponse(init=pb.InitResponse()))
    for request in requests:
        if not request.HasField("data"):
            break
        batch = module["identity"](pa.ipc.read_record_batch(request.data.data, schema))
        response = pb.UdfResponse()
        response.data.data = batch.serialize().to_pybytes()
        yield response
    yield pb.UdfResponse(control=pb.UdfControlResponse(finish=pb.FinishResponse()))


def main() -> None:
    method = grpc.stream_stream_rpc_method_handler(
        execute, pb.UdfRequest.FromString, pb.UdfResponse.SerializeToString
    )
    service = grpc.method_handlers_generic_handler("Echo", {"Execute": method})
    serve(service, sys.argv[1])


if __name__ == "__main__":
    main()
