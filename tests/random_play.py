"""Random tables and random legal actions, leaning toward the awkward ones."""

from referee import chinese
from support import GAMES, LIMITS

from tournament import Action

WITH_BLINDS = [
    *("holdem", "omaha", "omaha_hilo", "draw5", "draw5_7a"),
    *("deuce_single", "deuce_triple", "badugi"),
]


def random_table(rng, game, limit=None, seats=None):
    """The keywords of `start_hand`."""
    seats = seats or rng.choice(GAMES[game])
    small = rng.choice([2, 4, 5, 10])
    deep = rng.random() < 0.3
    table = {
        "stacks": [
            60 * small if deep else rng.randint(1, small * rng.choice([1, 3, 8, 20]))
            for _ in range(seats)
        ],
        "button": rng.randrange(seats),
        "seed": rng.getrandbits(32),
        "limit": limit or rng.choice(LIMITS),
        "small_bet": small,
        "big_bet": 2 * small,
        "spread": [small, small * rng.choice([1, 3, 5])],
        "ante": rng.choice([0, 1, 1, 3]),
        "max_raises": rng.choice([1, 3, 3, 4]),
        "heads_up_cap": rng.random() < 0.3,
        "check_raise": rng.random() < 0.8,
        "show_all": rng.random() < 0.1,
        "bring_in": rng.randint(1, small - 1),
        "opener_ties": rng.choice(["seat", "suit"]),
        "bonus_card": rng.choice(["up", "down"]),
        "swap_fee": rng.choice([1, small]),
        "pass_penalty": rng.choice([1, 1, 3]),
        "kickers": rng.random() < 0.3,
        "specials": rng.choice(["duel", "always"]),
    }
    if game in WITH_BLINDS:
        blinds = [small // 2, small, 2 * small, 4 * small]
        table["blinds"] = blinds[: min(seats, rng.choice([2, 2, 2, 3, 4]))]
    if game in [*WITH_BLINDS, "short_deck"] and rng.random() < 0.2:
        table["ante_by"] = "big_blind"
    if game.startswith("stud"):
        table["bring_in_by"] = rng.choice(["low", "high"])
    if game == "draw5_7a":
        table["flush_beats_full_house"] = rng.random() < 0.5
    return table


def random_action(rng, obs, folding=0.15):
    cards = list(obs.hole)
    if obs.decision == "draw":
        return Action.give_up(rng.sample(cards, min(rng.randint(0, 7), len(cards))))
    if obs.decision in ("discard", "pass"):
        return Action.give_up(rng.sample(cards, obs.to_choose))
    if obs.decision == "swap":
        return Action.swap(rng.choice([None, "wild", "fatal"]))
    if obs.decision == "arrange":
        while rng.random() < 0.8:
            rng.shuffle(cards)
            if chinese.is_legal(rows := (cards[:3], cards[3:8], cards[8:])):
                return Action.arrange(*rows)
        return obs.default_action()
    if obs.can_raise and rng.random() < 0.3:
        least, most = obs.min_raise_to, obs.max_raise_to
        totals = [least, least, most, rng.randint(least, most), obs.big_raise_to or least]
        return Action.raise_to(rng.choice(totals))
    may_fold = obs.decision == "bet" and obs.to_call
    return Action.fold() if may_fold and rng.random() < folding else Action.call()


def play_out(rng, hand):
    """Finish a hand. Returns what each actor saw, and did."""
    steps = []
    folding = rng.choice([0, 0.1, 0.3])
    while not hand.is_over:
        obs = hand.view()
        steps.append((obs, random_action(rng, obs, folding)))
        hand.apply(steps[-1][1])
    return steps
