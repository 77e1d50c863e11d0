"""Two runs side by side. This runs no code from either."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy.special import ndtri

from tournament.bots.files.sources import sha256_of
from tournament.bots.kinds.registry import kind_of_entry
from tournament.config.schema import RunConfig
from tournament.errors import harmless
from tournament.execute.saved_run import Run
from tournament.records.run_info import RunInfo
from tournament.records.words import counted
from tournament.report.cells import columns, interval, signed
from tournament.stats.between_runs import BlockSeries, on_shared_deals
from tournament.stats.block_sums import block_sums_of
from tournament.stats.rates import ALPHA, verdicts
from tournament.store.manifest import read_manifest
from tournament.store.migrate import unsaved_defaults, upgraded_config
from tournament.store.results import read_faults
from tournament.store.settled import whole_ledger

Rated = dict[str, dict[str, Any]]  # Rows of the standings, by bot.

_IGNORED = ("cluster", "defaulted", "isolated", "leaks", "own_generators", "report", "revisions")
_LONGEST_VALUE = 60
_DEAL_KEYS = ("seed", "seats", "duplicate")


def _flat(prefix: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flat(f"{prefix}.{key}", item)
    elif value is not None:
        yield prefix, value if isinstance(value, str) else json.dumps(value, default=str)


def _settings(run: Run, other: Run) -> dict[str, str]:
    """The run's config by dotted key. A game or a bot that the other run lacks is only named."""
    found: dict[str, str] = {}
    config = dict(upgraded_config(run.config))
    config.pop("settings_as_typed", None)  # The settings themselves show what it changes.
    if not read_manifest(run.path).format.players_sit_out:
        config.pop("free_first_hands", None)
    for key, value in config.items():
        theirs = other.config.get(key) or {}
        if key == "variant" and value["name"] != theirs["name"]:
            found[key] = value["name"]
        elif key in ("bots", "field"):
            for name, entry in value.items():
                whole = entry | _checksums(run, entry) if name in theirs else "entered"
                found |= _flat(f"{key}.{name}", whole)
        elif key not in _IGNORED:
            found |= _flat(key, value)
    shared = run.config.get("revisions", {}).keys() & other.config.get("revisions", {}).keys()
    return found | {f"revisions.{name}": str(run.config["revisions"][name]) for name in shared}


def _checksums(run: Run, entry: dict[str, Any]) -> dict[str, str]:
    kind = kind_of_entry(entry)
    home, names = kind.saved_files(entry) if kind else ("", [])
    paths = {name: run.path / home / name for name in names}
    return {
        f"files: {name}": f"sha256 {sha256_of(path)[:12]}"
        for name, path in paths.items()
        if path.is_file() and not path.is_symlink()
    }


def _config_lines(first: Run, second: Run) -> list[str]:
    old, new = _settings(first, second), _settings(second, first)
    # A key that only a later release writes is no difference, while it has its default.
    usual = dict(_flat("", asdict(RunConfig())))
    for key, value in unsaved_defaults([first.config, second.config]):
        usual |= _flat(f".{key}", value)
    rows = [["key", "A", "B"]]
    for key in old | new:
        values = [side.get(key, usual.get(f".{key}", "-")) for side in (old, new)]
        if values[0] != values[1]:
            rows.append([key, *(harmless(value[:_LONGEST_VALUE]) for value in values)])
    if len(rows) == 1:
        return ["The configs are the same."]
    return ["The configs differ:", *columns(rows, "<<<")]


def _rated(run: Run) -> Rated:
    rows = run.standings.iter_rows(named=True)
    return {row["bot"]: row for row in rows if row["hands"] and not row.get("disqualified")}


def _series(run: Run, bots: list[str]) -> BlockSeries:
    manifest = read_manifest(run.path)
    out = read_faults(run.path, manifest).disqualified
    rows = (batch.rows for batch in whole_ledger(run.path))
    found = block_sums_of(rows, manifest, out, manifest.status == "complete")
    return BlockSeries(filter(None, map(manifest.ranking.rated_part, found)), manifest, bots)


def _pairs(old: Rated, new: Rated) -> list[tuple[str, str]]:
    pairs = [(bot, bot) for bot in new if bot in old]
    if len(old) == len(new) == len(pairs) + 1:  # One bot has taken another's place.
        pairs.insert(0, ((old.keys() - new).pop(), (new.keys() - old).pop()))
    return pairs


def comparable_bots(first: Run, second: Run) -> list[tuple[str, str]]:
    """Each bot of the first run whose rate can be set against one of the second, with that one."""
    is_same_unit = first.manifest["unit"] == second.manifest["unit"]
    return _pairs(_rated(first), _rated(second)) if is_same_unit else []


