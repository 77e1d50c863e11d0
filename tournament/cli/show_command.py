"""tournament show"""

from argparse import Namespace

from tournament.execute.find_hand import find_hand
from tournament.formats.section import saved_structure
from tournament.games.structure import game_of
from tournament.report.story import story
from tournament.store.results import load


def main(options: Namespace) -> int:
    run = load(options.folder)
    hand = find_hand(run.path, options.hand)
    print(story(game_of(saved_structure(run.config), hand), hand))
    return 0
