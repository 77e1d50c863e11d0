"""Hand histories as sites and scripts write them, and files of any size."""

import json
import tomllib
import tracemalloc
from contextlib import redirect_stdout
from decimal import Decimal

import pokerkit as pk
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write
from test_replay import DEAL, REAL_HANDS, RIVER, history, needs_real_hands, reports

from tournament.cli import main
from tournament.phh import files
from tournament.phh.amounts import without_float_error

FOLDS = history(f"{DEAL}, p3 f, p1 f")
FIVE = ", ".join(f"d dh p{seat} ????" for seat in range(1, 6))


@pytest.fixture
def replay_text(cli, tmp_path):
    def replay_text(text):
        (tmp_path / "a.phhs").write_bytes(text.encode())
        return [json.loads(line) for line in cli("replay", "--json", "a.phhs")[1].splitlines()]

    return replay_text


def five_handed(actions, blinds, stacks=(100,) * 5):
    fields = {"antes": [0] * 5, "blinds_or_straddles": blinds, "starting_stacks": list(stacks)}
    return history(f"{FIVE}, {actions}", **fields)


@pytest.mark.parametrize(
    ("blinds", "actions", "stacks"),
    [
        # The poster has the option, and then takes 1 + 2 with a bet that is not called.
        (
            [1, 2, 0, -2, 0],
            "p3 f, p4 cc, p5 f, p1 f, p2 cc, d db 9c6d2h, p2 cc, p4 cbr 4, p2 f",
            [99, 98, 100, 103, 100],
        ),
        ([1, 2, -2, 0, -2], "p3 cbr 4, p4 f, p5 f, p1 f, p2 f", [99, 98, 105, 100, 98]),
        ([1, 2, 4, 0, -2], "p4 f, p5 cbr 8, p1 f, p2 f, p3 f", [99, 98, 96, 100, 107]),
        ([2, 0, 0, -2, 0], "p2 cbr 6, p3 f, p4 f, p5 f, p1 f", [98, 104, 100, 98, 100]),
        ([1, 2, 0, -0.5, 0], "p3 f, p4 f, p5 f, p1 f", [99, 101.5, 100, 99.5, 100]),
    ],
)
def test_a_blind_out_of_turn_is_live_and_does_not_move_the_opener(
    replay_text, blinds, actions, stacks
):
    (report,) = replay_text(five_handed(actions, blinds))
    assert (report["finishing_stacks"], "unfinished" in report) == (stacks, False)


def test_nobody_opens_because_of_a_blind_out_of_turn(replay_text):
    (report,) = replay_text(five_handed("p5 f", [1, 2, 0, -2, 0]))
    assert "p3 is to act" in report["error"]


@given(st.lists(st.integers(-(10**6), 10**6), min_size=1, max_size=20))
def test_a_sum_of_floats_is_read_as_the_cents_that_were_meant(cents):
    written = repr(sum(amount / 100 for amount in cents))
    assert without_float_error(Decimal(written)) * 100 == sum(cents)


@pytest.mark.parametrize("written", ["0.000001", "100.305", "33.333333333333336", "0.1000001"])
def test_other_amounts_are_left_as_written(written):
    assert without_float_error(Decimal(written)) == Decimal(written)


def test_float_errors_are_taken_out_of_every_field(replay_text):
    text = history(
        f"{DEAL}, p3 cbr 0.6000000000000001, p1 f, p2 f",
        blinds_or_straddles=[0.1, 0.30000000000000004, 0],
        antes=[0, 5.551115123125783e-17, -5.551115123125783e-17],
        min_bet=0.29999999999999993,
        starting_stacks="[100.30000000000001, 99.69999999999999, 123456789.30000001]",
        finishing_stacks="[100.20000000000002, 99.39999999999999, 123456789.70000002]",
    )
    stacks = [100.2, 99.4, 123456789.7]
    assert replay_text(text) == [{"file": "a.phhs", "ok": True, "finishing_stacks": stacks}]


def test_an_amount_that_no_chip_divides_is_named(replay_text):
    (report,) = replay_text(history(DEAL, starting_stacks=[100, 100 / 3, 100]))
    assert "33.333333333333336 has more than 6 decimal places" in report["error"]


def test_each_seats_winnings_are_given_where_a_stack_is_unknown(cli, replay_text):
    fields = {"starting_stacks": "[inf, inf, 50]", "finishing_stacks": "[inf, inf, 50]"}
    (report,) = replay_text(history(RIVER, **fields))
    assert (report["winnings"], "differs_from_record" in report) == ([2, -2, 0], False)
    assert cli("replay", "a.phhs")[1] == "a.phhs: finishing stacks ? ? 50, winnings +2 -2 0\n"
    (report,) = replay_text(history(RIVER, **fields | {"finishing_stacks": "[inf, inf, 49]"}))
    assert report["differs_from_record"]


# Nobody shows in the first three, and the last stops before the river's betting.
UNFINISHED = {"22", "23", "25", "27"}
# Worked by hand from the actions.
WINNINGS = {"24": [11 - 2, -5, 0, 0, 0, -4], "26": [-1, -1, 0, 0, 0, -11, 13]}


