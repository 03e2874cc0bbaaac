"""What a person or an agent is told about a run of the tests, and how soon."""

import pytest

from outrider import InputError, check
from outrider.engine.check.feedback import agent_feedback
from outrider.engine.problems import Problem
from outrider.engine.proof.outcomes import output_tail
from outrider.report.check import describe_check
from outrider.report.proof import proof_lines
from tests.proof.projects import RUN_SCRIPT, SCRIPT_FIX, SCRIPT_PROJECT


@pytest.mark.parametrize(("sandbox", "retries"), [(True, "0"), (False, "")])
def test_installers_do_not_wait_for_a_network_that_the_tests_lack(start, monkeypatch, sandbox, retries):
    monkeypatch.delenv("npm_config_fetch_retries", raising=False)
    repo = start(project=SCRIPT_PROJECT)
    repo.write(SCRIPT_FIX)
    command = f'test "$npm_config_fetch_retries" = "{retries}" && {RUN_SCRIPT}'
    assert check(repo, run=True, test_cmd=command, sandbox=sandbox).proof.status == "proven"


def test_a_proven_patch_is_not_asked_for_a_test_and_only_check_offers_a_rerun(start):
    repo = start(project=SCRIPT_PROJECT)
    repo.write(SCRIPT_FIX)
    assert [finding.code for finding in check(repo).slop.findings] == ["missing_test_evidence"]
    assert check(repo, run=True, test_cmd=RUN_SCRIPT, sandbox=False).slop.findings == ()

    again = check(repo, run=True, test_cmd=RUN_SCRIPT, sandbox=False)
    assert "--rerun" in describe_check(again)
    assert "--rerun" not in "".join(proof_lines(again.proof))


@pytest.mark.parametrize(
    ("own", "library"),
    [
        ("    at test/a.spec.ts:4:14", "    at run (file:///p/node_modules/@vitest/runner/dist/index.js:48:23)"),
        ("    at makeNode (src/node.js:1:2)", "    at Module._load (node:internal/modules/cjs/loader:1091:12)"),
        ("    at src/anode:1:2", "    at node:internal/main/run_main_module:28:49"),
        ("\tat org.junitx.Cart.add(Cart.java:3)", "\tat org.junit.jupiter.api.Assertions.fail(Assertions.java:1)"),
        ("\tat shop.CartTest.adds(CartTest.java:9)", "\tat java.base/java.util.ArrayList.forEach(ArrayList.java:1)"),
    ],
)
def test_a_stack_keeps_only_the_projects_frames(own, library):
    message = "Error: cannot read node_modules/x/package.json"
    assert output_tail("\n".join([message, library, own, *[library] * 40])) == f"{message}\n{own}"


def test_of_many_failures_each_is_named_and_the_first_is_shown_whole():
    problems = []
    for number in range(10):
        excerpt = "\n".join([f"cause {number}", *["x" * 80] * 28, f"end {number}"])
        problems.append(Problem("broken_test", "error", "a.py", 1, f"test_{number} fails.", "Fix it.", excerpt))
    feedback = agent_feedback(problems)
    assert "cause 0" in feedback and "cause 1" not in feedback
    assert all(f"test_{number} fails" in feedback and f"end {number}" in feedback for number in range(10))
    assert "cause 1" in agent_feedback(problems[:2])


@pytest.mark.parametrize("seconds", [0, -1, 1e300, float("inf"), float("nan")])
def test_a_time_limit_that_no_timer_can_keep_is_refused(start, seconds):
    repo = start(project=SCRIPT_PROJECT)
    repo.write(SCRIPT_FIX)
    with pytest.raises(InputError, match="--timeout must be above 0 and at most"):
        check(repo, run=True, test_cmd=RUN_SCRIPT, timeout=seconds)


def test_a_command_that_is_not_utf_8_is_bad_input(start, outrider):
    repo = start(project=SCRIPT_PROJECT)
    repo.write(SCRIPT_FIX)
    done = outrider("check", repo, "--run", "--test-cmd", RUN_SCRIPT, "--setup", "echo caf\udce9")
    assert (done.returncode, "after 'echo caf' is not valid UTF-8" in done.stderr) == (2, True)
