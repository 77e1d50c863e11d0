"""Telling from an exception that a bot's service has failed, and not the bot."""

import errno
import socket
from collections.abc import Iterator

_NO_ROUTE = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTDOWN, errno.EHOSTUNREACH)
# The classes of httpx, requests, aiohttp and the language models' clients, which we do not import.
_BROKEN_LINE = {
    *("TransportError", "ConnectionError", "Timeout", "ChunkedEncodingError", "IncompleteRead"),
    *("ClientConnectionError", "ClientPayloadError", "APIConnectionError"),
}
_REFUSING = (401, 402, 403, 429)  # A wrong key, no credit left, or too many requests.
_LONGEST_CHAIN = 20


class Unavailable(Exception):
    """Raise this in a bot whose service cannot answer now. The run waits, and asks again.

    `retry_after` is the least number of seconds to wait.
    """

    def __init__(self, message: str = "", retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = None if retry_after is None else float(retry_after)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(_LONGEST_CHAIN):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _status(error: BaseException) -> int:
    """The HTTP status that it carries, or 0."""
    for holder in (error, getattr(error, "response", None)):
        for name in ("status_code", "status", "code"):
            if isinstance(status := getattr(holder, name, None), int) and 400 <= status < 600:
                return status
    return 0


def is_refusal(error: BaseException) -> bool:
    """Whether the service will not answer for now, whatever the question."""
    return any(isinstance(e, Unavailable) or _status(e) in _REFUSING for e in _chain(error))


def is_outage(error: BaseException) -> bool:
    """Whether the service refused, broke or could not be reached."""
    return is_refusal(error) or any(
        isinstance(each, socket.gaierror | TimeoutError)
        or (isinstance(each, OSError) and each.errno in _NO_ROUTE)
        or not _BROKEN_LINE.isdisjoint(kind.__name__ for kind in type(each).__mro__)
        or _status(each) >= 500
        or _status(each) == 408
        for each in _chain(error)
    )
