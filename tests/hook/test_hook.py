import json
import os
import shlex
import subprocess
import sys

import pytest

from outrider.cli.hook_entry import _may_submit
from outrider.errors import InputError
from outrider.store.database import database_path
from outrider.workflows.governor.ask import govern
from outrider.workflows.governor.control import pause_governor, read_ledger
from outrider.workflows.hook.calls import find_submissions
from outrider.workflows.hook.install import install_hook
from tests.governor.scene import BAN, FAULT, TEXT, TOKEN, start_work
from tests.hook.command_lines import BASH, OTHER, POWERSHELL

CREATE = shlex.join(["gh", "pr", "create", "--title", TEXT["title"], "--body", TEXT["description"]])


def event(call, cwd, tool="Bash"):
    arguments = {"command": call} if isinstance(call, str) else call
    return json.dumps({"hook_event_name": "PreToolUse", "cwd": str(cwd), "tool_name": tool, "tool_input": arguments})


def read_answer(done):
    assert (done.returncode, done.stderr) == (0, "")
    if not done.stdout:
        return None, ""
    answer = json.loads(done.stdout)["hookSpecificOutput"]
    assert answer["hookEventName"] == "PreToolUse"
    return answer["permissionDecision"], answer["permissionDecisionReason"]


@pytest.fixture
def hook(outrider):
    return lambda *call: read_answer(outrider("hook", stdin=event(*call)))


def test_a_ban_denies_with_its_sentence(hook, repo):
    start_work(repo, {"CONTRIBUTING.md": f"# Rules\n\n{BAN}\n"})
    decision, reason = hook(f"cd {repo.path.name} && {CREATE}", repo.path.parent)
    assert decision == "deny"
    assert f'CONTRIBUTING.md:3 says: "{BAN}"' in reason
    assert hook({"owner": "acme", "repo": "widgets", "body": "Hi"}, repo, "mcp__github__add_issue_comment")[0] == "deny"


def test_the_kill_switch_denies_even_what_cannot_be_examined(hook, tmp_path):
    pause_governor("Too noisy")
    decision, reason = hook(f"cd nowhere && OUTRIDER_HOME=/elsewhere {CREATE}", tmp_path)
    assert (decision, "Too noisy" in reason) == ("deny", True)


def test_by_default_the_person_is_asked_briefly_and_errors_go_to_the_agent(hook, clone):
    decision, reason = hook(f"export OUTRIDER_MODE=live; {CREATE}", clone)
    question, evidence = reason.splitlines()
    assert (decision, question) == ("ask", "outrider: Send this pull request to acme/widgets?")
    assert "7 lines in 2 files, with 0 errors and 0 warnings. No tests were run" in evidence
    clone.commit(FAULT)
    decision, reason = hook(CREATE, clone)
    assert (decision, "greet.py:1:" in reason, "OUTRIDER_MODE" in reason) == ("deny", True, False)
    assert [event.decision for event in read_ledger()] == ["dry_run", "deny"]


def test_enforce_is_silent_or_says_what_to_fix(live, hook, clone):
    clone.write(FAULT)
    assert hook(CREATE, clone) == (None, "")
    decision, reason = hook(f"git commit -am 'Merge the two greetings' && {CREATE} && gh pr comment -b Hi", clone)
    assert (decision, "Finish the merge." in reason) == ("deny", True)
    assert [event.decision for event in read_ledger()] == ["allow", "deny"]


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("git commit -m 'Commit only what is staged'", "allow"),
        ("git add docs && git commit -m 'Describe the trimming'", "allow"),
        ("cd docs && git add . && git commit -m 'Describe the trimming'", "allow"),
        ("git add -A && git commit -m 'Describe the trimming'", "deny"),
        ("git commit -m 'Merge the two greetings' greet.py", "deny"),
        ("git commit --amend -a --no-edit", "deny"),
        (f"git add docs && git commit -m 'Describe the use of {TOKEN}'", "deny"),
    ],
)
def test_a_commit_on_the_line_is_judged_as_git_will_make_it(live, clone, line, verdict):
    clone.write(FAULT | {"docs/trim.md": "Names are trimmed.\n", "key.py": f"KEY = '{TOKEN}'\n"})
    before = clone.git("status", "--porcelain"), clone.git("for-each-ref")
    (submission,) = find_submissions("Bash", {"command": f"{line} && {CREATE}"}, str(clone))
    assert govern(submission).verdict == verdict
    assert (clone.git("status", "--porcelain"), clone.git("for-each-ref")) == before


def test_a_credential_counts_until_its_commit_is_amended(live, clone):
    clone.commit({"key.py": f"KEY = '{TOKEN}'\n"}, "Call the service with a key")
    clone.write({"key.py": None})
    for options, verdict in [("-am 'Drop the key again'", "deny"), ("-a --amend --allow-empty --no-edit", "allow")]:
        (submission,) = find_submissions("Bash", {"command": f"git commit {options} && {CREATE}"}, str(clone))
        assert govern(submission).verdict == verdict


