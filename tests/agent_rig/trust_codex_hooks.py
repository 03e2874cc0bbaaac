"""Record trust for a test's own hooks in the box's config.toml, as Codex's `/hooks` would."""

import json
import os
import subprocess
from pathlib import Path


def call(server, number, method, params):
    print(json.dumps({"id": number, "method": method, "params": params}), file=server.stdin, flush=True)
    return next(message for message in map(json.loads, server.stdout) if message.get("id") == number)


if __name__ == "__main__":
    with subprocess.Popen(["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as codex:
        call(codex, 1, "initialize", {"clientInfo": {"name": "test", "version": "1"}})
        listed = call(codex, 2, "hooks/list", {"cwds": [os.getcwd()]})
        with (Path.home() / ".codex/config.toml").open("a") as settings:
            for hook in listed["result"]["data"][0]["hooks"]:
                print(f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"', file=settings)
