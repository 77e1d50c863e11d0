"""tournament handout"""

from argparse import Namespace
from pathlib import Path

from tournament.errors import unknown
from tournament.execute.saved_hands import records_moves
from tournament.execute.saved_run import load
from tournament.records.words import counted
from tournament.report.handout import write_handouts
from tournament.store.files import all_or_nothing
from tournament.store.folder import check_unused
from tournament.store.handed_out import mark_handed_out


def main(options: Namespace) -> int:
    run, out = load(options.folder), Path(options.out).expanduser()
    entered = [*run.manifest["bots"], *run.manifest["skipped"]]
    bots = list(dict.fromkeys(options.bots or entered))
    for bot in bots:
        if bot not in entered:
            raise unknown("bot", bot, entered)
    check_unused(out)
    mark_handed_out(run.path, run.config["seed"])
    with all_or_nothing(out):
        hands = write_handouts(run, out, bots).total()
    print(f"Wrote {counted(len(bots), 'folder')} in {out}, with {counted(hands, 'hand')} in all.")
    if hands:
        print(
            "Each bot has each deal from one seat, so that it cannot find a rival's hidden cards."
        )
    if run.config.get("record") != "all" and not records_moves(run.path):
        print("Those are the recorded hands. To keep every one, play the run with record=all.")
    print("From now on, rate a changed entry only with a new seed.")
    return 0
