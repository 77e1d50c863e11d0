"""A later release may change any default, and a saved config still gives the same run."""

from dataclasses import asdict, fields, replace

import pytest
from support import ROOT, write

from tournament import load, run
from tournament.config import shipped
from tournament.config.hydra_api import compose_groups
from tournament.config.schema import SECTIONS, Fallbacks, RunConfig
from tournament.formats import events, ring, section, stacks
from tournament.games import definitions, structure
from tournament.planning import merge
from tournament.planning.plan import make_plan

FALLBACKS = {
    "limit": "pot", "max_raises": 1, "ante_by": "big_blind", "heads_up_cap": True,
    "check_raise": False, "show_all": True, "acpc_rules": True, "bring_in_by": "high",
    "opener_ties": "suit", "flush_beats_full_house": True, "bonus_card": "down", "kickers": True,
    "specials": "always", "small_bet": 8, "ante_with_blinds": 1, "ante_without_blinds": 3,
    "pass_penalty": 2, "stack_in_bets": 30, "min_buy_in_in_bets": 10, "small_blind_in_bets": 1.0,
    "big_bet_in_bets": 3, "spread_in_bets": 2, "bring_in_in_bets": 1.0, "swap_fee_in_bets": 3.0,
    "level_ante_in_bets": 1.0, "level_pass_penalty_in_bets": 1.0, "level_growth": 3,
    "last_level_hands": 7, "max_matchups": 4, "estimator": "one that is yet to come",
}  # fmt: skip
KEYS = {
    "ante_by": "big_blind", "heads_up_cap": True, "check_raise": False, "show_all": True,
    "hands": 7, "duplicate": False, "record": "none", "on_fault": "raise", "isolate": True,
    "on_timeout": "all_in_protection", "on_bad_entry": "skip", "batch_size": 1, "max_log": 1,
    "fail_if_worse": True, "settings_as_typed": False, "free_first_hands": True,
    "share_deals": False, "report": False, "progress": False,
}  # fmt: skip
SECTION_KEYS = {
    "clock": {"seconds": 1.0, "load_seconds": 1.0, "bank": 1.0, "outage_seconds": 1.0},
    "disqualify": {"share": 0.5, "faults": 1, "timeouts": 1, "crashes": 1},
    "stop": {"precision": 1e6, "decided": True, "margin": 1.0},
}
FORMAT_KEYS = {
    "max_matchups": 1, "min_buy_in": 1, "max_buy_in": 10**6, "rebuys": 0, "rake": 0.1,
    "rake_cap": 1, "no_flop_no_drop": True, "sit_out": 0.3, "leave": 0.3, "away": 2, "post": 1,
    "events": 1, "entrants": 2, "level_hands": 1, "schedule": [[7, 9]], "payouts": {"shares": [1]},
}  # fmt: skip
GAME_KEYS = {
    "rankings": ["ace_to_five"], "lowest_rank": "6", "two_and_three": True,
    "odd_chips_by_suit": True, "always_capped": True,
}  # fmt: skip

PLAIN_GAME = {"name": "plain", "phases": ["blinds", {"deal_down": 5}, {"bet": "big"}, "showdown"]}
# Each option of the table is one game's own, so that no key can hold the others' defaults.
OWN_GAME = {
    "game": "stud5", "limit": "fixed", "max_raises": 5, "ante": 2, "big_bet": 100, "bring_in": 2,
    "bring_in_by": "low", "opener_ties": "seat", "bonus_card": "up", "kickers": False,
    "swap_fee": 1, "pass_penalty": 1, "acpc_rules": False, "flush_beats_full_house": False,
    "check_raise": False, "heads_up_cap": True, "show_all": True,
}  # fmt: skip
MIX = [PLAIN_GAME, {"game": "holdem", "limit": "spread"}, "stud7", "chameleon", OWN_GAME]
EVENT = {"format.events": 2, "format.schedule": [[10, 20]], "format.level_hands": 2}
RUNS = {
    "no keys": {"hands": 8, "luck": True},
    "chinese": {"variant": "chinese", "hands": 8},
    "mix": {"variant": [*MIX, "rollover"], "hands": 100},
    "ring": {"format": "ring", "hands": 30},
    "gauntlet": {"format": "gauntlet", "seats": 3, "hands": 6},
    "sit and go": {"format": "sit_and_go", "variant": [*MIX, "rollover"], **EVENT},
    "multi table": {"format": "multi_table", "variant": "razz", "format.entrants": 9, **EVENT},
}
BOTS = {"bots": ["random", "tight", "raiser"]}


