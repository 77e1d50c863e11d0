"""The chat example, against a mock on loopback."""

import asyncio
import json
import random
import re
import runpy
import shlex
import shutil
import socket
import threading
import time
import traceback

import polars as pl
import pytest
from mock_chat import completion, serving
from referee import chinese
from support import GAMES, ROOT, by_bot

from tournament import InputError, RunError, Unavailable, load

CHAT = ROOT / "examples/chat"
Endpoint = runpy.run_path(str(CHAT / "endpoint.py"))["Endpoint"]
KEY = "sk-Zq81/vLm4+Xw07TbNc55RdHy"
REQUEST = {"messages": [{"content": "Hello"}]}


@pytest.fixture(autouse=True)
def _key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


def ask(server):
    return asyncio.run(Endpoint(server.url, "OPENAI_API_KEY").ask(REQUEST))


def sound(request):
    """A legal answer to any decision. It calls every bet, and keeps what cards it can."""
    cards = re.search(r"Your cards: ([^(.]*)", request.prompt)[1].split()
    if found := re.search(r"You must (discard|pass) (\d)", request.prompt):
        return f"Answer: {found[1]} {' '.join(cards[: int(found[2])])}"
    if "front CARDS" in request.prompt:
        rng = random.Random(1)
        while not chinese.is_legal(rows := (cards[:3], cards[3:8], cards[8:])):
            rng.shuffle(cards)
        front, middle, back = map(" ".join, rows)
        return f"Answer: front {front} middle {middle} back {back}"
    answer = re.search(r"^- (call|check|stand pat|decline)", request.prompt, re.M)[1]
    return f"The price is right.\nAnswer: {answer}"


@pytest.fixture
def play_chat(play):
    def play_chat(server, opponent="caller", **keys):
        chat = {"bots.chat.url": server.url, "bots.chat.model": "small"}
        return play(bots=[CHAT, opponent], **{"hands": 12} | chat | keys)

    return play_chat


def test_64_calls_are_open_at_once_and_their_connections_serve_again():
    everyone = threading.Barrier(64, timeout=60)

    async def ask_all(url):
        calls = (Endpoint(url, "OPENAI_API_KEY").ask(REQUEST) for _ in range(64))
        return {reply.text for reply in await asyncio.gather(*calls)}

    with serving(lambda _: str(everyone.wait() >= 0)) as server:
        assert asyncio.run(ask_all(server.url)) == asyncio.run(ask_all(server.url)) == {"True"}
    assert (len(server.requests), len(server.connections)) == (128, 64)
    assert server.requests[0][1:3] == ("/v1/chat/completions", f"Bearer {KEY}")


def test_a_connection_that_the_server_has_closed_is_replaced():
    body = completion("call")[1].encode()
    head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
    closed = threading.Event()
    with serving(lambda _: head + b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)) as server:
        server.shutdown_request = lambda line: (line.shutdown(socket.SHUT_RDWR), closed.set())
        assert ask(server).text == "call"
        assert closed.wait(60)
        assert ask(server).text == "call"


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        ((401, json.dumps({"error": f"Bad key {KEY}"}).replace("/", "\\/"), {}), Unavailable),
        ((503, f"<html>{KEY[:20]}...</html>", {}), Unavailable),
        ((200, f'{{"error": "{KEY}"}}', {}), Unavailable),
        ((400, "x" * 290 + f" {KEY}", {}), ValueError),
        (f"{KEY} is no status line\r\n".encode(), Unavailable),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{", Unavailable),
    ],
    ids=["401", "503", "200", "400", "no HTTP", "broken off"],
)
def test_a_failure_is_an_outage_or_a_fault_and_never_holds_the_key(answer, error):
    with serving(lambda _: answer) as server, pytest.raises(error) as raised:
        ask(server)
    assert KEY[:7] not in "".join(traceback.format_exception(raised.value))


def test_the_wait_that_a_server_asks_for_is_passed_on():
    script = lambda _: (429, "Slow down", {"Retry-After": "7"})  # noqa: E731
    with serving(script) as server, pytest.raises(Unavailable, match="429: Slow down") as raised:
        ask(server)
    assert raised.value.retry_after == 7


@pytest.mark.parametrize(
    "setting",
    [
        {"key_variable": KEY},
        {"url": f"http://me:{KEY[:7]}@127.0.0.1/v1"},
        {"url": f"http://127.0.0.1/v1?api-key={KEY}"},
    ],
    ids=["variable", "password", "query"],
)
def test_a_key_in_a_setting_is_refused_before_anything_is_saved(play_chat, tmp_path, setting):
    keys = {f"bots.chat.{name}": value for name, value in setting.items()}
    with serving(sound) as server, pytest.raises(InputError) as raised:
        play_chat(server, **keys)
    assert KEY[:7] not in str(raised.value)
    assert list(tmp_path.iterdir()) == []


