"""Batched bots: the layout, and results that do not depend on the batches."""

import random

import numpy as np
import pytest
from random_play import random_action
from support import BETTING_GAMES, ROOT, by_bot, write, write_bot

from engine_ext.bindings.batch import batch_of
from engine_ext.bindings.layout import FIELDS, Layout
from engine_ext.bindings.rng import Rng
from tournament import InputError, RunError, start_hand
from tournament.games.stakes import shipped_game

PLAIN = """
first, second = self.rng.random(), self.rng.random()
if obs.can_raise and first < 0.1 + 0.02 * (obs.hole[0].rank if obs.hole else 0):
    more = int(second * (obs.max_raise_to - obs.min_raise_to)) // 8
    return Action.raise_to(obs.min_raise_to + more)
return Action.fold() if second < 0.2 else Action.call()
"""
BATCHED = """
ranks = np.where(batch.hole[:, 0] < 0, 0, batch.hole[:, 0] // 4 + 2)
first, second = batch.random.T
raises = batch.legal[:, self.RAISE] & (first < 0.1 + 0.02 * ranks)
totals = batch.min_raise_to + (second * (batch.max_raise_to - batch.min_raise_to)).astype(int) // 8
print(len(batch))
return np.where(raises, self.RAISE, np.where(second < 0.2, self.FOLD, self.CALL)), totals
"""
RIVAL = "return Action.call() if self.rng.random() < 0.7 else Action.fold()"


def write_batch_bot(path, act=BATCHED, members=""):
    write_bot(path, act, "import os, time\nimport numpy as np", f"randoms = 2\n{members}")
    text = path.read_text().replace("Bot", "BatchBot").replace("self, obs", "self, batch")
    return write(path, text)


def sizes(run):
    return [int(line) for line in (run.path / "logs/mine.log").read_text().split()[:-1]]


@pytest.mark.parametrize(
    ("rival", "keys"),
    [
        ("loose", {"hands": 1100}),
        ("random", {"hands": 701, "duplicate": False, "seats": 3, "variant": "stud7"}),
        ("random", {"hands": 300, "seats": 3, "variant": ["craps", "razz", "badugi", "rollover"]}),
        (
            "loose",
            {"hands": 900, "format": "ring", "seats": 3, "match_length": 10, "format.sit_out": 0.1},
        ),
        (
            "loose",
            {
                "format": {"name": "multi_table", "events": 60, "entrants": 5},
                "seats": 3,
                "stack": 200,
            },
        ),
        (None, {"hands": 900, "match_length": 5}),
    ],
    ids=["plain", "stud", "mix", "ring", "events", "python-rival"],
)
@pytest.mark.mostly_slow(1)
def test_any_batch_size_plays_as_the_plain_bot_does(play, tmp_path, rival, keys):
    rival = rival or write_bot(tmp_path / "r.py", RIVAL)
    plain = play(bots={"mine": write_bot(tmp_path / "p.py", PLAIN), "rival": rival}, **keys)
    bots = {"mine": write_batch_bot(tmp_path / "b.py"), "rival": rival}
    for size in (1, 7, 256):
        run = play(bots=bots, batch_size=size, **keys)
        assert run.digest == plain.digest
        assert run.standings.equals(plain.standings)
        assert run.hands.collect().equals(plain.hands.collect())
        assert min(size, 7) <= max(sizes(run)) <= size
        assert run.incidents.is_empty()


def test_a_batch_has_hundreds_of_rows(play, tmp_path):
    run = play(bots={"mine": write_batch_bot(tmp_path / "b.py"), "t": "tight"}, hands=20_000)
    assert np.average(sizes(run), weights=sizes(run)) > 200


@pytest.mark.slow
def test_a_rival_that_uses_the_global_generator_still_repeats(play, tmp_path):
    rival = write_bot(tmp_path / "r.py", RIVAL.replace("self.rng", "random"), "import random")
    mine = write_bot(tmp_path / "p.py", PLAIN), write_batch_bot(tmp_path / "b.py")
    assert len({play(bots={"mine": each, "r": rival}, hands=640).digest for each in mine}) == 1


def test_choose_makes_the_other_choices(play, tmp_path):
    plain = write_bot(tmp_path / "p.py", members="def choose_draw(self, obs): return obs.hole[1:3]")
    choose = "def choose(self, batch): return np.full(len(batch), 0b110)"
    batched = write_batch_bot(tmp_path / "b.py", "return np.ones(len(batch), int)", choose)
    runs = [play(variant="deuce_triple", bots={"mine": b, "t": "random"}) for b in (plain, batched)]
    assert runs[0].digest == runs[1].digest


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize(
    ("act", "kind"),
    [
        ("assert (batch.hole[:, 0] != 51).all()\nreturn batch.seat * 0 + 1", "exception"),
        ("return np.where(batch.hole[:, 0] == 51, 9, 1)", "illegal_action"),
        ("return 1 + (batch.hole[:, 0] == 51), batch.seat * 0 - 1", "illegal_action"),
        ("return np.ones(len(batch), float if 51 in batch.hole[:, 0] else int)", "wrong_type"),
        ("time.sleep(9 * (51 in batch.hole[:, 0]))\nreturn batch.seat * 0 + 1", "timeout"),
    ],
)
@pytest.mark.parametrize("name", ["round_robin", "ring"])
def test_a_fault_falls_on_its_own_row(play, tmp_path, act, kind, name):
    bots = {"mine": write_batch_bot(tmp_path / "b.py", act), "rival": "raiser"}
    keys = {"limit": "fixed", "heads_up_cap": True, "seats": 2, "match_length": 8, "hands": 160}
    run = play({"clock.seconds": 0.3}, bots=bots, format=name, **keys)
    hands = run.hands.collect().rows(named=True)
    expected = {h["hand"] for h in hands if h["hole"][h["bots"].index("mine")].startswith("As")}
    assert set(run.incidents["hand"]) == expected != set()
    assert set(run.incidents["kind"]) == {kind}


