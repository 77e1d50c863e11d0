"""Ring games: each sentence of the rules on sitting down and out, and the money."""

import json
from itertools import pairwise
from typing import NamedTuple

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from referee.audit import check_payouts, posts
from simulation import hands_of
from support import BETTING_GAMES, GAMES, by_bot, write_bot

from tournament import InputError, load

SCRIPTED = """
def __init__(self, script="{}"):
    self.script = json.loads(script)

def choose_seat(self, lobby):
    return self.script.get(f"{lobby.hand}:{lobby.chair}", "wait")
"""
BUSY = {"format": "ring", "format.sit_out": 0.08, "format.leave": 0.03, "format.away": 3}


class Deal(NamedTuple):
    """By chair."""

    chairs: list
    button: int
    live: dict
    dead: dict


def deal_of(hand):
    live, dead = (
        {hand["chairs"][seat]: chips for seat, chips in posts(hand, kind).items()}
        for kind in ("blind", "ante")
    )
    return Deal(hand["chairs"], hand["chairs"][hand["button"]], live, dead)


@pytest.fixture(scope="module")
def scripted(tmp_path_factory):
    """The hands of one match, at blinds of 1/2, by number. The first button is the last chair."""
    folder = tmp_path_factory.mktemp("ring")
    bot = write_bot(folder / "s.py", "return Action.fold()", "import json", SCRIPTED)

    def scripted(script, length=8, seats=6, **keys):
        steps = {f"{hand}:{chair}": choice for (hand, chair), choice in script.items()}
        bots = {"s": {"file": str(bot), "script": json.dumps(steps)}}
        keys |= {"format": "ring", "format.away": 1, "format.post": 0, "luck": False}
        hands = hands_of(bots=bots, seats=seats, hands=length * seats, match_length=length, **keys)
        return {hand["deal"]: hand for hand in hands if hand["hand"] % seats == 0}

    return scripted


@pytest.fixture
def deals(scripted):
    return lambda *args, **keys: {n: deal_of(h) for n, h in scripted(*args, **keys).items()}


ALL = [0, 1, 2, 3, 4, 5]


def without(*chairs):
    return [chair for chair in ALL if chair not in chairs]


def test_a_player_buys_in_for_at_least_the_minimum(play, tmp_path):
    with pytest.raises(InputError, match=r"stack \(39\) is below format.min_buy_in \(40\)"):
        play({"format.min_buy_in": 40}, format="ring", stack=39)
    asks = """
    def __init__(self, chips): self.chips = chips
    def choose_buy_in(self, lobby): return self.chips
    """
    bot = str(write_bot(tmp_path / "b.py", members=asks))
    bots = {
        name: {"file": bot, "chips": n} for name, n in [("low", 39), ("least", 40), ("high", 201)]
    }
    run = play(format="ring", seats=3, bots=bots, hands=3)
    first = run.hands.collect().row(0, named=True)
    assert dict(zip(first["bots"], first["stacks"], strict=True)) == {
        "low": 200,
        "least": 40,
        "high": 200,
    }
    assert set(run.incidents["bot"]) == {"low", "high"}
    assert "from 40 to 200" in run.incidents["message"][0]


def test_the_button_moves_to_whoever_posted_the_small_blind(deals):
    assert list(deals({}).values()) == [
        Deal(ALL, (n + 5) % 6, {n % 6: 1, (n + 1) % 6: 2}, {}) for n in range(8)
    ]


def test_nobody_gets_the_button_without_having_paid_the_blinds(deals):
    hands = deals({(1, 0): "leave", (2, 0): "post"})
    assert hands[1] == Deal(without(0), 5, {1: 1, 2: 2}, {})  # Not chair 1, who owes a small blind.
    assert hands[2].button == 1
    hands = deals({(0, 1): "leave", (1, 1): "post", (2, 1): "post"})
    assert [(hands[n].button, 1 in hands[n].chairs) for n in (1, 2)] == [(0, False), (2, True)]


