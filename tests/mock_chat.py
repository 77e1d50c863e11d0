"""An OpenAI-style chat endpoint on loopback, whose replies a test scripts."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    number: int  # From 0, in the order of arrival.
    path: str
    key: str | None
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


def completion(text, **more):
    choice = {"message": {"role": "assistant", "content": text, **more}, "finish_reason": "stop"}
    return 200, json.dumps({"choices": [choice]}), {}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            request = Request(len(server.requests), self.path, self.headers["Authorization"], body)
            server.requests.append(request)
            server.connections.add(self.client_address)
        answer = server.script(request)
        with suppress(OSError):  # The client may have given up.
            if isinstance(answer, bytes):
                self.wfile.write(answer)
                self.close_connection = True
                return
            status, text, headers = completion(answer) if isinstance(answer, str) else answer
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(text.encode())}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def serving(script):
    """`script` turns a Request into a reply's text; a status, a body and headers; or raw bytes."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.script, server.lock = script, threading.Lock()
        server.requests, server.connections = [], set()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
