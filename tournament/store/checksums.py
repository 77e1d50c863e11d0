"""checksums.json: what a run's inputs were, so that it never goes on with others."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tournament.bots.sources import sha256_of
from tournament.config.yaml_file import read_yaml
from tournament.errors import InputError
from tournament.store.files import write_whole

_FREE_KEYS = ("hands", "cluster", "isolated")  # These may change while the run goes on.


def _config_sum(config: Mapping[str, Any]) -> str:
    if isinstance(format := config.get("format"), dict):  # Nor does the number of events.
        config = {**config, "format": {key: format[key] for key in format if key != "events"}}
    fixed = sorted((key, value) for key, value in config.items() if key not in _FREE_KEYS)
    return hashlib.sha256(json.dumps(fixed).encode()).hexdigest()


def save_checksums(run: Path, config: Mapping[str, Any], files: Iterable[Path]) -> None:
    sums = {path.relative_to(run).as_posix(): sha256_of(path) for path in files}
    content = {"config": _config_sum(config), "files": sums}
    write_whole(run / "checksums.json", json.dumps(content, indent=2).encode() + b"\n")


def check_inputs(run: Path) -> bool:
    """Raises InputError if any has changed. False for a run that kept no checksums."""
    path = run / "checksums.json"
    try:
        content = json.loads(path.read_bytes())
        config, files = content["config"], dict(content["files"])
    except FileNotFoundError:
        return False
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is damaged: it is not a run's checksums.") from None
    changed = [
        name
        for name, checksum in files.items()
        if not (run / name).is_file() or sha256_of(run / name) != checksum
    ]
    changed += ["config.yaml"] * (_config_sum(read_yaml(run / "config.yaml")) != config)
    if changed:
        raise InputError(
            f"{run / changed[0]} has changed since the run began, so the run cannot go on. Undo "
            f"the change, or start afresh: tournament run {run / 'config.yaml'}"
        )
    return True