def differences(
    first: Run, second: Run, pairs: list[tuple[str, str]], in_all: int
) -> Iterator[dict[str, Any]]:
    """Each pair's difference: on shared deals if it can be, and else with independent errors.

    The verdicts allow for there being `in_all` of them.
    """
    old, new = _rated(first), _rated(second)
    both = read_manifest(first.path), read_manifest(second.path)
    gaps = np.array([new[b]["rate"] - old[a]["rate"] for a, b in pairs])
    halves = np.array(
        [math.hypot(*(row["ci_high"] - row["rate"] for row in (old[a], new[b]))) for a, b in pairs]
    )
    wide = halves * ndtri(1 - ALPHA / 2 / in_all) / ndtri(1 - ALPHA / 2)
    trials = np.zeros(len(pairs), int)  # How many of each pair's are on shared deals.
    if _share_deals(first, second):
        series = _series(first, [a for a, _ in pairs]), _series(second, [b for _, b in pairs])
        if all(each.is_whole for each in series):
            leads = on_shared_deals(*series)
            is_watched = any(info.is_watched for info in both)
            trials = np.where(leads.has_blocks_enough, leads.trials, 0).astype(int)
            gaps = np.where(trials, 100 * leads.mean, gaps)
            halves = np.where(trials, 100 * leads.half_width(is_watched), halves)
            wide = np.where(trials, 100 * leads.half_width(is_watched, in_all), wide)
    said = verdicts(gaps, wide, both[1].margin)
    for gap, half, verdict, shared in zip(gaps, halves, said, trials, strict=True):
        bounds = {"ci_low": gap - half, "ci_high": gap + half}
        yield {"gap": gap, "verdict": verdict, "trials": shared} | bounds


def _share_deals(first: Run, second: Run) -> bool:
    """Whether both runs dealt the same cards and, in events, drew the same seats."""
    both = (read_manifest(run.path) for run in (first, second))
    draws = {
        (info.shares_deals, (info.entrants, info.match_size) if info.format.has_events else None)
        for info in both
    }
    return len(draws) == 1 and all(first.config.get(k) == second.config.get(k) for k in _DEAL_KEYS)


def _differ_only_in_luck(first: Run, second: Run) -> bool:
    both = [read_manifest(run.path) for run in (first, second)]
    adjustments = {(info.luck, info.luck and info.is_fitted) for info in both}
    return first.digest == second.digest and len(adjustments) > 1


def _adjustment_lines(
    old: Rated, new: Rated, pairs: list[tuple[str, str]], info: RunInfo
) -> list[str]:
    """Two estimates from the same play, between which no verdict is due."""
    rows = [["bot", "A", "95% interval", "B", "95% interval"]]
    for a, b in pairs:
        rows.append([a if a == b else f"{a} -> {b}"])
        for row in old[a], new[b]:
            rows[-1] += [signed(row["rate"]), interval(row, info.counts)]
    note = "The rates differ only in how much luck is taken out."
    return [f"Rates in {info.rate_unit}:", *columns(rows, "<>>>>"), note]


def _result_lines(first: Run, second: Run) -> list[str]:
    old, new = _rated(first), _rated(second)
    info, unit, pairs = read_manifest(first.path), second.manifest["unit"], _pairs(old, new)
    if not pairs:
        return ["No bot has a rate in both runs."]
    if info.unit != unit:
        return [f"The rates cannot be compared: A's are in {info.unit}, B's in {unit}."]
    if _differ_only_in_luck(first, second):
        return _adjustment_lines(old, new, pairs, info)
    rows = [["bot", "A", "B", "B - A", "95% interval", "verdict", "paired over"]]
    notes, is_paired = [], False
    for (a, b), found in zip(pairs, differences(first, second, pairs, len(pairs)), strict=True):
        name = a if a == b else f"{a} -> {b}"
        rates = map(signed, (old[a]["rate"], new[b]["rate"], found["gap"]))
        shared = counted(found["trials"], info.counts[:-1]) if found["trials"] else "not paired"
        rows.append([name, *rates, interval(found, info.counts), found["verdict"], shared])
        is_paired |= bool(found["trials"])
        if found["trials"] and math.isinf(found["ci_low"]):
            notes = [
                "Too few hands: on the deals that they share, the runs came out alike or nearly."
            ]
    if is_paired and (info.is_fitted or read_manifest(second.path).is_fitted):
        notes.append(
            "B - A is estimated deal by deal, so under luck=fitted it may differ from the gap "
            "between the columns."
        )
    if not _share_deals(first, second):
        notes.append(
            "Runs with the same seed, seats, duplicate and share_deals have the same deals, and "
            "are paired."
        )
    for side, rated, index in ("A", old, 0), ("B", new, 1):
        if alone := [bot for bot in rated if bot not in [pair[index] for pair in pairs]]:
            notes.append(f"Only in {side}: {', '.join(alone)}.")
    return [f"Rates in {info.rate_unit}:", *columns(rows, "<>>>><>"), *notes]


def comparison(first: Run, second: Run) -> str:
    is_repeat = first.digest == second.digest and _rated(first) == _rated(second)
    sections = [_config_lines(first, second), [] if is_repeat else _result_lines(first, second)]
    if first.digest == second.digest:
        sections.append(["The digests are the same: every hand was played alike."])
    return "\n\n".join("\n".join(lines) for lines in sections if lines)
