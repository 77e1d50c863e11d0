"""The config's keys, with their checks. Hydra composes the shipped configs into these classes.

The keys under `format`, `bots` and `variant` are checked in formats/, bots/ and games/. Give a new
key its line in configs/keys.yaml.
"""

from dataclasses import dataclass, field, fields
from typing import Any

from engine_ext.bindings.spec import LIMITS, MAX_SEATS
from engine_ext.estimators.registry import DEFAULT_ESTIMATOR, ESTIMATORS
from engine_ext.runners.row_layout import FITTED
from tournament.config import checks
from tournament.config.checks import Check, flag, list_of, number, one_of, one_or_list, whole

CONFIG_VERSION = 4  # The format of the runs that save such a config.

MAX_STAKE = 10**12
MAX_HANDS = 10**12
MAX_SECONDS = 1e6
MAX_BOTS = 500
MAX_ENTRANTS = 50_000
MAX_LEVELS = 200

_chips = whole(0, MAX_STAKE)
_bet = whole(1, MAX_STAKE)


def _key(check: Check, default: Any = None) -> Any:
    return field(default=default, metadata={"check": check})


def checks_of(schema: type) -> dict[str, Check]:
    """The check of each key that holds a single value."""
    return {key.name: key.metadata["check"] for key in fields(schema) if key.metadata}


def _limit(key: str, value: Any) -> str:
    # YAML reads `no` as false.
    is_no = value is False or str(value).lower() in ("no", "nolimit")
    return "no_limit" if is_no else one_of(LIMITS)(key, value)


def _luck(key: str, value: Any) -> bool | str | None:
    name = str(value).lower()
    if name in checks.FLAG_WORDS:
        return flag(key, value)
    name = one_of(["auto", "true", "false", FITTED, *ESTIMATORS])(key, value)
    return None if name == "auto" else name


@dataclass(frozen=True)
class ClusterConfig:
    """Where the workers run, and how many there are."""

    name: str = _key(checks.text, "local")
    workers: int | None = _key(whole(1, 100_000))
    address: str | None = _key(checks.label)
    memory: int | None = _key(checks.size)


@dataclass(frozen=True)
class ClockConfig:
    """The limits on a bot's time."""

    seconds: float = _key(number(0.001, MAX_SECONDS), 10.0)
    load_seconds: float = _key(number(0.001, MAX_SECONDS), 600.0)
    bank: float | None = _key(number(0.001, MAX_SECONDS))
    outage_seconds: float = _key(number(0, MAX_SECONDS), 300.0)


@dataclass(frozen=True)
class DisqualifyConfig:
    """When a bot is out: past `share` faults a hand, or past a count where one is given."""

    share: float = _key(number(0, 1000), 0.1)
    faults: int | None = _key(whole(0, 10**15))
    timeouts: int | None = _key(whole(0, 100_000))
    crashes: int | None = _key(whole(0, 1000))


@dataclass(frozen=True)
class StopConfig:
    """When a matchup may end early. Both amounts are rates, per 100 hands."""

    precision: float | None = _key(number(1e-6, 1e9))
    decided: bool = _key(flag, False)
    margin: float = _key(number(0, 1e9), 0.0)


@dataclass(frozen=True)
class TableConfig:
    """The keys that shape one hand. None stands for a default that depends on other keys."""

    limit: str | None = _key(_limit)
    seats: int | None = _key(whole(2, MAX_SEATS))
    stack: Any = _key(one_or_list(_bet, 2, MAX_SEATS))
    blinds: Any = _key(one_or_list(_chips, 2, MAX_SEATS))
    ante: int | None = _key(_chips)
    ante_by: str = _key(one_of(["all", "big_blind"]), "all")
    small_bet: int | None = _key(_bet)
    big_bet: int | None = _key(_bet)
    spread: list[int] | None = _key(list_of(_bet, 2, 2))
    max_raises: int | None = _key(whole(0, 1000))
    heads_up_cap: bool = _key(flag, False)
    check_raise: bool = _key(flag, True)
    show_all: bool = _key(flag, False)
    acpc_rules: bool | None = _key(flag)
    # Each of these belongs to a few games, and the others pay it no heed.
    bring_in: int | None = _key(_bet)
    bring_in_by: str | None = _key(one_of(["low", "high"]))
    opener_ties: str | None = _key(one_of(["seat", "suit"]))
    flush_beats_full_house: bool | None = _key(flag)
    bonus_card: str | None = _key(one_of(["up", "down"]))
    swap_fee: int | None = _key(_chips)
    pass_penalty: int | None = _key(_chips)
    kickers: bool | None = _key(flag)
    specials: str | None = _key(one_of(["duel", "always"]))


def _as_in_table(name: str, default: Any) -> Any:
    return _key(checks_of(TableConfig)[name], default)