def everything_in(folder):
    """Each file's bytes, and each table's values as text."""
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        yield path, (content := path.read_bytes())
        if content.startswith(b"PAR1"):
            table = pl.read_parquet(content[: content.rindex(b"PAR1") + 4])  # Less any checksum.
            yield path, repr(table.rows()).encode()


def echoing(request):
    """Some answers are slow, some refused and some nonsense, and most hold the key."""
    turn = request.number % 40
    if turn == 3:
        return 429, f"Too many for {request.key}", {"Retry-After": "0"}
    if turn == 5:
        return f"Bananas, {request.key}."
    if turn == 7:
        return 400, json.dumps({"error": request.key}), {}
    if turn == 9:
        time.sleep(0.05)
    return completion(sound(request), reasoning_content=f"I was sent {request.key}")


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("variable", "keys"),
    [
        ("PLAIN_NAME", {}),  # The run itself would not take this for a secret.
        ("OPENAI_API_KEY", {"cluster": "local", "cluster.workers": 1}),
        ("TOURNAMENT_BOT_KEY", {"isolate": True}),
    ],
    ids=["inline", "ray", "isolated"],
)
def test_a_rough_service_is_played_and_its_key_is_nowhere(
    play_chat, cli, monkeypatch, variable, keys
):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.setenv(variable, KEY)
    with serving(echoing) as server:
        settings = {"bots.chat.key_variable": variable, "disqualify.share": 1}
        run = play_chat(server, hands=8, **settings, **keys)
    assert {request.key for request in server.requests} == {f"Bearer {KEY}"}
    assert by_bot(run, "faults")["chat"] == 2  # The 429 is none.
    assert "names no move: 'Bananas, Bearer [key]'" in " ".join(run.incidents["message"])
    assert cli("report", run.path)[0] == 0
    # The bad replies go to whichever hands ask first, but there are only two of them.
    assert any("I was sent Bearer [key]" in cli("show", run.path, hand)[1] for hand in range(4))
    found = dict.fromkeys(path for path, text in everything_in(run.path) if b"[key]" in text)
    assert len(found) >= 2  # The search does reach the notes and the faults.
    assert [path for path, text in everything_in(run.path) if KEY[:7].encode() in text] == []


@pytest.mark.slow
def test_refusals_and_slow_answers_change_no_hand(play_chat):
    def rough(request):
        time.sleep(0.1 * (request.number % 3))
        return (429, "", {"Retry-After": "0"}) if request.number % 20 == 1 else sound(request)

    with serving(sound) as steady, serving(rough) as server:
        first, second = play_chat(steady, "tight"), play_chat(server, "tight")
    assert (second.digest, len(second.incidents)) == (first.digest, 0)


@pytest.mark.slow
def test_an_answer_that_is_too_late_is_a_timeout(play_chat):
    done = threading.Event()

    def hanging(request):
        if request.number == 2:
            done.wait(120)
        return sound(request)

    with serving(hanging) as server:
        run = play_chat(server, **{"clock.seconds": 3})
        done.set()
    assert run.incidents["kind"].to_list() == ["timeout"]


@pytest.mark.slow
def test_a_missing_key_stops_the_run_and_it_resumes(play_chat, cli, monkeypatch, tmp_path):
    monkeypatch.delenv("OPENAI_API_KEY")
    with serving(lambda request: sound(request) if request.key else (401, "Who?", {})) as server:
        with pytest.raises(RunError, match="OPENAI_API_KEY is not set"):
            play_chat(server, out=tmp_path / "run", **{"clock.outage_seconds": 1})
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        assert cli("resume", "run")[0] == 0
    assert by_bot(load("run"), "faults")["chat"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_the_model_makes_every_decision_of_every_game(play_chat, game):
    with serving(sound) as server:
        run = play_chat(server, variant=game, seats=2, hands=16, record="all")
    assert run.incidents.is_empty()
    asked = {
        request.prompt.partition("Legal answers")[0].split("\n")[-1] for request in server.requests
    }
    others = {"stud7": "start the", "badugi": "draw", "craps": "pass", "chameleon": "may pay"}
    assert others.get(game, "set" if game == "chinese" else "bet") in " ".join(asked)


@pytest.mark.slow
def test_the_manuals_command_runs(cli, tmp_path):
    shutil.copytree(CHAT, tmp_path / "examples/chat")
    manual = (ROOT / "docs/language-models.md").read_text().replace("\\\n", "")
    line = re.search(r"^tournament (run .*examples/chat.*)", manual, re.M)[1]
    with serving(sound) as server:
        words = shlex.split(re.sub(r"http://\S+", server.url, line))
        status, out, _ = cli(*words, "cluster=inline")
    assert (status, "chat" in out) == (0, True)
    assert server.requests[0].body["max_tokens"] == 300
