"""tournament show"""

from argparse import Namespace

from tournament.execute.find_hand import find_hand
from tournament.execute.saved_run import load
from tournament.games.structure import game_of
from tournament.report.story import story
from tournament.store.migrate import read_structure


def main(options: Namespace) -> int:
    run = load(options.folder)
    hand = find_hand(run.path, options.hand)
    print(story(game_of(read_structure(run.path), hand), hand))
    return 0
