"""Logs that the real clients wrote while a scripted model drove them. The vendors' prompts were cut out."""

import json
from pathlib import Path

import pytest

from outrider.workflows.learn.findings import learn
from tests.learn.logs import Claude, Codex, events_of, write_lines

RECORDED = Path(__file__).with_name("recorded")
IMPORT = "python3 -c 'import kiln'"


def outline(path):
    return [(it.kind, it.text.strip(), it.outcome, it.exit_code) for it in events_of(path) if it.kind != "edit"]


@pytest.mark.parametrize("path", sorted(RECORDED.iterdir()), ids=lambda path: path.stem)
def test_every_record_is_known(path, tmp_path):
    result = learn(path, repo=tmp_path)
    assert (result.skipped, result.warnings) == ((), ())
    assert result.counts.human_prompts and result.counts.failed_commands


def test_codex_gives_prompts_and_exit_codes_as_items():
    assert outline(RECORDED / "codex-0.177-plain.jsonl") == [
        ("prompt", "Give the tray a lid", "unknown", None),
        ("shell", IMPORT, "failed", 1),
        ("shell", "echo ok", "ok", 0),
        ("prompt", "Never use print for errors.", "unknown", None),
        ("shell", "ls missing", "failed", 2),
    ]


def test_each_command_of_a_codex_script_is_one_call_even_if_it_outlives_the_script():
    path = RECORDED / "codex-0.177-script.jsonl"
    commands = [(line, code) for kind, line, _, code in outline(path) if kind != "prompt"]
    assert commands == [(IMPORT, 1), ("echo one", 0), ("ls missing", 2), ("sleep 1; exit 3", 3), ("sleep 1.5", 0)]
    (edit,) = (event for event in events_of(path) if event.kind == "edit")
    assert (edit.paths, edit.outcome) == (("/home/ann/kiln/tray.py",), "ok")
    assert {event.cwd for event in events_of(path)} == {"/home/ann/kiln"}


@pytest.mark.parametrize(
    ("name", "reasons"),
    [
        ("codex-0.177-hooks", ["The kiln guard says deny", "Always run the tests first."]),
        ("copilot-cli-1.0", ["The kiln guard says deny.", "Always run the tests first."]),
        ("gemini-cli-0.72", ["The kiln guard says deny."]),
        (
            "claude-code-2.1.358",
            [
                "The kiln guard says deny.",
                "The kiln guard says ask.",
                "Use the task runner.",
                "Always run the tests first.",
            ],
        ),
    ],
)
def test_a_hooks_refusal_is_no_failure_and_keeps_its_reason(name, reasons):
    refused = [event for event in events_of(RECORDED / f"{name}.jsonl") if event.by_hook]
    assert [event.output for event in refused] == reasons
    assert {event.outcome for event in refused} == {"refused"}


def test_two_claude_sessions_show_the_wrong_parameter_and_the_hooks(tmp_path):
    text = (RECORDED / "claude-code-2.1.358.jsonl").read_text()
    (tmp_path / "a.jsonl").write_text(text)
    (tmp_path / "b.jsonl").write_text(
        text.replace('Id":"', 'Id":"b').replace('uuid":"', 'uuid":"b').replace("toolu_", "b")
    )
    rules = [finding.rule for finding in learn(tmp_path, repo=tmp_path).findings]
    assert "The `Read` tool has no parameter `file`: leave it out." in rules
    assert "A hook refuses `echo exit2`, and says: “Use the task runner.”" in rules
    assert "Before you finish, do what the stop hook asks: “Always run the tests first.”" in rules


def test_an_older_codex_script_has_its_exit_code_in_its_output(tmp_path):
    def script(source, **result):
        printed = json.dumps({"chunk_id": "1", **result}, separators=(",", ":"))
        session.call("exec", source, [{"text": "Script completed\nOutput:\n"}, {"text": printed}])

    session = Codex("a")
    script("text(await tools.exec_command({cmd: 'make'}))", exit_code=2, output="no")
    script("text(await tools.exec_command({cmd: `pytest`}))", session_id=7, output="one ")
    script("text(await tools.write_stdin({session_id: 7}))", exit_code=1, output="two")
    commands = [event for event in events_of(session.save(tmp_path)) if event.kind == "shell"]
    assert [(it.text, it.exit_code, it.output) for it in commands] == [("make", 2, "no"), ("pytest", 1, "one two")]


def test_a_prompt_in_both_of_codexs_forms_is_one(tmp_path):
    session = Codex("a").say("go on")
    session.add("event_msg", type="item_completed", item={"type": "UserMessage", "content": [{"text": "go on"}]})
    assert len(events_of(session.say("stop").say("stop").save(tmp_path))) == 3


@pytest.mark.parametrize(
    ("renamed", "reason"),
    [(["UserMessage"], "no prompt"), (["CommandExecution", "Process exited"], "no result of any")],
)
def test_a_changed_format_is_reported_loudly(outrider, tmp_path, renamed, reason):
    text = (RECORDED / "codex-0.177-plain.jsonl").read_text()
    for name in renamed:
        text = text.replace(name, "Other")
    (tmp_path / "log.jsonl").write_text(text)
    done = outrider("learn", "log.jsonl", "--json")
    assert reason in done.stderr and "format may have changed" in done.stderr
    result = json.loads(done.stdout)
    assert reason in result["warnings"][0] and any(reason in item["reason"] for item in result["skipped"])


def test_a_log_of_only_unknown_records_is_reported_and_a_subagents_log_is_not(learned, tmp_path):
    assert learned(Claude("a").run("ls", isSidechain=True)).warnings == ()
    write_lines(tmp_path / "logs/b.jsonl", [{"parentUuid": None, "type": "turn"}])
    assert "unknown records" in learned().warnings[0]
