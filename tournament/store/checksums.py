"""checksums.json: what a run's inputs were, so that it never goes on with others."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tournament.bots.files.sources import sha256_of
from tournament.config.yaml_file import read_yaml
from tournament.store.files import SEAL, read_sealed, write_sealed

# These may change while the run goes on.
_FREE_KEYS = ("hands", "cluster", "isolated", "own_generators")


def _config_sum(config: Mapping[str, Any]) -> str:
    if isinstance(format := config.get("format"), dict):  # The number of events may change too.
        config = {**config, "format": {key: format[key] for key in format if key != "events"}}
    fixed = sorted((key, value) for key, value in config.items() if key not in _FREE_KEYS)
    return hashlib.sha256(json.dumps(fixed).encode()).hexdigest()


def save_checksums(run: Path, config: Mapping[str, Any], files: Iterable[Path]) -> None:
    sums = {path.relative_to(run).as_posix(): sha256_of(path) for path in files}
    write_sealed(run / "checksums.json", {"config": _config_sum(config), "files": sums})


def _saved_sums(run: Path) -> tuple[str, dict[str, str]] | None:
    """The checksums of the config and the bots' files, or None if they are lost or damaged."""
    try:
        content = json.loads((path := run / "checksums.json").read_bytes())
        if SEAL in content and read_sealed(path) is None:
            return None
        return content["config"], dict(content["files"])
    except (FileNotFoundError, ValueError, KeyError, TypeError, RecursionError):
        return None


def has_checksums(run: Path) -> bool:
    return _saved_sums(run) is not None


def changed_input(run: Path) -> Path | None:
    """The first input that is not as it was when the run began, if checksums.json can tell."""
    if (sums := _saved_sums(run)) is None:
        return None
    config, files = sums
    for name, checksum in files.items():
        if not (run / name).is_file() or sha256_of(run / name) != checksum:
            return run / name
    return None if _config_sum(read_yaml(run / "config.yaml")) == config else run / "config.yaml"


def intact_copies(run: Path) -> list[Path]:
    """The files in bots/ that are just as the run put them there."""
    sums = (_saved_sums(run) or ("", {}))[1]
    listed = {run / name: checksum for name, checksum in sums.items()}
    return [path for path in _bot_files(run) if path in listed and listed[path] == sha256_of(path)]


def _bot_files(run: Path) -> list[Path]:
    paths = sorted((run / "bots").rglob("*"))
    return [path for path in paths if path.is_file() and path.parent.name != "__pycache__"]


def restore_checksums(run: Path) -> None:
    """Write checksums.json afresh, for the inputs as they are now."""
    save_checksums(run, read_yaml(run / "config.yaml"), _bot_files(run))


def added_files(run: Path) -> list[Path]:
    """The files in bots/ that the run did not put there. A linked file has its own checksum."""
    if (sums := _saved_sums(run)) is None:
        return []
    listed = {run / name for name in sums[1]}
    return [path for path in _bot_files(run) if path not in listed and not path.is_symlink()]
