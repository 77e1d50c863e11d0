"""tournament handout"""

from argparse import Namespace
from pathlib import Path

from tournament.errors import unknown
from tournament.report.handout import write_handouts
from tournament.report.text import counted
from tournament.store.folder import check_unused
from tournament.store.results import load


def main(options: Namespace) -> int:
    run, out = load(options.folder), Path(options.out).expanduser()
    bots = list(dict.fromkeys(options.bots)) or run.manifest["bots"]
    for bot in bots:
        if bot not in run.manifest["bots"]:
            raise unknown("bot", bot, run.manifest["bots"])
    check_unused(out)
    hands = write_handouts(run, out, bots).total()
    print(f"Wrote {counted(len(bots), 'folder')} in {out}, with {counted(hands, 'hand')} in all.")
    if run.config.get("record") != "all":
        print("Those are the recorded hands. To keep every one, play the run with record=all.")
    return 0
