"""The `tournament` command. Each subcommand is a module, imported only when it is chosen."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NoReturn

from tournament.errors import InputError, RunError, harmless, unknown
from tournament.processes.signals import handling

_RUN_EXAMPLES = """examples:
  tournament run 'bots=[tight,my_bot.py]' bots.my_bot.bluff=0.1
  tournament run variant=omaha limit=pot seats=6 hands=1e6 seed=7 out=runs/plo
  tournament run runs/plo/config.yaml
  tournament run -m variant=holdem,omaha limit=pot,fixed

`tournament list` shows the games and bots, and says what each key means."""

_SOLVE_EXAMPLES = """examples:
  tournament solve variant=leduc iterations=1000 out=leduc_bot
  tournament solve stack=50 'bet_sizes=[0.5,1,2]' iterations=1e7 out=short_bot

It takes the keys of a table, and seed, out and iterations. For hold'em it also takes bet_sizes,
raise_sizes, reraise_sizes, sized_bets, limp, bins and textures."""

_EXPLOIT_EXAMPLES = """examples:
  tournament exploit my_bot.py out=runs/attack
  tournament exploit tight variant=stud7 hands=1e6 method=learned

It takes the keys of `tournament run`. `hands` is the most that BOT plays in all, and `method` is
auto, exact, local or learned."""

_PLAY_EXAMPLES = """examples:
  tournament play my_bot.py
  tournament play tight loose variant=horse seats=6 hands=50 out=runs/me

