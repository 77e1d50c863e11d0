"""A run's biggest recorded pots, as frames for the report to step through."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from engine_ext.bindings.game import Game
from engine_ext.bindings.spec import Structure
from tournament.errors import InputError, RunError
from tournament.execute.saved_hands import frames_from_moves, hands_come_from_moves, recording_job
from tournament.games.structure import game_of
from tournament.report.spectator import as_watched
from tournament.report.story import UNSEEN, Row, seat_names, split_cards, steps
from tournament.store.files import read_frame
from tournament.store.hand_schema import SCHEMA, in_schema
from tournament.store.hands import sound_hand_files
from tournament.store.moves import due_files

Held = tuple[str, bool]  # A card, and whether all can see it.

HANDS = 40
LONGEST = 300  # Events. A raising war would fill the page.
_SEARCHED_FILES = 20  # Under `record=all` there may be thousands.
_SEARCHED_HANDS = 100_000  # Of those that must be played from their moves.


def _searched(run: Path) -> Iterator[pl.DataFrame]:
    """The run's first hands, as far as they are sound."""
    if hands_come_from_moves(run):
        with suppress(InputError, RunError):
            job, count = recording_job(run), 0
            for hands in frames_from_moves(job, run, due_files(run)):
                yield hands.head(_SEARCHED_HANDS - count)
                if (count := count + len(hands)) >= _SEARCHED_HANDS:
                    return
        return
    for path in islice(sound_hand_files(run), _SEARCHED_FILES):
        with suppress(RunError):
            yield read_frame(path)


def biggest_pots(run: Path, one_a_deal: bool = False) -> pl.DataFrame:
    """The hands with the biggest pots, or the biggest wins in a game with no pot."""
    best = pl.DataFrame(schema=SCHEMA)
    for hands in _searched(run):
        short = hands.filter(pl.col("events").list.len() <= LONGEST)
        keys = [pl.col("pot"), pl.col("payouts").list.max(), -pl.col("hand")]
        if one_a_deal:
            short = short.sort(keys, descending=True).unique("deal", keep="first")
        best = pl.concat([best, in_schema(short.top_k(HANDS, by=keys))])
        best = best.sort(keys, descending=True)
        best = best.filter(pl.col("deal" if one_a_deal else "hand").is_first_distinct()).head(HANDS)
    return best


def _replace(held: list[Held], card: str, *new: Held) -> None:
    """Take a card from a seat's. One that has not been seen before is any of the unseen ones."""
    names = [name for name, _ in held]
    if found := [name for name in (card, UNSEEN) if name in names]:
        index = names.index(found[0])
        held[index : index + 1] = new
    else:  # Cards that not even their owner may look at have no event until they are turned up.
        held += new


def _frames(game: Game, hand: Row) -> Iterator[dict[str, Any]]:
    seats = range(len(hand["bots"]))
    held: list[list[Held]] = [[] for _ in seats]
    board: list[str] = []
    raked = 0
    gone: set[int] = set()
    before: list[object] = [None for _ in seats]
    for step in steps(game, hand):
        kind, seat, text = step.event["kind"], step.event["seat"], step.event["cards"]
        cards = split_cards(text)
        if kind == "board":
            board = board + cards
        elif kind in ("deal_down", "deal_up"):
            held[seat] += [(card, kind == "deal_up") for card in cards]
        elif kind == "turn_up":
            for card in cards:
                _replace(held[seat], card, (card, True))
        elif kind == "show":
            held[seat] = [(card, True) for card in cards]
        elif kind in ("fold", "out", "muck"):
            gone.add(seat)
        elif kind in ("discard", "pass"):
            for card in cards:
                _replace(held[seat], card)
        if kind == "pass":
            receiver = next(n for n in [*seats[seat + 1 :], *seats] if n not in gone)
            held[receiver] += [(card, False) for card in cards]
        elif kind == "rake":
            raked += step.event["amount"]
        now = [[step.stacks[n], step.bets[n], n in gone, list(held[n])] for n in seats]
        pot = sum(hand["stacks"]) - sum(step.stacks) - raked
        yield {
            "text": step.text,
            "actor": seat,
            "pot": pot if game.stakes.small_bet else None,
            "board": board,
            "changes": {n: now[n] for n in seats if now[n] != before[n]},
        } | ({"note": step.note} if step.note else {})
        before = list(now)


def _replay(structure: Structure, hand: Row) -> dict[str, Any]:
    return (
        {key: hand[key] for key in ("hand", "pot", "button", "payouts") if key in hand}
        | {"names": seat_names(hand), "frames": list(_frames(game_of(structure, hand), hand))}
        | {"game": hand["game"] if structure.is_mixed else None}
    )


def replays(structure: Structure, run: Path) -> list[dict[str, Any]]:
    return [_replay(structure, hand) for hand in biggest_pots(run).iter_rows(named=True)]


def watched_replays(structure: Structure, run: Path, names: dict[str, str]) -> list[dict[str, Any]]:
    """As a spectator saw them. A second hand of a deal would show what the first kept hidden."""
    hands = map(as_watched, biggest_pots(run, one_a_deal=True).iter_rows(named=True))
    return [_replay(structure, h | {"bots": [names[bot] for bot in h["bots"]]}) for h in hands]
