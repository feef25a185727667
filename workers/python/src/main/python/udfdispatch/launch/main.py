"""The worker's entry point. It prints nothing unless something is wrong."""

import gc
import os
import sys
from typing import NoReturn

from udfdispatch.launch import options, process, requirements

_CANNOT_RUN = 1
_WRONG_USAGE = 2


def main() -> NoReturn:
    """Serves until Shutdown or a signal."""
    process.quieten_grpc()
    arguments = sys.argv[1:]
    if arguments[:1] == ["--verify"]:
        _require(arguments[1:])
        process.end(0)
    try:
        chosen = options.parse(arguments)
    except options.UsageError as error:
        _fail(_WRONG_USAGE, str(error))
    process.prepare()
    _require([])
    _serve(chosen)
    process.end(0)


def _serve(chosen: options.Options) -> None:
    # Only now is it known that these can be imported.
    from udfdispatch.launch import stacks
    from udfdispatch.protocol.worker import Worker
    from udfdispatch.run.execution import execute
    from udfdispatch.transport.grpc_server import GrpcServer

    # What exists by now lives for good, and need not be searched for garbage again and again.
    gc.freeze()
    stacks.answer_requests()
    worker = Worker(chosen.worker_id, execute)
    try:
        server = GrpcServer(worker, chosen.endpoint, os.environ.pop("UDF_DISPATCH_TOKEN", ""))
    except OSError as error:
        _fail(_CANNOT_RUN, f"cannot listen on {chosen.endpoint}: {error.strerror or error}")
    server.drain(worker.await_shutdown())


def _require(extra_modules: list[str]) -> None:
    if problem := requirements.problem(extra_modules):
        _fail(_CANNOT_RUN, problem)


def _fail(status: int, problem: str) -> NoReturn:
    print(f"udf-worker: {problem}", file=sys.stderr, flush=True)
    process.end(status)
