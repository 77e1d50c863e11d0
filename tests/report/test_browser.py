"""The report in a real browser, which can reach no network."""

import shutil

import polars as pl
import pytest
from playwright.sync_api import sync_playwright
from support import GAMES, write_bot

pytestmark = pytest.mark.slow

PHONE, DESK = {"width": 375, "height": 700}, {"width": 1280, "height": 800}
LETTERS = str.maketrans("♣♦♥♠", "cdhs")
HOSTILE = ["<script>", "</script><img src=x onerror=window.hacked=1>", "<b>&amp;{{7*7}}"]


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if program is None:
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-quic", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def visit(browser):
    """Opens a run's report, and at the end checks that nothing went wrong in any."""
    problems, pages = [], []

    def visit(run, viewport=DESK):
        page = browser.new_page(viewport=viewport)
        address = (run.path / "report.html").as_uri()
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda asked: asked.url == address or problems.append(asked.url))
        page.goto(address)
        page.wait_for_selector("#timeline .scatterlayer", state="attached")
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert problems == []


def column(page, table, index):
    return page.locator(f"#{table} td:nth-child({index})").all_text_contents()


@pytest.mark.parametrize("viewport", [DESK, PHONE])
def test_names_stay_text_everywhere(visit, play, tmp_path, viewport):
    faulty = write_bot(tmp_path / "f.py", f"raise ValueError({HOSTILE[1]!r})")
    bots = dict(zip(HOSTILE, ["tight", "loose", faulty], strict=True))
    run = play(bots=bots, hands=400, baseline="<script>")
    page = visit(run, viewport)
    assert column(page, "standings", 2) == run.standings["bot"].to_list()
    for chart in ("#rates", "#heat-map", "#timeline"):
        assert "<script>" in page.locator(f"{chart} text").all_text_contents()
    assert HOSTILE[1] in page.locator("details pre").first.text_content()
    assert set(page.locator(".seat strong").all_text_contents()) < set(HOSTILE)
    assert (page.evaluate("window.hacked"), page.locator("main img").count()) == (None, 0)


@pytest.mark.parametrize("viewport", [DESK, PHONE])
@pytest.mark.parametrize("size", [2, 200])
def test_every_bot_is_drawn(visit, play, size, viewport):
    grid = {"builtin": "tight", "grid": {"play": [n / size for n in range(size)]}}
    run = play(bots={"t": grid}, hands=384)
    page = visit(run, viewport)
    assert len(column(page, "standings", 2)) == page.locator("#rates .point").count() == size
    assert page.locator("#sweep-0 .point").count() == size
    first, second = run.standings["bot"][:2]
    expected = run.matchups.filter(bot=first, opponent=second)["rate"].item()
    shown = page.evaluate("document.getElementById('heat-map').data[0].z[0][1]")
    assert shown == pytest.approx(expected, abs=0.006)


def test_a_race_and_a_run_with_nothing_to_show(visit, play):
    run = play(experiment="tune_tight", hands=20_000)
    page = visit(run)
    assert page.locator("[id^=sweep-].js-plotly-plot").count() == 3
    assert column(page, "comparisons", 4) == run.comparisons["verdict"].to_list()
    page = visit(play(bots=["tight"], hands=1, record="none"))
    assert column(page, "standings", 4) == ["too few hands"]


@pytest.mark.parametrize("game", GAMES)
def test_the_replayer_starts_with_the_biggest_pot_and_ends_on_its_result(visit, play, game):
    run = play(variant=game, seats=3, bots=["random", "loose"], hands=90, luck=True)
    hands = run.hands.filter(pl.col("events").list.len() <= 300).collect()
    page = visit(run)
    number = int(page.input_value("#hand").split()[1].rstrip(","))
    hand = hands.row(by_predicate=pl.col("hand") == number, named=True)
    assert hand["pot"] == hands["pot"].max()
    page.click("#next")
    page.keyboard.press("ArrowRight")
    assert (
        page.locator("#steps .now").text_content()
        == page.locator("#steps li").nth(2).text_content()
    )
    page.click("#last")
    stacks = [int(text.split()[0]) for text in page.locator(".chips").all_text_contents()]
    assert stacks == [a + b for a, b in zip(hand["stacks"], hand["payouts"], strict=True)]
    for seat, hole in zip(page.locator(".seat").all(), hand["hole"], strict=True):
        shown = "".join(seat.locator(".card").all_text_contents()).translate(LETTERS)
        assert sorted(shown) == sorted(hole)


@pytest.mark.parametrize("viewport", [DESK, PHONE])
def test_places_and_games_are_drawn(visit, play, viewport):
    events = {"name": "multi_table", "events": 70, "entrants": 14}
    bots = dict(zip(HOSTILE, ["tight", "loose", "caller"], strict=True))
    run = play(format=events, variant="horse", stack=200, bots=bots)
    page = visit(run, viewport)
    assert page.locator("#places .point").count() == 60 * 10
    shares = page.evaluate("document.getElementById('finish-chart').data.flatMap((bar) => bar.y)")
    assert shares == pytest.approx(run.finishes["share"].to_list(), abs=1e-4)
    assert column(page, "games", 1) == run.standings["bot"].to_list()
    assert page.evaluate("window.hacked") is None


def test_a_note_is_shown_as_text_under_its_move(visit, play, tmp_path):
    noting = write_bot(tmp_path / "n.py", f"return Action.call(note={HOSTILE[1]!r})")
    page = visit(play(bots=[noting, "caller"], hands=4, record="moves"))
    assert page.locator("#steps .remark").all_text_contents() == [HOSTILE[1]] * 4
    assert page.evaluate("window.hacked") is None
