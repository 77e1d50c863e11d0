"""Counterfactual regret minimization in plain Python, and a bot that plays what it finds.

python examples/cfr.py
tournament run variant=kuhn 'bots=[tight,examples/cfr.py]'
"""

from tournament import Action, Bot, Hand, Observation, first_deals

Table = dict[str, dict[Action, float]]  # A number for each action, by the key of a view.


def shares(weights: dict[Action, float]) -> dict[Action, float]:
    total = sum(weights.values())
    return {action: w / total if total else 1 / len(weights) for action, w in weights.items()}


def update(
    hand: Hand, seat: int, own: float, others: float, regrets: Table, gains: Table, played: Table
) -> float:
    """What `seat` wins from here, which it reaches by its `own` chance and that of `others`."""
    if hand.payouts is not None:
        return hand.payouts[seat]
    key, actions = hand.view().key, hand.actions()
    policy = shares(regrets.setdefault(key, dict.fromkeys(actions, 0.0)))
    values = dict.fromkeys(actions, 0.0)
    for action, share in policy.items():
        mine, theirs = (own * share, others) if hand.actor == seat else (own, others * share)
        for after, chance, _ in hand.outcomes(action):
            value = update(after, seat, mine, theirs * chance, regrets, gains, played)
            values[action] += chance * value
    value = sum(policy[action] * values[action] for action in actions)
    if hand.actor == seat:
        for action in actions:
            gains.setdefault(key, dict(regrets[key]))[action] += others * (values[action] - value)
            played.setdefault(key, dict.fromkeys(actions, 0.0))[action] += own * policy[action]
    return value


def solve(variant: str = "kuhn", iterations: int = 200) -> Table:
    """By CFR+: no regret stays below 0, and later iterations count for more in the average."""
    deals = list(first_deals(variant))
    regrets: Table = {}
    played: Table = {}
    for iteration in range(1, iterations + 1):
        for seat in (0, 1):
            gains: Table = {}
            for hand, chance, _ in deals:
                update(hand, seat, iteration, chance, regrets, gains, played)
            for key, row in gains.items():
                regrets[key] = {action: max(regret, 0.0) for action, regret in row.items()}
    return {key: shares(row) for key, row in played.items()}


def value_of(hand: Hand, strategy: Table) -> float:
    """What seat 0 wins from here, if both seats play the strategy."""
    if hand.payouts is not None:
        return hand.payouts[0]
    return sum(
        share * chance * value_of(after, strategy)
        for action, share in strategy[hand.view().key].items()
        for after, chance, _ in hand.outcomes(action)
    )


STRATEGY = solve()


class Cfr(Bot):
    def policy(self, obs: Observation) -> dict[Action, float]:
        return STRATEGY[obs.key]


if __name__ == "__main__":
    won = sum(chance * value_of(hand, STRATEGY) for hand, chance, _ in first_deals("kuhn"))
    print(f"The first player wins {won:.4f} a hand. The game's value is {-1 / 18:.4f}.")
