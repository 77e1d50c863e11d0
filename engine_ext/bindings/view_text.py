"""A seat's view as plain text, for a prompt. It reads only what a bot can read."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from engine_ext.bindings.game import Game
from engine_ext.bindings.observation import HandResult, Observation, SeatView
from engine_ext.bindings.rules_text import amount_of, rules_lines
from engine_ext.bindings.values import CLOSING_KINDS, Event, EventState
from engine_ext.cards.notation import RANKS

# Only a raising war makes a hand long. Of its bets, raises and calls, these many are told.
FIRST_BETS, LAST_BETS = 30, 70
MOST_PRIZES = 10

_BETS = ("bet", "raise", "call")
_TOLD = {
    "ante": "anted {amount}",
    "blind": "posted a blind of {amount}",
    "bring_in": "brought it in for {amount}",
    "fold": "folded",
    "check": "checked",
    "call": "called {amount}",
    "bet": "bet {amount}",
    "raise": "raised to {amount}",
    "return": "took back {amount}, uncalled",
    "show": "showed {cards}",
    "muck": "mucked",
    "win": "won {amount}",
    "deal_up": "got {cards} face up",
    "turn_up": "turned up {cards}",
    "out": "went out",
    "discard": "discarded {cards}",
    "pass": "passed {cards}",
    "roll": "rolled a {amount}",
    "decline": "declined to swap",
    "move_wild": "paid {amount} and turned {cards}, whose rank became the wild one",
    "move_fatal": "paid {amount} and turned {cards}, whose rank became the fatal one",
    "penalty": "paid a penalty of {amount}",
    "score": "scored {amount:+}",
    "protected": "ran out of time, which counts as all in",
    "rake": "paid {amount} in rake",
}


def told(event: Event, view: SeatView, game: Game, names: Sequence[str] = ()) -> str:
    """`names` are by seat. Without them, the others go by their seats."""
    cards = " ".join(event.cards)
    if event.seat is None:
        return f"the board got {cards}"
    other = names[event.seat] if names else f"seat {event.seat}"
    who = "you" if event.seat == view.seat else other
    if event.kind == "decline" and not game.variant.swap:
        return f"{who} did not open"
    if event.kind == "discard" and not event.amount:
        return f"{who} stood pat"
    cards = cards or amount_of(event.amount, "card")
    return f"{who} {_TOLD[event.kind].format(amount=event.amount, cards=cards)}"


def _history(view: SeatView, game: Game) -> Iterator[str]:
    events = view.history
    bets = [index for index, event in enumerate(events) if event.kind in _BETS]
    left_out = set(bets[FIRST_BETS:-LAST_BETS])

    def title(index: int) -> str:
        event = events[index]
        is_closing = event.kind in CLOSING_KINDS or event.kind == "score"
        return "Payout" if is_closing else f"Round {event.round + 1}"

    for name, in_round in groupby(range(len(events)), title):
        parts = []
        for is_left_out, indexes in groupby(in_round, left_out.__contains__):
            if is_left_out:
                parts.append(f"({len(list(indexes))} of the bets, raises and calls left out)")
            else:
                parts += [told(events[index], view, game) for index in indexes]
        yield f"{name}: {'; '.join(parts)}."


def _standing(event: EventState, player: int) -> Iterator[str]:
    ahead = sum(stack > event.stacks[player] for stack in event.stacks)
    yield (
        f"This is a tournament. {event.players_left} of {event.entrants} players are left, with "
        f"{sum(event.stacks) // event.players_left} chips on average. Before this hand, {ahead} "
        "had more than you."
    )
    yield f"Level {event.level} lasts {amount_of(event.hands_left, 'more hand')}, with this one."
    prizes = ", ".join(f"{prize:.4g}" for prize in event.payouts[:MOST_PRIZES])
    if (paid := len(event.payouts)) > MOST_PRIZES:
        place = min(event.players_left, paid)
        prizes += f", ... {paid} places are paid, and place {place} gets "
        prizes += f"{event.payouts[place - 1]:.4g}"
    yield f"Prizes in buy-ins, from first place down: {prizes}."


def seat_facts(view: SeatView, game: Game, seat: int, bets: Sequence[int]) -> str:
    facts = []
    if game.stakes.small_bet:
        facts.append(f"{amount_of(view.stacks[seat], 'chip')} left")
    if isinstance(view, HandResult):
        facts.append(f"net {view.payouts[seat]:+}")
    elif seat not in view.live:
        facts.append("out of the hand")
    else:
        if game.stakes.small_bet and not view.stacks[seat]:
            facts.append("all in")
        if bets and bets[seat]:
            facts.append(f"{bets[seat]} bet in this round")
        facts.append(f"holds {amount_of(view.card_counts[seat], 'card')}")
    if view.up_cards[seat]:
        facts.append(f"face up {' '.join(view.up_cards[seat])}")
    return ", ".join(facts)


def _seat(view: SeatView, game: Game, seat: int, has_players: bool, bets: Sequence[int]) -> str:
    roles = ["you"] if seat == view.seat else []
    if has_players:
        roles.append(f"player {view.players[seat]}")
    if seat == view.button:
        roles.append("button" if game.stakes.blinds else "dealer")
    name = f"Seat {seat} ({', '.join(roles)})" if roles else f"Seat {seat}"
    return f"{name}: {seat_facts(view, game, seat, bets)}."


def card_lines(view: SeatView) -> Iterator[str]:
    if view.wild_ranks:
        yield f"Wild rank: {' '.join(RANKS[rank - 2] for rank in view.wild_ranks)}."
    if view.fatal_ranks:
        ranks = " ".join(RANKS[rank - 2] for rank in view.fatal_ranks)
        yield f"Fatal rank: {ranks}. It is wild if dealt down, and puts its holder out if dealt up."
    wild = f" (wild: {' '.join(view.wild_cards)})" if view.wild_cards else ""
    yield f"Your cards: {' '.join(view.hole) or 'none that you have seen'}{wild}."
    if view.board:
        yield f"Board: {' '.join(view.board)}."


def _legal_bets(obs: Observation) -> Iterator[str]:
    stack = obs.stacks[obs.seat]
    cost = f"costs {obs.to_call}{', all in' if obs.to_call == stack else ''}"
    if obs.decision == "bring_in":
        yield f"- call (posts the bring-in, and {cost})"
    elif obs.to_call:
        yield from ("- fold", f"- call ({cost})")
    else:
        yield "- check"
    least, most, everything = obs.min_raise_to, obs.max_raise_to, stack + obs.bets[obs.seat]
    if least < most:
        all_in = f"; {most} is all in" if most == everything else ""
        yield f"- raise to N (your total for this round, from {least} to {most}{all_in})"
    for total in (most if least == most else 0, obs.big_raise_to):
        if total:
            yield f"- raise to {total}{' (all in)' if total == everything else ''}"


def question_lines(obs: Observation, game: Game) -> Iterator[str]:
    chosen = f"exactly {obs.to_choose} of your cards"
    if obs.decision in ("bet", "bring_in", "open"):
        yield {
            "bet": "It is your turn to bet. Legal answers:",
            "bring_in": "You must start the betting. Legal answers:",
            "open": "You may open a betting round before you roll. Legal answers:",
        }[obs.decision]
        yield from _legal_bets(obs)
    elif obs.decision == "draw":
        yield "It is your turn to draw. Legal answers:"
        yield "- stand pat (keeps all your cards)"
        yield "- discard CARDS (any of your cards, for as many new ones)"
    elif obs.decision in ("discard", "pass"):
        yield f"You must {obs.decision} {amount_of(obs.to_choose, 'card')}. Legal answers:"
        yield f"- {obs.decision} CARDS ({chosen})"
    elif obs.decision == "swap":
        yield f"You may pay {game.stakes.swap_fee} to turn a card from the deck. Legal answers:"
        yield "- swap wild (its rank becomes the wild one)"
        yield "- swap fatal (its rank becomes the fatal one)"
        yield "- decline"
    elif obs.decision == "arrange":
        yield "You must set your cards. Legal answers:"
        yield (
            "- front CARDS middle CARDS back CARDS (3, 5 and 5 of your cards; the front may not "
            "beat the middle, nor the middle the back)"
        )
    elif obs.decision == "show":
        yield "It is your turn to show or muck."
    else:
        yield "It is not your turn."


def pot_line(view: Observation) -> str:
    most = view.bets[view.seat] + view.stacks[view.seat]
    unmatched = sum(max(bet - most, 0) for bet in view.bets)
    text = f"Pot: {view.pot}, with this round's bets."
    if unmatched and view.stacks[view.seat]:
        return f"{text} You can win only {view.pot - unmatched} of it, as you cannot match them."
    return text


def describe(view: SeatView, game: Game, has_players: bool) -> str:
    """`has_players` is for stacks that carry over, where a seat's player may change."""
    bets: Sequence[int] = ()
    now = [*card_lines(view)]
    if isinstance(view, Observation):
        if game.stakes.small_bet:
            now.append(pot_line(view))
        bets = view.bets if view.decision in ("bet", "bring_in") else ()
        ending = [*question_lines(view, game)]
    else:
        assert isinstance(view, HandResult)
        ending = [f"The hand is over. Your net result: {view.payouts[view.seat]:+}."]
    setting = ["This is a cash game, in which stacks carry over."] if has_players else []
    if view.event is not None:
        setting = [*_standing(view.event, view.players[view.seat])]
    parts = (
        rules_lines(game.variant, game.stakes),
        setting,
        [*_history(view, game)],
        [_seat(view, game, seat, has_players, bets) for seat in range(view.seats)],
        now,
        ending,
    )
    return "\n\n".join("\n".join(lines) for lines in parts if lines)
