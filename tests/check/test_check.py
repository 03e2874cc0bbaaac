"""The workflow and the command, on real repositories."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from outrider.engine.documents import load_yaml
from outrider.errors import InputError
from outrider.report.check import describe_check, github_annotations
from outrider.workflows.check import check
from tests.check.twins import NOISE
from tests.repositories import Repository

BREAK = "def run():\n    breakpoint()\n"


@pytest.fixture
def branch(repo):
    repo.commit({"app.py": "def run():\n    pass\n", "pyproject.toml": '[project]\ndependencies = ["click"]\n'})
    repo.git("switch", "--quiet", "--create", "work")
    return repo


def on_main(repo, files):
    repo.git("switch", "--quiet", "main")
    repo.commit(files)
    repo.git("switch", "--quiet", "--force-create", "work")


def places(result):
    return [(finding.code, finding.path, finding.line) for finding in result.patch_findings]


def diff_of(repo, *arguments):
    return subprocess.check_output(["git", "diff", *arguments], cwd=repo).decode()


def test_committed_uncommitted_and_new_files_are_judged_against_the_merge_base(branch):
    branch.commit({"a.js": "debugger;\n"}, "wip")
    branch.git("switch", "--quiet", "main")
    branch.commit({"later.js": "debugger;\n"})
    branch.git("switch", "--quiet", "work")
    branch.write(
        {
            "app.py": BREAK,
            "né w.rb": "x = 1\nbinding.pry\n".encode("utf-16"),
            ".gitignore": "*.log\n",
            "x.log": "x",
            "i.png": b"\x89PNG\0",
        }
    )
    result = check(branch)
    assert places(result) == [
        ("debug_leftover", "a.js", 1),
        ("debug_leftover", "app.py", 2),
        ("debug_leftover", "né w.rb", 2),
    ]
    assert "low_quality_commit_message" in [finding.code for finding in result.slop.findings]
    assert [(unread.path, unread.reason) for unread in result.skipped] == [("i.png", "binary")]
    assert not result.passed
    assert places(check(branch, head="work")) == [("debug_leftover", "a.js", 1)]
    assert places(check(branch, staged=True)) == []


def test_a_clone_is_compared_with_its_remote(branch, tmp_path):
    branch.git("switch", "--quiet", "main")
    subprocess.run(["git", "clone", "--quiet", branch, tmp_path / "clone"], check=True)
    clone = Repository(tmp_path / "clone")
    clone.commit({"app.py": BREAK})
    assert places(check(clone)) == [("debug_leftover", "app.py", 2)]


def test_a_base_that_cannot_be_told_is_an_error(branch):
    branch.git("branch", "--move", "main", "one")
    assert check(branch).passed
    branch.git("branch", "two")
    with pytest.raises(InputError, match="--base"):
        check(branch)


def test_an_unfinished_merge_is_not_blamed_for_what_the_base_brings(branch):
    branch.git("switch", "--quiet", "main")
    branch.commit({"theirs.js": "debugger;\n"})
    branch.git("switch", "--quiet", "work")
    branch.commit({"app.py": BREAK})
    branch.git("merge", "--no-commit", "main")
    assert places(check(branch)) == places(check(branch, staged=True)) == [("debug_leftover", "app.py", 2)]


def test_a_clone_of_one_branch_has_no_base(branch, tmp_path):
    branch.commit({"app.py": BREAK})
    clone = Repository(tmp_path / "clone")
    clone.git("fetch", "--quiet", "--depth=1", branch.path.as_uri(), "work:refs/remotes/origin/work")
    for how in (("--detach",), ("-B", "work")):
        clone.git("checkout", "--quiet", *how, "origin/work")
        with pytest.raises(InputError, match="fetch it"):
            check(clone)


def test_a_repository_without_commits(repo):
    repo.write({"app.py": BREAK})
    assert places(check(repo)) == [("debug_leftover", "app.py", 2)]


def test_a_patch_cannot_excuse_itself(branch):
    on_main(branch, {".loopover-miner.yml": "blockedPaths: [core/]\n", ".loopover.yml": "gate: {linkedIssue: block}\n"})
    excuses = {".loopover-miner.yml": None, ".loopover.yml": None, ".gitattributes": "*.py -diff\n"}
    branch.commit({**excuses, "core/a.txt": "x\n", "app.py": "# @generated\n" + BREAK})
    result = check(branch, description="Tidy up")
    assert places(result) == [("debug_leftover", "app.py", 3), ("blocked_path", "core/a.txt", 1)]
    assert result.gate.conclusion == "failure"


@pytest.mark.parametrize("finish", [Repository.write, Repository.commit])
def test_no_header_move_or_encoding_exempts_a_file(branch, finish):
    on_main(branch, {"lib.py": "x = 1\n" * 20, "old.py": "# @generated\n"})
    branch.commit({"lib.py": None, "vendor/lib.py": BREAK + "x = 1\n" * 20, "old.py": "# @generated\n" + BREAK})
    wide = BREAK.replace("\n", "\r\n").encode("utf-16")
    hidden = {"new.js": "// @generated\ndebugger;\n", "nul.js": "// an \0\ndebugger;\n", "wide.py": wide}
    finish(branch, hidden | {"a.gen.js": f'\nkey = "ghp{"_"}{NOISE}"\n', "film.ts": b"G@" + bytes(range(256))})
    result = check(branch)
    assert [place[1:] for place in places(result)] == [
        (path, 2) for path in sorted([*hidden, "a.gen.js", "vendor/lib.py"])
    ]
    assert {unread.path for unread in result.skipped} == {"a.gen.js", "film.ts", "old.py"}


def test_a_recursive_diff_names_what_it_leaves_out(repo):
    repo.write({"a/f.py": "x\n", "b/f.py": "y\n", "b/f.py.bak": "x\n", "a/i.png": b"\0a", "b/i.png": b"\0b"})
    runs = (subprocess.run(["diff", how, "a", "b"], cwd=repo, capture_output=True) for how in ("-ru", "-ruN"))
    partial, whole = (check(diff_text=run.stdout.decode()) for run in runs)
    assert [unread.path for unread in partial.skipped] == ["b/f.py.bak", "i.png"]
    assert places(whole) == [("scratch_files", "f.py.bak", 1)]


def test_what_was_not_given_is_no_mark(branch):
    on_main(branch, {".loopover.yml": "gate: {linkedIssue: block}\n"})
    branch.commit({"app.py": "x = 1\n"}, "fix")
    result = check(branch)
    assert result.passed and [finding.code for finding in result.gate.undecided] == ["missing_linked_issue"]
    assert check(branch, description="").failures == (
        "the repository's gate would fail",
        "slop is above the threshold",
    )


def test_documents_and_settings_are_ordinary_work(branch):
    branch.commit({"README.md": "word\n" * 100, ".editorconfig": "[*]\n" * 100}, "update")
    assert check(branch, description="").passed


def test_the_policy_is_enforced(branch):
    rules = "You must disclose any use of AI tools in the pull request description.\n"
    on_main(branch, {"CONTRIBUTING.md": rules})
    branch.write({"CONTRIBUTING.md": "Anything goes.\n"})
    assert check(branch).passed and check(branch, description="Written with AI help.").passed
    assert check(branch, description="Fixes #1").failures == ("the AI policy's disclosure condition is broken",)
    on_main(branch, {"CONTRIBUTING.md": "We do not accept AI-generated contributions.\n"})
    assert check(branch).failures == ("the repository bans AI work",)


def test_imports_are_held_to_the_whole_repository(branch):
    on_main(branch, {"lib/helpers.py": "import attrs\n"})
    branch.write({"app.py": "import attrs\nimport click\nimport helpers\nimport os\nimport requests\n"})
    assert places(check(branch)) == [("undeclared_dependency", "app.py", 5)]


def test_the_syntax_tree_sees_what_the_hunk_cannot(branch):
    text = 'HELP = """\n' + "word\n" * 9 + "{}" + "word\n" * 9 + '"""\n'
    on_main(branch, {"app.py": text.format("")})
    branch.write({"app.py": text.format("breakpoint()\n")})
    assert places(check(branch)) == places(check(branch, diff_text=diff_of(branch))) == []
    assert places(check(diff_text=diff_of(branch))) == [("debug_leftover", "app.py", 11)]


def test_a_diff_uses_the_current_folder_only_if_it_was_made_there(branch, monkeypatch):
    on_main(branch, {"CONTRIBUTING.md": "We do not accept AI-generated contributions.\n"})
    branch.commit({"app.py": "x = 1\n"})
    monkeypatch.chdir(branch)
    own = diff_of(branch, "main")
    assert not check(diff_text=own).policy.allowed
    for other in (own.replace("pass", "return"), "--- /dev/null\n+++ b/b.py\n@@ -0,0 +1 @@\n+import requests\n"):
        result = check(diff_text=other)
        assert result.passed and result.base is None and not result.patch_findings
    assert not check(branch, diff_text=other).policy.allowed


def test_competing_pull_requests(branch, tmp_path):
    branch.commit({"app.py": "x = 1\n"}, "Set the value\n\nFixes #7")
    pulls = [{"number": 8, "title": "Other way", "body": "Closes #7"}, {"number": 9, "title": "Unrelated", "body": ""}]
    (tmp_path / "pulls.json").write_text(json.dumps(pulls))
    result = check(branch, issues=[tmp_path / "pulls.json"])
    assert [(pull.number, pull.risk) for pull in result.competing] == [(8, "high")]
    assert "duplicate_cluster_membership" in [finding.code for finding in result.slop.findings]


def test_accepting_findings(branch):
    branch.write({"app.py": BREAK})
    assert not check(branch, accept=["debug_leftover:app.py:3", "debug_leftover:lib/", "secret"]).passed
    assert check(branch, accept=["debug_leftover:*.py:2"]).passed
    with pytest.raises(InputError, match="not a finding's code"):
        check(branch, accept=["debug"])
    settings = Path(os.environ["OUTRIDER_HOME"], "check.yml")
    settings.parent.mkdir(exist_ok=True)
    settings.write_text("accept: [debug_leftover]\n")
    result = check(branch)
    assert result.passed and len(result.accepted) == 1
    settings.write_text("accept: yes\n")
    with pytest.raises(InputError, match=r"check\.yml: write it as"):
        check(branch)


def test_reports_hide_secrets_and_keep_paths_inert(branch):
    on_main(branch, {"CONTRIBUTING.md": "You must disclose any use of AI tools in the pull request description.\n"})
    branch.write({"a,b\n::error::x.py": f'KEY = "ghp{"_"}{NOISE}"\n'})
    result = check(branch, description=f"Written with AI help and ghp{'_'}{NOISE}")
    report, [_, mark] = describe_check(result), github_annotations(result)
    assert NOISE[:8] not in repr(result) and 'KEY = "[redacted]' in report
    assert not any(line.lstrip().startswith("::") for line in report.splitlines())
    assert mark.startswith("::error file=a%2Cb%0A%3A%3Aerror%3A%3Ax.py,line=1,title=secret::")


def test_the_command(branch, outrider):
    branch.write({"app.py": BREAK})
    done = outrider("check", "--diff", "-", "--json", stdin=diff_of(branch))
    answer = json.loads(done.stdout)
    assert done.returncode == 1 and {"passed", "patchFindings", "slop", "gate", "policy"} <= set(answer)
    assert {"code": "debug_leftover", "severity": "error", "path": "app.py", "line": 2}.items() <= answer[
        "patchFindings"
    ][0].items()
    done = outrider("check", "--diff", "-", stdin="not a diff")
    assert (done.returncode, done.stdout) == (2, "") and "holds no unified diff" in done.stderr


def test_the_pre_commit_hook_judges_what_is_staged(branch, outrider):
    [hook] = load_yaml((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    branch.write({"app.py": BREAK})
    arguments = hook["entry"].split()[1:]
    assert outrider(*arguments, cwd=branch).returncode == 0
    branch.git("add", "app.py")
    done = outrider(*arguments, "--annotations", cwd=branch)
    assert done.returncode == 1 and "\n::error file=app.py,line=2," in done.stdout and "app.py:2:" in done.stdout


def test_one_export_may_be_given_without_a_list_and_its_rival_fails_the_check(branch, tmp_path):
    rival = {"number": 2, "title": "Fix #1: drop the abs call", "body": "", "state": "OPEN", "headRefName": "theirs"}
    export = tmp_path / "pulls.json"
    export.write_text(json.dumps([rival]))
    branch.write({"README.md": "More\n"})
    result = check(branch, issues=str(export), description="Fixes #1")
    assert [problem.code for problem in result.problems] == ["rival_pull_request"]
    assert not result.passed
    assert check(branch, issues=export, description="Fixes #3").passed


def test_a_misspelt_keyword_is_refused(branch):
    with pytest.raises(TypeError, match="titel"):
        check(branch, titel="Tidy up")


def test_a_django_tests_module_counts_as_evidence_of_testing(branch):
    branch.write({"app.py": "run = 1\n", "shop/tests.py": "def test_run():\n    a = 1\n    assert a\n"})
    assert check(branch).slop.findings == ()
