"""Serves a worker that an operator has started, to any number of hosts."""

import os
import socket
import stat
import threading
from collections.abc import Callable

import grpc

from udfdispatch._worker.failures import UsageError
from udfdispatch._worker.protocol.worker import Worker
from udfdispatch._worker.transport.grpc_server import add_port, checked_host, socket_address
from udfdispatch._worker.transport.grpc_service import WorkerService
from udfdispatch._worker.transport.grpc_tls import TlsFiles

# The sessions of a host that has vanished would otherwise stay for hours.
_KEEP_ALIVE = (("grpc.keepalive_time_ms", 60_000), ("grpc.keepalive_timeout_ms", 30_000))
_NO_LIMIT_SECONDS = 365 * 24 * 3600


class StandingServer:
    """Listens from the moment it is made. Raises OSError or UsageError if it cannot."""

    def __init__(
        self,
        worker: Worker,
        address: tuple[str, int] | str,
        tls: TlsFiles | None,
        token: str,
        warn: Callable[[str], None],
    ) -> None:
        self._stopped: threading.Event | None = None
        credentials = _CertificateReloader(tls, warn).credentials() if tls else None
        self._server = WorkerService(worker, token, obeys_shutdown=False).server(_KEEP_ALIVE)
        if isinstance(address, str):
            _remove_stale_socket(address)
            add_port(self._server, socket_address(address), credentials)
            self.address = "unix:" + address
        else:
            ip, port = address
            host = checked_host(ip, port)
            bound_port = add_port(self._server, f"{host}:{port}", credentials)
            self.address = f"{host}:{bound_port}"
        self._server.start()

    def stop_listening(self) -> None:
        """A session that has just begun may take as long as it needs."""
        self._stopped = self._stopped or self._server.stop(_NO_LIMIT_SECONDS)

    def has_stopped(self) -> bool:
        return self._stopped is not None and self._stopped.is_set()

    def stop(self, grace_seconds: int) -> None:
        """Sends new sessions elsewhere at once, and waits for the open ones.

        Those that outlast the grace lose their connection as the process ends, which tells their
        hosts that a retry can help. So gRPC is given longer than that before it cancels them.
        """
        self._server.stop(grace_seconds + 60).wait(grace_seconds)


class _CertificateReloader:
    """Reads the files before each handshake. If they are invalid, it keeps the earlier ones."""

    def __init__(self, files: TlsFiles, warn: Callable[[str], None]) -> None:
        self._files = files
        self._warn = warn
        self._in_use = files.read()
        self._last_warning = ""

    def credentials(self) -> grpc.ServerCredentials:
        return grpc.dynamic_ssl_server_credentials(
            self._configuration(), self._reload, require_client_authentication=True
        )

    def _configuration(self) -> grpc.ServerCertificateConfiguration:
        certificate, key, client_ca = self._in_use
        return grpc.ssl_server_certificate_configuration([(key, certificate)], client_ca)

    def _reload(self) -> grpc.ServerCertificateConfiguration | None:
        try:
            latest = self._files.read()
        except UsageError as error:
            if str(error) != self._last_warning:
                self._last_warning = str(error)
                self._warn(f"keeping the earlier certificates: {error}")
            return None
        self._last_warning = ""
        if latest == self._in_use:
            return None
        self._in_use = latest
        return self._configuration()


def _remove_stale_socket(path: str) -> None:
    """Removes a socket that nobody listens on. gRPC would also replace one that is in use."""
    if not os.path.lexists(path):
        return
    if stat.S_ISSOCK(os.lstat(path).st_mode):
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(1)
            try:
                probe.connect(path)
            except ConnectionRefusedError:
                os.unlink(path)
                return
    raise OSError("the path is in use")
