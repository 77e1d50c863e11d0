import pytest
from support import act, raise_range

from tournament import Action, start_hand


def test_all_see_how_many_are_drawn_but_not_which():
    hand = act(start_hand("draw5", hole=["AsAd2c7h9s AcAh", "KsKd3c4h5s"]), "c c")
    hand.apply(Action.give_up("2c 9s"))
    hand.apply(Action.give_up([]))
    assert hand.hole[0] == ("As", "Ad", "7h", "Ac", "Ah")
    seen = [(event.kind, event.amount, event.cards) for event in hand.view(1).history[-2:]]
    assert seen == [("discard", 2, ()), ("discard", 0, ())]
    assert hand.view(0).history[-2].cards == ("2c", "9s")
    assert raise_range(hand) == (4, 4)


def test_draw_games_keep_the_cap_heads_up():
    assert raise_range(act(start_hand("deuce_triple"), "4 6 8")) is None


def test_an_all_in_player_still_draws():
    assert start_hand("draw5", stacks=[2, 1]).decision == "draw"


@pytest.mark.parametrize(("game", "seats"), [("draw5_7a", 5), ("deuce_triple", 6), ("badugi", 8)])
def test_when_the_stock_runs_out_nobody_gets_back_what_they_just_threw(game, seats):
    for seed in range(20):
        hand = start_hand(game, seats=seats, seed=seed)
        while not hand.is_over:
            seat, thrown = hand.actor, hand.view().hole
            if hand.decision == "bet":
                act(hand, "c")
                continue
            hand.apply(Action.give_up(thrown))
            assert not set(hand.hole[seat]) & set(thrown)
            assert len({card for cards in hand.hole for card in cards}) == seats * len(thrown)
        dealt = [card for e in hand.history if e.kind == "deal_down" for card in e.cards]
        assert len(set(dealt)) == (36 if game == "draw5_7a" else 52) < len(dealt)


@pytest.mark.parametrize(
    ("game", "cards", "thrown"),
    [
        ("draw5", "As Ad 2c 7h 9s", "2c 7h 9s"),
        ("draw5", "As Ks 2s 7s 9d", "9d"),
        ("draw5", "5s 6d 7c 8h Kd", "Kd"),
        ("draw5", "5s 6d 7c 8h 9d", ""),
        ("deuce_triple", "2s 3d 7c 7h Kd", "7h Kd"),
        ("deuce_triple", "2s 3d 4c 5h 6d", "6d"),
        ("deuce_single", "2s 3d 4c 5h Td", ""),
        ("badugi", "As 2d 3c 7c", "7c"),
    ],
)
def test_the_default_draw_is_the_textbook_one(game, cards, thrown):
    hand = act(start_hand(game, hole=[cards, None]), "c c")
    assert hand.view().default_action() == Action.give_up(thrown)


def test_short_deck_has_antes_and_one_blind_on_the_button():
    hand = start_hand("short_deck", seats=4)
    assert (hand.view().bets, hand.pot, hand.actor) == ((0, 0, 0, 2), 6, 0)
