"""PokerStars text comes to the results that were played, by its own sums and by PokerKit."""

import re
from collections import Counter

import pokerkit as pk
import pytest
from pokerkit.notation import PokerStarsParser

from tournament.games.stakes import shipped_game
from tournament.phh.pokerstars_terms import hand_words, roman

pytestmark = pytest.mark.filterwarnings("ignore:The field .time_zone_abbreviation")

BOTS = ["random", "caller", "tight", "raiser"]
UNEVEN = {"seats": 5, "stack": [9, 20, 33, 60, 60], "hands": 50}
RING = {"format": "ring", "seats": 5, "stack": 40, "format.sit_out": 0.2, "format.post": 0.8}
RING |= {"hands": 100}
EVENTS = {"format": "multi_table", "format.entrants": 12, "format.events": 3, "seats": 5}


@pytest.fixture
def export(play, cli):
    """Gives each recorded hand with its text."""

    def export(**keys):
        run = play(**{"bots": BOTS, "record": "all", "duplicate": False} | keys)
        out = run.path.with_suffix(".txt")
        status, said, errors = cli("export", run.path, out)
        hands = run.hands.sort("hand").collect().to_dicts()
        assert (status, said, errors) == (0, f"Wrote {len(hands):,} hands to {out}.\n", "")
        texts = out.read_text().split("\n\n\n\n")[:-1]
        numbers = [int(re.match(r"PokerStars Hand #(\d+): ", text)[1]) for text in texts]
        assert len(set(numbers)) == len(hands)
        by_number = dict(sorted(zip(numbers, texts, strict=True)))
        return list(zip(hands, by_number.values(), strict=True))

    return export


def results(text, ante=0):
    """Each seat's, as a tracker adds them up. It checks the all-ins and the pots on the way."""
    play, summary = text.replace("$", "").split("\n*** SUMMARY ***\n")
    stacks = {name: int(n) for name, n in re.findall(r"Seat \d+: (\S+) \((\d+) in chips\)", play)}
    left, bets, paid, dead, blinds = dict(stacks), Counter(), Counter(), 0, []
    live, taken, won = set(stacks), Counter(), Counter()
    for line in play.splitlines()[2 + len(stacks) :]:
        if found := re.fullmatch(r"(\S+): (\D+) (\d+)(?: to (\d+))?( and is all-in)?", line):
            name, verb, chips = found[1], found[2], int(found[3])
            if verb == "raises":
                assert int(found[4]) - chips == max(bets.values())
                chips = int(found[4]) - bets[name]
            is_dead = verb == "posts small blind" and "posts big blind" in blinds
            lost = chips if is_dead or verb == "posts the ante" else 0
            lost += chips // 3 if verb == "posts small & big blinds" else 0
            blinds.append(verb)
            left[name] -= chips
            bets[name] += chips - lost
            lost -= min(chips, ante) if verb == "posts the ante" else 0
            paid[name] += chips - lost
            dead += lost
            assert left[name] == 0 if found[5] else left[name] > 0
        elif found := re.fullmatch(r"Uncalled bet \((\d+)\) returned to (\S+)", line):
            left[found[2]] += int(found[1])
            paid[found[2]] -= int(found[1])
        elif found := re.fullmatch(r"(\S+) collected (\d+) from (.*pot.*)", line):
            won[found[1]] += int(found[2])
            taken[found[3], found[1]] += int(found[2])
        elif found := re.fullmatch(r"(\S+): folds", line):
            live.remove(found[1])
        elif re.match(r"\*\*\* (FLOP|TURN|RIVER)", line):
            bets.clear()
        else:
            assert re.match(r"\*\*\* |Dealt to |\S+: (checks|shows \[|mucks hand)|No low", line)
    total, rake = map(int, re.match(r"Total pot (\d+).* \| Rake (\d+)", summary).groups())
    assert total == paid.total() + dead == won.total() + rake
    if total and not rake:
        check_pots(summary, taken, paid, dead, live)
    in_summary = re.findall(r"Seat \d+: (\S+) .*(?:collected|won) \((\d+)\)", summary)
    assert {name: int(chips) for name, chips in in_summary if chips != "0"} == +won
    return [left[name] + won[name] - stacks[name] for name in stacks]


def check_pots(summary, taken, paid, dead, live):
    """Each pot holds what was paid up to an all-in, and goes only to those who paid so much."""
    stated = re.findall(r"((?:Main|Side) pot\S*) (\d+)\.", summary) or [("pot", taken.total())]
    levels = sorted({paid[name] for name in live})
    sums = [dead + sum(min(chips, level) for chips in paid.values()) for level in levels]
    assert len(stated) == len(levels)
    for (pot, size), level, high, low in zip(stated, levels, sums, [0, *sums], strict=False):
        shares = {name: chips for (each, name), chips in taken.items() if each == pot.lower()}
        assert int(size) == high - low == sum(shares.values())
        assert all(paid[name] >= level for name in shares)


@pytest.mark.mostly_slow(3)
@pytest.mark.parametrize("limit", ["no_limit", "pot", "fixed", "spread"])
@pytest.mark.parametrize("variant", ["holdem", "omaha", "omaha_hilo"])
@pytest.mark.parametrize(
    ("table", "sign"),
    [
        ({"seats": 2, "hands": 40}, "(button) (small blind)"),
        (UNEVEN, "from side pot"),
        (UNEVEN | {"ante": 2, "stack": [1, 3, 33, 60, 60]}, "posts the ante $1 and is all-in"),
        (RING | {"format.rake": 0.05}, "posts small & big blinds"),
        (UNEVEN | {"ante": 2, "ante_by": "big_blind"}, "posts the ante"),
        (UNEVEN | {"blinds": [1, 2, 4]}, "posts straddle $4"),
        (RING | {"ante": 1}, "posts small & big blinds"),
        (RING | {"ante": 2, "ante_by": "big_blind"}, "posts small & big blinds"),
        (EVENTS, "Level II ("),
    ],
    ids=str,
)
def test_the_lines_add_up_to_the_payouts(export, table, sign, variant, limit):
    exported = export(variant=variant, limit=limit, **table)
    for hand, text in exported:
        ante = 0 if "ante_by" in table else table.get("ante", 0)
        if hand["event"] is not None:
            ante = max(map(int, re.findall(r"the ante (\d+)", text)), default=0)
        assert results(text, ante) == hand["payouts"], text
    assert any(sign in text for _, text in exported)


