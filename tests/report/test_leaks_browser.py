"""The report's sections on leaks and on partings, in a browser."""

import polars as pl
import pytest
from browsers import PHONE

pytestmark = pytest.mark.slow


@pytest.fixture
def gauntlet(play):
    return play(
        format="gauntlet", bots=["tight", "loose"], field=["random"], hands=60_000, leaks=True
    )


def test_the_grid_has_every_hands_rate_and_follows_the_keyboard_on_a_phone(visit, gauntlet):
    page = visit(gauntlet, PHONE)
    bot = gauntlet.standings["bot"][1]
    page.select("#leaks-pick", 1)
    rows = gauntlet.leaks.filter(bot=bot, by="starting_hand")
    names, rates = page.texts("#leaks-grid b"), page.texts("#leaks-grid span")
    assert (names[:2], names[13], names[-1], len(names)) == (["AA", "AKs"], "AKo", "22", 169)
    shown = {name: int(rate.replace(",", "")) for name, rate in zip(names, rates, strict=True)}
    assert shown == pytest.approx(dict(rows["value", "rate"].rows()), abs=0.56)

    page.click("#leaks-grid td")
    page.press("ARROW_DOWN", "ARROW_RIGHT", "ARROW_UP", "ARROW_UP")
    row = rows.row(by_predicate=pl.col("value") == "AKs", named=True)
    assert page.texts("#leaks-cell")[0].startswith(f"AKs: {row['rate']:+,.1f} bb/100 (")
    assert page.count("#leaks-grid [tabindex='0']") == 1


def test_one_bot_leads_to_its_own_leaks(visit, play):
    run = play(bots=["tight", "loose", "random"], leaks=True)
    page = visit(run)
    page.select("#bot-pick", 2)
    page.click("#bot-leaks")
    assert page.texts("#leaks-title") == [run.standings["bot"][2]]
    assert page.count("#bot-leaks") == 1


def test_an_example_opens_both_hands_where_they_part(visit, gauntlet):
    page = visit(gauntlet)
    kind = page.texts("#partings tbody th")[0]
    row = gauntlet.partings.row(by_predicate=pl.col("kind") == kind, named=True)
    numbers = row["first_hand"], row["baseline_first_hand"]
    for number, twin in numbers, numbers[::-1]:
        page.click(f"#partings a[href^='#hand-{number}-']")
        page.wait_for(f"document.body.innerText.includes('parts from hand {twin}: loose {kind}')")
