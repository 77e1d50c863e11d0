"""How a run stands, in words."""

from textwrap import wrap

from tournament.errors import harmless
from tournament.records.activity import Status
from tournament.records.words import counted, duration
from tournament.report.cells import clipped

_BAR_WIDTH = 20
_NAME_WIDTH = 32
_TEXT_WIDTH = 200


def time_span(seconds: float) -> str:
    """As in "40 s", "2 min 5 s" and "3 days 4 h"."""
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    days, hour = divmod(hours, 24)
    if days:
        return f"{counted(days, 'day')} {hour} h"
    if hours:
        return f"{hours} h {minute} min"
    return f"{minutes} min {second} s" if minutes else f"{second} s"


def _one_line(text: str, width: int = _NAME_WIDTH) -> str:
    return clipped(harmless(" ".join(text[: 4 * width].split())), width)


def _count(status: Status) -> str:
    line = f"{status.done:,} of {counted(status.of, status.unit[:-1])}"
    if status.seconds_left is not None:
        about = "up to" if status.may_end_early else "about"
        line += f", {about} {time_span(max(status.seconds_left, 1))} left"
    return f"{status.doing}: {line}" if status.doing else line


def _work(status: Status) -> str:
    parts = [f"Running for {time_span(status.seconds)}"]
    if speed := status.speed:
        parts.append(f"{speed:{',.0f' if speed >= 10 else '.2g'}} {status.unit}/s")
    if not status.workers:
        parts.append("waiting for a worker")
    else:
        parts.append(f"{status.busy:,} of {counted(status.workers, 'worker')} busy")
    if status.open_calls:
        parts.append(f"{counted(status.open_calls, 'call')} open")
    return ", ".join(parts)


def _details(status: Status) -> list[str]:
    lines = []
    if status.unfinished:
        kind = "events" if status.unit == "events" else "blocks"
        lines.append(f"{counted(status.unfinished, 'hand')} done in unfinished {kind}")
    if status.slowest:
        bot, seconds = status.slowest
        lines.append(f"Slowest bot: {_one_line(bot)}, {duration(seconds)} a decision")
    if status.leader:
        bot, rate = status.leader
        lines.append(
            f"Ahead so far, maybe by luck: {_one_line(bot)}, {rate:+,.1f} {status.rate_unit}"
        )
    if status.long_call:
        bot, seconds = status.long_call
        lines.append(f"Waiting for {_one_line(bot)}: one call has taken {time_span(seconds)}")
    if status.text:
        lines.append(_one_line(status.text, _TEXT_WIDTH))
    return lines


def log_line(status: Status) -> str:
    sentences = [_count(status), _work(status), *_details(status)]
    return " ".join(f"{sentence.removesuffix('.')}." for sentence in sentences)


def terminal_lines(status: Status, width: int) -> list[str]:
    """None is wider than `width`."""
    count = _count(status)
    if (size := min(width - len(count) - 3, _BAR_WIDTH)) >= 5:
        full = size * status.done // max(status.of, 1)
        count = f"[{'#' * full:-<{size}}] {count}"
    details = [clipped(line, width) for line in _details(status)]
    return [*wrap(count, width), *wrap(_work(status), width), *details]