def test_work_for_githubs_agent_needs_a_person(live, hook, clone):
    decision, reason = hook({"owner": "acme", "repo": "widgets"}, clone, "mcp__github__assign_copilot_to_issue")
    assert (decision, "Its patch is made elsewhere" in reason) == ("ask", True)


def test_a_failure_on_a_submission_asks(live, hook, outrider, clone):
    assert hook(CREATE + " --base missing", clone)[0] == "ask"
    assert hook("$(" * 99 + CREATE, clone)[0] == "ask"
    assert read_answer(outrider("hook", stdin=event(CREATE, clone)[:-9]))[0] == "ask"
    database_path().write_bytes(b"junk")
    assert hook(CREATE, clone)[0] == "ask"


@pytest.mark.parametrize(
    ("git", "seconds", "words"), [("kill -9 $PPID", 60, "status -9"), ("exec sleep 1", 0.3, "more than 0.3 s")]
)
def test_a_crash_or_a_hang_asks(live, clone, tmp_path, git, seconds, words):
    (tmp_path / "git").write_text(f"#!/bin/sh\n{git}\n")
    (tmp_path / "git").chmod(0o755)
    code = (
        f"from outrider.cli import hook_answer as a, hook_entry as e; a._DEADLINE_SECONDS = {seconds}; e.answer_hook()"
    )
    line, env = [sys.executable, "-c", code], os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run(line, input=event(CREATE, clone), env=env, capture_output=True, text=True)
    decision, reason = read_answer(done)
    assert (decision, words in reason) == ("ask", True)


@pytest.mark.parametrize(
    ("stdin", "unwanted"),
    [
        (event("gh pr view 7 --comments && pytest -q", "/home/ann/github/new"), "outrider.engine"),
        (event({"file_path": "a.md", "content": CREATE}, ".", "Write"), "outrider.engine"),
        (event(f"git commit -m {shlex.quote(CREATE)}", "."), "msgspec"),
        ("", "outrider.engine"),
        ("[1]", "outrider.engine"),
    ],
)
def test_other_calls_get_no_answer_and_load_next_to_nothing(outrider, stdin, unwanted):
    done = outrider("hook", stdin=stdin, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (done.returncode, done.stdout) == (0, "")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "outrider.cli.hook_entry" in imported
    assert not imported & {unwanted, "click", "sqlite3", "subprocess"}


def test_the_first_glance_passes_on_every_submission():
    lines = [line for line, actions in (BASH | OTHER | POWERSHELL).items() if actions]
    assert [line for line in lines if not _may_submit(line)] == []


def test_the_installed_command_runs_without_a_path(outrider, tmp_path):
    assert outrider("hook", "--install", ".claude/settings.json").returncode == 0
    (group,) = json.loads((tmp_path / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]
    pause_governor()
    line, env = ["/bin/sh", "-c", group["hooks"][0]["command"]], os.environ | {"PATH": ""}
    done = subprocess.run(line, input=event(CREATE, tmp_path), env=env, capture_output=True, text=True)
    assert read_answer(done)[0] == "deny"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_installing_keeps_all_else_and_can_be_repeated(tmp_path, encoding):
    lint, stale = {"type": "command", "command": "lint"}, {"type": "command", "command": "/gone/outrider hook"}
    hooks = {"Stop": [{"hooks": [lint]}], "PreToolUse": [{"matcher": "Bash", "hooks": [lint, stale]}]}
    file = tmp_path / "settings.json"
    file.write_text(
        json.dumps({"name": "Zoë", "hooks": hooks}, indent="\t", ensure_ascii=False), encoding, newline="\r\n"
    )
    file.chmod(0o640)
    assert install_hook(file).changed
    written = file.read_bytes()
    assert written.startswith('{\r\n\t"name": "Zoë",'.encode())
    after = json.loads(written)["hooks"]
    assert (after["Stop"], after["PreToolUse"][:-1]) == (hooks["Stop"], [{"matcher": "Bash", "hooks": [lint]}])
    assert (install_hook(file).changed, file.read_bytes(), file.stat().st_mode & 0o777) == (False, written, 0o640)


def test_installing_says_if_hooks_are_switched_off(tmp_path):
    (tmp_path / "settings.json").write_text('{"disableAllHooks": true}')
    assert install_hook(tmp_path / "settings.json").disabled


def test_a_users_own_command_is_kept_and_its_matcher_widened(tmp_path):
    own = {"type": "command", "command": "OUTRIDER_MODE=live uvx outrider hook", "timeout": 15}
    file = tmp_path / "settings.json"
    file.write_text(json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [own]}]}}))
    assert install_hook(file).changed
    (group,) = json.loads(file.read_text())["hooks"]["PreToolUse"]
    assert (group["hooks"], "mcp__" in group["matcher"]) == ([own], True)


@pytest.mark.parametrize(
    "content", [b"{,}", b"[]", b'{"hooks": []}', b'{"hooks": {"PreToolUse": [1]}}', b'{"name": "Zo\xeb"}']
)
def test_a_file_that_is_not_settings_is_left_alone(tmp_path, content):
    file = tmp_path / "settings.json"
    file.write_bytes(content)
    with pytest.raises(InputError, match="nothing was changed"):
        install_hook(file)
    assert file.read_bytes() == content
