"""Each agent's format, and files as they really are."""

import json
import sqlite3

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from outrider.errors import InputError
from outrider.workflows.learn.findings import learn
from tests.learn.logs import (
    REJECTION,
    Claude,
    Codex,
    copilot,
    events_of,
    gemini,
    gemini_call,
    opencode,
    write_lines,
)


def counts(path):
    found = learn(path, repo=path.parent).counts
    return found.human_prompts, found.tool_calls, found.failed_commands


def test_claude_tells_typed_text_from_the_rest_of_the_user_role(tmp_path):
    session = Claude("a").say("fix it").run("ls")
    session.say([{"type": "text", "text": "<ide_opened_file>a.go"}, {"type": "text", "text": "and this"}])
    for text in ("<command-name>/x", "<system-reminder>x", "Caveat: x", "[Request interrupted by user]"):
        session.say(text)
    for flag in ({"isMeta": True}, {"isSidechain": True}, {"isCompactSummary": True}, {"promptSource": "system"}):
        session.say("injected", **flag)
    session.add("attachment", "", attachment={"type": "queued_command", "commandMode": "prompt", "prompt": "also"})
    said = [(event.kind, event.text) for event in events_of(session.save(tmp_path)) if event.kind != "shell"]
    assert said == [("prompt", "fix it"), ("prompt", "and this"), ("task", ""), ("interrupt", ""), ("aside", "also")]


@pytest.mark.parametrize(
    ("message", "version", "expected"),
    [
        ("Exit code 2\nboom", "2.1.30", ("failed", 2, "boom")),
        ("boom", "1.0.51", ("failed", 1, "boom")),
        ("boom", "2.1.30", ("failed", None, "boom")),
        (REJECTION, "1.0.51", ("rejected", None, "")),
        (f"{REJECTION} the user said:\nuse pnpm", "2.1.30", ("rejected", None, "use pnpm")),
        (f"{REJECTION} the user said:\nThe user wants to clarify", "2.1.30", ("rejected", None, "")),
        ("Permission to use Bash with command a\nb has been denied.", "1.0.51", ("refused", None, "")),
        ("PreToolUse:Bash hook error: no", "2.1.30", ("refused", None, "no")),
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", "2.1.30", ("cancelled", None, "")),
    ],
)
def test_claude_errors(tmp_path, message, version, expected):
    (event,) = events_of(Claude("a").call("Bash", {"command": "x"}, message, True, version=version).save(tmp_path))
    assert (event.outcome, event.exit_code, event.output) == expected


def test_claude_background_command_gets_its_outcome_later(tmp_path):
    session = Claude("a").run("pytest", "Command running in background with ID: b7")
    assert events_of(session.save(tmp_path))[0].outcome == "unknown"
    report = "<retrieval_status>success</retrieval_status><task_id>b7</task_id><status>failed</status><output>1 failed"
    command = events_of(session.call("TaskOutput", {}, report).save(tmp_path))[0]
    assert (command.outcome, command.output) == ("failed", "1 failed")


def test_claude_subagents_are_threads_of_their_parents_session(learned):
    session = Claude("a").say("go").run("pytest", "1 failed", 1).edit()
    result = learned(session.run("pytest", "1 passed", isSidechain=True, agentId="x"))
    assert (result.counts.sessions, result.counts.episodes, result.counts.repairs) == (1, 2, 0)


def test_codex_reads_each_shell_tool(tmp_path):
    session = Codex("a").say("fix it").run("a", "Process exited with code 7", 0).run("b", "no", 1)
    session.call("shell", {"command": ["zsh", "-lc", "c d"]}, '{"output": "no", "metadata": {"exit_code": 2}}')
    session.call("shell_command", {"command": "e"}, "Exit code: 3\nWall time: 1 seconds\nOutput:\nno")
    session.call("exec", 'await tools.exec_command({"cmd":"f"})', [{"text": "Script completed\nOutput:\nFAIL"}])
    found = [(event.text, event.outcome, event.exit_code) for event in events_of(session.save(tmp_path))[1:]]
    assert found == [
        ("a", "ok", 0),
        ("b", "failed", 1),
        ("c d", "failed", 2),
        ("e", "failed", 3),
        ("f", "unknown", None),
    ]


