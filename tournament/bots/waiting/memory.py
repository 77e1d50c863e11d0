"""What a bot's object remembers, so that a new one can go on from the middle of a seating."""

import io
import pickle
import re
from contextlib import suppress
from typing import Any

from engine_ext.bindings.hand import Hand
from engine_ext.bindings.observation import SeatView
from engine_ext.bindings.rng import Rng
from tournament.records.secrets import without_secrets

MAX_BYTES = 1 << 20  # Of one attribute.
_CONSTANTS = (int, float, str, bytes, type(None))  # Objects may have the same one by chance.


class _Bounded(io.BytesIO):
    """A file that refuses to grow large, so that a model is not copied after every call."""

    def write(self, content: Any) -> int:
        if self.tell() + memoryview(content).nbytes > MAX_BYTES:
            raise OverflowError
        return super().write(content)


def _attributes(bot: object) -> dict[str, Any]:
    """Those in its slots too."""
    state: Any = object.__getstate__(bot)
    own, slots = state if isinstance(state, tuple) else (state, {})
    return {**(own or {}), **slots}


class Memory:
    """The attributes of a bot that have changed since its constructor, and that can be pickled.

    Others, such as its connections, are left as a constructor makes them. So is whatever it has
    in common with `other`, another object of its class, since that belongs to all the tables.

    `questions` are the views that the bot has been given, whose pickles suit only one release.
    They are saved by name, and `saved` removes those that the bot has not kept.
    """

    def __init__(self, bot: object, rng: Rng, other: object, questions: dict[str, object]) -> None:
        self._bot, self._questions, others = bot, questions, _attributes(other)
        self._named: set[str] = set()  # What the latest pickle refers to.
        # An attribute may refer to these, which are not to be copied.
        self._own = {"self": bot, "rng": rng} | {
            f"self.{name}": value
            for name, value in _attributes(bot).items()
            if value is others.get(name) and not isinstance(value, _CONSTANTS)
        }
        self._left_out = {"rng"}
        self._first = self._each_pickled()

    def _pickled(self, value: object, file: io.BytesIO) -> bytes:
        pickler: Any = _Pickler(file, pickle.HIGHEST_PROTOCOL)
        pickler.own = {id(each): name for name, each in (self._own | self._questions).items()}
        pickler.named = self._named = set()
        pickler.dump(value)
        return file.getvalue()

    def _unpickled(self, content: bytes) -> Any:
        unpickler: Any = _Unpickler(io.BytesIO(content))
        unpickler.own = self._own | self._questions
        return unpickler.load()

    def _each_pickled(self) -> dict[str, bytes]:
        pickles, attributes = {}, _attributes(self._bot)
        for name in attributes.keys() - self._left_out:
            with suppress(Exception):
                content = self._pickled(attributes[name], _Bounded())
                if without_secrets(content) == content:
                    pickles[name] = content
            if name not in pickles:
                self._left_out.add(name)
        return pickles

    def _changed(self) -> list[str]:
        return [name for name, now in self._each_pickled().items() if now != self._first.get(name)]

    def saved(self) -> bytes:
        """Empty if nothing has changed. They are pickled together, since they may share parts."""
        attributes = _attributes(self._bot)
        changed = {name: attributes[name] for name in self._changed()}
        content = self._pickled(changed, io.BytesIO())
        for name in self._questions.keys() - self._named:
            del self._questions[name]
        return content if changed else b""

    def restore(self, saved: bytes) -> None:
        with suppress(Exception):  # A bot that has lost its memory can still play.
            wanted = self._unpickled(saved) if saved else {}
            for name in set(self._changed()) - wanted.keys():
                if name in self._first:
                    wanted[name] = self._unpickled(self._first[name])
                else:
                    object.__delattr__(self._bot, name)
            for name, value in wanted.items():
                object.__setattr__(self._bot, name, value)


class _Pickler(pickle.Pickler):
    """Writes only a name for each object that is in `own`."""

    own: dict[int, str]
    named: set[str]

    def persistent_id(self, obj: object) -> str | None:
        if name := self.own.get(id(obj)):
            self.named.add(name)
        elif isinstance(obj, Hand | SeatView):
            raise pickle.PicklingError("a run's folder must outlast this release")
        return name


class _Unpickler(pickle.Unpickler):
    """Takes the objects for those names from `own`."""

    own: dict[str, object]

    def persistent_load(self, pid: str) -> object:
        return self.own[pid]

    def find_class(self, module: str, name: str, /) -> Any:
        """The package of a bot's files has another name once they are the run's copy."""
        package = type(self.own["self"]).__module__.partition(".")[0]
        return super().find_class(re.sub(r"^bot_[0-9a-f]{12}\b", package, module), name)
