"""Going on with a run that was stopped, or making one longer."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from tournament.config.schema import MAX_HANDS
from tournament.config.yaml_file import read_yaml
from tournament.errors import InputError
from tournament.execute.begin import new_manifest
from tournament.execute.news import Listener
from tournament.execute.plan import Plan, saved_plan
from tournament.execute.pools import Pools
from tournament.formats.rows import last_of
from tournament.store.checksums import check_inputs
from tournament.store.clearing import tidy
from tournament.store.folder import save_config
from tournament.store.hands import upgrade_hands
from tournament.store.ledger import read_segment, segments
from tournament.store.lock import locked
from tournament.store.manifest import FORMAT_VERSION, Manifest, read_manifest


def _saved_manifest(folder: Path) -> Manifest | None:
    """None for a run that has lost it, or was stopped just before it wrote one."""
    if (folder / ".lock").exists():
        try:
            json.loads((folder / "manifest.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return None
    return read_manifest(folder)


def _check_shorter(folder: Path, plan: Plan, was: int, now: int) -> None:
    """A run may be cut down, but never to less than it has played."""
    least = was
    if plan.job.terms.format != "race":
        paths = segments(folder).values()
        blocks = last_of(read_segment(max(paths)).rows)[0] + 1 if paths else 0
        least = min(replace(plan.job.blocks, hands=2 * MAX_HANDS).start(blocks), was)
    if now < least:
        each = " for each matchup" * (not plan.job.terms.entrants)
        raise InputError(
            f"{plan.job.terms.length_key} must be at least {least:,}, the run's length so far: it "
            f"is the new total{each}."
        )


def _with_new_length(folder: Path, plan: Plan) -> dict[str, Any] | None:
    """The saved config, if its length must change."""
    config = read_yaml(folder / "config.yaml")
    section, key, now = config, "hands", plan.config.hands
    if plan.config.format.events:
        section, key, now = config["format"], "events", plan.config.format.events
    was, section[key] = section.get(key, 0), now
    if now < was:
        _check_shorter(folder, plan, was, now)
    return None if now == was else config


@contextmanager
def reopened(
    folder: Path, overrides: Mapping[str, Any], pools: Pools, listener: Listener
) -> Iterator[tuple[Plan, Manifest]]:
    """The folder, locked and ready for `carry_on`. Raises InputError, having changed nothing."""
    for key in overrides:
        if key not in ("hands", "format.events") and key.partition(".")[0] != "cluster":
            raise InputError(
                f"resume takes only hands and cluster keys, or format.events. Setting {key} would "
                f"be a new run: tournament run {folder / 'config.yaml'} {key}=..."
            )
    _saved_manifest(folder)  # No lock file is made in a folder that is not a run's.
    with locked(folder):
        manifest = _saved_manifest(folder)
        if manifest is None and not (folder / "config.yaml").exists():
            raise InputError(
                f"{folder} was stopped before it had a config or any hand. Remove it, and start "
                "the run again."
            )
        is_checked = check_inputs(folder)
        plan = saved_plan(folder, overrides)
        if plan.unused:
            raise InputError("this run's length is in events. Give format.events, and not hands.")
        longer = _with_new_length(folder, plan)
        pools.check(plan.config.cluster, plan.job.resources)
        if not is_checked and plan.job.guests:
            listener.warn("this run kept no checksums, so a change to its bots would go unseen.")
        manifest = replace(manifest or new_manifest(plan), match_hands=plan.job.blocks.match_hands)
        if manifest.format_version < FORMAT_VERSION:
            upgrade_hands(folder, plan.job.structure.name)
        if longer and manifest.format == "race":  # Its rulings follow from its length.
            manifest.earlier_rulings = None
        manifest.format_version, manifest.status = FORMAT_VERSION, "running"
        manifest.write(folder)
        if longer:
            save_config(folder, longer)
        tidy(folder)
        yield plan, manifest
