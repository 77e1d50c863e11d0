"""Recorded hands: Parquet files under hands/, with a row for each hand."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from engine_ext.bindings.values import EVENT_KINDS
from tournament.errors import RunError
from tournament.store.files import read_frame, write_frame
from tournament.store.migrate import upgraded_hands

EVENT = pl.Struct(
    {
        "kind": pl.Enum(EVENT_KINDS),
        "seat": pl.Int8,
        "amount": pl.Int64,
        "cards": pl.String,
        "round": pl.UInt8,
    }
)
# Lists run by seat, but for the events.
_COLUMNS: dict[str, Any] = {
    "hand": pl.Int64,
    "block": pl.Int64,
    "matchup": pl.Int64,
    "deal": pl.Int64,
    "button": pl.Int64,
    "bots": pl.List(pl.String),
    "stacks": pl.List(pl.Int64),
    "hole": pl.List(pl.String),
    "board": pl.String,
    "pot": pl.Int64,
    "payouts": pl.List(pl.Int64),
    "scores": pl.List(pl.List(pl.Int64)),
    "events": pl.List(EVENT),
    # Formats 1 and 2 end here. All but the first are null where they do not apply.
    "game": pl.String,
    "event": pl.Int64,
    "level": pl.Int64,
    "table": pl.Int64,
    "big_blind": pl.Int64,
    "players": pl.List(pl.Int64),
    "chairs": pl.List(pl.Int64),
}
SCHEMA = pl.Schema(_COLUMNS)
FILE_BYTES = 8 << 20  # Of hands in memory, before they are written.
# Parquet's statistics would double the time, and pages that fit in the cache save a fifth.
_QUICKLY = {"compression_level": 1, "statistics": False, "data_page_size": 64 << 10}


class HandWriter:
    def __init__(self, run: Path, written: int = 0) -> None:
        self._folder = run / "hands"
        self._pending: list[pl.DataFrame] = []
        self._bytes = 0.0
        self._written = written

    def start_after(self, block: int, matchup: int) -> None:
        """Drop the hands of later rows, which will be played again."""
        is_earlier = pl.col("block") < block
        is_kept = is_earlier | ((pl.col("block") == block) & (pl.col("matchup") <= matchup))
        for path in reversed(hand_files(self._folder.parent)):
            try:
                hands = read_frame(path)
            except RunError:
                set_aside(path)
                continue
            kept = hands.filter(is_kept)
            if kept.is_empty():
                path.unlink()
                continue
            if len(kept) < len(hands):
                write_frame(path, kept)
            self._written = int(path.stem) + len(kept)
            return

    def add(self, hands: pl.DataFrame | None) -> None:
        if hands is not None:
            self._pending.append(hands)
            self._bytes += hands.estimated_size()
        if self._bytes >= FILE_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._pending:
            hands = pl.concat(self._pending)
            self._folder.mkdir(exist_ok=True)
            path = self._folder / f"{self._written:015d}.parquet"
            write_frame(path, hands, **_QUICKLY)
            self._written += len(hands)
            self._pending, self._bytes = [], 0


def hand_files(run: Path) -> list[Path]:
    return sorted((run / "hands").glob("[0-9]*.parquet"))


def set_aside(path: Path) -> None:
    """Until its hands have been recorded again."""
    path.rename(path.with_suffix(".damaged"))


def in_schema(hands: pl.DataFrame, game: str | None = None) -> pl.DataFrame:
    """Earlier formats had fewer columns, and fewer kinds of event."""
    missing = {
        name: pl.lit(game if name == "game" else None) for name in SCHEMA if name not in hands
    }
    return hands.with_columns(**missing).select(SCHEMA.names()).cast(SCHEMA)


def upgrade_hands(run: Path, game: str) -> None:
    """The files of one run must agree."""
    for path in hand_files(run):
        with suppress(RunError):  # One that is damaged is recorded again.
            write_frame(path, upgraded_hands(in_schema(read_frame(path), game), 3))


def scan_hands(run: Path) -> pl.LazyFrame:
    files = hand_files(run)
    return pl.scan_parquet(files, glob=False) if files else pl.LazyFrame(schema=SCHEMA)
