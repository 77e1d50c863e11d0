"""Where candidates part ways with the baseline, as cells of text and for the terminal."""

from collections.abc import Iterator

import polars as pl

from tournament.records.run_info import RunInfo
from tournament.records.words import counted
from tournament.report import cells
from tournament.report.cells import Row
from tournament.stats.parting_words import SAME
from tournament.stats.tables.partings import EXAMPLES
from tournament.stats.tables.standings import Summary

PRINTED_BOTS = 3
PRINTED_KINDS = 3


def by_candidate(summary: Summary) -> Iterator[tuple[Row, pl.DataFrame]]:
    """Each candidate's comparison and its rows, best first, with the largest kinds first."""
    parts = summary.partings.partition_by("bot", as_dict=True)
    is_kind = pl.col("first_hand").is_not_null()
    for comparison in summary.comparisons.iter_rows(named=True):
        if (rows := parts.get((comparison["bot"],))) is not None:
            size = pl.when(is_kind).then(pl.col("chips").abs()).otherwise(-1)
            yield comparison, rows.sort(size, descending=True, maintain_order=True)


def largest(rows: pl.DataFrame, most: int) -> list[Row]:
    """The largest kinds, one row for the others, and then the rows that are no partings."""
    kinds = rows.filter(pl.col("first_hand").is_not_null())
    shown = kinds.rows(named=True)
    if len(shown) > most + 1:
        sums = kinds[most:]["hands", "difference"].sum().row(0, named=True)
        shown[most:] = [{"kind": counted(len(kinds) - most, "other kind")} | sums]
    return shown + rows[len(kinds) :].rows(named=True)


def kind_cells(row: Row) -> list[str]:
    has_interval = "ci_low" in row and row["kind"] != SAME
    return [
        row["kind"],
        cells.number_cell(row["hands"], ","),
        cells.signed(row["difference"]),
        cells.interval(row) if has_interval else "",
    ]


def parting_lines(summary: Summary, info: RunInfo) -> list[str]:
    """For the terminal: the few largest kinds of each of the first candidates."""
    lines: list[str] = []
    shown = [
        rows
        for _, rows in by_candidate(summary)
        if summary.ranking.contenders([rows["bot"][0]]) and rows["first_hand"][0] is not None
    ]
    for rows in shown[:PRINTED_BOTS]:
        table = [["first difference", "hands", info.rate_unit, "95% interval", "example"]]
        for row in largest(rows, PRINTED_KINDS):
            if row["kind"] != SAME:
                first, other = (row.get(name) for name in EXAMPLES[:2])
                table.append([*kind_cells(row), "" if first is None else f"{first}, {other}"])
        title = f"Where {rows['bot'][0]} parts ways with {info.baseline}, and what that earns:"
        lines += [title, *cells.columns(table, "<>>><"), ""]
    if not lines:
        return []
    more = ", and every candidate," if len(shown) > PRINTED_BOTS else ""
    return [
        *lines[:-1],
        "example: its hand and the baseline's, for `tournament show`. "
        f"Every kind{more} is in partings.parquet.",
    ]
