import json
import os
import tomllib
from pathlib import Path

import pytest
from support import write

CASES = Path(__file__).with_name("cases")
REAL_HANDS = Path(os.environ.get("POKER_REAL_HANDS", "")).resolve()
needs_real_hands = pytest.mark.skipif(
    not os.environ.get("POKER_REAL_HANDS"),
    reason="POKER_REAL_HANDS does not name the folder of real hands (see CONTRIBUTING.md)",
)

# The hands whose records split a chip in half, and those that record no result.
HALF_CHIPS = {"32/23", "41b/204", "60/88", "75b/76", "88/128", "91/43", "91/53"}
FAMOUS = {
    "alice-carol-wikipedia": [196, 220, 200, 184],
    "antonius-blom-2009": [1937923.75, 0],
    "arieh-yockey-2019": [0, 4190000, 5910000, 12095000],
    "dwan-ivey-2009": [572100, 1997500, 1109500],
    "phua-xuan-2019": [489000, 226000, 684000, 400000, 0, 198000],
}
DEAL = "d dh p1 AcAd, d dh p2 KcKd, d dh p3 ????"
CHECKED = "p1 cc, p2 cc"
RIVER = (
    f"{DEAL}, p3 f, p1 cc, p2 cc, d db 2h7sJs, {CHECKED}, d db 4h, {CHECKED}, d db 9d, {CHECKED}"
)
HIDDEN = "d dh p1 ????, d dh p2 ????, d dh p3 ????, p3 f, p1 cbr 100, p2 cc, p1 sm ????, p2 sm ????"


def history(actions, **fields):
    usual = {
        "variant": "'NT'",
        "antes": [0, 0, 0],
        "blinds_or_straddles": [1, 2, 0],
        "min_bet": 2,
        "starting_stacks": [100, 100, 100],
        "actions": [line.strip() for line in actions.split(",")],
    }
    return "".join(f"{k} = {v}\n" for k, v in (usual | fields).items() if v is not None)


@pytest.fixture
def replay(cli, tmp_path):
    def replay(actions, **fields):
        path = write(tmp_path / "hand.phh", history(actions, **fields))
        return json.loads(cli("replay", "--json", path)[1])

    return replay


def reports(cli, folder):
    """Each report, with its file and the hand's own fields."""
    files = {}
    for report in map(json.loads, cli("replay", "--json", folder)[1].splitlines()):
        path = Path(report["file"])
        if path not in files:
            files[path] = tomllib.loads(path.read_text())
        yield report, path, files[path][report["hand"]] if "hand" in report else files[path]


@needs_real_hands
def test_every_real_hand(cli):
    count = 0
    for report, path, fields in reports(cli, REAL_HANDS / "real"):
        count += 1
        expected = fields.get("finishing_stacks") or FAMOUS[path.stem]
        if fields.get("_source") in HALF_CHIPS:
            first, second = (seat for seat, stack in enumerate(expected) if stack % 1)
            expected[first] += 0.5
            expected[second] -= 0.5
        assert (report.get("finishing_stacks"), "unfinished" in report) == (expected, False), report
    assert count == 6094


def test_every_case(cli):
    found = list(reports(cli, CASES))
    for report, path, fields in found:
        assert report.get("finishing_stacks") == fields.get("finishing_stacks"), path
        assert report.get("action_index") == fields.get("_illegal_action"), path
    assert len(found) == 27


