"""Prepares the process to run users' code, and ends it whatever that code has left running."""

import atexit
import contextlib
import ctypes
import faulthandler
import io
import multiprocessing
import os
import select
import signal
import sys
import threading
from collections.abc import Callable
from typing import BinaryIO, NoReturn

from udfdispatch._worker.cleanup import children, memory

_EXIT_HANDLER_SECONDS = 2
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_UNBUFFERED = 2  # _IONBF
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_KEPT_FREE_BYTES = 32 << 20


def prepare() -> None:
    # A handler written in Python would have to wait for a function that holds the interpreter.
    _on_stop_signals(signal.SIG_DFL)

    # Threads inherit this, and so leave the signal to the one that waits for it. Some systems drop
    # a blocked signal that has no handler.
    signal.signal(signal.SIGURG, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGURG])

    # A signal or a crash flushes nothing, and the last output matters most.
    sys.stdout = _unbuffered(1)
    sys.stderr = _unbuffered(2)
    with contextlib.suppress(OSError, ValueError):
        libc = ctypes.CDLL(None)
        name = "__stdoutp" if sys.platform == "darwin" else "stdout"
        libc.setvbuf(ctypes.c_void_p.in_dll(libc, name), None, _UNBUFFERED, ctypes.c_size_t(0))

    # On Linux a function's children fork, whatever the version of Python, and so share its loaded
    # data. After set_start_method, the function's own call of that would fail.
    if sys.platform == "linux":
        vars(multiprocessing.context._default_context).update(
            _default_context=multiprocessing.get_context("fork")
        )

    # Engines show the last lines of output, so only the thread that crashed is printed.
    brief = {"c_stack": False} if sys.version_info >= (3, 14) else {}
    faulthandler.enable(file=2, all_threads=False, **brief)


def catch_stop_signals() -> Callable[[float], bool]:
    """Returns a function that waits some seconds for SIGTERM or SIGINT, and says whether one came.

    After that, a second signal ends the process.
    """
    reading, writing = os.pipe()
    os.set_blocking(writing, False)

    # A handler has to wait for the main thread, which may be in a function's native code. The
    # wakeup descriptor is written at once, but asyncio may replace it. So both are used.
    signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
    _on_stop_signals(lambda number, _: os.write(writing, bytes([number])))

    def in_child() -> None:
        # A function's multiprocessing.Pool ends its children with SIGTERM.
        _on_stop_signals(signal.SIG_DFL)
        signal.set_wakeup_fd(-1)

    def wait(seconds: float) -> bool:
        numbers = os.read(reading, 4096) if select.select([reading], [], [], seconds)[0] else b""
        if not any(number in numbers for number in _STOP_SIGNALS):
            return False
        for number in _STOP_SIGNALS:
            # Python's own call works only on the main thread.
            ctypes.CDLL(None).signal(number, ctypes.c_void_p(signal.SIG_DFL))
        return True

    os.register_at_fork(after_in_child=in_child)
    return wait


def _on_stop_signals(handler: Callable[..., object] | signal.Handlers) -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, handler)


def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves stdin and stdout to where no function, native code or child reads or prints."""
    reading, writing = os.dup(0), os.dup(1)
    _redirect_to_null(0)
    os.dup2(2, 1)
    # A forked child would otherwise keep the pipes open after the worker's death.
    os.register_at_fork(after_in_child=lambda: _redirect_to_null(reading, writing))
    return open(reading, "rb"), open(writing, "wb")


def _redirect_to_null(*descriptors: int) -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(nothing, descriptor)
    os.close(nothing)


def set_grpc_defaults() -> None:
    """Must precede the import of grpc."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # Its fork handlers are for clients. In a server they only delay a function's subprocess.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")


def keep_freed_memory() -> None:
    """grpcio frees megabytes at a time, which glibc would hand back and fault in again."""
    is_tuned = any(name.startswith(("MALLOC_", "GLIBC_TUNABLES")) for name in os.environ)
    if sys.platform == "linux" and not is_tuned:
        # Not every C library has it.
        with contextlib.suppress(OSError, AttributeError):
            for threshold in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
                ctypes.CDLL(None).mallopt(threshold, _KEPT_FREE_BYTES)


def end(status: int) -> NoReturn:
    _finish_briefly()
    os._exit(status)


def restart(arguments: list[str]) -> NoReturn:
    """Becomes a new worker with these flags. The process id stays."""
    _finish_briefly()
    children.kill_known()
    launcher = sys.orig_argv[: len(sys.orig_argv) - len(arguments)]
    os.execv(sys.executable, [sys.executable, *launcher[1:], *arguments])


def _finish_briefly() -> None:
    """Gives exit handlers a moment. A normal exit would also wait for every function's threads."""
    finishing = threading.Thread(target=_finish, name="udf-exit", daemon=True)
    finishing.start()
    finishing.join(_EXIT_HANDLER_SECONDS)


def _finish() -> None:
    atexit._run_exitfuncs()
    memory.flush_all_files()


def _unbuffered(descriptor: int) -> io.TextIOWrapper:
    raw = io.FileIO(descriptor, "w", closefd=False)
    return io.TextIOWrapper(raw, encoding="utf-8", errors="backslashreplace", write_through=True)
