"""Serves a worker over gRPC, to the engine that started it."""

import errno
import os
import socket
from urllib.parse import quote

import grpc

from udfdispatch._worker.protocol.worker import Worker
from udfdispatch._worker.transport.grpc_service import WorkerService

_STOP_SECONDS = 0.5


class GrpcServer:
    """Listens from the moment it is made. Raises OSError if it cannot."""

    def __init__(self, worker: Worker, endpoint: int | str, token: str) -> None:
        self._server = WorkerService(worker, token, obeys_shutdown=True).server()
        for address in _addresses(endpoint):
            add_port(self._server, address)
        self._server.start()

    def stop(self) -> None:
        self._server.stop(_STOP_SECONDS).wait(2 * _STOP_SECONDS)


def _addresses(endpoint: int | str) -> list[str]:
    if isinstance(endpoint, str):
        return [socket_address(endpoint)]
    ipv4 = f"{checked_host('127.0.0.1', endpoint)}:{endpoint}"
    try:
        return [ipv4, f"{checked_host('::1', endpoint)}:{endpoint}"]
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise
        return [ipv4]


def checked_host(ip: str, port: int) -> str:
    """gRPC's form of the IP address. Tries a bind, since gRPC does not say why one fails."""
    family, host = (socket.AF_INET6, f"[{ip}]") if ":" in ip else (socket.AF_INET, ip)
    with socket.socket(family) as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind((ip, port))
    return host


def socket_address(path: str) -> str:
    """gRPC's name for a Unix socket. Raises OSError if the socket cannot be made."""
    if not os.access(os.path.dirname(path) or ".", os.W_OK | os.X_OK):
        raise OSError("its folder is not writable")
    return "unix:" + quote(os.fsencode(path))


def add_port(server: grpc.Server, address: str, tls: grpc.ServerCredentials | None = None) -> int:
    """Returns the port that was bound. Raises OSError."""
    try:
        port = server.add_secure_port(address, tls) if tls else server.add_insecure_port(address)
    except RuntimeError as error:
        raise OSError(f"gRPC cannot bind {address}") from error
    return int(port)
