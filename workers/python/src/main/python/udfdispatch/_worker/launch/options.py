"""The worker's command line."""

import os
import sys
from collections.abc import Sequence

from udfdispatch._worker.failures import UsageError

STDIO = "stdio"

VERIFY = "--verify"
FLAGS = ("--id", "--connection")


def parse(arguments: Sequence[str]) -> int | str:
    """Returns STDIO, a TCP port, or the path of a Unix socket that does not exist yet."""
    values = flags(FLAGS, arguments)
    for flag in FLAGS:
        if flag not in values:
            raise _wrong(f"{flag} is missing")
    return _endpoint(values["--connection"])


def flags(known: Sequence[str], arguments: Sequence[str]) -> dict[str, str]:
    """Reads flags that each have one value."""
    values: dict[str, str] = {}
    for flag, value in zip(arguments[::2], [*arguments[1::2], ""], strict=False):
        if flag not in known:
            raise _wrong(f"unknown flag {flag}")
        if not value or value in known:
            raise _wrong(f"{flag} needs a value")
        if flag in values:
            raise _wrong(f"{flag} is given twice")
        values[flag] = value
    return values


def check_socket_path(path: str) -> None:
    limit = 107 if sys.platform == "linux" else 103
    size = len(os.fsencode(path))
    if size > limit:
        raise UsageError(
            f"the socket path has {size} bytes, and the limit is {limit}: choose a shorter one"
        )
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise UsageError(f"the folder of {path} does not exist: create it")


def _endpoint(connection: str) -> int | str:
    if connection == STDIO:
        return STDIO
    if connection.isascii() and connection.isdigit():
        if len(connection) > 5 or not 1 <= int(connection) <= 65_535:
            raise UsageError(f"port {connection} is not between 1 and 65535")
        return int(connection)
    check_socket_path(connection)
    # gRPC would replace a socket that another worker is listening on.
    if os.path.lexists(connection):
        raise UsageError(f"{connection} exists already: remove it, or choose another path")
    return connection


def _wrong(problem: str) -> UsageError:
    return UsageError(
        f"{problem}; usage: udf_worker.py --id ID --connection SOCKET_PATH|PORT|stdio,"
        " or --listen HOST:PORT|unix:PATH [--certificate FILE --key FILE --client-ca FILE]"
        " [--token-file FILE] [--grace-seconds N], or --verify [MODULE...]"
    )