@pytest.mark.parametrize(
    ("actions", "stacks"),
    [
        (f"{RIVER}, p1 sm AcAd, p2 sm", [102, 98, 100]),
        (f"{RIVER}, p2 sm -, p1 sm", [98, 102, 100]),
        (f"{RIVER}, p1 sm ????, p2 sm KcKd", [98, 102, 100]),
        (f"{RIVER}, p1 sm ??Ad, p2 sm KcKd # a part", [102, 98, 100]),
        (RIVER.replace("KcKd", "????") + ", p1 sm -, p2 sm JcJd", [98, 102, 100]),
        (f"{DEAL}, , # a comment, p3 f, p1 cc, p2 f", [102, 98, 100]),
        (f"{DEAL}, p3 f, p1 f, p2 sm KcKd", [99, 101, 100]),
        (
            f"{HIDDEN}, d db 2h7sJs, p1 sm ????, d db 4h, d db 9d, p1 sm KcKd, p2 sm AcAd",
            [0, 200, 100],
        ),
        (f"{HIDDEN}, d db 2h7sJs, d db 4h, d db 9d, p1 sm KcKd", [200, 0, 100]),
    ],
)
def test_shows_mucks_and_folds_stand_as_recorded(replay, actions, stacks):
    report = replay(actions)
    del report["file"]
    assert report == {"ok": True, "finishing_stacks": stacks}


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        (f"{DEAL}, p1 f", "p3 is to act"),
        (f"{DEAL}, p3 pb", "p3 is to act"),
        (f"{DEAL}, p3 cbr 3", "may raise only to 4-100"),
        (f"{DEAL}, p3 cbr 101", "may raise only to 4-100"),
        (f"{DEAL}, p3 f, p1 f, p2 cc", "the hand is over"),
        (f"{DEAL}, p3 f, p1 cc, p2 cc, p1 cc", "the board is still to be dealt 3"),
        (f"{DEAL}, p3 f, p1 cc, p2 cc, d db 2h7sJs4h", "only 3 card(s) are due"),
        (f"{DEAL}, p3 f, p1 cc, p2 cc, d db 2h7sAc", "Ac is dealt twice"),
        (f"{DEAL}, p3 sm", "p3 is to act"),
        (f"{DEAL}, p3 raises", "not a PHH action"),
        (f"{DEAL}, p4 f", "there is no p4"),
        ("d dh p1 AcAd, d dh p2 KcKd, p3 f", "p3 is still to be dealt 2"),
        ("d dh p2 AcAd", "p1 is still to be dealt 2"),
        (f"{RIVER}, p1 sm AcAd??", "holds only 2 cards"),
        ("d dh p1 AcXx", "'Xx' is not a card"),
        (f"{RIVER}, p1 sm AhAs", "p1 does not hold Ah"),
        (f"{RIVER}, p3 sm -", "p3 is out of the hand"),
    ],
)
def test_the_first_illegal_action_is_named_and_never_repaired(replay, actions, cause):
    report = replay(actions + ", d db KcKd")
    assert (report["ok"], report["action_index"]) == (False, actions.count(","))
    assert cause in report["error"]


@pytest.mark.parametrize(("checks", "ok"), [("", True), ("p2 cc,", True), ("p2 cc, p2 cc,", False)])
def test_a_blind_with_nobody_to_bet_against_may_check_once_or_not_at_all(replay, checks, ok):
    actions = f"{DEAL}, p3 cc, p1 f, {checks} d db 2h7sJs, d db 4h, d db 9d, p3 sm"
    report = replay(actions, starting_stacks=[50, 50, 2])
    assert report.get("finishing_stacks") == ([49, 53, 0] if ok else None)


def test_a_part_of_a_hand_proves_no_low(replay):
    dealt = ", ".join(f"d dh p{seat} {'??' * 5}" for seat in (1, 2, 3))
    played = f"{dealt}, p3 f, p1 cc, p2 cc, p1 sd, p2 sd, {CHECKED}, p1 sm 2c3c4d5d??"
    whole, part = (
        replay(f"{played}, p2 sm KsKdKhKc{last}", variant="'N2L1D'") for last in ("Qd", "??")
    )
    assert (whole["finishing_stacks"], part["unfinished"]) == ([98, 102, 100], True)


def test_a_bet_between_the_two_sizes_stands_if_it_puts_the_opponent_all_in(replay):
    actions = (
        "d dh p1 ????9c, d dh p2 ????2d, p2 pb, p1 cc, d dh p1 9d, d dh p2 Kh, p1 cbr 15, p2 f"
    )
    stakes = {"antes": [0, 0], "bring_in": 5, "small_bet": 10, "big_bet": 20}
    report = replay(actions, variant="'F7S'", starting_stacks=[100, 20], **stakes)
    assert report["finishing_stacks"] == [105, 15]


