import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outrider.engine.records import to_json
from outrider.engine.toolchain.runners.suite import SuiteCommand
from outrider.engine.toolchain.tree import FileTree
from outrider.harness.testrun import folder_tree

SCRIPTS = {
    "test": "eslint . && c8 --100 mocha -r test/setup.js test/",
    "unit": "cross-env TZ=UTC jest",
    "all": "run-s unit vite",
    "vite": "vitest",
    "built": "npm run build:test && npm run test:types && tsc --noEmit && jest",
    "build:test": "tsc",
    "test:types": "tsd",
    "loop": "npm run loop",
}
TEXTS = {
    "package.json": json.dumps({"scripts": SCRIPTS}),
    "web/package.json": '{"scripts": {"test": "vitest run"}}',
    "web/a.test.ts": "",
    "test/setup.js": "global.a = 1",
    "test/tax.js": "it('a', () => {})",
    "tests/conftest.py": "",
    "tests/helpers.py": "def make(): pass",
    "tests/unit/test_a.py": "",
    "tests/unit/test b$(x).py": "def test_b(): pass",
    "tests/slow/test_c.py": "",
    "src/tax.py": "",
    "Makefile": "check: lint\n\t$(PYTHON) -m pytest\nlint:\n\truff check\ntwice:\n\tpytest a\n\tpytest b\n",
    "tox.ini": "[testenv]\ncommands =\n    {envpython} -m pytest {posargs}\n",
    "noxfile.py": "def tests(session):\n    session.run('pytest')\n",
    "Rakefile": "RSpec::Core::RakeTask.new(:spec)",
    "scripts/test.sh": "set -e\ngo test ./...\n",
    "go.mod": "module m\n",
    "tax/a_test.go": "func TestA(",
    "Cargo.toml": '[package]\nname = "m"\n[[test]]\nname = "io"\nrequired-features = ["std"]\n',
    "src/lib.rs": "mod inline; mod plain;",
    "src/inline.rs": "#[cfg(test)] mod tests {}",
    "src/plain.rs": "",
    "tests/io.rs": "",
    "app/build.gradle": "",
    "app/src/test/java/TaxTest.java": "",
}
TREE = FileTree.from_paths(TEXTS, TEXTS.get)


@pytest.mark.parametrize(
    ("command", "runner", "can_narrow"),
    [
        ("python3 -m pytest -q", "pytest", True),
        ("uv run --with pytest pytest", "pytest", True),
        ("timeout 60 poetry run coverage run -m pytest 2>&1 | tail", "pytest", True),
        ("pdm run pytest", "pytest", True),
        ("./manage.py test", "unittest", True),
        ("npm test", "mocha", True),
        ("yarn unit", "jest", True),
        ("pnpm run all", "jest+vitest", True),
        ("npm --prefix web test", "vitest", True),
        ("node --experimental-vm-modules node_modules/jest/bin/jest.js", "jest", True),
        ("bun test", "bun", True),
        ("bun run test", "mocha", True),
        ("bundle exec rspec", "rspec", True),
        ("cargo +nightly test", "cargo", True),
        ("./mvnw -q verify", "maven", True),
        ("./gradlew :app:test", "gradle", True),
        ("make check", "pytest", False),
        ("tox -e py", "pytest", False),
        ("nox -s tests", "pytest", False),
        ("bundle exec rake", "rspec", False),
        ("bash scripts/test.sh", "go", False),
        ("bash -c 'pytest tests'", "pytest", False),
        ("npx ava", "", True),
        ("./check {files}", "", True),
        ("make twice", "", False),
        ("make lint", "", False),
        ("nox -s lint", "", False),
        ("echo pytest", "", False),
        ("pip install pytest", "", False),
        ("npm install jest", "", False),
        ("pnpm -r exec vitest", "", False),
        ("npm test --workspaces", "", False),
        ("npm run loop", "", False),
        ("mvn install -DskipTests", "", False),
        ("gradle assemble -x test", "", False),
    ],
)
def test_the_runner_behind_a_command(command, runner, can_narrow):
    suite = SuiteCommand(command, TREE)
    assert (suite.runner, suite.can_narrow) == (runner, can_narrow)


@pytest.mark.parametrize(
    ("command", "runnable"),
    [
        ("pytest", ["tests/slow/test_c.py", "tests/unit/test b$(x).py", "tests/unit/test_a.py"]),
        ("pytest --cov src tests/slow", ["tests/slow/test_c.py"]),
        ("npm test", ["test/tax.js"]),
        ("cd web && npm test", ["web/a.test.ts"]),
        ("go test ./...", ["tax/a_test.go"]),
        ("cargo test", ["src/inline.rs", "tests/io.rs"]),
    ],
)
def test_the_files_that_a_command_runs(command, runnable):
    assert sorted(SuiteCommand(command, TREE).runnable([*TREE.walk(), "tests/test_gone.py"])) == runnable


