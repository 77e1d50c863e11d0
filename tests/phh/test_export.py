"""`tournament export` writes hands that our replay and PokerKit both settle as they were played."""

import json
import tomllib
from collections import Counter

import pokerkit as pk
import pytest
from pokerkit_peer import (
    RESHUFFLES,
    Remembered,
    Round,
    Showdown,
    has_open_pair,
    is_fixed,
    is_idle_check,
    live,
    shortfall,
)
from support import GAMES, ROOT, write

from tournament.phh.record import CODES

pytestmark = RESHUFFLES

BOTS = ["random", "caller", "tight", "raiser"]


@pytest.fixture
def export(play, cli):
    """Play and export. Our own replay must end each hand on the stacks written."""

    def export(**keys):
        run = play(**{"bots": BOTS, "record": "all", "duplicate": False} | keys)
        out = run.path.with_suffix(".phhs")
        status, said, errors = cli("export", run.path, out)
        assert (status, errors) == (0, "")
        with out.open("rb") as file:
            histories = list(pk.HandHistory.load_all(file))
        assert said == f"Wrote {run.manifest['hands_played']} hands to {out}.\n"
        assert len(histories) == run.manifest["hands_played"]

        status, said, errors = cli("replay", "--json", out)
        assert [json.loads(line) for line in said.splitlines()] == [
            {"file": str(out), "hand": str(n), "ok": True, "finishing_stacks": h.finishing_stacks}
            for n, h in enumerate(histories, 1)
        ]
        assert (status, errors) == (0, "")
        return run, histories

    return export


def why_refused(state, history, total):
    """The known reason why PokerKit will not take a raise that our replay has taken."""
    now = Round(state, fixed=history.small_bet is not None)
    if has_open_pair(state) and total > now.full + now.size:
        return "open_pair"
    if state.can_complete_bet_or_raise_to():
        is_least = total == min(now.full + now.step, state.stacks[now.seat] + state.bets[now.seat])
        return is_least and now.why_sizes_differ()
    # Its cap of four never lifts, where ours does in a round that two players start.
    is_capped = is_fixed(state) and now.full_raises == 4
    return "cap" if is_capped else now.why_only_we_raise()


def why_it_parts(state, history, words):
    """The known difference, if any, that keeps PokerKit from following this action."""
    if words[:2] == ["d", "db"] and state.bring_in and any(state.hole_dealing_statuses):
        assert len(live(state)) < state.player_count
        return "folded_cards_dealt_again"
    if words[1] not in ("f", "cc", "cbr"):
        return None
    if state.bring_in and state.board_cards and words[0] != f"p{state.actor_index + 1}":
        assert isinstance(state.operations[-1], pk.BoardDealing)
        return "common_card_picks_opener"
    if shortfall(state) and len(state.actor_indices) > 1:
        pays_more = state.stacks[state.actor_index] > state.checking_or_calling_amount
        if pays_more and (words[1] != "f" or not state.checking_or_calling_amount):
            return "short_blind_or_bring_in"
    if words[1] == "cbr" and not state.can_complete_bet_or_raise_to(int(words[2])):
        name = why_refused(state, history, int(words[2]))
        assert name, "no known difference explains why PokerKit refuses this raise"
        return name
    return None


def replay_strictly(history):
    """None if PokerKit ends on the stacks written, or else the name of the difference."""
    state, showdown = history.create_state(), Showdown()
    state.hand_types = tuple(map(Remembered, state.hand_types))
    for action in history.actions:
        if is_idle_check(state):  # Nobody was asked, so the record has no such action.
            state.check_or_call()
        if state.card_burning_status and not any(state.standing_pat_or_discarding_statuses):
            state.burn_card("??")
        if name := why_it_parts(state, history, action.split()):
            return name
        if state.showdown_indices:
            showdown.note(state)
        pk.parse_action(state, action)
    if is_idle_check(state):
        state.check_or_call()
    while state.card_burning_status:  # Before a last draw in which all stood pat.
        state.burn_card("??")
    assert not state.status, "PokerKit plays on"
    stacks = zip(history.starting_stacks, history.finishing_stacks, strict=True)
    return showdown.difference(state, [end - start for start, end in stacks])


def differences(histories):
    counts = Counter()
    for history in histories:
        try:
            counts[replay_strictly(history)] += 1
        except Exception as error:
            error.add_note(history.dumps())
            raise
    return counts


def tables(game):
    has_blinds = game not in ("stud7", "stud7_hilo", "razz")
    most = GAMES[game][-1]
    yield {"seats": 2}
    yield {"seats": 4}
    yield {"stack": [23, 70], "ante": 2, "small_bet": 4}
    yield {"stack": [9, 150, 31, 64, 1, 17, 90, 40, 25, 55][:most], "ante": 2, "small_bet": 4}
    if has_blinds:
        yield {"stack": [60, 35], "ante": 3, "ante_by": "big_blind"}
        straddle = {} if game == "short_deck" else {"blinds": [1, 2, 4]}
        yield {"stack": [60, 12, 35, 90], "ante": 3, "ante_by": "big_blind"} | straddle


@pytest.mark.parametrize("code", CODES)
@pytest.mark.mostly_slow(2)
def test_every_variant_is_settled_the_same(export, code):
    game, limit = CODES[code]
    counts = Counter()
    for table in tables(game):
        _, histories = export(variant=game, limit=limit, hands=10, **table)
        assert {history.variant for history in histories} == {code}
        counts += differences(histories)
    assert counts[None] > 0.6 * counts.total(), counts


