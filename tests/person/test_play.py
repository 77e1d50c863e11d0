"""`tournament play`: what a person is shown, what they may type, and what is kept."""

import builtins
import os
import pty
import re
import select
import signal
import subprocess
import sys
import time
from random import Random

import polars as pl
import pytest
from support import GAMES, ROOT, write

import tournament
from tournament import start_hand
from tournament.execute.shown_hands import biggest_pots
from tournament.person.answers import Slip, read_answer
from tournament.person.screen import Screen

CARD = r"\b[2-9TJQKA][cdhs]\b"
CARELESS = """
import os, time
from tournament import Action, Bot

class Careless(Bot):
    def __init__(self, deed: str = "print"):
        self.deed, self.hands = deed, 0

    def act(self, obs):
        print("I hold", *obs.hole, "after", self.hands)
        if obs.hand_number == 1 and not obs.round:
            if self.deed == "raise":
                raise ValueError(" ".join(obs.hole))
            if self.deed == "crash":
                os.abort()
            if self.deed == "sleep":
                time.sleep(30)
        return Action.call()

    def hand_ended(self, result):
        self.hands += 1
"""


def any_answer(obs, rng):
    """A line that may be legal. Whether it is, the table must say."""
    if obs.decision in ("bet", "bring_in", "open"):
        return rng.choice(["c", "c", "c", "c", "f", "k", "min", "max", "half", "r", "r 7", "table"])
    if obs.decision == "swap":
        return rng.choice(["wild", "swap fatal", "no"])
    count = 13 if obs.decision == "arrange" else obs.to_choose or rng.randrange(4)
    return rng.choice([" ".join(rng.sample(obs.hole, count)) or "pat"] * 4 + ["auto", "zz"])


@pytest.fixture
def sit(cli, monkeypatch):
    """Play with `answer(obs)` for a person. Gives the status, all that was shown, and the run."""

    def sit(*words, answer=lambda _: "c", out="me"):
        decide, asked = Screen.decide, []

        def noting(screen, number, obs):
            asked[:] = [obs]
            return decide(screen, number, obs)

        with monkeypatch.context() as patch:
            patch.setattr(Screen, "decide", noting)
            patch.setattr(builtins, "input", lambda _: answer(asked[0]))
            status, said, errors = cli("play", *words, "report=false", "seed=1", f"out={out}")
        return status, said + errors, tournament.load(out) if os.path.exists(out) else None

    return sit


def visible(hand):
    """The cards that the person may have seen: those face up, and any that they held."""
    own = hand["bots"].index("person")
    cards = hand["hole"][own]
    for event in hand["events"]:
        is_open = event["kind"] in (
            "board",
            "deal_up",
            "turn_up",
            "show",
            "move_wild",
            "move_fatal",
        )
        cards += event["cards"] if is_open or event["seat"] == own else ""
    return set(re.findall("..", cards))


def check_session(said, run):
    """No hidden card was shown, and the screen, the hands and the standings agree."""
    hands = run.hands.collect().filter(pl.col("bots").list.contains("person"))
    shown = re.findall(r"--- Hand (\d+)(.*?)Your result: (\S+)\. ", said, re.DOTALL)
    assert [int(number) for number, *_ in shown] == hands["hand"].to_list()
    for hand, (_, text, won) in zip(hands.iter_rows(named=True), shown, strict=True):
        told = re.sub("The deck is .*", "", text)
        assert set(re.findall(CARD, told)) <= visible(hand)
        assert int(won.replace(",", "")) == hand["payouts"][hand["bots"].index("person")]
        for name, verb in re.findall(r"^  (\w+) (folded)$", text, re.MULTILINE):
            seat = hand["bots"].index(name.replace("you", "person"))
            assert any((e["kind"], e["seat"]) == (verb[:4], seat) for e in hand["events"])
    chips = run.hands.explode("bots", "payouts").group_by("bots").agg(pl.sum("payouts")).collect()
    assert dict(chips.rows()) == dict(run.standings["bot", "chips"].rows())


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("game", [*sorted(GAMES), "horse", "kuhn", "leduc"])
def test_a_person_plays_any_game_and_sees_no_hidden_card(sit, game):
    rng, bots = Random(game), ["random"] if game in ("kuhn", "leduc") else ["random", "caller"]
    keys = f"variant={game}", "hands=12", "match_length=5"
    keys += ("game_hands=1",) if game == "horse" else ()
    status, said, run = sit(*bots, *keys, answer=lambda obs: any_answer(obs, rng))
    assert (status, run.manifest["hands_played"], run.incidents.height) == (0, 12, 0)
    check_session(said, run)
    assert run.hands.collect()["deal"].n_unique() == 12
    assert run.leaks.filter(bot="person", by="position")["hands"].sum() == 12


def test_the_button_moves_every_hand_and_no_cards_come_twice(sit):
    hands = sit("caller", "hands=8", "match_length=3")[2].hands.collect()
    assert [hand["bots"][hand["button"]] for hand in hands.to_dicts()] == ["person", "caller"] * 4
    assert hands["board"].n_unique() == 8


