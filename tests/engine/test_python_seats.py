"""Python bots at the engine's table."""

import json
import pickle
from collections import Counter

import pytest
from support import write_bot

from engine_ext.bindings.rng import Rng
from tournament import Action


def test_a_python_twin_of_a_native_bot_gives_the_same_digest(play, tmp_path):
    act = "return Action.raise_to(obs.min_raise_to) if obs.can_raise else Action.call()"
    twin = write_bot(tmp_path / "raiser.py", act)
    keys = {"seats": 3, "hands": 600, "ante": 1}
    assert (
        play(bots=[twin, "tight"], **keys).digest == play(bots=["raiser", "tight"], **keys).digest
    )


def test_a_kept_view_stays_true(play, tmp_path):
    members = """
        def __init__(self):
            self.kept = []

        def hand_ended(self, result):
            self.kept.append((result, repr(result), result.history))
            for view, text, history in self.kept[-20:]:
                assert (repr(view), view.history) == (text, history)
    """
    act = "self.kept.append((obs, repr(obs), obs.history))\nreturn Action.call()"
    run = play(bots=[write_bot(tmp_path / "keeper.py", act, members=members), "random"])
    assert run.manifest["status"] == "complete"


def test_hand_ended_gets_the_payouts_and_only_the_cards_shown(play, tmp_path):
    log = tmp_path / "log"
    members = f"""
        def hand_ended(self, result):
            with open({str(log)!r}, "a") as file:
                kinds = [event.kind for event in result.history]
                row = [result.payouts[result.seat], len(result.shown), kinds]
                print(json.dumps(row), file=file)
    """
    bot = write_bot(tmp_path / "mine.py", head="import json", members=members)
    run = play(bots=[bot, "random"], duplicate=False)
    rows = [json.loads(line) for line in log.read_text().splitlines()]
    assert len(rows) == 200
    assert sum(won for won, _, _ in rows) == run.standings.filter(bot="mine")["chips"].item()
    for _, shown, kinds in rows:
        assert "deal_down" not in kinds
        assert shown == (0 if "fold" in kinds else 2 - kinds.count("muck"))


def test_a_python_bot_with_randomness_wins_nothing_from_itself(play, tmp_path):
    act = """
        if obs.can_raise and self.rng.gauss(obs.equity(10), 0.2) > 0.7:
            return Action.raise_to(self.rng.randint(obs.min_raise_to, obs.max_raise_to))
        return self.rng.choice([Action.call(), Action.fold()])
    """
    bot = write_bot(tmp_path / "mine.py", act)
    assert play(bots=[bot, bot], hands=1000).standings["chips"].to_list() == [0, 0]
    assert play(bots=[bot, bot], duplicate=False).standings["chips"][0] > 0


def test_rng_methods_cover_their_ranges_evenly():
    rng = Rng(1)
    draws = {
        (0, 1, 2): lambda: rng.randrange(3),
        (10, 7, 4): lambda: rng.randrange(10, 1, -3),
        (1, 2, 3): lambda: rng.randint(1, 3),
        ("a", "b"): lambda: rng.choice("ab"),
        (0, 1, 2, 3): lambda: rng.getrandbits(2),
        (0, 1): lambda: rng.getrandbits(70) >> 69,
        (5, 6): lambda: int(rng.uniform(5, 7)),
        ("x", "y", "z"): lambda: rng.sample("xyz", 2)[1],
        ("p", "r"): lambda: rng.choices("pqr", [1, 0, 1])[0],
        (0, 2**79): lambda: rng.randrange(2**80) & 2**79,
    }
    for outcomes, draw in draws.items():
        counts = Counter(draw() for _ in range(6000))
        assert counts == pytest.approx(dict.fromkeys(outcomes, 6000 / len(outcomes)), rel=0.1)


def test_actions_are_values():
    assert pickle.loads(pickle.dumps(Action.raise_to(6))) == Action.raise_to(6) != Action.call()
    assert repr([Action.fold(), Action.raise_to(6)]) == "[Action.fold(), Action.raise_to(6)]"
    with pytest.raises(TypeError, match="whole numbers"):
        Action.raise_to(6.5)
