"""How a run ended, or how it stands."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from tournament.stats.tables.standings import Summary
from tournament.store.exploit import exploit_of
from tournament.store.league import is_league, league_command
from tournament.store.manifest import Manifest
from tournament.store.sweep import is_sweep


@dataclass(frozen=True)
class Outcome:
    """A run's folder, manifest and results, which is all that a report needs."""

    folder: Path  # As the user gave it.
    place: Path  # Absolute, since a bot may change the working folder.
    manifest: Manifest
    summary: Summary

    @property
    def shortfall(self) -> str | None:
        """Why `fail_if_worse` should fail."""
        worse = self.summary.comparisons.filter(verdict="worse")["bot"].to_list()
        candidates = self.manifest.bots[: self.manifest.candidates]
        if out := [bot for bot in candidates if bot in self.summary.faults.disqualified]:
            return f"disqualified: {', '.join(out)}."
        contenders = self.summary.ranking.contenders
        worse, unmeasured = contenders(worse), contenders(self.summary.unmeasured)
        if worse:
            return f"worse than {self.manifest.baseline}: {', '.join(worse)}."
        if unmeasured:
            return (
                f"too few {self.manifest.counts} to set against {self.manifest.baseline}: "
                f"{', '.join(unmeasured)}."
            )
        return None


def afresh_command(folder: Path) -> str:
    """What runs a saved config whose bots have changed. Its old deals may be known by now."""
    return f"tournament run {shlex.quote(str(folder / 'config.yaml'))} seed=null"


def resume_command(folder: Path) -> str:
    if is_league(folder):
        return league_command(folder)
    if folder.name.isdigit() and is_sweep(folder.parent):
        folder = folder.parent  # That finishes this run, and those after it.
    return f"tournament resume {shlex.quote(str(exploit_of(folder) or folder))}"
