"""Mistakes in how the agent works: with hooks, tools, folders, checkouts and errors. Each has an innocent twin."""

import pytest

from outrider.engine.check.feedback import agent_feedback
from outrider.engine.problems import Problem
from tests.learn.logs import Claude, Codex

TS6133 = "src/a.ts(1,7): error TS6133: 'a' is declared but its value is never read."
LOGGER = "ReferenceError: Cannot access 'logger' before initialization.\n 1 fail"


def sessions(count, act, agent=Claude):
    return [act(agent(f"s{day}", day=day)) for day in range(1, count + 1)]


def outline(result):
    return [(finding.kind, finding.signature, finding.is_new_rule) for finding in result.findings]


def refuse(reason, command="git push"):
    return lambda it: it.call("Bash", {"command": command}, f"PreToolUse:Bash hook error: {reason}", True)


def test_a_hook_that_keeps_refusing_is_quoted(learned):
    (finding,) = learned(*sessions(2, refuse("[./guard.sh]: Push through `just ship`."))).findings
    assert finding.rule == "A hook refuses `git push`, and says: “Push through `just ship`.”" and finding.is_new_rule


@pytest.mark.parametrize("reason", ["", "To go on, pass --no-verify.", "The token is Winter2024 here."])
def test_a_hook_whose_reason_cannot_be_quoted_is_only_reported(learned, reason):
    result = learned(*sessions(3, refuse(reason)))
    assert outline(result) == [("hook", "git push", False)] and "“" not in result.findings[0].rule


def test_what_outriders_stop_hook_keeps_sending_back(learned):
    problems = [
        Problem("skipped_test", "error", "tests/test_a.py", 3, "A test is skipped.", "Make it pass."),
        Problem("rival_pull_request", "error", "", 0, "Another is open.", "Stop."),
    ]
    feedback = f"Stop hook feedback:\n{agent_feedback(problems)}"
    (finding,) = learned(*sessions(2, lambda it: it.edit().say(feedback, isMeta=True))).findings
    assert (finding.kind, finding.rule) == ("check", "Never skip a test that fails; make it pass.")


@pytest.mark.parametrize(
    ("tool", "error", "rule"),
    [
        ("Edit", "File has not been read yet. Read it first", "Open a file with the read tool"),
        ("Read", "File content (31441 tokens) exceeds maximum allowed tokens", "Some files here are too large"),
        ("Bash", "Blocked: sleep 60 followed by: tail log", "The shell tool refuses to wait"),
        ("Grep", "An unexpected parameter `file_path` was provided", "The `Grep` tool has no parameter `file_path`"),
        ("Read", "The parameter `offset` type is expected as `number`", "The `Read` tool needs a JSON number for"),
        (
            "mcp__db__query",
            '{"expected": "array", "received": "string", "path": ["ids"]}',
            "needs a JSON array for `ids`",
        ),
        (
            "mcp__db__query",
            '{"expected": "array", "received": "undefined", "path": ["ids"]}',
            "needs the parameter `ids`",
        ),
        ("mcp__db__query", 'Invalid tools/call result: {"expected": "string", "path": ["text"]}', None),
        ("Edit", "String to replace not found in file.", None),
    ],
)
def test_a_tool_that_is_called_wrongly(learned, tool, error, rule):
    result = learned(*sessions(3, lambda it: it.call(tool, {}, f"<tool_use_error>{error}</tool_use_error>", True)))
    assert [rule in finding.rule and finding.is_new_rule for finding in result.findings] == ([True] if rule else [])


def test_the_shell_left_in_a_subfolder_gives_no_rule_about_git(learned):
    def work(session):
        error = "fatal: ambiguous argument 'web/a.ts': unknown revision or path not in the working tree."
        session.run("cd web && npm install").run("git diff web/a.ts", error, 128, cwd=f"{session.cwd}/web")
        return session.run("git diff -- web/a.ts", cwd=f"{session.cwd}/web")

    assert outline(learned(*sessions(2, work))) == [("environment", "shell left in a subfolder", True)]


def test_going_back_shows_the_subfolder_in_a_log_that_does_not_follow_the_shell(learned):
    def work(session):
        session.run("cd web && ls").run("make lint", "make: *** No rule to make target 'lint'.", 2)
        return session.run("cd .. && make lint")

    assert outline(learned(*sessions(2, work))) == [("environment", "shell left in a subfolder", True)]
    assert learned(*sessions(2, work, Codex)).findings == ()


@pytest.mark.parametrize(
    ("failing", "retry", "output"),
    [
        ("git diff a.ts", "git diff -- a.ts", "+x"),
        ("git log main", "git log --all main", ""),
        ("npx jest cart", "npx jest --passWithNoTests cart", "No tests found"),
        ("deploy web", "deploy --fast web 2>/dev/null | tail", "x"),
        ("deploy web", "deploy --fast web || true", ""),
    ],
)
def test_a_quiet_command_is_not_a_cured_one(learned, failing, retry, output):
    assert learned(*sessions(2, lambda it: it.run(failing, "no", 1).run(retry, output))).findings == ()


