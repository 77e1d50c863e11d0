"""tournament show"""

from argparse import Namespace

from tournament.config.table import saved_table
from tournament.execute.recall import recall
from tournament.report.story import story
from tournament.store.results import load


def main(options: Namespace) -> int:
    run = load(options.folder)
    hand = recall(run.path, options.hand)
    print(story(saved_table(run.config).game, hand))
    return 0
