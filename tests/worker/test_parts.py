"""A row that is played in parts, and put together from their moves, is the row played whole."""

from contextlib import closing, suppress
from dataclasses import replace
from itertools import pairwise

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulation import job_for
from support import GAMES, write_bot

from engine_ext.bindings.values import WrongMoves
from engine_ext.runners.call_slot import CallSlot
from tournament.bots.files.tracking import tracking_files
from tournament.execute.recording import recorded_frames
from tournament.execute.scheduler import Scheduler
from tournament.records.rows import REQUEST_COLUMNS, table_of
from tournament.worker.fault_recorder import FaultRecorder
from tournament.worker.parts import Assembler, Part, decisions_in
from tournament.worker.tasks import Task
from tournament.worker.worker import Worker

HEAD = "from engine_ext.bindings.values import OutOfTime"
ACT = """
    if self.rng.random() < 0.03:
        raise self.rng.choice([KeyError, OutOfTime])
    if obs.can_raise and self.rng.random() < 0.3:
        return Action.raise_to(self.rng.randint(obs.min_raise_to, obs.max_raise_to))
    return Action.call()
"""
LOBBY = """
    def choose_seat(self, lobby):
        return self.rng.choice([None, None, "wait", "post", "sit_out", "leave"])
    def choose_buy_in(self, lobby):
        return self.rng.choice([None, 0, lobby.min_buy_in, lobby.max_buy_in])
"""
CASES = [
    {"match_length": 5, "seats": 3, "hands": 2036, "duplicate": False},
    {"format": "ring", "match_length": 10, "seats": 4, "hands": 5300},
    {"format": "sit_and_go", "format.events": 400, "seats": 3, "stack": 100},
    {"match_length": 5, "hands": 1300, "luck": "fitted"},
    {"variant": "horse", "game_hands": 1, "match_length": 5, "hands": 1300},
    *(
        pytest.param({"variant": game, "match_length": 3, "hands": 792}, marks=pytest.mark.slow)
        for game in GAMES
    ),
]


def last_row(job):
    *_, requests = Scheduler(job).requests()
    return requests[-1:], tuple(table_of(requests, REQUEST_COLUMNS)[-1].tolist())


@tracking_files()
def played_part(job, request, seatings):
    slot, context = CallSlot(), job.context()
    faults = FaultRecorder(job, slot, lambda _: None, is_inline=True)
    runner = job.runner([bot.factory(context) for bot in job.bots.values()], slot, faults)
    result = runner.play(*job.span(request), faults.start_row(request[:2], []), seatings=seatings)
    return Part(request, seatings, runner.moves, decisions_in(result), faults.end_row())


@pytest.mark.parametrize("keys", CASES, ids=str)
def test_parts_make_the_whole_row(tmp_path, keys):
    bots = [str(write_bot(tmp_path / "mine.py", ACT, HEAD, members=LOBBY)), "random"]
    keys = keys | {"on_timeout": "all_in_protection", "record": "all", "disqualify.share": 9}
    job = replace(job_for(bots=bots, **keys), keeps_moves=True)
    requests, request = last_row(job)
    with closing(Worker(job, lambda _: None)) as worker:
        whole = worker.play(Task(requests, 1e9))
        count = job.seatings(request[2])
        cuts = pairwise(sorted({0, 1, count // 2, count - 1, count}))
        parts = [played_part(job, request, range(*cut)) for cut in cuts]
    assert len(parts) > 1
    joined = Assembler(job).assemble([Part.from_bytes(part.to_bytes()) for part in parts])
    assert joined.batch.rows.tobytes() == whole.batch.rows.tobytes()
    assert joined.batch.incidents == whole.batch.incidents
    assert joined.batch.finishes == whole.batch.finishes
    assert joined.moves == whole.moves
    assert pl.concat(recorded_frames(job, joined)).equals(pl.concat(recorded_frames(job, whole)))


@pytest.mark.parametrize("keys", [{"variant": "craps"}, {"format": "ring"}], ids=str)
def test_a_damaged_log_is_refused_or_is_another_legal_one(tmp_path, keys):
    bots = [str(write_bot(tmp_path / "mine.py", members=LOBBY)), "random"]
    job = replace(job_for(bots=bots, hands=8, match_length=4, seats=2, **keys), keeps_moves=True)
    requests, request = last_row(job)
    with closing(Worker(job, lambda _: None)) as worker:
        (moves,) = worker.play(Task(requests, 1e9)).moves
    player = job.replayer()
    whole = player.play(*job.span(request), {}, moves=moves)
    for cut in (moves[:-1], moves + b"\1", b""):
        with pytest.raises(WrongMoves):
            player.play(*job.span(request), {}, moves=cut)

    @settings(max_examples=100)
    @given(st.integers(0, len(moves) - 1), st.binary(min_size=1, max_size=12))
    def check(place, noise):
        with suppress(WrongMoves):
            player.play(*job.span(request), {}, moves=moves[:place] + noise + moves[place + 1 :])
        assert player.play(*job.span(request), {}, moves=moves) == whole

    check()
