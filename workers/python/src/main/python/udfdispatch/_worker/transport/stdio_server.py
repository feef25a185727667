"""Serves a worker in frames on stdin and stdout."""

import threading
from collections.abc import Sequence
from typing import BinaryIO

from udfdispatch._worker.protocol.messages import pb
from udfdispatch._worker.protocol.session import Session
from udfdispatch._worker.protocol.worker import Worker
from udfdispatch._worker.transport import shared_memory
from udfdispatch._worker.transport.frame_link import FrameLink
from udfdispatch._worker.transport.frames import (
    NUMBER,
    OFFSET_AND_SIZE,
    FrameError,
    Header,
    Kind,
    Reader,
    Writer,
)


class StdioServer:
    """Reads from the moment it is made, and has the worker shut down when stdin ends."""

    def __init__(self, worker: Worker, stdin: BinaryIO, stdout: BinaryIO) -> None:
        self.failure: str | None = None
        self._worker = worker
        self._reader = Reader(stdin)
        self._writer = Writer(stdout, self._take_freed)
        self._memory: shared_memory.SharedMemory | None = None
        self._calls: dict[int, tuple[FrameLink, Session]] = {}
        threading.Thread(target=self._serve, name="udf-stdin", daemon=True).start()

    def _serve(self) -> None:
        try:
            if first := self._reader.next():
                self._answer_hello(first)
                while header := self._reader.next():
                    self._receive(header)
        except FrameError as error:
            self.failure = f"the host {error}"
        except Exception as error:
            self.failure = f"the pipes failed: {error!r}"
        finally:
            for stream in list(self._calls):
                self._reset(stream)
            self._worker.shut_down(pb.ShutdownRequest(cancel_sessions=True))

    def _answer_hello(self, first: Header) -> None:
        if first.kind is not Kind.HELLO:
            raise FrameError(f"sent {first.kind.name} before HELLO")
        lines = self._reader.read(first.length).decode(errors="replace").split("\n")
        self._memory = shared_memory.accept(dict(line.partition("=")[::2] for line in lines))
        self._writer.send(
            Kind.HELLO, 0, [b"version=1\n", self._memory.answer if self._memory else b""]
        )

    def _receive(self, header: Header) -> None:
        kind, stream, length = header
        call = self._calls.get(stream)
        if kind in (Kind.MESSAGE, Kind.DATA) and not (call and call[1].can_take(length)):
            self._reader.skip(length)
            if call:
                call[1].on_too_large(length)
            return
        body = self._reader.read(length)
        match kind:
            case Kind.HELLO:
                raise FrameError("sent a second HELLO")
            case Kind.OPEN:
                self._open(stream)
            case Kind.RESET:
                self._reset(stream)
            case Kind.MANAGE:
                self._worker.begin_call(header)
                self._writer.send(Kind.MANAGE, stream, [self._worker.manage(body) or b""])
                self._worker.end_call(header)
            case Kind.FREE:
                self._shared().on_free(*NUMBER.unpack(body))
            case Kind.SHARED:
                data = self._shared().get(*OFFSET_AND_SIZE.unpack(body))
                if call:
                    call[1].on_data(data)
            case _ if call:
                _deliver(kind, body, *call)

    def _open(self, stream: int) -> None:
        self._worker.begin_call(stream)
        link = FrameLink(stream, self._writer, self._memory, lambda: self._forget(stream))
        session = self._worker.open(link)
        # A session that was refused has ended already.
        if not session.is_stopped():
            self._calls[stream] = (link, session)

    def _reset(self, stream: int) -> None:
        if call := self._calls.get(stream):
            call[1].on_dropped()
            self._forget(stream)

    def _forget(self, stream: int) -> None:
        self._calls.pop(stream, None)
        self._worker.end_call(stream)

    def _take_freed(self) -> Sequence[int]:
        return self._memory.take_freed() if self._memory else ()

    def _shared(self) -> shared_memory.SharedMemory:
        if self._memory is None:
            raise FrameError("used shared memory that was not agreed")
        return self._memory


def _deliver(kind: Kind, body: bytes, link: FrameLink, session: Session) -> None:
    if kind is Kind.MESSAGE:
        session.on_request(body)
    elif kind is Kind.DATA:
        session.on_data(memoryview(body))
    elif kind is Kind.CREDIT:
        link.add_credit(*NUMBER.unpack(body))
        session.on_writable()
    else:
        session.on_half_close()
