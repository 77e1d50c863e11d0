from pathlib import Path

import pytest
from browsers import BROWSERS, DESK, Page


@pytest.fixture(scope="session", params=BROWSERS)
def browser(request):
    page = Page(request.param)
    yield page
    page.driver.quit()


@pytest.fixture
def visit(browser):
    """Opens a run's report, or any page's path, and checks that nothing goes wrong in it."""
    opened = []

    def visit(run, viewport=DESK):
        assert not opened or browser.problems() == []
        opened.append(run if isinstance(run, Path) else run.path / "report.html")
        browser.open(opened[-1], viewport)
        assert browser.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        return browser

    yield visit
    assert not opened or browser.problems() == []
