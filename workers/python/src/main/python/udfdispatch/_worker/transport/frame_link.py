"""One stream's frames, and its credit."""

import threading
from collections.abc import Callable, Sequence

from udfdispatch._worker.transport.frames import NUMBER, OFFSET_AND_SIZE, Kind, Writer
from udfdispatch._worker.transport.shared_memory import SharedMemory

_WINDOW_BYTES = 4 << 20
_BYTES_PER_BATCH = 512
_RETURN_CREDIT_AT = 1 << 20


class FrameLink:
    def __init__(
        self, stream: int, writer: Writer, memory: SharedMemory | None, on_end: Callable[[], None]
    ) -> None:
        self._stream = stream
        self._writer = writer
        self._memory = memory
        self._on_end = on_end
        self._credit_lock = threading.Lock()
        self._credit = _WINDOW_BYTES
        self._credit_to_return = 0

    def add_credit(self, size: int) -> None:
        with self._credit_lock:
            self._credit += size

    def is_writable(self) -> bool:
        return self._credit > 0

    def send(self, response: bytes) -> None:
        self._writer.send(Kind.MESSAGE, self._stream, [response])

    def send_data(self, pieces: Sequence[memoryview]) -> None:
        size = sum(map(len, pieces))
        self.add_credit(-size - _BYTES_PER_BATCH)
        offset = self._memory.put(pieces, size) if self._memory else None
        if offset is None:
            self._writer.send(Kind.DATA, self._stream, pieces)
        else:
            self._writer.send(Kind.SHARED, self._stream, [OFFSET_AND_SIZE.pack(offset, size)])

    def on_consumed(self, size: int) -> None:
        self._credit_to_return += size + _BYTES_PER_BATCH
        if self._credit_to_return >= _RETURN_CREDIT_AT:
            self._writer.send(Kind.CREDIT, self._stream, [NUMBER.pack(self._credit_to_return)])
            self._credit_to_return = 0

    def close(self, terminator: bytes) -> None:
        self._writer.send(Kind.MESSAGE, self._stream, [terminator], flush=False)
        self._writer.send(Kind.END, self._stream, [])
        self._on_end()
