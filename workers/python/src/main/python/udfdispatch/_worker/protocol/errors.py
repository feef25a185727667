"""Errors in the protocol's terms, which say whose problem they are."""

from udfdispatch._worker.protocol.messages import pb

# An error must fit the 4 MiB that a stock gRPC client accepts.
_MAX_CHARACTERS = 100_000


def protocol(message: str) -> pb.ExecutionError:
    """The engine broke a rule."""
    return pb.ExecutionError(protocol=pb.ProtocolError(message=sendable(message)))


def worker(message: str, traceback: str = "") -> pb.ExecutionError:
    """The worker cannot go on with this session."""
    error = pb.WorkerError(message=sendable(message), traceback=sendable(traceback) or None)
    return pb.ExecutionError(worker=error)


def user(error_class: str, message: str, traceback: str = "") -> pb.ExecutionError:
    """The function is at fault."""
    error = pb.UserError(
        error_class=sendable(error_class),
        message=sendable(message),
        traceback=sendable(traceback) or None,
    )
    return pb.ExecutionError(user=error)


def sendable(text: str) -> str:
    if len(text) > _MAX_CHARACTERS:
        half = _MAX_CHARACTERS // 2
        text = f"{text[:half]}\n[{len(text) - 2 * half} characters left out]\n{text[-half:]}"
    # Python's strings may hold lone surrogates, and protobuf's may not.
    return text.encode(errors="backslashreplace").decode()
