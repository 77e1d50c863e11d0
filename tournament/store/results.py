"""A run's results: working them out, saving them and opening them. No bot's code is run."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tournament.bots.fault_limits import share_reason
from tournament.bots.files.sources import sha256_of
from tournament.config.yaml_file import read_yaml
from tournament.errors import RunError
from tournament.records.incidents import DISQUALIFIED, Incident
from tournament.records.rows import Results, hands_dealt, last_of
from tournament.stats.faults import Faults, hands_by_bot
from tournament.stats.tables.registry import TABLES, ResultTable
from tournament.stats.tables.standings import Summary, summarize
from tournament.store import migrate
from tournament.store.files import read_frame, write_pieces, write_whole
from tournament.store.hand_schema import SCHEMA
from tournament.store.hands import hand_files
from tournament.store.ledger import read_incidents, read_segments, segments
from tournament.store.manifest import Manifest, read_manifest

REPORT = "report.html"
_OPENING = b"\n<!-- checksum "


def read_faults(run: Path, manifest: Manifest) -> Faults:
    """The ledger's faults. A bot past `disqualify.share` is out, even if it is still playing."""
    found = segments(run).items()
    faults = Faults(read_incidents(found))
    if not any(faults.of(bot) for bot in manifest.bots):
        return faults
    hands, last = np.zeros(len(manifest.bots), np.int64), (0, 0)
    counted: Counter[str] = Counter()
    for batch in read_segments(found):
        hands += hands_by_bot(batch.rows, len(hands))
        last, given_up = last_of(batch.rows), batch.given_up
        for incident in batch.incidents:
            if incident.row not in given_up:  # Such a row has no hands to set its faults against.
                counted[incident.bot] += incident.count
    faults.hands = dict(zip(manifest.bots, hands.tolist(), strict=True))
    if (share := manifest.fault_share) is not None:
        for bot, played in faults.hands.items():
            if counted[bot] > share * played and bot not in faults.disqualified:
                reason = share_reason(share, counted[bot], played)
                faults.add(Incident(bot, DISQUALIFIED, *last, count=0, message=reason))
    return faults


def derive_summary(run: Path, manifest: Manifest) -> Summary:
    found = segments(run).items()  # Once, since the run may be in progress.

    def batches() -> Iterator[Results]:
        hands = 0
        for batch in read_segments(found):
            hands += hands_dealt(batch.rows)
            yield batch
        if manifest.status != "running" and hands < manifest.hands_played:
            raise RunError(
                f"the end of {run}'s ledger is lost. `tournament resume` plays it again."
            )

    return summarize(
        batches,
        manifest.ranking,
        read_faults(run, manifest),
        is_complete=manifest.status == "complete",
    )


def remove_tables(run: Path) -> None:
    (run / REPORT).unlink(missing_ok=True)
    for table in TABLES:
        table_path(run, table).unlink(missing_ok=True)


def table_path(run: Path, table: ResultTable) -> Path:
    return run / f"{table.name}.parquet"


def save_tables(run: Path, summary: Summary, manifest: Manifest) -> None:
    """Write the tables, and note their checksums in the manifest, which the caller then writes."""
    manifest.table_checksums = {}
    for table in TABLES:
        if table.is_saved(manifest):
            path = table_path(run, table)
            write_pieces(path, table.pieces(summary))
            manifest.table_checksums[table.name] = sha256_of(path)


def _seal(page: bytes, manifest: Manifest) -> bytes:
    """The report's last line: a checksum of the page and of the digest of the run that it shows."""
    checksum = hashlib.sha256(f"{manifest.digest} {manifest.status}".encode() + page)
    return _OPENING + checksum.hexdigest().encode() + b" -->\n"


def save_report(run: Path, page: bytes, manifest: Manifest) -> None:
    write_whole(run / REPORT, page + _seal(page, manifest))


def check_report(run: Path, manifest: Manifest) -> None:
    """Raises RunError if there is one, and it is not as it was written for this run."""
    path = run / REPORT
    if not path.exists():
        return
    content = path.read_bytes()
    page, opening, _ = content.rpartition(_OPENING)
    if not opening and not migrate.seals_outputs(manifest.format_version):
        return
    if content != page + _seal(page, manifest):
        raise RunError(f"{path} has been changed, or is not of this run as it stands.")


class Run:
    """The results of a run. Get one from `tournament.run` or `tournament.load`.

    Each table of results is an attribute, a Polars DataFrame: `standings`, `matchups`,
    `comparisons`, `play`, `positions`, `incidents`, `games`, `finishes` and `places`.
    """

    def __init__(self, path: Path) -> None:
        self._manifest = read_manifest(path)
        self.path = path.absolute()

    @property
    def manifest(self) -> dict[str, Any]:
        """What manifest.json holds: `status`, `digest`, `hands_played` and more."""
        return self._manifest.content()

    @property
    def digest(self) -> str | None:
        """The same for two runs that played the same hands the same way."""
        return self._manifest.digest

    @cached_property
    def config(self) -> dict[str, Any]:
        """The resolved config."""
        return read_yaml(self.path / "config.yaml")

    @property
    def hands(self) -> pl.LazyFrame:
        """The recorded hands, a row for each. Raises RunError if any are missing or damaged."""
        files = hand_files(self.path)
        hands = pl.scan_parquet(files, glob=False) if files else pl.LazyFrame(schema=SCHEMA)
        return migrate.upgraded_hands(hands, self._manifest.format_version)

    @cached_property
    def _summary(self) -> Summary:
        return derive_summary(self.path, self._manifest)

    def __getattr__(self, name: str) -> pl.DataFrame:
        """A table: as it was saved, or else from the ledger."""
        table = next((table for table in TABLES if table.name == name), None)
        if table is None:
            raise AttributeError(f"'Run' object has no attribute {name!r}", name=name, obj=self)
        path = table_path(self.path, table)
        if self._manifest.status != "running" and path.exists():
            frame = read_frame(path)
        else:
            frame = pl.concat(table.pieces(self._summary))
        setattr(self, name, frame)
        return frame

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *(table.name for table in TABLES)})

    def __repr__(self) -> str:
        state = f"{self._manifest.status}, {self._manifest.hands_played:,} hands"
        return f"Run({str(self.path)!r}, {state})"


def load(path: str | os.PathLike[str]) -> Run:
    """Open a run's folder. Raises InputError if it is none."""
    return Run(Path(path).expanduser())