def test_a_newcomer_in_the_big_blinds_place_posts_it_and_plays(scripted):
    hands = scripted({(0, 2): "leave"})
    assert deal_of(hands[1]) == Deal(ALL, 0, {1: 1, 2: 2}, {})
    assert hands[1]["players"] == [0, 1, 8, 3, 4, 5]


def test_a_newcomer_between_the_button_and_the_blinds_waits_until_it_has_passed(deals):
    hands = deals({(0, 1): "leave"} | {(n, 1): "post" for n in range(1, 4)})
    assert hands[1] == Deal(without(1), 0, {2: 1, 3: 2}, {})
    assert hands[2] == Deal(ALL, 2, {3: 1, 4: 2, 1: 2}, {})


def test_a_newcomer_elsewhere_may_post_a_live_big_blind(scripted):
    hand = scripted({(0, 4): "leave", (1, 4): "post"})[1]
    assert deal_of(hand) == Deal(ALL, 0, {1: 1, 2: 2, 4: 2}, {})
    turns = [(e["seat"], e["kind"]) for e in hand["events"] if e["kind"] in ("fold", "check")]
    assert turns[:3] == [(3, "fold"), (4, "check"), (5, "fold")]


def test_a_newcomer_elsewhere_may_wait_for_the_big_blind(deals):
    hands = deals({(0, 4): "leave"})
    assert hands[1].chairs == hands[2].chairs == without(4)
    assert hands[3] == Deal(ALL, 2, {3: 1, 4: 2}, {})


def test_whoever_misses_the_big_blind_is_marked_and_the_next_player_posts_it(deals):
    hands = deals({(1, 2): "sit_out"})
    assert hands[1] == Deal(without(2), 0, {1: 1, 3: 2}, {})
    assert [2 in hands[n].chairs for n in range(2, 6)] == [False] * 4


def test_to_return_early_they_post_the_big_blind_live_and_the_small_dead(scripted):
    hands = scripted({(1, 2): "sit_out", (2, 2): "post", (3, 2): "post", (4, 2): "post"})
    assert deal_of(hands[2]) == Deal(without(2), 1, {3: 1, 4: 2}, {})
    assert deal_of(hands[3]) == Deal(ALL, 3, {4: 1, 5: 2, 2: 2}, {2: 1})
    assert hands[3]["pot"] == 6
    assert deal_of(hands[4]) == Deal(ALL, 4, {5: 1, 0: 2}, {})


def test_whoever_misses_only_the_small_blind_is_marked_and_the_next_two_post(deals):
    hands = deals({(1, 1): "sit_out"})
    assert hands[1] == Deal(without(1), 0, {2: 1, 3: 2}, {})
    assert hands[2] == Deal(without(1), 2, {3: 1, 4: 2}, {})


def test_they_wait_until_the_button_has_passed_and_post_it_dead(scripted):
    hands = scripted({(1, 1): "sit_out", (2, 1): "post", (3, 1): "post"})
    assert deal_of(hands[2]) == Deal(ALL, 2, {3: 1, 4: 2}, {1: 1})
    assert hands[2]["payouts"][1] == -1
    assert 1 in posts(hands[2], "fold")  # The dead chip did not go toward a call.
    assert deal_of(hands[3]).dead == {}


@pytest.mark.parametrize(("chair", "back"), [(2, 6), (1, 5)], ids=["big", "small"])
def test_waiting_for_the_big_blind_clears_either_mark_for_free(deals, chair, back):
    hands = deals({(1, chair): "sit_out"})
    assert chair not in hands[back - 1].chairs
    assert hands[back] == Deal(ALL, (chair - 2) % 6, {chair - 1: 1, chair: 2}, {})
    assert hands[back + 1] == Deal(ALL, chair - 1, {chair: 1, chair + 1: 2}, {})


