"""The leader that is kept as rows come is the first row of the standings."""

import pytest
from support import write_bot

from tournament.records.rows import Results
from tournament.stats.leader import Leader
from tournament.store.ledger import read_ledger
from tournament.store.manifest import read_manifest

BOTS = ["caller", "tight", "random", "loose"]
RUNS = {
    "stopped": {"bots": BOTS, "hands": 20_000, "stop.decided": True},
    "plain": {"bots": BOTS, "hands": 640},
    "gauntlet": {"bots": BOTS[:2], "field": ["raiser", "loose"], "hands": 640},
    "sampled": {"bots": [*BOTS, "raiser"], "seats": 3, "format.max_matchups": 4, "hands": 600},
    "ring": {"bots": BOTS, "format": "ring", "seats": 4, "hands": 800},
    "events": {"bots": BOTS, "format": "sit_and_go", "seats": 4, "format.events": 16},
    "race": {"bots": BOTS, "field": ["raiser"], "format": "race", "hands": 20_000},
    "stopped gauntlet": {
        "bots": BOTS, "field": ["raiser"], "baseline": "caller", "hands": 20_000,
        "stop.decided": True,
    },
}  # fmt: skip


def leader_of(run, rows_at_a_time):
    out = run.incidents.filter(kind="disqualified")["bot"].to_list()
    leader = Leader(read_manifest(run.path).ranking, out)
    for rest in read_ledger(run.path):
        while len(rest):
            batch, rest = rest.split(rows_at_a_time)
            leader.add(batch)
    # A block that lacks some matchups is known to be whole once the next begins.
    begun = batch.rows[-1:].copy()
    begun["block"], begun["matchup"] = begun["block"] + 1, 0
    if run.manifest["matchups"] > 1:
        leader.add(Results(begun, []))
    return leader.best()


@pytest.mark.mostly_slow(3)
@pytest.mark.parametrize("keys", RUNS.values(), ids=RUNS)
def test_the_leader_is_first_in_the_standings(play, keys):
    run = play(**{"format": "gauntlet"} | keys if "field" in keys else keys, record="none")
    bot, rate = run.standings["bot", "rate"].row(0)
    for rows_at_a_time in (5, 1000):
        assert leader_of(run, rows_at_a_time) == (bot, pytest.approx(rate))


def test_a_disqualified_bot_does_not_lead_and_its_tables_count_for_nobody(play, tmp_path):
    act = "if self.rng.random() < 0.01: 1 / 0\nreturn Action.raise_to(obs.max_raise_to)"
    bots = [write_bot(tmp_path / "flaky.py", act), "folder", "caller"]
    run = play(bots=bots, hands=2000, record="none", **{"disqualify.faults": 5})
    assert run.standings["disqualified"].sum() == 1
    bot, rate = run.standings["bot", "rate"].row(0)
    assert leader_of(run, 7) == (bot, pytest.approx(rate))


def test_a_lone_candidate_leads_nobody(play):
    run = play(bots=["folder"], field=["raiser"], format="gauntlet")
    assert leader_of(run, 7) is None
