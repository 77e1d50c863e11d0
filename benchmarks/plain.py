"""W1's random policy, as a plain Bot."""

from tournament import Action, Bot, Observation

FOLD, CALL = Action.fold(), Action.call()


class Plain(Bot):
    """Plays like the built-in `random`, one decision at a time."""

    def act(self, obs: Observation) -> Action:
        """Uniform over the distinct ones of fold, call, a pot-size raise and all in."""
        to_call, most = obs.to_call, obs.max_raise_to
        moves = [FOLD, CALL] if to_call else [CALL]
        if most:
            pot_size = obs.bets[obs.seat] + obs.pot + 2 * to_call
            if pot_size < most:
                moves.append(Action.raise_to(pot_size))
            moves.append(Action.raise_to(most))
        return self.rng.choice(moves)
