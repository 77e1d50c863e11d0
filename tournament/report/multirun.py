"""One table over all the runs of a sweep."""

from typing import Any

import polars as pl

from tournament.config.as_typed import is_about_bots
from tournament.execute.saved_run import Run
from tournament.report.cells import columns, interval, signed
from tournament.report.comparison import comparable_bots, differences
from tournament.store.outcome import Outcome
from tournament.store.sweep import Swept

MAX_BOTS_A_RUN = 10  # In the terminal.
_KEPT = ["bot", "rank", "hands", "rate", "ci_low", "ci_high", "unit", "disqualified", "faults"]
_DIFFERENCES = {
    "baseline_run": pl.Int64,
    "baseline_bot": pl.String,
    "difference": pl.Float64,
    "difference_low": pl.Float64,
    "difference_high": pl.Float64,
    "verdict": pl.String,
    "paired_hands": pl.Int64,
}


def run_rows(index: int, swept: dict[str, str], outcome: Outcome) -> pl.DataFrame:
    # A swept key may have the name of a column of ours, as `hands` does.
    values = {f"{key}=" if key in _KEPT else key: pl.lit(value) for key, value in swept.items()}
    table = outcome.summary.standings.select(_KEPT)
    return table.with_columns(run=pl.lit(index, pl.Int64), **values).select("run", *values, *_KEPT)


def baseline_runs(swept: list[Swept]) -> list[int]:
    """For each run, the first that differs from it in its bots alone. Run 0, if no bot is swept."""
    others = [key for key in swept[0] if not is_about_bots(key)]
    if len(others) == len(swept[0]):
        return [0] * len(swept)
    firsts: dict[tuple[str, ...], int] = {}
    return [firsts.setdefault(tuple(run[key] for key in others), n) for n, run in enumerate(swept)]


def with_differences(table: pl.DataFrame, swept: list[Swept], runs: list[Run]) -> pl.DataFrame:
    """Add each bot's rate less its rate in the baseline run."""
    compared = [
        (index, base, pairs)
        for index, base in enumerate(baseline_runs(swept))
        if base != index and (pairs := comparable_bots(runs[base], runs[index]))
    ]
    in_all, rows = sum(len(pairs) for *_, pairs in compared), []
    for index, base, pairs in compared:
        found = differences(runs[base], runs[index], pairs, in_all)
        for (old, new), each in zip(pairs, found, strict=True):
            figures = (float(each[key]) for key in ("gap", "ci_low", "ci_high"))
            rows.append(
                (index, new, base, old, *figures, str(each["verdict"]), int(each["trials"]))
            )
    schema = {"run": pl.Int64, "bot": pl.String} | _DIFFERENCES
    added = pl.DataFrame(rows, schema, orient="row")
    return table.join(added, on=["run", "bot"], how="left", maintain_order="left")


def _difference_cells(row: dict[str, Any], counts: str) -> list[str]:
    if row["baseline_run"] is None:
        return [""] * 4
    other = "" if row["baseline_bot"] == row["bot"] else f", {row['baseline_bot']}"
    against = f"run {row['baseline_run']}{other}{'' if row['paired_hands'] else ', not paired'}"
    bounds = {"ci_low": row["difference_low"], "ci_high": row["difference_high"]}
    return [against, signed(row["difference"]), interval(bounds, counts), row["verdict"]]


def overview(table: pl.DataFrame) -> str:
    swept = table.columns[1 : -len(_KEPT) - len(_DIFFERENCES)]
    rows = [["run", *(key.rstrip("=") for key in swept), "bot", "rate", "95% interval", "unit"]]
    align = ">" + "<" * len(swept) + "<>><"
    has_differences, has_faults = bool(table["baseline_run"].count()), bool(table["faults"].sum())
    if has_differences:
        rows[0] += ["against", "difference", "95% interval", "verdict"]
        align += "<>><"
    if has_faults:
        rows[0].append("faults")
    for row in table.filter(pl.col("rank") <= MAX_BOTS_A_RUN).iter_rows(named=True):
        which = [str(row[key]) if row["rank"] == 1 else "" for key in ("run", *swept)]
        counts, unit = "hands", f"{row['unit']}/100"
        if row["unit"] == "percent":
            counts, unit = "events", "ROI %"
        rows.append([*which, row["bot"], signed(row["rate"]), interval(row, counts), unit])
        if has_differences:
            rows[-1] += _difference_cells(row, counts)
        if has_faults:
            rows[-1].append(f"{row['faults']:,}")
    return "\n".join(columns(rows, align.ljust(len(rows[0]), ">")))
