"""A script's view of the daemon's HTTP door."""

import http.client
import json
from collections.abc import Mapping
from dataclasses import dataclass
from email.message import Message
from typing import Any
from urllib.parse import urlencode

from rigs.junkd import Daemon
from rigs.machine import PATIENCE, port_of


@dataclass
class Reply:
    status: int
    headers: Message
    body: bytes

    def json(self) -> dict[str, Any]:
        answer: dict[str, Any] = json.loads(self.body)
        return answer


class ConsoleApi:
    """For a running daemon whose `http` is on loopback."""

    def __init__(self, daemon: Daemon) -> None:
        self.port = port_of(daemon.settings["http"])
        self.link = daemon.run("console").stdout.decode().strip()
        self.token = self.link.partition("#token=")[2]
        self.signed_in = {"Authorization": f"Bearer {self.token}"}

    def request(self, method: str, target: str, body: bytes | None = None,
                headers: Mapping[str, str] | None = None) -> Reply:
        """Sends the token unless other headers are given."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, target, body, self.signed_in if headers is None else headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, call: str, **query: object) -> dict[str, Any]:
        return self._call("GET", call, None, query)

    def post(self, call: str, message: bytes = b"", **query: object) -> dict[str, Any]:
        return self._call("POST", call, message, query)

    def metrics(self) -> dict[str, float]:
        lines = self.request("GET", "/metrics", headers={}).body.decode().splitlines()
        return {name: float(value) for name, value in (line.split() for line in lines if line[0] != "#")}

    def _call(self, method: str, call: str, body: bytes | None, query: dict[str, object]) -> dict[str, Any]:
        reply = self.request(method, f"/api/{call}?{urlencode(query)}", body)
        assert reply.status == 200, reply.body
        return reply.json()