def test_sitting_out_between_the_blinds_costs_nothing(deals):
    assert deals({(0, 4): "sit_out", (1, 4): "sit_out"})[2] == Deal(ALL, 1, {2: 1, 3: 2}, {})


def test_heads_up_the_big_blind_waits_for_the_player_who_owes_it(deals):
    hands = deals({(1, 1): "sit_out", (2, 1): "sit_out"}, seats=2, length=4)
    assert hands == {0: Deal([0, 1], 1, {1: 1, 0: 2}, {}), 3: Deal([0, 1], 0, {0: 1, 1: 2}, {})}


def test_a_missed_button_blind_is_owed_too(deals):
    hands = deals({(1, 0): "sit_out", (3, 0): "post"}, variant="short_deck", ante=0)
    assert [hands[n].live for n in range(4)] == [{5: 2}, {1: 2}, {2: 2}, {3: 2, 0: 2}]
    assert 0 not in hands[2].chairs


def test_with_no_blinds_nothing_is_owed(deals):
    hands = deals({(1, 0): "sit_out"}, variant="stud7")
    assert [(hands[n].button, len(hands[n].chairs)) for n in range(3)] == [(5, 6), (1, 5), (2, 6)]
    assert hands[2].dead == dict.fromkeys(ALL, 1)


CHOICES = ["wait"] * 3 + ["post"] * 3 + ["sit_out"] * 3 + ["leave"]


@settings(max_examples=60)
@given(st.integers(2, 7), st.randoms(use_true_random=True))
def test_over_any_comings_and_goings_nobody_dodges_a_blind(scripted, seats, rng):
    script = {(hand, chair): rng.choice(CHOICES) for hand in range(60) for chair in range(seats)}
    debts = dict.fromkeys(range(seats), (0, 0))  # Live and dead, by player.
    last = 1 if seats == 2 else 0  # As if the big blind had been on this chair.
    for number, hand in scripted(script, 60, seats, stack=1000).items():
        deal, big = deal_of(hand), hand["chairs"][hand["big_blind"]]
        assert deal.live[big] == 2
        left = [sum(script[n, c] == "leave" for n in range(number + 1)) for c in range(seats)]
        for chair in range(seats):
            player, is_out = chair + seats * left[chair], script[number, chair] == "sit_out"
            debt = debts.setdefault(player, (2, 0))
            if is_out and 0 < (chair - last) % seats < ((big - last) % seats or seats):
                debts[player] = 2, 1
            elif is_out and chair == last and not debt[0]:
                debts[player] = 0, 1
        owing = [player for player in hand["players"] if debts[player] != (0, 0)]
        for chair, player in zip(hand["chairs"], hand["players"], strict=True):
            assert script[number, chair] in ("wait", "post")
            paid = deal.live.get(chair, 0), deal.dead.get(chair, 0)
            if paid == (1, 0):  # Only if nobody else can play may a debtor take the small blind.
                assert player not in owing or len(owing) == len(deal.chairs) == 2
                continue
            assert paid == ((2, 0) if chair == big else debts[player])
            assert chair == big or paid == (0, 0) or script[number, chair] == "post"
            assert chair != deal.button or player not in owing
            debts[player] = 0, 0
        last = big


@pytest.mark.parametrize("back", ["post", "wait"])
@pytest.mark.parametrize("skipped", [(1,), (0,), (0, 1)], ids=["big", "small", "both"])
def test_a_bot_that_skips_its_blinds_pays_no_less_for_a_hand(tmp_path, back, skipped):
    dodge = f"""
    def choose_seat(self, lobby):
        is_due = (lobby.chair - lobby.last_big_blind) % 6 in {skipped}
        return "sit_out" if is_due and lobby.hand % 3 else "{back}"
    """
    bot = write_bot(tmp_path / "dodger.py", "return Action.fold()", members=dodge)
    bots = [str(bot), *["folder"] * 5]
    paid = dealt = 0
    for hand in hands_of(bots=bots, format="ring", hands=1200, stack=2000, luck=False):
        if "dodger" in hand["bots"]:
            seat, dealt = hand["bots"].index("dodger"), dealt + 1
            paid += posts(hand, "blind").get(seat, 0) + posts(hand, "ante").get(seat, 0)
    assert dealt > 50
    assert paid / dealt >= 3 / 6