def test_codex_joins_polls_and_end_reports_to_their_command(tmp_path):
    session = Codex("a").call("exec_command", {"cmd": "a"}, "Process running with session ID 5\nOutput:\none ")
    session.call("write_stdin", {"session_id": 5}, "Process exited with code 1\nOutput:\ntwo")
    session.call("exec_command", {"cmd": "b"}, "Process running with session ID 6\nOutput:\n")
    session.add("event_msg", type="exec_command_end", call_id=session.key, exit_code=2, aggregated_output="late")
    session.call("exec_command", {"cmd": "c"}, "exec_command failed for `c`: SandboxDenied")
    session.add("event_msg", type="exec_command_end", call_id=session.key, exit_code=1)
    path = session.save(tmp_path)
    assert [event.output for event in events_of(path) if event.kind == "shell"][:2] == ["one two", "late"]
    assert counts(path) == (0, 4, 3)


def test_codex_edits_and_refusals(tmp_path):
    patch = "*** Begin Patch\n*** Update File: a b.go\n*** Add File: c.go\n"
    session = Codex("a").call("apply_patch", patch, "Exit code: 0\nOutput:\nSuccess")
    session.call("apply_patch", patch, "apply_patch verification failed").call(
        "apply_patch", patch, "patch rejected by user"
    )
    session.call("exec_command", {"cmd": "rm"}, 'exec_command failed for `rm`: { message: "Rejected(by policy)" }')
    events = events_of(session.save(tmp_path))
    assert [event.outcome for event in events] == ["ok", "failed", "rejected", "refused"]
    assert events[0].paths == ("a b.go", "c.go")