@pytest.fixture
def change_defaults(monkeypatch):
    def composed(**choices):
        base = compose_groups(**choices)
        sections = {
            name: replace(getattr(base, name), **SECTION_KEYS[name]) for name in SECTION_KEYS
        }
        most = base.max_raises and FALLBACKS["max_raises"]
        return replace(base, **KEYS, **sections, max_raises=most, fallbacks=Fallbacks())

    def format_defaults(name):
        return {key: FORMAT_KEYS[key] for key in FORMAT_KEYS if section.FORMATS[name].takes(key)}

    def file_content(path, read=shipped._read_once):
        content = read(path)
        if path.parent.name == "bots":
            return {key: 1 if key != "builtin" else value for key, value in content.items()}
        return content

    def change():
        defaults = tuple(FALLBACKS[key.name] for key in fields(Fallbacks))
        monkeypatch.setattr(Fallbacks.__init__, "__defaults__", defaults)
        monkeypatch.setattr(merge, "compose_groups", composed)
        monkeypatch.setattr(section, "_defaults", format_defaults)
        monkeypatch.setattr(shipped, "_read_once", file_content)
        monkeypatch.setattr(merge, "DEFAULT_VARIANT", PLAIN_GAME | definitions._DEFAULTS)
        monkeypatch.setattr(definitions, "_DEFAULTS", GAME_KEYS)
        monkeypatch.setattr(merge, "DEFAULT_FIELD", ["folder"])
        monkeypatch.setattr(structure, "GAME_HANDS", 1)
        for way in (stacks.Stacks, ring.RingStacks, events.EventStacks):
            monkeypatch.setattr(way, "usual_seats", 2)
            monkeypatch.setattr(way, "usual_match_length", 3)
        for module in (stacks, events):
            monkeypatch.setattr(module, "default_max_block", lambda *_: 1)

    return change


def terms_of(plan):
    """All that decides play, even at levels and in cases that a short run does not reach."""
    job, games = plan.job, plan.job.structure.games
    rules = [
        {size: (game.variant, game.stakes) for size, game in by_size.items()}
        for level in games
        for by_size in level
    ]
    limits = job.clock, job.disqualify, job.info.precision
    return (
        rules,
        replace(job.structure, games=()),
        job.stacks.rules,
        job.pairing,
        job.dealing,
        limits,
    )


def test_these_tests_change_every_default():
    usual = compose_groups()
    plain = {key.name for key in fields(RunConfig) if key.metadata and key.default is not None}
    assert KEYS.keys() == plain - {"config_version", "fallbacks"}
    assert SECTION_KEYS.keys() == SECTIONS.keys() - {"cluster"}
    assert FORMAT_KEYS.keys() == section.format_keys().keys()
    pairs = [
        ({key: getattr(usual, key) for key in KEYS}, KEYS),
        (asdict(usual.fallbacks), FALLBACKS),
        (definitions._DEFAULTS, GAME_KEYS),
        *((asdict(getattr(usual, name)), keys) for name, keys in SECTION_KEYS.items()),
    ]
    for old, new in pairs:
        assert [key for key in old if old[key] == new[key]] == []


@pytest.mark.mostly_slow(4)
@pytest.mark.parametrize("name", RUNS)
def test_a_saved_config_gives_the_same_run(play, tmp_path, change_defaults, name):
    first = play(BOTS | RUNS[name])
    file = first.path / "config.yaml"
    terms = terms_of(make_plan(file, {}))
    assert terms == terms_of(make_plan(None, BOTS | RUNS[name] | {"seed": 1}))
    change_defaults()
    assert terms_of(make_plan(file, {})) == terms
    again = run(file, out=tmp_path / "again")
    assert (again.digest, again.config) == (first.digest, first.config)


@pytest.mark.parametrize("name", ["format_3_ring", "format_3_events"])
def test_a_config_of_format_3_gives_the_same_run(cli, change_defaults, name):
    stored = ROOT / "tests/stored_runs" / name
    terms = terms_of(make_plan(stored / "config.yaml", {}))
    change_defaults()
    assert terms_of(make_plan(stored / "config.yaml", {})) == terms
    assert cli("run", stored / "config.yaml", "out=again")[0] == 0
    assert load("again").digest == load(stored).digest


def test_format_3_gets_the_amounts_of_its_manual(tmp_path, change_defaults):
    games = [shipped.read_shipped(shipped.shipped("variant")[n]) for n in ("razz", "chameleon")]
    file = write(
        tmp_path / "config.yaml",
        f"{{variant: {{games: {games}}}, limit: fixed, small_bet: 10, seats: 6, stack: 1000, "
        "ante_by: all, isolate: false, fail_if_worse: false, stop: {decided: false}, "
        "format: {name: ring}, bots: [caller, raiser], defaulted: {}}",
    )
    change_defaults()
    config = make_plan(file, {}).config
    assert (config.big_bet, config.bring_in, config.swap_fee, config.ante) == (20, 5, 10, 1)
    keys = [config.format[key] for key in ("min_buy_in", "max_buy_in", "max_matchups", "rake")]
    assert keys == [200, 1000, 100, None]


def test_the_limits_files_agree_with_the_fallback():
    for limit in ("fixed", "spread"):
        assert compose_groups(limit=limit).max_raises == Fallbacks().max_raises == 3
