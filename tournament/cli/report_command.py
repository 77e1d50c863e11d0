"""tournament report"""

from argparse import Namespace
from pathlib import Path

from tournament.errors import InputError, RunError
from tournament.report import terminal
from tournament.report.page import write_report
from tournament.report.public_page import write_public_report
from tournament.store.manifest import read_manifest
from tournament.store.outcome import Outcome, resume_command
from tournament.store.results import REPORT, derive_summary


def _check_public_file(out: Path, folder: Path) -> None:
    """An earlier public report may be replaced, but nothing in this or another run's folder."""
    place = out.resolve()
    problem = None
    if out.suffix.lower() not in (".html", ".htm"):
        problem = "its name must end in .html"
    elif not place.parent.is_dir():
        problem = "its folder does not exist"
    elif place.is_dir():
        problem = "it is a folder"
    elif (place.name.lower() == REPORT and place.with_name("blocks").is_dir()) or (
        folder.resolve() in place.parents[1:]
    ):
        problem = "that place is for a run's own files"
    if problem:
        raise InputError(f"cannot write the public report to {out}: {problem}.")


def main(options: Namespace) -> int:
    folder = Path(options.folder).expanduser()
    manifest = read_manifest(folder)
    out = None if options.public is None else Path(options.public).expanduser()
    if out:
        _check_public_file(out, folder)
    outcome = Outcome(folder, folder, manifest, derive_summary(folder, manifest))
    if out:
        said = write_public_report(outcome, out.resolve())
        print(f"Wrote {out}. {said}")
        return 0
    print(terminal.results(outcome, resume_command(folder)))
    try:
        write_report(outcome)
    except OSError as error:
        raise RunError(f"cannot write {folder / REPORT}: {error.strerror}.") from None
    return 0
