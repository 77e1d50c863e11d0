"""Finding the bots that are checkpoints of one training run, and the step of each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from tournament.records.run_info import RunInfo

_NUMBER = (
    r"(?<![0-9])(?<![0-9]\.)(?P<step>[0-9]{1,12}(?:\.[0-9]{1,3}(?=[km]))?)(?P<unit>[km](?![a-z]))?"
)
_NUMBER += r"(?![0-9]|\.[0-9])"
_BEFORE = r"(?<![a-z])(?:{})s?[-_= ]?"
# The first of these that fits gives the step, so `epoch=3-step=1200` has 1200.
_LABELLED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        _BEFORE.format("step|timestep") + _NUMBER,
        _NUMBER + r"[-_ ]?(?:time)?steps?(?![a-z])",
        _BEFORE.format("iter|iteration|epoch|episode|gen|generation|ckpt|checkpoint") + _NUMBER,
    )
]
_BARE = re.compile(r"(?<![=.0-9])" + _NUMBER + r"(?=[^0-9]*$)", re.IGNORECASE)
_UNITS = {"": 1, "k": 1000, "m": 1_000_000}
# Other numbers that change from one checkpoint's name to the next.
_MEASURES = re.compile(r"(epoch|loss|acc|reward|score)([-_=]?)-?[0-9]+(\.[0-9]+)?", re.IGNORECASE)
_SCHEMA = {"bot": pl.String, "line": pl.String, "x": pl.Int64}


def _split(text: str, pattern: re.Pattern[str]) -> tuple[str, int] | None:
    """The text with a `*` for its step, and that step."""
    if not (found := pattern.search(text)):
        return None
    start, end = found.start("step"), max(found.end("step"), found.end("unit"))
    step = round(float(found["step"]) * _UNITS[(found["unit"] or "").lower()])
    return _MEASURES.sub(r"\1\2*", f"{text[:start]}*{text[end:]}"), step


def _files(settings: Mapping[str, Any]) -> list[str]:
    texts = (value for value in settings.values() if isinstance(value, str) and len(value) < 500)
    return [text for text in texts if "/" in text or PurePosixPath(text).suffix[1:].isalpha()]


def _readings(bot: str, files: list[str], is_swept: bool) -> Iterator[tuple[str, int, bool]]:
    """Each line that the bot could be on, the likeliest first, its step, and whether it is sure."""
    for text in [bot, *files]:
        for pattern in _LABELLED:
            if found := _split(text, pattern):
                yield *found, True
    if found := _split(bot, _BARE):
        yield *found, is_swept


def training_steps(info: RunInfo, entries: Mapping[str, Mapping[str, Any]]) -> pl.DataFrame:
    """The `line` and the step `x` of each bot that has them. `entries` are a saved config's bots.

    A number with no word such as `step` counts in a grid over files, or if all of a line's are
    multiples of ten. So `team_1` and `team_2` are no checkpoints.
    """
    swept = {bot: own for members in info.grids.values() for bot, own in members.items()}
    lines: defaultdict[str, list[tuple[int, str, bool]]] = defaultdict(list)
    for bot in info.bots[: info.candidates]:
        # The folder of a bot's own code is named after the bot.
        settings = {key: value for key, value in entries.get(bot, {}).items() if key != "file"}
        files = _files(swept.get(bot, settings))
        if reading := next(_readings(bot, files, bot in swept and bool(files)), None):
            line, step, is_sure = reading
            lines[line].append((step, bot, is_sure or step % 10 == 0))
    rows = [
        (bot, line, step)
        for line, points in lines.items()
        if len({step for step, _, _ in points}) > 1 and all(is_sure for _, _, is_sure in points)
        for step, bot, _ in sorted(points)
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row")
