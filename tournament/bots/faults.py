"""Saying where in the user's own code a bot failed."""

import traceback

from engine_ext.bindings.values import IllegalAction
from tournament.bots.sources import Sources


def _own_frames(error: BaseException, sources: Sources) -> list[int]:
    files = {str(sources.root / name) for name in sources.code}
    frames = traceback.extract_tb(error.__traceback__)
    return [index for index, frame in enumerate(frames) if frame.filename in files]


def one_line(error: BaseException, sources: Sources) -> str:
    """The user's file and line, and the error."""
    place, cause = str(sources.root / sources.main), str(error)
    own = _own_frames(error, sources)
    if isinstance(error, SyntaxError):
        place = f"{error.filename or place}, line {error.lineno or 1}"
        cause = error.msg
    elif own:
        frame = traceback.extract_tb(error.__traceback__)[own[-1]]
        place = f"{frame.filename}, line {frame.lineno}"
    return f"{place}: {type(error).__name__}: {cause}"


def describe(error: BaseException, sources: Sources, method: object) -> str:
    """A traceback that starts in the user's code. An illegal answer has none, so name `method`."""
    own = _own_frames(error, sources)
    if own:
        report = traceback.TracebackException.from_exception(error)
        frames = [frame for frame in report.stack[own[0] :] if not frame.filename.endswith(".pyx")]
        report.stack[:] = frames
        return "".join(report.format()).rstrip()
    code = getattr(method, "__code__", None)
    if code is not None and isinstance(error, IllegalAction):
        place = f'  File "{code.co_filename}", line {code.co_firstlineno}, in {code.co_name}'
        return f"{place}\nIllegalAction: {error}"
    return one_line(error, sources)
