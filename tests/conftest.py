import gc
import math
import os
import signal
from itertools import count, groupby

import pytest
from hypothesis import HealthCheck, settings

import engine_ext
import tournament
from tournament import api
from tournament.cli import main
from tournament.execute.audit_schedule import AuditSchedule
from tournament.report import page, progress, terminal

AUDITED = {
    "test_bot_state",
    "test_starting_over",
    "test_bot_copy",
    "test_docs",
    "test_ray",
    "test_cluster",
    "test_kinds",
}
AUDITED |= {"test_batches", "test_same_bots", "test_compiled", "test_slow_imports"}

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_configure():
    if os.environ.get("ENGINE_CHECKED") and "checked" not in engine_ext.__path__[0]:
        raise pytest.UsageError("ENGINE_CHECKED is set, but the ordinary build was imported")
    # A shell's `&` and nohup have these ignored, here and in the children that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is made here lasts to the end, so looking for garbage in it would only take time."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Of a test marked `mostly_slow(n)`, n evenly spread cases are quick, and the rest slow."""
    for _, group in groupby(items, key=lambda item: item.nodeid.partition("[")[0]):
        cases = list(group)
        if mark := cases[0].get_closest_marker("mostly_slow"):
            quick = {index * len(cases) // mark.args[0] for index in range(mark.args[0])}
            for index in set(range(len(cases))) - quick:
                cases[index].add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def _small_reports(request, monkeypatch):
    """The chart library is megabytes, and a report takes longer than most of these runs."""
    if "visit" in request.fixturenames:
        return
    monkeypatch.setattr(page, "chart_library", str)
    if request.path.stem not in ("test_reports", "test_docs"):
        monkeypatch.setattr(api, "write_report", lambda _: None)


@pytest.fixture(autouse=True)
def _few_audits(request, monkeypatch):
    """An audit takes longer than a short run, so only the tests that may meet one have them."""
    if request.path.stem not in AUDITED:
        monkeypatch.setattr(AuditSchedule, "audit_for", lambda *_: None)


@pytest.fixture(autouse=True)
def _steady_output(request, monkeypatch):
    """What is printed about time would come and go with the machine's load."""
    if request.path.stem not in ("test_status", "test_decision_times"):
        monkeypatch.setattr(progress, "FIRST_LOG_SECONDS", math.inf)
        monkeypatch.setattr(terminal, "_slow_bots", lambda _: [])


@pytest.fixture
def play(tmp_path):
    """Run a short seeded tournament in this process."""
    numbers = count()

    def play(*args, **keys):
        out = tmp_path / f"run{next(numbers)}"
        length = {} if "events" in repr((args, keys)) else {"hands": 200}
        return tournament.run(*args, **{"cluster": "inline", "seed": 1, "out": out} | length | keys)

    return play


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """The command, in an empty folder. Gives its exit status, output and error output."""
    monkeypatch.chdir(tmp_path)

    def cli(*words):
        capsys.readouterr()
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return cli
