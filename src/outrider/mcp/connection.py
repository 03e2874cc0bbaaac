"""JSON-RPC over standard input and output, one message a line, as the Model Context Protocol has it.

The official SDK takes most of a second to import, and Codex waits one second for a server. The tests talk to this one
through that SDK's client.
"""

import itertools
import json
import os
import queue
import sys
import threading
from collections.abc import Iterator
from typing import Any

from outrider.engine.documents import load_json
from outrider.errors import InputError

__all__ = ["INVALID_PARAMS", "METHOD_NOT_FOUND", "Connection", "Message"]

Message = dict[str, Any]

METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
_PARSE_ERROR = -32700
_INVALID_REQUEST = -32600


class Connection:
    """A thread reads the client's messages, so that it is heard while a long request is being answered."""

    def __init__(self) -> None:
        # Only these copies reach the client, so no library or child process can read or print into the protocol.
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(sys.stderr.fileno(), 1)
        self._writing = threading.Lock()
        self._requests: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._awaited: dict[str, queue.SimpleQueue[Message]] = {}
        self._numbers = itertools.count(1)
        self._cancelled: set[str] = set()

    def requests(self) -> Iterator[Message]:
        """Yield the client's requests until its input ends. A ping is answered at once, and is not among them."""
        threading.Thread(target=self._read, daemon=True).start()
        while (request := self._requests.get()) is not None:
            if not self.is_cancelled(request):
                yield request

    def is_cancelled(self, request: Message) -> bool:
        return json.dumps(request["id"]) in self._cancelled

    def reply(self, request: Message, result: Message) -> None:
        if not self.is_cancelled(request):
            self._send({"id": request["id"], "result": result})

    def refuse(self, request: Message, code: int, reason: str) -> None:
        self._send({"id": request.get("id"), "error": {"code": code, "message": reason}})

    def notify(self, method: str, params: Message) -> None:
        self._send({"method": method, "params": params})

    def ask(self, method: str, seconds: float) -> Any:
        """Return the client's result for a request, or None if it refuses or takes too long."""
        name = f"outrider-{next(self._numbers)}"
        answers = self._awaited[name] = queue.SimpleQueue()
        self._send({"id": name, "method": method})
        try:
            return answers.get(timeout=seconds).get("result")
        except queue.Empty:
            return None
        finally:
            del self._awaited[name]

    def _send(self, message: Message) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
        with self._writing:
            self._output.write(line)
            self._output.flush()

    def _read(self) -> None:
        try:
            for line in filter(bytes.strip, self._input):
                self._receive(line)
        finally:
            self._requests.put(None)

    def _receive(self, line: bytes) -> None:
        try:
            message = load_json(line.decode("utf-8-sig"))
        except (UnicodeDecodeError, InputError):
            self.refuse({}, _PARSE_ERROR, "the line is not JSON")
            return
        if not isinstance(message, dict):
            self.refuse({}, _INVALID_REQUEST, "a message must be an object")
        elif "method" not in message:
            if answers := self._awaited.get(str(message.get("id"))):
                answers.put(message)
        elif not isinstance(message.get("params") or {}, dict):
            self.refuse(message, INVALID_PARAMS, "`params` must be an object")
        else:
            self._take_call({**message, "params": message.get("params") or {}})

    def _take_call(self, message: Message) -> None:
        if message["method"] == "notifications/cancelled":
            self._cancelled.add(json.dumps(message["params"].get("requestId")))
        elif "id" in message and message["method"] == "ping":
            self.reply(message, {})
        elif "id" in message:
            self._requests.put(message)
