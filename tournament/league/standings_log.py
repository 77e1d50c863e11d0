"""history.parquet: a league's standings after each update that changed them."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from tournament.errors import RunError
from tournament.store.files import read_frame, write_frame
from tournament.store.league import HISTORY, LeagueState

_SCHEMA = {
    **dict.fromkeys(["update", "season"], pl.Int64),
    **dict.fromkeys(["time", "bot"], pl.String),
    "version": pl.Int64,
    "fingerprint": pl.String,
    **dict.fromkeys(["rank", "hands"], pl.Int64),
    **dict.fromkeys(["rate", "ci_low", "ci_high"], pl.Float64),
}


def _read(path: Path, warn: Callable[[str], object]) -> pl.DataFrame:
    try:
        if path.exists():
            return read_frame(path, list(_SCHEMA))
    except RunError as error:
        warn(f"{error} The history starts again, and that file is now {HISTORY}.damaged.")
        path.replace(path.with_name(f"{HISTORY}.damaged"))
    return pl.DataFrame(schema=_SCHEMA)


def add_to_history(
    folder: Path, state: LeagueState, standings: pl.DataFrame, warn: Callable[[str], object]
) -> None:
    """A bot's versions are the fingerprints that its name has had, numbered from 1."""
    history = _read(folder / HISTORY, warn)
    last = history["update"][-1] if len(history) else 0
    latest = standings.with_columns(
        update=last + 1,
        season=state.seasons.index(state.seed or 0) + 1,
        time=pl.lit(datetime.now(UTC).isoformat(timespec="seconds")),
        version=0,
        fingerprint=pl.col("bot").replace_strict(state.bots),
    )
    latest = latest.select(pl.col(name).cast(kind) for name, kind in _SCHEMA.items())
    stamps = "update", "time", "version"
    if latest.drop(stamps).equals(history.filter(update=last).drop(stamps)):
        return
    is_new = pl.col("fingerprint").is_first_distinct()
    history = pl.concat([history, latest]).with_columns(version=is_new.cum_sum().over("bot"))
    first = pl.col("version").first().over("bot", "fingerprint").cast(pl.Int64)
    write_frame(folder / HISTORY, history.with_columns(first))
