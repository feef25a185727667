"""How large a data message may be."""

from collections.abc import Mapping

DEFAULT_BYTES = 128 << 20
LARGEST_BYTES = 1 << 30
# Room for an Init around an inline payload.
ENVELOPE_BYTES = 1 << 20

_KEY = "udfdispatch.max-message-bytes"


def of_session(conf: Mapping[str, str]) -> int:
    """The engine's own limit, if it names one. Raises ValueError."""
    text = conf.get(_KEY, str(DEFAULT_BYTES))
    if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) > 0):
        raise ValueError(f"The session_conf entry {_KEY} must be a positive number of bytes")
    return min(int(text), LARGEST_BYTES)


def exceeds(limit: int, advice: str) -> str:
    """The rest of a sentence about something that is too large."""
    size = f"{limit >> 20} MiB" if limit % (1 << 20) == 0 else f"{limit} bytes"
    if limit == LARGEST_BYTES:
        return f"exceeds the Python worker's limit of 1 GiB. {advice}."
    return f"exceeds the Python worker's limit of {size}. {advice}, or raise maxMessageBytes."
