"""The words for where a response's winnings came from, and the counts behind them."""

from collections import Counter

import pytest

from engine_ext.solve.learned.spots import Spots
from tournament.planning.plan import make_plan
from tournament.planning.without_bots import plan_without_bots
from tournament.records.rows import REQUEST_COLUMNS, table_of
from tournament.solve.exploit.findings import findings
from tournament.store.moves import all_moves, due_files

SMALL_RIVER_BET = {"is_target": True, "round": 3, "faced": 1, "size": 1}
FOLDING = {"folds": 780, "calls": 200, "raises": 20, "chips": 4000, "squares": 40_000}


def words(spot, **keys):
    game = make_plan(None, {"bots": ["caller", "folder"], **keys}).job.structure.first
    return [(each.words, each.rate) for each in findings([spot], game, 10_000, 2)]


def test_a_spot_is_named_by_its_game_and_limit():
    spot = SMALL_RIVER_BET | FOLDING
    assert words(spot) == [("folds to 78% of small river bets", 20)]
    assert words(spot, variant="stud7") == [("folds to 78% of sixth-street bets", 20)]


@pytest.mark.parametrize(
    ("showdown_chips", "habit"),
    [
        (1000, "folds to 78% of small river bets"),
        (3000, "calls 20% of small river bets, and loses 90% of the showdowns that follow"),
    ],
)
def test_the_habit_that_is_told_is_the_one_that_cost_more(showdown_chips, habit):
    called = {"showdowns": 200, "showdowns_lost": 180, "showdown_chips": showdown_chips}
    assert words(SMALL_RIVER_BET | FOLDING | called) == [(habit, 20)]


@pytest.mark.parametrize("change", [{"squares": 2000**2}, {"folds": 70, "calls": 9, "raises": 0}])
def test_a_gain_that_may_be_luck_is_not_told(change):
    assert words(SMALL_RIVER_BET | FOLDING | change) == []


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["draw5", "holdem", "stud7"])
def test_every_chip_goes_to_one_spot(play, variant):
    """In a draw game a hand may end with a draw, after its last bet."""
    run = play(bots=["caller", "random"], variant=variant, limit="no_limit", record="moves")
    job, spots = plan_without_bots(run.path).job, Spots()
    for moves in all_moves(run.path, due_files(run.path)):
        requests = table_of(moves.batch.rows, REQUEST_COLUMNS).tolist()
        for request, log in zip(requests, moves.logs, strict=True):
            spots.watch(job.replayer(), 0, job.span(request), log)

    totals = Counter()
    for row in spots.rows():
        totals.update(chips=row["chips"], caller_folds=row["folds"] * row["is_target"])
    assert totals["chips"] == run.standings.filter(bot="random")["chips"].item()
    assert totals["caller_folds"] == 0
    faced = [row for row in spots.rows() if row["is_target"]]
    assert [row["showdown_chips"] for row in faced] == [row["chips"] for row in faced]
