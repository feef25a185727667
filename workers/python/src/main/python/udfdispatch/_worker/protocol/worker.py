"""All the sessions of this process, their threads, and the Manage requests about them."""

import threading
from typing import NoReturn

import pyarrow as pa
from google.protobuf.message import DecodeError

from udfdispatch._worker.protocol import errors
from udfdispatch._worker.protocol.exchange import Execute
from udfdispatch._worker.protocol.link import Link
from udfdispatch._worker.protocol.messages import pb
from udfdispatch._worker.protocol.session import Session
from udfdispatch._worker.protocol.threads import FunctionThreads, Task

MAX_SESSIONS = 256

# How long output that is already sent may take to reach a slow engine, after Shutdown.
_DELIVERY_SECONDS = 30
_ABORT_SECONDS = 1


class Worker:
    """A session calls in here under its own lock, so none is ever called under this one."""

    def __init__(self, execute: Execute) -> None:
        self.reason_to_retire: str | None = None
        self._threads = FunctionThreads(MAX_SESSIONS)
        self._execute = execute
        self._changed = threading.Condition()
        self._sessions: set[Session] = set()
        self._functions_running = 0
        self._shutting_down = False
        self._aborted = False

    def run_functions(self) -> NoReturn:
        """Gives the main thread to the functions, for good."""
        self._threads.serve_on_main_thread()

    def open(self, link: Link) -> Session:
        """The session for a new stream. One that is refused has ended already."""
        session = Session(self, self._execute, link)
        with self._changed:
            if self._shutting_down:
                refusal = "The worker is shutting down"
            # A function that cannot be interrupted outlives a dropped session.
            elif max(len(self._sessions), self._functions_running) >= MAX_SESSIONS:
                refusal = f"The Python worker is at its limit of {MAX_SESSIONS} sessions at once"
            else:
                self._sessions.add(session)
                return session
        session.abort(errors.worker(refusal))
        return session

    def manage(self, message: bytes) -> bytes | None:
        """Answers without waiting for any function. None for an operation that is unknown."""
        try:
            request = pb.WorkerRequest.FromString(message)
        except DecodeError:
            return None
        if request.HasField("heartbeat"):
            return pb.WorkerResponse(heartbeat=self._heartbeat()).SerializeToString()
        if request.HasField("shutdown"):
            return pb.WorkerResponse(shutdown=self._shutdown(request.shutdown)).SerializeToString()
        return None

    def is_idle(self) -> bool:
        with self._changed:
            return not self._sessions and self._functions_running == 0

    def await_shutdown(self) -> float:
        """Waits until Shutdown has come and every session has ended, and briefly for clean-ups.

        Returns the seconds that the transport may take to deliver what was sent.
        """
        with self._changed:
            self._changed.wait_for(lambda: self._shutting_down and not self._sessions)
            self._changed.wait_for(lambda: self._functions_running == 0, _ABORT_SECONDS)
            return _ABORT_SECONDS if self._aborted else _DELIVERY_SECONDS

    def start_function(self, task: Task) -> None:
        with self._changed:
            self._threads.run(task)
            self._functions_running += 1

    def end_function(self) -> None:
        with self._changed:
            self._threads.release()
            self._functions_running -= 1
            self._note_end()

    def forget(self, session: Session) -> None:
        with self._changed:
            self._sessions.discard(session)
            self._note_end()

    def _note_end(self) -> None:
        # Until then, the thread that waits would only take the interpreter from the others.
        if self._shutting_down:
            self._changed.notify_all()

    def _heartbeat(self) -> pb.HeartbeatResponse:
        with self._changed:
            metrics = {
                "sessions": str(len(self._sessions)),
                "functions_running": str(self._functions_running),
                "arrow_bytes": str(pa.total_allocated_bytes()),
            }
        return pb.HeartbeatResponse(metrics=metrics)

    def _shutdown(self, request: pb.ShutdownRequest) -> pb.ShutdownResponse:
        with self._changed:
            self._shutting_down = True
            self._aborted |= request.cancel_sessions
            sessions = list(self._sessions)
            self._changed.notify_all()
        if request.cancel_sessions:
            reason = f": {request.reason}" if request.reason else ""
            for session in sessions:
                session.abort(errors.worker(f"The worker is shutting down{reason}"))
        return pb.ShutdownResponse(sessions_settled=request.cancel_sessions or not sessions)
