"""What a function may ask about the session that runs it."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import NamedTuple, final


class SessionView(NamedTuple):
    """What the worker puts behind a Context."""

    timezone: str
    conf: Mapping[str, str]
    task_context: Mapping[str, str]
    parameters: bytes
    add_to_metric: Callable[[str, int], None]
    is_cancelled: Callable[[], bool]


@final
class Context:
    """One session. Get it from `context()`: the constructor is the worker's alone.

    Any thread may use it, and nothing here blocks. It can still be read once the session is over.
    Later releases may add members.
    """

    __slots__ = ("_session",)

    def __init__(self, _session: SessionView, /) -> None:
        self._session = _session

    @property
    def timezone(self) -> str:
        """As the engine wrote it, such as "Europe/Berlin" or "+08:00". "UTC" if it named none."""
        return self._session.timezone

    @property
    def conf(self) -> Mapping[str, str]:
        """The engine's settings for this session, read-only."""
        return self._session.conf

    @property
    def task_context(self) -> Mapping[str, str]:
        """What the engine says of the task, such as its partition, read-only."""
        return self._session.task_context

    @property
    def parameters(self) -> bytes:
        """The engine's opaque bytes, which are not those of `--param`. Empty if it sent none."""
        return self._session.parameters

    def count(self, name: str, amount: int = 1) -> None:
        """Adds to a metric that the engine gets when the session ends. A later call is lost.

        Raises ValueError for a name of over 256 bytes or for the 1,001st name, TypeError for an
        amount that is no integer, and OverflowError if the total would not fit 64 bits.
        """
        self._session.add_to_metric(name, amount)

    def is_cancelled(self) -> bool:
        """Whether results are no longer wanted: the session was cancelled, failed or is over.

        A cancel also raises a BaseException in the function's own thread, once that runs Python
        code. So only other threads need to ask, and code that catches everything.
        """
        return self._session.is_cancelled()


CURRENT: ContextVar[Context] = ContextVar("udfdispatch.context")


def rebind(kept: Context, session: SessionView) -> None:
    """A context that a kept function got while it was loaded stands for its latest session."""
    kept._session = session


def context() -> Context:
    """The session that the calling thread serves. Pass it on to any thread that you start.

    Raises RuntimeError anywhere but in a function that a worker runs, or in its module's code.
    """
    try:
        return CURRENT.get()
    except LookupError:
        raise RuntimeError("context() works only on the thread that runs a function") from None
