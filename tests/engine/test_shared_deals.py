"""What a runner keeps of a block's deals changes no result. One that keeps nothing is the judge."""

import random
from dataclasses import replace

import pytest
from support import BETTING_GAMES, GAMES, ROOT

from engine_ext.runners.call_slot import CallSlot
from tournament import Action, Bot
from tournament.planning.plan import make_plan
from tournament.worker import job as job_module
from tournament.worker.job import Job

ROOMY, CRAMPED = job_module.SHARED_BYTES, 20_000
# The first two ask the same questions, and the third differs from them only in the samples.
BOTS = {
    "equity_a": {"builtin": "equity", "samples": 6},
    "equity_b": {"builtin": "equity", "samples": 6, "value": 0.4},
    "equity_c": {"builtin": "equity", "samples": 7},
    "loose": {"builtin": "loose"},
    "random": {"builtin": "random"},
}


def job_for(bots=BOTS, **keys):
    usual = {"bots": bots, "cluster": "inline", "seed": 1, "hands": 48, "match_length": 8}
    return make_plan(None, usual | {"record": "none"} | keys).job


def runner_for(job, most_bytes, *python_bots):
    entrants = [bot.factory(job.context()) for bot in job.bots.values()]
    entrants[: len(python_bots)] = python_bots
    runner = job.runner(entrants, CallSlot(), None)
    runner.share_deals(most_bytes)
    return runner


def spans_of(job, count=4):
    """Some line-ups for each of two blocks, in the order of a run."""
    chance, size = random.Random(1), job.blocks.match_size
    lineups = [[0, 1] * 5, *([chance.randrange(5) for _ in range(10)] for _ in range(count))]
    return [
        job.span([block, matchup, size, *lineup[: job.places]])
        for block in range(2)
        for matchup, lineup in enumerate(lineups)
    ]


def played(runner, spans):
    return {repr(span): runner.play(*span, {}) for span in spans}


def check_sharing(job):
    spans = spans_of(job)
    alone, sharing = runner_for(job, 0), runner_for(job, ROOMY)
    expected = played(alone, spans)
    assert played(sharing, spans) == expected
    assert played(sharing, random.Random(2).sample(spans, len(spans))) == expected
    assert played(runner_for(job, CRAMPED), spans) == expected
    assert alone.samples_found == 0 < sharing.samples_found


@pytest.mark.mostly_slow(12)
@pytest.mark.parametrize("is_full", [False, True])
@pytest.mark.parametrize("game", [*BETTING_GAMES, "horse"])
def test_every_game_is_played_alike(game, is_full):
    seats = min(GAMES.get(game, [6])[-1], 6) if is_full else 2
    check_sharing(job_for(variant=game, seats=seats, luck=True, hands=16 * seats * 6))


@pytest.mark.parametrize("luck", [False, True])
@pytest.mark.parametrize("share_deals", [False, True])
@pytest.mark.parametrize("duplicate", [False, True])
def test_every_way_of_dealing_is_played_alike(duplicate, share_deals, luck):
    job = job_for(
        duplicate=duplicate, share_deals=share_deals, luck=luck, match_length=20, hands=80
    )
    spans = spans_of(job)
    assert played(runner_for(job, ROOMY), spans) == played(runner_for(job, 0), spans)


@pytest.mark.parametrize(
    "keys",
    [
        {"format": "ring", "seats": 4, "hands": 400},
        {"format": "sit_and_go", "seats": 3, "format.events": 6},
        {"variant": "horse", "game_hands": 2},
        {"seats": 3, "stack": [9, 30, 200], "luck": True},
    ],
    ids=["ring", "sit_and_go", "mix", "side pots"],
)
def test_a_whole_run_is_the_same(play, monkeypatch, keys):
    shared = play(bots=BOTS, **keys)
    monkeypatch.setattr(job_module, "SHARED_BYTES", 0)
    alone = play(bots=BOTS, **keys)
    assert shared.digest == alone.digest
    assert shared.standings.equals(alone.standings)


BETTORS = {name: {"builtin": name} for name in ("random", "loose", "raiser", "folder", "caller")}
TABLES = {
    "heads-up": {},
    "fixed limit": {"limit": "fixed"},
    "plain dealing": {"duplicate": False},
    "own deals": {"share_deals": False},
    "side pots": {"seats": 3, "stack": [5, 30, 200]},
    "six, plain dealing": {"seats": 6, "duplicate": False, "limit": "pot"},
    "antes": {"seats": 4, "ante": 3, "ante_by": "big_blind", "stack": [4, 20, 20, 20]},
    "acpc": {"seats": 3, "acpc_rules": True, "stack": 15},
    "straddle": {"seats": 10, "blinds": [1, 2, 4], "check_raise": False},
    "omaha": {"variant": "omaha", "seats": 3},
    "short deck": {"variant": "short_deck", "ante": 1},
    "leduc": {"variant": "leduc"},
    "kuhn": {"variant": "kuhn"},
}


