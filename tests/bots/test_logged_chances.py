"""The chances in a move log are those that the bet was really drawn by, whatever the bot does."""

import math
import sys
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest
from simulation import job_for
from support import write
from test_policies import KINDS, of_kind, policy_bot, program

from engine_ext.bindings.values import WrongMoves
from tournament.execute.scheduler import Scheduler
from tournament.records.rows import REQUEST_COLUMNS, table_of
from tournament.store.ledger import segments
from tournament.store.moves import all_moves
from tournament.worker.crash_recovery import CrashRecovery
from tournament.worker.tasks import Played, Task
from tournament.worker.worker import Worker

CHECK, BET, NOTE, CHANCES = 1, 16, 19, 20  # The log's codes. In Kuhn poker a bet is the largest.
EVEN = "{Action.call(): 0.5, Action.raise_to(1): 0.5}"


def entries(log):
    """Each move's code, with its chances by code, or None. It reads no amount over 127."""
    found, chances, codes = [], None, iter(log)
    for code in codes:
        if code == CHANCES:
            weights = {next(codes): next(codes) for _ in range(next(codes))}
            chances = {move: weight / sum(weights.values()) for move, weight in weights.items()}
        elif code == NOTE:
            for _ in range(next(codes)):
                next(codes)
        else:
            found.append((code, chances))
            chances = None
    return found


def logging_job(bots, keeps_chances=True, **keys):
    keys = {"variant": "kuhn", "hands": 400, "duplicate": False, "disqualify.share": 9} | keys
    job = job_for(bots=[str(bot) for bot in bots], **keys)
    dealing = replace(job.dealing, keeps_chances=keeps_chances)
    return replace(job, keeps_moves=True, dealing=dealing)


def played(job, may_batch=True):
    with closing(Worker(job, lambda _: None)) as worker:
        tasks = [Task(each, 1e9, may_batch=may_batch) for each in Scheduler(job).requests()]
        return [worker.play(task) for task in tasks]


def log_of(job, **keys):
    return b"".join(log for result in played(job, **keys) for log in result.moves)


def drawn(log):
    return [(move, chances) for move, chances in entries(log) if chances]


def assert_as_often_as_logged(draws):
    assert len(draws) > 50
    assert all(move in chances for move, chances in draws)
    made = Counter(move for move, _ in draws)
    for move in {move for _, chances in draws for move in chances}:
        stated = [chances.get(move, 0) for _, chances in draws]
        error = math.sqrt(sum(chance * (1 - chance) for chance in stated))
        assert made[move] == pytest.approx(sum(stated), abs=4 * error)


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("kind", ["plain", *(kind for kind in KINDS if "async" not in kind)])
def test_every_kind_of_bot_has_its_chances_logged_and_nothing_else_changes(tmp_path, kind):
    bot, keys = of_kind(kind, tmp_path)
    keys |= {"match_length": 50, "max_block": 100, "luck": True}  # Fitting always logs chances.
    job, plain = (logging_job([bot, "caller"], keeps, **keys) for keeps in (True, False))
    draws = drawn(log := log_of(job))
    assert [chances for _, chances in draws] == [{CHECK: 0.5, BET: 0.5}] * 400
    assert_as_often_as_logged(draws)
    assert log_of(job, may_batch=False) == log
    assert list(log_of(plain)) == [move for move, _ in entries(log)]
    rows = [[each.batch.rows.tobytes() for each in played(run)] for run in (job, plain)]
    assert rows[0] == rows[1]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["plain", "async", "isolated async", "batched", "program"])
def test_a_fitted_run_saves_the_chances_and_no_other_does(play, cli, tmp_path, kind):
    bot, keys = of_kind(kind, tmp_path)
    keys |= {"bots": [bot, "caller"], "variant": "kuhn", "hands": 300, "duplicate": False}
    fitted, other = (play(luck=luck, record="moves", **keys) for luck in ("fitted", True))
    logs = [
        b"".join(log for moves in all_moves(run.path, segments(run.path)) for log in moves.logs)
        for run in (fitted, other)
    ]
    assert [chances for _, chances in drawn(logs[0])] == [{CHECK: 0.5, BET: 0.5}] * 300
    assert list(logs[1]) == [move for move, _ in entries(logs[0])]
    assert fitted.digest == other.digest
    assert cli("verify", fitted.path)[0] == 0


@pytest.mark.parametrize(("bot", "count"), [("random", 400), ("raiser", 0), ("tight", 0)])
def test_a_built_in_bot_has_the_chances_that_it_states(bot, count):
    draws = drawn(log_of(logging_job([bot, "caller"])))
    assert [chances for _, chances in draws] == [{CHECK: 0.5, BET: 0.5}] * count


def test_chances_too_fine_for_the_log_are_right_on_average(tmp_path):
    body = "return {Action.call(): 0.997, Action.raise_to(1): 0.003}"
    bots = [policy_bot(tmp_path / "mine.py", body), "caller"]
    moves = entries(log_of(logging_job(bots, hands=4000)))
    stated = sum(chances[BET] for _, chances in moves if chances)
    assert stated == pytest.approx(4000 * 0.003, abs=4 * math.sqrt(4000 * 0.2 * 0.8) / 64)
    assert all(chances for move, chances in moves if move == BET)


