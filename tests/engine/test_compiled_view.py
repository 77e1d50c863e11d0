"""A compiled bot sees what a Python bot sees, and its answers are checked."""

import json
import math
import re
import shutil

import pytest
from compiled import build, c_bot, loaded
from support import DECK, GAMES, LIMITS, ROOT, act

from engine_ext.bindings.rng import Rng
from engine_ext.bindings.values import DECISIONS, EVENT_KINDS, ROLES
from engine_ext.runners.call_slot import CallSlot
from tournament import Action, IllegalAction, Observation, start_hand
from tournament.bots.commands import INCLUDE
from tournament.planning.plan import make_plan

AT_THE_END = ("round", "pot", "bets", "equity")  # A HandResult lacks these.


@pytest.fixture(scope="module")
def tell_all(tmp_path_factory):
    source = tmp_path_factory.mktemp("bot") / "tell_all.c"
    return build(shutil.copy(ROOT / "tests/engine/tell_all.c", source))


def cards(some):
    return [*map(DECK.index, some), *[255] * (20 - len(some))]


def by_seat(values, rest=0):
    return [*values, *[rest] * (10 - len(values))]


def mask(places):
    return sum(1 << place for place in places)


def expected(seen, rng):
    """The whole of the struct, with all that lies past each count."""
    numbers = "to_choose to_call min_raise_to max_raise_to big_raise_to seat seats button"
    numbers += " hand_number small_bet ante variant"
    view = {name: getattr(seen, name, 0) for name in numbers.split()}
    for name in ("stacks", "payouts", "blinds", "players", "card_counts"):
        view[name] = by_seat(getattr(seen, name, ()))
    if isinstance(seen, Observation):
        equity = seen.equity(3) if seen.small_bet else -1
        view |= {"round": seen.round, "pot": seen.pot, "bets": by_seat(seen.bets), "equity": equity}
    return view | {
        "decision": DECISIONS.index(getattr(seen, "decision", None)),
        "limit": LIMITS.index(seen.limit),
        "live": mask(seen.live),
        "hole": cards(seen.hole),
        "hole_count": len(seen.hole),
        "board": cards(seen.board),
        "board_count": len(seen.board),
        "up_cards": by_seat([cards(each) for each in seen.up_cards], cards([])),
        "up_counts": by_seat([len(each) for each in seen.up_cards]),
        "wild_cards": mask(seen.hole.index(card) for card in seen.wild_cards),
        "wild_ranks": mask(rank - 2 for rank in seen.wild_ranks),
        "fatal_ranks": mask(rank - 2 for rank in seen.fatal_ranks),
        "match_length": seen.match_length or 0,
        "level": seen.event.level if seen.event else 0,
        "players_left": seen.event.players_left if seen.event else 0,
        "has_bank": math.isfinite(seen.time_left),
        "rank": seen.rank_hand().value,
        "random": rng.random(),
        "history": [
            [EVENT_KINDS.index(kind), -1 if seat is None else seat, amount, cards(c), len(c), round]
            for kind, seat, amount, c, round in seen.history
        ],
    }


class Mirror:
    """The strategy of tell_all.c."""

    def __init__(self, views, rng):
        self.views, self.rng = views, rng

    def hand_ended(self, seen):
        self.views.append(expected(seen, self.rng))

    def act(self, obs):
        if obs.decision not in ("bet", "bring_in", "open"):
            return self.choose(obs)
        pick = self.rng.randrange(8)
        self.hand_ended(obs)
        if pick < 2 and obs.can_raise:
            return Action.raise_to((pick and obs.big_raise_to) or obs.min_raise_to)
        return Action.fold() if pick == 7 else Action.call()

    _decide = act

    def choose(self, obs):
        self.hand_ended(obs)
        if obs.decision == "arrange":
            return obs.default_action()
        if obs.decision == "swap":
            return Action.swap(ROLES[self.rng.randrange(3)])
        count = self.rng.randrange(3) if obs.decision == "draw" else obs.to_choose
        return Action.give_up(obs.hole[:count])


class Indirect:
    """So the table shows it Observations, as an audit or another process does."""

    def __init__(self, player):
        self.act, self._decide, self.hand_ended = player.act, player._decide, player.hand_ended


def row_of(job, factory):
    """The first two matches or the first event, against `random`."""
    opponent = job.bots["random"].factory(job.context())
    runner = job.runner([factory, opponent], CallSlot(), None)
    runner.keeps_moves = True
    length = 1 if job.info.format.has_events else 2 * job.blocks.match_size
    lineup = [place % 2 for place in range(job.places)]
    return runner.play(lineup, 0, length, 0, 0, 0, {}), runner.moves


