"""Tries each move in made-up copies of the hand, and takes the one that does best.

tournament run 'bots=[caller,examples/search.py]' hands=200
"""

from tournament import Action, Bot, Observation


class Search(Bot):
    def __init__(self, rollouts: int = 20) -> None:
        self.rollouts = rollouts

    def act(self, obs: Observation) -> Action:
        moves = [Action.fold(), Action.call()]
        if obs.can_raise:
            moves.append(Action.raise_to(obs.min_raise_to))
        return max(moves, key=lambda move: self.winnings(obs, move))

    def winnings(self, obs: Observation, move: Action) -> int:
        """If everyone calls from then on. Each move is tried on the same cards."""
        total = 0
        for seed in range(self.rollouts):
            hand = obs.sample_hand(seed)
            hand.apply(move)
            while (payouts := hand.payouts) is None:
                hand.apply(
                    Action.call() if hand.decision == "bet" else hand.view().default_action()
                )
            total += payouts[obs.seat]
        return total
