"""The formats of a run's folder, and what format 3 stored, read as today's."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from engine_ext.bindings.spec import Structure
from engine_ext.bindings.values import CLOSING_KINDS
from engine_ext.runners.row_layout import POTS
from tournament.config.schema import CONFIG_VERSION
from tournament.config.yaml_file import read_yaml
from tournament.errors import InputError, RunError
from tournament.formats.section import saved_structure
from tournament.records.rows import NOT_COUNTED
from tournament.records.run_info import RunInfo
from tournament.stats.faults import Faults
from tournament.stats.risk import presumed_risk
from tournament.stats.unrated import without_rates
from tournament.store.files import reading
from tournament.store.hand_schema import SCHEMA

FORMAT_VERSION = 4

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)
_FORMAT_3_TABLES = (
    *("standings", "matchups", "comparisons", "play", "positions", "incidents"),
    *("games", "finishes", "places"),
)
# What follows from the intervals, which format 3 worked out by an earlier rule.
_BY_INTERVALS = ("ci_low", "ci_high", "verdict", "best_rank", "worst_rank", "runoff_rank")


def check_version(run: Path, version: int) -> None:
    """Raises InputError for a format that is not read, and ValueError if there is no such one."""
    if version > FORMAT_VERSION:
        raise InputError(
            f"{run} has format version {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade poker-tournament."
        )
    if version in (1, 2):
        raise InputError(
            f"{run} has format version {version}, which is from before the first release and "
            f"cannot be read. Play it again: tournament run {run / 'config.yaml'}"
        )
    if version < 3:
        raise ValueError(version)


def seals_outputs(version: int) -> bool:
    """Whether the manifest, the report and the hands have checksums."""
    return version > 3


def caps_samples(version: int) -> bool:
    """Whether a sample has only the start of a long event. Format 3 kept all of it."""
    return version > 3


def unchecked(version: int) -> str | None:
    """A note on what `verify` cannot check in this format, if anything."""
    if version > 3:
        return None
    return (
        "This folder has format 3, so these were not checked: its intervals and the verdicts and "
        "best, worst and runoff ranks that follow from them, its report, and the manifest's times "
        "and versions. `tournament resume` brings the folder up to date."
    )


def comparable_keys(version: int, keys: Iterable[str]) -> list[str]:
    """The manifest's keys that `verify` can check. Format 3 counted seats only in events."""
    return [key for key in keys if version > 3 or key != "seats"]


def saved_tables(version: int, checksums: Iterable[str]) -> list[str]:
    """The tables that a folder's release knew. Format 3 listed none in its manifest."""
    return list(checksums if version > 3 else _FORMAT_3_TABLES)


def upgraded_table(
    version: int, name: str, stored: pl.DataFrame, info: RunInfo, faults: Faults
) -> pl.DataFrame:
    """Format 3 rated a disqualified bot if no two others were left."""
    return stored if version > 3 else without_rates(name, stored, info, faults.disqualified)


