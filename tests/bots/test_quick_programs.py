"""JSON programs that ask for only what is new, or for many tables at once."""

import json
import sys

import pytest
from programs import json_bot, log_of, program
from support import ROOT

from tournament import InputError

# Its moves depend on every field of a decision, so any that is wrong changes the digest.
BOT = """
import json, os, sys, time, zlib
tables = {}

def whole(news):
    if "new_events" not in news:
        return news
    seen = tables.setdefault(news.get("table"), {"history": []})
    seen["history"][news.pop("known_events"):] = news.pop("new_events")
    seen.update(news)
    return seen

def decide(obs):
    ignored = "type", "table", "payouts", "scores", "shown", "time_left"
    fields = [each for each in sorted(obs.items()) if each[0] not in ignored]
    number = zlib.crc32(repr(fields).encode())
    reply = {"action": "call" if number % 8 else "fold"}
    if obs["decision"] == "draw":
        reply = {"action": "give_up", "cards": obs["hole"][:number % 3]}
    elif obs["decision"] != "bet":
        reply = {"action": "default"}
    elif obs["can_raise"] and number % 5 == 0:
        reply = {"action": "raise_to", "amount": obs["min_raise_to"]}
    EACH
    return reply

for line in sys.stdin:
    m = json.loads(line)
    if m["type"] == "start":
        reply = {"ready": True} | m["settings"]["asks"]
    elif m["type"] == "result":
        assert sum(whole(m)["payouts"]) == 0
        continue
    elif m["type"] == "decision":
        reply = decide(whole(m))
    else:
        reply = {"answers": [decide(obs) for obs in [whole(news) for news in m["decisions"]]]}
        MANY
    print(json.dumps(reply), flush=True)
"""
ASKS = [{}, {"only_new": True}, {"tables": 7}, {"tables": 7, "only_new": True}]
QUICKEST = ASKS[-1]


def bot(tmp_path, asks, each="pass", many="pass"):
    return program(tmp_path, BOT.replace("EACH", each).replace("MANY", many), "json", asks=asks)


@pytest.fixture
def match(play, tmp_path):
    def match(asks, each="pass", many="pass", rival="random", **keys):
        mine = bot(tmp_path, asks, each, many)
        usual = {"hands": 60, "luck": False, "disqualify": {"share": 1}, "max_log": "9MB"}
        if "format.events" in keys:
            del usual["hands"]
        return play(bots={"p": mine, "r": rival or mine}, **usual | keys)

    return match


@pytest.mark.parametrize(
    "keys",
    [
        {"rival": None},
        {"variant": ["badugi", "baseball", "craps"], "seats": 3, "game_hands": 4},
        {"variant": "chinese", "hands": 20},
        {"format": "ring", "seats": 3},
        {"format": "sit_and_go", "format.events": 2, "seats": 3, "stack": 40},
        {"clock": {"bank": 500}},
        {"duplicate": False, "match_length": 9, "seats": 4},
        {"rival": str(ROOT / "examples/learner.py")},
        {"luck": "fitted", "hands": 300, "match_length": 50},
    ],
    ids=str,
)
@pytest.mark.mostly_slow(1)
def test_what_a_program_asks_for_changes_no_result(match, keys):
    runs = [match(asks, **keys) for asks in ASKS]
    assert all(run.incidents.is_empty() for run in runs)
    assert len({(run.digest, *run.standings["rate"]) for run in runs}) == 1


@pytest.mark.slow
def test_nor_does_the_number_of_workers(match):
    keys = {"rival": None, "hands": 1200, "match_length": 100}
    shared = match(QUICKEST, **keys | {"cluster": "local", "cluster.workers": 2})
    assert shared.digest == match({}, **keys).digest


@pytest.mark.slow
def test_nor_does_waiting_on_a_service(play, tmp_path):
    entries = [bot(tmp_path, asks) | {"resources": {"concurrency": 3}} for asks in ({}, QUICKEST)]
    plain, quick = (play(bots={"p": entry, "r": "random"}, hands=30) for entry in entries)
    assert quick.incidents.is_empty()
    assert quick.digest == plain.digest


@pytest.mark.slow
def test_the_quick_example_plays_as_the_plain_one_does(play):
    entry = {"protocol": "json", "folder": str(ROOT / "examples/entries/odds"), "price": 0.3}
    entries = [entry | {"command": [sys.executable, file]} for file in ("odds.py", "quick.py")]
    assert len({play(bots={"p": entry, "r": "loose"}).digest for entry in entries}) == 1


@pytest.mark.slow
def test_a_program_that_wants_results_gets_its_hands_in_order(match):
    many = 'print(len(m["decisions"]), file=sys.stderr)'
    run = match(QUICKEST | {"wants": ["result"]}, many=many)
    assert run.incidents.is_empty()
    assert set(log_of(run)) == {"1"}
    assert run.digest == match({}).digest


