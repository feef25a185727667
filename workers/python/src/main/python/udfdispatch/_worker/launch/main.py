"""The worker's entry point. Started by an engine, it prints nothing unless something is wrong."""

import gc
import os
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from udfdispatch._worker.failures import UsageError
from udfdispatch._worker.launch import options, process, requirements

if TYPE_CHECKING:
    from udfdispatch._worker.protocol.worker import Worker

_CANNOT_RUN = 1
_WRONG_USAGE = 2
_RETIREMENT_POLL_SECONDS = 0.1


def main() -> NoReturn:
    """Serves until Shutdown or a signal."""
    process.set_grpc_defaults()
    arguments = sys.argv[1:]
    if arguments[:1] == [options.VERIFY]:
        _require(arguments[1:])
        process.end(0)
    try:
        if "--listen" in arguments[::2]:
            _serve_hosts(arguments)
        endpoint = options.parse(arguments)
    except UsageError as error:
        _fail(_WRONG_USAGE, str(error))
    if endpoint == options.STDIO:
        _serve_stdio()
    _serve_grpc(endpoint)


# These import their transport late, after _prepare has checked that its packages are installed.


def _serve_stdio() -> NoReturn:
    pipes = process.take_pipes()
    _prepare(with_grpc=False)
    from udfdispatch._worker.transport.stdio_server import StdioServer

    worker = _new_worker()
    server = StdioServer(worker, *pipes)

    def until_shutdown() -> None:
        worker.await_shutdown()
        if server.failure:
            _fail(_CANNOT_RUN, server.failure)

    _run(worker, until_shutdown)


def _serve_grpc(endpoint: int | str) -> NoReturn:
    _prepare(with_grpc=True)
    from udfdispatch._worker.transport.grpc_server import GrpcServer

    worker = _new_worker()
    try:
        server = GrpcServer(worker, endpoint, os.environ.pop("UDF_DISPATCH_TOKEN", ""))
    except OSError as error:
        _fail(_CANNOT_RUN, f"cannot listen on {endpoint}: {error.strerror or error}")

    def until_shutdown() -> None:
        worker.await_shutdown()
        server.stop()

    _run(worker, until_shutdown)


def _serve_hosts(arguments: list[str]) -> NoReturn:
    from udfdispatch._worker.launch import serving_options

    chosen = serving_options.parse(arguments)
    _prepare(with_grpc=True)
    from udfdispatch._worker.transport.grpc_standing import StandingServer

    await_stop = process.catch_stop_signals()
    worker = _new_worker()
    try:
        server = StandingServer(worker, chosen.address, chosen.tls, chosen.token, _print_problem)
    except OSError as error:
        _fail(_CANNOT_RUN, f"cannot listen on {chosen.listen}: {error.strerror or error}")
    sys.stdout.write(f"udf-worker: listening on {server.address}\n")

    def until_signal() -> None:
        while not await_stop(_RETIREMENT_POLL_SECONDS):
            # No host can retire this worker, so it starts again in a moment without sessions.
            if worker.reason_to_retire and worker.is_idle():
                server.stop_listening()
            if server.has_stopped():
                _print_problem(f"restarting, since {worker.reason_to_retire}")
                # The port stays, even if it was chosen freely.
                arguments[2 * arguments[::2].index("--listen") + 1] = server.address
                process.restart(arguments)
        server.stop(chosen.grace_seconds)

    _run(worker, until_signal)


def _run(worker: "Worker", serve: Callable[[], None]) -> NoReturn:
    """Runs functions on this thread. Another ends the process once `serve` has returned."""

    def serve_and_end() -> None:
        try:
            serve()
        except Exception as error:
            _fail(_CANNOT_RUN, f"cannot go on: {error!r}")
        process.end(0)

    threading.Thread(target=serve_and_end, name="udf-control", daemon=True).start()
    worker.run_functions()


def _prepare(*, with_grpc: bool) -> None:
    process.prepare()
    _require([], with_grpc=with_grpc)
    if with_grpc:
        process.keep_freed_memory()


def _new_worker() -> "Worker":
    from udfdispatch._worker.launch import stacks
    from udfdispatch._worker.protocol.worker import Worker
    from udfdispatch._worker.run.execution import execute

    # The objects that exist by now are permanent, so later collections can skip them.
    gc.freeze()
    stacks.answer_requests()
    return Worker(execute)


def _require(extra_modules: list[str], *, with_grpc: bool = True) -> None:
    if problem := requirements.problem(extra_modules, with_grpc=with_grpc):
        _fail(_CANNOT_RUN, problem)


def _print_problem(problem: str) -> None:
    print(f"udf-worker: {problem}", file=sys.stderr, flush=True)


def _fail(status: int, problem: str) -> NoReturn:
    _print_problem(problem)
    process.end(status)
