"""What a function may ask about the session that runs it."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Context:
    """What the engine sent, and two ways to reach the session."""

    timezone: str
    conf: Mapping[str, str]
    task_context: Mapping[str, str]
    parameters: bytes
    count: Callable[[str, int], None]
    """Adds an amount to a metric, which is returned when the session ends."""
    is_cancelled: Callable[[], bool]


CURRENT: ContextVar[Context] = ContextVar("udfdispatch.context")


def context() -> Context:
    """The session of the calling thread. Pass it on to any thread that you start."""
    try:
        return CURRENT.get()
    except LookupError:
        raise RuntimeError("context() works only on the thread that runs a function") from None
