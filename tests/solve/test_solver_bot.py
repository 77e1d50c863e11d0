"""The built-in bot `solver`."""

import json
import lzma
import re
import shlex
from random import Random

import pytest
from support import by_bot, write_bot

from tournament import Action, InputError, load_bot, start_hand
from tournament.config.overrides import parse_arguments
from tournament.config.shipped import CONFIGS
from tournament.solve.problem import read_problem

FILE = CONFIGS / "solver/bot.strategy"
SOLVER = load_bot("solver")


def policy_after(moves, **keys):
    hand = start_hand("holdem", **keys)
    for move in moves:
        hand.apply(Action.raise_to(move) if move else Action.call())
    return SOLVER.policy(hand.view(hand.actor))


def test_it_is_small_and_was_made_by_its_config():
    assert FILE.stat().st_size < 7_500_000
    problem = read_problem(FILE.with_name("config.yaml"), {})
    with lzma.open(FILE) as file:
        facts = json.loads(file.readline())["facts"]
    assert facts["iterations"] == problem.iterations


def test_it_is_no_default_bot(play):
    assert "solver" not in by_bot(play(hands=2), "hands")


def test_a_users_own_bot_of_that_name_is_never_taken_for_it(cli, play, tmp_path):
    mine = write_bot(tmp_path / "solver/bot.py", "return Action.fold()")
    keys = "hands=2", "cluster=inline", "report=false"
    assert "Write ./solver for yours" in cli("run", "bots=[solver,raiser]", *keys)[2]
    both = play(bots=["./solver", {"reference": {"builtin": "solver"}}], hands=2)
    assert cli("verify", both.path, "cluster=inline")[0] == 0
    # The built-in one would be refused in Omaha.
    run = play(format="gauntlet", bots={"solver": str(mine)}, field=["solver"], variant="omaha")
    assert run.manifest["hands_played"] == 200


def test_it_knows_what_any_player_knows():
    assert Action.fold() not in policy_after([200], hole=["AcAd", None])
    assert policy_after([200], hole=["7c2d", None]) == {Action.fold(): 1}
    nuts = policy_after([0] * 6 + [8], hole=[None, "AsKs"], board="QsJsTs2d3c")
    assert Action.fold() not in nuts


def test_a_bet_between_two_sizes_is_taken_for_each_by_the_pseudo_harmonic_rule():
    """For a pot-size bet between 0.75 and 2, the rule gives the smaller 7 in 10."""
    keys = {"blinds": [50, 100], "stack": 10_000, "hole": ["Jc7d", None]}
    small, between, large = (
        policy_after([total], **keys).get(Action.fold(), 0) for total in (250, 300, 500)
    )
    assert large - small > 0.2
    assert between == pytest.approx(0.7 * small + 0.3 * large, abs=0.001)


@pytest.mark.parametrize("big_blind", [2, 100, 10**9])
def test_its_policy_is_legal_and_blind_to_hidden_cards_after_any_bets(big_blind):
    rng = Random(big_blind)
    for seed in range(60):
        hand = start_hand("holdem", blinds=[big_blind // 2, big_blind], seed=seed)
        while not hand.is_over:
            obs = hand.view(hand.actor)
            policy = SOLVER.policy(obs)
            assert sum(policy.values()) == pytest.approx(1)
            assert policy == SOLVER.policy(obs.sample_hand().view(obs.seat))
            for action in policy:
                hand.copy().apply(action)
            if obs.can_raise and rng.random() < 0.6:
                room = obs.max_raise_to - obs.min_raise_to
                hand.apply(Action.raise_to(obs.min_raise_to + int(room * rng.random() ** 8)))
            else:
                hand.apply(Action.call())


@pytest.mark.parametrize(
    "table", [{}, {"blinds": [50, 100]}, {"stack": [200, 500]}, {"acpc_rules": True}], ids=str
)
def test_it_plays_at_100_big_blinds_of_any_size(play, table):
    assert by_bot(play(bots=["solver", "caller"], hands=4000, **table), "ci_low")["solver"] > 0


@pytest.mark.parametrize(
    "table",
    [
        {"stack": 400},
        {"limit": "fixed", "heads_up_cap": True},
        {"limit": "spread", "spread": [2, 30]},
        {"ante": 2, "ante_by": "big_blind", "check_raise": False},
        {"variant": "leduc"},
    ],
    ids=str,
)
def test_another_table_is_refused_with_the_command_that_solves_it(play, table):
    with pytest.raises(InputError, match="solver was made for") as refusal:
        play(bots=["solver", "tight"], **table)
    words = shlex.split(re.search("tournament solve (.*)", str(refusal.value))[1])
    advised, wanted = read_problem(None, parse_arguments(words).single()), read_problem(None, table)
    assert advised.structure.first.stakes == wanted.structure.first.stakes
    assert advised.structure.stacks == wanted.structure.stacks


@pytest.mark.parametrize("keys", [{"seats": 6}, {"format": "ring"}, {"variant": "horse"}], ids=str)
def test_tables_that_no_solve_serves_are_refused(play, keys):
    with pytest.raises(InputError, match=r"solver was made for.*tournament solve"):
        play(bots=["solver", "tight"], **keys)


@pytest.mark.slow
@pytest.mark.parametrize(("rival", "least"), [("tight", 30), ("loose", 50), ("equity", 50)])
def test_it_beats_the_other_built_in_bots(play, rival, least):
    run = play(bots=["solver", rival], hands=2_000_000, record="none")
    assert by_bot(run, "ci_low")["solver"] > least