def test_stacks_carry_over_and_a_broke_player_rebuys():
    hands = hands_of(format="ring", bots=["random", "caller"], seats=4, hands=200, stack=60)
    hands = sorted(hands, key=lambda hand: (hand["hand"] % 4, hand["hand"]))
    rebuys = 0
    for hand, after in pairwise(hands[:50]):
        ends = [stack + won for stack, won in zip(hand["stacks"], hand["payouts"], strict=True)]
        assert after["stacks"] == [stack or 60 for stack in ends]
        rebuys += ends.count(0)
    assert rebuys > 5


def test_a_player_with_no_rebuy_left_is_out_of_the_match(play, cli):
    run = play({"format.rebuys": 1}, format="ring", bots=["random", "raiser"], seats=2, hands=400)
    assert 0 < run.manifest["hands_played"] < 400
    assert max(by_bot(run, "buy_ins").values()) <= 4
    assert cli("show", run.path, 399)[::2] == (
        2,
        "error: hand 399 was not dealt: too few sat in.\n",
    )


@pytest.mark.parametrize("game", [*BETTING_GAMES, "horse"])
def test_chips_in_are_chips_out_and_the_rake(play, game):
    rake = {"format.rake": 0.045, "format.rake_cap": 7}
    seats = min(GAMES.get(game, [6])[-1], 6)
    run = play(
        BUSY, rake, variant=game, seats=seats, bots=["random", "raiser"], stack=41, hands=600
    )
    table, hands = run.standings, run.hands.collect()
    assert table["bought_in"].sum() == table["cashed_out"].sum() + table["rake"].sum()
    assert (table["cashed_out"] - table["bought_in"]).equals(table["chips"], check_names=False)
    assert table["rake"].sum() == -hands["payouts"].list.sum().sum() > 0
    assert table["hands"].sum() == hands["bots"].list.len().sum()
    assert len(hands) == run.manifest["hands_played"]
    assert hands["bots"].list.len().n_unique() > 2


@pytest.mark.parametrize("limit", ["no_limit", "fixed"])
@pytest.mark.parametrize(("ante", "by"), [(0, "all"), (2, "all"), (5, "big_blind")])
def test_pots_with_posts_and_a_rake_are_paid_right(limit, ante, by):
    keys = BUSY | {"format.rake": 0.07, "format.rake_cap": 9, "format.min_buy_in": 1}
    keys |= {"limit": limit, "blinds": [3, 6], "ante": ante, "ante_by": by}
    hands = hands_of(bots=["random", "caller"], stack=[4, 9, 17, 30, 55, 90], hands=360, **keys)
    for hand in hands:
        check_payouts(hand, ante * (by == "all"), 0.07, 9)
    assert any(len(posts(hand, "blind")) > 2 for hand in hands)


def test_no_flop_no_drop():
    keys = {"format": "ring", "format.rake": 0.5, "format.no_flop_no_drop": True}
    hands = hands_of(bots=["tight", "loose"], hands=300, **keys)
    assert {(bool(hand["board"]), bool(posts(hand, "rake"))) for hand in hands} == {
        (True, True),
        (False, False),
    }


def test_the_schedule_is_the_same_in_every_seating_and_has_the_asked_rates():
    keys = {"format": "ring", "format.sit_out": 0.05, "format.away": 5, "variant": "stud5"}
    hands = hands_of(bots=["folder"], hands=12_000, stack=1000, **keys)
    table = pl.DataFrame([{"deal": hand["deal"], "chairs": hand["chairs"]} for hand in hands])
    assert len(table.unique()) == table["deal"].n_unique()
    assert table["chairs"].list.len().mean() / 6 == pytest.approx(0.2 / 0.25, abs=0.03)


