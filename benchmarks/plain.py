"""W1's random policy, as a plain Bot."""

from tournament import Action, Bot, Observation

FOLD, CALL = Action.fold(), Action.call()


class Plain(Bot):
    def act(self, obs: Observation) -> Action:
        """Uniform over the distinct ones of fold, call, a pot-size raise and all in."""
        most, to_call = obs.max_raise_to, obs.to_call
        pot_size = most and max(obs.bets) + obs.pot + to_call
        first, last = to_call == 0, 1 + (most > 0) + (pot_size < most)
        pick = first + int(self.rng.random() * (last - first + 1))
        if pick < 2:
            return CALL if pick else FOLD
        return Action.raise_to(most if pick == last else pot_size)
