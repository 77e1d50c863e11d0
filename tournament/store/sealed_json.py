"""JSON files that carry a checksum of their own content."""

import hashlib
import json
from pathlib import Path
from typing import Any

from tournament.store.files import write_whole

SEAL = "checksum"


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def write_sealed(path: Path, content: dict[str, Any], indent: int | None = 2) -> None:
    sealed = content | {SEAL: _checksum(content)}
    write_whole(path, json.dumps(sealed, indent=indent).encode() + b"\n")


def read_sealed(path: Path) -> dict[str, Any] | None:
    """The file's content, or None if it is missing or is not as it was written."""
    try:
        content = dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError, RecursionError):
        return None
    seal = content.pop(SEAL, None)
    return content if seal == _checksum(content) else None
