"""Plays rows of a job, in whatever process it is given them."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine_ext.bindings.blocks import BlockPlayer, NativeBot
from engine_ext.bindings.recorder import Recorder
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import BotFault, PackedHands
from tournament.bots.base import CHOOSERS
from tournament.bots.faults import describe, one_line
from tournament.bots.python_bot import PythonBot
from tournament.errors import RunError
from tournament.execute.job import Job
from tournament.store.rows import HANDS, Rows

_players: dict[str, BlockPlayer] = {}


@dataclass(frozen=True)
class Played:
    rows: Rows
    recorded: Rows  # For each row, how many of `hands` are its own.
    hands: PackedHands
    seconds: float

    @property
    def count(self) -> int:
        return int(self.rows[:, HANDS].sum())


def _entrant(job: Job, name: str) -> NativeBot | Callable[[Rng], object]:
    bot = job.bots[name]
    if not isinstance(bot, PythonBot):
        return NativeBot(job.game, bot["builtin"], bot)
    try:
        return bot.factory()
    except (Exception, SystemExit) as error:
        cause = one_line(error, bot.sources)
        raise RunError(f"the bot {name} does not load on a worker. {cause}") from error


def _player(job: Job) -> BlockPlayer:
    if job.token not in _players:
        _players.clear()
        entrants = [_entrant(job, name) for name in job.bots]
        _players[job.token] = BlockPlayer(
            job.game,
            job.stacks,
            entrants,
            job.match_length,
            job.duplicate,
            job.keys,
            Recorder(job.longest_recorded),
        )
    return _players[job.token]


def play_rows(job: Job, rows: range) -> Played:
    """Raises RunError if a bot fails."""
    player = _player(job)
    started = time.perf_counter()
    matchups, kept = job.format.matchups, job.recorded
    results, recorded = [], [player.recorder.count]
    player.recorder.take()  # Whatever a failed task left there.
    for block in range(rows.start // matchups, -(-rows.stop // matchups)):
        first, end = job.blocks.start(block), job.blocks.start(block + 1)
        lineups = job.format.lineups(block)
        offset = block * matchups
        for matchup in range(max(rows.start - offset, 0), min(rows.stop - offset, matchups)):
            lineup = lineups[matchup]
            low, high = (-((matchup - n) // matchups) for n in (kept.start, kept.stop))
            try:
                decisions, actions, *chips = player.play(lineup, first, end, low, high)
            except BotFault as fault:
                raise _failure(job, fault, block) from fault.__cause__
            results.append((block, matchup, end - first, decisions, actions, *lineup, *chips))
            recorded.append(player.recorder.count)
    hands = player.recorder.take()
    seconds = time.perf_counter() - started
    return Played(np.array(results, np.int64), np.diff(recorded), hands, seconds)


def _failure(job: Job, fault: BotFault, block: int) -> RunError:
    name = list(job.bots)[fault.entrant]
    bot = job.python_bots[name]
    method = getattr(bot.load(), CHOOSERS[(fault.obs and fault.obs.decision) or "bet"])
    cause = describe(fault.__cause__ or fault, bot.sources, method)
    seeing = f", given {fault.obs}" if fault.obs else ""
    return RunError(f"the bot {name} failed in deal {fault.deal} (block {block}){seeing}.\n{cause}")
