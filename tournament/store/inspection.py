"""Checking the files of a run that follow from its ledger."""

import json
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

from tournament.errors import RunError
from tournament.stats.tables.standings import Summary
from tournament.store import migrate
from tournament.store.files import read_frame
from tournament.store.manifest import Manifest, is_intact
from tournament.store.results import (
    FORMAT_TABLES,
    TABLES,
    derive_summary,
    table_checksum,
    table_names,
)

_TOLERANCE = 1e-9  # Another machine's mathematical library may round otherwise.


def check_manifest(run: Path, manifest: Manifest, expected: Manifest | None) -> None:
    """With nothing `expected`, only against its checksum."""
    path = run / "manifest.json"
    saved = json.loads(path.read_bytes())
    found, due = manifest.content(), (expected or manifest).content()
    for key in migrate.comparable_keys(manifest.format_version, saved):
        if found.get(key) != due.get(key):
            if key in ("digest", "hands_played"):
                raise RunError(f"the digest or the hands in {path} are not those of the ledger.")
            raise RunError(f"{key} in {path} does not follow from the config and the ledger.")
    if not is_intact(run, manifest):
        raise RunError(f"{path} has been changed: it does not match its checksum.")


def _is_same(stored: pl.DataFrame, derived: pl.DataFrame) -> bool:
    try:
        assert_frame_equal(stored, derived, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
    except AssertionError:
        return False
    return True


def _has_same_places(stored: pl.DataFrame, summary: Summary) -> bool:
    done = 0
    for places in summary.places():
        if not stored.slice(done, len(places)).equals(places):
            return False
        done += len(places)
    return done == len(stored)


def check_tables(run: Path, manifest: Manifest) -> None:
    summary, version = derive_summary(run, manifest), manifest.format_version
    due = table_names(manifest)
    for name in (*TABLES, *FORMAT_TABLES):
        path = run / f"{name}.parquet"
        if not path.exists():
            if name in due:
                raise RunError(f"{path} is missing.")
            continue
        stored = read_frame(path)
        if name == "places":
            is_same = _has_same_places(stored, summary)
        else:
            stored = migrate.upgraded_table(version, name, stored, manifest, summary.faults)
            is_same = _is_same(*migrate.comparable_tables(version, stored, getattr(summary, name)))
        if not is_same:
            raise RunError(f"{path} does not follow from the ledger.")
        # A flipped bit in the file's own statistics changes no cell, but misleads a query.
        if (
            name in manifest.table_checksums
            and table_checksum(path) != manifest.table_checksums[name]
        ):
            raise RunError(f"{path} has been changed: it does not match its checksum.")
