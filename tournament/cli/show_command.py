"""tournament show"""

import sys
from argparse import Namespace
from contextlib import redirect_stdout

from tournament.config.table import saved_game
from tournament.execute.recall import recall
from tournament.report.story import story
from tournament.store.results import load


def main(options: Namespace) -> int:
    run = load(options.folder)
    with redirect_stdout(sys.stderr):
        hand = recall(run.path, options.hand)
    print(story(saved_game(run.config), hand))
    return 0
