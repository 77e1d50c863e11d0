"""report.html ends with a checksum of itself and of the digest of the run that it shows."""

import hashlib
from pathlib import Path

from tournament.errors import RunError
from tournament.store import migrate
from tournament.store.files import write_whole
from tournament.store.manifest import Manifest
from tournament.store.results import REPORT

_OPENING = b"\n<!-- checksum "


def _seal(page: bytes, manifest: Manifest) -> bytes:
    checksum = hashlib.sha256(f"{manifest.digest} {manifest.status}".encode() + page)
    return _OPENING + checksum.hexdigest().encode() + b" -->\n"


def save_report(run: Path, page: bytes, manifest: Manifest) -> None:
    write_whole(run / REPORT, page + _seal(page, manifest))


def check_report(run: Path, manifest: Manifest) -> None:
    """Raises RunError if there is one, and it is not as it was written for this run."""
    path = run / REPORT
    if not path.exists():
        return
    content = path.read_bytes()
    page, opening, _ = content.rpartition(_OPENING)
    if not opening and not migrate.seals_outputs(manifest.format_version):
        return
    if content != page + _seal(page, manifest):
        raise RunError(f"{path} has been changed, or is not of this run as it stands.")