class WiderParser(PokerStarsParser):
    """PokerKit's own knows no antes, and no game but no-limit hold'em."""

    ANTE_POSTING = re.compile(r"(?P<player>.+): posts the ante \D?(?P<ante>\d+)")
    VARIANT = re.compile(r" (?P<variant>Hold'em No Limit|Omaha Pot Limit) ")
    VARIANTS = {"Hold'em No Limit": "NT", "Omaha Pot Limit": "PO"}  # noqa: RUF012


def by_pokerkit(parser, text):
    (history,) = parser(text + "\n\n\n", error_status=True)
    payoffs = dict(zip(history.seats, tuple(history)[-1].payoffs, strict=True))
    return [payoffs[seat] for seat in sorted(payoffs)]


def why_it_parts(hand, text, payoffs):
    """The known reason why PokerKit does not come to our payouts."""
    if re.search(r"posts .* and is all-in", text):
        return "short_post"
    gaps = [abs(ours - theirs) for ours, theirs in zip(hand["payouts"], payoffs, strict=True)]
    is_split = max(Counter(re.findall(r"collected \S+ from (.*)", text)).values()) > 1
    return "odd_chips" if is_split and max(gaps) < len(gaps) else None


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("parser", "keys"),
    [
        (PokerStarsParser(), UNEVEN | {"hands": 5}),
        (PokerStarsParser(), UNEVEN),
        (PokerStarsParser(), {"seats": 2, "hands": 40}),
        (PokerStarsParser(), {"seats": 9, "bots": ["tight", "loose", "random"]}),
        (PokerStarsParser(), {"seats": 3, "limit": "spread"}),
        (PokerStarsParser(), {"format": "ring", "seats": 4}),
        (PokerStarsParser(), EVENTS | {"schedule": "no_antes"}),
        (WiderParser(), UNEVEN | {"ante": 1}),
        (WiderParser(), UNEVEN | {"variant": "omaha", "limit": "pot"}),
    ],
    ids=str,
)
def test_pokerkit_reads_back_the_same_results(export, parser, keys):
    exported, same = export(**keys), 0
    for hand, text in exported:
        payoffs = by_pokerkit(parser, text)
        same += payoffs == hand["payouts"]
        assert payoffs == hand["payouts"] or why_it_parts(hand, text, payoffs), text
    assert same > 0.9 * len(exported)


def test_awkward_names_stay_apart_and_are_read_back(export):
    names = ["a: folds", "a_folds", "A (1 in chips)", "a\\folds", "[Ah] ü", "***"]
    exported = export(bots=dict.fromkeys(names, "tight"), seats=7, hands=2)
    for hand, text in exported:
        assert results(text) == by_pokerkit(PokerStarsParser(), text) == hand["payouts"]
    (history,) = pk.HandHistory.from_pokerstars(exported[0][1])
    assert len(set(history.players)) == 7
    assert {"a_folds", "a_folds_2", "A_1_in_chips", "Ah_ü", "bot"} < set(history.players)


def test_two_runs_have_no_number_in_common(export):
    first, second = (export(seed=seed, hands=2)[0][1].partition(":")[0] for seed in (1, 2))
    assert first != second


@pytest.mark.parametrize(
    ("game", "hole", "board", "words"),
    [
        ("holdem", "Ah3d", "Kc9s7d5h2c", "high card Ace"),
        ("holdem", "6h6d", "2c2s7dJhKc", "two pair, Sixes and Deuces"),
        ("holdem", "Ah3d", "Kc9s4d5h2c", "a straight, Ace to Five"),
        ("holdem", "9h9d", "Kc9sKd5h2c", "a full house, Nines full of Kings"),
        ("holdem", "AhKh", "QhJhTh5d2c", "a Royal Flush"),
        ("omaha_hilo", "Ah2dKsKd", "8c6s4dJhQc", "HI: a pair of Kings; LO: 8,6,4,2,A"),
        ("omaha_hilo", "AhJdKsKd", "8c6s4d9hQc", "HI: a pair of Kings"),
    ],
)
def test_hands_have_the_names_that_pokerstars_gives_them(game, hole, board, words):
    assert hand_words(shipped_game(game), hole, board) == words


def test_levels_are_roman():
    assert [*map(roman, (4, 9, 14, 49, 200))] == ["IV", "IX", "XIV", "XLIX", "CC"]


def test_other_games_are_refused_or_left_out(play, cli, tmp_path):
    status, _, errors = cli("export", play(variant="razz", bots=BOTS[:2], hands=2).path, "a.txt")
    assert (status, "has razz" in errors, (tmp_path / "a.txt").exists()) == (2, True, False)
    run = play(variant="horse", bots=BOTS[:2], game_hands=1, hands=10)
    assert cli("export", run.path, "a.txt")[1] == (
        "Wrote 4 hands to a.txt. "
        "Left out, as neither hold'em nor Omaha (razz, stud7, stud7_hilo): 6.\n"
    )
    assert "Omaha Hi/Lo Limit ($2/$4 USD)" in (tmp_path / "a.txt").read_text()
