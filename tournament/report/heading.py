"""What a run plays, in words."""

from collections.abc import Sequence

from engine_ext.bindings.game import Game
from engine_ext.bindings.spec import BETTING_PHASES, MAX_CHIPS, Structure
from tournament.formats.registry import format_of
from tournament.planning.plan import Plan
from tournament.records.words import counted

_LIMIT_WORDS = {"fixed": "fixed-limit", "spread": "spread-limit", "pot": "pot-limit"}


def _chip_words(game: Game, stacks: Sequence[int]) -> str:
    """The stacks, and the rake if there is any."""
    words = "stacks " + "/".join(map(str, stacks if len(set(stacks)) > 1 else stacks[:1]))
    cap = f" up to {game.stakes.rake_cap}" if game.stakes.rake_cap < MAX_CHIPS else ""
    return f"{words}, rake {game.stakes.rake / 1e4:g}%{cap}" if game.stakes.rake else words


def table_words(game: Game, stacks: Sequence[int]) -> str:
    stakes, seats = game.stakes, f"{len(stacks)} seats"
    if not stakes.small_bet:
        return f"{game.variant.name}, {seats}"
    parts = [f"{_LIMIT_WORDS.get(stakes.limit, 'no-limit')} {game.variant.name}", seats]
    if stakes.blinds:
        blinds = "/".join(map(str, stakes.blinds))
        parts.append(f"{'blinds' if len(stakes.blinds) > 1 else 'button blind'} {blinds}")
    if stakes.ante:
        parts.append(f"{'big-blind ' if stakes.big_blind_ante else ''}ante {stakes.ante}")
    if stakes.bring_in:
        parts.append(f"bring-in {stakes.bring_in}")
    if stakes.limit == "fixed":
        parts.append(f"bets {'/'.join(map(str, _fixed_sizes(game)))}")
    if stakes.is_acpc:
        parts.append("ACPC rules")
    if stakes.limit == "spread":
        parts.append(f"bets {stakes.small_bet}-{stakes.max_bet}")
    return ", ".join([*parts, _chip_words(game, stacks)])


def _fixed_sizes(game: Game) -> list[int]:
    rounds = [phase for phase in game.variant.phases if phase.kind in BETTING_PHASES]
    has_one_round = [phase.kind for phase in rounds] == ["bet"]  # The other kinds hold several.
    if has_one_round or any(phase.small_bets for phase in rounds):
        return [game.stakes.least_bet(phase) for phase in rounds]
    return [game.stakes.small_bet, game.stakes.big_bet]


def structure_words(structure: Structure) -> str:
    """The games and the table in a line. An event's stakes are those of its first level."""
    first, stacks = structure.first, structure.stacks
    if not structure.is_mixed:
        return table_words(first, stacks)
    limits = {game.stakes.limit for game in structure.firsts}
    limit = _LIMIT_WORDS.get(limits.pop(), "no-limit") + " " if len(limits) == 1 else ""
    name = f"{limit}{structure.name}, {counted(structure.game_hands, 'hand')} of each game"
    parts = [name, f"{len(stacks)} seats", f"small bet {first.stakes.small_bet}"]
    return ", ".join([*parts, _chip_words(first, stacks)])


def heading(plan: Plan) -> str:
    job, info = plan.job, plan.job.info
    table = f"{structure_words(job.structure)}, seed {plan.config.seed}"
    return f"{table}\n{format_of(info).heading(info, job.pairing, job.blocks.length)}"


def late_stop_note(plan: Plan) -> str | None:
    """What to say of a run that ends before `stop` takes its first look."""
    info, length = plan.job.info, plan.job.blocks.length
    earliest = info.first_look * info.match_size
    if not info.stops_early or info.format.drops_bots or info.format.has_events:
        return None
    if earliest < length:
        return None
    note = f"Nothing stops before {earliest:,} hands, so all {length:,} will be played."
    if plan.config.match_length == 1:
        return note
    return f"{note} A run with a lower match_length can stop sooner."
