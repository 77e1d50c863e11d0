"""From a line that a person has typed to a legal action. Nothing is guessed."""

import re

from engine_ext.bindings.action import Action
from engine_ext.bindings.observation import Observation
from engine_ext.bindings.values import BETTING_DECISIONS, IllegalAction
from tournament.errors import did_you_mean, quoted

HELP = """\
Bets:   f (fold), c (check or call), r 12 or 12 (bet or raise to 12), r (the only size),
        min, half, pot, max, a (all in)
Cards:  2c 7d (discard or pass these), pat (keep all), wild, fatal or no (in a swap),
        13 cards (the front, the middle and the back), auto (what a bot does by default)
Others: table (the rules and the whole hand so far), ? (this help), q (quit)"""

_SHORT = {"f": "fold", "c": "call", "k": "check", "x": "check", "r": "raise", "b": "raise"}
_SAME = {"bet": "raise", "complete": "raise", "a": "allin", "all": "allin", "shove": "allin"}
_SIZES = ("min", "half", "pot", "max", "allin")
_CARD = "(?:10|[2-9tjqka])[cdhs]"


class Slip(ValueError):
    """A line is no legal answer. The text says why."""


def _not_understood(word: str, known: list[str]) -> Slip:
    return Slip(f"{quoted(word)} is no answer here.{did_you_mean(word, [*known, 'table', 'quit'])}")


def _total(size: str, obs: Observation) -> int:
    least, most = obs.min_raise_to, obs.max_raise_to
    if size in ("half", "pot"):
        after_call = obs.pot + obs.to_call
        total = obs.bets[obs.seat] + obs.to_call + after_call // (2 if size == "half" else 1)
        return min(max(total, least), most)
    if size in _SIZES or (not size and least == most):
        everything = obs.stacks[obs.seat] + obs.bets[obs.seat]
        largest = max(most, obs.big_raise_to)
        return {"allin": everything, "max": largest}.get(size, least)
    if not re.fullmatch("[0-9]{1,18}", size):
        raise Slip(f"Give your total for this round in whole chips, as in `r {least}`.")
    return int(size)


def _raise(size: str, obs: Observation) -> Action:
    if size == "allin" and obs.to_call == obs.stacks[obs.seat]:
        return Action.call()
    if not obs.can_raise:
        raise Slip("You cannot raise now.")
    total = _total(size, obs)
    if not total or (
        total != obs.big_raise_to and not obs.min_raise_to <= total <= obs.max_raise_to
    ):
        raise Slip(f"You cannot raise to {total}.")
    return Action.raise_to(total)


def _bet(line: str, obs: Observation) -> Action:
    line = re.sub(r"\ball[ -]?in\b", "allin", line)
    typed = re.sub(r"^([rb])(?=[0-9])", r"\1 ", line).split()
    verb, *rest = [(_SHORT | _SAME).get(word, word) for word in typed if word != "to"] or ["to"]
    if verb == "raise":
        return _raise(" ".join(rest), obs)
    if verb in _SIZES or verb[0].isdigit():
        return _raise(" ".join([verb, *rest]), obs)
    if verb not in ("fold", "check", "call") or rest not in ([], [str(obs.to_call)]):
        raise _not_understood(line, ["fold", "check", "call", "raise", *_SIZES])
    if verb != "call" and obs.decision == "bring_in":
        raise Slip("You must post the bring-in, or raise.")
    if verb == "check" and obs.to_call:
        raise Slip(f"You cannot check, with {obs.to_call} to call.")
    if verb == "fold" and not obs.to_call:
        raise Slip("There is no need to fold: checking is free.")
    return Action.fold() if verb == "fold" else Action.call()


def _cards(line: str, obs: Observation) -> list[str]:
    own, cards = {card.lower(): card for card in obs.hole}, list[str]()
    for word in re.sub(r"\b(d|discard|draw|pass|front|middle|back)\b|[,/|]", " ", line).split():
        if not re.fullmatch(f"(?:{_CARD})+", word):
            raise Slip(f"{quoted(word)} is no card. Write cards as in `{obs.hole[0]}`.")
        for card in re.findall(_CARD, word.replace("10", "t")):
            if card not in own:
                raise Slip(f"You do not hold {card.capitalize()}.")
            if own[card] in cards:
                raise Slip(f"You have named {own[card]} twice.")
            cards.append(own[card])
    return cards


def _rows(line: str, obs: Observation) -> Action:
    if re.findall(r"front|middle|back", line) not in ([], ["front", "middle", "back"]):
        raise Slip("Give the front, then the middle, then the back.")
    if len(cards := _cards(line, obs)) != len(obs.hole):
        raise Slip(f"Name all {len(obs.hole)} cards, and not {len(cards)}.")
    action = Action.arrange(cards[:3], cards[3:8], cards[8:])
    try:
        obs.sample_hand().apply(action)
    except IllegalAction:
        raise Slip("That is a foul: a row beats the one behind it.") from None
    return action


def _given_up(line: str, obs: Observation) -> Action:
    if obs.decision == "draw" and line in ("pat", "stand pat", "stand", "none"):
        return Action.give_up([])
    cards = _cards(line, obs)
    if not cards or (obs.decision != "draw" and len(cards) != obs.to_choose):
        raise Slip(f"Name {obs.to_choose if obs.decision != 'draw' else 'some'} of your cards.")
    return Action.give_up(cards)


def _swap(line: str) -> Action:
    roles = {"wild": "wild", "fatal": "fatal", "decline": None, "no": None, "n": None}
    if (word := line.removeprefix("swap").strip()) not in roles:
        raise _not_understood(word, [*roles])
    return Action.swap(roles[word])


def read_answer(line: str, obs: Observation) -> Action:
    """`line` is in lower case, and not empty. Raises Slip."""
    if obs.decision in BETTING_DECISIONS:
        return _bet(line, obs)
    if line == "auto":
        return obs.default_action()
    if obs.decision == "swap":
        return _swap(line)
    return _rows(line, obs) if obs.decision == "arrange" else _given_up(line, obs)
