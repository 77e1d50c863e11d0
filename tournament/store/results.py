"""A run's results: working them out and saving them. No bot's code is run."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from tournament.bots.fault_limits import share_reason
from tournament.bots.files.sources import sha256_of
from tournament.errors import RunError
from tournament.records.incidents import DISQUALIFIED, Incident
from tournament.records.rows import Results, hands_dealt, last_of
from tournament.stats.faults import Faults, hands_by_bot
from tournament.stats.tables.registry import TABLES, ResultTable
from tournament.stats.tables.standings import Summary, summarize
from tournament.store import migrate
from tournament.store.files import read_frame, write_tables, write_whole
from tournament.store.leaks import all_sums
from tournament.store.ledger import read_incidents, segments
from tournament.store.manifest import Manifest
from tournament.store.settled import whole_ledger

REPORT = "report.html"
_HELD_BYTES = 2 << 20  # A ledger of up to this size is read once, for all the passes over it.
_OPENING = b"\n<!-- checksum "


def read_faults(run: Path, manifest: Manifest, rows: Iterable[Results] | None = None) -> Faults:
    """The ledger's faults. A bot past `disqualify.share` is out, even if it is still playing.

    `rows` may stand in for the whole ledger, if they have all those of the bots with faults.
    """
    found = segments(run).items()
    faults = Faults(read_incidents(found))
    if not any(faults.of(bot) for bot in manifest.bots):
        return faults
    hands, last = np.zeros(len(manifest.bots), np.int64), (0, 0)
    counted: Counter[str] = Counter()
    for batch in whole_ledger(run, found) if rows is None else rows:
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


def derive_summary(run: Path, manifest: Manifest, at_hand: Results | None = None) -> Summary:
    """`at_hand` is all that the ledger holds, if the caller still has that and it has no faults."""
    found = segments(run).items()  # Once, since the run may be in progress.

    held = None if at_hand is None else [at_hand]

    def batches() -> Iterator[Results]:
        nonlocal held
        hands, size, read = 0, 0, []
        for batch in whole_ledger(run, found) if held is None else held:
            hands += hands_dealt(batch.rows)
            size += batch.rows.nbytes + sum(map(len, batch.finishes))
            if size <= _HELD_BYTES:
                read.append(batch)
            yield batch
        if size <= _HELD_BYTES:
            held = read
        if manifest.status != "running" and hands < manifest.hands_played:
            raise RunError(
                f"the end of {run}'s ledger is lost. `tournament resume` plays it again."
            )

    leaks_of = partial(all_sums, run, len(manifest.bots), [first for first, _ in found])
    summary = summarize(
        batches,
        manifest.ranking,
        read_faults(run, manifest) if at_hand is None else Faults(),
        is_complete=manifest.status == "complete",
        times=manifest.decision_times,
        leaks_of=leaks_of if manifest.leaks else None,
    )
    return _with_saved_partings(summary, run, manifest)


def _with_saved_partings(summary: Summary, run: Path, manifest: Manifest) -> Summary:
    """Working them out again would play every hand, which is left to `verify` and `resume`."""
    path = run / "partings.parquet"
    if manifest.status != "complete" or not path.exists():
        return summary
    if sha256_of(path) != manifest.table_checksums.get("partings"):
        return summary
    return replace(summary, partings=read_frame(path))


def remove_tables(run: Path) -> None:
    (run / REPORT).unlink(missing_ok=True)
    for table in TABLES:
        table_path(run, table).unlink(missing_ok=True)


def table_path(run: Path, table: ResultTable) -> Path:
    return run / f"{table.name}.parquet"


def save_tables(run: Path, summary: Summary, manifest: Manifest) -> None:
    """Write the tables, and note their checksums in the manifest, which the caller then writes."""
    manifest.table_checksums = {}
    saved = {table_path(run, table): table for table in TABLES if table.is_saved(manifest)}
    write_tables((path, table.pieces(summary)) for path, table in saved.items())
    manifest.table_checksums = {table.name: sha256_of(path) for path, table in saved.items()}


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
