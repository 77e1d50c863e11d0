"""The replayer and the list of faults, in real browsers."""

import polars as pl
import pytest
from browsers import PHONE
from support import GAMES, write_bot

pytestmark = pytest.mark.slow

LETTERS = str.maketrans("♣♦♥♠", "cdhs")
HOSTILE = "</script><img src=x onerror=window.hacked=1>"


def boxes(page, selector):
    found = "[...document.querySelectorAll(arguments[0])]"
    return page.evaluate(f"{found}.map((each) => each.getBoundingClientRect().toJSON())", selector)


@pytest.mark.parametrize("game", GAMES)
def test_the_replayer_starts_with_the_biggest_pot_and_ends_on_its_result(visit, play, game):
    run = play(variant=game, seats=3, bots=["random", "loose"], hands=90, luck=True)
    hands = run.hands.collect()
    page = visit(run)
    number = int(page.texts("#hand :checked")[0].split()[1].rstrip(","))
    hand = hands.row(by_predicate=pl.col("hand") == number, named=True)
    assert hand["pot"] == hands["pot"].max()
    page.click("#next")
    page.press("ARROW_RIGHT")
    assert page.texts("#steps .now") == [page.texts("#steps li")[2]]
    page.click("#last")
    stacks = [int(text.split()[0]) for text in page.texts(".chips")]
    assert stacks == [a + b for a, b in zip(hand["stacks"], hand["payouts"], strict=True)]
    for seat, hole in enumerate(hand["hole"], 1):
        shown = "".join(page.texts(f".seat:nth-child({seat}) .card")).translate(LETTERS)
        assert sorted(shown) == sorted(hole)


def test_a_note_is_shown_as_text_under_its_move(visit, play, tmp_path):
    noting = write_bot(tmp_path / "n.py", f"return Action.call(note={HOSTILE!r})")
    page = visit(play(bots=[noting, "caller"], hands=4, record="moves"))
    assert page.texts("#steps .remark") == [HOSTILE] * 4
    assert page.evaluate("window.hacked") is None


@pytest.mark.parametrize(("game", "seats"), [("holdem", 10), ("baseball_hilo", 6), ("chinese", 4)])
def test_a_phone_has_the_step_and_the_buttons_in_view(visit, play, game, seats):
    page = visit(play(variant=game, seats=seats, bots=["caller"], hands=30), PHONE)
    for button in ("#next", "#last"):
        page.click(button)
        for start in ("#replayer", "#felt", ".seat:last-child"):
            page.evaluate("arguments[0].scrollIntoView()", page.find(start))
            for box in boxes(page, "#told, #step-buttons button"):
                assert 0 <= box["top"] < box["bottom"] <= PHONE["height"] + 1
    page.click("#back")
    assert page.texts("#told") == page.texts("#steps .now")


def test_chinese_poker_ends_in_three_rows_with_who_took_what(visit, play):
    run = play(variant="chinese", bots=["tight", "random", "loose", "caller"], hands=40_000)
    page = visit(run, PHONE)
    page.click("#last")
    for seat in range(1, 5):
        tops = [box["top"] for box in boxes(page, f".seat:nth-child({seat}) .card")]
        assert [tops.count(top) for top in sorted(set(tops))] == [3, 5, 5]
    assert sum(map(int, page.texts(".seat .chips"))) == 0
    assert "thirteen ranks" in page.texts(".special")
    assert page.texts("#told")[0].count("takes 13 from") == 3


def test_wild_cards_are_marked(visit, play):
    page = visit(play(variant="baseball", seats=6, bots=["caller"], hands=30))
    page.click("#last")
    nines = [card for card in page.texts("#felt .card") if card[0] == "9"]
    assert nines
    assert [card for card in page.texts(".card.wild") if card[0] != "3"] == nines


def test_arrow_keys_step_only_with_the_focus(visit, play):
    page = visit(play(bots=["caller", "raiser"], hands=4))
    page.press("ARROW_RIGHT")
    assert page.texts("#step-count")[0].startswith("1 of")
    page.click("#felt")
    page.press("ARROW_RIGHT", "ARROW_RIGHT", "ARROW_RIGHT", "ARROW_LEFT")
    assert page.texts("#step-count")[0].startswith("3 of")
    page.click("h1")
    page.press("ARROW_RIGHT")
    assert page.texts("#step-count")[0].startswith("3 of")


def test_an_error_links_to_its_step(visit, play, tmp_path):
    act = f"""
        if len(obs.board) == 3 and self.rng.random() < 0.2:
            raise KeyError({HOSTILE!r})
        if len(obs.board) == 5 and self.rng.random() < 0.1:
            raise ValueError("river")
        return Action.call()
    """
    page = visit(play(bots=[write_bot(tmp_path / "mine.py", act), "caller"], record="none"), PHONE)
    for number, name, board in (1, "KeyError", 3), (2, "ValueError", 5), (2, "ValueError", 5):
        page.click(link := f".faulty li:nth-child({number}) a")
        page.wait_for(f"document.querySelector('#told .mark')?.textContent.includes('{name}')")
        assert page.texts("#hand :checked")[0].startswith(f"{page.texts(link)[0].title()},")
        assert page.texts("#told div")[0] == "mine checks"
        assert page.count("#middle .card") == board
        assert 0 <= boxes(page, "#told")[0]["top"] < PHONE["height"]
        page.click("#first")
    assert page.evaluate("window.hacked") is None
