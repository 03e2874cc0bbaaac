"""`check` on other people's work: the GitHub Action and the pre-commit hook."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from outrider import check
from outrider.engine.documents import load_yaml
from outrider.workflows.pre_commit import check_for_pre_commit
from tests.governor.scene import BAN, FAULT, GOAL_SPEC, PATCH, TOKEN, start_work

ROOT = Path(__file__).parents[2]
SKIPPED = {"tests/test_old.py": "import pytest\n\n\n@pytest.mark.skip\ndef test_old():\n    assert 1 + 1 == 2\n"}


def codes(result):
    return [problem.code for problem in result.problems if problem.severity == "error"]


@pytest.fixture
def banning(repo):
    return start_work(repo, {"CONTRIBUTING.md": BAN, GOAL_SPEC: "minerEnabled: false\nblockedPaths: [greet.py]\n"})


@pytest.mark.parametrize(
    ("draft", "is_ai"),
    [
        ({"description": "Names kept their spaces."}, False),
        ({"description": "No AI was used.\n- [ ] I used AI tools"}, False),
        ({"commit_messages": "Trim\n\nCo-authored-by: Claude Monet <claude@example.com>"}, False),
        ({"commit_messages": "Trim\n\nCo-authored-by: Ann <ann@openai.com>"}, False),
        ({"login": "dependabot[bot]"}, False),
        ({"description": "Generated with Claude Code"}, True),
        ({"commit_messages": "Trim\n\nCo-authored-by: Claude <noreply@anthropic.com>"}, True),
        ({"login": "Copilot"}, True),
    ],
)
def test_rules_for_ai_work_bind_only_a_patch_that_shows_it(banning, draft, is_ai):
    expected = ["blocked_path", "ai_policy_banned", "repo_opted_out"]
    assert codes(check(banning, detect_ai=True, **draft)) == (expected if is_ai else [])
    assert codes(check(banning, **draft)) == expected


def test_an_agent_as_the_author_shows_it(banning):
    banning.git("commit", "--amend", "--no-edit", "--author", "Cursor Agent <cursoragent@cursor.com>")
    result = check(banning, detect_ai=True)
    assert ("ai_policy_banned" in codes(result), "Cursor Agent" in result.notes[0]) == (True, True)


def test_a_person_need_disclose_nothing(repo):
    start_work(repo, {"CONTRIBUTING.md": "You must disclose any use of AI tools.\n"})
    assert check(repo, description="Trims names.", detect_ai=True).passed
    assert not check(repo, description="Trims names.").passed


def test_pre_commit_judges_a_commit_a_range_or_whole_files(repo, monkeypatch):
    start_work(repo, SKIPPED | {"key.py": f"KEY = '{TOKEN}'\n"})
    monkeypatch.chdir(repo)
    assert codes(check_for_pre_commit([*SKIPPED, *PATCH])) == []
    assert codes(check_for_pre_commit(["key.py", *SKIPPED, *PATCH])) == ["secret"]

    repo.commit(FAULT)
    assert codes(check_for_pre_commit(["greet.py"])) == ["conflict_markers"]
    repo.write({"key.py": f"KEY = '{TOKEN}'\nRETRIES = 3\n"})
    repo.git("add", "key.py")
    assert codes(check_for_pre_commit(["key.py"])) == []

    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "main")
    for end, expected in [("HEAD~", []), ("HEAD", ["conflict_markers"])]:
        monkeypatch.setenv("PRE_COMMIT_TO_REF", end)
        assert codes(check_for_pre_commit(["greet.py"])) == expected


def test_the_hooks_entry_passes_a_persons_commit_under_a_ban(banning, outrider):
    (hook,) = load_yaml((ROOT / ".pre-commit-hooks.yaml").read_text())
    banning.write({"a.md": "One\n", "b.md": "Two\n"})
    banning.git("add", ".")
    done = outrider(*shlex.split(hook["entry"])[1:], "a.md", "b.md", cwd=banning)
    assert (done.returncode, "2 lines in 2 files" in done.stdout) == (0, True)


def test_the_action_checks_a_shallow_clone_and_leads_with_the_verdict(banning, tmp_path):
    head = banning.commit(FAULT)
    clone, summary = tmp_path / "clone", tmp_path / "summary.md"
    banning.git("clone", "--quiet", "--depth=1", banning.path.as_uri(), clone)
    (tmp_path / "outrider").symlink_to(sys.prefix)
    step = load_yaml((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    event = {"BASE": banning.git("rev-parse", "main"), "HEAD": head, "TITLE": "--help $(touch ran)", "LABELS": "a b\nc"}
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary)}

    def run(**inputs):
        env = os.environ | dict.fromkeys(step["env"], "") | event | runner | inputs
        line = ["bash", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(line, cwd=clone, env=env, capture_output=True, text=True)

    done = run()
    verdict, finding, *_ = done.stdout.splitlines()
    assert (done.returncode, (clone / "ran").exists()) == (1, False)
    assert verdict.startswith("::error title=outrider check::Failed: 1 error in the patch (")
    assert finding.startswith("::error file=greet.py,line=1,title=conflict_markers::")
    assert summary.read_text().startswith("## outrider check: Failed: 1 error")
    assert "| error | conflict\\_markers | greet.py:1 |" in summary.read_text()
    assert run(ACCEPT="secret\nconflict_markers:greet.py\n").returncode == 0
