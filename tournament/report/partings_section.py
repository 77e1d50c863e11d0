"""The report's section on where candidates part ways with the baseline."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from tournament.execute.shown_hands import hands_numbered
from tournament.records.run_info import RunInfo
from tournament.records.words import counted
from tournament.report.cells import Row
from tournament.report.partings import by_candidate, kind_cells, largest
from tournament.report.replayer import Example
from tournament.stats.parting_words import LUCK, OPPONENT
from tournament.stats.tables.partings import EXAMPLES, why_no_partings
from tournament.stats.tables.standings import Summary
from tournament.store.manifest import Manifest

PAGE_BOTS = 24
PAGE_KINDS = 40  # For each bot.
REPLAYED_KINDS = 24  # In all. Each puts up to four hands into the page.


@dataclass(frozen=True)
class PartingsSection:
    """What partings.html shows, and the hands that it links to."""

    candidates: list[Row]
    left_out: int  # Candidates.
    examples: list[Example]
    why_none: str | None


def _opponents_part(rows: pl.DataFrame, info: RunInfo) -> list[str]:
    hands = rows.filter(kind=OPPONENT)["hands"].sum()
    if not hands:
        return []
    return [
        f"In {counted(int(hands), 'hand')} an opponent moved differently before {rows['bot'][0]} "
        f"and {info.baseline} did, by its memory of earlier hands or its own randomness. "
        "No decision in those hands can be given the credit or the blame."
    ]


def _parting_event(own: Row, other: Row) -> int:
    """The index of the first event that differs."""
    pairs = enumerate(zip(own["events"], other["events"], strict=False))
    return next((index for index, (first, second) in pairs if first != second), 0)


def _marked(row: Row, own: Row, other: Row, event: int) -> Iterator[Example]:
    words = f"{row['bot']} {row['kind']}" if row["kind"] != OPPONENT else row["kind"]
    for hand, twin in (own, other), (other, own):
        mark = f"Here it parts from hand {twin['hand']}: {words}."
        yield Example(hand, "Where they part ways", {event: mark})


def partings_section(summary: Summary, info: Manifest, run: Path) -> PartingsSection:
    everyone = list(by_candidate(summary))
    shown = everyone[:PAGE_BOTS]
    replayed = [
        row
        for _, rows in shown
        for row in rows.drop_nulls("first_hand").head(REPLAYED_KINDS // len(shown)).to_dicts()
    ]
    hands = hands_numbered(run, {row[name] for row in replayed for name in EXAMPLES})
    examples: list[Example] = []
    links: dict[tuple[str, str], dict[tuple[int, int], tuple[str, int]]] = {}
    for row in replayed:
        for label, names in ("first", EXAMPLES[:2]), ("biggest", EXAMPLES[2:]):
            own, other = (row[name] for name in names)
            found = links.setdefault((row["bot"], row["kind"]), {})
            if own in hands and other in hands and (own, other) not in found:
                event = _parting_event(hands[own], hands[other])
                found[own, other] = label, event
                examples += _marked(row, hands[own], hands[other], event)
    candidates = [
        {
            "bot": comparison["bot"],
            "rows": [
                (kind_cells(row), links.get((comparison["bot"], row["kind"]), {}))
                for row in largest(rows, PAGE_KINDS)
            ],
            "total": kind_cells(comparison | {"kind": "in all"}),
            "notes": _opponents_part(rows, info),
            "has_luck": LUCK in rows["kind"],
        }
        for comparison, rows in shown
    ]
    why_none = None
    if info.format.has_field and info.candidates > 1:
        why_none = why_no_partings(info)
    return PartingsSection(candidates, len(everyone) - len(shown), examples, why_none)
