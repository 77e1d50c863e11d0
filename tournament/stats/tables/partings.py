"""What each kind of difference between a candidate and the baseline earned.

A hand belongs to the first move at which the two part, so the kinds add up to the whole difference.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from engine_ext.bindings.spec import Structure
from engine_ext.runners.partings import Parted, Partings
from tournament.records.run_info import RunInfo
from tournament.stats.parting_words import LUCK, NOT_COMPARED, SAME, parting_words
from tournament.stats.rates import Floats, Rates, Scores, interval_columns

EXAMPLES = ("first_hand", "baseline_first_hand", "biggest_hand", "baseline_biggest_hand")
PARTINGS = pl.Schema(
    dict.fromkeys(("bot", "baseline", "kind"), pl.String())
    | dict.fromkeys(("hands", "chips"), pl.Int64())
    | dict.fromkeys(("difference", "ci_low", "ci_high"), pl.Float64())
    | dict.fromkeys(EXAMPLES, pl.Int64())
)


def no_partings() -> pl.DataFrame:
    return pl.DataFrame(schema=PARTINGS)


def why_no_partings(info: RunInfo) -> str | None:
    """A sentence, if the run has none."""
    if not info.format.has_field or info.candidates < 2:
        return "Partings are those of a gauntlet or a race of two or more bots."
    if not info.shares_deals:
        return "With share_deals=false no two candidates play the same hand."
    if info.baseline is None:
        return "To see where the candidates' moves differ, run it again with a baseline."
    if not info.leaks:
        return "To see where the candidates' moves differ, run it again with leaks=true."
    if getattr(info, "status", "complete") != "complete":
        return "Where the candidates' moves differ is worked out when the run is complete."
    return None


class CandidateSums:
    """One candidate's difference from the baseline, as the partings and what they leave out."""

    def __init__(self, info: RunInfo, bot: int) -> None:
        self._info, self._bot = info, bot
        self.partings = Partings()
        self.compared = 0  # Hands.
        self._rest = Rates(info, 2)  # The chips of the other hands, and the adjustment for luck.

    def add_blocks(self, lead: Scores, chips: Floats, parted: Floats, matches: Floats) -> None:
        """By block: the lead as it is rated, the same in plain chips, and the partings' share."""
        rest = np.column_stack([chips - parted, lead.won - chips])
        trials, swing = (np.column_stack([part, part]) for part in (lead.trials, lead.swing))
        self._rest.add(Scores(rest, trials, swing), matches)

    def _intervals(self, kinds: list[Parted], is_watched: bool) -> dict[str, Any]:
        """For each kind, and then for each of the rest. All are over the same hands."""
        rates = Rates(self._info, len(kinds) + 2)
        rates.sums[:], rates.swing[:] = self._rest.sums[:, :1], self._rest.swing[0]
        rates.sums[:, -2:] = self._rest.sums
        for index, kind in enumerate(kinds):
            rates.set_winnings(index, kind.chips, kind.squares, kind.products, kind.blocks)
        evidence = rates.evidence()
        half = evidence.half_width(is_watched)
        return interval_columns(evidence.mean, half, self._info.scale, "difference")

    def _examples(self, parted: Parted) -> dict[str, int]:
        info = self._info
        tables = info.matchups // info.candidates
        numbers = [
            hand * info.matchups + bot * tables + table
            for hand, table in (parted.first, parted.biggest)
            for bot in (self._bot, info.baseline_index or 0)
        ]
        return dict(zip(EXAMPLES, numbers, strict=True))

    def rows(self, structure: Structure, is_watched: bool) -> Iterator[dict[str, Any]]:
        """The kinds, the costliest first, and then the rows that complete the sums."""
        info, kinds = self._info, self.partings.kinds()
        (other_chips, _), (hands, _) = self._rest.sums[:2]
        if not hands:
            return
        rows: list[dict[str, Any]] = [
            {"kind": parting_words(kind, structure), "hands": each.hands, "chips": each.chips}
            | self._examples(each)
            for kind, each in kinds.items()
        ]
        same = self.compared - sum(each.hands for each in kinds.values())
        rest = {
            "kind": NOT_COMPARED,
            "hands": int(hands) - self.compared,
            "chips": int(other_chips),
        }
        rows += [rest, {"kind": LUCK}]
        for name, values in self._intervals(list(kinds.values()), is_watched).items():
            for row, value in zip(rows, values.tolist(), strict=True):
                row[name] = value
        luck, rest = rows.pop(), rows.pop()
        rows.sort(key=lambda row: row["chips"])
        zeros = dict.fromkeys(("difference", "ci_low", "ci_high"), 0.0)
        rows.append({"kind": SAME, "hands": same, "chips": 0} | zeros)
        rows += [row for row, column in ((rest, "hands"), (luck, "difference")) if row[column]]
        for row in rows:
            yield {"bot": info.bots[self._bot], "baseline": info.baseline} | row
