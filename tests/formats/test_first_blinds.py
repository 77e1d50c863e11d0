"""In a ring, the hands before a player's first blinds are not free to one who then leaves."""

import pytest
from support import by_bot, edit, write_bot

from tournament import load

QUITTER = """
def __init__(self, how, hands=0):
    self.how, self.hands, self.is_out = how, hands, False

def choose_seat(self, lobby):
    is_due = (lobby.chair - lobby.last_big_blind) % len(lobby.stacks) == 1
    self.is_out |= bool(lobby.owes) or lobby.hand >= self.hands and is_due
    return self.how if self.is_out else None
"""
STEALS = "return Action.fold() if obs.pot > 3 else Action.raise_to(obs.min_raise_to)"


@pytest.fixture
def ring(play, tmp_path):
    """One match in every seating, with a bot that goes when the big blind is next due on it."""

    def ring(rivals, act="return Action.fold()", how="leave", hands=0, **keys):
        file = str(write_bot(tmp_path / "quitter.py", act, members=QUITTER))
        bots = {"quitter": {"file": file, "how": how, "hands": hands}}
        bots |= {f"rival{number}": rival for number, rival in enumerate(rivals)}
        keys = {"format": "ring", "match_length": 30, "luck": False, "record": "all"} | keys
        return play(bots=bots, seats=len(bots), hands=30 * len(bots), **keys)

    return ring


def won_in_hands(run):
    seats = run.hands.collect().explode("bots", "payouts")
    return seats.filter(bots="quitter")["payouts"].sum()


@pytest.mark.parametrize("how", ["leave", "sit_out"])
def test_one_who_goes_before_the_blinds_pays_them_to_the_others(ring, how):
    run = ring(["caller"] * 5, how=how, act="return Action.fold()")
    # It is dealt 5 hands from the small blind, none from the big, and 1 to 4 from the other chairs.
    assert by_bot(run, "hands")["quitter"] == 5 + 0 + 1 + 2 + 3 + 4
    assert (won_in_hands(run), by_bot(run, "chips")["quitter"]) == (-1, -5 * (1 + 2))
    table = run.standings
    assert (table["chips"].sum(), table["rake"].sum()) == (0, 0)
    assert (table["cashed_out"] - table["bought_in"]).equals(table["chips"], check_names=False)


def test_going_does_no_better_than_staying(ring):
    gone, stayed = (ring(["raiser"] * 5, hands=hands, stack=20) for hands in (0, 99))
    assert by_bot(gone, "rate")["quitter"] < by_bot(stayed, "rate")["quitter"] < 0


def test_heads_up_the_first_button_is_not_free(ring, tmp_path):
    """Each of these twins takes the other's big blind, so neither is the better."""
    twin = {"file": str(write_bot(tmp_path / "twin.py", STEALS))}
    run = ring([twin], act=STEALS)
    assert (won_in_hands(run), by_bot(run, "chips")) == (2, {"quitter": 0, "rival0": 0})


@pytest.mark.parametrize(
    ("keys", "paid"),
    [
        ({"hands": 6}, 0),
        ({"variant": "stud7"}, 0),
        ({"variant": "short_deck", "ante": 0}, 5 * 2),
        ({"ante": 4, "ante_by": "big_blind"}, 4 * (1 + 2 + 4) + (2 + 4)),
    ],
    ids=["after an orbit", "no blinds", "button blind", "big-blind ante"],
)
def test_only_blinds_that_were_never_posted_are_paid(ring, keys, paid):
    run = ring(["caller"] * 5, **keys)
    assert won_in_hands(run) - by_bot(run, "chips")["quitter"] == paid


@pytest.mark.parametrize(
    "answer", ["None", "'wait'", "'sit_out' if lobby.hand in (1, 2, 3) else None"]
)
def test_one_who_comes_back_or_follows_the_config_pays_nothing(play, tmp_path, answer):
    bot = write_bot(
        tmp_path / "quitter.py", members=f"def choose_seat(self, lobby): return {answer}"
    )
    keys = {} if "sit_out" in answer else {"format.leave": 0.2, "format.sit_out": 0.2}
    run = play(keys, format="ring", bots=[bot, "random"], match_length=30, hands=360, record="all")
    assert by_bot(run, "chips")["quitter"] == won_in_hands(run)


def test_such_a_run_verifies(ring, cli):
    assert cli("verify", ring(["random"] * 2).path)[0] == 0


def test_a_config_saved_in_format_3_keeps_its_payouts(ring, cli):
    path = ring(["caller"] * 5).path / "config.yaml"
    edit(path, "config_version: 4\n", "")
    edit(path, "free_first_hands: false\n", "")
    assert cli("run", path, "out=again")[0] == 0
    assert by_bot(load("again"), "chips")["quitter"] == -1
