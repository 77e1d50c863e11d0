"""tournament report"""

from argparse import Namespace
from pathlib import Path

from tournament.errors import RunError
from tournament.report import terminal
from tournament.report.page import write_report
from tournament.store.manifest import read_manifest
from tournament.store.outcome import Outcome, resume_command
from tournament.store.results import REPORT, derive_summary


def main(options: Namespace) -> int:
    folder = Path(options.folder).expanduser()
    manifest = read_manifest(folder)
    outcome = Outcome(folder, folder, manifest, derive_summary(folder, manifest))
    print(terminal.results(outcome, resume_command(folder)))
    try:
        write_report(outcome)
    except OSError as error:
        raise RunError(f"cannot write {folder / REPORT}: {error.strerror}.") from None
    return 0
