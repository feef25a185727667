"""The functions that are in the worker, some of which stay from one session to the next."""

import atexit
import contextlib
import hashlib
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from udfdispatch._context import Context
from udfdispatch._worker.cleanup import resources
from udfdispatch._worker.cleanup.lifetime import Lifetime
from udfdispatch._worker.failures import SessionStopped
from udfdispatch._worker.load.payload import FILE_KEY
from udfdispatch._worker.load.source_files import SourceFiles
from udfdispatch._worker.protocol.exchange import Exchange
from udfdispatch._worker.protocol.messages import pb
from udfdispatch._worker.run.loaded import Loaded
from udfdispatch._worker.run.reports import report

_MOST_KEPT = 4
_POLL_SECONDS = 0.01


class Key(NamedTuple):
    """Sessions with equal keys may share one function."""

    file: str
    name: str
    digest: bytes
    parameters: frozenset[tuple[str, str]]

    @classmethod
    def of(cls, init: pb.Init, payload: bytearray, parameters: Mapping[str, str]) -> "Key":
        file = init.session_conf.get(FILE_KEY, "")
        digest = hashlib.sha256(payload).digest()
        return cls(file, init.udf.name, digest, frozenset(parameters.items()))

    def replaces(self, other: "Key") -> bool:
        """Whether this is another version of the other's file."""
        return bool(self.file) and self.file == other.file and self.digest != other.digest


class Resident:
    """One function, from its loading to its end."""

    def __init__(self, key: Key, is_stopped: Callable[[], bool]) -> None:
        self.key = key
        self.lifetime = Lifetime(key.file, is_stopped)
        self.loaded: Loaded | None = None
        self.first_context: Context | None = None
        """What the module's code and the constructor got, and may have kept."""
        self.sources = SourceFiles()
        self.sessions = 1
        self.was_kept = False

    def end(self, exchange: Exchange | None) -> pb.ExecutionError | None:
        """Returns what its clean-up raised."""
        error = None
        try:
            error = self.lifetime.run(self._close)
        finally:
            try:
                self.lifetime.end(exchange.is_stopped if exchange else lambda: True)
            except OSError as unwritten:
                error = error or report(unwritten)
            if exchange and self.lifetime.reason_to_retire:
                exchange.retire(self.lifetime.reason_to_retire)
        return error

    def _close(self) -> pb.ExecutionError | None:
        loaded, self.loaded = self.loaded, None
        try:
            if loaded:
                loaded.close()
        except BaseException as error:
            return report(error)
        return None


class Residents:
    """Thread-safe. A function's own `close` runs under the lock, so that none begins beside it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[Key, Resident] = {}
        """The least recently used first."""
        self._loading: dict[Key, Resident] = {}

    def enter(self, key: Key, exchange: Exchange, *, takes_any: bool) -> Resident:
        """The kept function, or else a new one that the caller loads. Raises SessionStopped.

        Without `takes_any` only a class is shared, since a plain function expects a fresh start.
        """
        while True:
            with self._locked(exchange):
                if key not in self._loading:
                    return self._enter(key, exchange, takes_any=takes_any)
            time.sleep(_POLL_SECONDS)

    def stop_loading(self, resident: Resident) -> None:
        """Lets the sessions go on that wait to see whether they can share it."""
        if self._loading.get(resident.key) is resident:
            del self._loading[resident.key]

    def keep(self, resident: Resident) -> None:
        with self._lock:
            resident.was_kept = True
            resident.sources.add(resident.lifetime.own_files())
            self._kept[resident.key] = resident
            self.stop_loading(resident)
        # Exit handlers run newest first, so this comes before those of the function's libraries.
        with resources.owned_by_worker():
            atexit.unregister(self._end_all)
            atexit.register(self._end_all)

    def leave(
        self, resident: Resident, exchange: Exchange, *, stays: bool
    ) -> pb.ExecutionError | None:
        """Returns what the function's clean-up raised, if it ends now."""
        if not resident.was_kept:
            try:
                return resident.end(exchange)
            finally:
                self.stop_loading(resident)
        with self._lock:
            resident.sessions -= 1
            if not stays and self._kept.get(resident.key) is resident:
                del self._kept[resident.key]
            if resident.sessions == 0 and self._kept.get(resident.key) is not resident:
                return resident.end(exchange)
            resident.sources.add(resident.lifetime.own_files())
            resident.lifetime.leave_thread()
            for oldest in self._idle()[: max(0, len(self._kept) - _MOST_KEPT)]:
                self._drop(oldest, exchange)
        return None

    def _enter(self, key: Key, exchange: Exchange, *, takes_any: bool) -> Resident:
        for other in list(self._kept.values()):
            is_shared = takes_any or (other.loaded is not None and other.loaded.is_class)
            is_outdated = other.key == key and (not is_shared or other.sources.have_changed())
            if (is_outdated or key.replaces(other.key)) and other.key in self._kept:
                self._drop(other, exchange)
        self._set_aside_others(key, exchange)
        if (resident := self._kept.get(key)) is None:
            resident = self._loading[key] = Resident(key, exchange.is_stopped)
            return resident
        resident.lifetime.resume(exchange.is_stopped)
        resident.sources.begin_session()
        resident.sessions += 1
        self._kept[key] = self._kept.pop(key)
        return resident

    def _set_aside_others(self, key: Key, exchange: Exchange | None) -> None:
        """No function may see the modules or the settings of another that is only kept."""
        for other in self._idle():
            if other.key != key and not other.lifetime.suspend():
                del self._kept[other.key]
                _print(other.end(exchange))

    def _drop(self, resident: Resident, exchange: Exchange | None) -> None:
        """One that is in use ends with its last session."""
        if self._kept.pop(resident.key, None) and resident.sessions == 0:
            self._set_aside_others(resident.key, exchange)
            resident.lifetime.resume(lambda: False, is_ending=True)
            _print(resident.end(exchange))

    def _idle(self) -> list[Resident]:
        return [resident for resident in self._kept.values() if resident.sessions == 0]

    def _end_all(self) -> None:
        with self._lock:
            for resident in reversed(self._idle()):
                self._drop(resident, None)

    @contextlib.contextmanager
    def _locked(self, exchange: Exchange) -> Iterator[None]:
        while not exchange.is_stopped():
            if self._lock.acquire(timeout=_POLL_SECONDS):
                try:
                    yield
                finally:
                    self._lock.release()
                return
        raise SessionStopped


def _print(error: pb.ExecutionError | None) -> None:
    """No session is left that could report it."""
    if error is not None:
        details = error.user.traceback or error.user.message
        print(f"udf-worker: closing a kept function failed:\n{details}", file=sys.stderr)
