"""Entries in zips and in nested folders, as people make them."""

import io
import stat
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile, ZipInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tournament import InputError, load
from tournament.bots.files import sources, zips
from tournament.planning.plan import make_plan

QUICK = "cluster=inline", "hands=20", "seed=1"
BOT = """
from pathlib import Path
from tournament import Action, Bot

assert (Path(__file__).parent / "data" / "é.txt").read_text() == "call"

class Mine(Bot):
    def __init__(self, level: int = 0):
        self.level = level

    def act(self, obs):
        return Action.call()
""".encode()
FILES = {"player.py": BOT, "data/é.txt": b"call"}
SCRIPT = b"""#!/bin/sh
read line; echo '{"ready": true}'
while read line; do echo '{"action": "call"}'; done
"""


class RawName(ZipInfo):
    """A member whose name is not marked as UTF-8."""

    def __init__(self, name, encoding):
        super().__init__(name)
        self._raw = name.encode(encoding)

    def _encodeFilenameFlags(self):
        return self._raw, self.flag_bits


def with_mode(name, mode):
    member = ZipInfo(name)
    member.external_attr = mode << 16 or 0x20  # Windows has only its own flags there.
    return member


def zipped(files, method=ZIP_DEFLATED):
    with ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def under(folder, files=FILES):
    return {f"{folder}/{name}": data for name, data in files.items()}


def save(files):
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


def bot_of(entry):
    keys = {"bots": {"ann": entry, "caller": None}, "cluster": "inline"}
    return make_plan(None, keys).job.bots["ann"]


def contents(bot):
    files = bot.sources
    return files.main, files.code | {name: (files.home / name).read_bytes() for name in files.data}


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


FINDER = {
    "my bot/": b"",
    "my bot/player.py": BOT,
    RawName("my bot/data/e\u0301.txt", "utf-8"): b"call",
    "my bot/.DS_Store": b"\0",
    "my bot/._player.py": b"\0",
    "__MACOSX/my bot/._player.py": b"\0",
}
WINDOWS = {"ann\\": b"", "ann\\player.py": BOT, RawName("ann\\data\\é.txt", "cp437"): b"call"}
REPOSITORY = under("repo-main/src") | {
    "repo-main/README.md": b"",
    "repo-main/docs/notes.txt": b"",
    "repo-main/.git/HEAD": b"",
    "repo-main/src/__pycache__/player.pyc": b"",
    "repo-main/src/env/pyvenv.cfg": b"",
    "repo-main/src/env/lib/site.py": b"",
    with_mode("repo-main/.venv/bin/python", stat.S_IFLNK): b"/usr/bin/python3",
}
SENT = {
    "bare": ("ann.zip", {"ann.zip": zipped(FILES)}),
    "upper case": ("ANN.ZIP", {"ANN.ZIP": zipped(under("./a/b/c"))}),
    "finder": ("ann.zip", {"ann.zip": zipped(FINDER)}),
    "windows": ("ann.zip", {"ann.zip": zipped(WINDOWS)}),
    "repository": ("ann.zip", {"ann.zip": zipped(REPOSITORY)}),
    "nested": ("ann", under("ann/ann") | {"ann/__MACOSX/._a.py": b"", "ann/ann/._a.py": b""}),
    "zip in a folder": ("ann", {"ann/upload.zip": zipped(under("v2"))}),
    "folder in a zip": ("all.zip/ann", {"all.zip": zipped(under("ann") | under("bob"))}),
    "with a setting": ({"file": "ann.zip", "level": 2}, {"ann.zip": zipped(under("v2"))}),
}


@pytest.mark.parametrize(("entry", "files"), SENT.values(), ids=SENT)
def test_however_it_is_sent_a_bot_has_the_same_files(entry, files):
    save(files)
    before = set(Path().rglob("*"))
    assert contents(bot_of(entry)) == ("player.py", FILES)
    assert set(Path().rglob("*")) == before


SCRIPTS = {"train.py": b"import json", "plot.py": b"from src.player import Mine"}
SUBCLASS = b"import player\nclass Better(player.Mine): pass"