def comparable_tables(
    version: int, stored: pl.DataFrame, derived: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Both tables, with only the columns that must be the same in them.

    A run may be older than a column, and lack it. One that was removed since shows in the checksum.
    """
    names = [name for name in stored.columns if version > 3 or name not in _BY_INTERVALS]
    return stored.select(names), derived.select(name for name in names if name in derived)


def upgraded_manifest(run: Path, content: dict[str, Any]) -> dict[str, Any]:
    """Add the seats and the chips at risk, which format 3 kept only in its config."""
    if content["format_version"] > 3 or content.get("entrants"):
        return content
    try:
        structure = read_structure(run)
    except InputError:  # The saved tables still open, and whatever needs the config says why not.
        return content
    return content | {"seats": len(structure.stacks), "presumed_risk": presumed_risk(structure)}


def upgraded_segment(frame: pl.DataFrame) -> pl.DataFrame:
    """Format 3 counted no squares, risks or pots. A resumed run has segments of both."""
    places = range(0 if "entries.0" in frame else frame["bots"].to_numpy().shape[1])
    later = ["at_risk", *POTS, *(f"squares.{place}" for place in places)]
    missing = {name: pl.lit(NOT_COUNTED, pl.Int64) for name in later if name not in frame}
    return frame.with_columns(**missing) if missing else frame


def upgraded_hands(hands: Frame, format_version: int) -> Frame:
    """Format 3 had no notes, and most closing events had a round one past the hand's last."""
    if format_version > 3:
        return hands
    event = pl.element().struct
    played = pl.when(~event.field("kind").cast(pl.String).is_in(CLOSING_KINDS)).then(
        event.field("round")
    )
    if "notes" not in hands.collect_schema():
        hands = hands.with_columns(notes=pl.lit(None, SCHEMA["notes"]))
    ended_in = played.forward_fill().alias("round")
    return hands.with_columns(pl.col("events").list.eval(event.with_fields(ended_in)))


def upgraded_unindexed_hands(hands: pl.DataFrame) -> pl.DataFrame:
    """Hands with no index may be of format 3. Later ones come out as they were."""
    return upgraded_hands(hands, 3)


def check_unindexed_hands(run: Path, paths: list[Path], least: int) -> None:
    """Format 3 had no index, but named each file for the number of hands before it."""
    count = 0
    for path in paths:
        if path.stem != f"{count:015d}":
            raise RunError(f"the hands before those of {path} are missing.")
        with reading(path) as content:
            count += len(pl.read_parquet(content))
    has_lost_all = not paths and (run / "hands").exists()
    if count < least or has_lost_all or any((run / "hands").glob("*.damaged")):
        raise RunError(f"some of the files in {run / 'hands'} are missing.")


# The defaults that format 3 did not save. These never change.
_NULL_KEYS = {
    "ring": ["max_matchups", "min_buy_in", "max_buy_in", "rebuys", "rake", "rake_cap"],
    "sit_and_go": ["entrants"],
}
# Where it holds these values, it does not say whether they were given.
_UNNOTED_DEFAULTS = {"hands": 100_000, "duplicate": True, "share_deals": True, "show_all": False}
_GAME_DEFAULTS = {
    "lowest_rank": "2", "two_and_three": False, "odd_chips_by_suit": False, "always_capped": False,
}  # fmt: skip
_FALLBACKS = {
    "limit": "no_limit", "max_raises": 3, "ante_by": "all", "heads_up_cap": False,
    "check_raise": True, "show_all": False, "acpc_rules": False, "bring_in_by": "low",
    "opener_ties": "seat", "flush_beats_full_house": False, "bonus_card": "up", "kickers": False,
    "specials": "duel", "small_bet": 2, "ante_with_blinds": 0, "ante_without_blinds": 1,
    "pass_penalty": 1, "stack_in_bets": 100, "min_buy_in_in_bets": 20, "small_blind_in_bets": 0.5,
    "big_bet_in_bets": 2, "spread_in_bets": 5, "bring_in_in_bets": 0.5, "swap_fee_in_bets": 1.0,
    "level_ante_in_bets": 0.25, "level_pass_penalty_in_bets": 0.5, "level_growth": 2,
    "last_level_hands": 1000, "max_matchups": 100, "estimator": "cards",
}  # fmt: skip


def upgraded_config(values: dict[str, Any]) -> dict[str, Any]:
    """A config file's keys, with those that its format left out. Raises InputError."""
    version = values.get("config_version")
    if isinstance(version, int) and version > CONFIG_VERSION:
        raise InputError(
            f"config_version is {version}, and this release reads up to {CONFIG_VERSION}. "
            "Upgrade poker-tournament."
        )
    is_format_3 = "defaulted" in values and version is None
    if not is_format_3:
        return values
    left_out = {"settings_as_typed": False, "free_first_hands": True, "fallbacks": _FALLBACKS}
    values = {**left_out, "share_deals": True, "report": True, "leaks": False, **values}
    if isinstance(values["defaulted"], dict):
        values["defaulted"] = _UNNOTED_DEFAULTS | values["defaulted"]
    if isinstance(format := values.get("format"), dict):
        off = _NULL_KEYS.get(str(format.get("name")), ["max_matchups"])
        values["format"] = format | {key: None for key in off if key not in format}
    if isinstance(values.get("clock"), dict):
        values["clock"] = {"outage_seconds": 300.0} | values["clock"]
    if isinstance(values.get("disqualify"), dict):
        values["disqualify"] = {"share": 0.1} | values["disqualify"]
    if "variant" in values:
        values["variant"] = _upgraded_game(values["variant"])
    return values


def _upgraded_game(game: Any) -> Any:
    """A definition or a mix. A config that was edited may only name its game."""
    if isinstance(game, dict) and isinstance(game.get("games"), list):
        return game | {"games": [_upgraded_game(each) for each in game["games"]]}
    return _GAME_DEFAULTS | game if isinstance(game, dict) and "phases" in game else game


def read_structure(run: Path) -> Structure:
    """The games that a run dealt. Raises InputError."""
    return saved_structure(upgraded_config(read_yaml(run / "config.yaml")))


def unsaved_defaults(configs: list[dict[str, Any]]) -> list[tuple[str, Any]]:
    """The defaults that the later configs hold, if one is of format 3, which saved fewer."""
    later = [config for config in configs if "config_version" in config]
    if len(later) == len(configs):
        return []
    return [item for config in later for item in config["defaulted"].items()]
