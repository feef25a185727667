"""The command line of a worker that an operator starts.

A worker runs the code that it is sent, so every caller must be authenticated.
"""

import contextlib
import ipaddress
import re
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from udfdispatch._worker.failures import UsageError
from udfdispatch._worker.launch import options
from udfdispatch._worker.transport.grpc_tls import TlsFiles

LISTEN = "--listen"

_TLS_FLAGS = ("--certificate", "--key", "--client-ca")
FLAGS = (LISTEN, *_TLS_FLAGS, "--token-file", "--grace-seconds")
_TLS = "--certificate, --key and --client-ca"
_UNIX = "unix:"
# Less than the 30 s that Kubernetes gives a container.
_GRACE_SECONDS = "20"


class ServingOptions(NamedTuple):
    listen: str
    """The address as it was written."""
    address: tuple[str, int] | str
    """An IP address and a port, or the path of a Unix socket."""
    tls: TlsFiles | None
    token: str
    """Empty if a caller's certificate will do."""
    grace_seconds: int


def parse(arguments: Sequence[str]) -> ServingOptions:
    values = options.flags(FLAGS, arguments)
    listen = values[LISTEN]
    address = _address(listen)
    tls = _tls([values[flag] for flag in _TLS_FLAGS if flag in values])
    token_file = values.get("--token-file")
    if not tls:
        if isinstance(address, tuple) and not ipaddress.ip_address(address[0]).is_loopback:
            raise UsageError(
                f"{listen} is not a loopback address, so it needs mutual TLS: give {_TLS}"
            )
        if not token_file:
            raise UsageError(f"callers must prove who they are: give --token-file, or {_TLS}")
    grace = values.get("--grace-seconds", _GRACE_SECONDS)
    if not re.fullmatch("[0-9]{1,6}", grace):
        raise UsageError(f"--grace-seconds must be from 0 to 999999, not {grace}")
    token = _token(token_file) if token_file else ""
    return ServingOptions(listen, address, tls, token, int(grace))


def _address(listen: str) -> tuple[str, int] | str:
    if listen.startswith(_UNIX + "/"):
        path = listen.removeprefix(_UNIX)
        options.check_socket_path(path)
        return path
    parts = re.fullmatch(r"(?:\[([^]]+)]|([^][:]+)):([0-9]{1,5})", listen)
    if not parts or int(parts[3]) > 65_535:
        raise UsageError(f"{LISTEN} must be HOST:PORT, [IPV6]:PORT or unix:/PATH, not {listen}")
    host = parts[1] or parts[2]
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise UsageError(f"the name {host} is unknown") from None
    # IPv4 if the name has it, as in the Java worker.
    chosen = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return str(chosen[4][0]), int(parts[3])


def _tls(paths: Sequence[str]) -> TlsFiles | None:
    if not paths:
        return None
    if len(paths) < len(_TLS_FLAGS):
        raise UsageError(f"mutual TLS needs all of {_TLS}")
    return TlsFiles(*paths)


def _token(path: str) -> str:
    with contextlib.suppress(OSError):
        token = Path(path).read_bytes().strip()
        if re.fullmatch(b"[!-~]+", token):
            return token.decode()
    raise UsageError("--token-file must name a readable file that holds one word in ASCII")
