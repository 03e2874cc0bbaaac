"""`outrider learn`: its three counts against the labels and a plain reader, its findings, and its speed."""

import json
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from bench.measure import OUTRIDER, Cost, cpu_of, find_clone, median, options, run, scratch
from outrider.sources.transcripts import Log, logs_under, read_events
from outrider.workflows.learn.findings import learn

# Each keeps its agents' logs on this branch.
BRANCH = "entire/checkpoints/v1"
PROJECTS = (
    *("entireio/cli", "EntityProcess/agentv", "FSM1/cipher-box", "PackmindHub/context-evaluator", "marcus-sa/brain"),
    *("rommeld/leeson", "dayhaysoos/nimbus", "armelhbobdad/bmad-module-skill-forge", "Lightprotocol/light-protocol"),
    *("jdsingh122918/forge", "adrientaudiere/MiscMetabar", "entireio/git-sync", "eitatech/gatomia-vscode"),
    *("entireio/external-agents", "entireio/entire-sem", "savekirk/session-bridge", "polecatspeaks/StarCar"),
    "CS485-Harmony/Harmony",
)
APART = ("cli", "brain", "bmad-module-skill-forge")
"""Their logs hold few commands for their size, and would hide the slower ones."""
LABELS = re.compile(r"^\| `([^`]+)` \|.*\| (\S+) / (\S+) / (\S+) \|", re.MULTILINE)
INJECTED = re.compile(
    r"<(?:command-(?:name|message)>|local-command-|bash-(?:input|stdout|stderr)>|task-notification>|system-reminder>"
    r"|ide_(?:opened_file|selection)>)|\[Request interrupted by user|This session is being continued|Caveat:"
    r"|Implement the following plan:|Stop hook feedback:|Base directory for this skill:|<teammate-message"
)


def main() -> None:
    given = options(__doc__).parse_args()
    with scratch() as folder:
        for project in PROJECTS:
            if not extract(find_clone(given.clones, project), folder / "logs" / project):
                print(f"skipped {project}: no clone with the branch {BRANCH} under --clones")
        projects = sorted(folder.glob("logs/*/*"))
        logs = logs_under(projects)
        # Measured first: a child's peak memory starts from that of this process.
        groups = {f"{it.name}, the whole branch": logs_under([it]) for it in projects} | without_copies(logs)
        costs = {title: cost_of(group, folder) for title, group in groups.items() if megabytes(group) > 50}
        for title, cost in costs.items():
            size, plain = megabytes(groups[title]), cpu_of(partial(list, map(plain_counts, groups[title])))
            print(f"{title}: {size:.0f} MB at {size / cost.cpu:.0f} MB a CPU second in {cost.megabytes:.0f} MB", end="")
            print(f" (the plain reader, which only counts: {size / plain:.0f})")
        if given.corpora:
            labelled(given.corpora / "transcripts", folder)
        else:
            print("skipped the labelled logs: give --corpora")
        if logs:
            agreement(logs, folder)
        for project in projects:
            history(project, folder)


def counts_of(file: Path, repo: Path) -> tuple[int, int, int]:
    counts = learn(file, repo=repo).counts
    return counts.human_prompts, counts.tool_calls, counts.failed_commands


def labelled(corpus: Path, repo: Path) -> None:
    rows = LABELS.findall((corpus / "SOURCES.md").read_text(encoding="utf-8"))
    agreed = sum(
        all(label in ("–", str(count)) for label, count in zip(labels, counts_of(corpus / name, repo), strict=True))
        for name, *labels in rows
    )
    print(f"labelled logs: all three counts agree on {agreed} of {len(rows)} files")
    print("  findings:", ", ".join(f"{it.signature} ({it.session_count})" for it in learn(corpus, repo=repo).findings))


def extract(clone: Path | None, target: Path) -> bool:
    """Write out the logs that the clone holds. A partial clone may lack the largest."""
    git = ["git", "-C", str(clone)]
    listing = subprocess.run([*git, "ls-tree", "-r", "-l", BRANCH], capture_output=True, text=True) if clone else None
    found = re.findall(r"blob (\w+) +\d+\t(.*full\.jsonl)$", listing.stdout if listing else "", re.MULTILINE)
    for number, (blob, _) in enumerate(found):
        target.mkdir(parents=True, exist_ok=True)
        (target / f"{number}.jsonl").write_bytes(subprocess.check_output([*git, "cat-file", "blob", blob]))
    return bool(found)


def agreement(logs: list[Log], repo: Path) -> None:
    files, agreed = Counter[str](), Counter[str]()
    for log in logs:
        files[log.agent] += 1
        agreed[log.agent] += counts_of(log.path, repo) == plain_counts(log)
    print("public logs, agreement with a plain reader:", ", ".join(f"{it} {agreed[it]}/{files[it]}" for it in files))


def history(project: Path, repo: Path) -> None:
    learned = learn(project, repo=repo)
    print(f"{project.parent.name}/{project.name}: {learned.counts}, {len(learned.findings)} findings")
    for finding in learned.findings[:10]:
        mark = "written" if finding.is_new_rule else ""
        print(f"  {finding.cost:3} calls {finding.session_count:3} sessions {mark:7} {finding.rule}")


