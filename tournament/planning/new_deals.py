"""Keeping a changed entry off deals whose hands have been handed out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.planning.layers import Layers
from tournament.planning.merge import merge
from tournament.store.checksums import added_files, changed_input, has_checksums
from tournament.store.handed_out import is_handed_out


def marked_folder(layers: Layers, seed: int | None) -> Path | None:
    """The folder of any of these files, or of a link's target, that has handed out this seed."""
    if seed is None:
        return None
    files = [layer.file for layer in layers.all if layer.file]
    folders = (path.parent for file in files for path in (file, file.resolve()))
    return next((folder for folder in folders if is_handed_out(folder, seed)), None)


def _has_changed_entry(folder: Path, config: RunConfig) -> bool:
    """Whether any entry is not provably one that the saved run played. Fewer entries are fine."""
    if not has_checksums(folder) or changed_input(folder) or added_files(folder):
        return True
    saved = merge(folder / "config.yaml", {})[0]
    played = [*saved.bots.values(), *(saved.field or {}).values()]
    return any(e not in played for e in [*config.bots.values(), *(config.field or {}).values()])


def why_new_deals(folder: Path, config: RunConfig, overrides: Mapping[str, Any]) -> str | None:
    """Why a config with the handed-out seed of this folder needs another seed, if it does.

    Raises InputError if the overrides ask for that very seed.
    """
    if not _has_changed_entry(folder, config):
        return None
    why = f"hands of {folder} have been handed out, and an entry is new or has changed"
    if "seed" in overrides:
        raise InputError(f"{why}, so it cannot be rated on seed={config.seed}. Give seed=null.")
    return why
