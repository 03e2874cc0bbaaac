"""What the hooks and the MCP server of `init` cost, in a small repository and a large one."""

import json
import os
import sys
from pathlib import Path

from bench.measure import OUTRIDER, compile_package, median, options, run, scratch
from tests.init.scene import BREAK, PROJECT, TEST_COMMAND
from tests.repositories import Repository

HOOK = (OUTRIDER, "hook", "--client", "claude", "--init-only")
SIZES = (100, 20_000)
HANDSHAKE = ({"id": 1, "method": "initialize", "params": {}}, {"id": 2, "method": "tools/list"})


def main() -> None:
    options(__doc__).parse_args()
    compile_package()
    with scratch() as folder:
        os.environ.pop("CLAUDE_CONFIG_DIR", None)
        os.environ["HOME"] = str(folder)
        for size in SIZES:
            time_turns(folder / f"{size} files", size)
        time_idle_hook()
        lines = "\n".join(map(json.dumps, HANDSHAKE)).encode()
        cost = median(lambda: run([OUTRIDER, "mcp"], stdin=lines), 11)
        print(f"MCP server, from its start to its list of tools: {cost.cpu:.3f} s of CPU")


def time_turns(folder: Path, size: int) -> None:
    repo = Repository(folder)
    repo.git("config", "gc.auto", "0")
    repo.commit(PROJECT | {f"docs/{number % 200}/{number}.md": f"Page {number}.\n" for number in range(size)})
    repo.write({f"notes/{number}.md": "The user's own.\n" for number in range(20)})
    run([OUTRIDER, "init", folder, "--agent", "claude", "--test-cmd", TEST_COMMAND])

    def report(name: str, event_name: str, repeats: int = 1, sends_back: bool = False) -> None:
        event = json.dumps({"hook_event_name": event_name, "session_id": str(size), "cwd": str(folder)}).encode()
        cost = median(lambda: run(HOOK, stdin=event), repeats)
        assert (b'"block"' in cost.output) == sends_back, cost.output
        print(f"{size:,} files, {name}: {cost.cpu:.3f} s of CPU")

    run(HOOK, stdin=json.dumps({"hook_event_name": "SessionStart", "cwd": str(folder)}).encode())
    report("the start of a conversation", "SessionStart")
    report("a later prompt", "UserPromptSubmit")
    report("a stop with nothing new", "Stop", 11)
    repo.write(BREAK)
    report("a stop with a broken test", "Stop", sends_back=True)
    report("the same stop again", "Stop", sends_back=True)


def time_idle_hook() -> None:
    event = json.dumps({"tool_name": "Bash", "tool_input": {"command": "pytest -q && git status"}}).encode()
    pairs = [(run(HOOK, stdin=event).cpu, run([sys.executable, "-c", "pass"]).cpu) for _ in range(21)]
    hook, bare = (sorted(times)[10] for times in zip(*pairs, strict=True))
    print(f"An ordinary command: {hook * 1000:.0f} ms of CPU, {hook / bare:.1f} times a bare Python start")


if __name__ == "__main__":
    main()