def test_a_card_that_the_deck_lacks_is_an_error(replay):
    report = replay("d dh p1 Ac2d", variant="'NS'", blinds_or_straddles=[0, 0, 2])
    assert "2d is not in this game's deck" in report["error"]


@pytest.mark.parametrize(
    ("actions", "stacks"),
    [
        (f"{DEAL}, p3 cbr 10", [99, 98, 90]),
        (HIDDEN, [0, 0, 100]),
        (f"{HIDDEN}, d db 2h7sJs, d db 4h, d db 9d", [0, 0, 100]),
        (f"{DEAL}, p3 f, p1 cbr 100, p2 cc", [0, 0, 100]),
    ],
)
def test_a_record_that_stops_early_pays_nobody(replay, actions, stacks):
    report = replay(actions)
    assert (report["ok"], report["unfinished"], report["finishing_stacks"]) == (True, True, stacks)


def test_amounts_are_exact_decimals_and_a_stack_may_be_unknown(replay):
    report = replay(
        f"{DEAL}, p3 cbr 0.70, p1 f, p2 f",
        blinds_or_straddles=[0.1, 0.2, 0],
        min_bet=0.2,
        starting_stacks="[2067.40, inf, 1.1]",
    )
    assert report["finishing_stacks"] == [2067.3, None, 1.4]


@pytest.mark.parametrize(
    ("trimming", "stacks"), [("true", [99, 98, 103]), ("false", [99, 95, 106])]
)
def test_a_big_blind_ante_under_either_trimming(replay, trimming, stacks):
    fields = {"antes": [0, 3, 0], "ante_trimming_status": trimming}
    report = replay(f"{DEAL}, p3 cbr 10, p1 f, p2 f", **fields)
    assert report["finishing_stacks"] == stacks


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_bom_crlf_and_comments_read_the_same(cli, tmp_path, encoding):
    text = "# Café\n" + history(f"{DEAL}, p3 f, p1 f")
    (tmp_path / "HAND.PHH").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert cli("replay", ".")[:2] == (0, "HAND.PHH: finishing stacks 99 101 100\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("variant = ", "not valid TOML"),
        ("", "holds no hand"),
        ("a = " + "[" * 5000, "nested too deeply"),
        (history(DEAL, variant="'XX'"), "unknown variant code"),
        (history(DEAL, min_bet=None), "the field min_bet is missing"),
        (history(DEAL, min_bet=0), "must be above 0"),
        (history(DEAL, antes=[0, 0]), "antes has 2 amounts for 3 players"),
        (history(DEAL, antes="[0, 0, -1]"), "antes must hold amounts from 0"),
        (history(DEAL, antes="[0, 0, nan]"), "antes must hold amounts from 0"),
        (history(DEAL, antes="[0, 0, 1e-9]"), "decimal places"),
        (history(DEAL, antes=[5, 5, 0], ante_trimming_status="true"), "antes that differ"),
        (history(DEAL, starting_stacks=[100] * 11), "2 to 10 stacks"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_broken_file_is_named_and_the_others_go_on(cli, tmp_path, text, cause):
    write(tmp_path / "a.phh", text)
    write(tmp_path / "b.phhs", f"[1]\n{history(DEAL + ', p3 f, p1 f')}")
    status, out, err = cli("replay", "a.phh", "b.phhs")
    assert (status, err.startswith("error: a.phh: "), err.count("\n")) == (2, True, 1)
    assert cause in err
    assert "b.phhs [1]: finishing stacks 99 101 100" in out


def test_an_illegal_hand_fails_the_check(cli, tmp_path):
    assert cli("replay", write(tmp_path / "a.phh", history(f"{DEAL}, p1 f")))[0] == 1
