"""The stepper as a PettingZoo environment, with the layout and the actions of `BatchBot`."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from engine_ext.bindings.batch import Batch, answers_of, batch_of
from engine_ext.bindings.hand import Hand
from engine_ext.bindings.layout import ACTIONS, FIELDS, MATCH_FIELDS, Layout, row_format
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import IllegalAction, WrongType
from tournament.bots.base import BatchBot
from tournament.config import checks
from tournament.errors import InputError, unknown
from tournament.games.hands import given_cards
from tournament.games.stakes import Table
from tournament.records.stream_keys import fresh_seed, stream_key
from tournament.training.table import feature_space

_MOST_DEALS = 1000  # To find a hand in which anyone has a bet to make.
_CARDS = ("hole", "board", "up_cards")
# An episode is a match of one hand, so the match's fields never change. Only `batch` has them.
_OBSERVED = [name for name in FIELDS if name not in (*MATCH_FIELDS, "features")]
_FIXED_CARDS = ("hole", "board", "turned", "dice")
_CONFORMANCE_OPTIONS = {"options": 1}  # PettingZoo's api_test requires `reset` to take this.


class PokerEnv(AECEnv[str, dict[str, Any], Any]):  # type: ignore[misc]
    """A table whose episode is one hand. Agent `player_N` has seat N, and the button is drawn."""

    metadata = {"name": "poker_tournament_v0", "render_modes": [], "is_parallelizable": False}  # noqa: RUF012
    render_mode = None

    def __init__(self, table: Table, layout: Layout, is_flat: bool) -> None:
        super().__init__()
        self._table, self._layout, self._is_flat = table, layout, checks.flag("flat", is_flat)
        self.possible_agents = [f"player_{seat}" for seat in range(layout.seats)]
        self.observation_spaces = {agent: self._space() for agent in self.possible_agents}
        self.action_spaces = {a: spaces.Discrete(len(ACTIONS)) for a in self.possible_agents}
        self._chance = Rng(fresh_seed())
        self.reset()

    def _space(self) -> spaces.Dict:
        most = max(sum(self._table.stacks), self._table.game.stakes.small_bet, 255)
        fields: dict[str, Any] = {"action_mask": spaces.Box(0, 1, (len(ACTIONS),), np.int8)}
        if self._is_flat:
            return spaces.Dict(fields | {"observation": feature_space(self._layout)})
        for name in _OBSERVED:
            shape, kind = row_format(self._layout, name)
            low = -1 if name in (*_CARDS, "history") else 0
            high = 51 if name in _CARDS else most if kind == "int64" else 1
            fields[name] = spaces.Box(low, high, shape, np.dtype(kind).type)
        return spaces.Dict(fields)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`options` may fix the button and the cards, as in `start_hand`. Raises InputError."""
        fixed_button, cards = self._fixed_by(options)
        if seed is not None:
            self._chance = Rng(stream_key(seed, "training"))
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, Any] = {agent: {"illegal_action": False} for agent in self.agents}
        self._skip_agent_selection = None
        for _ in range(_MOST_DEALS):
            button = self._chance.randrange(len(self.agents))
            button = button if fixed_button is None else fixed_button
            keys = self._chance.getrandbits(64), self._chance.getrandbits(64)
            self.hand = Hand(self._table.game, self._table.stacks, button, keys, cards)
            if self._go_to_a_bet():
                return
        raise InputError("the stacks are too short for anyone to have a bet to make.")

    def _fixed_by(self, options: Any) -> tuple[int | None, dict[int | str, list[int]]]:
        if options is None or checks.mapping("options", options) == _CONFORMANCE_OPTIONS:
            return None, {}
        given = {k: v for k, v in options.items() if v is not None}
        for name in given:
            if name not in ("button", *_FIXED_CARDS):
                raise unknown("option", name, ("button", *_FIXED_CARDS))
        if (button := given.get("button")) is not None:
            button = checks.whole(0, self._layout.seats - 1)("button", button)
        return button, given_cards(self._table, *(given.get(name, ()) for name in _FIXED_CARDS))

    def _go_to_a_bet(self) -> bool:
        """The other choices get their defaults, as they do for a BatchBot. False if it is over."""
        while self.hand.decision not in (None, "bet", "open"):
            self.hand.apply(self.hand.view().default_action())
        self._key = self._chance.getrandbits(63)
        if self.hand.actor is not None:
            self.agent_selection = self.possible_agents[self.hand.actor]
        return not self.hand.is_over

    def batch(self, agent: str | None = None) -> Batch:
        """What a BatchBot would be given, with one row: by default, for the agent to act."""
        if agent and agent not in self.possible_agents:
            raise unknown("agent", agent, self.possible_agents)
        seat = self.possible_agents.index(agent or self.agent_selection)
        return batch_of([(self.hand.view(seat), Rng(self._key + seat))], self._layout)

    def observe(self, agent: str) -> dict[str, Any]:
        batch = self.batch(agent)
        if self._is_flat:
            fields = {"observation": batch.features[0]}
        else:
            fields = {name: getattr(batch, name)[0, ...] for name in _OBSERVED}
        return fields | {"action_mask": batch.legal[0].astype(np.int8)}

    def step(self, action: Any) -> None:
        """An action, or a pair of it and a total. An illegal one checks or folds, as in a run."""
        if not self.agents:
            raise ResetNeeded("the hand is over. Call reset() to deal another.")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        parts = action if isinstance(action, tuple) and action else (action,)
        answer = tuple(np.reshape(part, -1) for part in parts)
        batch = self.batch()
        try:
            chosen = answers_of(batch, lambda _: answer if len(answer) > 1 else answer[0])
            self.hand.apply(chosen[0])
            is_illegal = bool(answer[0][0] == BatchBot.FOLD and not batch.to_call[0])
        except WrongType:
            raise
        except IllegalAction:
            self.hand.apply(self.hand.view().default_action())
            is_illegal = True
        self.infos[agent] = {"illegal_action": is_illegal}
        self._cumulative_rewards[agent] = 0
        if not self._go_to_a_bet():
            bet, payouts = self._table.game.stakes.small_bet, self.hand.payouts or ()
            self.rewards = {a: won / bet for a, won in zip(self.agents, payouts, strict=True)}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()

    def render(self) -> None:
        """`hand` has every card and the history."""

    def close(self) -> None:
        """It holds nothing that needs closing."""