@dataclass(frozen=True)
class Fallbacks:
    """What stands in for a key that has no value, in each game of a mix and at each level.

    One key cannot hold such values. So a saved config holds these, and any of them may change.
    """

    limit: str = _as_in_table("limit", "no_limit")
    max_raises: int = _as_in_table("max_raises", 3)
    ante_by: str = _as_in_table("ante_by", TableConfig.ante_by)
    heads_up_cap: bool = _key(flag, TableConfig.heads_up_cap)
    check_raise: bool = _key(flag, TableConfig.check_raise)
    show_all: bool = _key(flag, TableConfig.show_all)
    acpc_rules: bool = _key(flag, False)
    bring_in_by: str = _as_in_table("bring_in_by", "low")
    opener_ties: str = _as_in_table("opener_ties", "seat")
    flush_beats_full_house: bool = _key(flag, False)
    bonus_card: str = _as_in_table("bonus_card", "up")
    kickers: bool = _key(flag, False)
    specials: str = _as_in_table("specials", "duel")
    small_bet: int = _key(_bet, 2)
    ante_with_blinds: int = _key(_chips, 0)
    ante_without_blinds: int = _key(_chips, 1)
    pass_penalty: int = _key(_chips, 1)
    # These are counted in small bets, and the chips that they come to are rounded down.
    stack_in_bets: int = _key(whole(1, 10**6), 100)
    min_buy_in_in_bets: int = _key(whole(1, 10**6), 20)
    small_blind_in_bets: float = _key(number(0, 1), 0.5)
    big_bet_in_bets: int = _key(whole(1, 10), 2)
    spread_in_bets: int = _key(whole(1, 10), 5)
    bring_in_in_bets: float = _key(number(0, 1), 0.5)
    swap_fee_in_bets: float = _key(number(0, 10), 1.0)
    level_ante_in_bets: float = _key(number(0, 1), 0.25)  # The least, in a game that needs antes.
    level_pass_penalty_in_bets: float = _key(number(0, 1), 0.5)
    level_growth: int = _key(whole(2, 10), 2)  # From each level to the next, past the schedule.
    # Everyone is all in at the last level. Only a game whose pots are all split lasts so long.
    last_level_hands: int = _key(whole(1, 10**6), 1000)
    max_matchups: int = _key(whole(1, 10**5), 100)  # Or as many as there are bots.
    estimator: str = _key(lambda key, name: one_of(ESTIMATORS)(key, name), DEFAULT_ESTIMATOR)


def _fallbacks(key: str, value: Any) -> Fallbacks:
    return Fallbacks(**checks.record(key, value, checks_of(Fallbacks)))


@dataclass(frozen=True)
class RunConfig(TableConfig):
    """All that a run is asked to do."""

    hands: int = _key(whole(1, MAX_HANDS), 1)
    seed: int | None = _key(whole(0, 2**64 - 1))
    duplicate: bool = _key(flag, True)
    share_deals: bool = _key(flag, True)
    match_length: int | None = _key(whole(1, 10**9))
    game_hands: int | None = _key(whole(1, 10**6))
    max_block: int | None = _key(whole(1, 2**20))
    luck: Any = _key(_luck)  # True, false, fitted, an estimator's name, or None for auto.
    leaks: bool | None = _key(flag)
    record: str = _key(one_of(["none", "sample", "moves", "all"]), "sample")
    on_fault: str = _key(one_of(["check_fold", "raise"]), "check_fold")
    on_timeout: str = _key(one_of(["check_fold", "all_in_protection"]), "check_fold")
    on_bad_entry: str = _key(one_of(["refuse", "skip"]), "refuse")
    isolate: bool = _key(flag, False)
    batch_size: int = _key(whole(1, 4096), 512)
    max_log: int = _key(checks.size, 100_000)
    baseline: str | None = _key(checks.label)
    fail_if_worse: bool = _key(flag, False)
    out: str | None = _key(checks.text)
    report: bool = _key(flag, True)
    progress: bool = _key(flag, True)
    settings_as_typed: bool = _key(flag, True)
    free_first_hands: bool = _key(flag, False)
    config_version: int = _key(whole(CONFIG_VERSION, CONFIG_VERSION), CONFIG_VERSION)
    revisions: dict[str, int] | None = _key(checks.mapping_of(whole(1, 10**6)))
    isolated: dict[str, str] | None = _key(checks.mapping_of(checks.text))
    not_entered: dict[str, str] | None = _key(checks.mapping_of(checks.text))
    own_generators: bool | None = _key(flag)
    defaulted: dict[str, Any] | None = _key(checks.mapping)
    fallbacks: Fallbacks = _key(_fallbacks, Fallbacks())
    format: dict[str, Any] = field(default_factory=dict)
    cluster: ClusterConfig = field(default_factory=ClusterConfig)
    clock: ClockConfig = field(default_factory=ClockConfig)
    disqualify: DisqualifyConfig = field(default_factory=DisqualifyConfig)
    stop: StopConfig = field(default_factory=StopConfig)
    bots: dict[str, Any] = field(default_factory=dict)
    variant: dict[str, Any] = field(default_factory=dict)
    field: dict[str, Any] | None = None


SECTIONS: dict[str, type] = {
    "cluster": ClusterConfig,
    "clock": ClockConfig,
    "disqualify": DisqualifyConfig,
    "stop": StopConfig,
}


# The keys whose defaults follow from the game and the stakes, and those that follow from the bots.
TABLE_DEFAULTS = [key.name for key in fields(TableConfig) if key.default is None]
MATCH_DEFAULTS = ["match_length", "max_block", "luck", "leaks"]
# The keys whose defaults are different in a run with a waiting bot.
WAITING_DEFAULTS = [
    *["hands", "format.events", "duplicate", "share_deals"],
    *["match_length", "max_block", "game_hands"],
]
