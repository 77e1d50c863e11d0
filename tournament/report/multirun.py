"""One table over all the runs of a sweep."""

import polars as pl

from tournament.report.cells import columns, interval, signed
from tournament.store.outcome import Outcome

MAX_BOTS_A_RUN = 10  # In the terminal.
_KEPT = ["bot", "rank", "hands", "rate", "ci_low", "ci_high", "unit", "disqualified", "faults"]


def run_rows(index: int, swept: dict[str, str], outcome: Outcome) -> pl.DataFrame:
    # A swept key may have the name of a column of ours, as `hands` does.
    values = {f"{key}=" if key in _KEPT else key: pl.lit(value) for key, value in swept.items()}
    table = outcome.summary.standings.select(_KEPT)
    return table.with_columns(run=pl.lit(index, pl.Int64), **values).select("run", *values, *_KEPT)


def overview(table: pl.DataFrame) -> str:
    swept = table.columns[1 : -len(_KEPT)]
    rows = [["run", *(key.rstrip("=") for key in swept), "bot", "rate", "95% interval", "unit"]]
    has_faults = bool(table["faults"].sum())
    if has_faults:
        rows[0].append("faults")
    for row in table.filter(pl.col("rank") <= MAX_BOTS_A_RUN).iter_rows(named=True):
        which = [str(row[key]) if row["rank"] == 1 else "" for key in ("run", *swept)]
        counts, unit = "hands", f"{row['unit']}/100"
        if row["unit"] == "percent":
            counts, unit = "events", "ROI %"
        rows.append([*which, row["bot"], signed(row["rate"]), interval(row, counts), unit])
        if has_faults:
            rows[-1].append(f"{row['faults']:,}")
    align = ">" + "<" * len(swept) + "<>><"
    return "\n".join(columns(rows, align.ljust(len(rows[0]), ">")))
