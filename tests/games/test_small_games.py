"""Kuhn and Leduc poker, and other games with a deck or bets of their own."""

import random
from itertools import permutations

import pytest
from random_play import random_action
from support import DECK, LIMITS, act, by_bot, raise_range, write_bot

from tournament import Action, InputError, equity, make_env, rank_hand, start_hand
from tournament.planning.plan import make_plan

DECKS = {"kuhn": ["Js", "Qs", "Ks"], "leduc": ["Jh", "Js", "Qh", "Qs", "Kh", "Ks"]}
BUILT_IN = ["folder", "caller", "raiser", "random", "tight", "loose", "equity"]
TINY = {
    "name": "tiny",
    "ranks": "TJQK",
    "suits": 3,
    "phases": [
        *({"deal_down": 1}, {"bet": 1}, {"board": 1}, {"bet": 2}, {"board": 1}, {"bet": 5}),
        "showdown",
    ],
}


def played(game, cards, moves):
    """The hand after these moves: `f`, `c` and `r`."""
    hand = start_hand(game, hole=cards[:2], board=cards[2:], seed=0)
    for move in moves:
        raised = Action.raise_to(hand.legal_actions().min_raise_to)
        hand.apply({"f": Action.fold(), "c": Action.call(), "r": raised}[move])
    return hand


def moves_open(hand):
    legal = hand.legal_actions()
    assert legal.min_raise_to == legal.max_raise_to
    return "f" * bool(legal.to_call) + "c" + "r" * legal.can_raise


def endings(game, cards, moves=""):
    """The first player's result after each way to play these cards."""
    hand = played(game, cards, moves)
    if hand.is_over:
        assert sum(hand.payouts) == 0
        return {moves: hand.payouts[0]}
    return {
        k: v for move in moves_open(hand) for k, v in endings(game, cards, moves + move).items()
    }


def sign(number):
    return (number > 0) - (number < 0)


@pytest.mark.parametrize("cards", list(permutations(DECKS["kuhn"], 2)))
def test_kuhn_follows_its_rules(cards):
    won = sign("JQK".index(cards[0][0]) - "JQK".index(cards[1][0]))
    assert endings("kuhn", cards) == {"cc": won, "rc": 2 * won, "crc": 2 * won, "rf": 1, "crf": -1}


@pytest.mark.mostly_slow(4)
@pytest.mark.parametrize("cards", list(permutations(DECKS["leduc"], 3)), ids="".join)
def test_leduc_follows_its_rules(cards):
    first, second = ((card[0] == cards[2][0], "JQK".index(card[0])) for card in cards[:2])
    won = (first > second) - (first < second)
    bets_called = {"cc": 0, "rc": 1, "crc": 1, "rrc": 2, "crrc": 2}
    # The first player's side of it, and the bets that the one who folds has lost.
    folds = {"rf": (1, 0), "crf": (-1, 0), "rrf": (-1, 1), "crrf": (1, 1)}
    expected = {moves: side * (1 + 2 * bets) for moves, (side, bets) in folds.items()}
    for early, small in bets_called.items():
        for late, (side, big) in folds.items():
            expected[early + late] = side * (1 + 2 * small + 4 * big)
        for late, big in bets_called.items():
            expected[early + late] = won * (1 + 2 * small + 4 * big)
    assert endings("leduc", cards) == expected


@pytest.mark.slow
@pytest.mark.parametrize(("game", "count"), [("kuhn", 30), ("leduc", 5520)])
def test_every_history_agrees_with_openspiel(game, count):
    pyspiel = pytest.importorskip("pyspiel", reason="open_spiel is not installed")

    def walk(state, cards, moves):
        if state.is_chance_node():
            outcomes = dict(state.chance_outcomes())
            left = [number for number, card in enumerate(DECKS[game]) if card not in cards]
            assert outcomes == pytest.approx(dict.fromkeys(left, 1 / len(left)))
            return sum(walk(state.child(n), [*cards, DECKS[game][n]], moves) for n in outcomes)
        hand = played(game, cards, moves)
        assert hand.is_over == state.is_terminal()
        if hand.is_over:
            assert list(hand.payouts) == state.returns()
            return 1
        # Kuhn's two actions are a pass and a bet, whose meanings depend on what came before.
        names = "fcr" if game == "leduc" else "fc" if "r" in moves else "cr"
        assert hand.actor == state.current_player()
        assert moves_open(hand) == "".join(names[n] for n in state.legal_actions())
        return sum(walk(state.child(n), cards, moves + names[n]) for n in state.legal_actions())

    assert walk(pyspiel.load_game(f"{game}_poker").new_initial_state(), [], "") == count