def without_copies(logs: list[Log]) -> dict[str, list[Log]]:
    """A branch holds a session once for each of its commits. Copies are cheap to read, so they flatter the speed."""
    fullest = {}
    for log in sorted(logs, key=lambda log: log.size):
        if first := next(read_events(log), None):
            fullest[first.session, first.thread] = log
    groups = defaultdict(list)
    for log in fullest.values():
        groups[name if (name := log.path.parent.name) in APART else f"{log.agent} elsewhere"].append(log)
        groups["all projects"].append(log)
    return {f"{name}, each session once": group for name, group in sorted(groups.items())}


def megabytes(logs: list[Log]) -> float:
    return sum(log.size for log in logs) / 1e6


def cost_of(logs: list[Log], repo: Path) -> Cost:
    return median(lambda: run([OUTRIDER, "learn", "--json", *(log.path for log in logs)], cwd=repo), 3)


def plain_counts(log: Log) -> tuple[int, int, int]:
    """The three counts straight from their definitions, sharing no code with the readers."""
    text = log.path.read_text(encoding="utf-8", errors="replace")
    records = []
    for line in [text] if log.agent in ("gemini-cli", "opencode") else text.split("\n"):
        with suppress(ValueError):
            records.append(json.loads(line))
    kinds = Counter(kind for kind, _ in set(PLAIN_READERS[log.agent](records)))
    return kinds["prompt"], kinds["call"], kinds["failure"]


def is_injected(text: str) -> bool:
    typed = re.sub(r"(?s)<(system[_-]\w+)>.*?</\1>", "", text).strip()
    return not typed or bool(INJECTED.match(typed))


def plain_claude_code(records: list[dict]) -> Iterator[tuple[str, object]]:
    tools = {}
    for record in (record for record in records if record.get("type") in ("user", "assistant")):
        content = record["message"]["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        for block in blocks:
            if block["type"] == "tool_use":
                tools[block["id"]] = block["name"]
                yield "call", block["id"]
            elif block.get("is_error") and tools.get(block["tool_use_id"]) == "Bash":
                if str(block["content"]).startswith("Exit code"):
                    yield "failure", block["tool_use_id"]
            elif block["type"] == "text" and record["type"] == "user" and not is_injected(block["text"]):
                flagged = any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary")))
                if not flagged and all(other["type"] != "tool_result" for other in blocks):
                    yield "prompt", record["uuid"]


def plain_codex(records: list[dict]) -> Iterator[tuple[str, object]]:
    is_subagent = isinstance(records[0]["payload"].get("source"), dict)
    commands, processes, codes = {}, {}, {}
    for number, payload in enumerate(record["payload"] for record in records):
        kind, key = payload.get("type"), payload.get("call_id")
        if kind == "user_message" and not is_subagent:
            yield "prompt", number
        elif kind in ("function_call", "custom_tool_call"):
            yield "call", key
            if payload["name"] in ("shell", "shell_command", "exec_command"):
                commands[key] = key
            elif payload["name"] == "write_stdin":
                commands[key] = processes.get(str(json.loads(payload["arguments"]).get("session_id")))
        elif kind == "custom_tool_call_output":
            if failed := re.search(r'"exit_code\\+":(-?[1-9]\d*),\\+"original_token', json.dumps(payload["output"])):
                codes[key] = int(failed[1])
        elif kind == "exec_command_end":
            codes[key] = payload["exit_code"]
        elif kind == "function_call_output" and commands.get(key):
            header = str(payload["output"]).split("\nOutput:")[0]
            if running := re.search(r"running with session ID (\d+)", header):
                processes[running[1]] = commands[key]
            if ended := re.search(r'(?:^Exit code: |^Process exited with code |"exit_code":)(-?\d+)', header, re.M):
                codes.setdefault(commands[key], int(ended[1]))
    yield from (("failure", key) for key, code in codes.items() if code)


def plain_gemini_cli(records: list[dict]) -> Iterator[tuple[str, object]]:
    for message in records[0]["messages"]:
        yield message["type"].replace("user", "prompt"), message["id"]
        for call in message.get("toolCalls", ()):
            yield "call", call["id"]
            if call["name"] == "run_shell_command" and re.search(r"Exit Code: -?[1-9]", json.dumps(call.get("result"))):
                yield "failure", call["id"]


def plain_copilot_cli(records: list[dict]) -> Iterator[tuple[str, object]]:
    for record in records:
        data = record["data"]
        if record["type"] == "user.message" and not data.get("source"):
            yield "prompt", record["id"]
        elif record["type"] == "tool.execution_start":
            yield "call", data["toolCallId"]
        elif re.search(r"with exit code -?[1-9]\d*>\s*$", (data.get("result") or {}).get("content", "")):
            yield "failure", data["toolCallId"]


def plain_opencode(records: list[dict]) -> Iterator[tuple[str, object]]:
    for message in records[0]["messages"]:
        for part in message["parts"]:
            if message["info"]["role"] == "user" and part["type"] == "text" and not part.get("synthetic"):
                yield "prompt", (message["info"]["id"], message["info"]["time"]["created"])
            elif part["type"] == "tool":
                key = part["callID"], part["state"].get("time", {}).get("start")
                yield "call", key
                if part["tool"] == "bash" and part["state"].get("metadata", {}).get("exit"):
                    yield "failure", key


PLAIN_READERS = {
    "claude-code": plain_claude_code,
    "codex": plain_codex,
    "gemini-cli": plain_gemini_cli,
    "copilot-cli": plain_copilot_cli,
    "opencode": plain_opencode,
}

if __name__ == "__main__":
    main()
