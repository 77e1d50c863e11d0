"""Rows that are played at once, each paused at a batched bot's decision until many wait."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, NoReturn

from engine_ext.bindings.action import Action
from engine_ext.bindings.policy import Stated
from engine_ext.runners.table_runner import TableRunner
from tournament.bots.batched import Batched, InterleavedBlock, Questions
from tournament.worker.job import Span


class Finished(NamedTuple):
    """A row that has been played to its end."""

    result: bytes
    player: TableRunner  # It still has the row's recorded hands.


class Abandoned(Exception):
    """The work is left for the usual way of playing."""


class _Strict:
    """A fault recorder that gives a row up at its first fault."""

    def fault(self, error: BaseException, question: object) -> NoReturn:
        raise error if isinstance(error, KeyboardInterrupt) else Abandoned


def interleave(
    spans: dict[int, Span],
    width: int,
    new_player: Callable[[object], TableRunner],
    answer: Callable[[Batched, bool, Questions], list[Action | Stated] | None],
) -> dict[int, Finished]:
    """Play `width` rows at a time. `answer` gives None for a batch that failed."""
    done: dict[int, Finished] = {}
    waiting: dict[tuple[Batched, bool], list[tuple[InterleavedBlock, Any]]] = defaultdict(list)
    to_play = iter(spans.items())

    def play() -> None:
        for index, span in to_play:
            with suppress(Abandoned):
                player = new_player(_Strict())
                done[index] = Finished(player.play(*span, {}), player)

    def resume(block: InterleavedBlock, step: Callable[[], Any]) -> None:
        if asked := step():
            waiting[asked[:2]].append((block, asked[2:]))

    blocks = [InterleavedBlock(play) for _ in range(min(width, len(spans)))]
    try:
        for block in blocks:
            resume(block, block.switch)
        while waiting:
            key = max(waiting, key=lambda key: len(waiting[key]))
            asking, questions = zip(*waiting.pop(key), strict=True)
            actions = answer(*key, list(questions))
            del questions  # A view that nobody holds need not be copied.
            for place, block in enumerate(asking):
                go_on = partial(block.switch, actions[place]) if actions else None
                resume(block, go_on or partial(block.throw, Abandoned))
    finally:
        for _ in to_play:
            pass
        for block in filter(None, blocks):
            block.throw(Abandoned)
    return done
