"""What `variant` may be: one game, or a mix of games that are played in turn."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tournament.config import checks
from tournament.config.schema import TableConfig, checks_of
from tournament.config.shipped import reading_choice
from tournament.errors import InputError
from tournament.games.definitions import Definition, define

DEFAULT_VARIANT = "holdem"
MAX_GAMES = 24

_SHARED_KEYS = ("seats", "stack", "blinds", "small_bet")
_OWN_KEYS = {key: check for key, check in checks_of(TableConfig).items() if key not in _SHARED_KEYS}


@dataclass(frozen=True)
class Mix:
    """Several games that one table plays in turn, with defaults for the keys that they share."""

    name: str
    games: tuple[Definition, ...]
    usual: dict[str, Any]

    @property
    def source(self) -> dict[str, Any]:
        """What a saved config holds."""
        games = [game.source for game in self.games]
        return {"name": self.name, "games": games, "usual": self.usual}


GameOrMix = Definition | Mix


def _game_in_mix(value: Any, folder: Path) -> Definition:
    """One game of a mix. As a mapping with `game`, it may have table keys of its own."""
    own = {}
    if isinstance(value, Mapping) and "game" in value:
        rest = {key: item for key, item in value.items() if key != "game"}
        value, own = value["game"], checks.record("game", rest, _OWN_KEYS)
    with reading_choice("variant", value, folder) as content:
        if isinstance(content, list | tuple) or "games" in checks.mapping("variant", content):
            raise InputError("a mix of games cannot hold another mix. List its games instead.")
        game = define(content)
    return replace(game, source=game.source | {"usual": game.usual | own}) if own else game


def read_variant(value: Any, folder: Path) -> GameOrMix:
    """The game or mix from a shipped name, a file, a mapping, or a list of those."""
    with reading_choice("variant", value, folder) as content:
        if isinstance(content, list | tuple):
            content = {"games": content}
        if not isinstance(content, Mapping):
            raise checks.refuse("variant", "a game's name, its file, or a list of games", content)
        if "games" not in content:
            return define(content)
        if str(value).lower().endswith((".yaml", ".yml")):
            folder = (folder / Path(value).expanduser()).parent
        keys: dict[str, checks.Check] = {
            "name": checks.label,
            "games": checks.list_of(lambda _, game: _game_in_mix(game, folder), 1, MAX_GAMES),
            "usual": lambda key, usual: checks.record(key, usual, checks_of(TableConfig)),
        }
        mix = checks.record("variant", {**content, "games": content["games"] or []}, keys)
    games: tuple[Definition, ...] = tuple(mix["games"])
    if len(games) == 1 and "usual" not in mix:
        return games[0]
    name = "+".join(game.variant.name for game in games)
    return Mix(mix.get("name", name if len(name) <= 100 else "mix"), games, mix.get("usual", {}))


def without_usual_keys(played: GameOrMix, keys: Collection[str]) -> GameOrMix:
    """The same game or mix, in which no game has a default of its own for these keys."""

    def stripped(game: Definition) -> Definition:
        usual = {key: value for key, value in game.usual.items() if key not in keys}
        return game if usual == game.usual else replace(game, source=game.source | {"usual": usual})

    if isinstance(played, Mix):
        return replace(played, games=tuple(map(stripped, played.games)))
    return stripped(played)
