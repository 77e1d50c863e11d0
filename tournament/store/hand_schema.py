"""The columns of recorded hands, and their encoding. Workers import this too."""

import io
from typing import Any

import polars as pl

from engine_ext.bindings.values import EVENT_KINDS

FILE_BYTES = 16 << 20  # Of a file's hands, as a frame. Readers take in a whole file at a time.

EVENT = pl.Struct(
    {
        "kind": pl.Enum(EVENT_KINDS),
        "seat": pl.Int8,
        "amount": pl.Int64,
        "cards": pl.String,
        "round": pl.UInt8,
    }
)
# `event` is an index into the hand's events.
NOTE = pl.Struct({"event": pl.Int64, "seat": pl.Int8, "text": pl.String})
# Lists run by seat, but for the events and the notes.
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
    "game": pl.String,
    # These are null where they do not apply.
    "event": pl.Int64,
    "level": pl.Int64,
    "table": pl.Int64,
    "big_blind": pl.Int64,
    "players": pl.List(pl.Int64),
    "chairs": pl.List(pl.Int64),
    "notes": pl.List(NOTE),
}
SCHEMA = pl.Schema(_COLUMNS)
_NULLS = SCHEMA.to_frame().clear(1)


def in_schema(hands: pl.DataFrame) -> pl.DataFrame:
    """The hands with every column in its order and type. Those that they lack are null."""
    # Unlike a query, this wakes none of Polars' threads, which a short run would wait for.
    present, count = hands.to_dict(), len(hands)
    columns = [
        present[name].cast(kind) if name in present else _NULLS[name].new_from_index(0, count)
        for name, kind in SCHEMA.items()
    ]
    return pl.DataFrame(columns)


def to_parquet(hands: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    # Parquet's statistics would double the time, and pages that fit in the cache save a fifth.
    hands.write_parquet(buffer, compression_level=1, statistics=False, data_page_size=64 << 10)
    return buffer.getvalue()
