"""Many tables as one Gymnasium vector environment, with the rows and the actions of `BatchBot`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from engine_ext.bindings.batch import Batch
from engine_ext.bindings.layout import ACTIONS, Layout
from engine_ext.bindings.rng import Rng
from engine_ext.runners.training_tables import TrainingTables
from tournament.config import checks
from tournament.errors import unknown
from tournament.games.stakes import Table
from tournament.records.stream_keys import fresh_seed, stream_key
from tournament.training.opponents import Found, player_of
from tournament.training.table import feature_space

MAX_TABLES = 65_536

Array = NDArray[Any]
Infos = dict[str, Any]

_seed = checks.whole(0, 2**64 - 1)


def _table_keys(seed: int, count: int) -> list[tuple[int, int]]:
    """For each table's cards and bots. Other seeds, and runs with this one, have other deals."""
    chance = Rng(stream_key(seed, "training tables"))
    return [(chance.getrandbits(64), chance.getrandbits(64)) for _ in range(count)]


def _mode(given: object) -> AutoresetMode:
    try:
        return AutoresetMode(given)
    except ValueError:
        raise unknown("autoreset_mode", given, [mode.value for mode in AutoresetMode]) from None


def _infos(where: Array, **arrays: Any) -> Infos:
    """Gymnasium pairs each key with a mask of the tables that have it."""
    return arrays | {f"_{name}": where.copy() for name in arrays}


class PokerVectorEnv(VectorEnv[Array, Any, Array]):
    """Tables at which an episode is one hand. Get one from `make_vector_env`."""

    def __init__(
        self, table: Table, layout: Layout, count: int, opponents: list[Found], mode: object
    ) -> None:
        self.num_envs = checks.whole(1, MAX_TABLES)("tables", count)
        self.autoreset_mode = _mode(mode)
        self.metadata = {"render_modes": [], "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = feature_space(layout)
        self.single_action_space = spaces.Discrete(len(ACTIONS))
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._table, self._layout, self._opponents = table, layout, opponents
        self._is_dealt = self._is_playing = False
        self._ended = np.zeros(self.num_envs, bool)
        self._masks = np.zeros((self.num_envs, len(ACTIONS)), bool)
        self._set_tables()
        for index, keys in enumerate(_table_keys(fresh_seed(), self.num_envs)):
            self._tables.seed(index, *keys)

    def _set_tables(self) -> None:
        """Make what a pickle leaves out. The space has bounds for every cell, and so is large."""
        table, layout = self._table, self._layout
        self.observation_space = feature_space(layout, self.num_envs)
        players = [player_of(bot, table, layout) for bot in self._opponents]
        at_once = self.autoreset_mode is AutoresetMode.SAME_STEP
        self._tables = TrainingTables(
            table.game, table.stacks, layout, self.num_envs, players, at_once
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_tables": self._tables.saved(), "observation_space": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._set_tables()
        self._tables.restore(state["_tables"])

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, Infos]:
        """Deal a new hand at each table, or at those in `options["reset_mask"]`.

        `seed` is one number, or a list with one for each table. Raises InputError.
        """
        options = {} if options is None else options
        given = checks.record("options", options, {"reset_mask": self._reset_mask})
        chosen = given.get("reset_mask", np.ones(self.num_envs, bool))
        if not chosen.all():
            self._check_dealt()
        for index, keys in enumerate(self._keys_from(seed)):
            if keys and chosen[index]:
                self._tables.seed(index, *keys)
        arrays = self._play(self._tables.reset, chosen.tobytes())
        self._ended &= ~chosen
        return arrays["features"], _infos(chosen, action_mask=arrays["masks"], seat=arrays["seats"])

    def _reset_mask(self, key: str, mask: Any) -> Array:
        if not isinstance(mask, np.ndarray) or (mask.dtype, mask.shape) != (bool, (self.num_envs,)):
            raise checks.refuse(key, f"a bool array of shape ({self.num_envs},)", mask)
        return mask

    def _keys_from(self, seed: Any) -> Sequence[tuple[int, int] | None]:
        if seed is None:
            return []
        if not isinstance(seed, list | tuple) and np.ndim(seed) == 0:
            super().reset(seed=_seed("seed", seed))
            return _table_keys(_seed("seed", seed), self.num_envs)
        if len(seed) != self.num_envs:
            raise checks.refuse("seed", f"a number, or a list of {self.num_envs:,}", seed)
        return [None if each is None else _table_keys(_seed("seed", each), 1)[0] for each in seed]

    def _check_dealt(self) -> None:
        if not self._is_dealt:
            raise ResetNeeded("call reset() for all tables first, and after a step that failed.")

    def _play(self, method: Callable[[Any], dict[str, Array]], given: object) -> dict[str, Array]:
        if self._is_playing:
            raise RuntimeError("the environment is in the middle of a step, and cannot be reset.")
        # If an opponent raises, only some of the tables have moved on.
        self._is_dealt, self._is_playing = False, True
        try:
            arrays = method(given)
        finally:
            self._is_playing = False
        self._is_dealt, self._masks = True, arrays["masks"].astype(bool)
        return arrays

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Infos]:
        """An action for each table, or a pair of those and totals, as a BatchBot returns them."""
        self._check_dealt()
        if self.autoreset_mode is AutoresetMode.DISABLED and self._ended.any():
            raise ResetNeeded('a hand is over. Call reset(options={"reset_mask": terminations}).')
        if isinstance(actions, tuple) and all(map(np.isscalar, actions)):
            actions = list(actions)  # Those of two tables are no pair of actions and totals.
        arrays = self._play(self._tables.step, self._tables.checked(actions))
        ended, everywhere = arrays["ended"], np.ones(self.num_envs, bool)
        self._ended = ended.copy()
        infos = _infos(everywhere, action_mask=arrays["masks"], seat=arrays["seats"])
        infos |= _infos(everywhere, illegal_action=arrays["illegal"])
        infos |= _infos(ended, payouts=arrays["payouts"])
        if self.autoreset_mode is AutoresetMode.SAME_STEP and ended.any():
            last_rows = np.full(self.num_envs, None)
            last_rows[ended] = np.fromiter(arrays["last_features"][ended], object)
            last = _infos(ended, illegal_action=arrays["illegal"], payouts=arrays["payouts"])
            infos |= _infos(ended, final_obs=last_rows, final_info=last)
        return arrays["features"], arrays["rewards"], ended, ~everywhere, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """Which of the six actions are legal at each table."""
        self._check_dealt()
        return self._masks.copy()

    def batch(self) -> Batch:
        """What a BatchBot would be given, with a row for each table."""
        self._check_dealt()
        return self._tables.batch()