def test_the_file_that_defines_a_bot_is_found_among_its_helpers():
    files = FILES | {"helpers.py": b"class Table(dict): pass", "test_player.py": SUBCLASS}
    save({"ann.zip": zipped(files)})
    assert contents(bot_of("ann.zip")) == ("player.py", files)


@pytest.mark.parametrize("other", [SUBCLASS, BOT, b"class Better(Bot"])
def test_no_guess_is_made_between_two_files_that_may_have_the_bot(other):
    save(under("ann", FILES | {"better.py": other}))
    with pytest.raises(InputError, match=r"must hold its bot in bot\.py"):
        bot_of("ann")


@pytest.mark.parametrize("scripts", [SCRIPTS, {"train.py": b"import json"}])
def test_scripts_above_a_bots_folder_are_passed_over(scripts):
    save({"ann.zip": zipped(scripts | under("src"))})
    assert contents(bot_of("ann.zip")) == ("player.py", FILES)


def test_a_file_that_imports_its_bot_from_below_is_the_entry():
    save(under("ann/src") | {"ann/main.py": b"from src.player import Mine"})
    assert bot_of("ann").sources.main == "main.py"


def test_planning_unpacks_a_zip_once(monkeypatch):
    save({"ann.zip": zipped(under("v2"))})
    monkeypatch.setattr(zips, "_unpack", unpack := Mock(wraps=zips._unpack))
    bot_of("ann.zip")
    assert unpack.call_count == 1


def test_the_plainest_bot_is_chosen_and_several_are_refused():
    save({"ann.zip": zipped({"ann.py": BOT, "utils.py": b"", "data/é.txt": b"call"})})
    assert bot_of("ann.zip").sources.main == "ann.py"
    save({"a/src/bot.py": BOT, "a/src/data/é.txt": b"call", "a/tests/test_bot.py": b""})
    assert bot_of("a").sources.main == "bot.py"
    save({"two.zip": zipped(under("v1") | under("v2"))})
    with pytest.raises(InputError, match=r"/two\.zip holds several bots, such as 'v1' and 'v2'"):
        bot_of("two.zip")


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("mode", [0, 0o100755])
def test_a_program_in_a_zip_can_be_run(play, mode):
    entry = b"{command: [./run], protocol: json}"
    save({"ann.zip": zipped({with_mode("ann/run", mode): SCRIPT, "ann/bot.yaml": entry})})
    run, peer = (play(bots={"a": bot, "r": "raiser"}, hands=4) for bot in ("ann.zip", "caller"))
    assert run.digest == peer.digest


def patched(content, offset, value):
    """The zip, with these bytes changed in the first record of its index."""
    at = content.index(b"PK\1\2") + offset
    return content[:at] + value + content[at + len(value) :]


