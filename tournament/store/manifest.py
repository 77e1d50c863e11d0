"""manifest.json: what a run is, and how far it got."""

import json
import platform
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tournament.errors import InputError
from tournament.formats.registry import FORMATS, format_of
from tournament.records.activity import BotTime, Times
from tournament.records.run_info import Rulings, RunInfo
from tournament.stats import stopping
from tournament.stats.rankings import Ranking
from tournament.store import migrate
from tournament.store.exploit import MEASURED, is_exploit
from tournament.store.files import SEAL, read_sealed, write_sealed
from tournament.store.solve import is_solve


class LostManifest(InputError):
    """A folder's manifest.json is missing or damaged. `resume` can write a new one."""


@cache  # Reading them would be a sixth of a short run's time.
def _versions() -> dict[str, str]:
    packages = ("poker-tournament", "ray", "hydra-core", "polars", "numpy", "scipy")
    return {"python": platform.python_version()} | {name: version(name) for name in packages}


@dataclass(frozen=True, kw_only=True)
class EarlierRulings:
    """Where another revision of the stopping rules left a run. The ledger shows the rest."""

    hands: int  # That had been played.
    is_complete: bool
    is_over: bool  # Every matchup had stopped, so a longer run would play no more.
    winner: str | None
    confirmed_from: int | None
    cut: int
    rows: int | None = None  # Of the ledger, that were ruled so. None for all that it has.


@dataclass(kw_only=True)
class Manifest(RunInfo):
    """What a run was asked to play, with what has come of it so far."""

    rulings: Rulings = field(default_factory=Rulings)
    format_version: int = migrate.FORMAT_VERSION
    status: str = "running"  # Then complete, interrupted or failed.
    started: str | None = None  # In ISO 8601 and UTC. Format 3 did not say.
    digest: str | None = None
    hands_played: int = 0
    hands_added: int | None = None  # In a league, those of them that the last update played.
    decisions: int = 0
    play_seconds: float = 0.0
    decision_times: Times = field(default_factory=dict)
    stopping_revision: int = stopping.REVISION  # Of the rows past any `earlier_rulings`.
    earlier_rulings: EarlierRulings | None = None
    table_checksums: dict[str, str] = field(default_factory=dict)  # By the table's name.
    versions: dict[str, str] = field(default_factory=lambda: dict(_versions()))

    @property
    def ranking(self) -> Ranking:
        return format_of(self).ranking(self, self.rulings)

    def content(self) -> dict[str, Any]:
        """As manifest.json has it."""
        content: dict[str, Any] = {"format_version": self.format_version} | asdict(self)
        content["format"], content["match_hands"] = self.format.name, content.pop("match_size")
        content |= content.pop("rulings")
        if self.hands_added is None:
            del content["hands_added"]
        return content

    def write(self, run: Path) -> None:
        write_sealed(run / "manifest.json", self.content())


def _from_content(content: dict[str, Any]) -> Manifest:
    rulings = Rulings(**{key.name: content[key.name] for key in fields(Rulings)})
    values = {key.name: content[key.name] for key in fields(Manifest) if key.name in content}
    values |= {"status": content["status"], "match_size": content["match_hands"]}
    values |= {"format": FORMATS[content["format"]].facts, "rulings": rulings}
    times = dict(content.get("decision_times", {}))
    values["decision_times"] = {bot: BotTime.from_saved(time) for bot, time in times.items()}
    return Manifest(**values)


def _with_earlier_rulings(saved: Manifest, content: dict[str, Any]) -> Manifest:
    earlier = None
    if content.get("stopping_revision") == stopping.REVISION:
        if content.get("earlier_rulings") is not None:
            earlier = EarlierRulings(**content["earlier_rulings"])
    elif saved.is_watched:
        earlier = EarlierRulings(
            hands=saved.hands_played,
            is_complete=saved.status == "complete",
            is_over=saved.status == "complete" and not saved.rulings.unanswered,
            winner=saved.rulings.winner,
            confirmed_from=saved.rulings.confirmed_from,
            cut=saved.rulings.cut,
        )
    return replace(saved, stopping_revision=stopping.REVISION, earlier_rulings=earlier)


def _why_no_manifest(run: Path) -> str:
    if (run / "0/manifest.json").exists():
        return f"{run} holds a multirun. Name one of its runs: {run / '0'}"
    if is_exploit(run):
        return f"{run} holds an exploit. Name one of its runs: {run / MEASURED}"
    if is_solve(run):
        return f"{run} holds a solve, which is a bot and has no hands. Play it with bots=[{run}]."
    if run.name == "config.yaml" and run.with_name("manifest.json").exists():
        return f"give the run's folder, and not its config: {run.parent}"
    cause = "it has no manifest.json" if run.exists() else "it does not exist"
    return f"{run} is not a run's folder: {cause}."


def read_manifest(run: Path) -> Manifest:
    path = run / "manifest.json"
    try:
        content = json.loads(path.read_bytes())
        migrate.check_version(run, content["format_version"])
        content = migrate.upgraded_manifest(run, content)
        return _with_earlier_rulings(_from_content(content), content)
    except InputError:
        raise
    except (FileNotFoundError, NotADirectoryError):
        raise LostManifest(_why_no_manifest(run)) from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise LostManifest(f"{path} is damaged: it is not a run's manifest.") from None


def is_intact(run: Path, manifest: Manifest) -> bool:
    """Whether the saved manifest is as it was written, as far as its format can tell."""
    path = run / "manifest.json"
    if read_sealed(path) is not None:
        return True
    is_unsealed = SEAL not in json.loads(path.read_bytes())
    return is_unsealed and not migrate.seals_outputs(manifest.format_version)
