"""Saying where in the user's own code a bot failed."""

import re
import traceback
from collections.abc import Collection, Hashable

from engine_ext.bindings.action import Action
from engine_ext.bindings.values import BankSpent, IllegalAction, OutOfTime, WrongType
from tournament.bots import clock
from tournament.bots.files.lookups import Lookup, advice_on, lacking
from tournament.bots.files.sources import Sources
from tournament.errors import InputError
from tournament.processes.faults import Reported
from tournament.processes.scratch import in_users_terms
from tournament.records.distinct_errors import place_of, wording_of


class NotLoading(InputError):
    """A Python bot raised an exception as it was imported or made."""

    cause: str
    lookups: frozenset[Lookup]  # The files that it had looked for by then.


# Their frames would only clutter a bot's traceback.
_OUR_FILES = ".pyx", clock.__file__, "tournament/worker/waiting/calls.py"


def kind_of(error: BaseException) -> str:
    if isinstance(error, Reported):
        return error.kind
    if isinstance(error, BankSpent):
        return "bank"
    if isinstance(error, IllegalAction):
        return "wrong_type" if isinstance(error, WrongType) else "illegal_action"
    return "timeout" if isinstance(error, OutOfTime) else "exception"


def _own_frames(error: BaseException, sources: Sources) -> list[int]:
    """Those of its files, and of the notebook or script that its class came from."""
    return [
        index
        for index, (frame, _) in enumerate(traceback.walk_tb(error.__traceback__))
        if sources.own_path(frame.f_code.co_filename)
        or frame.f_globals.get("__name__") == "__main__"
    ]


def _cause(error: BaseException) -> str:
    try:
        text = error.msg if isinstance(error, SyntaxError) else str(error)
    except Exception:  # Its __str__ is the bot's code too.
        text = ""
    if isinstance(error, AttributeError) and error.obj is Action:
        text += ". The moves are fold(), call(), which also checks, and raise_to(total)"
    return f"{type(error).__name__}: {in_users_terms(text)}" if text else type(error).__name__


def likeness(error: BaseException) -> Hashable:
    """Faults that share this are of one error. It takes far less time than to describe them."""
    if isinstance(error, Reported):
        return wording_of(str(error)), place_of(error.details)
    lines = tuple((frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__))
    return wording_of(_cause(error)), lines


def one_line(error: BaseException, sources: Sources) -> str:
    """The user's file and line, and the error."""
    if isinstance(error, Reported):
        return error.details
    place = str(sources.root / sources.main)
    own = _own_frames(error, sources)
    if isinstance(error, SyntaxError):
        place = f"{error.filename or place}, line {error.lineno or 1}"
    elif own:
        frame = traceback.extract_tb(error.__traceback__)[own[-1]]
        place = f"{frame.filename}, line {frame.lineno}"
    return f"{in_users_terms(place)}: {_cause(error)}"


def not_loading(name: str, cause: str) -> str:
    """What to tell of a bot that failed as it was imported, made or started."""
    message = f"the bot {name} does not load. {cause}"
    if re.search(r"No such file|[Nn]ot found|NOT_FOUND|NO_SUCHFILE|does(n't| not) exist", cause):
        return f"{message} (It plays in a copy of its files. To add one, list it in `files`.)"
    return message


def load_failure(name: str, sources: Sources, cause: str, seen: Collection[Lookup]) -> NotLoading:
    """The error, with advice if the bot looked for a file that its copy is never given."""
    if apart := lacking(sources, seen)[1]:
        failure = NotLoading(f"{advice_on(name, sources, apart)} Without it: {cause}")
    else:
        failure = NotLoading(not_loading(name, cause))
    failure.cause, failure.lookups = cause, frozenset(seen)
    return failure


def describe(error: BaseException, sources: Sources, method: object) -> tuple[str, str]:
    """The error, and a traceback that starts in the user's code.

    A wrong answer has none, so `method` is named in its place.
    """
    if isinstance(error, Reported):
        return str(error), error.details
    own = _own_frames(error, sources)
    code = getattr(method, "__code__", None)
    if own:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [
            frame for frame in report.stack[own[0] :] if not frame.filename.endswith(_OUR_FILES)
        ]
        text = "".join(report.format()).rstrip().replace(f"{OutOfTime.__module__}.", "")
    elif code is not None:
        place = f'  File "{code.co_filename}", line {code.co_firstlineno}, in {code.co_name}'
        text = f"{place}\n{_cause(error)}"
    else:
        text = one_line(error, sources)
    return _cause(error), in_users_terms(text)


def dumped_frames(dump: str, sources: Sources) -> list[str]:
    """The user's own frames in what `faulthandler` wrote as a process died, outermost first."""
    frames = re.findall(r'^  File "(.*)", line (\d+) in (.*)$', dump, re.MULTILINE)
    paths = {path.encode("ascii", "backslashreplace").decode(): path for path in sources.paths}
    return [
        f'  File "{paths[end]}", line {line}, in {name}'
        for file, line, name in reversed(frames)
        for end in filter(file.endswith, paths)
    ]
