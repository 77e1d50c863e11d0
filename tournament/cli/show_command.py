"""tournament show"""

from argparse import Namespace

from tournament.errors import harmless
from tournament.execute.find_hand import find_hand
from tournament.execute.saved_run import load
from tournament.games.structure import game_of
from tournament.records.incidents import KINDS
from tournament.report.story import story
from tournament.store.migrate import read_structure


def main(options: Namespace) -> int:
    run = load(options.folder)
    hand = find_hand(run.path, options.hand)
    print(story(game_of(read_structure(run.path), hand), hand))
    for fault in run.incidents.filter(hand=options.hand).iter_rows(named=True):
        deed, cause = KINDS[fault["kind"]][0], fault["message"].partition("\n")[0]
        print(harmless(f"Fault: {fault['bot']} {deed}, so the default stood in. {cause}"))
    return 0
