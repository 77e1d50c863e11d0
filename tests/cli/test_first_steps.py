"""`init` and `list`."""

import re

from support import all_keys, write

from tournament import load
from tournament.formats.section import format_keys


def test_what_init_writes_runs_as_it_is(cli):
    status, out, _ = cli("init", "my/first bot")
    assert (status, "tournament run 'my/first bot/config.yaml'" in out) == (0, True)
    assert cli("run", "my/first bot/config.yaml", "hands=200", "out=out")[0] == 0
    assert load("out").manifest["bots"] == ["caller", "my_bot", "tight"]
    assert load("out").incidents.is_empty()


def test_init_never_overwrites(cli, tmp_path):
    write(tmp_path / "config.yaml", "mine")
    status, _, err = cli("init", ".")
    assert (status, "config.yaml already exists" in err) == (2, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"config.yaml": "mine"}
    assert "cannot make the folder" in cli("init", "config.yaml")[2]


def test_list_says_what_each_key_means(cli):
    explained = re.findall(r"^  (\S+) +\S.*\.$", cli("list")[1], re.MULTILINE)
    keys = [*all_keys(), *(f"format.{key}" for key in format_keys())]
    assert [key for key in keys if key not in explained] == []
