"""Which adjustment for luck a run has."""

from collections.abc import Sequence
from typing import NamedTuple

from engine_ext.bindings.spec import Structure
from engine_ext.fitted.api import why_not_fitted
from engine_ext.runners.row_layout import FITTED
from tournament.bots.spec import BotSpec, needs_python
from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.records.blocks import Blocks
from tournament.records.run_info import FormatFacts
from tournament.worker.stand_ins import MOST_FITTED_HANDS


class Luck(NamedTuple):
    """A run's adjustment."""

    key: bool | str  # The value of `luck` to save.
    estimator: str | None
    not_fitted: str  # Why the run could not be fitted, if that is so.


def _obstacle(facts: FormatFacts, structure: Structure, blocks: Blocks) -> str:
    if facts.has_events:
        return "an event pays for places"
    if facts.carries_stacks:
        return "stacks carry over between hands"
    if blocks.match_size > MOST_FITTED_HANDS:
        return f"a match has over {MOST_FITTED_HANDS:,} hands"
    return why_not_fitted(structure) or ""


def chosen_luck(
    config: RunConfig,
    facts: FormatFacts,
    structure: Structure,
    blocks: Blocks,
    user_bots: Sequence[BotSpec],
) -> Luck:
    """`luck=auto` goes by the kinds of the bots, so that no result depends on timing."""
    key, obstacle = config.luck, _obstacle(facts, structure, blocks)
    if facts.has_events:
        if key and key != FITTED:
            raise InputError(
                f"luck cannot be taken out of format={facts.name}: it is measured in chips, and "
                "an event pays for places. Drop it: luck=null."
            )
        return Luck(key or False, None, obstacle)
    if key is None:
        is_worth_fitting = not obstacle and any(bot.is_slow for bot in user_bots)
        key = FITTED if is_worth_fitting else needs_python(user_bots)
    is_default = key is True or (key == FITTED and obstacle)
    return Luck(key, config.fallbacks.estimator if is_default else key or None, obstacle)