@needs_real_hands
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_online_hand(cli):
    found = list(reports(cli, REAL_HANDS / "online"))
    assert [report["ok"] for report, _, _ in found] == [True] * 27
    assert {report["hand"] for report, _, _ in found if "unfinished" in report} == UNFINISHED
    with (REAL_HANDS / "online/handhq.phhs").open("rb") as file:
        peers = list(pk.HandHistory.load_all(file))
    for (report, _, fields), peer in zip(found, peers, strict=True):
        if report["hand"] in WINNINGS:
            assert report["winnings"] == WINNINGS[report["hand"]]
        elif report["hand"] not in UNFINISHED:
            *_, state = peer
            assert report["finishing_stacks"] == pytest.approx(list(map(float, state.stacks)))
        if "finishing_stacks" in fields:  # They are net of the rake, which the winner alone paid.
            pairs = zip(report["finishing_stacks"], fields["finishing_stacks"], strict=True)
            rakes = sorted(round(ours - theirs, 2) for ours, theirs in pairs)
            assert (set(rakes[:-1]), 0 <= rakes[-1] <= 3) == ({0}, True)


EXTRAS = [
    "",
    'note = """\n[7]\nvariant = "FT"\n"""\n',
    "note = '''\n[8]\n'''\n",
    "note = [\n[1],\n[2]\n]\n",
    "# [9]\n\n",
    "[{name}.site]\nrake = 1\n",
    "[[{name}.notes]]\n",
]
HEADERS = ["[{}]", "  [ {} ]  # a hand", '["{}"]', "['{}']"]


@given(st.lists(st.tuples(st.sampled_from(HEADERS), st.sampled_from(EXTRAS)), min_size=1))
def test_a_file_read_in_parts_is_the_file_read_whole(tmp_path_factory, hands):
    text = "_source = 'a test'\n" + "".join(
        f"{header.format(name)}\n{FOLDS}{extra.format(name=name)}"
        for name, (header, extra) in enumerate(hands)
    )
    whole = tomllib.loads(text)
    del whole["_source"]
    path = write(tmp_path_factory.getbasetemp() / "parts.phhs", text)
    assert list(files.read_hands(path)) == list(whole.items())


def test_a_broken_hand_is_named_by_its_line_and_the_others_go_on(replay_text):
    first, broken, last = replay_text(f"[1]\n{FOLDS}[2]\nvariant = NT\n[3]\n{FOLDS}")
    assert (first["ok"], last["hand"], last["ok"]) == (True, "3", True)
    assert "at line 9," in broken["error"]


@pytest.mark.parametrize(
    ("usual", "pasted", "cause"),
    [("min_bet =", "min_bet\xa0=", "no-break spaces"), ("'NT'", "\u201cNT\u201d", "= \u201cNT")],
)
def test_text_pasted_from_a_page_is_quoted(replay_text, usual, pasted, cause):
    assert cause in replay_text(FOLDS.replace(usual, pasted))[0]["error"]


def test_files_that_were_joined_are_read_whole(replay_text):
    assert [report["ok"] for report in replay_text(f"\ufeff[1]\n{FOLDS}" * 2)] == [True, True]


def test_a_lone_hand_may_have_tables_of_its_own(replay_text):
    assert [report["ok"] for report in replay_text(f"{FOLDS}[site]\nrake = 1\n")] == [True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f'[1]\n{FOLDS}[2]\nnote = """\n' + f"[3]\n{FOLDS}" * 9000, "starts at line 8 is over"),
        ("x" * (2 << 20), "starts at line 1 is over"),
        ("a." * 100_000 + "a = 1", "nested too deeply"),
        ("a = {" + "a." * 100_000 + "a = 1}", "nested too deeply"),
    ],
    ids=["open quotes", "one line", "dotted key", "inline dotted key"],
)
def test_a_hand_past_the_limits_is_refused(replay_text, monkeypatch, text, cause):
    monkeypatch.setattr(files, "MAX_HAND_LENGTH", 1 << 20)
    assert cause in replay_text(text)[-1]["error"]


@pytest.mark.slow
def test_memory_does_not_grow_with_the_file(tmp_path):
    note = f"note = '{'x' * 20_000}'\n"
    path = write(tmp_path / "a.phhs", "".join(f"[{n}]\n{FOLDS}{note}" for n in range(400)))
    with (tmp_path / "out").open("w") as out, redirect_stdout(out):
        main(["replay", str(write(tmp_path / "imports.phh", FOLDS))])
        tracemalloc.start()
        try:
            status = main(["replay", str(path)])
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert status == 0
    assert peak < path.stat().st_size / 4


@pytest.mark.slow
def test_a_raising_war_that_was_exported_is_replayed(play, cli):
    run = play(bots=["raiser"], seats=2, stack=300_000, hands=1, duplicate=False, record="all")
    assert cli("export", run.path, "war.phhs")[0] == 0
    report = json.loads(cli("replay", "--json", "war.phhs")[1])
    assert (report["ok"], "differs_from_record" in report) == (True, False)