@pytest.mark.parametrize("code", CODES)
@pytest.mark.mostly_slow(4)
def test_pokerkit_as_it_comes_settles_the_usual_table(export, code):
    game, limit = CODES[code]
    _, histories = export(variant=game, limit=limit, hands=6, seats=3)
    same = [history for history in histories if replay_strictly(history) is None]
    assert len(same) >= 6
    for history in same:
        *_, state = history
        assert state.stacks == history.finishing_stacks


def test_players_run_from_the_left_of_the_button(export):
    run, histories = export(stack=[50, 60, 70], blinds=[1, 2, 4], ante=1, hands=12)
    rows = {row["hand"]: row for row in run.hands.collect().iter_rows(named=True)}
    assert sorted(history.hand for history in histories) == sorted(rows)
    for history in histories:
        row = rows[history.hand]
        order = [(row["button"] + step) % 3 for step in (1, 2, 3)]
        assert history.players == [row["bots"][seat] for seat in order]
        assert history.starting_stacks == [row["stacks"][seat] for seat in order]
        assert history.finishing_stacks == [row["stacks"][s] + row["payouts"][s] for s in order]
        assert (history.blinds_or_straddles, history.antes) == ([1, 2, 4], [1, 1, 1])


@pytest.mark.parametrize(
    ("game", "verbs"),
    [("holdem", "dh dh sm sm db db db"), ("stud7", "dh dh sm sm" + " dh dh" * 4 + " sm sm")],
)
def test_all_in_hands_are_shown_before_the_run_out(export, game, verbs):
    _, histories = export(variant=game, stack=1, ante=1, hands=6)
    for history in histories:
        assert [action.split()[1] for action in history.actions] == verbs.split()
    assert set(differences(histories)) <= {None, "odd_chips"}


def test_a_full_stud_table_gets_its_common_card(export):
    _, histories = export(variant="stud7", seats=8, bots=["caller", "caller"], hands=16)
    assert all(any(action.startswith("d db") for action in h.actions) for h in histories)
    assert differences(histories)[None] > 0


def test_a_higher_cap_is_written_for_our_replay(export):
    table = {"limit": "fixed", "seats": 3, "stack": 40, "max_raises": 6}
    _, histories = export(bots=["raiser", "raiser"], hands=6, **table)
    assert differences(histories) == {"cap": len(histories)}


def test_any_name_survives(export):
    names = ['say "hi"', "it's '''", "back\\slash\\n", "né ♠ 🂡 # x"]
    _, histories = export(bots={name: {"builtin": "caller"} for name in names}, hands=12)
    assert {name for history in histories for name in history.players} == set(names)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"variant": "baseball"}, "no variant code for baseball"),
        ({"limit": "spread"}, "holdem only with limit=no_limit or fixed, not spread"),
        ({"limit": "pot"}, "holdem only with limit=no_limit or fixed, not pot"),
        ({"variant": "stud7", "bring_in_by": "high"}, "this stud7 is not the usual one"),
        ({"flush_beats_full_house": True}, "this holdem is not the usual one"),
    ],
)
def test_a_game_that_phh_lacks_is_refused(play, cli, tmp_path, keys, reason):
    run = play(bots=BOTS, hands=12, record="all", **keys)
    status, said, errors = cli("export", run.path, "out.phhs")
    assert (status, said, list(tmp_path.iterdir())) == (2, "", [run.path])
    assert reason in errors


@pytest.mark.parametrize(
    ("usual", "changed"),
    [("deal_down: 2", "deal_down: 3"), ("  - blinds\n", ""), ("- blinds", "- button_blind")],
)
def test_a_changed_game_under_a_shipped_name_is_refused(play, cli, tmp_path, usual, changed):
    text = (ROOT / "configs/variant/holdem.yaml").read_text().replace(usual, changed)
    run = play(variant=write(tmp_path / "mine.yaml", text), bots=BOTS, hands=12, record="all")
    status, _, errors = cli("export", run.path, "out.phhs")
    assert (status, list(tmp_path.glob("*out*"))) == (2, [])
    assert "this holdem is not the usual one" in errors


def test_an_existing_file_is_kept(play, cli, tmp_path):
    out = write(tmp_path / "out.phhs", "mine")
    status, _, errors = cli("export", play(bots=BOTS, record="all").path, out)
    assert (status, out.read_text()) == (2, "mine")
    assert "already exists" in errors


@pytest.mark.parametrize(
    ("out", "reason"), [("out.phh", "ends in .phhs"), ("no/out.phhs", "folder does not exist")]
)
def test_a_bad_destination_is_refused(play, cli, tmp_path, out, reason):
    status, _, errors = cli("export", play(bots=BOTS, record="all").path, out)
    assert (status, (tmp_path / out).exists()) == (2, False)
    assert reason in errors


def test_a_run_without_hands_says_how_to_get_them(play, cli, tmp_path):
    run = play(bots=BOTS, record="none")
    status, _, errors = cli("export", run.path, "out.phhs")
    assert (status, (tmp_path / "out.phhs").exists()) == (2, False)
    assert f"tournament run {run.path / 'config.yaml'} record=all" in errors


def test_a_sample_says_that_it_is_one(play, cli, tmp_path):
    run = play(bots=["caller", "tight"], hands=20_000, record="sample")
    status, said, _ = cli("export", run.path, "out.phhs")
    count = len(tomllib.loads((tmp_path / "out.phhs").read_text(encoding="utf-8")))
    assert (status, 0 < count < 20_000) == (0, True)
    assert f"Wrote {count:,} hands" in said
    assert "record=all" in said