It takes the keys of `tournament run`. The bots repeat if there are more seats than players."""

_COMMANDS = {
    "init": "write a first bot and a config that measures it",
    "run": "play a tournament and print the standings",
    "league": "make or update a league, which plays only what is new",
    "resume": "go on with a run or a sweep that stopped, or make one longer",
    "report": "print a run's results and write its report.html, even while it plays",
    "compare": "show how two runs' configs and results differ",
    "check-bot": "test a bot briefly, for faults, speed and repeating itself",
    "play": "sit down against some bots yourself, and keep the hands",
    "solve": "work out a strategy for a heads-up game by CFR, and make it a bot",
    "exploit": "find a response that beats one bot, and measure how much it wins",
    "verify": "play a saved run again, and check that nothing differs",
    "show": "tell the story of one hand of a run",
    "export": "write a run's recorded hands as PHH or PokerStars text, or one of its tables",
    "handout": "write for each entrant their own log, faults, and hands as they saw them",
    "replay": "play PHH hand histories through the engine",
    "list": "show the games, limits and bots, and what each config key means",
}
_TAKE_A_CONFIG = ("run", "solve", "league", "check-bot", "exploit", "play")


class _Parser(argparse.ArgumentParser):
    """A parser of arguments that raises InputError, where argparse would print and exit."""

    def error(self, message: str) -> NoReturn:
        if self.prog.endswith(" run") and message.startswith("unrecognized arguments: --"):
            message += ". Keys are written as in hands=1000"
        raise InputError(f"{message}. See `{self.prog} --help`.")


def _count(word: str) -> int:
    with suppress(ValueError):
        if float(word).is_integer():
            return int(float(word))
    raise argparse.ArgumentTypeError(f"{word!r} is not a whole number")


def _command_parser(command: str) -> _Parser:
    parser = _Parser(
        prog=f"tournament {command}",
        description=_COMMANDS[command],
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    if command in ("init", "league", "resume", "report", "verify", "show", "export", "handout"):
        parser.add_argument("folder", metavar="DIR")
    if command in _TAKE_A_CONFIG:
        add = partial(parser.add_argument, dest="config_words", action="append", default=[])
        add(
            "-cd",
            "--config-dir",
            "-cp",
            "--config-path",
            type="--config-dir={}".format,
            metavar="DIR",
            help="a folder of your own configs and groups",
        )
        add(
            "-cn",
            "--config-name",
            type="--config-name={}".format,
            metavar="NAME",
            help="the config in that folder, in place of FILE.yaml",
        )
    if command == "run":
        parser.add_argument("-c", "--cfg", choices=["job"], help="print the config; play nothing")
        parser.add_argument(
            "--resolve", action="store_true", help=argparse.SUPPRESS
        )  # It always is.
        parser.epilog = _RUN_EXAMPLES
        parser.add_argument("words", nargs="*", metavar="FILE.yaml | KEY=VALUE")
        parser.add_argument(
            "-m", "--multirun", action="store_true", help="a run for each value in KEY=A,B"
        )
    elif command in ("league", "solve"):
        parser.epilog = _SOLVE_EXAMPLES if command == "solve" else None
        parser.add_argument("words", nargs="*", default=[], metavar="FILE.yaml | KEY=VALUE")
    elif command == "resume":
        keys = "hands=TOTAL | format.events=TOTAL | iterations=TOTAL | cluster=..."
        parser.add_argument("words", nargs="*", default=[], metavar=keys)
    elif command == "report":
        parser.add_argument(
            "--public", metavar="OUT.html", help="write a page that is safe to publish"
        )
    elif command in ("check-bot", "exploit"):
        parser.epilog = _EXPLOIT_EXAMPLES if command == "exploit" else None
        parser.add_argument("bot", metavar="BOT", help="as it would stand in bots=[...]")
        parser.add_argument("words", nargs="*", default=[], metavar="FILE.yaml | KEY=VALUE")
    elif command == "play":
        parser.epilog = _PLAY_EXAMPLES
        parser.add_argument("bot", metavar="BOT", help="as it would stand in bots=[...]")
        parser.add_argument("words", nargs="*", default=[], metavar="BOT | FILE.yaml | KEY=VALUE")
    elif command == "verify":
        parser.add_argument("words", nargs="*", default=[], metavar="cluster=...")
        parser.add_argument("--sample", type=_count, metavar="N", help="play only N of its blocks")
    elif command == "show":
        parser.add_argument("hand", metavar="HAND", type=_count, help="its number, counted from 0")
    elif command == "export":
        kinds = "for hands .phhs, or .txt for PokerStars text; for a table .csv, .md or .tex"
        parser.add_argument("out", metavar="OUT", help=kinds)
        tables = "such as matchups or leaks; by default, standings"
        parser.add_argument("--table", metavar="NAME", help=tables)
        parser.add_argument("--mbb", action="store_true", help="give its rates in mbb/hand")
    elif command == "handout":
        parser.add_argument("out", metavar="OUT_FOLDER")
        parser.add_argument("bots", nargs="*", default=[], metavar="BOT", help="by default, all")
    elif command == "compare":
        parser.add_argument("first", metavar="DIR_A")
        parser.add_argument("second", metavar="DIR_B")
    elif command == "replay":
        parser.add_argument("paths", nargs="+", metavar="FILE_OR_DIR")
        parser.add_argument("--json", action="store_true", help="print a JSON line for each hand")
    return parser


def _usage() -> str:
    lines = [f"  {command:<11}{purpose}" for command, purpose in _COMMANDS.items()]
    head = "usage: tournament COMMAND ...\n\nFind out which poker bot is better.\n\ncommands:"
    include = "`tournament --include` prints the folder of poker_bot.h, for compiled bots."
    return "\n".join([head, *lines, "", include, "`tournament COMMAND --help` says more."])


def _dispatch(words: Sequence[str], is_whole_process: bool) -> int:
    if len(words) > 1 and words[0] == "help":
        words = [words[1], "--help"]
    if not words or words[0] in ("-h", "--help", "help"):
        print(_usage())
        return 0
    if words[0] == "--version":
        print("poker-tournament", import_module("importlib.metadata").version("poker-tournament"))
        return 0
    if words[0] == "--include":
        print(import_module("tournament.bots.commands").INCLUDE)
        return 0
    if words[0] not in _COMMANDS:
        raise unknown("command", words[0], _COMMANDS)
    arguments = _command_parser(words[0]).parse_intermixed_args(words[1:])
    if words[0] in _TAKE_A_CONFIG:
        arguments.words = [*arguments.words, *arguments.config_words]
    gc.disable()  # Looking for garbage among the imports would take a tenth of a short run.
    try:
        module = import_module(f"tournament.cli.{words[0].replace('-', '_')}_command")
    finally:
        if is_whole_process:
            gc.freeze()
        gc.enable()
    status: int = module.main(arguments)
    sys.stdout.flush()
    return status


def main(words: Sequence[str] | None = None) -> int:
    """Returns 0 when done, 1 if a run broke or a check failed, 2 for bad input, 130 if stopped."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For names that the terminal lacks.
    try:
        with handling(signal.default_int_handler):
            return _dispatch(sys.argv[1:] if words is None else words, words is None)
    except (InputError, RunError) as error:
        print(f"error: {harmless(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # As in `tournament list | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        words = import_module("tournament.store.files").failure_words
        print(f"error: {harmless(words(error, 'the output or a scratch file'))}.", file=sys.stderr)
        return 1
