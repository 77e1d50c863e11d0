"""The luck of the cards averages zero, whatever the bots do, and is the right size."""

import numpy as np
import pytest
from simulation import rows
from support import BETTING_GAMES, GAMES, write_bot

from engine_ext.estimators.estimator import PER_BET
from tournament import equity

STACKS = [7, 200, 30, 2, 90, 200]
FOLDING = ["tight", "loose", "random"]


def assert_averages_zero(**keys):
    """Without duplicate seating, which would cancel some errors."""
    played = rows(luck=True, duplicate=False, max_block=1, **keys)
    luck = played["luck"]
    assert not luck.sum(axis=1).any()
    luck = luck.reshape(played["block"][-1] + 1, -1)  # Matchups share deals, so are kept apart.
    errors = luck.mean(axis=0) / (luck.std(axis=0) / np.sqrt(len(luck)))
    assert abs(errors).max() < 4
    return played


@pytest.mark.parametrize("game", BETTING_GAMES)
@pytest.mark.mostly_slow(6)
def test_it_averages_zero_multiway_with_unequal_stacks(game):
    seats = min(GAMES[game][-1], 4)
    hands = 1500 if game in ("craps", "badugi", "deuce_triple", "rollover") else 6000
    assert_averages_zero(
        variant=game, bots=FOLDING, stack=STACKS[:seats], hands=hands, match_length=4
    )


@pytest.mark.parametrize(
    ("hands", "most_error"), [(300_000, 3.5), pytest.param(4_000_000, 1, marks=pytest.mark.slow)]
)
def test_it_averages_zero_in_holdem_closely_enough_to_show_a_small_bias(hands, most_error):
    played = assert_averages_zero(bots=FOLDING, stack=STACKS, hands=hands)
    error = played["luck"].std(axis=0) * np.sqrt(len(played)) / PER_BET / hands * 100
    assert error.max() < most_error  # In bb/100.


@pytest.mark.slow
@pytest.mark.parametrize("limit", ["fixed", "no_limit"])
@pytest.mark.parametrize("game", BETTING_GAMES)
def test_it_averages_zero_at_a_full_table_where_cards_run_short(game, limit):
    seats = GAMES[game][-1]
    bots = ["caller", "loose", "raiser", "random"][: 3 + (limit == "no_limit")]
    hands = 3000 if game in ("craps", "badugi", "deuce_triple", "rollover") else 12_000
    stack = (STACKS * 2)[:seats]
    assert_averages_zero(
        variant=game, limit=limit, bots=bots, stack=stack, hands=hands, match_length=2
    )


@pytest.mark.parametrize("game", ["holdem", "omaha_hilo", "stud7", "razz", "baseball", "draw5"])
def test_callers_who_check_it_down_win_little_but_luck(game):
    played = rows(
        variant=game,
        seats=3,
        bots=["caller"],
        luck=True,
        duplicate=False,
        hands=9600,
        blinds=None,
        ante=20,
    )
    chips = played["chips"][:, 0]
    assert (chips - played["luck"][:, 0] * 2 / PER_BET).var() < 0.1 * chips.var()


def test_an_all_in_wins_its_equity_in_each_side_pot(play, tmp_path):
    act = "return Action.raise_to(obs.max_raise_to) if obs.can_raise else Action.call()"
    shover = write_bot(tmp_path / "s.py", act)
    errors = []
    for seed in range(8):
        run = play(bots=[shover] * 3, stack=[300, 600, 900], hands=1, duplicate=False, seed=seed)
        hand = run.hands.collect().row(0, named=True)
        main = [each.share for each in equity(hand["hole"], samples=20_000)]
        side = equity(hand["hole"][1:], dead=hand["hole"][0], samples=20_000)
        won = np.array(main) * 900 + np.array([0, *(each.share for each in side)]) * 600
        rates = dict(run.standings["bot", "rate"].rows())
        errors += list(
            np.array([rates[bot] / 50 for bot in hand["bots"]]) - (won - [300, 600, 600])
        )
    # 128 samples leave an error of about 45 chips. The run-outs alone would leave 600.
    assert np.sqrt(np.mean(np.square(errors))) < 70


def test_it_changes_no_hand_and_is_on_unless_every_bot_is_native(play, tmp_path):
    bots = ["tight", write_bot(tmp_path / "mine.py")]
    auto, plain = play(bots=bots), play(bots=bots, luck=False)
    assert (auto.config["luck"], play(bots=["tight", "loose"]).config["luck"]) == (True, False)
    assert auto.digest == plain.digest
    chips, rates = (
        [dict(run.standings["bot", key].rows()) for run in (auto, plain)]
        for key in ("chips", "rate")
    )
    assert (chips[0] == chips[1], rates[0] == rates[1]) == (True, False)


def test_the_deepest_stacks_do_not_overflow():
    keys = {"bots": ["random"], "seats": 10, "hands": 320, "luck": True, "duplicate": False}
    for game, seats in ("holdem", 10), ("baseball", 6):
        table = {
            "variant": game,
            "seats": seats,
            "limit": "no_limit",
            "small_bet": 10**6,
            "stack": 10**12,
        }
        played = rows(**keys | table)
        chips = played["chips"].ravel() / 10**6
        assert np.corrcoef(chips, played["luck"].ravel())[0, 1] > 0.7


def test_a_bot_that_plays_itself_in_duplicate_has_no_luck():
    assert not rows(bots=["tight", "tight"], luck=True, hands=2000)["luck"].any()
