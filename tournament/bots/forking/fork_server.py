"""The process at the other end of a `Fork`, which answers one request after another.

The first has no bot. A fork of it imports one, and each fork of that plays one seating.
"""

import faulthandler
import gc
import importlib
import os
import resource
import sys
import tempfile
from contextlib import nullcontext, suppress
from dataclasses import astuple
from functools import wraps
from pathlib import Path
from typing import Any, NoReturn

from engine_ext.bindings.game import Game
from engine_ext.bindings.lobby import Lobby
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import OPTIONAL_METHODS
from engine_ext.bindings.view_codec import follow, unpack_view
from engine_ext.runners.fork_link import Link
from tournament.bots.faults import NotLoading, describe, kind_of, one_line
from tournament.bots.files.importer import package_of
from tournament.bots.files.lookups import Lookup
from tournament.bots.files.sources import Sources
from tournament.bots.files.tracking import sparing_files_outside, tracking_files
from tournament.bots.files.working_copy import WorkingCopy
from tournament.bots.kinds.python import PythonBot
from tournament.bots.outages import is_outage
from tournament.bots.protocols.messages import Message, Question, line_of, reply_of, reply_to
from tournament.bots.randomness import live_generators, renew_generators, seed_globals
from tournament.bots.settings import settings_to_json
from tournament.bots.spec import BotContext, BotSpec, Factory
from tournament.errors import InputError
from tournament.processes.threads import stop_threads
from tournament.records.incidents import clipped

_LOOKUPS_A_REPLY = 4  # A reply's length is limited.


class _Server:
    """Each public method is a request that it answers."""

    _bot: BotSpec
    _factory: Factory

    def __init__(self, channel: int) -> None:
        self._copies: list[WorkingCopy] = []
        self._link = Link(channel, self._copies)
        self._lookups: list[Lookup] = []
        self._generators: list[Any] = []
        self._watch_fork_hooks()

    def _watch_fork_hooks(self) -> None:
        register = os.register_at_fork

        @wraps(register)
        def noting(**hooks: Any) -> None:
            self._link.has_fork_hooks = True
            register(**hooks)

        vars(os)["register_at_fork"] = noting

    def _run(self) -> NoReturn:
        while True:
            verb, arguments = self._link.next_request()
            reply = getattr(self, verb)(*arguments)
            del arguments  # The bot's objects last no longer than it keeps them.
            if isinstance(reply, dict):
                reply = line_of(reply | {"has_lookups": True} if self._has_lookups() else reply)
            self._link.reply(reply)

    def _has_lookups(self) -> bool:
        for copy in self._copies:
            self._lookups += copy.take_lookups()
        return bool(self._lookups)

    def lookups(self) -> Message:
        told = self._lookups[:_LOOKUPS_A_REPLY]
        del self._lookups[:_LOOKUPS_A_REPLY]
        return {"lookups": [astuple(lookup) for lookup in told]}

    def catch_up(self, environment: dict[str, str] | None) -> Message:
        """The first process may have been started long ago, for another run."""
        importlib.invalidate_caches()
        if environment is not None:
            os.environ.clear()
            os.environ.update({"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1"} | environment)
        return {}

    def can_fork(self) -> Message:
        return {"answer": stop_threads()}

    def settle(self) -> Message:
        """Otherwise a fork's collection of garbage would copy the pages of all these objects."""
        gc.freeze()
        return {}

    def preflight(self, name: str, bot: PythonBot, context: BotContext, folder: Path) -> Message:
        package_of(bot.sources, folder)
        try:
            bot = bot.after_preflight(name, context)
        except NotLoading as failure:
            self._lookups += failure.lookups
            return {"cause": clipped(failure.cause)}
        except InputError as error:
            return {"error": clipped(str(error))}
        self._lookups += bot.lookups
        keys = "class_name", "learns", "is_async", "states_policy", "asks_show_all", "doubts"
        found = {key: getattr(bot, key) for key in keys}
        return found | {"settings": settings_to_json(bot.settings)}

    def load(self, sources: Sources, folder: Path, is_twin: bool) -> Message:
        seed_globals(0)
        os.environ["TMPDIR"] = tempfile.tempdir = str(folder)  # Notes there are renewed too.
        with sparing_files_outside(folder) if is_twin else nullcontext():
            package = package_of(sources, folder)
            self._copies.append(package.copy)
            try:
                if sources.main:
                    package.load()
                else:  # Otherwise each fork would import it, as it is sent its bot.
                    importlib.import_module("tournament.bots.kinds.compiled")
            except BaseException as error:
                return _failure(error, sources)
        return {}

    def prepare(self, bot: BotSpec, context: BotContext) -> Message:
        self._bot, self._link.game = bot, context.game
        try:
            self._factory = bot.factory(context)
        except BaseException as error:
            return _failure(error, bot.sources)
        return {}

    def warm_up(self) -> Message:
        """Make one object and drop it, as a worker does before play."""
        with suppress(Exception, SystemExit):
            self._factory(Rng())
        return {}

    def find_generators(self) -> Message:
        """Otherwise every fork would draw the same numbers from one that a module keeps."""
        self._generators = live_generators()
        return {}

    def sit(self, key: int, seed: int) -> Message | bytes:
        """The short reply has the names of the bot's optional methods."""
        self._link.rng = Rng(key)
        renew_generators(self._generators, key)
        seed_globals(seed)
        try:
            player = self._link.player = self._factory(self._link.rng)
        except BaseException as error:
            return self.failed(error, "__init__")
        methods = " ".join([name for name in OPTIONAL_METHODS if getattr(player, name, None)])
        return {"methods": methods} if self._has_lookups() else methods.encode() + b"\n"

    def call(
        self, method: str, key: int, packed: Any, game: Game | None, seed: int | None
    ) -> Message:
        link = self._link
        link.game = game or link.game
        follow(link.rng, key)
        if seed is not None:
            seed_globals(seed)
        try:
            question = packed if isinstance(packed, Lobby) else unpack_view(packed, link.game)
            return reply_to(link.player, method, question)
        except BaseException as error:
            return self.failed(error, method)

    def answered(self, answer: object, method: str, question: Question) -> Message:
        """The link has called the bot, and cannot send this answer itself."""
        try:
            return reply_of(answer, method, question)
        except BaseException as error:
            return self.failed(error, method)

    def failed(self, error: BaseException, method: str) -> Message:
        message, details = describe(error, self._bot.sources, self._bot.method(method))
        fault = {"fault": kind_of(error), "message": clipped(message), "details": clipped(details)}
        return fault | {"is_outage": is_outage(error)}


def _failure(error: BaseException, sources: Sources) -> Message:
    return dict.fromkeys(["fault", "message", "details"], clipped(one_line(error, sources)))


def serve(channel: int) -> None:
    del sys.argv[1:]
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable(2, all_threads=False)
    with tracking_files():
        _Server(channel)._run()
