"""What holds in every game, under every limit, at every seat count."""

import random
from collections import defaultdict

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from random_play import play_out, random_action, random_table
from support import DECK, GAMES, LIMITS

from tournament import Action, IllegalAction, InputError, Observation, start_hand
from tournament.config.shipped import shipped
from tournament.games.definitions import define

FIELDS = [name for name in dir(Observation) if name[0] != "_"]
FIELDS = sorted(set(FIELDS) - {"actions", "default_action", "describe", "icm", "sample_hand"})
seeds = st.integers(0, 2**32)


def everything_in(obs):
    values = (getattr(obs, name) for name in FIELDS if (name, obs.variant) != ("equity", "chinese"))
    return [repr(value() if callable(value) else value) for value in values]


def every_table(game, rng):
    for limit in LIMITS:
        for seats in GAMES[game]:
            yield random_table(rng, game, limit, seats)


def check_chips_and_cards(rng, hand):
    total = sum(hand.stacks) + hand.pot if not hand.is_over else sum(hand.stacks)
    while not hand.is_over:
        obs = hand.view()
        assert (sum(hand.stacks) + hand.pot, min(hand.stacks) >= 0) == (total, True)
        in_play = [*hand.board, *(card for seat in obs.live for card in hand.hole[seat])]
        assert len(set(in_play) & set(DECK)) == len(in_play)
        hand.apply(random_action(rng, obs))
    assert (sum(hand.stacks), sum(hand.payouts)) == (total, 0)
    assert hand.scores or min(hand.stacks) >= 0


def test_every_shipped_game_is_covered():
    assert {*GAMES, "horse", "kuhn", "leduc"} == set(shipped("variant"))


@pytest.mark.parametrize("game", GAMES)
@settings(max_examples=6)
@given(seeds)
def test_chips_are_conserved_and_no_card_is_out_twice(game, seed):
    rng = random.Random(seed)
    for table in every_table(game, rng):
        check_chips_and_cards(rng, start_hand(game, **table))


@pytest.mark.parametrize("game", GAMES)
@settings(max_examples=2)
@given(seeds)
def test_an_illegal_action_changes_nothing(game, seed):
    rng = random.Random(seed)
    for table in every_table(game, rng):
        hand, undisturbed = start_hand(game, **table), start_hand(game, **table)
        while not hand.is_over:
            obs = hand.view()
            top = max(obs.max_raise_to, obs.big_raise_to)
            wrong = [Action.raise_to(total) for total in (-1, 0, obs.min_raise_to - 1, top + 1)]
            wrong += [None, Action.give_up([next(card for card in DECK if card not in obs.hole)])]
            wrong += [Action.give_up([*obs.hole[:1]] * 2 or "As"), Action.arrange("", "", "")]
            if obs.decision not in ("bet", "bring_in", "open"):
                wrong += [Action.call(), Action.fold()]
            if obs.decision != "draw":
                wrong += [Action.give_up(obs.hole[: obs.to_choose + 1] or "As")]
            with pytest.raises(IllegalAction, match=f"seat {obs.seat} .* Legal: "):
                hand.apply(rng.choice(wrong))
            action = random_action(rng, obs)
            hand.apply(action)
            undisturbed.apply(action)
        assert (hand.history, hand.stacks) == (undisturbed.history, undisturbed.stacks)


def script_of(game, history, rename):
    """The keywords that deal a history's cards again, under other names."""
    cards = defaultdict(list)
    for event in history:
        if event.kind in ("deal_down", "deal_up", "turn_up" if game == "rollover" else "board"):
            cards[event.seat] += map(rename, event.cards)
        elif event.kind in ("move_wild", "move_fatal"):
            cards["turned"] += event.cards
    return cards


