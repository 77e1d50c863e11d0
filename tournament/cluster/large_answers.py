"""Large answers stay on their worker's node until the driver has room for them.

Ray would fetch them all at once, and so fill the memory of a driver that has fallen behind.
"""

from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

LARGE_BYTES = 90_000  # Ray sends up to 100 kB with the reply itself, and so in order.
FETCHES_AT_A_TIME = 16

Sender = TypeVar("Sender", bound=Hashable)


def held_back(answer: bytes) -> object:
    """In a worker: the answer, or Ray's reference to it if it is large."""
    import ray

    return ray.put(answer) if len(answer) > LARGE_BYTES else answer


class Answers(Generic[Sender]):
    """Gives each worker's answers to `read` in order, and has `fetch` ask for a few at a time."""

    def __init__(
        self, fetch: Callable[[Sender, Any], None], read: Callable[[Sender, bytes], None]
    ) -> None:
        self._fetch, self._read = fetch, read
        self._unread: dict[Sender, deque[object]] = {}  # Each starts with a reference.
        self._line: deque[Sender] = deque()
        self._fetching: set[Sender] = set()

    def add(self, sender: Sender, answer: object) -> None:
        """Take what `held_back` gave."""
        if sender in self._unread:
            self._unread[sender].append(answer)
        elif isinstance(answer, bytes):
            self._read(sender, answer)
        else:
            self._unread[sender] = deque([answer])
            self._line.append(sender)
            self._fetch_more()

    def add_fetched(self, sender: Sender, answer: bytes) -> None:
        unread = self._unread[sender]
        unread[0] = answer
        self.forget(sender)
        for each in unread:
            self.add(sender, each)

    def forget(self, sender: Sender) -> None:
        self._unread.pop(sender, None)
        self._fetching.discard(sender)
        self._fetch_more()

    def _fetch_more(self) -> None:
        while self._line and len(self._fetching) < FETCHES_AT_A_TIME:
            if (sender := self._line.popleft()) in self._unread:
                self._fetching.add(sender)
                self._fetch(sender, self._unread[sender][0])
