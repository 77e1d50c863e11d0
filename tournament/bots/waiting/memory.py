"""What a bot's object remembers, so that a new one can go on from the middle of a seating."""

import io
import pickle
from contextlib import suppress
from typing import Any

from engine_ext.bindings.rng import Rng
from tournament.records.secrets import without_secrets

MAX_BYTES = 1 << 20  # Of one attribute.


class _Bounded(io.BytesIO):
    """A file that refuses to grow large, so that a model is not copied after every call."""

    def write(self, content: Any) -> int:
        if self.tell() + memoryview(content).nbytes > MAX_BYTES:
            raise OverflowError
        return super().write(content)


class Memory:
    """The attributes of a bot that have changed since its constructor, and that can be pickled.

    Others, such as its connections, are left as a constructor makes them.
    """

    def __init__(self, bot: object, rng: Rng) -> None:
        self._attributes = getattr(bot, "__dict__", {})
        self._own = [bot, rng]  # An attribute may refer to these, which are not to be copied.
        self._left_out = {"rng"}
        self._first = self._each_pickled()

    def _pickled(self, value: object, file: io.BytesIO) -> bytes:
        pickler: Any = _Pickler(file, pickle.HIGHEST_PROTOCOL)
        pickler.own = {id(each): str(place) for place, each in enumerate(self._own)}
        pickler.dump(value)
        return file.getvalue()

    def _unpickled(self, content: bytes) -> Any:
        unpickler: Any = _Unpickler(io.BytesIO(content))
        unpickler.own = self._own
        return unpickler.load()

    def _each_pickled(self) -> dict[str, bytes]:
        pickles = {}
        for name in self._attributes.keys() - self._left_out:
            with suppress(Exception):
                content = self._pickled(self._attributes[name], _Bounded())
                if without_secrets(content) == content:
                    pickles[name] = content
            if name not in pickles:
                self._left_out.add(name)
        return pickles

    def _changed(self) -> list[str]:
        return [name for name, now in self._each_pickled().items() if now != self._first.get(name)]

    def saved(self) -> bytes:
        """Empty if nothing has changed. They are pickled together, since they may share parts."""
        changed = {name: self._attributes[name] for name in self._changed()}
        return self._pickled(changed, io.BytesIO()) if changed else b""

    def restore(self, saved: bytes) -> None:
        with suppress(Exception):  # A bot that has lost its memory can still play.
            wanted = self._unpickled(saved) if saved else {}
            for name in set(self._changed()) - wanted.keys():
                del self._attributes[name]
                if name in self._first:
                    self._attributes[name] = self._unpickled(self._first[name])
            self._attributes.update(wanted)


class _Pickler(pickle.Pickler):
    """Writes only a number for each object that is in `own`."""

    own: dict[int, str]

    def persistent_id(self, obj: object) -> str | None:
        return self.own.get(id(obj))


class _Unpickler(pickle.Unpickler):
    """Takes the objects for those numbers from `own`."""

    own: list[object]

    def persistent_load(self, pid: str) -> object:
        return self.own[int(pid)]
