"""Finding .phh and .phhs files, and parsing them a hand at a time, so that memory stays flat."""

import codecs
import io
import re
import tomllib
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from tournament.errors import InputError

MAX_HAND_LENGTH = 32 << 20  # Characters. A million raises fit.
MAX_DOTS = 32  # In one key. The parser's time and memory grow with their square.
SUFFIXES = (".phh", ".phhs")

_KEY = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_HEADER = re.compile(rf"[ \t]*+\[{_KEY}\][ \t]*+(?:#|$)")
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY}\.){{{MAX_DOTS}}}", re.MULTILINE)
_PLACE = re.compile(r"\(at line (\d+), column (\d+)\)$")
_ENDS_EARLY = "(at end of document)"
_TOO_DEEP = "the file is nested too deeply to be a hand history"

Fields = dict[str, Any]


def find_files(path: Path) -> Iterator[Path]:
    """A file itself, or the histories anywhere under a folder."""
    if not path.is_dir():
        yield path
        return
    found = sorted(f for f in path.rglob("*") if f.suffix.lower() in SUFFIXES and f.is_file())
    if not found:
        raise InputError("the folder holds no .phh or .phhs file")
    yield from found


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as file:
            is_utf16 = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            with io.TextIOWrapper(file, "utf-16" if is_utf16 else "utf-8") as text:
                while line := text.readline(MAX_HAND_LENGTH + 1):
                    yield line.removeprefix("\ufeff")  # Files that were joined have one each.
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}") from None
    except UnicodeError:
        raise InputError("the file is not UTF-8 text. Save it as UTF-8") from None


def _cause(error: str, text: str, first_line: int) -> str:
    """The parser's words, with the line counted from the top of the file, and quoted."""
    place = _PLACE.search(error)
    if place is None:
        return error if first_line == 1 else f"in the hand at line {first_line}, {error}"
    number, column = map(int, place.groups())
    line = next(islice(io.StringIO(text), number - 1, None), "").rstrip("\n")
    near = line[max(column - 20, 0) : column + 20]
    advice = ". Replace its no-break spaces with plain ones" if "\xa0" in near else ""
    where = f"(at line {first_line + number - 1}, column {column})"
    return f"{error[: place.start()]}{where}, in {near!r}{advice}"


def _parse(text: str, first_line: int) -> Fields | InputError:
    if text.count(".") >= MAX_DOTS and _DEEP_KEY.search(text):
        return InputError(_TOO_DEEP)
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except RecursionError:
        return InputError(_TOO_DEEP)
    except (ValueError, ArithmeticError) as error:
        return InputError(f"the file is not valid TOML: {_cause(str(error), text, first_line)}")


def _parts(path: Path) -> Iterator[Fields | InputError]:
    """The file cut before each header such as `[1]`, and each part parsed."""
    text, first_line, length, least_length = io.StringIO(), 1, 0, 1
    for number, line in enumerate(_lines(path), 1):
        if length >= least_length and _HEADER.match(line):
            part = _parse(text.getvalue(), first_line)
            if isinstance(part, InputError) and str(part).endswith(_ENDS_EARLY):
                # The line is inside a string or an array. Doubling keeps the retries few.
                least_length = 2 * length
            else:
                yield part
                text, first_line, length, least_length = io.StringIO(), number, 0, 1
        length += text.write(line)
        if length > MAX_HAND_LENGTH:
            raise InputError(
                f"the hand that starts at line {first_line} is over {MAX_HAND_LENGTH >> 20} MiB, "
                "the most that is read. Close any open quote, and give each hand a header like [1]"
            )
    yield _parse(text.getvalue(), first_line)


def read_hands(path: Path) -> Iterator[tuple[str | None, Fields | InputError]]:
    """Each hand's name, if it has one, and its fields or why they cannot be parsed.

    Raises InputError if the rest of the file cannot be read.
    """
    is_empty, has_own_hand = True, False
    for part in _parts(path):
        hands: list[tuple[str | None, Fields | InputError]] = []
        if isinstance(part, InputError):
            hands.append((None, part))
        else:
            public = {key: value for key, value in part.items() if not key.startswith("_")}
            tables = {key: value for key, value in public.items() if isinstance(value, dict)}
            if len(tables) < len(public):
                hands.append((None, part))
                has_own_hand = "variant" in part
            # After a hand with no header, a table may be just one of that hand's fields.
            hands += [(k, v) for k, v in tables.items() if "variant" in v or not has_own_hand]
        is_empty = is_empty and not hands
        yield from hands
    if is_empty:
        raise InputError("the file holds no hand")
