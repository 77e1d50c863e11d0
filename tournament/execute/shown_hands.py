"""The hands that a report shows: a run's biggest pots, and others by their numbers."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tournament.errors import InputError, RunError
from tournament.execute.row_replayer import LONGEST, RowReplayer, brief_rows
from tournament.planning.sizing import UNLIMITED
from tournament.records.rows import NOT_COUNTED, Rows, joined
from tournament.stats.biggest_pots import POTS_SHOWN, leading, pots_held
from tournament.store.files import read_frame
from tournament.store.hand_schema import SCHEMA, in_schema
from tournament.store.hands import sound_hand_files
from tournament.store.migrate import upgraded_unindexed_hands
from tournament.store.person import has_person

_SEARCHED_FILES = 20  # Under `record=all` there may be thousands.
# In a game with no pot, it is the biggest win.
_SIZE = pl.when(pl.col("pot") > 0).then("pot").otherwise(pl.col("payouts").list.max())


class BiggestPots(NamedTuple):
    """Some hands, the biggest pot first."""

    hands: pl.DataFrame
    are_the_runs: bool  # If not, they are only the biggest of the hands that can still be had.


def _recorded(run: Path) -> Iterator[pl.DataFrame]:
    """The recorded hands, as far as they are sound."""
    with suppress(RunError):
        for path in sound_hand_files(run):
            with suppress(RunError):
                hands = read_frame(path).filter(pl.col("events").list.len() <= LONGEST)
                yield hands if "notes" in hands else in_schema(upgraded_unindexed_hands(hands))


def _best(hands: pl.DataFrame, one_a_deal: bool) -> pl.DataFrame:
    places = hands.select("block", "matchup", "hand", "deal", size=-_SIZE).with_row_index()
    places = places.sort("size", "block", "matchup", "hand")
    distinct = places.filter(pl.col("deal" if one_a_deal else "hand").is_first_distinct())
    return hands[distinct["index"].head(POTS_SHOWN)]


def _leading_rows(run: Path) -> tuple[Rows | None, bool]:
    """The rows with the biggest pots, and whether all rows say what theirs were."""
    best, are_counted = None, True
    for rows in brief_rows(run):
        are_counted &= not (rows["top_pot"] == NOT_COUNTED).any()
        rows = rows if best is None else joined([best, rows])
        best = rows[leading(rows)]
    return best, are_counted


def _played_again(run: Path, one_a_deal: bool) -> BiggestPots:
    best = pl.DataFrame(schema=SCHEMA)
    rows, are_counted = _leading_rows(run)
    if rows is None or not len(rows):
        return BiggestPots(best, are_counted)
    held = pots_held(rows)
    wanted = [
        (row, range(UNLIMITED) if count > 1 else range(row["top_hand"], row["top_hand"] + 1))
        for row, count in zip(rows, held, strict=True)
        if count or one_a_deal
    ]
    choose = partial(_best, one_a_deal=one_a_deal)
    for hands in RowReplayer(run).frames(wanted, choose):
        best = choose(pl.concat([best, hands])) if len(best) else hands
        # Where many pots are equal, the first rows have enough of them.
        if len(best) == POTS_SHOWN and best.select(_SIZE.min()).item() >= rows["top_pot"][0]:
            break
    found = best.select(_SIZE).to_series().to_list()
    due = sorted([*rows["top_pot"], *rows["next_pot"]], reverse=True)
    due = [pot for pot in due[: 1 if one_a_deal else POTS_SHOWN] if pot]
    has_all = len(found) >= len(due) and all(np.greater_equal(found[: len(due)], due))
    return BiggestPots(best, are_counted and has_all)


def biggest_pots(run: Path, one_a_deal: bool = False) -> BiggestPots:
    """The hands with the biggest pots, or the biggest wins in a game with no pot."""
    best = pl.DataFrame(schema=SCHEMA)
    if has_person(run):
        return BiggestPots(_best(pl.concat([best, *_recorded(run)]), one_a_deal), True)
    with suppress(InputError, RunError):
        best, are_the_runs = _played_again(run, one_a_deal)
        if are_the_runs:
            return BiggestPots(best, True)
    for hands in islice(_recorded(run), _SEARCHED_FILES):
        best = _best(pl.concat([best, _best(hands, one_a_deal)]), one_a_deal)
    return BiggestPots(best, False)


def _numbered_again(run: Path, numbers: Collection[int]) -> Iterator[pl.DataFrame]:
    replayer = RowReplayer(run)
    job, matchups = replayer.job, replayer.job.pairing.matchups
    by_row: defaultdict[int, list[int]] = defaultdict(list)
    for number in numbers:
        hand, matchup = divmod(number, matchups)
        by_row[job.blocks.holding(hand // job.hand_numbers_each) * matchups + matchup].append(hand)
    wanted = []
    for rows in brief_rows(run):
        places = rows["block"] * matchups + rows["matchup"]
        for index in np.flatnonzero(np.isin(places, list(by_row)) & (rows["hands"] > 0)):
            hands = by_row[places[index]]
            wanted.append((rows[index].copy(), range(min(hands), max(hands) + 1)))
        if places[-1] >= max(by_row):
            break
    return replayer.frames(wanted, lambda hands: hands.filter(pl.col("hand").is_in(list(numbers))))


def hands_numbered(run: Path, numbers: Collection[int]) -> dict[int, dict[str, Any]]:
    """Those of these hands that can be had without running a user's bot, by number."""
    found: dict[int, dict[str, Any]] = {}
    files = None if has_person(run) else _SEARCHED_FILES
    with suppress(InputError, RunError):
        for hands in _numbered_again(run, numbers) if numbers and files else ():
            found |= {hand["hand"]: hand for hand in hands.iter_rows(named=True)}
    missing, recorded = set(numbers) - set(found), islice(_recorded(run), files)
    while missing and (some := next(recorded, None)) is not None:
        for hand in some.filter(pl.col("hand").is_in(list(missing))).iter_rows(named=True):
            found[hand["hand"]] = hand
            missing.discard(hand["hand"])
    return found
