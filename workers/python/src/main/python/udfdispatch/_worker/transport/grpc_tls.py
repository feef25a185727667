"""The PEM files of a worker that serves with mutual TLS."""

from pathlib import Path
from typing import NamedTuple

from udfdispatch._worker.failures import UsageError


class TlsFiles(NamedTuple):
    certificate: str
    key: str
    client_ca: str
    """The authorities whose certificates let a caller in."""

    def read(self) -> tuple[bytes, bytes, bytes]:
        """What the files hold, checked here because gRPC does not say what is wrong with them."""
        # Imported late, since only a worker with TLS needs it.
        import ssl

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        for flag, path in (("--certificate", self.certificate), ("--client-ca", self.client_ca)):
            try:
                context.load_verify_locations(path)
            except OSError:
                raise UsageError(f"{flag} must name a readable PEM file of certificates") from None
        try:
            # With no password, OpenSSL would ask the terminal for one.
            context.load_cert_chain(self.certificate, self.key, password="")
            certificate, key, client_ca = (Path(path).read_bytes() for path in self)
        except OSError as error:
            if getattr(error, "reason", "") in ("KEY_VALUES_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
                raise UsageError("--key is not the key of --certificate") from None
            raise UsageError("--key must name a readable, unencrypted PEM key") from None
        return certificate, key, client_ca
