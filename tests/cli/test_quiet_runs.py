"""`report=false` and `progress=false`."""

from tournament import api, load
from tournament.report import page, progress

QUICK = ["bots=[tight,loose]", "hands=200", "cluster=inline", "out=out"]


def test_a_run_without_a_report_verifies_and_resumes_and_can_be_given_one(cli, tmp_path):
    report = tmp_path / "out/report.html"
    for words in ["run", *QUICK, "report=false"], ["resume", "out", "hands=400"], ["verify", "out"]:
        status, out, err = cli(*words)
        assert (status, "report" in out + err, report.exists()) == (0, False, False)
    assert (cli("report", "out")[0], cli("verify", "out")[0], report.exists()) == (0, 0, True)


def test_a_program_gets_no_report_either(play, monkeypatch):
    monkeypatch.setattr(api, "write_report", page.write_report)
    assert not (play(report=False).path / "report.html").exists()


def test_progress_is_shown_unless_it_is_turned_off(cli, monkeypatch):
    monkeypatch.setattr(progress, "FIRST_LOG_SECONDS", 0)
    monkeypatch.setattr("tournament.execute.progress.Progress.is_due", True)
    assert cli("run", *QUICK, "report=false", "progress=false")[2] == ""
    assert "progress" not in load("out").config
    assert cli("resume", "out", "hands=400", "progress=false")[2] == ""
    assert "of 600 hands" in cli("resume", "out", "hands=600")[2]
