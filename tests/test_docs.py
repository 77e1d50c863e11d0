"""The manual's commands and examples run, and print what it says."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import ROOT, all_keys, write

import tournament
from engine_ext.bindings.layout import FIELDS
from tournament.formats.section import format_keys

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNNABLE = ("sh", "console", "python", "pycon")
SLOW_PAGES = ("comparing", "compiled-bots", "events", "programs", "configs")
OWNERS = tournament.Bot, tournament.BatchBot, tournament.Hand
TIMING = r"in [\d.]+ s"


def blocks(page):
    """Each fenced block's language, the file that it stands for, and its text."""
    return re.findall(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", page.read_text(), re.M | re.S)


def anchor_of(title):
    """As GitHub makes it: in lower case, without punctuation, and with hyphens for spaces."""
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def command(cli, line):
    """Run a command in this process, with few hands unless it says how many."""
    program, *words = shlex.split(line)
    assert program == "tournament"
    if words[0] in ("resume", "verify", "exploit"):
        words.append("cluster=inline")
    if words[0] == "run":
        words.append("cluster=inline")
        if not re.search(r" hands=|events=|config.yaml", line):
            words.append(
                "format.events=6" if re.search("sit_and_go|multi_t", line) else "hands=600"
            )
    status, out, err = cli(*words)
    assert status == 0, f"{line}\n{err}"
    return out


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.slow] if page.stem in SLOW_PAGES else [])
        for page in PAGES
        if any(block[0] in RUNNABLE for block in blocks(page))
    ],
    ids=lambda page: page.name,
)
def test_the_examples_run(cli, tmp_path, page):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    names = {}
    for language, file, text in blocks(page):
        if file:
            write(tmp_path / file, text)
        elif language == "sh":
            for line in text.splitlines():
                command(cli, line)
        elif language == "console":
            for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
                assert re.sub(TIMING, "", command(cli, line)) == re.sub(TIMING, "", shown)
        elif language == "python":
            exec(text, names)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize(
    "example",
    sorted(set(ROOT.glob("examples/*.py")) - {ROOT / "examples/train.py"}),
    ids=lambda path: path.name,
)
def test_an_examples_own_command_runs(cli, tmp_path, example):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    assert example.stem in command(cli, re.search(r"tournament run .*", example.read_text())[0])


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [anchor_of(title) for title in titles]


def test_every_key_and_public_name_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    names = [*all_keys(), *FIELDS, *tournament.Lobby._fields, *tournament.EventState._fields]
    names += [f"format.{key}" for key in format_keys()]
    for owner in (tournament.Observation, tournament.HandResult, *OWNERS):
        names += [name for name in dir(owner) if not name.startswith("_")]
    assert [name for name in names if not re.search(rf"[`.]{name}\b", manual)] == []


def test_the_architecture_page_names_files_that_exist():
    text = (ROOT / "docs/architecture.md").read_text()
    paths = re.findall(r"`(\w+/[\w/.]*)`", text)
    tops = [ROOT, ROOT / "tournament", ROOT / "engine_ext"]
    assert "formats/registry.py" in paths
    assert [path for path in paths if not any((top / path).exists() for top in tops)] == []


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_command_is_in_the_manual():
    usage = subprocess.check_output([sys.executable, "-m", "tournament", "--help"], text=True)
    commands = set(re.findall(r"^  ([a-z-]+)  ", usage, re.M))
    listed = re.findall(r"^\| `tournament ([a-z-]+)", (ROOT / "docs/configs.md").read_text(), re.M)
    assert "run" in commands
    assert set(listed) == commands


@pytest.mark.slow
def test_the_readme_shows_what_make_run_prints(tmp_path):
    shown = blocks(ROOT / "README.md")[1][2]
    words = ["run", "experiment=showcase", "seed=" + re.search(r"seed (\d+)", shown)[1]]
    printed = subprocess.check_output([sys.executable, "-m", "tournament", *words], cwd=tmp_path)
    unsteady = TIMING + r"|runs/\S+"
    assert re.sub(unsteady, "", printed.decode()) == re.sub(unsteady, "", shown)
