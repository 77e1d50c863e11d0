"""A view as text for a prompt."""

import json
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_play import random_action, random_table
from support import GAMES, ROOT, act, write_bot

from engine_ext.bindings.lobby import checked_answer
from tournament import Action, IllegalAction, Lobby, start_hand

CARD = re.compile(r"\b[2-9TJQKA][cdhs]\b")
FACE_UP = ("board", "deal_up", "turn_up", "show", "move_wild", "move_fatal")
KEEPS_TEXTS = """
    def keep(self, view):
        seen = [*view.hole, *(card for event in view.history for card in event.cards)]
        with open(TEXTS, "a") as file:
            print(json.dumps([view.describe(), view.variant, seen]), file=file)
    hand_ended = keep
"""


def cards_in(text):
    return set(CARD.findall(text))


@pytest.mark.mostly_slow(4)
@pytest.mark.parametrize("game", GAMES)
@settings(max_examples=3)
@given(st.integers(0, 2**32))
def test_it_names_the_cards_that_the_seat_has_seen_and_no_others(game, seed):
    rng = random.Random(seed)
    table = random_table(rng, game, seats=rng.choice(GAMES[game][:3]))
    hand = start_hand(game, **table)
    held = [set() for _ in table["stacks"]]
    while True:
        events = hand.history
        public = {card for event in events if event.kind in FACE_UP for card in event.cards}
        for seat, own in enumerate(held):
            own.update(hand.hole[seat])
            assert cards_in(hand.view(seat).describe()) == own | public
        if hand.is_over:
            return
        obs = hand.view()
        assert obs.sample_hand(1).view().describe() == obs.describe()  # The hidden cards differ.
        hand.apply(random_action(rng, obs))


def is_legal(obs, action):
    try:
        obs.sample_hand(1).apply(action)
    except IllegalAction:
        return False
    return True


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("game", ["holdem", "omaha", "stud7", "razz", "craps", "rollover"])
@settings(max_examples=4)
@given(st.integers(0, 2**32))
def test_the_raises_that_it_offers_are_the_legal_ones(game, seed):
    rng = random.Random(seed)
    hand = start_hand(game, **random_table(rng, game, seats=3))
    while not hand.is_over:
        obs = hand.view()
        answers = obs.describe().partition("Legal answers:\n")[2]
        offered = {int(total) for total in re.findall(r"raise to (\d+)", answers)}
        for least, most in re.findall(r"from (\d+) to (\d+)", answers):
            offered.update(range(int(least), int(most) + 1))
        ends = [min(offered, default=0), max(offered, default=0), obs.big_raise_to]
        for total in {obs.min_raise_to, *ends, *(end + step for end in ends for step in (-1, 1))}:
            assert is_legal(obs, Action.raise_to(total)) == (total in offered)
        assert answers.startswith("- ")
        hand.apply(random_action(rng, obs))


def test_a_raising_war_is_cut_short():
    hand = start_hand("holdem", stacks=[100_000] * 2, blinds=[1, 2], button=0, seed=1)
    act(hand, " ".join(str(total) for total in range(4, 40_004, 2)) + " c c")
    text = hand.view().describe()
    assert len(text) < 3500
    assert "(19901 of the bets, raises and calls left out)" in text
    for kept in ("raised to 4;", "raised to 40002;", "called 2.", f"got {' '.join(hand.board)}"):
        assert kept in text


def test_a_short_stack_is_told_what_it_can_win():
    hand = act(start_hand("holdem", stacks=[20, 200], seed=7), "150")
    assert "Pot: 152, with this round's bets. You can win only 22 of it" in hand.view().describe()


def test_an_open_pair_offers_both_sizes():
    rng = random.Random(1)
    while True:
        hand = start_hand("stud7", stacks=[100] * 4, seed=rng.getrandbits(32))
        while hand.view().round == 0:
            hand.apply(Action.call())
        if hand.view().big_raise_to:
            break
    assert hand.view().describe().endswith("- check\n- raise to 2\n- raise to 4")


@pytest.fixture
def texts(play, tmp_path):
    """All that a bot is told in a run, each with the game and the cards that it has seen."""

    def texts(**keys):
        file = tmp_path / "texts.jsonl"
        file.write_text("")
        head = f"import json\nTEXTS = {str(file)!r}"
        body = "self.keep(obs)\nreturn Action.call()"
        bot = write_bot(tmp_path / "mine" / "mine.py", body, head, KEEPS_TEXTS)
        play(bots=[bot, "random"], on_fault="raise", **keys)
        return [json.loads(line) for line in file.read_text().splitlines()]

    return texts


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("variant", [["holdem", "razz", "badugi"], *GAMES], ids=str)
def test_each_game_of_a_run_is_told_to_its_end(texts, variant):
    keys = {"game_hands": 1} if isinstance(variant, list) else {}
    told = texts(variant=variant, hands=24, **keys)
    assert sum("The hand is over. Your net result: " in text for text, _, _ in told) >= 24
    for text, game, seen in told:
        assert text.startswith(f"Poker game: {game}.")
        assert cards_in(text) == set(seen)


def test_a_ring_game_names_the_players_and_the_rake(texts):
    text = texts(format="ring", seats=3, hands=3, **{"format.rake": 0.05})[0][0]
    assert "The house takes 5% of the pot." in text
    assert "stacks carry over" in text
    assert re.search(r"Seat \d \(you, player \d", text)


@pytest.mark.slow
def test_an_event_is_told_in_a_few_lines_however_large(texts):
    keys = {"format.entrants": 100, "format.events": 1, "stack": 4, "format.schedule": [[1, 2]]}
    text = texts(format="multi_table", record="none", **keys)[0][0]
    assert "100 of 100 players are left, with 4 chips on average. Before this hand, 0 had" in text
    assert "Level 1 lasts 10 more hands" in text
    assert "15 places are paid" in text
    assert len(text) < 2000


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"variant": "horse", "game_hands": 1, "hands": 10},
        {"format": "ring", "seats": 3, "hands": 9},
        {"format": "sit_and_go", "seats": 3, "format.events": 1},
    ],
    ids=["mix", "ring", "event"],
)
def test_an_isolated_bot_is_told_the_same(texts, keys):
    assert texts(isolate=True, **keys) == texts(**keys) != []


@pytest.mark.parametrize(
    ("decision", "answers"),
    [("seat", ["post", "wait", "sit_out", "leave"]), ("buy_in", [40, 200, 0])],
)
def test_a_choice_between_hands_lists_its_answers(decision, answers):
    lobby = Lobby(decision, None, 4, 1, (200, 0, 150), 2, 3, -12, 40, 200)
    listed = lobby.describe().partition("Legal answers:")[2]
    for answer in answers:
        assert re.search(rf"\b{checked_answer(lobby, answer)}\b", listed)


def test_the_manual_shows_the_real_text():
    hand = act(start_hand("holdem", stacks=[200, 200], seed=7), "6")
    manual = (ROOT / "docs/language-models.md").read_text()
    assert f"```text\n{hand.view().describe()}\n```" in manual
