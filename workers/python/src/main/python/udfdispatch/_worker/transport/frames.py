"""The frame format, version 1."""

import contextlib
import enum
import struct
import threading
from collections.abc import Callable, Sequence
from typing import BinaryIO, NamedTuple

HEADER = struct.Struct("<III")
NUMBER = struct.Struct("<I")
OFFSET_AND_SIZE = struct.Struct("<II")

_SKIP_BYTES = 1 << 20


class Kind(enum.IntEnum):
    HELLO = 1
    OPEN = 2
    MESSAGE = 3
    DATA = 4
    CREDIT = 5
    END = 6
    RESET = 7
    MANAGE = 8
    SHARED = 9
    FREE = 10


_LENGTHS = {
    Kind.HELLO: range(4097),
    Kind.OPEN: range(1),
    Kind.MESSAGE: range(1 << 31),
    Kind.DATA: range(1 << 31),
    Kind.CREDIT: range(4, 5),
    Kind.END: range(1),
    Kind.RESET: range(1),
    Kind.MANAGE: range((1 << 20) + 1),
    Kind.SHARED: range(8, 9),
    Kind.FREE: range(4, 5),
}


class FrameError(Exception):
    """The host broke the format. The message says what it did."""


class Header(NamedTuple):
    kind: Kind
    stream: int
    length: int


class Reader:
    """For one thread. Raises FrameError."""

    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe = pipe

    def next(self) -> Header | None:
        """None if the input ends between frames."""
        header = self._pipe.read(HEADER.size)
        if not header:
            return None
        kind, stream, length = HEADER.unpack(header.ljust(HEADER.size, b"\xff"))
        if length not in _LENGTHS.get(kind, ()):
            raise FrameError(f"wrote {header!r} where a frame should begin")
        return Header(Kind(kind), stream, length)

    def read(self, length: int) -> bytes:
        body = self._pipe.read(length)
        if len(body) < length:
            raise FrameError("ended inside a frame")
        return body

    def skip(self, length: int) -> None:
        for left in range(length, 0, -_SKIP_BYTES):
            self.read(min(left, _SKIP_BYTES))


class Writer:
    """Writes on the calling thread, since the host always reads. Thread-safe."""

    def __init__(self, pipe: BinaryIO, take_freed: Callable[[], Sequence[int]]) -> None:
        """`take_freed` gives the offsets in shared memory that the host may use again."""
        self._pipe = pipe
        self._take_freed = take_freed
        self._lock = threading.Lock()

    def send(
        self, kind: Kind, stream: int, body: Sequence[bytes | memoryview], *, flush: bool = True
    ) -> None:
        """Sends any FREE frames first. Without `flush`, the frame may wait for the next one."""
        freed = self._take_freed()
        # Once the host has gone, the end of stdin ends the worker.
        with self._lock, contextlib.suppress(BrokenPipeError):
            for offset in freed:
                self._pipe.write(HEADER.pack(Kind.FREE, 0, NUMBER.size) + NUMBER.pack(offset))
            self._pipe.write(HEADER.pack(kind, stream, sum(map(len, body))))
            self._pipe.writelines(body)
            if flush:
                self._pipe.flush()
