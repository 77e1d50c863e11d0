"""Chromium and Firefox, driven alike. Neither can look up a host."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

PHONE, DESK = {"width": 375, "height": 700}, {"width": 1280, "height": 800}
NOTE_PROBLEMS = """() => {
  window.problems = [];
  addEventListener("error", (event) => problems.push(event.message));
  addEventListener("unhandledrejection", (event) => problems.push(String(event.reason)));
  addEventListener("securitypolicyviolation", (event) => problems.push(event.blockedURI));
  console.error = (...words) => problems.push(words.join(" "));
}"""


def _program(*names):
    """Selenium would download a program whose path it is not given."""
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


def _chromium():
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = _program("chromium", "google-chrome"), True
    for flag in (
        *("--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"),
        *("--host-resolver-rules=MAP * ~NOTFOUND", "--disable-quic", "--no-proxy-server"),
    ):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))


def _firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = _program("firefox-esr", "firefox"), True
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.trr.mode", 5)  # Nor over HTTPS.
    options.set_preference("network.proxy.type", 0)
    options.set_preference("network.captive-portal-service.enabled", False)
    options.set_preference("network.connectivity-service.enabled", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))


BROWSERS = {"chromium": _chromium, "firefox": _firefox}


class Page:
    """A browser's one tab. Elements are named by CSS selectors."""

    def __init__(self, browser):
        self.driver = BROWSERS[browser]()
        self.driver.script.pin(NOTE_PROBLEMS)

    def open(self, path, viewport=DESK):
        self.driver.get("about:blank")
        tab = self.driver.current_window_handle
        self.driver.browsing_context.set_viewport(context=tab, viewport=viewport)
        self.driver.get(path.as_uri())
        self.wait_for("document.querySelector('#rates .scatterlayer')")

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return ({expression})", *arguments)

    def wait_for(self, expression):
        WebDriverWait(self.driver, 30, 0.05).until(lambda _: self.evaluate(expression))

    def problems(self):
        """Any errors, and whatever else the page has tried to load."""
        loads = self.evaluate("performance.getEntriesByType('resource').map((each) => each.name)")
        return self.evaluate("problems") + [url for url in loads if not url.startswith("data:")]

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        found = "[...document.querySelectorAll(arguments[0])]"
        return self.evaluate(f"{found}.map((each) => each.textContent)", selector)

    def count(self, selector):
        return len(self.texts(selector))

    def column(self, table, index):
        return self.texts(f"#{table} td:nth-child({index})")

    def click(self, selector):
        self.evaluate("arguments[0].scrollIntoView({block: 'center'})", self.find(selector))
        self.find(selector).click()

    def select(self, selector, index):
        Select(self.find(selector)).select_by_index(index)

    def press(self, *keys):
        """Each is the name of one of Selenium's keys, such as ARROW_RIGHT, or else text to type."""
        ActionChains(self.driver).send_keys(*(getattr(Keys, key, key) for key in keys)).perform()
