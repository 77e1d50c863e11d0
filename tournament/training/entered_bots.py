"""An opponent that is given as an item of a config's `bots` would be, such as by its path."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine_ext.bindings.layout import Layout
from engine_ext.bots.native_bot import NativeBot
from tournament.bots.batched import Batched
from tournament.bots.entries import Entries
from tournament.bots.files.importer import Package, package_of
from tournament.bots.files.tracking import tracking_files
from tournament.bots.kinds.builtin import BuiltinBot
from tournament.bots.kinds.python import PythonBot
from tournament.bots.kinds.registry import kind_of_entry
from tournament.bots.kinds.strategy import StrategyBot
from tournament.bots.randomness import fixed_globals
from tournament.bots.roster import Entrant, members
from tournament.bots.spec import BotContext, BotSpec
from tournament.config.schema import ClockConfig
from tournament.errors import InputError
from tournament.games.stakes import Table
from tournament.planning.load_bots import family_bot
from tournament.processes.scratch import finalize_here, in_users_terms

_KEY = "opponents"


def _not_batched(entrant: Entrant) -> InputError:
    return InputError(
        f"the opponent {entrant.name} must be a BatchBot or a built-in bot, since it is asked "
        "about many tables at once."
    )


def entrants_of(given: object) -> list[Entrant]:
    """Several, for a glob or a grid. Their paths are absolute. Raises InputError."""
    entries = Entries(_KEY)
    entries.replace([given], Path.cwd())
    found = [
        entrant
        for name, entry in entries.checked(skips=False).items()
        for entrant in members(_KEY, name, entry)
    ]
    for entrant in found:
        if kind_of_entry(entrant.entry) not in (BuiltinBot, StrategyBot, PythonBot):
            raise _not_batched(entrant)
    return found


def load_entrant(entrant: Entrant, table: Table, layout: Layout) -> NativeBot | Batched:
    """Raises InputError if it does not load."""
    context = BotContext(layout, table.game, table.stacks, False, False, ClockConfig())
    try:
        bot = family_bot([entrant], isolate=False, file=None)
        bot = replace(bot, settings=bot.settings_in(entrant.entry))
        if bot.is_users_own:
            return _batched(entrant, bot, context)
        native: Any = bot.after_preflight(entrant.name, context).factory(context)
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}.") from None
    except InputError as error:
        error.args = (in_users_terms(str(error)),)
        raise
    assert isinstance(native, NativeBot)
    return native


def _batched(entrant: Entrant, bot: BotSpec, context: BotContext) -> Batched:
    # Its modules are its own, so that the end of a run with the same files leaves them alone.
    bot = replace(bot, sources=replace(bot.sources, identity=secrets.token_hex(6)))
    bot = bot.after_preflight(entrant.name, context)
    if not bot.is_batched:
        bot.unload()
        raise _not_batched(entrant)
    package = package_of(bot.sources)
    with fixed_globals(), _among_its_files(package):
        batched = bot.factory(context)
    assert isinstance(batched, Batched)
    finalize_here(batched, bot.unload)
    batched.act = _wrapped(batched.act, package)
    batched.choose = batched.choose and _wrapped(batched.choose, package)
    return batched


@contextmanager
def _among_its_files(package: Package) -> Iterator[None]:
    """As in a run, it works in a copy of its folder. The caller then has its own folder back."""
    with tracking_files(), package.copy.fetching():
        package.copy.enter()
        yield


def _wrapped(method: Callable[..., Any], package: Package) -> Callable[..., Any]:
    def call(batch: object) -> Any:
        with _among_its_files(package):
            return method(batch)

    return call
