"""Every table of results. Saving, `Run`, `export`, `verify` and the report go through this list."""

from tournament.records.run_info import RunInfo
from tournament.stats.tables.places import place_tables
from tournament.stats.tables.table import ResultTable


def _has_events(info: RunInfo) -> bool:
    return info.format.has_events


TABLES = [
    ResultTable("standings", lambda run: run.standings, None),
    ResultTable("matchups", lambda run: run.matchups, None),
    ResultTable("comparisons", lambda run: run.comparisons, None),
    ResultTable("play", lambda run: run.play, None),
    ResultTable("positions", lambda run: run.positions, None),
    ResultTable("incidents", lambda run: run.faults.table, None),
    ResultTable("games", lambda run: run.games, None, lambda info: bool(info.games)),
    ResultTable("finishes", lambda run: run.finishes, None, _has_events),
    ResultTable("places", lambda run: place_tables(run.ledger(), run.info), None, _has_events),
]
