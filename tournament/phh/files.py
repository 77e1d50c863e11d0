"""Finding and parsing .phh and .phhs files."""

import tomllib
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from tournament.config.yaml_file import decode
from tournament.errors import InputError

MAX_BYTES = 256 << 20
SUFFIXES = (".phh", ".phhs")


def find_files(path: Path) -> Iterator[Path]:
    """A file itself, or the histories anywhere under a folder."""
    if not path.is_dir():
        yield path
        return
    found = sorted(f for f in path.rglob("*") if f.suffix.lower() in SUFFIXES and f.is_file())
    if not found:
        raise InputError("the folder holds no .phh or .phhs file")
    yield from found


def read_hands(path: Path) -> dict[str | None, Any]:
    """Each hand's fields, by its name in a file of many. Raises InputError."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError("the file is over 256 MiB, the most that is read. Split it")
        content = tomllib.loads(decode(data), parse_float=Decimal)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError("the file is not UTF-8 text. Save it as UTF-8") from None
    except RecursionError:
        raise InputError("the file is nested too deeply to be a hand history") from None
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"the file is not valid TOML: {error}") from None
    if not content:
        raise InputError("the file holds no hand")
    if "variant" in content or not any(isinstance(hand, dict) for hand in content.values()):
        return {None: content}
    return {name: hand for name, hand in content.items() if not name.startswith("_")}