def test_a_retry_that_prints_its_result_is_cured(learned):
    result = learned(*sessions(2, lambda it: it.run("git log main", "no", 1).run("git log --all main", "a1 Start")))
    assert outline(result) == [("command", "git log main without --all", True)]


@pytest.mark.parametrize(("second_filter", "findings"), [("grep src/b", 0), ("grep src/a", 1)])
def test_another_filter_is_no_repair(learned, second_filter, findings):
    def work(session):
        return session.run("tsc | grep src/a", TS6133).edit("src/b.ts").run(f"tsc | {second_filter} | head")

    assert len(learned(*sessions(2, work)).findings) == findings


@pytest.mark.parametrize(("pattern", "repairs"), [("passed", 0), ("-E 'passed|failed'", 1)])
def test_a_filter_that_hides_failures_shows_no_pass(learned, pattern, repairs):
    session = Claude("a").run("pytest", "1 failed", 1).edit().run(f"pytest | grep {pattern}", "3 passed")
    assert learned(session).counts.repairs == repairs


def test_switching_a_rule_off_is_no_repair(learned):
    result = learned(*sessions(2, lambda it: it.run("tsc", TS6133, 2).edit("tsconfig.json").run("tsc")))
    assert result.findings == ()


def test_ordinary_type_errors_are_one_finding_that_comes_last_and_is_not_written(learned):
    def work(session):
        for code in ("TS2353", "TS2345", "TS6133"):
            session.repair(TS6133.replace("TS6133", code), "tsc")
        return session

    result = learned(*sessions(2, work))
    assert outline(result) == [("type-error", "TS6133", True), ("type-error", "type errors", False)]
    assert "`TS2353`, `TS2345`" in result.findings[1].rule


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("bun test", "(fail) cart totals > rounds down [0.2ms]\n 1 fail"),
        ("node --test", "ℹ fail 1\n✖ failing tests:\n✖ cart totals (1.2ms)"),
        ("node --test", "not ok 1 - cart totals\n# fail 1"),
        ("npx mocha", "  1 failing\n\n  1) cart totals\n       rounds down:"),
        ("deno test", "cart totals ... FAILED (3ms)\n0 passed | 1 failed"),
    ],
)
def test_a_test_that_is_named_by_a_sentence_and_left_failing(learned, command, output):
    result = learned(*sessions(3, lambda it: it.edit().run(f"{command} | tail", output)))
    assert outline(result) == [("test", "cart totals", False)] and result.findings[0].belongs_in == "code"


def test_the_same_runtime_error_is_reported_and_not_written(learned):
    assert learned(*sessions(2, lambda it: it.run("bun test", LOGGER, 1))).findings == ()
    (finding,) = learned(*sessions(3, lambda it: it.run("bun test", LOGGER, 1))).findings
    assert (finding.kind, finding.is_new_rule) == ("error", False) and "'logger'" in finding.rule


def test_an_error_that_passing_tests_print_too_is_noise(learned):
    noise = "error: Database connection failed"
    assert learned(*sessions(3, lambda it: it.run("bun test", noise, 1).edit().run("bun test", noise))).findings == ()


def test_an_error_that_one_session_cured_counts_in_the_others(learned):
    first, second = sessions(2, lambda it: it.run("bun test", "error: LOG_LEVEL is required", 1))
    (finding,) = learned(first, second.run("LOG_LEVEL=info bun test", "3 pass")).findings
    assert finding.session_count == 2 and "`LOG_LEVEL=info`" in finding.rule


@pytest.mark.parametrize(
    ("before", "install", "findings"),
    [("a.ts", "bun install", 1), ("a.ts", "bun add zod", 0), ("package.json", "bun i", 0)],
)
def test_a_fresh_worktree_needs_an_install(learned, before, install, findings):
    def work(session):
        error = f"error: Cannot find package 'lib-{session.name}' from '/w/a.test.ts'"
        return session.edit(before).run("bun test | tail", error).run(install)

    rules = [finding.rule for finding in learned(*sessions(2, work)).findings]
    assert rules == ["A new checkout or worktree lacks the project's dependencies: run `bun install` first."] * findings


def test_a_program_that_works_by_now_is_not_missing(learned):
    missing = sessions(2, lambda it: it.run("jq . a.json", "bash: jq: command not found", 127))
    assert len(learned(*missing).findings) == 1
    assert learned(Claude("later", day=9).run("jq . b.json", "{}")).findings == ()


def test_following_an_import_to_a_js_file_is_one_mistake(learned):
    result = learned(*sessions(2, lambda it: it.miss(f"src/{it.name}.js").read(f"src/{it.name}.ts")))
    assert outline(result) == [("wrong-path", "*.js", True)]
