"""Reading an action from what a model wrote. What is sloppy is read, but nothing is guessed."""

import re

from tournament import Action, Observation

LONGEST = 20_000  # Only so many characters at the end of a reply are read.
LABEL = re.compile(r"\b(?:answer|action|decision|move)[\"' ]*[:=]")
STATED = re.compile(
    r"\W*(?:(?:so|therefore|thus),? )?(?:(?:i|let|my|the best)\b[\w'\u2019 ]{0,30}? )?"
    r"(?:fold|check|call|bring|post|raise|re-?raise|bet|complete|all[ -]?in|shove|stand|discard"
    r"|keep|pass|swap|decline|(?:[2-9tjqka][cdhs]\W*)+$)\b"
)
DOUBT = re.compile(r"\b(?:not|never|cannot|instead|rather|unless|if|or|either)\b|n['\u2019]t\b|\?")
BET = re.compile(r"\b(fold|check|call|bring|post|(?:re)?raise|bet|complete|all[ -]?in|shove)s?\b")
AMOUNT = re.compile(r"(?<![\w.])(\d[\d,]{0,20}(?:\.\d+)?)(?![\d,]|[cdhs]\b) *(\S*)")
CARD = re.compile(r"\b((?:(?:[2-9tjqka]|10)[cdhs])+)\b")
# Clubs, diamonds, hearts and spades, black and white; and Markdown's marks, which are dropped.
PLAIN = str.maketrans("\u2663\u2666\u2665\u2660\u2667\u2662\u2661\u2664_", "cdhscdhs ", "*`#\ufe0f")


class Nonsense(ValueError):
    """The model's reply holds no legal answer."""


def read_action(reply: str, obs: Observation, is_cut_short: bool = False) -> tuple[Action, str]:
    """The action, and how it was changed to be legal, if it was. Raises Nonsense."""
    text = reply.rpartition("</think>")[2].partition("<think>")[0]
    text = text[-LONGEST:].lower().translate(PLAIN)
    *before, rest = LABEL.split(text)
    if is_cut_short and not (before and "\n" in rest.lstrip()):
        raise Nonsense("the reply ran out of tokens before its answer")
    if obs.decision == "arrange":
        return _rows(rest, obs), ""
    is_json = bool(before) and rest.lstrip().startswith('"')
    answer = _in_json(text, rest) if is_json else _sentence(rest, is_labelled=bool(before))
    answer = re.split(r"\(|\b(?:because|since)\b", answer.lstrip(" ("))[0]
    answer = re.sub(r"check *(?:/|-|or) *(fold|call)", r"\1", answer)
    if DOUBT.search(answer):
        raise Nonsense("the reply has no plain answer")
    if obs.decision == "swap":
        return _swap(answer), ""
    if obs.decision in ("draw", "discard", "pass"):
        return _cards_given_up(answer, obs), ""
    return _bet(answer, obs)


def _in_json(text: str, rest: str) -> str:
    """The label's value, with any amount or cards that have a field of their own."""
    amount = re.search(r'"(?:amount|to|total|size|raise to)": *"?([\d.]+)', text)
    cards = re.search(r'"cards": *(\[[^]]*|"[^"]*)', text)
    return " ".join([rest.split('"')[1], *(found[1] for found in (amount, cards) if found)])


def _sentence(text: str, is_labelled: bool) -> str:
    """The first after a label. With no label, the only one that states a move."""
    sentences = [each for each in re.split(r"\n|[.!;](?:\s|$)", text) if re.search(r"\w", each)]
    stated = list(dict.fromkeys(each.strip() for each in sentences if STATED.match(each)))
    is_list = sum(each.startswith("-") for each in stated) > 1  # It has copied the legal answers.
    if is_labelled and sentences and not is_list:
        return sentences[0]
    if len(stated) != 1:
        raise Nonsense("the reply names several moves" if stated else "the reply names no move")
    return stated[0]