def test_many_tables_never_show_one_process_a_deal_twice(match):
    many = """seen = [[o["seat"], o["hand_number"], o["hole"]] for o in m["decisions"]]; \
print(json.dumps([os.getpid(), seen]), file=sys.stderr)"""
    run = match({"tables": 7}, many=many, rival=None, hands=40, match_length=10)
    hands = run.hands.collect()
    deals = {
        (seat, hole): deal
        for deal, holes in hands["deal", "hole"].rows()
        for seat, hole in enumerate(holes)
    }
    messages = [json.loads(line) for name in "pr" for line in log_of(run, name)]
    assert max(len(seen) for _, seen in messages) == 7
    for process in {process for process, _ in messages}:
        seen = {(s, n, "".join(h)) for p, each in messages if p == process for s, n, h in each}
        assert len({seat for seat, _, _ in seen}) == 1
        assert len({deals[seat, hole] for seat, _, hole in seen}) == len(seen) <= 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("sys.exit(3)", "crash"),
        ("time.sleep(99)", "timeout"),
        ("reply = {'action': 'dance'}", "nonsense"),
        ("reply = {'action': 'raise_to', 'amount': 1}", "illegal_action"),
        ("reply = {'unavailable': 'no line'}", "exception"),
    ],
)
def test_a_fault_in_mid_hand_is_the_same_whatever_was_asked_for(match, cli, fault, kind):
    each = f"if obs['hand_number'] == 11 and obs['round'] == 1: {fault}"
    keys = {"rival": "caller", "clock": {"seconds": 1}}
    plain, quick = (match(asks, each, **keys) for asks in ({}, QUICKEST))
    assert set(plain.incidents["kind"]) == {kind}
    columns = "kind", "hand", "seat"
    assert quick.incidents[columns].rows() == plain.incidents[columns].rows()
    assert quick.digest == plain.digest
    assert cli("verify", quick.path)[0] == 0


@pytest.mark.parametrize(
    "slip", ['reply["answers"].pop()', 'reply["answers"] *= 2', "time.sleep(99)", "os.abort()"]
)
@pytest.mark.mostly_slow(1)
def test_a_program_that_fails_only_with_many_tables_is_asked_one_at_a_time(match, slip):
    run = match(QUICKEST, many=f'if len(m["decisions"]) > 1: {slip}', clock={"seconds": 1})
    assert run.incidents.is_empty()
    assert "one at a time" in log_of(run)[0]
    assert run.digest == match({}).digest


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ('reply["answers"] *= 2', "as many answers as decisions, 1, but"),
        ('reply = reply["answers"][0]', "must send a list"),
        ('reply["answers"] = ["call"]', "must send a list"),
    ],
)
@pytest.mark.mostly_slow(1)
def test_answers_that_do_not_match_the_decisions_are_nonsense(match, slip, words):
    run = match(QUICKEST, many=slip, hands=2, rival="raiser")
    assert run.incidents["kind"][0] == "nonsense"
    assert words in run.incidents["message"][0]


@pytest.mark.parametrize(
    ("asks", "words"),
    [
        ({"fields": ["pot", "holes", []]}, 'has these of its "fields".*holes'),
        ({"fields": "pot"}, "must be a list of names"),
        ({"fields": ["new_events"], "only_new": True}, 'must name "history"'),
        ({"wants": "result"}, '"wants" must be a list'),
        *(({"only_new": value}, "must be true or false") for value in (1, "true", ["pot"])),
        *(({key: True}, 'spelt "only_new"') for key in ("onlyNew", "only-new")),
        ({"table": 100}, 'spelt "tables"'),
        ({"Field": ["pot"]}, 'spelt "fields"'),
        *(({"tables": n}, "a whole number from 1 to 1,000") for n in (0, 1001, 2.5, True, "many")),
    ],
)
@pytest.mark.mostly_slow(1)
def test_a_bad_first_answer_is_refused(match, asks, words):
    with pytest.raises(InputError, match=words):
        match(asks)


def test_a_first_answer_may_have_keys_of_its_own_and_name_what_is_always_sent(play, tmp_path):
    body = 'reply |= {"name": "me", "version": 2, "fields": ["type", "table", "random"]}'
    run = play(bots={"p": json_bot(tmp_path, body), "r": "caller"}, hands=2, luck=False)
    assert run.incidents.is_empty()


@pytest.mark.parametrize("asks", [{}, QUICKEST], ids=len)
@pytest.mark.mostly_slow(1)
def test_notes_come_back_as_they_were_written(match, asks):
    note = '"}]\\n\n\0é🂡\u2028'
    run = match(asks, f"reply['note'] = {note!a} + obs['hole'][0]", rival=None, hands=20)
    for hand in run.hands.collect().iter_rows(named=True):
        assert hand["notes"]
        assert all(n["text"] == note + hand["hole"][n["seat"]][:2] for n in hand["notes"])


@pytest.mark.slow
def test_a_stated_policy_is_drawn_from_alike(match):
    each = """if obs["to_call"]: reply = {"policy": [{"action": a, "probability": 0.5} \
for a in ("fold", "call")]}"""
    runs = [match(asks | {"states_policy": True}, each) for asks in ({}, QUICKEST)]
    assert runs[0].incidents.is_empty()
    assert runs[0].digest == runs[1].digest != match({}).digest


STREAMING = r"""
import json, os
os.read(0, 9999)
print('{"ready": true, "tables": 300}', flush=True)
answer, start, rest = json.dumps({"action": "call", "note": "x" * 4000}), '{"answers": [', b""
while heard := os.read(0, 4096):
    *decisions, rest = (rest + heard).split(b'"wild_ranks"')
    for _ in decisions:
        print(start, answer, end="", flush=True)
        start = ","
    if rest.endswith(b"\n"):
        print("]}", flush=True)
        start = '{"answers": ['
"""


def test_a_program_may_answer_while_it_reads_more_than_a_pipe_holds(play, tmp_path):
    bots = {"p": program(tmp_path, STREAMING, "json"), "r": "folder"}
    run = play(bots=bots, hands=600, luck=False, record="none", clock={"seconds": 5})
    assert run.incidents.is_empty()
    assert log_of(run) == []
