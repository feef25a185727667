"""One Execute call's responses, on their way to the thread that gRPC gives the call."""

import threading
from collections.abc import Callable, Iterator, Sequence

from udfdispatch._worker.protocol import framing
from udfdispatch._worker.protocol.message_queue import MessageQueue

_OUTPUT_BYTES = 4 << 20


class GrpcLink:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._outbox = MessageQueue[bytes](_OUTPUT_BYTES)
        self._closed = False

    def is_writable(self) -> bool:
        with self._changed:
            return self._outbox.has_room()

    def send(self, response: bytes) -> None:
        with self._changed:
            self._outbox.add(response)
            self._changed.notify()

    def send_data(self, pieces: Sequence[memoryview]) -> None:
        self.send(framing.data_response(pieces))

    def on_consumed(self, size: int) -> None:
        """HTTP/2 does its own accounting."""

    def close(self, terminator: bytes) -> None:
        with self._changed:
            self._closed = True
            self.send(terminator)

    def drop(self) -> None:
        with self._changed:
            self._outbox.discard()
            self._closed = True
            self._changed.notify()

    def responses(self, on_writable: Callable[[], None]) -> Iterator[bytes]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._outbox or self._closed)
                was_full = not self._outbox.has_room()
                response = self._outbox.poll()
            if response is None:
                return
            if was_full:
                on_writable()
            yield response
