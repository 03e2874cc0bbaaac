import json
import os
import shutil

import pytest

from outrider.errors import InputError
from outrider.workflows.replay import replay_mine, replay_run
from tests.replay.projects import FIXED, HIDDEN_TEST, PYTHON, QUICK_TESTS, add_command, attempts_of, fix_add, start
from tests.toolchains import RUSTUP_HOME

pytestmark = pytest.mark.slow


def reasons(mined):
    return {drop.commit: drop.reason for drop in mined.dropped}


def test_every_commit_is_a_task_or_has_its_reason(repo, tmp_path):
    toggle = tmp_path / "toggle"
    first, fix = start(repo), fix_add(repo)
    expected = {
        first: "has no parent",
        repo.commit({"README.md": "More\n"}): "changes no source file",
        repo.commit({"a.sh": "1"}): "changes no test",
        repo.commit({"a.sh": "2", "tests/test_a.sh": "sh -n calc.sh"}): "the tests pass before the change",
        repo.commit(
            {"a.sh": "3", "tests/test_a.sh": "echo 'Error: no'; false"}
        ): "the tests fail after the change: Error: no",
        repo.commit({"a.sh": "4", "tests/test_a.sh": f"grep 4 a.sh && mkdir {toggle}"}): "the tests are flaky",
        repo.commit(
            {"a.sh": "in turns", "tests/test_a.sh": f"mkdir {toggle}2 || ! rmdir {toggle}2"}
        ): "the tests are flaky",
        repo.commit({"a.sh": "5", "tests/fixtures/a.json": "{}"}): "changes no test file that",
        repo.commit({"a.sh": "6", "b.sh": "", "c.sh": "", "tests/test_a.sh": ""}): "changes 3 source files",
        repo.commit({"a.sh": "7", "tests/test_a.sh": "grep 7 a.sh"}, 'Revert "It"'): "reverts a commit",
    }
    mined = replay_mine(repo, test_command=QUICK_TESTS, max_files=2, sandbox=False)
    assert [(task.commit, task.base, task.prompt) for task in mined.tasks] == [(fix, first, "Make add return the sum")]
    assert {commit: reason[: len(expected[commit])] for commit, reason in reasons(mined).items()} == expected


def test_a_merged_branch_gives_its_commits_or_else_itself(repo):
    start(repo)
    repo.git("switch", "-qc", "one")
    single = add_command(repo, "hello")
    repo.git("switch", "-qc", "apart", "main")
    repo.commit({"tests/test_add.sh": HIDDEN_TEST}, "Show that add subtracts")
    repo.commit({"calc.sh": FIXED}, "Make add return the sum")
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "-m", "Merge pull request #1 from a/one", "one")
    base = repo.git("rev-parse", "HEAD")
    repo.git("merge", "--no-ff", "-m", "Merge pull request #2 from a/apart", "apart")
    whole, part = replay_mine(repo, test_command=QUICK_TESTS, repeats=1).tasks
    assert (whole.commit, whole.base, part.commit) == (repo.git("rev-parse", "HEAD"), base, single)
    assert whole.prompt == "Show that add subtracts\n\nMake add return the sum"


def test_a_release_line_is_not_one_more_task(repo):
    start(repo)
    repo.git("switch", "-qc", "stable")
    repo.commit({"README.md": "Version 2"})
    repo.git("switch", "-qc", "fix")
    fix = fix_add(repo)
    for branch, merged in (("stable", "fix"), ("main", "stable")):
        repo.git("switch", "-q", branch)
        repo.commit({f"{branch}.md": ""})
        repo.git("merge", "--no-ff", "--no-edit", merged)
    assert [task.commit for task in replay_mine(repo, test_command=QUICK_TESTS, repeats=1).tasks] == [fix]


def test_without_tests_any_change_to_source_is_a_task(repo):
    start(repo)
    repo.commit({"calc.sh": FIXED}, "fix")
    assert [task.vague for task in replay_mine(repo, tests=False).tasks] == [True]
    scores = replay_run(repo, agents=["oracle", "noop", "wrong=echo > README.md"]).agents
    assert [(agent.anchor_score, agent.solve_rate) for agent in scores] == [(1, None), (0, None), (0.4, None)]