def test_more_moves_than_the_log_holds_come_as_often_as_logged(tmp_path):
    body = """
        totals = range(obs.min_raise_to, obs.min_raise_to + 40 * (not obs.board))
        return {Action.raise_to(total): 1 / 40 for total in totals} or {Action.call(): 1}
    """
    bots = [policy_bot(tmp_path / "mine.py", body), "caller"]
    assert_as_often_as_logged(drawn(log_of(logging_job(bots, variant="holdem"))))


@pytest.mark.parametrize(
    "members",
    [
        "def act(self, obs): return Action.call()",
        "def act(self, obs): return super().act(obs)",
        "def act(self, obs): return super().act(obs) and Action.call()",
        "def __init__(self): self.act = lambda obs: Bot.act(self, obs) and Action.call()",
        "def choose_big_bet(self, obs): return True",
    ],
)
def test_a_bot_that_may_overrule_the_draw_has_no_chances_logged(tmp_path, members):
    source = f"""
        from tournament import Action, Bot

        class Mine(Bot):
            {members}
            def policy(self, obs): return {EVEN}
    """
    results = played(logging_job([write(tmp_path / "mine.py", source), "caller"], hands=40))
    moves = entries(b"".join(log for result in results for log in result.moves))
    assert len(moves) >= 80
    assert not any(chances for _, chances in moves)
    assert not any(result.batch.incidents for result in results)


@pytest.mark.parametrize(
    "guess",
    [
        "self.rng.random() < 0.5",
        f"type('Twin', (Bot,), {{'policy': lambda *_: {EVEN}}})().act(obs) == Action.call()",
        f"type('Twin', (Bot,), {{'policy': lambda *_: {EVEN}}})().act(obs.sample_hand().view())"
        " == Action.call()",
    ],
)
def test_a_bot_cannot_foresee_the_draw(tmp_path, guess):
    body = f"return {EVEN} if {guess} else {{Action.call(): 1}}"
    bots = [policy_bot(tmp_path / "mine.py", body), "caller"]
    assert_as_often_as_logged(drawn(log_of(logging_job(bots))))


@pytest.mark.parametrize(
    "fault",
    [
        "return {Action.call(): 0.5, Action.raise_to(7): 0.5}",
        "return {Action.call(): 0.5, Action.call(note='again'): 0.5}",
        f"return {EVEN}[0]",
    ],
)
def test_a_fault_has_no_chances(tmp_path, fault):
    body = f"if obs.hand_number % 2:\n    {fault}\nreturn {EVEN}"
    draws = drawn(log_of(logging_job([policy_bot(tmp_path / "mine.py", body), "caller"])))
    assert len(draws) == 200
    assert_as_often_as_logged(draws)


def test_a_free_fold_is_logged_as_a_check(tmp_path):
    body = "return {Action.fold(): 0.25, Action.call(): 0.5, Action.raise_to(1, note='a'): 0.25}"
    draws = drawn(log_of(logging_job([policy_bot(tmp_path / "mine.py", body), "caller"])))
    assert [chances for _, chances in draws] == [{CHECK: 0.75, BET: 0.25}] * 400
    assert_as_often_as_logged(draws)


@pytest.mark.slow
def test_a_program_cannot_choose_the_move_that_is_drawn(tmp_path):
    claims = program(tmp_path / "a", '{"policy": policy, "action": "call"}')
    assert_as_often_as_logged(drawn(log_of(logging_job([claims, "caller"]))))
    plain = program(tmp_path / "b", '{"action": "call", "probability": 0.5}')
    assert not drawn(log_of(logging_job([plain, "caller"])))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_chances_outlast_a_crash(tmp_path):
    logs = []
    for name, deed in (("a", "__import__('os')._exit(3)"), ("b", "return {Action.call(): 1}")):
        body = f"if obs.hand_number == 3:\n    {deed}\nreturn {EVEN}"
        bots = [policy_bot(tmp_path / name / "mine.py", body), "caller"]
        job = logging_job(bots, hands=16, match_length=8)
        with closing(CrashRecovery(job, None)) as recovery:
            recovery.load()
            news = recovery.play(Task(next(Scheduler(job).requests()), 1000))
            logs += [log for each in news if isinstance(each, Played) for log in each.moves]
    assert len(drawn(logs[0])) == 14  # Each of two matches has one such hand.
    assert logs[0] == logs[1]


def test_a_replay_passes_over_chances_and_refuses_damaged_ones():
    job = logging_job(["random", "caller"], hands=2)
    (log,) = played(job)[0].moves
    (request,) = table_of(next(Scheduler(job).requests()), REQUEST_COLUMNS).tolist()
    player, span = job.replayer(), job.span(tuple(request))
    bare = bytes(move for move, _ in entries(log))
    assert player.play(*span, {}, moves=log) == player.play(*span, {}, moves=bare)
    for damaged in (
        [1, CHECK, 1],
        [17],
        [2, CHECK, 1, CHECK, 1],
        [2, CHECK, 1, BET, 0],
        [2, CHECK, 1, 40, 1],
        [2, CHECK, 1, BET, 255, 255, 255, 255, 15],
    ):
        with pytest.raises(WrongMoves):
            player.play(*span, {}, moves=bytes([CHANCES, *damaged]) + bare)
