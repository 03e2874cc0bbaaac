import json
import os
import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.governor.submission import PlannedAdd, PlannedCommit
from outrider.workflows.hook.calls import find_submissions
from tests.hook.command_lines import BASH, COMMENT, ISSUE, OTHER, POWERSHELL, PR

WORDS = "pr issue agent create edit add commit graphql repos/a/b/issues - -- -C -F -am -X --input a[]=b k=@ $X ''"


def find(line, folder="/repo", tool="Bash"):
    return find_submissions(tool, {"command": line}, str(folder))


def actions(line, **where):
    return [submission.action for submission in find(line, **where)]


@pytest.mark.parametrize(("line", "expected"), (BASH | OTHER).items())
def test_bash_lines(line, expected):
    assert actions(line) == expected


@pytest.mark.parametrize(("line", "expected"), POWERSHELL.items())
def test_powershell_lines(line, expected):
    assert actions(line, tool="PowerShell") == expected


def test_the_labels_agree_with_what_bash_runs(tmp_path):
    stand_in, log = tmp_path / "gh", tmp_path / "calls"
    stand_in.write_text(f"#!/bin/sh\nprintf '%s\\0' \"$@\" \"$(cat)\" END >> '{log}'\necho a/b\n")
    stand_in.chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "REPO": "a/b", "O": "a", "R": "b", "N": "7"}
    for line, expected in BASH.items():
        log.write_text("")
        subprocess.run(["bash", "-c", line], cwd=tmp_path, env=env, input=b"", capture_output=True)
        calls = [call.split("\0") for call in log.read_text().split("\0END\0")[:-1]]
        plain = "\n".join(f"gh {shlex.join(argv)} <<< {shlex.quote(stdin)}" for *argv, stdin in calls)
        assert actions(plain) == expected, line


@pytest.mark.parametrize(
    ("line", "target"),
    [
        ("gh pr create -f", None),
        ("gh pr create -Ra/b", "a/b"),
        ("GH_REPO=a/b gh pr create", "a/b"),
        ("export GH_REPO=x/y; gh pr create --repo a/b", "a/b"),
        ("GH_REPO=x/y true; gh pr create", None),
        ("R=a/b; gh issue create -R $R", "a/b"),
        ("gh pr comment https://github.com/a/b/pull/7 -R x/y -b x", "https://github.com/a/b"),
        ("gh pr comment 7 -b https://github.com/x/y/pull/7", None),
        ("GH_HOST=git.example gh issue create -R a/b", "https://git.example/a/b"),
        ("gh api repos/a/b/issues?x=1 -f title=T", "a/b"),
        ("gh api repos/{owner}/{repo}/issues -f title=T", None),
        ("GH_REPO=a/b gh api repos/:owner/:repo/issues -f title=T", "a/b"),
    ],
)
def test_the_target(line, target):
    (found,) = find(line)
    assert (found.target, found.doubts) == (target, ())


def test_gh_repo_of_the_agents_environment_counts(monkeypatch):
    monkeypatch.setenv("GH_REPO", "a/b")
    assert [found.target for found in find("gh pr create; env -u GH_REPO gh pr create")] == ["a/b", None]


@pytest.mark.parametrize(
    ("line", "tool"),
    [
        ("gh pr create -t T --body-file sub/pr.md", "Bash"),
        ('cd sub && gh pr create -t T -b "$(cat pr.md)"', "Bash"),
        ('printf "It\'s done" > new.md; gh pr create -t T -F new.md', "Bash"),
        ("gh pr create -t T -F - < sub/pr.md", "Bash"),
        ("gh pr create -t T -F <(cat sub/pr.md)", "Bash"),
        ("gh api repos/a/b/pulls -f title=T -F body=@sub/pr.md", "Bash"),
        (
            "gh api repos/a/b/pulls --input - <<EOF\n" + json.dumps({"title": "T", "body": "It's done"}) + "\nEOF",
            "Bash",
        ),
        ("$b = @'\nIt's done\n'@\ngh pr create -t T -b $b", "PowerShell"),
        ("gh pr create -t T -b (Get-Content sub\\pr.md -Raw)", "PowerShell"),
    ],
)
def test_the_text_is_read_wherever_it_is(tmp_path, line, tool):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/pr.md").write_text("It's done", encoding="utf-16")
    (found,) = find(line, tmp_path, tool)
    assert (found.title, found.description, found.doubts) == ("T", "It's done", ())


