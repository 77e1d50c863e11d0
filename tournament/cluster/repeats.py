"""Leaves out what a bot prints again, when a hand is played in more than one task."""

from collections import Counter, OrderedDict

from tournament.bots.output import Place, Printed
from tournament.worker.tasks import BotMessage, Notify

_MOST_PLACES = 10_000


class Repeats:
    """Passes messages on to `notify`. It remembers only the latest hands in which bots printed."""

    def __init__(self, notify: Notify) -> None:
        self._notify = notify
        # How many pieces each task has had from a bot, in one seat of one hand.
        self._counts: OrderedDict[tuple[str, Place], Counter[object]] = OrderedDict()

    def tell(self, task: object, message: BotMessage) -> None:
        if isinstance(message, Printed):
            bot = message.bot
            pieces = tuple(each for each in message.pieces if self._is_new(task, bot, each[0]))
            if not pieces:
                return
            message = Printed(bot, pieces)
        self._notify(message)

    def _is_new(self, task: object, bot: str, place: Place) -> bool:
        if place[0] < 0:
            return True
        counts = self._counts.setdefault((bot, place), Counter())
        is_new = counts[task] == max(counts.values(), default=0)
        counts[task] += 1
        if len(self._counts) > _MOST_PLACES:
            self._counts.popitem(last=False)
        return is_new

    def forget(self) -> None:
        """Hands of the same numbers may have other line-ups from here on."""
        self._counts.clear()