def test_codex_forks_repeat_history_under_new_times(learned):
    parent = Codex("parent").say("fix it").run("make", "no", 1)
    fork = Codex("fork", day=2, forked_from_id="parent")
    helper = Codex("helper", day=2, source={"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}})
    for child in (fork, helper):
        child.records += [record | {"timestamp": "2026-03-02T00:00:00Z"} for record in parent.records]
        child.say("go on").run("ls")
    found = learned(parent, fork, helper).counts
    assert (found.sessions, found.human_prompts, found.tool_calls, found.failed_commands) == (2, 2, 3, 1)


def test_codex_compressed_logs_yield_to_plain_ones(tmp_path):
    plain = Codex("a").say("fix it").save(tmp_path / "logs")
    packed = plain.with_suffix(".jsonl.zst")
    packed.write_bytes(zstandard.compress(Codex("b").say("one").say("two").save(tmp_path).read_bytes()))
    assert counts(plain.parent) == (1, 0, 0)
    plain.unlink()
    assert counts(plain.parent) == (2, 0, 0)
    packed.write_bytes(b"not compressed at all")
    assert [it.reason for it in learn(packed, repo=tmp_path).skipped] == ["unreadable: damaged compression"]


@pytest.mark.parametrize("indent", [None, 2])
def test_gemini_success_is_not_the_commands(tmp_path, indent):
    calls = (
        gemini_call("1", "make", "Output: no\nExit Code: 2"),
        gemini_call("2", "ls", "Output: a"),
        gemini_call("3", "rm a", "[Operation Cancelled] Reason: User denied execution.", "cancelled"),
    )
    (path := tmp_path / "session.json").write_text(json.dumps(gemini(*calls), indent=indent))
    assert [event.outcome for event in events_of(path)[1:]] == ["failed", "ok", "rejected"]
    assert counts(path) == (1, 3, 1)


def test_gemini_lines_are_updated_and_rewound(tmp_path):
    header = gemini(gemini_call("1", "make", "Exit Code: 2"))
    prompt, reply = header.pop("messages")
    lines = [header, prompt, reply | {"toolCalls": []}, reply, {"$set": {"lastUpdated": "x"}}, prompt | {"id": "g3"}]
    assert counts(write_lines(tmp_path / "s.jsonl", lines)) == (2, 1, 1)
    assert counts(write_lines(tmp_path / "s.jsonl", [*lines, {"$rewindTo": "g3"}])) == (1, 1, 1)


def test_copilot_success_is_not_the_commands(tmp_path):
    records = copilot(
        ("bash", {"command": "a"}, "no\n<exited with exit code 2>"),
        ("bash", {"command": "b"}, "<command with shellId: 4 is still running after 30 seconds.>"),
        ("read_bash", {"shellId": "4"}, "no\n<shellId: 4 completed with exit code 1>"),
        ("bash", {"command": "c"}, {"success": False, "error": {"code": "denied", "message": "Denied by hook"}}),
        ("apply_patch", "*** Update File: a.go\n", "done"),
    )
    events = events_of(path := write_lines(tmp_path / "events.jsonl", records))
    assert [event.outcome for event in events if event.kind == "shell"] == ["failed", "failed", "refused"]
    assert events[-1].paths == ("a.go",)
    assert counts(path) == (1, 5, 2)


def opencode_database(path, *exports):
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path)
    database.executescript(
        "CREATE TABLE session (id, directory, parent_id); CREATE TABLE message (id, session_id, data);"
        "CREATE TABLE part (id, message_id, data); PRAGMA journal_mode = WAL"
    )
    for export in exports:
        session = export["info"]
        database.execute("INSERT INTO session VALUES (?, ?, NULL)", (session["id"], session["directory"]))
        for message in export["messages"]:
            key = message["info"].pop("id")
            database.execute("INSERT INTO message VALUES (?, ?, ?)", (key, session["id"], json.dumps(message["info"])))
            database.execute("INSERT INTO part VALUES (?, ?, ?)", (key, key, json.dumps(message["parts"][0])))
    database.commit()
    database.close()
    return path


def test_opencode_in_its_three_forms(tmp_path):
    export = opencode()
    (exported := tmp_path / "export.json").write_text(json.dumps(export, indent=2))
    stored = write_lines(tmp_path / "storage/session/p/ses_1.json", [export["info"]])
    for message in export["messages"]:
        key = message["info"]["id"]
        write_lines(tmp_path / f"storage/message/ses_1/{key}.json", [message["info"]])
        write_lines(tmp_path / f"storage/part/{key}/prt_1.json", message["parts"])
    database = opencode_database(tmp_path / "opencode.db", export)
    before = database.read_bytes()
    assert counts(exported) == counts(stored) == counts(database) == counts(tmp_path) == (1, 1, 1)
    assert database.read_bytes() == before


def test_broken_unknown_empty_and_foreign_files_are_counted_and_skipped(tmp_path):
    session = Claude("a").say("one")
    session.records.append({"type": "telepathy"})
    path = session.say("two").save(tmp_path / "logs")
    path.write_bytes(b'{"cut off\n\n[1]\n' + path.read_bytes() + b"[" * 100_000)
    (path.parent / "empty.jsonl").touch()
    (path.parent / "notes.md").write_text('"parentUuid": 1')
    sqlite3.connect(path.parent / "other.db").execute("CREATE TABLE t (a)").connection.close()
    result = learn(path.parent, repo=tmp_path)
    assert result.counts.human_prompts == 2
    assert [(it.reason, it.count) for it in result.skipped] == [
        ("broken record", 3),
        ("unknown record type 'telepathy'", 1),
        ("empty file", 1),
        ("not an agent's log", 1),
        ("unreadable: not an OpenCode 1.x database (no such table: session)", 1),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_encodings_line_endings_and_half_characters(tmp_path, encoding):
    lines = Claude("a").say("größe \ud83d").run("make", "cut \ud83d", 1).save(tmp_path).read_text()
    for text in (lines, json.dumps(opencode(), indent=2), json.dumps(gemini(gemini_call("1", "a", "Exit Code: 1")))):
        (path := tmp_path / "saved").write_bytes(text.replace("\n", "\r\n").encode(encoding))
        assert counts(path) == (1, 1, 1)


def test_a_missing_path_is_an_error(tmp_path):
    with pytest.raises(InputError, match="nowhere is not a file or a folder"):
        learn(tmp_path / "nowhere", repo=tmp_path)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["text", "cmd", "type"]), inner),
    max_leaves=3,
)


def slots(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize(
    "records",
    [
        Claude("a").say("use pnpm").repair().read("a.yml", "File does not exist.").records,
        Codex("a").say("go").run("go test", "FAIL", 1).call("write_stdin", {"session_id": 1}, "x").records,
        [gemini(gemini_call("1", "make", "Exit Code: 2"))],
        copilot(("bash", {"command": "a"}, "<exited with exit code 2>")),
        [opencode()],
    ],
)
@given(data=st.data())
def test_no_value_in_any_place_breaks_a_reader(tmp_path, records, data):
    records = json.loads(json.dumps(records))
    for holder, key in data.draw(st.lists(st.sampled_from(list(slots(records))), min_size=1, max_size=4)):
        holder[key] = data.draw(JSON)
    assert learn(write_lines(tmp_path / "log.jsonl", records), repo=tmp_path).counts.failed_commands <= 2


def test_one_broken_message_does_not_lose_a_gemini_session(tmp_path):
    session = gemini(gemini_call("1", "make", "Exit Code: 1"))
    session["messages"].append({"type": "gemini", "toolCalls": [{"name": None}]})
    assert counts(write_lines(tmp_path / "session.json", [session])) == (1, 1, 1)
