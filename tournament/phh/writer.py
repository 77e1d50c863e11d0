"""Recorded hands as PHH."""

import json
from dataclasses import replace
from itertools import groupby
from typing import Any

from engine_ext.bindings.game import Game
from tournament.errors import InputError
from tournament.games.stakes import shipped_game
from tournament.phh.record import CODES, MAX_ACTIONS, MAX_RAISES

Row = dict[str, Any]

_VERBS = {"fold": "f", "check": "cc", "call": "cc", "bring_in": "pb", "muck": "sm"}
_IMPLIED = ("ante", "blind", "return", "win", "rake")
_DEALS = ("deal_down", "deal_up", "board")


def variant_code(game: Game) -> str:
    """The game's code in PHH. Raises InputError, with the reason, if PHH cannot express it."""
    name, limit = game.variant.name, game.stakes.limit
    limits = {other: code for code, (variant, other) in CODES.items() if variant == name}
    if not limits:
        games = ", ".join(sorted({variant for variant, _ in CODES.values()}))
        raise InputError(f"PHH has no variant code for {name}. It has them for {games}.")
    if limit not in limits:
        raise InputError(f"PHH has {name} only with limit={' or '.join(limits)}, not {limit}.")
    usual = shipped_game(name)
    same_posts = len(game.stakes.blinds[:2]) == len(usual.stakes.blinds)
    if replace(game.variant, opener_by_suit=False) != usual.variant or not same_posts:
        raise InputError(
            f"PHH has no field for the rules in which this {name} is not the usual one."
        )
    return limits[limit]


def _toml(value: Any) -> str:
    # For numbers, printable text and lists of them, JSON is TOML.
    return json.dumps(value, ensure_ascii=False)


def _unusual_posts(game: Game, hand: Row) -> bool:
    """Whether anyone posted out of turn."""
    events, stakes = hand["events"], game.stakes
    blinds = [event for event in events if event["kind"] == "blind"]
    antes = [event for event in events if event["kind"] == "ante"]
    is_dead = any(event["amount"] > stakes.ante for event in antes)
    return is_dead or len(blinds) > len(stakes.blinds) or (stakes.big_blind_ante and len(antes) > 1)


def fits_phh(game: Game, hand: Row) -> bool:
    """Whether PHH can hold it: PHH has neither all-in protection nor missed blinds."""
    is_protected = any(event["kind"] == "protected" for event in hand["events"])
    return not is_protected and not _unusual_posts(game, hand)


def is_too_long(hand: Row) -> bool:
    """Whether `replay` might refuse it. Only stacks that have grown in play allow so many bets."""
    return len(hand["events"]) > MAX_ACTIONS


def _posts(game: Game, hand: Row) -> Row:
    stakes, seats = game.stakes, len(hand["bots"])
    blinds = [*stakes.blinds, *[0] * seats][:seats]
    big = 1
    if len(stakes.blinds) == 1:  # The button's, which heads-up is listed first.
        big = 0 if seats == 2 else seats - 1
        blinds = [stakes.blinds[0] if seat == big else 0 for seat in range(seats)]
    elif hand.get("big_blind") == (hand["button"] + 1) % seats and seats > 2:  # A dead small blind.
        big, blinds = 0, [*blinds[1:], 0]
    antes = [0 if stakes.big_blind_ante and seat != big else stakes.ante for seat in range(seats)]
    fields: Row = {"ante_trimming_status": not stakes.big_blind_ante, "antes": antes}
    fields |= {"blinds_or_straddles": blinds} if stakes.blinds else {"bring_in": stakes.bring_in}
    if stakes.limit == "fixed":
        return fields | {"small_bet": stakes.small_bet, "big_bet": stakes.big_bet}
    return fields | {"min_bet": stakes.small_bet}


def _deals(events: list[Row], player: dict[int, str]) -> list[str]:
    """One line for all that a seat or the board gets on a street."""
    dealt: dict[tuple[int, int | None], str] = {}
    for event in events:
        key = event["round"], event["seat"]
        dealt[key] = dealt.get(key, "") + event["cards"]
    return [
        f"d db {cards}" if seat is None else f"d dh {player[seat]} {cards}"
        for (_, seat), cards in dealt.items()
    ]


def _line(event: Row, player: str) -> str:
    if event["kind"] in ("bet", "raise"):
        return f"{player} cbr {event['amount']}"
    verb = _VERBS.get(event["kind"], "sd" if event["kind"] == "discard" else "sm")
    return f"{player} {verb} {event['cards']}".rstrip()


def _show_before_run_out(events: list[Row]) -> list[Row]:
    """Once nobody can bet or draw, the hands are shown before the remaining cards are dealt."""
    shows = [event for event in events if event["kind"] == "show"]
    play = [event for event in events if event["kind"] not in ("show", "muck")]
    last = max((event["round"] for event in play if event["kind"] not in _DEALS), default=0)
    before = [event for event in play if event["round"] <= last]
    run_out = play[len(before) :]
    if not run_out:
        return events

    def dealt(deals: list[Row], seat: int) -> str:
        return "".join(e["cards"] for e in deals if e["kind"] in _DEALS and e["seat"] == seat)

    early = [show | {"round": last, "cards": dealt(before, show["seat"])} for show in shows]
    # Stud's last card comes down, and takes a second show.
    again = shows if any(event["kind"] == "deal_down" for event in run_out) else []
    return before + early + run_out + again


def _actions(hand: Row, player: dict[int, str]) -> list[str]:
    kept = [e for e in hand["events"] if e["kind"] not in _IMPLIED]
    kept = _show_before_run_out(kept)
    lines = []
    dealing = (*_DEALS, "discard")
    for (_, is_dealing), group in groupby(kept, lambda e: (e["round"], e["kind"] in dealing)):
        events = list(group)
        # In a draw, every discard comes before the new cards.
        lines += [_line(e, player[e["seat"]]) for e in events if e["kind"] not in _DEALS]
        if is_dealing:
            lines += _deals([event for event in events if event["kind"] in _DEALS], player)
    return lines


def hand_text(game: Game, code: str, hand: Row) -> str:
    """The fields of one hand, whose p1 is left of the button."""
    seats = len(hand["bots"])
    order = [(hand["button"] + 1 + index) % seats for index in range(seats)]
    rake = {event["seat"]: event["amount"] for event in hand["events"] if event["kind"] == "rake"}
    won = [payout + rake.get(seat, 0) for seat, payout in enumerate(hand["payouts"])]
    fields: Row = {"variant": code} | _posts(game, hand)
    fields |= {
        "starting_stacks": [hand["stacks"][seat] for seat in order],
        "actions": _actions(hand, {seat: f"p{index + 1}" for index, seat in enumerate(order)}),
        "hand": hand["hand"],
        "players": [hand["bots"][seat] for seat in order],
        "finishing_stacks": [hand["stacks"][seat] + won[seat] for seat in order],
    }
    if rake:  # PHH has no rule for it, so the finishing stacks are those before it.
        fields["_rake"] = [rake.get(seat, 0) for seat in order]
    if (game.stakes.max_raises or 0) > MAX_RAISES:
        fields["_max_raises"] = game.stakes.max_raises
    if game.stakes.bring_in and not game.variant.opener_by_suit:
        fields["_opener_ties"] = "seat"
    return "".join(f"{key} = {_toml(value)}\n" for key, value in fields.items())
