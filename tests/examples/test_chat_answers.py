"""How the chat example reads what a model writes."""

import random
import re
import runpy
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_play import random_action, random_table
from support import GAMES, ROOT, act

from tournament import Action, start_hand

ANSWERS = runpy.run_path(str(ROOT / "examples/chat/answers.py"))
read_action, Nonsense = ANSWERS["read_action"], ANSWERS["Nonsense"]
FOLD, CALL, to = Action.fold(), Action.call(), Action.raise_to
# It faces a raise to 6, and may raise to 10 to 2,000.
FACING = act(start_hand("holdem", stacks=[2000, 2000], seed=1), "6").view()
DRAWING = act(start_hand("draw5", stacks=[99, 99], hole=["Td9c4h3s2d", None], seed=1), "c c").view()


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("fold", FOLD),
        ("Call.", CALL),
        ("I could raise, and I won't fold.\nAnswer: call", CALL),
        ("**Final answer:** `RAISE TO 18`", to(18)),
        ("Answer:\n\n- call (costs 4)\nThis keeps his bluffs in. Raise later.", CALL),
        ("Answer: fold\nOn second thought, Answer: raise 1,200 chips", to(1200)),
        ("<think>Answer: fold? No.</think>call", CALL),
        ('```json\n{"why": "do not fold", "action": "raise", "amount": 20}\n```', to(20)),
        ('{"action": "call", "why": "a raise is too much"}', CALL),
        ("The odds are good. So I'll call the raise.", CALL),
        ("Call. The pot is not large.", CALL),
        ("The best move is to fold, because 9s 4d cannot call.", FOLD),
        ("Answer: raise by 10", to(16)),
        ("Answer: raise by 10 to 16", to(16)),
        ("Answer: 3-bet to $18.00", to(18)),
        ("Answer: raise with 9s to 7.5 BB", to(15)),
        ("I'm going all-in!", to(2000)),
        ("Answer: check/fold", FOLD),
    ],
)
def test_a_sloppy_bet_is_read_as_meant(reply, expected):
    assert read_action(reply, FACING) == (expected, "")


@pytest.mark.parametrize(
    ("reply", "total"), [("raise to 7", 10), ("raise to 99999", 2000), ("Answer: raise", 10)]
)
def test_a_raise_gets_the_nearest_legal_size_and_says_so(reply, total):
    action, change = read_action(reply, FACING)
    assert (action, bool(change)) == (to(total), True)


@pytest.mark.parametrize(
    "reply",
    [
        *("", "Bananas.", "I will not fold.", "Should I call?", "Seat 1 raises a lot."),
        *("Answer: call or raise", "Answer: check", "Answer: raise 3x", "Answer: bet half the pot"),
        *("<think>I call", "I fold. I call.", "Answer:", "Answer: raise to 1k"),
        "Answer:\n- fold\n- call (costs 4)\n- raise to N",
    ],
)
def test_nothing_is_guessed(reply):
    with pytest.raises(Nonsense):
        read_action(reply, FACING)


def test_an_answer_that_may_have_been_cut_is_not_taken():
    with pytest.raises(Nonsense, match="ran out of tokens"):
        read_action("Answer: raise to 12", FACING, is_cut_short=True)
    assert read_action("Answer: raise to 12\nAnd", FACING, is_cut_short=True)[0] == to(12)


@pytest.mark.parametrize(
    ("reply", "cards"),
    [
        ("Answer: discard 10\u2666, 9C", "Td 9c"),
        ("Answer: discard Td9c as they are high", "Td 9c"),
        ("I keep 4h 3s 2d", "Td 9c"),
        ("Answer: keep 4h 3s 2d and discard Td", "Td"),
        ('{"action": "discard", "cards": ["Td", "9c"]}', "Td 9c"),
        ("Td 9c", "Td 9c"),
        ("Stand pat.", ""),
        ("Answer: discard all", "Td 9c 4h 3s 2d"),
        ("Answer: discard Kd", None),
        ("Answer: discard 2 cards", None),
        ("Answer: discard Td Td", None),
    ],
)
def test_cards_are_read_as_meant(reply, cards):
    if cards is None:
        with pytest.raises(Nonsense):
            read_action(reply, DRAWING)
    else:
        assert read_action(reply, DRAWING)[0] == Action.give_up(cards.split())


def in_the_prompts_words(obs, action):
    """The action as one of the answers that the prompt lists, with its blanks filled in."""
    listed = re.findall(r"^- ([^(\n]*?)(?: \(|$)", obs.describe(), re.M)
    cards = [" ".join(row) for row in (action.cards[:3], action.cards[3:8], action.cards[8:])]
    if action.kind == "arrange":
        return listed[0].replace("CARDS", "{}").format(*cards)
    if action.kind == "give_up":
        return listed[-1].replace("CARDS", " ".join(cards)) if action.cards else listed[0]
    if action.kind == "swap":
        return listed[["wild", "fatal", None].index(action.role)]
    filled = {line.replace("N", str(action.amount)) for line in listed}
    wanted = {
        "fold": {"fold"},
        "call": {"call", "check"},
        "raise_to": {f"raise to {action.amount}"},
    }
    return (filled & wanted[action.kind]).pop()


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("game", GAMES)
def test_every_answer_that_the_prompt_lists_is_read(game):
    rng = random.Random(1)
    for _ in range(6):
        hand = start_hand(game, **random_table(rng, game))
        while not hand.is_over:
            obs = hand.view()
            action = random_action(rng, obs)
            words = in_the_prompts_words(obs, action)
            assert read_action(words, obs) == read_action(f"Answer: {words}", obs) == (action, "")
            hand.apply(action)


WORDS = [
    "Answer:",
    "raise",
    "to",
    "by",
    "call",
    "discard",
    "keep",
    "Td",
    "9",
    "1e9",
    '"',
    "\n",
    ".",
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=6))
def test_whatever_is_written_is_a_legal_action_or_nonsense(words):
    for obs in (FACING, DRAWING):
        with suppress(Nonsense):
            obs.sample_hand(1).apply(read_action(" ".join(words), obs)[0])
