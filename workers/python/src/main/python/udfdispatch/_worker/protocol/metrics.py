"""The counts that a terminator carries."""

import operator
import threading
from typing import Literal

_MAX_NAMES = 1000
_MAX_NAME_LENGTH = 256
_TOTALS = range(-(1 << 63), 1 << 63)
_STANDARD = ("batches_in", "rows_in", "batches_out", "rows_out")


class Metrics:
    """Safe for any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts = dict.fromkeys(_STANDARD, 0)

    def count(self, name: str, amount: int) -> None:
        amount = operator.index(amount)
        if len(name.encode()) > _MAX_NAME_LENGTH:
            raise ValueError(f"A metric's name has at most {_MAX_NAME_LENGTH} bytes")
        with self._lock:
            if name not in self._counts and len(self._counts) >= _MAX_NAMES + len(_STANDARD):
                raise ValueError(f"A function has at most {_MAX_NAMES} metrics")
            total = self._counts.get(name, 0) + amount
            if total not in _TOTALS:
                raise OverflowError(f'The metric "{name}" would not fit 64 bits')
            self._counts[name] = total

    def count_batch(self, direction: Literal["in", "out"], rows: int) -> None:
        with self._lock:
            self._counts["batches_" + direction] += 1
            self._counts["rows_" + direction] += rows

    def own(self) -> dict[str, int]:
        """What the function has counted."""
        with self._lock:
            return {name: count for name, count in self._counts.items() if name not in _STANDARD}

    def snapshot(self) -> dict[str, str]:
        with self._lock:
            return {name: str(count) for name, count in self._counts.items()}