REFUSED = {
    "empty file": (b"", "is damaged"),
    "cut short": (zipped(FILES)[:-30], "is damaged"),
    "no files": (zipped({"a/": b"", "__MACOSX/._a": b""}), "holds no files"),
    "encrypted": (patched(zipped(FILES), 8, b"\1"), "is encrypted"),
    "bzip2": (zipped(FILES, ZIP_BZIP2), "has an unusual compression"),
    "parent": (zipped({"a/../../x.py": b""}), "would lie outside"),
    "windows parent": (zipped({"..\\x.py": b""}), "would lie outside"),
    "drive": (zipped({"C:\\x.py": b""}), "would lie outside"),
    "link": (zipped({with_mode("a", stat.S_IFLNK): b"..", "a/x.py": b""}), "holds the link 'a'"),
    "twice": (zipped({"a/x.py": b"", "a\\x.py": b""}), "two things at 'a/x.py'"),
    "file and folder": (zipped({"a": b"", "a/b/x.py": b""}), "two things at"),
    "deep": (zipped({"a/" * 51 + "x.py": b""}), "nested over 50 deep"),
    "many": (zipped(dict.fromkeys(map(str, range(2001)), b""), 0), "over 2,000 files"),
    "large": (patched(zipped(FILES), 24, (513 << 20).to_bytes(4, "little")), "over 512 MiB"),
    "larger than it says": (patched(zipped({"x.py": bytes(1 << 20)}), 26, b"\1"), "is damaged"),
    "zip in a zip": (zipped({"inner.zip": zipped(FILES)}), "is a zip inside a zip"),
    "no bot": (zipped({"notes.txt": b""}), "must hold its bot in bot.py"),
    "syntax": (zipped({"v2/bot.py": b"def"}), "/v2/bot.py"),
    "bad yaml": (zipped({"bot.yaml": b"file: [gone.py"}), "/bot.yaml"),
    "lacks a file": (zipped({"bot.yaml": b"file: gone.py"}), "/gone.py does not exist"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_a_bad_zip_is_refused_by_its_own_name(tmp_path, content, message):
    save({"in/ann.zip": content})
    with pytest.raises(InputError) as raised:
        bot_of("in/ann.zip")
    assert message in str(raised.value)
    assert f"{tmp_path}/in/ann.zip" in str(raised.value)
    assert "poker-bots" not in str(raised.value)


def test_an_absolute_name_writes_nothing(tmp_path):
    save({"ann.zip": zipped({f"{tmp_path}/x.py": b""})})
    with pytest.raises(InputError, match="would lie outside"):
        bot_of("ann.zip")
    assert not Path("x.py").exists()


def test_a_long_index_is_not_read(monkeypatch):
    monkeypatch.setattr(zips, "MAX_INDEX_BYTES", 1 << 17)
    save({"ann.zip": zipped({f".git/{n}" + "x" * 50_000: b"" for n in range(3)})})
    with pytest.raises(InputError, match="lists too many files"):
        bot_of("ann.zip")


@settings(max_examples=60)
@given(st.data())
def test_any_damage_gives_a_message(data):
    content = bytearray(zipped({"a/é.py": b"pass" * 9}))
    for _ in range(data.draw(st.integers(1, 3))):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    save({"ann.zip": content})
    with suppress(InputError), zips.unpacked(path := Path("ann.zip").absolute()) as files:
        (file,) = filter(Path.is_file, files.on_disk(path).rglob("*"))
        assert file.read_bytes() == b"pass" * 9


def test_a_class_s_zips_play_and_the_run_repeats_without_them(cli, monkeypatch):
    monkeypatch.setattr(sources, "MAX_COPIED_BYTES", 2)  # So the data file counts as large.
    faulty = {"player.py": BOT.replace(b"return Action.call()", b"1 / 0")}
    sent = {"ann.zip": zipped(FINDER), "bob.ZIP": zipped(FILES | faulty), "cy.zip": b"PK"}
    save(under("in", sent))
    status, out, err = cli("run", "bots=[caller,in/*]", "on_bad_entry=skip", "out=out", *QUICK)
    manifest = load("out").manifest
    assert (status, manifest["bots"]) == (0, ["ann", "bob", "caller"])
    assert "in/cy.zip is damaged" in manifest["skipped"]["cy"]
    assert "in/bob.ZIP/player.py" in err
    assert "poker-bots" not in out + err + str(load("out").incidents.rows())
    for name in sent:
        Path("in", name).unlink()
    assert not any(path.is_symlink() for path in Path("out").rglob("*"))
    assert cli("run", "out/config.yaml", "out=again", "cluster=inline")[0] == 0
    assert load("again").digest == load("out").digest


def test_the_unpacked_files_go_once_nothing_holds_them():
    save({"ann.zip": zipped(FILES)})
    with zips.unpacked(path := Path("ann.zip").absolute()) as files:
        home = files.on_disk(path)
    assert (home / "player.py").is_file()
    del files
    assert not home.exists()


def test_a_zip_is_the_same_bot_until_it_changes():
    save({"ann.zip": zipped(FILES)})
    first = bot_of("ann.zip")
    assert bot_of("ann.zip").fingerprint == first.fingerprint
    save({"ann.zip": zipped(FILES | {"more.txt": b""})})
    assert "more.txt" in bot_of("ann.zip").sources.data
