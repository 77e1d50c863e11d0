"""Every table of results. Saving, `Run`, `export`, `verify` and the report go through this list."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl

from tournament.records.run_info import RunInfo
from tournament.stats.tables.decision_times import decision_times
from tournament.stats.tables.leaks import LEAK_COLUMNS, why_no_leaks
from tournament.stats.tables.partings import why_no_partings
from tournament.stats.tables.places import place_tables
from tournament.stats.tables.standings import Summary
from tournament.stats.unrated import without_rates


@dataclass(frozen=True)
class ResultTable:
    """A table that a run saves as NAME.parquet, and that its `Run` has as an attribute.

    `derive` makes it from the summary alone. For a table that grows with the run it yields pieces,
    at least one, so that the whole is never in memory.
    """

    name: str
    derive: Callable[[Summary], pl.DataFrame | Iterator[pl.DataFrame]]
    # The report shows the table under these words. None where the page has a section made for it.
    caption: str | None
    is_saved: Callable[[RunInfo], bool] = lambda _: True
    why_empty: Callable[[RunInfo], str | None] = lambda _: None  # Told to whoever asks for it.
    has_rates: bool = False  # In the run's unit, which an export then names.

    def pieces(self, summary: Summary) -> Iterator[pl.DataFrame]:
        """The table, with no rate for a disqualified bot."""
        derived = self.derive(summary)
        for piece in [derived] if isinstance(derived, pl.DataFrame) else derived:
            yield without_rates(self.name, piece, summary.info, summary.faults.disqualified)


def _has_events(info: RunInfo) -> bool:
    return info.format.has_events


TABLES = [
    ResultTable("standings", lambda run: run.standings, None, has_rates=True),
    ResultTable("matchups", lambda run: run.matchups, None, has_rates=True),
    ResultTable("comparisons", lambda run: run.comparisons, None, has_rates=True),
    ResultTable("play", lambda run: run.play, None, has_rates=True),
    ResultTable("positions", lambda run: run.positions, None, has_rates=True),
    ResultTable(
        "leaks",
        lambda run: run.leaks[LEAK_COLUMNS],
        None,
        lambda info: not why_no_leaks(info),
        why_no_leaks,
        has_rates=True,
    ),
    ResultTable("incidents", lambda run: run.faults.table, None),
    ResultTable(
        "games", lambda run: run.games, None, lambda info: bool(info.games), has_rates=True
    ),
    ResultTable("finishes", lambda run: run.finishes, None, _has_events),
    ResultTable("places", lambda run: place_tables(run.ledger(), run.info), None, _has_events),
    ResultTable("worth", lambda run: run.worth, None, lambda info: info.luck),
    ResultTable("open_verdicts", lambda run: run.open_verdicts, None, has_rates=True),
    ResultTable(
        "partings",
        lambda run: run.partings,
        None,
        lambda info: info.has_partings,
        why_no_partings,
        has_rates=True,
    ),
    ResultTable("decision_times", decision_times, None),
]
