"""Which variables of the environment reach a bot that has a process of its own."""

import pytest
from support import write_bot


@pytest.mark.slow
def test_an_isolated_bot_gets_only_the_variables_that_are_meant_for_bots(
    play, tmp_path, monkeypatch
):
    monkeypatch.setenv("TOURNAMENT_BOT_WORD", "for bots")
    monkeypatch.setenv("OTHER_WORD", "for us")
    body = "print(os.getenv('TOURNAMENT_BOT_WORD'), os.getenv('OTHER_WORD'))\nreturn Action.call()"
    bot = write_bot(tmp_path / "mine.py", body, "import os")
    run = play(bots=[bot, "caller"], isolate=True, hands=2)
    assert "for bots None" in (run.path / "logs/mine.log").read_text()
