"""All the sessions of this process, their threads, and the Manage requests about them."""

import threading
from queue import SimpleQueue
from typing import NoReturn

import pyarrow as pa
from google.protobuf.message import DecodeError

from udfdispatch._worker.protocol import errors
from udfdispatch._worker.protocol.exchange import Execute
from udfdispatch._worker.protocol.link import Link
from udfdispatch._worker.protocol.messages import pb
from udfdispatch._worker.protocol.session import Session
from udfdispatch._worker.protocol.threads import Task, ThreadPool

MAX_SESSIONS = 256

# How long output that is already sent may take to reach a slow engine, after Shutdown.
_DELIVERY_SECONDS = 30
_ABORT_SECONDS = 1


class Worker:
    """Sessions call the worker under their locks, so the worker calls none under its own."""

    def __init__(self, execute: Execute) -> None:
        self.reason_to_retire: str | None = None
        self._execute = execute
        self._main_thread_tasks = SimpleQueue[Task]()
        self._other_threads = ThreadPool("udf-function", MAX_SESSIONS)
        self._changed = threading.Condition()
        self._main_thread_is_free = True
        self._sessions: set[Session] = set()
        self._open_calls: set[object] = set()
        self._functions_running = 0
        self._shutting_down = False
        self._aborted = False

    def run_functions(self) -> NoReturn:
        """The main thread calls this, and from then on does nothing but run functions."""
        while True:
            self._main_thread_tasks.get()()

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

    def manage(self, message: bytes, *, obeys_shutdown: bool = True) -> bytes | None:
        """Answers without waiting for any function. Returns None for an unknown operation.

        Raises PermissionError for a Shutdown that it is not to obey.
        """
        try:
            request = pb.WorkerRequest.FromString(message)
        except DecodeError:
            return None
        if request.HasField("heartbeat"):
            return pb.WorkerResponse(heartbeat=self._heartbeat()).SerializeToString()
        if request.HasField("shutdown"):
            if not obeys_shutdown:
                raise PermissionError("Only its operator stops this worker")
            return pb.WorkerResponse(shutdown=self.shut_down(request.shutdown)).SerializeToString()
        return None

    def shut_down(self, request: pb.ShutdownRequest) -> pb.ShutdownResponse:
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

    def is_idle(self) -> bool:
        with self._changed:
            return not self._sessions and self._functions_running == 0

    def await_shutdown(self) -> None:
        """Waits for Shutdown and the sessions' end, and then a while for clean-ups and delivery."""
        with self._changed:
            self._changed.wait_for(lambda: self._shutting_down and not self._sessions)
            self._changed.wait_for(lambda: self._functions_running == 0, _ABORT_SECONDS)
            seconds = _ABORT_SECONDS if self._aborted else _DELIVERY_SECONDS
            self._changed.wait_for(lambda: not self._open_calls, seconds)

    def begin_call(self, call: object) -> None:
        """A transport has a call to answer. A shutdown waits until `end_call` gets the same key."""
        with self._changed:
            self._open_calls.add(call)

    def end_call(self, call: object) -> None:
        with self._changed:
            self._open_calls.discard(call)
            self._wake_shutdown()

    def start_function(self, task: Task) -> None:
        """Uses the main thread if it is free, since signals and asyncio expect that."""
        with self._changed:
            if self._main_thread_is_free:
                self._main_thread_is_free = False
                self._main_thread_tasks.put(task)
            else:
                self._other_threads.run(task)
            self._functions_running += 1

    def end_function(self) -> None:
        with self._changed:
            if threading.current_thread() is threading.main_thread():
                self._main_thread_is_free = True
            self._functions_running -= 1
            self._wake_shutdown()

    def forget(self, session: Session) -> None:
        with self._changed:
            self._sessions.discard(session)
            self._wake_shutdown()

    def _wake_shutdown(self) -> None:
        # Before a shutdown, waking that thread would only take the GIL from the others.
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