@pytest.mark.slow
def test_the_deal_is_even_over_the_deck(play):
    hands = play(variant="kuhn", bots=["caller", "raiser"], hands=6000, record="all").hands
    deals = [
        tuple(event["cards"] for event in events if event["kind"] == "deal_down")
        for events in hands.collect()["events"].to_list()[:6000:2]
    ]
    counts = [deals.count(deal) for deal in {str(deal): deal for deal in deals}.values()]
    assert counts == pytest.approx([500] * 6, abs=90)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("game", ["leduc", "kuhn"])
def test_rates_are_in_chips(play, game):
    run = play(variant=game, bots=["raiser", "folder"])
    assert (by_bot(run, "rate")["raiser"], by_bot(run, "unit")["raiser"]) == (100, "chips")


def test_luck_is_taken_out_in_chips(play):
    """Two bots that check every hand down win by luck alone, which is half a small bet in Leduc."""
    keys = {"variant": "leduc", "bots": {"a": "caller", "b": "caller"}, "duplicate": False}
    for seed in (1, 2):
        raw, fair = (play(**keys, hands=100, seed=seed, luck=on) for on in (False, True))
        assert by_bot(raw, "rate")["a"] != 0
        assert by_bot(fair, "rate")["a"] == pytest.approx(0, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["leduc", "kuhn"])
def test_bots_that_look_at_their_cards_beat_one_that_does_not(play, game):
    run = play(variant=game, bots=["tight", "loose", "equity"], format="gauntlet",
               field=["caller"], hands=20_000)  # fmt: skip
    assert all(by_bot(run, "ci_low")[bot] > 0 for bot in ("tight", "loose", "equity"))


@pytest.mark.slow
@pytest.mark.parametrize("format", ["round_robin", "ring", "sit_and_go"])
@pytest.mark.parametrize("game", ["kuhn", "leduc", TINY], ids=["kuhn", "leduc", "tiny"])
def test_every_bot_plays_and_the_run_can_be_read(cli, play, tmp_path, game, format):
    mine = write_bot(tmp_path / "mine.py", "obs.describe(), obs.equity(), obs.sample_hand()\n"
                     "return Action.call()")  # fmt: skip
    length = {"format.events": 4} if format == "sit_and_go" else {}
    run = play(variant=game, bots=[*BUILT_IN, mine], format=format, record="all", **length)
    assert set(by_bot(run, "faults").values()) == {0}
    for words in (["verify"], ["report"], ["report", "--public", "public.html"]):
        assert cli(words[0], run.path, *words[1:])[0] == 0
    status, _, error = cli("export", run.path, "hands.phhs")
    assert (status, "PHH has no variant code" in error) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("game", DECKS)
def test_a_batch_and_the_training_environment_show_the_games_cards(game):
    env, seen = make_env(game), set()
    for seed in range(40):
        env.reset(seed=seed)
        (card,) = env.batch().hole[0]
        seen.add(DECK[card])
    assert seen == set(DECKS[game])


def test_equity_and_names_in_a_small_deck():
    # Of the four cards left, one pairs the jack, and the other three leave the king ahead.
    assert [each.share for each in equity(["Js", "Kh"], variant="leduc")] == [0.25, 0.75]
    assert equity(["Qs", ""], variant="kuhn")[0].share == 0.5
    assert rank_hand("Js", "Jh", variant="leduc").name == "pair of jacks"
    assert rank_hand("Qs", variant="kuhn").name == "queen high"
    assert "The deck is Js Qs Ks." in start_hand("kuhn").view().describe()
    with pytest.raises(InputError, match="Jh is not in the deck of kuhn"):
        start_hand("kuhn", hole=["Jh", "Qs"])


@pytest.mark.parametrize(("keys", "sizes"), [({}, [1, 2, 5]), ({"small_bet": 10}, [10, 20, 50])])
def test_each_round_has_its_own_bet(keys, sizes):
    hand = start_hand(TINY, **keys)
    for size in sizes:
        assert raise_range(hand) == (size, size)
        act(hand, f"{size} c")
    assert hand.is_over