@pytest.mark.parametrize("game", GAMES)
@settings(max_examples=3)
@given(seeds)
@pytest.mark.mostly_slow(7)
def test_a_view_stays_the_same_when_every_hidden_card_is_reshuffled(game, seed):
    rng = random.Random(seed)
    changed = 0
    for table in every_table(game, rng):
        actions = [action for _, action in play_out(rng, start_hand(game, **table))]
        actions = actions[: rng.randint(0, len(actions) - 1)] if actions else []
        hand = start_hand(game, **table)
        for action in actions:
            hand.apply(action)
        seat = rng.randrange(len(hand.stacks))
        dealt = [card for cards in script_of(game, hand.history, str).values() for card in cards]
        if hand.is_over or len(dealt) > len(set(dealt)):  # A script cannot repeat a reshuffle.
            continue
        seen = {card for e in hand.history if e.seat == seat for card in e.cards}
        public = ("board", "deal_up", "turn_up", "move_wild", "move_fatal")
        seen |= {card for e in hand.history if e.kind in public for card in e.cards}
        seen |= set(hand.hole[seat])
        # Short decks keep the sevens up, and a hidden card cannot become a jack in baseball.
        hidden = [card for card in DECK[20:] + dealt if card not in seen and card[0] != "J"]
        hidden = sorted(set(hidden))
        other_name = dict(zip(hidden, rng.sample(hidden, len(hidden)), strict=True))
        cards = script_of(game, hand.history, lambda card, names=other_name: names.get(card, card))
        hole = [cards[each] for each in range(len(hand.stacks))]
        twin = start_hand(game, **table, hole=hole, board=cards[None], turned=cards["turned"])
        for action in actions:
            if action.kind == "give_up":
                action = Action.give_up([other_name.get(card, card) for card in action.cards])
            elif action.kind == "arrange" and twin.actor != seat:
                action = twin.view().default_action()
            twin.apply(action)
        assert everything_in(twin.view(seat)) == everything_in(hand.view(seat))
        changed += twin.hole != hand.hole
    assert changed or game == "rollover"  # There, nobody holds a hidden card.


phases = st.one_of(
    st.sampled_from(["draw", "dice_pass", "bring_in", "burn", "arrange"]),
    st.builds(lambda size: {"bet": size}, st.sampled_from(["small", "big", "open_pair"])),
    st.dictionaries(
        st.sampled_from(["deal_down", "deal_up", "board", "discard_to", "deal_to"]),
        st.integers(1, 7),
        min_size=1,
        max_size=1,
    ),
)
ranks = st.sampled_from("279JA")
definitions = st.fixed_dictionaries(
    {
        "name": st.just("mine"),
        "phases": st.builds(
            lambda blinds, first, rest: [*blinds, {"deal_down": first}, *rest, {"bet": "big"}],
            st.sampled_from([[], ["blinds"], ["button_blind"]]),
            st.integers(1, 9),
            st.lists(phases, max_size=5),
        ).map(lambda listed: [*listed, "showdown"]),
    },
    optional={
        "rankings": st.lists(
            st.sampled_from(["high", "eight_or_better", "ace_to_five", "deuce_to_seven", "badugi"]),
            min_size=1,
            max_size=2,
        ),
        "two_and_three": st.booleans(),
        "lowest_rank": st.sampled_from("678"),
        **dict.fromkeys(["wild", "fatal", "bonus", "swap"], ranks),
    },
)
PINEAPPLE = ["blinds", {"deal_down": 3}, {"discard_to": 2}, {"board": 5}, {"bet": "big"}]


@settings(max_examples=1500)
@given(definitions, seeds)
@example({"name": "mine", "phases": [*PINEAPPLE, "showdown"]}, 0)
def test_any_definition_is_refused_or_plays_soundly(definition, seed):
    rng = random.Random(seed)
    try:
        seats = define(definition).seats[-1]
    except InputError:
        return
    for _ in range(3):
        stacks = [rng.choice([1, 5, 200, 200]) for _ in range(seats)]
        hand = start_hand(definition, stacks=stacks, seed=rng.getrandbits(32))
        assert hand.is_over or 0 <= hand.view().equity(5) <= 1
        check_chips_and_cards(rng, hand)