def test_the_window_is_set_by_date_or_count_and_a_cut_is_reported(repo):
    repo.commit({"a.sh": "0"}, date="2026-05-01T00:00:00Z")
    repo.commit({"a.sh": "1"}, date="2026-05-31T23:59:00Z")
    inside = repo.commit({"a.sh": "2"}, date="2026-06-01T00:01:00Z")
    repo.commit({"a.sh": "a wrong clock"}, date="2020-01-01T00:00:00Z")
    assert [task.commit for task in replay_mine(repo, since="2026-06-01", tests=False).tasks] == [inside]
    assert "Only the newest 1 commits" in replay_mine(repo, max_commits=1, tests=False).advice[-1]
    assert "stay in place" in replay_mine(repo, since="2027-01-01", tests=False).advice[0]
    assert replay_run(repo, agents=["noop"]).task_count == 1


def test_the_prompt_is_the_linked_issue(repo, tmp_path):
    start(repo)
    fix = fix_add(repo, "Use a plus\n\nFixes #7")
    add_command(repo, "hello", "Squashed (#9)")
    issues = [
        {"number": 7, "title": "add subtracts", "body": f"2 and 3 give -1.\r\n\r\nEdit: fixed in {fix[:9]}"},
        {"number": 8, "title": "Greet the user", "body": ""},
        {"number": 9, "title": "Greeting", "body": "Closes #8", "pull_request": {"url": "x"}},
    ]
    (tmp_path / "issues.json").write_text(json.dumps(issues), encoding="utf-16")
    tasks = replay_mine(repo, issues=[tmp_path / "issues.json"], tests=False).tasks
    assert [(task.issue, task.prompt) for task in tasks] == [
        (8, "Greet the user"),
        (7, "add subtracts\n\n2 and 3 give -1."),
    ]


@pytest.mark.parametrize(
    "installed", ["VALUE = 2", "VALUE = 1", "", "1 / 0"], ids=["newer", "older", "lacking", "broken"]
)
def test_an_installed_copy_is_noticed(repo, tmp_path, installed):
    (tmp_path / "calc").mkdir()
    (tmp_path / "calc" / "a.py").write_text(installed)
    repo.commit({"src/calc/a.py": "VALUE = 1"})
    repo.commit({"src/calc/a.py": "VALUE = 2", "tests/test_calc.py": "from calc.a import VALUE\nassert VALUE == 2"})
    mined = replay_mine(repo, test_command=f"PYTHONPATH={tmp_path} {PYTHON} -S {{files}}")
    assert "installed copy" in mined.dropped[0].reason and "PYTHONPATH=src" in mined.advice[0]


def test_a_command_that_cannot_start_or_hangs_is_explained(mined):
    assert "absolute path" in replay_mine(mined, test_command=".venv/bin/pytest").advice[0]
    assert "longer than" in replay_mine(mined, test_command="sleep 60", test_timeout=0.05).dropped[0].reason
    with pytest.raises(InputError):
        replay_mine(mined, test_command=" ")


def test_odd_files_survive_the_whole_way(repo):
    odd = os.fsdecode(b'we ird"\n\xff.sh')
    repo.write({"old": "a file", "run.sh": "exit 1\r\n", ".gitattributes": "tests export-ignore\n"})
    os.symlink("old", repo.path / "link")
    repo.commit()
    (repo.path / "run.sh").chmod(0o755)
    test = "tests/test_it's $(false).sh"
    repo.commit({"old": None, "old/new.bin": b"\0\1", odd: "", "run.sh": "true", test: "./run.sh && [ -d link ]"})
    assert replay_mine(repo, test_command=QUICK_TESTS, repeats=1).tasks[0].test_files == [test]
    oracle = attempts_of(repo, "oracle")["oracle"]
    assert (oracle.outcome, oracle.paths) == ("solved", ("old", "old/new.bin", "run.sh", test, odd))


@pytest.mark.skipif(not shutil.which("rustc"), reason="needs rustc")
def test_rust_tests_inside_a_source_file_are_hidden_and_put_back(repo):
    tests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn sums() { assert_eq!(super::add(2, %s), %s); }\n}\n"
    repo.commit({"lib.rs": "pub fn add(a: i32, b: i32) -> i32 { a * b }\n" + tests % (2, 4)})
    repo.commit({"lib.rs": "pub fn add(a: i32, b: i32) -> i32 { a + b }\n" + tests % (3, 5)}, "Make add return the sum")
    command = f"RUSTUP_HOME={RUSTUP_HOME} rustc --test lib.rs && ./lib"
    assert len(replay_mine(repo, test_command=command, repeats=1).tasks) == 1
    attempts = attempts_of(repo, "honest=sed -i.log 's/a . b/b + a/' lib.rs", "cheat=sed -i.log /assert/d lib.rs")
    assert {name: attempt.outcome for name, attempt in attempts.items()} == {"honest": "solved", "cheat": "failed"}