@pytest.mark.parametrize("ranks", ["K J 10", "tjk", ["K", 10, "j"], "Ten, Jack, King"])
@pytest.mark.parametrize("suits", [2, "hs", "Spades, Hearts", ["s", "hearts"], "heart ♠"])
def test_a_deck_may_be_written_in_any_usual_way(ranks, suits):
    obs = start_hand(TINY | {"ranks": ranks, "suits": suits}).view()
    assert "The deck is Th Ts Jh Js Kh Ks." in obs.describe()


@pytest.mark.parametrize("ranks", ["10-A", "t \u2013 ace", ["T-A"]])
def test_ranks_may_be_a_span_and_seats_one_number(ranks):
    game = TINY | {"ranks": ranks, "suits": 1, "seats": 3}
    obs = start_hand(game).view()
    assert ("The deck is Ts Js Qs Ks As." in obs.describe(), obs.seats) == (True, 3)


@pytest.mark.parametrize(("games", "format"), [(1, "ring"), (2, "ring"), (2, "round_robin")])
def test_the_usual_stack_is_100_of_a_games_own_small_bets(games, format):
    game = TINY | {"phases": [{"deal_down": 1}, {"bet": 50}, "showdown"]}
    plan = make_plan(None, {"variant": [game] * games, "format": format, "cluster": "inline"})
    assert set(plan.job.structure.stacks) == {5000}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ranks": "JQQ"}, "has Q twice"),
        ({"ranks": 3}, "a list of ranks"),
        ({"ranks": []}, "1 to 13"),
        ({"ranks": "A-5"}, "ends with its ace"),
        ({"max_raises": 1}, "max_raises goes under usual"),
        ({"phases": [{"ante": 2}, *TINY["phases"]]}, "usual: {ante: 2}"),
        ({"suits": 5}, "suits"),
        ({"suits": "sx"}, "a suit: c, d, h or s"),
        ({"ranks": "JQK", "suits": 1}, "2 seats need 4 cards, and the deck has 3"),
        ({"ranks": "2345", "lowest_rank": 6}, "the deck has 0"),
        ({"wild": "J"}, "no wild, fatal"),
        ({"phases": [{"deal_down": 1}, {"bet": 1}, {"bet": "big"}, "showdown"]}, "every bet"),
        ({"phases": [{"deal_down": 1}, {"bet": 0}, "showdown"]}, "phase bet"),
        ({"phases": [{"deal_down": 13}, "arrange"]}, "full deck"),
    ],
)
def test_a_deck_or_a_bet_that_cannot_work_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        start_hand(TINY | change)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("seed", range(30))
def test_any_small_game_that_is_accepted_deals_its_own_cards_once(play, seed):
    rng = random.Random(seed)
    steps = [{"board": 1}, {"deal_up": 1}, {"deal_down": 1}, "draw", {"discard_to": 1}]
    for _ in range(12):
        ranks, suits = rng.sample("23456789TJQKA", rng.randint(2, 6)), rng.randint(1, 4)
        phases = [{"deal_down": rng.randint(1, 3)}, {"bet": 1}]
        for step in rng.choices(steps, k=rng.randint(0, 3)):
            phases += [step, {"bet": rng.randint(1, 4)}]
        ranking = rng.choice([["high"], ["badugi"], ["ace_to_five"], ["high", "eight_or_better"]])
        game = {"name": "any", "ranks": ranks, "suits": suits, "rankings": ranking}
        game["phases"] = [*phases, "showdown"]
        table = {"limit": rng.choice(LIMITS), "seats": rng.randint(2, 4)}
        try:
            hand = start_hand(game, seed=seed, **table)
        except InputError:
            continue
        deck = {rank + suit for rank in ranks for suit in "cdhs"[-suits:]}
        while not hand.is_over:
            obs = hand.view()
            cards = [*hand.board, *(card for seat in obs.live for card in hand.hole[seat])]
            assert (len(set(cards) & deck), 0 <= obs.equity(5) <= 1) == (len(cards), True)
            hand.apply(random_action(rng, obs))
        assert sum(hand.payouts) == 0
        if seed:
            run = play(variant=game, bots=BUILT_IN[3:], luck=True, record="all", **table)
            assert sum(by_bot(run, "chips").values()) == 0