def test_a_ring_carries_stacks_and_keeps_the_hands_that_the_person_sat_out(sit):
    keys = "format=ring", "seats=4", "hands=25", "format.sit_out=0.3", "format.rake=0.05"
    _, said, run = sit("loose", *keys)
    assert run.manifest["bots"] == ["loose", "loose_2", "loose_3", "person"]
    assert 0 < said.count("Your result") < run.manifest["hands_played"]
    assert run.hands.collect()["stacks"].explode().n_unique() > 4
    check_session(said, run)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("ending", "status"), [("q", 0), (EOFError, 0), (KeyboardInterrupt, 130)], ids=str
)
def test_leaving_keeps_the_finished_hands_for_the_other_commands(sit, cli, ending, status):
    def answer(obs):
        if obs.hand_number == 3 and ending != "q":
            raise ending
        return "q" if obs.hand_number == 3 else "c"

    found, said, run = sit("caller", answer=answer)
    assert (found, run.manifest["hands_played"]) == (status, 3)
    check_session(said, run)
    assert "person checks" in cli("show", "me", 2)[1]
    assert "me has 3 hands" in cli("show", "me", 3)[2]
    assert cli("export", "me", "me.phhs")[1] == "Wrote 3 hands to me.phhs.\n"
    assert cli("replay", "me.phhs")[0] == cli("report", "me")[0] == 0
    for command in ("resume", "verify"):
        found, _, errors = cli(command, "me")
        assert (found, "tournament play BOT" in errors) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("deed", "kind"), [("raise", "exception"), ("crash", "crash"), ("sleep", "timeout")]
)
def test_a_bots_prints_and_faults_are_kept_and_give_no_card_away(sit, tmp_path, deed, kind):
    write(tmp_path / "careless.py", CARELESS)
    keys = f"bots.careless.deed={deed}", "hands=12", "clock.seconds=1"
    status, said, run = sit("careless.py", *keys)
    assert (status, run.incidents["bot", "kind", "hand"].rows()) == (0, [("careless", kind, 1)])
    assert "in hand 1, so the default stood in" in said
    assert "I hold" not in said
    check_session(said, run)
    # It remembers the whole match, unless its process was ended in the second hand.
    remembered = 11 if deed == "raise" else 10
    assert f"after {remembered}\n" in (run.path / "logs/careless.log").read_text()


@pytest.mark.slow
def test_a_disqualified_bot_ends_the_session(sit, tmp_path):
    write(tmp_path / "careless.py", CARELESS)
    _, said, run = sit("careless.py", "bots.careless.deed=raise", "disqualify.faults=0")
    assert "the bot careless is disqualified" in said
    assert (run.manifest["hands_played"], run.standings["disqualified"].sum()) == (1, 1)


@pytest.mark.slow
def test_the_report_has_the_biggest_pot_however_late_it_came(sit, cli):
    run = sit("caller", "hands=23", answer=lambda obs: "a" if obs.hand_number == 22 else "c")[2]
    pots = biggest_pots(run.path)
    assert (pots.hands["hand", "pot"].row(0), pots.are_the_runs) == ((22, 400), True)
    assert cli("report", "me")[0] == 0
    assert "cannot be repeated" in (run.path / "report.html").read_text()


def test_the_person_has_no_clock(sit):
    def slowly(_):
        time.sleep(0.05)
        return "c"

    run = sit("caller", "hands=1", "clock.seconds=0.01", "clock.bank=0.01", answer=slowly)[2]
    assert (run.manifest["hands_played"], run.incidents.height) == (1, 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    "bot",
    ["solver", "examples/network.py", "examples/entries/odds", "examples/learner.py", "async"],
)
def test_every_kind_of_bot_plays(sit, tmp_path, bot):
    waiting = CARELESS.replace("def act", "async def act")
    path = write(tmp_path / "waits.py", waiting) if bot == "async" else ROOT / bot
    status, said, run = sit(bot if bot == "solver" else path, "hands=6")
    assert (status, run.manifest["hands_played"], run.incidents.height) == (0, 6, 0)
    check_session(said, run)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tigth"], "Did you mean 'tight'"),
        (["variant=omaha"], "name a bot first"),
        (["tight", "seeed=1"], "Did you mean 'seed'"),
        (["tight", "duplicate=true"], "cards that you have seen"),
        (["[tight,loose]", "seats=2"], "need 3 seats"),
        (["tight", "format=sit_and_go"], "round_robin or ring"),
        (["tight", "bots=[loose]"], "name the bots first"),
    ],
)
def test_bad_input_writes_nothing(sit, words, message):
    status, said, run = sit(*words)
    assert (status, message in said, run) == (2, True, None)


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        *[("f", "fold"), ("call 1", "call"), ("r6", 6), ("raise to 6", 6), ("9", 9), ("min", 4)],
        *[("half", 4), ("pot", 6), ("all-in", 200), ("a", 200), ("bet pot", 6)],
        *[(slip, None) for slip in ("check", "r", "3", "201", "4.5", "r -4", "call 2", "to", "²")],
    ],
)
def test_a_bet_is_read_or_refused(line, meant):
    obs = start_hand("holdem", seats=2, blinds=[1, 2], stack=200).view()
    if meant is None:
        with pytest.raises(Slip):
            read_answer(line, obs)
    else:
        action = read_answer(line, obs)
        assert (action.amount or action.kind) == meant


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGHUP])
def test_a_kill_in_a_terminal_loses_no_finished_hand(tmp_path, cli, ending):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "tournament", "play", "caller", "out=me"]
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=tmp_path
    ) as child:
        said = ""
        while "--- Hand 3" not in said:
            assert select.select([ours], [], [], 120)[0]
            said += os.read(ours, 4096).decode()
            if said.endswith("> ") and "--- Hand 3" not in said:
                os.write(ours, b"c\n")
        child.send_signal(ending)
    os.close(ours)
    os.close(theirs)
    check_session(said.replace("\r", ""), run := tournament.load(tmp_path / "me"))
    assert (run.manifest["hands_played"], cli("report", "me")[0]) == (3, 0)