@pytest.mark.parametrize(
    "line",
    [
        'gh pr comment 7 -R "$UNSET" -b x',
        'cd "$(mktemp -d)" && gh issue create',
        'gh pr create -b "$(./describe)"',
        "./describe > /etc/hostname; gh pr create -F /etc/hostname",
        "gh pr create -F missing.md",
        "git checkout other && gh pr create -f",
        "git add -p && git commit -m x && gh pr create -f",
        "git add $(ls) && git commit -m x && gh pr create -f",
        "git rm a.py && git commit -m x && gh pr create -f",
        "echo x > a.py && git commit -am x && gh pr create -f",
        "gh stack submit --auto",
        "while true; do gh issue create; done",
        "ssh build gh issue create",
        "gh api graphql -f query='mutation { addComment(input: {}) { x } }'",
    ],
)
def test_what_cannot_be_known_is_a_doubt(line):
    (found,) = find(line)
    assert len(found.doubts) == 1


def test_a_commit_earlier_on_the_line_belongs_to_the_patch():
    commit = "git -C src add a.py && git commit -am Fix -m 'Co-authored-by: X'"
    (found,) = find(f"git checkout -b fix && {commit} && cd sub && gh pr create")
    adds = (PlannedAdd("/repo/src", ("a.py",)), PlannedAdd("/repo", (), only_tracked=True))
    assert found.commits == (PlannedCommit("Fix\n\nCo-authored-by: X", adds),)
    assert (found.head, found.folder, found.doubts) == ("fix", "/repo/sub", ())


@pytest.mark.parametrize(
    "line",
    [
        "gh agent-task create 'Fix it' -R a/b",
        "gh agents create --repo a/b -F - <<< 'Fix it'",
        "gh api agents/repos/a/b/tasks -f prompt='Fix it'",
    ],
)
def test_a_task_for_githubs_agent_is_a_pull_request_without_a_patch(line):
    (found,) = find(line)
    assert (found.target, found.description.strip(), found.is_delegated, found.doubts) == ("a/b", "Fix it", True, ())


@given(st.lists(st.sampled_from(WORDS.split()), max_size=8), st.sampled_from(["gh", "gh api", "curl", "hub", "git"]))
def test_any_arguments_can_be_read(arguments, program):
    assert actions(f"{program} {' '.join(arguments)}; gh pr create")[-1] == PR


@pytest.mark.parametrize(
    ("tool", "more", "expected"),
    [
        ("github__create_pull_request", {}, [PR]),
        ("plugin_github_github__create_pull_request", {}, [PR]),
        ("MCP_DOCKER__create_issue", {}, [ISSUE]),
        ("github__issue_write", {"method": "create"}, [ISSUE]),
        ("github__add_issue_comment", {}, [COMMENT]),
        ("github__add_reply_to_pull_request_comment", {}, [COMMENT]),
        ("github__pull_request_review_write", {"method": "submit_pending"}, [COMMENT]),
        ("github__pull_request_review_write", {"method": "resolve_thread"}, []),
        ("github__issue_write", {"method": "update"}, []),
        ("github__discussion_comment_write", {"method": "add"}, [COMMENT]),
        ("github__discussion_comment_write", {"method": "reply"}, [COMMENT]),
        ("github__discussion_comment_write", {"method": "update"}, [COMMENT]),
        ("github__discussion_comment_write", {"method": "mark_answer"}, []),
        ("github__discussion_comment_write", {"method": "delete"}, []),
        ("github__create_pull_request_review", {}, [COMMENT]),
        ("github__submit_pending_pull_request_review", {}, [COMMENT]),
        ("github__add_pull_request_review_comment", {}, [COMMENT]),
        ("github__delete_pending_pull_request_review", {}, []),
        ("github__add_issue_comment", {"reaction": "+1"}, [COMMENT]),
        ("github__add_issue_comment", {"reaction": "+1", "body": None}, []),
        ("github__add_reply_to_pull_request_comment", {"reaction": "+1", "body": ""}, []),
        ("github__add_issue_comment_reaction", {}, []),
        ("github__add_pull_request_review_comment_reaction", {}, []),
        ("github__assign_copilot_to_issue", {"custom_instructions": "B"}, [PR]),
        ("github__assign_copilot_to_issue_with_intent", {"custom_instructions": "B"}, [PR]),
        ("github__create_pull_request_with_copilot", {"problem_statement": "B"}, [PR]),
        ("github__update_issue_assignees", {"assignees": ["Copilot"], "prompt": "B"}, [PR]),
        ("github__update_issue_assignees", {"assignees": ["copilot-fan"]}, []),
        ("github__sub_issue_write", {"method": "add"}, []),
        ("github__label_write", {"method": "create"}, []),
        ("github__get_issue_comments", {}, []),
        ("github__create_branch", {}, []),
        ("github__request_copilot_review", {}, []),
        ("gitea__create_issue", {}, []),
        ("linear__create_issue", {"owner": None, "repo": None}, []),
    ],
)
def test_mcp_tools(tool, more, expected):
    found = find_submissions(f"mcp__{tool}", {"owner": "a", "repo": "b", "body": "B"} | more, "/repo")
    assert [(one.action, one.target, one.description) for one in found] == [(action, "a/b", "B") for action in expected]
