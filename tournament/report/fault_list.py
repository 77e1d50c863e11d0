"""Each bot's distinct errors, as the report lists them."""

from dataclasses import dataclass, field
from itertools import islice, zip_longest
from pathlib import Path

from tournament.execute.shown_hands import hands_numbered
from tournament.records.distinct_errors import is_pooled
from tournament.records.incidents import KINDS, Incident
from tournament.records.words import counted
from tournament.report.findings import deeds
from tournament.report.replayer import Example
from tournament.report.story import Row, split_cards
from tournament.stats.faults import Error, Faults

MAX_LISTED = 1000  # Errors, of all bots together.
MAX_LINKED = 200  # Of those, the ones whose hands are in the replayer.
_LONGEST_LINE = 200


@dataclass
class Listed:
    """One error. `link` names its step in the replayer, if its hand is there."""

    count: str
    title: str
    first: Incident | None
    link: str | None = None


@dataclass
class FaultyBot:
    """A bot's part of the list."""

    number: int  # Among the run's bots.
    name: str
    summary: str
    errors: list[Listed] = field(default_factory=list)
    unlisted: int = 0


def _title(error: Error) -> str:
    deed = KINDS[error.kind][0]
    if error.first is None:
        return f"{deed}, with no message kept"
    return f"{deed}: {error.first.message.splitlines()[0][:_LONGEST_LINE]}"


def _count(error: Error) -> str:
    if error.count == 1:
        return "Once"
    has_others = error.first is not None and is_pooled(error.first.known_error)
    return f"{error.count:,} times" + (", with this message or others" if has_others else "")


def _summary(faults: Faults, bot: str) -> str:
    line = f"It {deeds(faults.of(bot))}"
    if hands := faults.hands.get(bot):
        line += f", in {counted(hands, 'hand')}"
    if bot in faults.disqualified:
        line += f". It is disqualified: {faults.disqualified[bot]}"
    return f"{line}."


def fault_mark(hand: Row, error: Error) -> tuple[int, str]:
    """The event at which an error first came, and what to say there."""
    assert error.first is not None
    said, entries = f"{error.bot} {_title(error)}", 0
    if error.first.entry < 0:
        return (
            0,
            f"{'As it was made' if error.first.step < 0 else 'In or before this hand'}, {said}",
        )
    for index, event in enumerate(hand["events"]):
        if entries >= error.first.entry and event["seat"] == error.first.seat:
            return index, f"The default stood in, since {said}"
        entries += max(len(split_cards(event["cards"])), 1)
    return len(hand["events"]) - 1, f"After the hand, {said}"


def fault_list(
    faults: Faults, names: list[str], run: Path
) -> tuple[list[FaultyBot], list[Example]]:
    """The bots with faults, the worst first, and the hands in which their errors first came."""
    bots = [
        FaultyBot(n, bot, _summary(faults, bot)) for n, bot in enumerate(names) if faults.of(bot)
    ]
    bots.sort(key=lambda bot: (bot.name not in faults.disqualified, -faults.of(bot.name).total()))
    # Each bot gets its commonest error before any gets its second.
    rounds = zip_longest(*(faults.errors(bot.name) for bot in bots))
    errors = list(islice((error for each in rounds for error in each if error), MAX_LISTED))
    numbers = [error.first.hand for error in errors if error.first and error.first.hand >= 0]
    hands, examples = hands_numbered(run, set(numbers[:MAX_LINKED])), []
    by_name = {bot.name: bot for bot in bots}
    for error in errors:
        listed = Listed(_count(error), _title(error), error.first)
        if error.first and (hand := hands.get(error.first.hand)):
            event, text = fault_mark(hand, error)
            listed.link = f"hand-{error.first.hand}-{event}"
            examples.append(Example(hand, "Hands with faults", {event: text}))
        by_name[error.bot].errors.append(listed)
    for bot in bots:
        bot.unlisted = len(faults.errors(bot.name)) - len(bot.errors)
    return bots, examples
