"""What becomes of the stacks from one hand to the next."""

from typing import ClassVar

from tournament.records.run_info import FormatFacts
from tournament.stats.tables.standings import Summary


class Stacks:
    """A way with stacks. In this one every hand starts afresh, and subclasses carry them over."""

    facts = FormatFacts()
    # The terminal's standings after the interval: by title, the table's column and its form.
    columns: ClassVar = {"hands": ("hands", ","), "chips": ("chips", "+,")}

    @staticmethod
    def notes(summary: Summary) -> list[str]:
        """Sentences that a reader of the standings should have."""
        return []
