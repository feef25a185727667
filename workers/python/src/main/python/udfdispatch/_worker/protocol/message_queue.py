"""Messages that wait for another thread."""

from collections import deque
from typing import Generic, TypeVar

_Message = TypeVar("_Message", bytes, memoryview)

# Bounds the number of messages too, however small they are.
_BYTES_PER_MESSAGE = 512


class MessageQueue(Generic[_Message]):
    """Add only while it has room. It then exceeds its limit by one message at most. Has no lock."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._bytes = 0
        self._messages: deque[_Message] = deque()

    def __bool__(self) -> bool:
        return bool(self._messages)

    def has_room(self) -> bool:
        return self._bytes < self._max_bytes

    def add(self, message: _Message) -> None:
        self._messages.append(message)
        self._bytes += len(message) + _BYTES_PER_MESSAGE

    def poll(self) -> _Message | None:
        if not self._messages:
            return None
        message = self._messages.popleft()
        self._bytes -= len(message) + _BYTES_PER_MESSAGE
        return message

    def discard(self) -> None:
        self._messages.clear()
        self._bytes = 0
