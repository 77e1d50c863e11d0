"""Trying out a bot on a cluster's worker, since it asks for what the head may lack."""

import os
from contextlib import closing
from dataclasses import replace

from tournament.bots.faults import NotLoading, load_failure
from tournament.bots.files.lookups import Lookup, lacking, settings_into_copy
from tournament.bots.spec import BotContext, BotSpec
from tournament.cluster.shipping import Shipment, discard, receive_bots
from tournament.cluster.single_calls import SingleCalls
from tournament.config.as_typed import text_of
from tournament.errors import InputError, RunError
from tournament.planning.trial import Trials

MOST_TRIES = 100


def _on_worker(shipment: Shipment, bot: BotSpec, name: str, context: BotContext) -> object:
    """The bot as it was tried, or the error. Ray would wrap one that is raised."""
    try:
        (bot,) = receive_bots({bot.sources.identity: bot}, shipment).values()
        with closing(Trials(context)) as trials:
            return trials.guarded(name, bot)
    except (InputError, RunError) as error:
        return error
    except OSError as error:
        return RunError(f"a node cannot store the files of the bot {name}: {error.strerror}.")
    finally:
        discard(shipment.name)


def _paths_into_copy(bot: BotSpec) -> dict[str, str]:
    """Each setting that is an absolute path in the bot's folder, which a node does not have."""
    settings = {key: text_of(value) for key, value in bot.settings.items()}
    paths = [value for value in settings.values() if isinstance(value, str)]
    read = [Lookup(path, True, "any") for path in paths if os.path.exists(path)]
    return settings_into_copy(bot.sources, settings, read)


def try_on_worker(calls: SingleCalls, name: str, bot: BotSpec, context: BotContext) -> BotSpec:
    """Raises InputError if it does not load.

    The user's folder is on this machine alone. So for as long as the bot has looked for files that
    only that folder has, it is given those too and tried again.
    """
    lookups: frozenset[Lookup] = frozenset()
    for _ in range(MOST_TRIES):
        tried = calls.call(_on_worker, bot, name, context)
        if not isinstance(tried, BotSpec | NotLoading):
            raise tried
        lookups |= tried.lookups
        if names := lacking(bot.sources, tried.lookups)[0]:
            bot = replace(bot, sources=bot.sources.with_files(names))
        elif isinstance(tried, BotSpec):
            return replace(tried, lookups=lookups)
        elif moved := _paths_into_copy(bot):
            bot = replace(bot, settings=bot.settings | moved)
        else:
            raise load_failure(name, bot.sources, tried.cause, lookups)
    raise InputError(
        f"the bot {name} still looks for more files after {MOST_TRIES} tries on a worker. "
        f"List them, or their folder, in bots.{name}.files."
    )
