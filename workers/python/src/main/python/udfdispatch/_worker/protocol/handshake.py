"""Checks an Init and assembles its payload."""

import zlib

from udfdispatch._worker.protocol import limits
from udfdispatch._worker.protocol.messages import ARROW_FORMAT, pb

_PROTOCOL_VERSION = 1
_MAX_PAYLOAD_BYTES = 1 << 30


class Handshake:
    """A refusal must wait for the last chunk. Until then it is kept, and bytes are dropped."""

    def __init__(self, init: pb.Init) -> None:
        self.init = init
        self.payload = bytearray()
        self._problem: str | None = None
        try:
            self.max_data_bytes = limits.of_session(init.session_conf)
        except ValueError as error:
            self.max_data_bytes = limits.DEFAULT_BYTES
            self._refuse(str(error))
        if init.HasField("protocol_version") and init.protocol_version != _PROTOCOL_VERSION:
            self._refuse(
                f"Protocol version {init.protocol_version} is not supported."
                f" This worker speaks version {_PROTOCOL_VERSION}."
            )
        elif init.data_format != ARROW_FORMAT:
            self._refuse(
                f"Data format {init.data_format} is not supported. Set Init.data_format to ARROW."
            )
        elif not init.udf.format:
            self._refuse("Init.udf has no payload format. Use python-source or python-cloudpickle.")
        self._check_limit(init.udf.payload_size)
        self._append(init.udf.payload)
        if len(self.payload) > (limit := max(self.max_data_bytes, limits.DEFAULT_BYTES)):
            advice = "Send it in chunks"
            self._refuse(f"A payload of {len(self.payload)} bytes {limits.exceeds(limit, advice)}")

    def add(self, chunk: pb.PayloadChunk) -> None:
        data = chunk.data
        if not data:
            self._refuse("A PayloadChunk has no data")
        self._append(data)

    def verify(self) -> str | None:
        """Once the payload is complete: why the session must be refused, if it must."""
        udf = self.init.udf
        if udf.HasField("payload_size") and udf.payload_size != len(self.payload):
            self._refuse(
                f"The payload has {len(self.payload)} bytes,"
                f" but payload_size says {udf.payload_size}"
            )
        if udf.HasField("payload_crc32") and (crc := zlib.crc32(self.payload)) != udf.payload_crc32:
            self._refuse(
                f"The payload's CRC32 is {crc:08x}, but payload_crc32 says {udf.payload_crc32:08x}"
            )
        return self._problem

    def _append(self, data: bytes) -> None:
        self._check_limit(len(self.payload) + len(data))
        if self._problem is None:
            self.payload += data

    def _check_limit(self, size: int) -> None:
        if size > _MAX_PAYLOAD_BYTES:
            self._refuse(
                f"A payload of {size} bytes or more exceeds the Python worker's limit of 1 GiB"
            )

    def _refuse(self, problem: str) -> None:
        if self._problem is None:
            self._problem = problem
            self.payload.clear()