@pytest.mark.parametrize(
    ("command", "path", "line"),
    [
        ("pytest -m 'not slow' tests", "tests/unit/test b$(x).py", "pytest -m 'not slow' 'tests/unit/test b$(x).py'"),
        ("pytest --data-dir src tests", "tests/unit/test_a.py", "pytest --data-dir src tests/unit/test_a.py"),
        ("pytest -q {files}", "tests/unit/test_a.py", "pytest -q tests/unit/test_a.py"),
        ("./check {files} ${files}", "tests/unit/test_a.py", "./check tests/unit/test_a.py ${files}"),
        ("./check {dirs}", "tax/a_test.go", "./check ./tax"),
        ("go test -race ./...", "tax/a_test.go", "go test ./tax -race"),
        ("cargo test --all-targets", "src/inline.rs", "cargo test --lib"),
        ("cargo test", "tests/io.rs", "cargo test --features m/std --test io"),
        ("npx mocha test/setup.js 'test/*.js'", "test/tax.js", "npx mocha test/setup.js test/tax.js"),
        ("npx uvu -r esm test", "test/tax.js", r"npx uvu -r esm test '(tax\.js)$'"),
        ("cd web && npx vitest", "web/a.test.ts", "cd web && npx vitest run a.test.ts"),
        ("./gradlew test", "app/src/test/java/TaxTest.java", "./gradlew -p app test --tests TaxTest"),
        ("make check", "tests/unit/test_a.py", None),
    ],
)
def test_the_line_for_one_file(command, path, line):
    assert SuiteCommand(command, TREE).line_for(path) == line


def test_a_linter_in_the_command_itself_runs_only_with_the_whole_suite():
    suite = SuiteCommand("./generate && ruff check . && pytest", TREE)
    assert suite.plan("/r", "/t").line.startswith("./generate && ruff check . && pytest ")
    assert suite.plan("/r", "/t", ["tests/unit/test_a.py"]).line.startswith("./generate && true && pytest ")


def test_a_script_keeps_its_build_steps_and_loses_its_checks():
    line = SuiteCommand("npm run built", TREE).plan("/r", "/t", ["test/tax.js"]).line
    assert "( npm run build:test && true && true && jest " in line


def test_each_runner_of_a_line_runs_even_after_a_failure(project):
    test = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): assert {}\n"
    project.write({"test_a.py": test.format(False), "test_b.py": test.format(True)})
    run = project.run("python3 -m unittest test_a && python3 -m unittest test_b")
    assert [case.status for case in run.cases.values()] == ["failed", "passed"]
    assert run.exit_code == 1


def test_another_command_counts_by_its_exit_code(project):
    project.write({"tests/test_a.sh": "exit 0\n", "tests/test_b.sh": "exit 3\n"})
    assert project.run("sh {files}", files=["tests/test_a.sh"]).passed
    run = project.run("sh {files}", files=["tests/test_b.sh"])
    assert (run.runner, run.exit_code, run.passed) == ("", 3, False)
    assert not project.run("sh {files}", files=["tests/test_gone.sh"]).passed


def test_a_folder_is_read_through_a_link_to_it(project, tmp_path):
    project.write({"package.json": "{}"})
    (tmp_path / "link").symlink_to(project.folder)
    assert folder_tree(tmp_path / "link").text("package.json") == "{}"


def test_a_time_out_is_a_problem(project):
    project.write({"a": ""})
    run = project.run("sleep 30", timeout=0.05)
    assert (run.exit_code, run.problem) == (None, "the tests timed out")


def test_a_report_that_links_out_of_its_folder_is_not_read(project, tmp_path):
    outside = tmp_path / "outside.xml"
    outside.write_text('<testsuite><testcase classname="a" name="b"/></testsuite>')
    project.write({"pytest": f'#!/bin/sh\nln -s "{outside}" "${{1#*=}}"\n'})
    (project.folder / "pytest").chmod(0o755)
    assert project.run("./pytest").cases == {}


