"""A large config takes seconds to parse, and many parts of a report look into it."""

from unittest.mock import Mock

import yaml
from support import write, write_bot

from tournament.config.yaml_file import parsing_once, read_yaml


def test_a_report_parses_its_config_once(play, cli, tmp_path, monkeypatch):
    bots = [write_bot(tmp_path / "a/b.py", "return Action.call()"), "loose"]
    run = play(format="gauntlet", bots=bots, field=["tight"], report=False)
    monkeypatch.setattr(yaml, "compose", compose := Mock(wraps=yaml.compose))
    assert cli("report", run.path)[0] == 0
    config = (run.path / "config.yaml").read_text()
    assert [call.args[0] for call in compose.call_args_list].count(config) == 1


def test_each_reader_gets_values_of_its_own_and_sees_a_change(tmp_path):
    file = write(tmp_path / "a.yaml", "blinds: [1, 2]")
    with parsing_once():
        read_yaml(file)["blinds"].clear()
        assert read_yaml(file) == {"blinds": [1, 2]}
        write(file, "blinds: [2, 4]")
        assert read_yaml(file) == {"blinds": [2, 4]}
