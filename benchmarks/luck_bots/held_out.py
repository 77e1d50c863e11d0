"""Bots that had no part in choosing the stand-ins' features. Do not tune on them."""

from tournament import Action, Bot, HandResult, Observation


def _raise_by(obs: Observation, share_of_pot: float) -> Action:
    if not obs.can_raise:
        return Action.call()
    total = max(obs.bets) + round(share_of_pot * (obs.pot + obs.to_call))
    return Action.raise_to(min(max(total, obs.min_raise_to), obs.max_raise_to))


def _hits(obs: Observation) -> int:
    """The pairs that its own cards make."""
    first, second = (card.rank for card in obs.hole)
    return (first == second) + sum(card.rank in (first, second) for card in obs.board)


class Novice(Bot):
    """Never mixes. It likes picture cards and hearts, and bets round numbers of big blinds."""

    def act(self, obs: Observation) -> Action:
        pictures = sum(card.rank > 10 for card in obs.hole)
        hearts = sum(card.suit == "h" for card in (*obs.hole, *obs.board))
        liking = 2 * _hits(obs) + (hearts >= 4) + (0 if obs.board else pictures)
        limit = (1, 3, 12, 25, 100)[min(liking, 4)] * obs.small_bet
        if liking >= 2 and obs.can_raise and obs.min_raise_to <= limit // 2:
            total = max(obs.min_raise_to, (liking + obs.round) * obs.small_bet)
            return Action.raise_to(min(total, obs.max_raise_to))
        return Action.call() if obs.to_call <= limit else Action.fold()


class Sampler(Bot):
    """Goes by a rough equity from a few samples, and bets any size from a third of the pot up."""

    def act(self, obs: Observation) -> Action:
        equity = obs.equity(samples=30) ** (1 + obs.to_call / (8 * obs.small_bet)) ** 0.5
        if equity > self.rng.uniform(0.55, 0.9) or (not obs.to_call and self.rng.random() < 0.12):
            return _raise_by(obs, self.rng.uniform(0.33, 0.5 + equity))
        return Action.call() if equity * (obs.pot + obs.to_call) > obs.to_call else Action.fold()


class Tilter(Bot):
    """Plays pairs and aces quietly, but is wild for ten hands after a big loss."""

    def __init__(self) -> None:
        self.wild_hands = 0

    def hand_ended(self, result: HandResult) -> None:
        is_big_loss = result.payouts[result.seat] < -20
        self.wild_hands = 10 if is_big_loss else max(self.wild_hands - 1, 0)

    def act(self, obs: Observation) -> Action:
        has_ace = any(card.rank == 14 for card in obs.hole)
        nerve = 2 * _hits(obs) + has_ace + 2 * (self.wild_hands > 0)
        if nerve >= 2 and obs.pot < 6 * nerve * obs.small_bet:
            return _raise_by(obs, 0.4 + 0.1 * nerve)
        return Action.call() if obs.to_call <= (1 + nerve**3) * obs.small_bet else Action.fold()