def test_a_bot_that_fails_only_in_batches_is_pointed_out(cli, tmp_path):
    write_batch_bot(tmp_path / "b.py", "return [1]")
    status, _, err = cli("run", "bots=[b.py,caller]", "hands=200", "cluster=inline")
    assert status == 0
    assert err.count("b failed on a batch") == 1
    assert "must be whole numbers of shape" in err


def test_a_batch_that_is_kept_stays_true(play, tmp_path):
    act = """
    self.kept.append((batch, batch.to_call.copy()))
    old, to_call = self.kept[len(self.kept) // 2 - 1]
    assert (old.bets.max(axis=1) - old.bets[np.arange(len(old)), old.seat] == to_call).all()
    return batch.seat * 0 + 1
    """
    bot = write_batch_bot(tmp_path / "b.py", act, "kept = []")
    assert play(bots=[bot, "raiser"], hands=600, on_fault="raise").incidents.is_empty()


def test_mistakes_are_found_early(play, tmp_path):
    with pytest.raises(InputError, match="randoms must be from 0 to 64"):
        play(bots=[write_batch_bot(tmp_path / "a.py", members="randoms = 99")])
    with pytest.raises(RunError, match="a batch has no 'cards'"):
        play(bots=[write_batch_bot(tmp_path / "b.py", "batch.cards")], on_fault="raise")
    with pytest.warns(UserWarning, match="never calls hand_ended"):
        play(bots=[write_batch_bot(tmp_path / "c.py", members="def hand_ended(self, r): pass")])


def numbers(cards, width):
    known = [4 * (card.rank - 2) + "cdhs".index(card.suit) for card in cards]
    return known + [-1] * (width - len(known))


KINDS = {"fold": 0, "check": 1, "call": 1, "bet": 2, "raise": 2, "blind": 3, "bring_in": 3}
KINDS |= {"discard": 4, "pass": 4}
DECISIONS = ["bet", "bring_in", "open", "draw", "discard", "pass", "arrange", "swap"]


@pytest.mark.parametrize("game", BETTING_GAMES)
def test_the_arrays_say_what_the_observation_does(game):
    rng, width = random.Random(game), shipped_game(game).variant.most_held
    for seed in range(6):
        hand = start_hand(game, seats=4, seed=seed, limit="fixed", max_raises=9 * (seed % 2))
        while not hand.is_over:
            obs = hand.view()
            batch = batch_of([(obs, Rng(seed))], Layout(5, width, (game,), 2))
            history = [
                [KINDS[e.kind], e.seat, e.amount, e.round] for e in obs.history if e.kind in KINDS
            ]
            is_bet, generator = DECISIONS.index(obs.decision) < 3, Rng(seed)
            expected = {
                "game": 0,
                "decision": DECISIONS.index(obs.decision) + 1,
                **{name: [*getattr(obs, name), 0] for name in ("stacks", "bets", "card_counts")},
                "hole": numbers(obs.hole, width),
                "board": numbers(obs.board, 5),
                "up_cards": [numbers(cards, width) for cards in (*obs.up_cards, ())],
                "history": (history[-32:] + [[-1] * 4] * 32)[:32],
                "live": [seat in obs.live for seat in range(5)],
                "legal": [obs.to_call > 0, is_bet] + [obs.can_raise] * 4,
                "random": [generator.random(), generator.random()],
            }
            for name in FIELDS.keys() - {"features"}:
                value = expected[name] if name in expected else getattr(obs, name)
                assert getattr(batch, name).tolist() == [value], name
            hand.apply(random_action(rng, obs, 0.03))


def test_the_example_network_beats_what_it_was_trained_on_at_any_batch_size(play):
    bots = ["random", ROOT / "examples/network.py"]
    runs = [play(bots=bots, hands=3000, batch_size=size) for size in (3, 256)]
    assert runs[0].digest == runs[1].digest
    assert by_bot(runs[0], "ci_low")["network"] > 0


@pytest.mark.slow
def test_a_spent_bank_ends_the_batches(play, tmp_path):
    bot = write_batch_bot(
        tmp_path / "b.py", "print(1)\ntime.sleep(0.05)\nreturn batch.seat * 0 + 1"
    )
    run = play(
        {"clock.bank": 0.1, "disqualify.faults": 1000},
        bots={"mine": bot, "r": "caller"},
        batch_size=1,
        hands=64,
    )
    assert run.incidents["kind"].to_list() == ["bank"] * 2
    assert len(sizes(run)) < 10
