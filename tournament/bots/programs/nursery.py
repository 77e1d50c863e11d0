"""The other side of `isolated`: the process that imports a bot, and its forks that play."""

import faulthandler
import os
import pickle
import resource
import socket
import sys
from typing import Any, NoReturn

from engine_ext.bindings.action import Action
from engine_ext.bindings.lobby import Lobby, checked_answer
from engine_ext.bindings.rng import Rng
from engine_ext.bindings.travel import follow, unpack_view
from engine_ext.bindings.values import OPTIONAL_METHODS, WrongType
from tournament.bots.faults import describe, kind_of, one_line
from tournament.bots.guest import Factory, Venue
from tournament.bots.incidents import clipped
from tournament.bots.programs.messages import Message, line_of, message_of
from tournament.bots.python_bot import PythonBot
from tournament.bots.randomness import seed_globals
from tournament.bots.settings import settings_to_json
from tournament.errors import InputError


def _receive(channel: socket.socket) -> Any:
    size = channel.recv(8, socket.MSG_WAITALL)
    if not size:
        os._exit(0)
    return pickle.loads(channel.recv(int.from_bytes(size), socket.MSG_WAITALL))


def _fault(error: BaseException, bot: PythonBot, method: str) -> Message:
    message, details = map(clipped, describe(error, bot.sources, bot.method(method)))
    return {"fault": kind_of(error), "message": message, "details": details}


def _answer(player: Any, method: str, question: Any) -> Message:
    answer = getattr(player, method)(question)
    if isinstance(question, Lobby):
        return {"answer": checked_answer(question, answer)}
    if method == "hand_ended":
        return {}
    if not isinstance(answer, Action):
        raise WrongType(f"it must give an Action, such as Action.call(), not {answer!r:.60}.")
    return message_of(answer)


def _play(channel: socket.socket, bot: PythonBot, factory: Factory, venue: Venue) -> NoReturn:
    (key,) = _receive(channel)
    rng, game = Rng(key), venue.game
    seed_globals(key)
    try:
        player = factory(rng)
        reply: Message = {"methods": [m for m in OPTIONAL_METHODS if getattr(player, m, None)]}
    except BaseException as error:
        reply = _fault(error, bot, "__init__")
    while True:
        channel.sendall(line_of(reply))
        method, key, packed, new_game = _receive(channel)
        game = new_game or game
        follow(rng, key)
        try:
            question = packed if isinstance(packed, Lobby) else unpack_view(packed, game)
            reply = _answer(player, method, question)
        except BaseException as error:
            reply = _fault(error, bot, method)


def _try_out(name: str, bot: PythonBot, venue: Venue) -> Message:
    try:
        bot = bot.tried_out(name, venue)
    except InputError as error:
        return {"error": clipped(str(error).replace(str(bot.sources.home), str(bot.sources.root)))}
    found = {key: getattr(bot, key) for key in ("class_name", "learns", "doubts")}
    return found | {"settings": settings_to_json(bot.settings)}


def _fork(control: socket.socket, files: list[int], *play: Any) -> int:
    if child := os.fork():
        os.setpgid(child, child)
        for file in files:
            os.close(file)
        return child
    try:
        control.close()
        os.dup2(files[1], 1)
        os.dup2(files[1], 2)
        os.close(files[1])
        _play(socket.socket(fileno=files[0]), *play)
    finally:
        os._exit(1)


def serve() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    del sys.argv[1:]
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable(2, all_threads=False)
    bot, venue, name = _receive(control)
    reply: Message = {}
    try:
        seed_globals(0)
        if name is None:
            factory = bot.factory(venue)
        else:
            reply = _try_out(name, bot, venue)
    except BaseException as error:
        reply = dict.fromkeys(
            ["fault", "message", "details"], clipped(one_line(error, bot.sources))
        )
    while True:
        control.sendall(line_of(reply))
        files = socket.recv_fds(control, 1, 2)[1]
        (child,) = _receive(control)
        if child is None:
            reply = {"child": _fork(control, files, bot, factory, venue)}
        else:
            reply = {"status": os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])}
