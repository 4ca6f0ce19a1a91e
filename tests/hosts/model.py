"""Serves a scripted model on loopback, and records the requests that it receives."""

import itertools
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from protocols import ENDPOINTS
from script import Json, Script, next_reply


class Model(ThreadingHTTPServer):
    def __init__(self, script: Script) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = script
        self.serials = itertools.count(1)
        self.requests: dict[str, list[Json]] = {task: [] for task in script}


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        render = ENDPOINTS.get(urlsplit(self.path).path)
        if render is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        task, reply = next_reply(self.server.script, request)
        if task:
            self.server.requests[task].append(request)
        if isinstance(reply, HTTPStatus):
            error = {"type": "error", "error": {"message": reply.description}}
            self.answer(reply, "application/json", json.dumps(error))
        else:
            serial = next(self.server.serials)
            self.answer(HTTPStatus.OK, *render(request, reply, serial))

    def answer(self, status: HTTPStatus, content_type: str, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        self.send_error(HTTPStatus.NOT_FOUND)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serving(script: Script) -> Iterator[Model]:
    with Model(script) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