def _bet(answer: str, obs: Observation) -> tuple[Action, str]:
    # In "call the raise", and in "fold to his bet", only the first word is a move.
    answer = re.sub(
        r"\b(?:the|that|this|his|her|their|\d's) (?:raise|bet|all[ -]?in)\b", "", answer
    )
    answer = re.sub(r"\b\d-?bet\b", "raise", answer)
    words = BET.findall(answer)
    moves = {"call" if word in ("bring", "post") else word for word in words}
    is_all_in = any(word.startswith(("all", "shove")) for word in words)
    passive = moves & {"fold", "check", "call"}
    is_raise = bool(moves & {"raise", "reraise", "bet", "complete"})
    if len(passive) + is_raise > 1 or not moves:
        raise Nonsense("the reply names several moves" if moves else "the reply names no move")
    if not passive:
        return _raise(obs.max_raise_to if is_all_in else _total(answer, obs), obs)
    if obs.decision == "bring_in":
        return Action.call(), "" if "call" in moves else "the bring-in must be posted"
    if "check" in moves and obs.to_call:
        raise Nonsense(f"the reply checks, with {obs.to_call} to call")
    return Action.fold() if "fold" in moves else Action.call(), ""


def _total(answer: str, obs: Observation) -> int | None:
    """What a raise is to, or None if it has no size."""
    found = AMOUNT.search(answer.partition(" to ")[2]) or AMOUNT.search(answer)
    if re.search(r"\bpot\b", answer) or (found and found[2].startswith(("x", "%", "k", "times"))):
        raise Nonsense("the reply's raise is not in chips")
    if not found:
        return None
    chips = float(found[1].replace(",", ""))
    if found[2].startswith(("bb", "big")):
        chips *= obs.small_bet
    is_on_top = " by " in answer and " to " not in answer
    return round(chips) + (max(obs.bets) if is_on_top else 0)


def _raise(total: int | None, obs: Observation) -> tuple[Action, str]:
    if not obs.can_raise:
        return Action.call(), "no raise is legal, so this calls"
    legal = [min(max(total or 0, obs.min_raise_to), obs.max_raise_to), obs.big_raise_to]
    nearest = min(filter(None, legal), key=lambda each: abs(each - (total or 0)))
    if total is None:
        has_choice = obs.min_raise_to < obs.max_raise_to
        return Action.raise_to(nearest), "no size was given" if has_choice else ""
    return Action.raise_to(nearest), "" if nearest == total else f"{total} is not a legal total"


def _cards(text: str, obs: Observation) -> list[str]:
    own = {card.lower(): card for card in obs.hole}
    # "As" and "ah" are words too.
    runs = [run for run in CARD.findall(text) if run in own or run not in ("as", "ah", "ad")]
    named = re.findall("..", "".join(runs).replace("10", "t"))
    if len(set(named)) < len(named) or not own.keys() >= set(named):
        raise Nonsense("the reply names a card twice, or one that the bot does not hold")
    return [own[card] for card in named]


def _cards_given_up(answer: str, obs: Observation) -> Action:
    parts = re.split(r"\b(discard|throw|pass|keep|hold)(?:s|ing)?\b", answer)
    named = dict(zip(parts[1::2], parts[2::2], strict=True))
    given = [named[verb] for verb in ("discard", "throw", "pass") if verb in named]
    cards: list[str] | None
    if re.search(r"\b(?:pat|none|nothing|no cards|keep all)\b", answer):
        cards = []
    elif named and not given:
        kept = _cards(" ".join(named.values()), obs)
        cards = [card for card in obs.hole if card not in kept] if kept else None
    elif given and re.match(r" all\b", given[0]):
        cards = list(obs.hole)
    else:
        cards = _cards(" ".join(given) or answer, obs) or None
    if cards is None or (obs.to_choose and len(cards) != obs.to_choose):
        raise Nonsense(f"the reply does not name {obs.to_choose or 'its'} cards")
    return Action.give_up(cards)


def _rows(answer: str, obs: Observation) -> Action:
    """The engine checks that no row beats the one behind it."""
    parts = re.split(r"\b(front|middle|back)\b", answer)
    named = dict(zip(parts[1::2], parts[2::2], strict=True))
    lines = (named.get(row, "").strip().partition("\n")[0] for row in ("front", "middle", "back"))
    rows = [_cards(line, obs) for line in lines]
    if [len(row) for row in rows] != [3, 5, 5]:
        raise Nonsense("the reply has no rows of 3, 5 and 5 cards")
    return Action.arrange(*rows)


def _swap(answer: str) -> Action:
    found = set(re.findall(r"\b(wild|fatal|decline|none|no)\b", answer))
    roles = {word if word in ("wild", "fatal") else None for word in found}
    if len(roles) != 1:
        raise Nonsense("the reply names no one role")
    return Action.swap(roles.pop())
