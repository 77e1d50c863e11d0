"""A Python bot that runs as a program, under `isolate=true`.

A nursery process imports it once, and forks for each sitting. Neither ever holds the deck. We send
pickles, and take back only JSON.
"""

import os
import pickle
import socket
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from engine_ext.bindings.action import Action
from engine_ext.bindings.lobby import Lobby
from engine_ext.bindings.observation import HandResult, Observation
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.travel import game_of, pack_view, rng_key
from tournament.bots.faults import ProgramFault, Reported
from tournament.bots.guest import Factory, Venue
from tournament.bots.programs.messages import Message, action_in, message_in
from tournament.bots.programs.process import Process
from tournament.bots.programs.program_bot import trying_out
from tournament.bots.programs.remote import Remote
from tournament.bots.python_bot import PythonBot
from tournament.bots.settings import settings_from_json
from tournament.bots.sources import lay_out
from tournament.errors import InputError

_BOOT = f"import sys; sys.path[:] = sys.argv[2:]; from {__package__}.nursery import serve; serve()"


def _exchange(process: Process, request: tuple[Any, ...]) -> Message:
    content = pickle.dumps(request)
    process.send(len(content).to_bytes(8) + content)
    return message_in(process.read_line())


def _checked(reply: Message) -> Message:
    if "fault" in reply:
        kind = reply["fault"] if reply["fault"] in ("illegal_action", "wrong_type") else "exception"
        raise Reported(kind, str(reply.get("message")), str(reply.get("details")))
    return reply


class _Isolated(Remote):
    def __init__(self, process: Process, venue: Venue, rng: Rng) -> None:
        super().__init__(process, venue.clock)
        self._rng, self._game = rng, venue.game
        with process.turn(venue.clock.load_seconds):
            self._keep_only(_checked(_exchange(process, (rng_key(rng),))).get("methods", []))

    def _call(self, method: str, question: Observation | HandResult | Lobby) -> Message:
        game = self._game if isinstance(question, Lobby) else game_of(question)
        packed = question if isinstance(question, Lobby) else pack_view(question)
        request = method, rng_key(self._rng), packed, None if game is self._game else game
        self._game = game
        with self._process.turn(self._clock.seconds):
            reply = _exchange(self._process, request)
        return _checked(reply)

    def act(self, obs: Observation) -> Action:
        return action_in(self._call("act", obs), obs)

    def _decide(self, obs: Observation) -> Action:
        return action_in(self._call("_decide", obs), obs)

    def hand_ended(self, result: HandResult) -> None:
        self._call("hand_ended", result)

    def choose_seat(self, lobby: Lobby) -> Any:
        return self._call(f"choose_{lobby.decision}", lobby).get("answer")

    choose_buy_in = choose_seat


class _Nursery:
    def __init__(self, bot: "IsolatedBot", venue: Venue) -> None:
        folder = venue.warden.new_folder()
        lay_out(bot.sources, folder)
        fields: dict[str, Any] = vars(bot) | {"sources": replace(bot.sources, shipped_to=folder)}
        self._bot, self._venue = PythonBot(**fields), venue
        self._process: Process | None = None
        self._channel: socket.socket | None = None

    def start(self, name: str | None = None) -> Message:
        """With a name, it only tries the bot out."""
        self.close()
        self._channel, theirs = socket.socketpair()
        paths = [os.path.abspath(path) for path in sys.path if path]
        with theirs:
            self._process = Process.start(
                [sys.executable, "-c", _BOOT, str(theirs.fileno()), *paths],
                self._bot.sources.home,
                self._venue.warden,
                pass_fds=[theirs.fileno()],
            )
        self._process.connect(self._channel.fileno(), self._channel.fileno())
        return _checked(self._ask((self._bot, replace(self._venue), name)))

    def close(self) -> None:
        if self._process is not None and self._channel is not None:
            self._channel.close()
            self._process.end(0)
        self._process = self._channel = None

    __del__ = close

    def _ask(self, request: tuple[Any, ...], files: list[int] | None = None) -> Message:
        assert self._process is not None
        assert self._channel is not None
        try:
            with self._process.turn(self._venue.clock.load_seconds):
                if files is not None:
                    socket.send_fds(self._channel, [b"."], files)
                return _exchange(self._process, request)
        except BaseException:
            self.close()
            raise

    def _reap(self, process: Process, child: int) -> int:
        with suppress(ProgramFault, OSError):
            if process is self._process:
                return int(self._ask((child,), [])["status"])
        return 0

    def __call__(self, rng: Rng) -> _Isolated:
        if self._process is None:
            self.start()
        assert self._process is not None
        (ours, theirs), (log, their_log) = socket.socketpair(), os.pipe()
        with ours, theirs, open(their_log, "wb"), open(log, "rb"):
            child = int(self._ask((None,), [theirs.fileno(), their_log])["child"])
            reap = partial(self._reap, self._process, child)
            process = Process(child, os.dup(log), reap, self._venue.warden)
            process.connect(ours.fileno(), ours.fileno())
        return _Isolated(process, self._venue, rng)


@dataclass(frozen=True, kw_only=True)
class IsolatedBot(PythonBot):
    @property
    def has_own_process(self) -> bool:
        return True

    def method(self, name: str) -> object:
        return None

    def factory(self, venue: Venue) -> Factory:
        nursery = _Nursery(self, venue)
        nursery.start()
        return nursery

    def tried_out(self, name: str, venue: Venue) -> Self:
        with trying_out(name):
            found = _Nursery(self, venue).start(name)
        if "error" in found:
            raise InputError(str(found["error"]))
        return replace(
            self,
            class_name=str(found["class_name"]),
            settings=settings_from_json(found["settings"]),
            learns=bool(found["learns"]),
            doubts=tuple(map(str, found["doubts"])),
        )
