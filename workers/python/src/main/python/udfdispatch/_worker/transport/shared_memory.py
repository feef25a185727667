"""The worker's view of the memory that the host has offered."""

import contextlib
import mmap
import os
import threading
import weakref
from collections import deque
from collections.abc import Mapping, Sequence

import pyarrow as pa

from udfdispatch._worker.transport.forked_readers import ForkedReaders
from udfdispatch._worker.transport.frames import FrameError

_ALIGNMENT = 64
# Growth takes at most this share of the free space. Others need the folder too.
_SHARE = 4

# A smaller batch is quicker in the pipe, where it needs no FREE.
_SMALLEST_SHARED = 16 << 10


def accept(offer: Mapping[str, str]) -> "SharedMemory | None":
    """Maps the memory that HELLO offers. None if there is none, or this process cannot open it."""
    try:
        path, size, key = (offer["memory." + name] for name in ("path", "size", "key"))
        if not os.path.isfile(path) or os.path.getsize(path) != int(size):
            return None
        with open(path, "r+b", buffering=0) as file:
            has_key = len(key) == 32 and file.read(32) == key.encode()
            growth = int(offer.get("memory.growth", "0"))
            return SharedMemory(file.fileno(), growth) if has_key else None
    except (KeyError, OSError, ValueError):
        return None


class SharedMemory:
    """Thread-safe.

    The room for growth is read and written as a file. Mapping it would take address space, of which
    a limit on memory may leave none.
    """

    def __init__(self, file: int, growth: int) -> None:
        memory = mmap.mmap(file, 0)
        self.answer = b"memory=yes\n" + b"memory.growth=yes\n" * (growth > 0)
        self._file = os.dup(file)
        self._hosts_growth = range(len(memory), len(memory) + growth)
        self._own_growth = range(len(memory) + growth, len(memory) + 2 * growth)
        self._written_to = self._own_growth.start
        self._copied: list[int] = []
        self._bytes = memoryview(memory)
        self._middle = len(memory) // 2
        self._lock = threading.Lock()
        self._output: dict[int, int] = {}
        self._input: dict[int, tuple[weakref.ref[memoryview], int, int]] = {}
        self._input_bytes = 0
        self._collected: deque[weakref.ref[memoryview]] = deque()
        self._forks = ForkedReaders(self._inputs_in_use)

    def get(self, offset: int, size: int) -> memoryview:
        """A view of a batch, valid while anything refers to it. A copy if too many are kept."""
        if offset in self._hosts_growth and offset + size <= self._hosts_growth.stop:
            return self._copy_out(offset, size)
        if size == 0 or offset % _ALIGNMENT or offset + size > self._middle:
            raise FrameError(f"named a batch of {size} bytes at the wild offset {offset}")
        view = self._bytes[offset : offset + size]
        # The callback is native. In Python code, a cancel's exception could be raised and lost.
        reference = weakref.ref(view, self._collected.append)
        with self._lock:
            too_many_kept = self._input_bytes > self._middle * 5 // 8
            self._input[id(reference)] = (reference, offset, size)
            self._input_bytes += size
        # A slice of the view would not keep the view alive. One of Arrow's buffer does.
        return memoryview(bytes(view)) if too_many_kept else memoryview(pa.py_buffer(view))

    def take_freed(self) -> list[int]:
        """The offsets of the input batches that nothing refers to any more."""
        with self._lock:
            offsets, self._copied = self._copied, []
            self._forks.collect()
            while self._collected:
                _, offset, size = self._input.pop(id(self._collected.popleft()))
                self._input_bytes -= size
                offsets.append(offset)
        return offsets

    def put(self, pieces: Sequence[memoryview], size: int) -> int | None:
        """Copies a batch in and returns its offset, unless it is to go through the pipe."""
        if size < _SMALLEST_SHARED:
            return None
        offset = self._allocate(size, range(self._middle, len(self._bytes)))
        if offset is None and size > self._middle // 2:
            return self._put_in_growth(pieces, size)
        if offset is not None:
            at = offset
            for piece in pieces:
                self._bytes[at : at + len(piece)] = piece.cast("B")
                at += len(piece)
        return offset

    def on_free(self, offset: int) -> None:
        with self._lock:
            if self._output.pop(offset, None) is None:
                raise FrameError(f"freed the offset {offset}, where it had no batch")

    def _copy_out(self, offset: int, size: int) -> memoryview:
        copy = memoryview(pa.allocate_buffer(size))
        if os.preadv(self._file, [copy], offset) != size:
            raise FrameError(f"named a batch of {size} bytes at {offset}, beyond the memory's end")
        with self._lock:
            self._copied.append(offset)
        return copy

    def _put_in_growth(self, pieces: Sequence[memoryview], size: int) -> int | None:
        if (offset := self._allocate(size, self._own_growth)) is None:
            return None
        with contextlib.suppress(OSError):
            folder = os.fstatvfs(self._file)
            if offset + size - self._written_to <= folder.f_bavail * folder.f_frsize // _SHARE:
                at = offset
                for piece in pieces:
                    at += os.pwrite(self._file, piece, at)
                self._written_to = max(self._written_to, at)
                if at == offset + size:
                    return offset
        self.on_free(offset)
        return None

    def _inputs_in_use(self) -> list[memoryview]:
        # With no lock, which a child that forks again may have inherited as held.
        views = (reference() for reference, _, _ in list(self._input.values()))
        return [view for view in views if view is not None]

    def _allocate(self, size: int, part: range) -> int | None:
        with self._lock:
            offset = part.start
            for start, end in sorted(room for room in self._output.items() if room[0] in part):
                if start - offset >= size:
                    break
                offset = -(-end // _ALIGNMENT) * _ALIGNMENT
            if offset + size > part.stop:
                return None
            self._output[offset] = offset + size
            return offset
