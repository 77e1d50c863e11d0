"""tournament league"""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tournament.cli.playing import TerminalSession, check_not_worse
from tournament.cluster.pools import Pools
from tournament.config.overrides import parse_arguments
from tournament.errors import InputError, harmless
from tournament.league.updates import prepared
from tournament.records.words import counted
from tournament.report.progress import Console
from tournament.store.league import league_command


class _LeagueSession(TerminalSession):
    """A session of the command line that makes or updates a league."""

    def update(self, folder: Path, file: Path | None, overrides: Mapping[str, Any]) -> None:
        with prepared(folder, file, overrides, self._pools) as update:
            plan = update.plan
            with Console() as console:
                console.shows_progress = plan.config.progress
                self._announce(plan, console)
                for change in update.changes():
                    self.say(harmless(change))
                outcome = update.play(self._pools, console)
            added, whole = outcome.manifest.hands_added or 0, outcome.manifest.hands_played
            self.say(f"Played {counted(added, 'new hand')}, and kept {whole - added:,}.")
            self._conclude(plan, outcome, league_command(folder))
        check_not_worse(plan, outcome)


def main(options: Namespace) -> int:
    folder = Path(options.folder).expanduser()
    if not folder.is_dir() and ("=" in folder.name or folder.suffix.lower() in (".yaml", ".yml")):
        raise InputError(f"give the league's folder first: tournament league DIR {options.folder}")
    arguments = parse_arguments(options.words)
    with Pools() as pools:
        _LeagueSession(pools).update(folder, arguments.file, arguments.single())
    return 0
