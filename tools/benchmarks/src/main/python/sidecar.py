"""The baseline of a handle: a function behind a grpcio server with its own settings, in JSON.

It takes a socket's path, prints a line once it listens there, and ends when its stdin does.
"""

import json
import sys

import grpc
from score import score
from stock_server import serve


def main() -> None:
    method = grpc.unary_unary_rpc_method_handler(
        lambda trip, _: score(**trip), json.loads, lambda result: json.dumps(result).encode()
    )
    service = grpc.method_handlers_generic_handler("Sidecar", {"Score": method})
    serve(service, sys.argv[1])


if __name__ == "__main__":
    main()
