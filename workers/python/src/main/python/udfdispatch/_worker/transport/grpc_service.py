"""The protocol's gRPC service, with the limits that it has wherever it listens."""

import hmac
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from typing import Any

import grpc

from udfdispatch._worker.protocol import limits
from udfdispatch._worker.protocol.session import Session
from udfdispatch._worker.protocol.threads import ThreadPool
from udfdispatch._worker.protocol.worker import MAX_SESSIONS, Worker
from udfdispatch._worker.transport.grpc_link import GrpcLink

_SERVICE = "/org.apache.spark.udf.worker.UdfWorker/"

# A stream keeps its thread, even after its session, until the engine has read all of its output.
_MAX_STREAMS = 2 * MAX_SESSIONS
# For Manage, which must be answered however many streams there are, and for refusals.
_SPARE_THREADS = 32

_OPTIONS = (
    # Each session has a limit of its own, and refuses a larger message with an explanation.
    ("grpc.max_receive_message_length", limits.LARGEST_BYTES + limits.ENVELOPE_BYTES),
    # By default gRPC widens the window, and with it the input that waits in memory.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", 4 << 20),
    ("grpc.http2.max_frame_size", 4 << 20),
    ("grpc.http2.max_ping_strikes", 0),
    # Otherwise two workers could share a port, and each get some of the calls.
    ("grpc.so_reuseport", 0),
)


class _CallThreads(Executor):
    """Our pool, in the form that gRPC takes."""

    def __init__(self) -> None:
        self._pool = ThreadPool("udf-call", _MAX_STREAMS + _SPARE_THREADS)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future = Future[Any]()

        def call() -> None:
            try:
                future.set_result(fn(*args, **kwargs))
            except Exception as error:
                future.set_exception(error)

        self._pool.run(call)
        return future


class WorkerService:
    """With an empty token, it asks callers for none."""

    def __init__(self, worker: Worker, token: str, *, obeys_shutdown: bool) -> None:
        self._worker = worker
        self._authorization = b"Bearer " + os.fsencode(token) if token else None
        self._obeys_shutdown = obeys_shutdown
        self._streams = threading.Semaphore(_MAX_STREAMS)

    def server(self, options: Sequence[tuple[str, int]] = ()) -> grpc.Server:
        """A server for this service, which has yet to be given an address and started."""
        return grpc.server(_CallThreads(), handlers=[self], options=[*_OPTIONS, *options])

    def service(self, call: grpc.HandlerCallDetails) -> grpc.RpcMethodHandler | None:
        """gRPC asks this before it reads any message. With no serializers, messages are bytes."""
        if not self._is_authorized(call):
            return grpc.stream_stream_rpc_method_handler(_refuse_unauthenticated)
        if call.method == _SERVICE + "Execute":
            return grpc.stream_stream_rpc_method_handler(self._execute)
        if call.method == _SERVICE + "Manage":
            return grpc.unary_unary_rpc_method_handler(self._manage)
        return None

    def _is_authorized(self, call: grpc.HandlerCallDetails) -> bool:
        if self._authorization is None:
            return True
        given = dict(call.invocation_metadata).get("authorization", "")
        return hmac.compare_digest(given.encode(errors="replace"), self._authorization)

    def _execute(self, requests: Iterator[bytes], call: grpc.ServicerContext) -> Iterator[bytes]:
        self._track(call)
        # A refusal in an InitResponse would hold this thread until the engine has read it.
        if not self._streams.acquire(blocking=False):
            call.abort(
                grpc.StatusCode.RESOURCE_EXHAUSTED,
                f"The worker is at its limit of {_MAX_STREAMS} streams. Read or cancel some.",
            )
        _at_end(call, self._streams.release)
        link = GrpcLink()
        session = self._worker.open(link)

        def drop() -> None:
            session.on_dropped()
            link.drop()

        _at_end(call, drop)
        threading.Thread(
            target=_read, args=(requests, session, drop), name="udf-requests", daemon=True
        ).start()
        return link.responses(session.on_writable)

    def _manage(self, request: bytes, call: grpc.ServicerContext) -> bytes | None:
        self._track(call)
        try:
            response = self._worker.manage(request, obeys_shutdown=self._obeys_shutdown)
        except PermissionError as refusal:
            call.abort(grpc.StatusCode.PERMISSION_DENIED, str(refusal))
        if response is None:
            call.abort(grpc.StatusCode.UNIMPLEMENTED, "This worker knows Heartbeat and Shutdown")
        return response

    def _track(self, call: grpc.ServicerContext) -> None:
        self._worker.begin_call(call)
        _at_end(call, lambda: self._worker.end_call(call))


def _at_end(call: grpc.ServicerContext, action: Callable[[], None]) -> None:
    """Runs the action when the call ends, or now if it has ended already."""
    if not call.add_callback(action):
        action()


def _read(requests: Iterator[bytes], session: Session, drop: Callable[[], None]) -> None:
    try:
        while session.await_room():
            session.on_request(next(requests))
    except StopIteration:
        session.on_half_close()
    except grpc.RpcError:
        drop()
    except BaseException:
        drop()
        raise


def _refuse_unauthenticated(_requests: Iterator[bytes], call: grpc.ServicerContext) -> None:
    call.abort(
        grpc.StatusCode.UNAUTHENTICATED,
        'This worker needs the header "authorization: Bearer TOKEN" with its token',
    )
