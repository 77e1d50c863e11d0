"""How a league's bots have stood over their versions."""

from pathlib import Path

import polars as pl

from tournament.records.run_info import RunInfo
from tournament.records.words import counted
from tournament.report import cells
from tournament.store.files import read_frame

_COLUMNS = ["update", "season", "time", "bot", "version", "rank", "rate", "ci_low", "ci_high"]


def read_history(folder: Path) -> pl.DataFrame | None:
    """A row for each bot after each update of a league. None for a run."""
    path = folder / "history.parquet"
    return read_frame(path, _COLUMNS) if path.exists() else None


def season_words(history: pl.DataFrame) -> str:
    last = history.sort("update").row(-1, named=True)
    updates = history.filter(season=last["season"])["update"].n_unique()
    return f"Season {last['season']}, {counted(updates, 'update')}, the last on {last['time'][:10]}"


def versions(history: pl.DataFrame, bots: list[str]) -> pl.DataFrame:
    """How each version last stood, for those of the bots that have had several, in their order."""
    return (
        history.with_columns(among=pl.len().over("update"))
        .filter(pl.col("bot").is_in(bots))
        .sort("update")
        .unique(["bot", "version"], keep="last")
        .filter(pl.len().over("bot") > 1)
        .with_columns(is_current=pl.col("update") == pl.col("update").max().over("bot"))
        .sort(pl.col("bot").cast(pl.Enum(bots)), "version")
    )


def version_cells(table: pl.DataFrame, info: RunInfo) -> list[list[str]]:
    rows = [["bot", "version", "rank", info.rate_unit, "95% interval", "season", "as of"]]
    for row in table.iter_rows(named=True):
        interval = cells.interval(row | {"disqualified": row["rate"] is None}, info.counts)
        when = "now" if row["is_current"] else row["time"][:10]
        results = f"{row['rank']} of {row['among']}", cells.signed(row["rate"]), interval
        rows.append([row["bot"], str(row["version"]), *results, str(row["season"]), when])
    return rows


def version_points(table: pl.DataFrame) -> pl.DataFrame:
    """The points of a chart with a line for each bot."""
    words = "{}, version {}: rank {} of {} in season {}"
    label = pl.format(words, "bot", "version", "rank", "among", "season")
    return table.select("rate", "ci_low", "ci_high", line="bot", x="version", bot=label)
