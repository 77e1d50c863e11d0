"""tournament show"""

from argparse import Namespace

from tournament.config.structure import game_of, saved_structure
from tournament.execute.recall import recall
from tournament.report.story import story
from tournament.store.results import load


def main(options: Namespace) -> int:
    run = load(options.folder)
    hand = recall(run.path, options.hand)
    print(story(game_of(saved_structure(run.config), hand), hand))
    return 0
