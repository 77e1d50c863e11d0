"""What `tournament solve` is asked for: a heads-up table, and the keys of the solve itself."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from itertools import pairwise
from pathlib import Path
from typing import Any

from engine_ext.bindings.spec import Structure
from engine_ext.solve.betting_tree import is_holdem
from tournament.bots.spec import BotContext
from tournament.config import checks
from tournament.config.schema import RunConfig, TableConfig
from tournament.errors import InputError, quoted, unknown
from tournament.formats.registry import FORMATS
from tournament.planning.layers import KEYS, Layers
from tournament.planning.merge import merge_layers
from tournament.planning.templates import named_keys
from tournament.records.stream_keys import fresh_seed
from tournament.solve.sampled import Abstraction

_TABLE_KEYS = ["variant", *(key.name for key in fields(TableConfig))]
_SHARED_KEYS = [*_TABLE_KEYS, "seed", "out", "cluster", "progress"]  # With `tournament run`.
_OWN_KEYS = {"iterations": checks.whole(1, 10**13), **Abstraction.CHECKS}
_EXACT_ITERATIONS, _SAMPLED_ITERATIONS = 1000, 5_000_000


@dataclass(frozen=True)
class Problem:
    """A solve whose keys have been checked, and filled in."""

    config: RunConfig
    structure: Structure
    seed: int
    iterations: int
    abstraction: Abstraction | None  # None for a game that is solved exactly.

    @property
    def context(self) -> BotContext:
        return BotContext.of(self.structure, False, self.config.clock)

    def saved(self) -> dict[str, Any]:
        """The keys that repeat it."""
        table = {key: getattr(self.config, key) for key in _TABLE_KEYS}
        shape = asdict(self.abstraction) if self.abstraction else {}
        keys = {"iterations": self.iterations, "seed": self.seed, **shape, **table}
        return {key: checks.plain(key, value) for key, value in keys.items() if value is not None}


def _check_keys(layers: Layers) -> None:
    allowed = {*_OWN_KEYS, *_SHARED_KEYS}
    referred_to = named_keys(layers.all)
    for layer in layers.all:
        with layer.named():
            for key in layer.keys:
                head = key.partition(".")[0]
                if head == "hands":
                    raise InputError("solve plays no hands. Its length is iterations=N.")
                if head in KEYS and head not in allowed:
                    raise InputError(f"solve has no use for {quoted(key)}, which is a run's key.")
                if head not in allowed and head not in referred_to | layers.spare:
                    raise unknown("key", head, allowed)


def read_problem(file: Path | None, overrides: Mapping[str, Any]) -> Problem:
    """Raises InputError."""
    layers, seed = Layers(file, overrides, _OWN_KEYS), fresh_seed()
    _check_keys(layers)
    config, definition = merge_layers(layers, seed)
    own = layers.own_values(_OWN_KEYS)
    config, structure = FORMATS[config.format["name"]].set_structure(config, definition)
    if structure.is_mixed or not structure.first.stakes.small_bet:
        raise InputError(f"solve needs one game with betting, which {structure.name} is not.")
    if len(structure.stacks) != 2:
        raise InputError(f"solve is for two seats, and this table has {len(structure.stacks)}.")
    seed = seed if config.seed is None else config.seed
    iterations = own.pop("iterations", None)
    if is_holdem(structure.first):
        for earlier, later in pairwise(["bet_sizes", "raise_sizes", "reraise_sizes"]):
            if own.get(earlier) == []:
                own.setdefault(later, [])
        shape = Abstraction(**own)
        return Problem(config, structure, seed, iterations or _SAMPLED_ITERATIONS, shape)
    for key in own:
        raise InputError(f"{key} is for hold'em. Other games are solved exactly, with every bet.")
    return Problem(config, structure, seed, iterations or _EXACT_ITERATIONS, None)
