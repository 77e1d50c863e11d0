"""A loose bot that mixes most of its moves. It goes by rules of thumb, and knows no equities."""

from collections import Counter, defaultdict

from tournament import Action, Bot, Observation


def _grade_before_the_flop(obs: Observation) -> int:
    low, high = sorted(card.rank for card in obs.hole)
    if low == high:
        return 3 if low >= 9 else 2
    points = high + low + (3 if obs.hole[0].suit == obs.hole[1].suit else 0)
    return sum(points + (2 if high - low == 1 else 0) >= bar for bar in (16, 22, 27))


def _grade(obs: Observation) -> int:
    """From 0 for nothing, through a draw or a weak pair and top pair, to 3 for better than that."""
    if not obs.board:
        return _grade_before_the_flop(obs)
    own, board = [card.rank for card in obs.hole], [card.rank for card in obs.board]
    suits, ranks = Counter(card.suit for card in (*obs.hole, *obs.board)), {*own, *board}
    suited = max(suits[card.suit] for card in obs.hole)
    in_a_row = max(len(ranks & {*range(low, low + 5)}) for low in range(2, 11))
    paired = [rank for rank in own if (own + board).count(rank) > 1]
    if max(suited, in_a_row) >= 5 or sum(board.count(rank) for rank in own) > 1:
        return 3
    if paired:
        return 2 if max(paired) >= max(board) else 1
    return int(len(board) < 5 and max(suited, in_a_row) == 4)


# By grade, the weights of a fold, a call, a raise of half the pot and a raise of the pot.
UNOPPOSED = (0, 60, 28, 12), (0, 50, 35, 15), (0, 25, 45, 30), (0, 20, 30, 50)
FACING_A_BET = (62, 26, 8, 4), (20, 60, 14, 6), (3, 62, 23, 12), (0, 35, 25, 40)
FACING_A_BIG_BET = (96, 4, 0, 0), (70, 27, 3, 0), (22, 68, 6, 4), (0, 50, 15, 35)


def chances(obs: Observation) -> dict[Action, float]:
    table = FACING_A_BIG_BET if obs.to_call > 10 * obs.small_bet else FACING_A_BET
    weights = (table if obs.to_call else UNOPPOSED)[_grade(obs)]
    moves = [Action.fold(), Action.call()]
    for share in (0.5, 1):
        total = max(obs.bets) + int(share * (obs.pot + obs.to_call))
        total = min(max(total, obs.min_raise_to), obs.max_raise_to)
        moves.append(Action.raise_to(total) if obs.can_raise else Action.call())
    merged: dict[Action, float] = defaultdict(float)
    for move, weight in zip(moves, weights, strict=True):
        merged[move] += weight / 100
    return dict(merged)


class Mixer(Bot):
    """Draws its own moves, so the run sees only the one that it made."""

    def act(self, obs: Observation) -> Action:
        moves = chances(obs)
        return self.rng.choices(list(moves), list(moves.values()))[0]


class StatedMixer(Bot):
    """The same strategy, as a stated policy."""

    def policy(self, obs: Observation) -> dict[Action, float]:
        return chances(obs)
