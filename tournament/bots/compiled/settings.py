"""Giving a library its settings, by calling its poker_load."""

import json
from ctypes import (
    CFUNCTYPE,
    Array,
    Structure,
    addressof,
    c_char,
    c_char_p,
    c_double,
    c_void_p,
    create_string_buffer,
)
from typing import Any

from tournament.errors import did_you_mean, quoted

_Load = CFUNCTYPE(c_char_p, c_void_p)
_Number = CFUNCTYPE(c_double, c_char_p, c_double)
_Text = CFUNCTYPE(c_void_p, c_char_p, c_void_p)


class _PokerSettings(Structure):
    """As in poker_bot.h."""

    _fields_ = (("number", _Number), ("text", _Text))


class Settings:
    """The settings of one loaded library, which may go on using them for as long as it plays."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values
        self._asked: set[str] = set()
        self._mistake: str | None = None  # The first.
        self._texts: dict[str, Array[c_char]] = {}  # One for each key, however often it is read.
        self._struct = _PokerSettings(_Number(self._number), _Text(self._text))

    def _value(self, name: bytes | None) -> tuple[str, Any]:
        key = (name or b"").decode(errors="replace")
        self._asked.add(key)
        return key, self._values.get(key)

    def _number(self, name: bytes | None, otherwise: float) -> float:
        key, value = self._value(name)
        if isinstance(value, float) or (isinstance(value, int) and abs(value) <= 2**53):
            return float(value)
        if value is not None and self._mistake is None:
            self._mistake = (
                f"its setting {key} must be a number that a double can hold, not {value!r:.60}."
            )
        return otherwise

    def _text(self, name: bytes | None, otherwise: int | None) -> int | None:
        key, value = self._value(name)
        if value is None:
            return otherwise
        if key not in self._texts:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            self._texts[key] = create_string_buffer(text.encode(errors="surrogateescape"))
        return addressof(self._texts[key])

    def give_to(self, load: int) -> str | None:
        """Call the function at this address, unless it is 0. Gives what is wrong, if anything."""
        refusal = _Load(load)(addressof(self._struct)) if load else None
        if self._mistake:
            return self._mistake
        if refusal is not None:
            return f"its poker_load says: {refusal.decode(errors='replace')}"
        for key in self._values:
            if key not in self._asked:
                why = "its poker_load does not ask for" if load else "it has no poker_load to read"
                return f"{why} the setting {quoted(key)}.{did_you_mean(key, self._asked)}"
        return None
