"""The slow tests take Jest, Vitest, Mocha, Bun and c8 from the `node_modules` that OUTRIDER_TEST_NODE_MODULES names."""

import json
import os
import shutil

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")

NODE_MODULES = os.environ.get("OUTRIDER_TEST_NODE_MODULES")
TESTS = """
    describe("rate", () => {
      it("is wrong", () => { assert.equal(1 + 1, 3); });
      describe("in euros", () => { it("is zero", () => {}); it("is zero", () => {}); });
      it.skip("is for later", () => {});
    });
"""
NODE_TEST = 'const { describe, it } = require("node:test");'
slow = pytest.mark.slow
RUNNERS = [
    pytest.param("node --test test/", NODE_TEST, {}, id="node"),
    pytest.param(
        "jest --bail 1 --coverage test",
        "",
        {"jest.config.json": '{"bail": 1, "collectCoverage": true, "coverageThreshold": {"global": {"lines": 100}}}'},
        marks=slow,
        id="jest",
    ),
    pytest.param(
        "vitest --coverage",
        "",
        {"vitest.config.mjs": "export default {test: {globals: true, bail: 1, coverage: {enabled: true}}}"},
        marks=slow,
        id="vitest",
    ),
    pytest.param(
        "c8 --check-coverage --lines 100 mocha -R dot test/",
        "",
        {".mocharc.json": '{"bail": true, "parallel": true, "spec": "test/*.js"}'},
        marks=slow,
        id="mocha",
    ),
    pytest.param(
        "bun test --bail",
        "",
        {"bunfig.toml": '[test]\ncoverage = true\ncoverageThreshold = 1.0\npreload = ["./untested.js"]\n'},
        marks=slow,
        id="bun",
    ),
]


def write_package(project, script, imports, settings):
    header = f'const assert = require("assert"); {imports}'
    project.write(
        {
            "package.json": json.dumps({"scripts": {"lint": "eslint .", "test": f"npm run lint && {script}"}}),
            "untested.js": "exports.a = () => {\n  return 1;\n};\n",
            "test/a broken.test.js": 'require("./missing-module"); it("never runs", () => {});',
            "test/-odd.test.js": f'{header} require("../untested.js"); it("is odd", () => {{}});',
            "test/tax.test.js": header + TESTS,
            **settings,
        }
    )
    if not script.startswith("node"):
        modules = NODE_MODULES or pytest.skip("needs OUTRIDER_TEST_NODE_MODULES")
        (project.folder / "node_modules").symlink_to(modules)


@pytest.mark.parametrize(("script", "imports", "settings"), RUNNERS)
def test_results_by_name_behind_a_script_with_a_linter(project, script, imports, settings):
    write_package(project, script, imports, settings)
    run = project.run("npm test")
    assert {name: case.status for name, case in run.cases.items()} == {
        "test/-odd.test.js > is odd": "passed",
        "test/tax.test.js > rate > is wrong": "failed",
        "test/tax.test.js > rate > in euros > is zero": "passed",
        "test/tax.test.js > rate > in euros > is zero (#2)": "passed",
        "test/tax.test.js > rate > is for later": "skipped",
    }, run.output
    [failure] = run.failures
    assert (failure.path, failure.line) == ("test/tax.test.js", 3)
    assert "3" in failure.output
    assert list(run.load_errors) == ["test/a broken.test.js"]
    assert "missing-module" in run.load_errors["test/a broken.test.js"]
    assert not run.problem

    narrowed = project.run("npm test", files=["test/-odd.test.js", "untested.js"])
    assert list(narrowed.cases) == ["test/-odd.test.js > is odd"]
    assert narrowed.passed, narrowed.output


@pytest.mark.parametrize(("script", "imports", "settings"), RUNNERS)
def test_leaving_early_with_exit_code_0_is_not_a_pass(project, script, imports, settings):
    write_package(project, script, imports, settings)
    tests = 'it("a", () => {}); it("b", () => new Promise(() => setTimeout(() => process.exit(0), 20)));'
    project.write({"test/exit.test.js": imports + tests})
    assert not project.run("npm test", files=["test/exit.test.js"]).passed


def test_node_reports_from_inside_a_makefile(project):
    project.write(
        {"Makefile": "test:\n\tnode --test\n", "a.test.js": f'{NODE_TEST} it("runs", () => {{}}); it.todo("x");'}
    )
    assert project.statuses("make test") == {"a.test.js > runs": "passed", "a.test.js > x": "skipped"}


@slow
@pytest.mark.parametrize("script", ["jest", "mocha"])
@pytest.mark.parametrize("files", [None, ["test/tax.test.js"]])
def test_a_program_under_test_does_not_see_the_added_options(project, script, files):
    write_package(project, script, "", {})
    project.write({"test/tax.test.js": 'it("parses", () => { if (process.argv.length > 2) process.exit(1); });'})
    run = project.run("npm test", files=files)
    assert run.cases["test/tax.test.js > parses"].status == "passed"
