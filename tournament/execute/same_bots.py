"""Proving on saved blocks that a run goes on with the bots that it began with."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from tournament.cluster.pools import Pools
from tournament.errors import InputError, RunError
from tournament.execute.bot_messages import Listener
from tournament.execute.from_moves import MovePlayer
from tournament.execute.replaying import chosen, for_replay, replay, replay_apart
from tournament.planning.plan import Plan
from tournament.records.rows import Results, Rows, differing, last_of
from tournament.store.hands import row_numbers
from tournament.store.ledger import read_segment, segments
from tournament.store.moves import moves_of_row
from tournament.store.outcome import afresh_command

PAUSE_SECONDS = 1.0  # So that a bot that reads a clock reads another time.
_MORE_TRIES = 2  # A bot that goes by whether the second is odd could pass one.
_SPENT_BANK = 1e-6  # In seconds.


def _sound_segments(paths: Iterable[Path]) -> Iterator[Results]:
    for path in paths:
        with suppress(RunError):  # A damaged one is played again, and proves nothing.
            yield read_segment(path, needs_checksum=True)


def _end_rows(plan: Plan, folder: Path, names: list[str]) -> list[Results]:
    """The first and the last saved row of each of these bots, in order."""
    paths, found = list(segments(folder).values()), {}
    for step in (1, -1):
        left = [list(plan.job.bots).index(name) for name in names]
        for batch in _sound_segments(paths[::step]):
            for bot in list(left):
                is_own = (batch.rows["bots"] == bot).any(axis=1) & (batch.rows["hands"] > 0)
                for index in np.flatnonzero(is_own)[::step][:1]:
                    row = chosen(batch, np.arange(len(batch)) == index)
                    found[int(row_numbers(row.rows, plan.job.pairing.matchups)[0])] = row
                    left.remove(bot)
            if not left:
                break
    return [found[number] for number in sorted(found)]


def _on_pool(plan: Plan, pools: Pools, saved: list[Results], listener: Listener) -> list[Rows]:
    job, pool = for_replay(plan.job, range(0)), pools.get(plan.config.cluster, plan.job.resources)
    hands = sum(int(row.rows["hands"].sum()) for row in saved)
    with closing(replay(job, pool, saved, hands, listener, "Checking the bots")) as results:
        batches = [played.batch.rows for _, played in results]
    return [rows[index : index + 1] for rows in batches for index in range(len(rows))]


def _repeats(plan: Plan, pools: Pools, saved: Results, first_try: Rows, listener: Listener) -> bool:
    """Whether the row goes as in `first_try` every time, in fresh processes."""
    for _ in range(_MORE_TRIES):
        time.sleep(PAUSE_SECONDS)
        if plan.config.cluster.name == "inline":
            again = replay_apart(for_replay(plan.job, range(0)), saved).batch.rows
        else:
            (again,) = _on_pool(plan, pools, [saved], listener)
        if differing(again, first_try).any():
            return False
    return True


def _goes_by_bank(
    plan: Plan, pools: Pools, saved: Results, first_try: Rows, listener: Listener
) -> bool:
    """Whether the row goes otherwise when its bots are shown a bank that is all but spent."""
    if not plan.job.dealing.bank:
        return False
    job = replace(plan.job, dealing=replace(plan.job.dealing, bank=_SPENT_BANK))
    (again,) = _on_pool(replace(plan, job=job), pools, [saved], listener)
    return bool(differing(again, first_try).any())


def _suspects(lineups: list[set[str]], is_different: list[bool], index: int) -> list[str]:
    """Of the bots in one row that differs, those whose rows differ the most often."""
    shares = {
        name: np.mean([is_different[row] for row, bots in enumerate(lineups) if name in bots])
        for name in sorted(lineups[index])
    }
    return [name for name, share in shares.items() if share == max(shares.values())]


def _prove_same_config(plan: Plan, folder: Path, saved: list[Results]) -> None:
    """A bot that waits is not asked again. Its moves show only that the game is the same."""
    sound = []
    for row in saved:
        with suppress(RunError):  # Damaged moves prove nothing.
            sound.append(moves_of_row(folder, *last_of(row.rows)))
    player = MovePlayer(for_replay(plan.job, range(0)), folder)
    try:
        for moves in filter(None, sound):
            player.play_checked(moves)
    except RunError as error:
        raise InputError(f"the run cannot go on: {error}") from None


def prove_same_bots(
    plan: Plan, folder: Path, names: list[str], pools: Pools, listener: Listener
) -> None:
    """Raises InputError if one of these bots repeats itself, but not the ledger."""
    if not (saved := _end_rows(plan, folder, names)):
        return
    if plan.job.waits:
        _prove_same_config(plan, folder, saved)
        return
    played, bots = _on_pool(plan, pools, saved, listener), list(plan.job.bots)
    lineups = [{bots[bot] for bot in row.rows["bots"][0]}.intersection(names) for row in saved]
    is_different = [
        bool(differing(new, old.rows)[0]) for new, old in zip(played, saved, strict=True)
    ]
    unsteady: set[str] = set()
    for index in map(int, np.flatnonzero(is_different)):
        suspects = _suspects(lineups, is_different, index)
        if unsteady.issuperset(suspects):
            continue
        who, block = " or ".join(suspects), saved[index].rows["block"][0]
        trial = plan, pools, saved[index], played[index], listener
        goes_by_bank = _goes_by_bank(*trial)
        if not goes_by_bank and _repeats(*trial):
            raise InputError(
                f"{who} is not the bot that began this run: it plays block {block} the same way "
                "every time, but not as the ledger has it. Something that it reads has changed, "
                "or it kept notes between matches. Undo the change, or start afresh: "
                f"{afresh_command(folder)}"
            )
        unsteady.update(suspects)
        cause = "goes by obs.time_left" if goes_by_bank else "does not repeat itself"
        listener.note(f"{who} {cause}, so a saved block cannot show that it is the same bot.")
