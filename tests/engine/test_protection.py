"""All-in protection. A bot raises what the clock would, so no test waits for one."""

import pytest
from support import BETTING_GAMES, GAMES, write_bot

HEAD = "from engine_ext.bindings.values import OutOfTime"
KEYS = {"on_timeout": "all_in_protection", "disqualify.timeouts": 100_000, "disqualify.faults": 1e6}


def hands_of(run):
    return run.hands.collect().iter_rows(named=True)


def test_a_protected_player_wins_only_what_the_others_matched(play, tmp_path):
    """Three put in 4 before the flop. Two more bets of 2, and four of 4, make a side pot of 40."""
    act = "if obs.round: raise OutOfTime\nreturn Action.call()"
    bets = """
        most = [4, 4, 8, 8][obs.round]
        is_under = obs.can_raise and obs.min_raise_to <= most
        return Action.raise_to(obs.min_raise_to) if is_under else Action.call()
    """
    other = write_bot(tmp_path / "other.py", bets)
    bots = [write_bot(tmp_path / "late.py", act, HEAD), other, other]
    run = play(KEYS, bots=bots, seats=3, limit="fixed", hands=600)
    results = set()
    for hand in hands_of(run):
        assert hand["pot"] == 12 + 40
        results.add(hand["payouts"][hand["bots"].index("late")])
    assert {-4, 8} <= results <= {-4, 0, 2, 8}  # It loses, splits three ways or two, or wins.


@pytest.mark.parametrize("variant", BETTING_GAMES)
@pytest.mark.mostly_slow(6)
def test_protection_pays_as_an_all_in_would(play, tmp_path, variant):
    act = "if self.rng.random() < 0.2: raise OutOfTime\nreturn Action.call()"
    bots = [write_bot(tmp_path / "late.py", act, HEAD), "random", "caller"]
    seats = min(4, GAMES[variant][-1])
    run = play(KEYS, bots=bots, variant=variant, seats=seats, hands=40, stack=[30, 9, 50, 20])
    protected = 0
    for hand in hands_of(run):
        assert sum(hand["payouts"]) == 0
        events = hand["events"]
        dead = sum(event["amount"] for event in events if event["kind"].startswith("move_"))
        for index, event in enumerate(events):
            if event["kind"] == "protected":
                protected += 1
                seat = event["seat"]
                put_in = hand["stacks"][seat] - event["amount"]
                assert -put_in <= hand["payouts"][seat] <= put_in * (seats - 1) + dead
                later = {each["kind"] for each in events[index + 1 :] if each["seat"] == seat}
                assert not later & {"fold", "check", "call", "bet", "raise", "penalty", "muck"}
    assert protected


def test_export_leaves_out_protected_hands_and_says_so(cli, play, tmp_path):
    act = "if obs.button: raise OutOfTime\nreturn Action.call()"
    run = play(KEYS, bots=[write_bot(tmp_path / "late.py", act, HEAD), "caller"], hands=20)
    assert "Wrote 10 hands" in cli("export", run.path, "out.phhs")[1]
    assert cli("replay", "out.phhs")[0] == 0
