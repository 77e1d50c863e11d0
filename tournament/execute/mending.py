"""Recording again the hands whose files are damaged, or no longer agree with the ledger."""

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import polars as pl

from tournament.errors import RunError
from tournament.execute.driver import play
from tournament.execute.job import Job
from tournament.execute.pools import Pool
from tournament.execute.recording import recorded_frames
from tournament.execute.replaying import add_excused, for_replay
from tournament.execute.tasks import Known
from tournament.formats.rows import Rows, differing, joined, tickets_of
from tournament.store.files import read_frame
from tournament.store.hands import HandWriter, hand_files, set_aside
from tournament.store.ledger import read_ledger


def _span(job: Job, path: Path) -> tuple[range, int]:
    """The rows that a file of hands covers, and how many hands it has."""
    hands = read_frame(path, ["block", "matchup"])
    rows = hands.select(pl.col("block") * job.format.matchups + pl.col("matchup")).to_series()
    return range(rows[0], rows[-1] + 1), len(rows)


def _saved_rows(job: Job, folder: Path, span: range, known: Known) -> Iterator[Rows]:
    each = -(
        -job.recorded.stop // job.format.matchups // job.hand_numbers
    )  # Of a matchup, at most.
    blocks = job.blocks.holding(each - 1) + 1
    end = min(span.stop, blocks * job.format.matchups)
    for batch in read_ledger(folder):
        rows = batch.rows
        numbers = rows["block"] * job.format.matchups + rows["matchup"]
        if numbers[0] >= end:
            return
        add_excused(known, batch)
        is_wanted = (numbers >= span.start) & (numbers < end) & (rows["hands"] > 0)
        if is_wanted.any():
            yield rows[is_wanted]


def _record(job: Job, folder: Path, span: range, writer: HandWriter, pool: Pool) -> int:
    """Returns how many rows did not play the same again."""
    known: Known = {}
    if not (pieces := list(_saved_rows(job, folder, span, known))):
        return 0
    saved, differ = joined(pieces), 0
    job, hands = for_replay(job, job.recorded), int(saved["hands"].sum())
    with (
        pool.working_on(job, lambda _: None),
        closing(play(job, pool, iter([tickets_of(saved)]), hands, known)) as results,
    ):
        for played in filter(None, results):
            is_same = ~differing(played.batch.rows, saved[: len(played.batch)])
            saved, differ = saved[len(is_same) :], differ + int((~is_same).sum())
            for frame in recorded_frames(job, played, is_same):
                writer.add(frame)
    writer.flush()
    return differ


def mend_hands(
    job: Job,
    folder: Path,
    replayed: list[range],
    pool: Callable[[], Pool],
    warn: Callable[[str], None],
) -> None:
    """`replayed` are rows that the ledger lost, and that may have gone otherwise this time."""
    spans = {}
    for path in hand_files(folder):
        try:
            spans[int(path.stem)] = span, _ = _span(job, path)
        except RunError:
            set_aside(path)
            continue
        if any(span.start < rows.stop and rows.start < span.stop for rows in replayed):
            del spans[int(path.stem)]
            set_aside(path)
    for path in sorted((folder / "hands").glob("[0-9]*.damaged")):
        warn(f"the hands of {path.with_suffix('.parquet')} are recorded again.")
        earlier = [first for first in spans if first <= int(path.stem)]
        later = [first for first in spans if first > int(path.stem)]
        before, count = spans[max(earlier)] if earlier else (range(0), 0)
        span = range(before.stop, spans[min(later)][0].start if later else job.rows)
        writer = HandWriter(folder, max(earlier, default=0) + count)
        if differ := _record(job, folder, span, writer, pool()):
            warn(f"{differ:,} blocks did not play the same again, so their hands are not recorded.")
        path.unlink()
        spans |= {
            int(new.stem): _span(job, new)
            for new in hand_files(folder)
            if int(new.stem) not in spans
        }
