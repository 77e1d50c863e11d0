"""Calls to an OpenAI-style chat endpoint, with nothing but the standard library."""

import asyncio
import json
import os
import re
import select
import socket
import ssl
from collections import defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from tournament import Unavailable

CONNECT_SECONDS = 5
LARGEST_RESPONSE = 4 << 20  # In bytes.
KEY_PIECE = 8  # A word that has so many characters of the key in a row is hidden.
REFUSALS = (401, 402, 403, 404, 408, 429)  # Like a 5xx, these are not the model's doing.

# A run makes a bot object for every hand, so the threads and the connections belong to the module.
# Both are made only as they are needed, and `resources.concurrency` limits how many that is.
_threads = ThreadPoolExecutor(4096)
_idle: defaultdict[tuple[str, str], deque[HTTPConnection]] = defaultdict(deque)
_certificates = cache(ssl.create_default_context)


class Reply(NamedTuple):
    """What the model wrote."""

    text: str
    reasoning: str  # Some servers give it apart from the text.
    is_cut_short: bool  # By a limit on tokens.


def _has_closed(connection: HTTPConnection) -> bool:
    """An idle connection has something to read only once the server has hung up."""
    waiting = select.poll()
    waiting.register(connection.sock, select.POLLIN)
    return bool(waiting.poll(0))


def _reply(choice: Any) -> Reply:
    message = choice["message"]
    text = message.get("content") or message.get("refusal") or ""
    if isinstance(text, list):
        text = "".join(part.get("text", "") for part in text)
    reasoning = message.get("reasoning_content") or message.get("reasoning") or ""
    return Reply(str(text), str(reasoning), choice.get("finish_reason") == "length")


class Endpoint:
    """A server and its key. No message that it raises holds the key."""

    def __init__(self, url: str, key_variable: str) -> None:
        # Settings are saved with the run, so one that may hold a key is refused.
        self._url = parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("url must look like http://127.0.0.1:8080/v1")
        if "@" in parts.netloc or re.search("key|token|secret|code", parts.query, re.I):
            raise ValueError("url must hold no key or password. Put it in the environment.")
        if not re.fullmatch("[A-Z_][A-Z0-9_]*", key_variable):
            raise ValueError("key_variable is the name of a variable, in capitals, not the key.")
        self._variable = key_variable
        if not re.fullmatch("[!-~]*", self._key):
            raise ValueError(f"{key_variable} has a space or a character that no key has.")

    @property
    def _key(self) -> str:
        """It is no attribute, since a run may save those of a bot."""
        return os.environ.get(self._variable, "").strip()

    def without_key(self, text: str) -> str:
        """A server may echo the key, whole or in part."""
        key, size = self._key, min(len(self._key), KEY_PIECE)
        if size < KEY_PIECE // 2:  # A mere placeholder, for a server that wants none.
            return text
        pieces = [key[start : start + size] for start in range(len(key) - size + 1)]
        is_secret = re.compile("|".join(map(re.escape, pieces))).search
        return re.sub(r"\S+", lambda word: "[key]" if is_secret(word[0]) else word[0], text)

    async def ask(self, request: dict[str, Any]) -> Reply:
        """Raises Unavailable if the service fails, and ValueError if it refuses this request."""
        try:
            response, body = await self._post(json.dumps(request).encode())
        except (OSError, HTTPException) as error:
            problem = self.without_key(f"{self._url.netloc} does not answer: {error}")
        else:
            return self._read(response, body.decode(errors="replace"))
        raise Unavailable(problem)  # Out here, so that it has no chain in which the key could be.

    def _read(self, response: HTTPResponse, body: str) -> Reply:
        status = response.status
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            content = json.loads(body)
            body = json.dumps(content)  # Without any escapes that would disguise the key.
            if status == 200:
                return _reply(content["choices"][0])
        problem = f"{self._url.netloc} gave no reply, but {status}: {self.without_key(body)[:300]}"
        if status in (401, 403) and not self._key:
            problem += f" ({self._variable} is not set where the bot plays)"
        if 400 <= status < 500 and status not in REFUSALS:
            raise ValueError(problem)
        wait = response.getheader("Retry-After", "")
        raise Unavailable(problem, float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else None)

    async def _post(self, body: bytes) -> tuple[HTTPResponse, bytes]:
        idle = _idle[self._url.scheme, self._url.netloc]
        while idle and _has_closed(idle[-1]):
            idle.pop().close()
        connection, loop = idle.pop() if idle else self._connection(), asyncio.get_running_loop()
        try:
            if connection.sock is None:
                await loop.run_in_executor(_threads, connection.connect)
            line = connection.sock
            line.settimeout(None)  # The run's clock is the limit.
            try:
                answer = await loop.run_in_executor(_threads, self._exchange, connection, body)
            except asyncio.CancelledError:
                with suppress(OSError):
                    line.shutdown(socket.SHUT_RDWR)  # This frees the thread, and tells the server.
                raise
        except Exception:
            connection.close()
            raise
        if connection.sock is not None:
            idle.append(connection)
        return answer

    def _connection(self) -> HTTPConnection:
        if self._url.scheme == "http":
            return HTTPConnection(self._url.netloc, timeout=CONNECT_SECONDS)
        return HTTPSConnection(self._url.netloc, timeout=CONNECT_SECONDS, context=_certificates())

    def _exchange(self, connection: HTTPConnection, body: bytes) -> tuple[HTTPResponse, bytes]:
        path = self._url.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        headers = {"Content-Type": "application/json", "User-Agent": "poker-tournament"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        connection.request("POST", f"{path}?{self._url.query}".rstrip("?"), body, headers)
        response = connection.getresponse()
        content = response.read(LARGEST_RESPONSE)
        if response.length or len(content) == LARGEST_RESPONSE:
            raise HTTPException(f"its response broke off, or is over {LARGEST_RESPONSE:,} bytes")
        return response, content
