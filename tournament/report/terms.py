"""What the report's words mean."""

from collections.abc import Iterable

from tournament.records.run_info import RunInfo

_FORMATS = {
    "round_robin": {"round robin": "Every line-up of the bots plays, or a sample of them."},
    "gauntlet": {"gauntlet": "Each candidate meets the same opponents."},
    "race": {"race": "A gauntlet that drops the weaker candidates as it goes."},
    "ring": {"ring game": "A cash game, in which stacks carry over and players buy in again."},
}
# By the heading of a column.
_COLUMNS = {
    "95% interval": "The error bar. It holds the true figure in at least about 95 runs of 100.",
    "chips": "What a bot really won, with its luck left in.",
    "could be": "The ranks that the results do not rule out.",
    "run-off": "The rank if the worst bot and its results are dropped, again and again. "
    "Beating weak bots then counts for nothing.",
    "verdict": "What is shown beyond luck: better, worse, equivalent (within a margin that was "
    "set for the run), or else undecided. It allows for the number of comparisons.",
    "faults": "A bot's failures, such as exceptions, illegal moves and late answers.",
    "buy-ins": "How many times a bot bought chips.",
    "rake": "The chips that the house took from the pots that a bot won.",
    "entries": "How many times a bot was entered. One event may have it many times.",
    "in the money": "The share of its entries that ended in a paid place.",
    "wins": "How many of its entries came first.",
    "mean place": "Where its entries finished, on average.",
    "VPIP": "The share of hands in which it chose to call or raise in the first round.",
    "PFR": "The share of hands in which it raised in the first round.",
    "3-bet": "How often it raised the first raise of the first round, when it could.",
    "fold to 3-bet": "How often it folded when its own first raise was raised.",
    "c-bet": "How often, as the first round's last raiser, it opened the next round's betting.",
    "fold to c-bet": "How often it folded to such a bet.",
    "all in": "The share of hands in which it put in all its chips.",
    "showdown": "The share of hands in which it reached a showdown.",
    "won there": "The share of its showdowns that it won.",
    "aggression": "Its bets and raises for each call, after the first round.",
    "not shown": "The part of its rate that comes from hands in which it reached no showdown.",
}


def terms(info: RunInfo, headings: Iterable[str]) -> dict[str, str]:
    """The meaning of each term of a page whose tables have these headings."""
    found = dict(_FORMATS.get(info.format.name, {}))
    if info.format.rates_prizes:
        found[info.rate_unit] = (
            "A bot's rate: its return on its buy-ins. At 0 its prizes just pay for them, and at "
            "-100 it won nothing."
        )
    else:
        found[info.rate_unit] = f"A bot's rate: the {info.unit} that it wins in 100 hands."
    if info.format.has_field:
        found["candidate"] = "A bot that is rated."
        found["field"] = "The opponents that each candidate meets. They are not rated."
    if info.baseline is not None:
        found["baseline"] = "The bot that the others are compared with."
        found["difference"] = (
            "A bot's rate less the baseline's. Both may lose while the difference is above 0."
        )
    found["give or take"] = (
        "How far luck may have moved a gap, at 95% confidence for all pairs of bots at once."
    )
    if info.luck:
        found["luck taken out"] = (
            "A correction for good and bad cards. It is 0 on average, so it favours no bot."
        )
        found["plain hand"] = "A deal that is played once, with its luck left in."
    shown = set(headings)
    return found | {term: meaning for term, meaning in _COLUMNS.items() if term in shown}
