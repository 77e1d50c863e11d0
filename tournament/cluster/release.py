"""What tells one release from another. Nodes of any release must find `release` here."""

import hashlib
from importlib.metadata import version
from pathlib import Path

import engine_ext
import tournament


def release() -> str:
    """The version, and a hash of the source, since two checkouts may share a version number."""
    source = hashlib.sha256()
    for package in (engine_ext, tournament):
        root = Path(package.__path__[0])
        for path in sorted(root.rglob("*")):
            if path.suffix in (".py", ".pyx", ".pxd", ".h") and path.parent != root / "configs":
                source.update(path.read_bytes())
    return f"{version('poker-tournament')}+{source.hexdigest()[:8]}"


def mismatch(theirs: str, ours: str) -> str:
    """Why a node with that release cannot play, or nothing if it can."""
    has = f"poker-tournament {theirs}" if theirs else "an older poker-tournament, or none"
    return "" if theirs == ours else f"it has {has}, and the driver has {ours}."
