"""The hands that a run has kept: in full, or else as moves from which they are played again."""

import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from tournament.config.yaml_file import read_yaml
from tournament.errors import RunError
from tournament.execute.from_moves import MovePlayer, in_pieces
from tournament.planning.sizing import UNLIMITED
from tournament.planning.without_bots import plan_without_bots
from tournament.processes.scratch import Scratch
from tournament.records.rows import hands_dealt
from tournament.records.words import counted
from tournament.store import migrate
from tournament.store.files import read_frame
from tournament.store.hand_schema import SCHEMA, to_parquet
from tournament.store.hands import hand_files
from tournament.store.manifest import read_manifest
from tournament.store.moves import FOLDER, all_moves, due_files
from tournament.worker.hand_frames import frame_of
from tournament.worker.job import Job

_GROUP_EVENTS = 300_000


def records_moves(run: Path) -> bool:
    """Whether moves are its record of every hand, and not only kept for fitting or partings."""
    return bool(read_manifest(run).waiting) or _record(run) == "moves"


def _record(run: Path) -> object:
    """None if the config is lost, which the recorded hands can do without."""
    file = run / "config.yaml"
    return read_yaml(file).get("record") if file.exists() or (run / FOLDER).exists() else None


def hands_come_from_moves(run: Path) -> bool:
    """Whether the moves give more hands than were recorded."""
    return records_moves(run) and _record(run) != "all"


def recording_job(run: Path, hands: range = range(UNLIMITED)) -> Job:
    """For a MovePlayer that records these hands whole. Luck is no part of a hand."""
    job = plan_without_bots(run).job
    job = replace(job, longest_recorded=UNLIMITED, recorded_per_event=UNLIMITED)
    return replace(job, recorded=hands, dealing=replace(job.dealing, estimator=None))


def frames_from_moves(
    job: Job, run: Path, due: list[int], wanted: Collection[str] = SCHEMA
) -> Iterator[pl.DataFrame]:
    """The hands of these files of moves. Each piece is played only when it is reached."""
    player = MovePlayer(job, run)
    for moves in all_moves(run, due):
        for piece in in_pieces(moves):
            for group, owners in player.play_checked(piece).hand_groups():
                blocks, matchups = (piece.batch.rows[key][owners] for key in ("block", "matchup"))
                yield frame_of(job, group.packed(), blocks, matchups, wanted)


def regrouped(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The same hands in groups of a bounded size, which do not depend on how they were cut."""
    held: list[pl.DataFrame] = []
    events = current = 0
    for frame in frames:
        sizes = frame["events"].list.len().cast(pl.Int64)
        groups = (sizes.cum_sum() + events) // _GROUP_EVENTS
        events, start = events + int(sizes.sum()), 0
        for count, group in groups.rle().struct.unnest().iter_rows():
            if group != current and held:
                yield pl.concat(held)
                held = []
            held.append(frame.slice(start, count))
            current, start = group, start + count
    if held:
        yield pl.concat(held)


class RecordedInFull:
    """A run's files of hands. Raises RunError if any is missing or damaged."""

    def __init__(self, run: Path) -> None:
        self._files, self._version = hand_files(run), read_manifest(run).format_version
        self.is_empty = not self._files

    def frames(self) -> Iterator[pl.DataFrame]:
        return (migrate.upgraded_hands(read_frame(path), self._version) for path in self._files)

    def lazy(self) -> pl.LazyFrame:
        if self.is_empty:
            return pl.LazyFrame(schema=SCHEMA)
        return migrate.upgraded_hands(pl.scan_parquet(self._files, glob=False), self._version)

    @contextmanager
    def as_files(self) -> Iterator[list[Path]]:
        yield self._files


class KeptAsMoves:
    """Every hand of a run that keeps its moves. Raises RunError if any are missing or damaged."""

    def __init__(self, run: Path) -> None:
        self._run, self._job, self._due = run, recording_job(run), due_files(run)
        played, hands, lost = read_manifest(run).hands_played, 0, 0
        for moves in all_moves(run, self._due):
            if not hands:  # A config that has changed is found now, and not within a query.
                check = MovePlayer(replace(self._job, recorded=range(0)), run)
                check.play_checked(next(in_pieces(moves)))
            hands, lost = hands + hands_dealt(moves.batch.rows), lost + hands_dealt(moves.lost)
        if hands < played and read_manifest(run).status != "running":
            raise RunError(
                f"the end of {run}'s ledger is lost. `tournament resume` plays it again."
            )
        if lost:
            warnings.warn(
                f"{run} lacks {counted(lost, 'hand')}: the moves were lost.", stacklevel=2
            )
        self.is_empty = hands == lost

    def frames(self) -> Iterator[pl.DataFrame]:
        return frames_from_moves(self._job, self._run, self._due)

    def lazy(self) -> pl.LazyFrame:
        return register_io_source(self._source, schema=SCHEMA)

    def _source(
        self, columns: list[str] | None, condition: pl.Expr | None, most: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        """Polars leaves it to a source to pick the rows and the columns that a query wants."""
        left = UNLIMITED if most is None else most
        wanted = {*(SCHEMA if columns is None else columns)}
        wanted.update(() if condition is None else condition.meta.root_names())
        for frame in frames_from_moves(self._job, self._run, self._due, wanted):
            frame, left = frame.head(min(left, len(frame))), left - len(frame)
            frame = frame if condition is None else frame.filter(condition)
            # Unlike `select`, this keeps the number of rows when no column is wanted.
            yield frame if columns is None else frame.drop(set(frame.columns) - set(columns))
            if left <= 0:
                return

    @contextmanager
    def as_files(self) -> Iterator[list[Path]]:
        """Temporary ones, for a reader that goes back and forth."""
        scratch, files = Scratch(), []
        for number, frame in enumerate(regrouped(self.frames())):
            files.append(scratch.path / f"{number}.parquet")
            files[-1].write_bytes(to_parquet(frame))
        yield files


def saved_hands(run: Path) -> RecordedInFull | KeptAsMoves:
    return KeptAsMoves(run) if hands_come_from_moves(run) else RecordedInFull(run)