TABLES = {
    **{game: {"variant": game, "seats": 3} for game in GAMES},
    "full": {"seats": 10, "ante": 1, "limit": "pot", "match_length": 1},
    "mix": {"variant": ["stud7", "holdem", "badugi"], "game_hands": 1, "match_length": 3},
    "luck": {"variant": "deuce_triple", "luck": True, "clock.bank": 1000},
    "ring": {"format": "ring", "seats": 4, "match_length": 6},
    "event": {"format": "sit_and_go", "seats": 3, "limit": "no_limit"},
}


@pytest.mark.mostly_slow(12)
@pytest.mark.parametrize("keys", TABLES.values(), ids=TABLES)
def test_the_view_and_the_row_are_those_of_a_python_bot(tell_all, tmp_path, capsys, keys):
    length = {} if "sit_and_go" in keys.values() else {"match_length": 2}
    job = make_plan(None, {"bots": ["caller", "random"], "seed": 1} | length | keys).job
    library, views = loaded(tell_all, tmp_path), []
    row = row_of(job, lambda rng: Mirror(views, rng))
    assert len(views) > 3

    def without_log(rng):
        library.wants_log = False
        return library(rng)

    for factory in (without_log, library, lambda rng: Indirect(library(rng))):
        assert row_of(job, factory) == row
        told = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
        for view in told:
            for name in () if view["decision"] else AT_THE_END:
                del view[name]
        assert told == views


def test_no_event_is_left_past_the_count_or_for_a_later_call(tmp_path):
    """Either could hold another seat's discards, or the board that this deal is about to get."""
    head = """static const PokerEvent *kept, blank;
    static int is_left(size_t place) { return kept && memcmp(&kept[place], &blank, sizeof blank); }
    """
    body = """size_t count;
    if (is_left(0)) return (PokerMove){POKER_FOLD};
    kept = view->history(&count);
    if (!is_left(count - 1) || is_left(count)) return (PokerMove){POKER_FOLD};"""
    player = loaded(c_bot(tmp_path / "bot.c", body, head), tmp_path)(Rng())
    for moves in ("c c c c c c", ""):
        hand = start_hand("holdem", seed=1)
        act(hand, moves)
        assert player.act(hand.view()) == Action.call()


def test_the_headers_numbers_are_the_engines(tmp_path):
    kinds = [kind for kind in EVENT_KINDS if kind != "deal_down"]
    numbers = {f"EVENT_{kind}": EVENT_KINDS.index(kind) for kind in kinds}
    numbers |= {name: number for number, name in enumerate(DECISIONS[1:-1], 1)}
    numbers |= {f"{name.removesuffix('_limit')}_limit": n for n, name in enumerate(LIMITS)}
    checks = [f'_Static_assert(POKER_{k.upper()} == {n}, "{k}");' for k, n in numbers.items()]
    c_bot(tmp_path / "bot.c", head="\n".join(checks))
    version = re.search(r"POKER_VERSION (\d+)", (INCLUDE / "poker_bot.h").read_text())[1]
    assert f"poker_version: i32 = {version};" in (INCLUDE / "poker_bot.rs").read_text()


@pytest.fixture(scope="module")
def obedient(tmp_path_factory):
    head = """static PokerMove move;
    const char *poker_load(const PokerSettings *given) {
        move = (PokerMove){atoll(given->text("kind", "")), atoll(given->text("amount", ""))};
        return NULL;
    }
    PokerMove poker_choose(void *self, const PokerView *view) { return move; }"""
    return c_bot(tmp_path_factory.mktemp("bot") / "bot.c", "return move;", head)


@pytest.mark.parametrize(
    ("variant", "kind", "amount"),
    [
        *[("holdem", kind, 4) for kind in (-1, 3, 4, 256, 2**32 + 1, -(2**63))],
        *[("holdem", 2, amount) for amount in (0, -4, 3, 201, 2**32 + 4, 2**63 - 1)],
        *[("draw5", kind, 0) for kind in (0, 1, 2, 4)],
        *[("draw5", 3, amount) for amount in (-1, 32, 2**32, -(2**63))],
        *[("chinese", 3, amount) for amount in (0, 7 | 31 << 13, 7 | 31 << 16 | 1 << 40, -1)],
    ],
)
def test_garbage_is_an_illegal_action(obedient, tmp_path, variant, kind, amount):
    hand = start_hand(variant, seed=1)
    act(hand, "c c" if variant == "draw5" else "")
    player = loaded(obedient, tmp_path, kind=kind, amount=amount)(Rng())
    with pytest.raises(IllegalAction, match="Legal: "):
        player.act(hand.view())
