from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import by_bot, write_bot

from tournament.formats.round_robin import AllTables
from tournament.records.blocks import Blocks


def ledger(run):
    return pl.read_parquet(run.path / "blocks")


def test_blocks_start_at_one_match_and_double_every_128_up_to_the_cap():
    blocks = Blocks(length=10**6, match_size=10, max_block=6)
    sizes = [b - a for a, b in pairwise(map(blocks.start, range(601)))]
    assert sizes == [10] * 128 + [20] * 128 + [40] * 128 + [60] * 216


@given(st.integers(1, 10**12), st.integers(2, 10**4), st.integers(1, 1000))
def test_blocks_cover_the_hands(hands, match_hands, cap):
    blocks = Blocks(hands, match_hands, cap)
    assert blocks.start(blocks.count - 1) < hands == blocks.start(blocks.count)


@given(st.integers(1, 40), st.integers(2, 10), st.integers(1, 60), st.integers(0, 5))
def test_every_block_seats_every_bot_equally_often(bots, seats, most, block):
    format = AllTables(bots, seats, most, key=1)
    lineups = format.lineups(np.arange(format.matchups) + block * format.matchups).tolist()
    assert len(lineups) == format.matchups <= max(most, bots)
    seated = Counter(bot for lineup in lineups for bot in lineup)
    assert seated == dict.fromkeys(range(bots), len(lineups) * seats / bots)
    for lineup in lineups:
        assert len(lineup) == seats
        assert max(Counter(lineup).values()) == -(-seats // bots)


def test_sampled_line_ups_bring_all_pairs_together_about_equally():
    format = AllTables(bots=20, seats=6, max_matchups=100, key=1)
    lineups = format.lineups(np.arange(128 * format.matchups)).tolist()
    met = Counter(pair for lineup in lineups for pair in combinations(lineup, 2))
    assert list(met.values()) == pytest.approx([12_800 * 15 / 190] * 190, rel=0.2)


def test_a_sample_of_line_ups_agrees_with_the_full_round_robin(play):
    keys = {"bots": ["folder", "caller", "raiser", "random", "tight", "loose"], "seats": 3}
    full = by_bot(play(**keys, hands=60_000, limit="fixed"), "rate")
    sample = play(**keys, hands=30_000, limit="fixed", format={"max_matchups": 4})
    assert sample.manifest["matchups"] == 4
    for bot, low, high in sample.standings.select("bot", "ci_low", "ci_high").iter_rows():
        assert abs(full[bot] - (low + high) / 2) < high - low


@pytest.mark.parametrize(
    ("seats", "duplicate", "played"), [(2, True, 102), (6, True, 102), (6, False, 101)]
)
def test_hands_are_rounded_up_to_whole_deals(play, seats, duplicate, played):
    run = play(bots=["caller", "random"], seats=seats, duplicate=duplicate, hands=101)
    assert run.manifest["hands_played"] == played
    assert run.standings["hands"].sum() == played * seats


@pytest.mark.parametrize("duplicate", [True, False])
def test_every_bot_plays_every_position_and_neighbours_change(play, tmp_path, duplicate):
    log = tmp_path / "log"
    members = """
        def __init__(self, name):
            self.name = name

        def hand_ended(self, result):
            position = (result.seat - result.button) % 3
            print(self.name, position, *result.hole, *result.board, file=LOG, flush=True)
    """
    file = write_bot(tmp_path / "a.py", head=f"LOG = open({str(log)!r}, 'w')", members=members)
    bots = {name: {"file": file, "name": name} for name in "abc"}
    play(bots=bots, seats=3, hands=300, match_length=1, duplicate=duplicate)
    lines = [line.split(" ", 2) for line in log.read_text().splitlines()]
    assert set(Counter((name, position) for name, position, _ in lines).values()) == {100}
    assert set(Counter(cards for _, _, cards in lines).values()) == {3 if duplicate else 1}
    orders = {"".join(name for name, *_ in lines[i : i + 3]) for i in range(0, 900, 3)}
    assert len(orders) == 6


def test_the_order_of_listing_changes_nothing(play):
    bots = ["tight", "raiser", "loose", "caller", "random", "folder"]
    first, second = (play(bots=order, seats=6, hands=3000) for order in (bots, bots[::-1]))
    assert first.digest == second.digest
    assert first.standings.equals(second.standings)


def test_six_handed_rates_do_not_depend_on_the_order_of_the_names(play):
    kinds = ["tight", "raiser", "loose", "caller", "random", "folder"]
    rows = []
    for order in ("012345", "304152"):
        bots = {place + kind: kind for place, kind in zip(order, kinds, strict=True)}
        standings = play(bots=bots, seats=6, hands=200_000).standings
        rows.append(standings.with_columns(pl.col("bot").str.slice(1)).sort("bot"))
    assert (rows[0]["ci_low"] <= rows[1]["ci_high"]).all()
    assert (rows[1]["ci_low"] <= rows[0]["ci_high"]).all()


def test_a_longer_run_begins_with_the_blocks_of_a_shorter_one(play):
    short, long = (ledger(play(bots=["tight", "random"], hands=n)) for n in (20_001, 50_000))
    assert short[:-1].equals(long[: len(short) - 1])


def test_a_matchup_is_the_same_whoever_else_is_in_the_run(play):
    def chips(bots):
        return play(bots=bots).matchups.filter(bot="tight", opponent="random")["chips"].item()

    assert chips(["tight", "random"]) == chips(["caller", "tight", "equity", "random"]) != 0
