"""tournament report"""

from argparse import Namespace
from pathlib import Path

from tournament.config.yaml_file import read_yaml
from tournament.execute.conduct import Outcome, resume_command
from tournament.report import terminal
from tournament.store.manifest import read_manifest
from tournament.store.results import derive_summary


def main(options: Namespace) -> int:
    folder = Path(options.folder).expanduser()
    manifest = read_manifest(folder)
    outcome = Outcome(folder, manifest, derive_summary(folder, manifest))
    seats = read_yaml(folder / "config.yaml").get("seats", 2)
    print(terminal.results(outcome, seats, resume_command(folder)))
    return 0
