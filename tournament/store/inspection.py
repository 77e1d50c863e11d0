"""Checking the files of a run that follow from its ledger."""

import json
from dataclasses import replace
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

from tournament.bots.files.sources import sha256_of
from tournament.errors import RunError
from tournament.stats.tables.registry import TABLES, ResultTable
from tournament.stats.tables.standings import Summary
from tournament.store import migrate
from tournament.store.files import read_frame
from tournament.store.manifest import Manifest, is_intact
from tournament.store.results import derive_summary, table_path

_TOLERANCE = 1e-9  # Another machine's mathematical library may round otherwise.


def check_manifest(run: Path, manifest: Manifest, expected: Manifest | None) -> None:
    """Raises RunError unless the manifest fits its checksum, and `expected` if that is given."""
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


def _follows(stored: pl.DataFrame, table: ResultTable, summary: Summary, version: int) -> bool:
    """Whether the saved table is the one that the ledger gives."""
    stored = migrate.upgraded_table(version, table.name, stored, summary.info, summary.faults)
    done = 0
    for piece in table.pieces(summary):
        pair = migrate.comparable_tables(version, stored.slice(done, len(piece)), piece)
        try:
            assert_frame_equal(*pair, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
        except AssertionError:
            return False
        done += len(piece)
    return done == len(stored)


def check_tables(run: Path, manifest: Manifest, partings: pl.DataFrame) -> None:
    """Raises RunError if one is wrong or missing. A run may be older than a table, and lack it."""
    summary = replace(derive_summary(run, manifest), partings=partings)
    checksums = manifest.table_checksums
    due = migrate.saved_tables(manifest.format_version, checksums)
    for table in TABLES:
        path = table_path(run, table)
        if not path.exists():
            if table.name in due and table.is_saved(manifest):
                raise RunError(f"{path} is missing.")
            continue
        if not _follows(read_frame(path), table, summary, manifest.format_version):
            raise RunError(f"{path} does not follow from the ledger.")
        # A flipped bit in the file's own statistics changes no cell, but misleads a query.
        if table.name in checksums and sha256_of(path) != checksums[table.name]:
            raise RunError(f"{path} has been changed: it does not match its checksum.")