def test_rates_are_for_the_hands_that_a_bot_was_dealt(play, tmp_path):
    rests = 'def choose_seat(self, lobby): return "sit_out" if lobby.hand % 2 else "post"'
    bot = write_bot(tmp_path / "rests.py", members=rests)
    run = play(
        format="ring",
        variant="stud5",
        seats=3,
        bots=[bot, "random", "caller"],
        hands=300,
        luck=False,
    )
    assert by_bot(run, "hands") == {"rests": 150, "random": 300, "caller": 300}
    assert by_bot(run, "rate")["rests"] == pytest.approx(by_bot(run, "chips")["rests"] / 2 / 1.5)
    on_button = [
        hand["payouts"][hand["button"]]
        for hand in run.hands.collect().rows(named=True)
        if hand["bots"][hand["button"]] == "random"
    ]
    rate = run.positions.filter(bot="random", position=0)["rate"].item()
    assert rate == pytest.approx(50 * sum(on_button) / len(on_button))


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("return 'stay'", "illegal_action"),
        ("return 3", "wrong_type"),
        ("1 / 0", "exception"),
        ("time.sleep(5)", "timeout"),
    ],
)
def test_a_fault_between_hands_is_an_incident_and_the_schedule_stands(
    play, cli, tmp_path, body, kind
):
    method = f"def choose_seat(self, lobby):\n    if lobby.hand == 2: {body}"
    bot = write_bot(tmp_path / "b.py", head="import time", members=method)
    keys = {"clock.seconds": 0.2, "disqualify.share": 0.5}
    run = play(keys, format="ring", seats=2, bots=[bot, "random"], hands=10)
    assert run.incidents["kind", "hand"].rows() == [(kind, 4), (kind, 5)]
    assert run.manifest["hands_played"] == 10
    assert cli("verify", run.path)[0] == 0


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"variant": "chinese"}, "chinese has no betting and no stacks"),
        ({"blinds": [1, 2, 4]}, "has no straddles"),
        ({"format.events": 3}, "format.events needs format=sit_and_go or multi_table"),
        ({"format.rake_cap": 3}, "needs a share"),
        ({"format.rake": 5}, "from 0 to 0.5"),
        ({"format.min_buy_in": 90, "format.max_buy_in": 80}, "is above format.max_buy_in"),
        ({"format.max_buy_in": 80, "stack": 81}, "is above format.max_buy_in"),
        ({"field": ["tight"]}, "field needs format=gauntlet"),
        ({"rake": 0.05}, "Did you mean 'format.rake'"),
    ],
)
def test_nonsense_is_refused(play, keys, message):
    with pytest.raises(InputError, match=message):
        play(keys, format="ring")


@pytest.mark.parametrize("seats", [2, 6])
def test_a_bot_that_never_sits_in_has_no_rate_and_comes_last(cli, tmp_path, seats):
    write_bot(tmp_path / "never.py", members="def choose_seat(self, lobby): return 'sit_out'")
    bots = f"bots=[never.py,folder{',raiser' * (seats > 2)}]"
    status, out, _ = cli(
        "run", "format=ring", bots, f"seats={seats}", "hands=60", "cluster=inline", "out=a"
    )
    assert (status, "never dealt in" in out) == (0, True)
    assert load("a").standings["bot", "rate"].row(-1) == ("never", None)


def test_the_lobby_knows_the_last_big_blind_from_the_start(play, tmp_path):
    notify = "def choose_seat(self, lobby): lobby.chair or print(lobby.last_big_blind)"
    run = play(format="ring", bots=[write_bot(tmp_path / "b.py", members=notify)], hands=18)
    assert (run.path / "logs/b.log").read_text().split()[:3] == ["0", "1", "2"]