COMMANDS = [
    *("pytest", "python -m unittest", "jest", "vitest", "mocha", "node --test", "bun test", "rspec"),
    *("go test", "bash scripts/test.sh", "cargo test", "mvn test", "gradle test"),
]
FRAGMENTS = [
    *("<testsuite>", "</testsuite>", '<testcase name="a" classname="b" line="x" time="', '1"/>', '1"><failure/>'),
    *("</testcase>", '{"kind":"failed","titles":["\\ud800"]}', '{"kind":"end"}', '{"kind":7}', "\n", "\n", "[", "\0"),
    *('{"testResults":[{"name":"/r/a","status":"failed"}]}', '{"Action":"fail","Package":"m","Test":"TestA"}'),
    *('{"reason":"compiler-message","message":{"level":"error","rendered":"linking"}}', "FAIL\tm", "ok  \tm"),
    *("--- FAIL: TestA", "   Doc-tests m", "     Running a (b)", "running 1 test", "test a ... ", "failures:"),
    *("test result: ", "[ERROR] /r/A.java:[1,2] x", "a.test.js:", "ImportError while loading conftest 'a'."),
]


def read(command, report, output="", exit_code=0):
    plan = SuiteCommand(command, TREE).plan("/r", "/t")
    names = ["report.xml", "report.json", "events.jsonl", "output", *(["events"] if command == "go test" else [])]
    return plan.read([dict.fromkeys(names, report)], exit_code, output, 0)[0]


@settings(max_examples=300)
@given(st.sampled_from(COMMANDS), st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3)).map("".join))
def test_any_report_gives_a_result_that_can_be_stored(command, text):
    run = read(command, text, text)
    assert all(name == case.name for name, case in run.cases.items())
    assert "\\ud800" not in to_json(run).replace("\\\\ud800", "")


@pytest.mark.parametrize("command", COMMANDS)
def test_no_report_is_not_a_pass(command):
    assert read(command, "").problem


@pytest.mark.parametrize(
    ("command", "report"),
    [
        ("pytest", '<testsuite><testcase classname="a" name="b"/></testsuite>'),
        ("mocha", '{"kind":"passed","titles":["a"]}\n{"kind":"end"}'),
        (
            "jest",
            '{"testResults":[{"name":"a","status":"passed","assertionResults":[{"title":"a","status":"passed"}]}]}',
        ),
    ],
)
def test_a_report_that_is_cut_anywhere_is_not_a_pass(command, report):
    assert read(command, report).passed
    assert not read(command, report, exit_code=1).passed
    assert not any(read(command, report[:length]).passed for length in range(len(report)))


LONG = 500_000


@pytest.mark.parametrize(
    ("executable", "name"),
    [("a" * LONG + " b", "a"), ("a", "x" + ".a - " * LONG), ("a", "x::" * LONG)],
    ids=["executable", "example", "modules"],
)
def test_cargo_may_print_a_long_line(executable, name):
    report = f"  Running {executable}\nrunning 1 test\ntest {name} ... FAILED\n"
    assert len(read("cargo test", report).failures) == 1


def test_pytest_may_report_a_class_with_many_dots():
    report = f'<testsuite><testcase classname="{"a." * LONG}B" name="c"/></testsuite>'
    assert read("pytest", report).passed


def test_a_name_with_many_dots_leads_to_its_file():
    tree = FileTree.from_paths(["test_a.py"], lambda _: "import unittest")
    plan = SuiteCommand("python -m unittest", tree).plan("/r", "/t", names=["test_a" + ".a" * LONG])
    assert plan.jobs[0].job.files == ["test_a.py"]


@pytest.mark.parametrize(
    ("command", "path", "piece"), [("pytest", "tests/a.py", "\n"), ("mocha", "test/a.js", "test.")]
)
def test_a_long_file_without_tests_is_not_run(command, path, piece):
    assert SuiteCommand(command, FileTree.from_paths([path], lambda _: piece * LONG)).runnable([path]) == []


def test_a_makefile_may_hold_a_long_run_of_spaces():
    makefile = f"test:\n\tpytest \\\n  -q\n#{' ' * LONG}\n"
    assert SuiteCommand("make test", FileTree.from_paths(["Makefile"], lambda _: makefile)).runner == "pytest"


WORDS = [
    "pytest",
    "npm",
    "test",
    "run",
    "make",
    "cd",
    "..",
    "&&",
    "|",
    "'",
    '"',
    "$(",
    ")",
    "{files}",
    "--",
    "c8",
    "go",
]


@given(st.lists(st.sampled_from([*WORDS, "cargo", "mocha", "python -m", "unittest", "bash -c", "\\\n"])).map(" ".join))
def test_any_command_can_be_planned(command):
    suite = SuiteCommand(command, TREE)
    assert suite.plan("/r", "/t", list(TREE.walk())).runner == suite.runner