@pytest.mark.parametrize("table", TABLES)
def test_lines_of_betting_give_what_the_stepper_does(table):
    """The smaller sizes have room for a few states and deals, so that most hands leave them."""
    job = job_for(BETTORS, match_length=75, hands=1500, **TABLES[table])
    spans, alone, sharing = spans_of(job, 12), runner_for(job, 0), runner_for(job, ROOMY)
    expected = played(alone, spans)
    assert played(sharing, spans) == expected
    assert played(sharing, random.Random(2).sample(spans, len(spans))) == expected
    assert alone.lines_followed == 0 < 1000 < sharing.lines_followed
    for most_bytes in 100, CRAMPED, 10 * CRAMPED, 100 * CRAMPED:
        assert played(runner_for(job, most_bytes), spans) == expected


def test_lines_are_given_up_where_most_hands_leave_them():
    job = job_for(BETTORS, match_length=10_000, hands=40_000)
    lineup = [list(job.bots).index("random")] * 2
    span, runner = job.span([0, 0, 20_000, *lineup]), runner_for(job, 20 * CRAMPED)
    expected = runner_for(job, 0).play(*span, {})
    assert runner.play(*span, {}) == expected
    followed = runner.lines_followed
    assert runner.play(*span, {}) == expected
    assert runner.lines_followed == followed > 0


def test_a_row_that_is_played_again_works_nothing_out():
    """A caller's opponent has all four rounds of each of 16 hands."""
    job = job_for()
    runner, span = runner_for(job, ROOMY, Asker, Asker), job.span([0, 0, 16, 0, 1])
    runner.play(*span, {})
    assert runner.samples_found == 16 * 4  # The second seating asks what the first did.
    runner.play(*span, {})
    assert runner.samples_found == 16 * 4 + 16 * 4 * 2


def test_a_block_that_is_too_large_is_shared_in_part():
    job = job_for(match_length=100, hands=200)
    runner = runner_for(job, CRAMPED, Asker, Asker)
    runner.play(*job.span([0, 0, 200, 0, 1]), {})
    # An answer takes more than 64 bytes.
    assert 50 < runner.samples_found < CRAMPED // 64


def test_rows_that_are_played_at_once_divide_the_memory(play, monkeypatch):
    """Each has a runner of its own. A small share of that memory holds nothing."""
    runners, make = [], Job.runner

    def noting(*args, **keys):
        runners.append(make(*args, **keys))
        return runners[-1]

    monkeypatch.setattr(Job, "runner", noting)
    monkeypatch.setattr(job_module, "SHARED_BYTES", CRAMPED)
    bots = [str(ROOT / "examples/network.py"), str(ROOT / "examples/cautious.py")]
    play(bots=bots, hands=1200, match_length=10, luck=True, record="none")
    found = [runner.samples_found for runner in runners]
    assert len(found) > 30
    assert 0 < sum(map(bool, found)) < len(found) / 2


def test_two_runs_in_one_process_keep_to_themselves():
    jobs = [
        job_for(luck=True),
        job_for(luck=True, seed=2),
        job_for(luck=True, variant="short_deck"),
    ]
    runners, spans = [runner_for(job, ROOMY) for job in jobs], spans_of(jobs[0])
    in_turn = [[runner.play(*span, {}) for runner in runners] for span in spans]
    for index, job in enumerate(jobs):
        expected = played(runner_for(job, 0), spans)
        assert [rows[index] for rows in in_turn] == [expected[repr(span)] for span in spans]


class Asker(Bot):
    def __init__(self, _rng):
        pass

    def act(self, obs):
        obs.equity(5)
        return Action.call()


def test_a_python_bot_is_told_the_same():
    def told(most_bytes):
        answers = []

        class Curious(Asker):
            def act(self, obs):
                answers.append((obs.equity(5), obs.equity(9), obs.equity(5)))
                return Action.call()

        job = job_for(seats=3)
        played(runner_for(job, most_bytes, Curious, Curious), spans_of(job))
        return answers

    assert told(ROOMY) == told(CRAMPED) == told(0)


def test_only_the_view_that_the_table_lends_is_answered_from_what_is_kept():
    """Otherwise a bot could try out cards for its opponent, and see which have an answer ready."""
    kept = []

    class Prober(Asker):
        def act(self, obs):
            kept.append(obs)
            for _ in range(2):
                obs.sample_hand(1).view(1 - obs.seat).equity(5)
            return Action.call()

    job = job_for()
    runner = runner_for(job, ROOMY, Prober, Asker)
    runner.play(*job.span([0, 0, 16, 0, 1]), {})
    assert len({view.equity(5) for view in kept}) > 1
    assert runner.samples_found == 0


def test_nothing_is_kept_where_a_bot_is_isolated():
    job = job_for(bots=["equity", "loose", str(ROOT / "examples/cautious.py")], isolate=True)
    built_in = replace(job, bots={name: job.bots[name] for name in ("equity", "loose")})
    for each, is_shared in (job, False), (built_in, True):
        entrants = [bot.factory(job.context()) for bot in built_in.bots.values()]
        runner = each.runner(entrants, CallSlot(), None)
        runner.play(*job.span([0, 0, 16, 0, 0]), {})
        assert (runner.samples_found > 0) == is_shared
