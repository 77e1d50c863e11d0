"""The stand-ins of each stage of a run with `luck=fitted`, in a file named for its first block.

They follow from the saved moves, so a file that is lost or damaged can be fitted again.
"""

import base64
from pathlib import Path

from engine_ext.fitted.api import REVISION
from tournament.store.files import read_sealed, write_sealed

FOLDER = "stand_ins"


def stand_ins_path(run: Path, block: int) -> Path:
    return run / FOLDER / f"{block:09d}.json"


def write_stand_ins(run: Path, block: int, digest: str, stand_ins: bytes) -> None:
    """`digest` is that of the ledger before the block."""
    (run / FOLDER).mkdir(exist_ok=True)
    content = {
        "revision": REVISION,
        "digest": digest,
        "trees": base64.b64encode(stand_ins).decode(),
    }
    write_sealed(stand_ins_path(run, block), content)


def is_sound(run: Path, block: int) -> bool:
    content = read_sealed(stand_ins_path(run, block))
    return content is not None and content.get("revision") == REVISION


def read_stand_ins(run: Path, block: int, digest: str) -> bytes | None:
    """None if they are lost or damaged, or were fitted to other rows or by another revision."""
    content = read_sealed(stand_ins_path(run, block))
    if content is None or (content.get("revision"), content.get("digest")) != (REVISION, digest):
        return None
    return base64.b64decode(content["trees"])
