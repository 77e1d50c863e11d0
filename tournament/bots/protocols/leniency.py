"""What becomes of an illegal action from a bot that was written for another engine."""

import sys

from engine_ext.bindings.action import Action
from engine_ext.bindings.observation import Observation


class Lenient:
    """A seat whose illegal actions are checks or folds, and no faults. Its first is logged."""

    _has_erred = False

    def _in_place_of(self, shown: str, obs: Observation) -> Action:
        note = f"{shown} is not legal here, and so counts as a check or a fold."
        if not self._has_erred:
            self._has_erred = True
            print(f"{note} It was given {obs}.", file=sys.stderr)
        return obs.default_action().with_note(note)
