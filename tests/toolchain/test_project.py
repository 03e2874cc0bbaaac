import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outrider.engine.toolchain.project import find_project
from outrider.engine.toolchain.tree import FileTree

VENV = "python3 -m venv .venv && .venv/bin/pip install"
PYTEST = {"tests/test_tax.py": "def test_rate(): pass\n", "tax/__init__.py": ""}
UNITTEST = {"tests/test_tax.py": "import unittest\n", "tax/__init__.py": ""}
BUILD = '[build-system]\nrequires = ["hatchling"]\n'


def project_of(files, programs=None, path="", **options):
    return find_project(FileTree.from_paths(files, files.get), programs, path, **options)


def commands(files, purpose, programs=None, path=""):
    return [each.command for each in project_of(files, programs, path).commands if each.purpose == purpose]


def package(scripts, **fields):
    return json.dumps({"scripts": scripts, "devDependencies": {"a": "1"}, **fields}, indent=2)


@pytest.mark.parametrize("prepare", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("files", "packages"),
    [
        ({"pyproject.toml": BUILD}, "-e . pytest"),
        (
            {"pyproject.toml": f'{BUILD}[project.optional-dependencies]\ndev = ["a"]\ntest = ["pytest"]\n'},
            "-e '.[test]'",
        ),
        (
            {"pyproject.toml": f'{BUILD}[dependency-groups]\na=["pytest>=8"]\ndev=["furo", {{include-group="a"}}]'},
            "-e . 'pytest>=8'",
        ),
        ({"pyproject.toml": f'{BUILD}[tool.pytest.ini_options]\naddopts = "--cov"\n'}, "-e . pytest pytest-cov"),
        ({"pyproject.toml": '[project]\ndependencies = ["flask"]\n'}, "flask pytest"),
        ({"setup.py": 'TEST = ["pytest"]\nsetup(extras_require={"tests": TEST})\n'}, "-e '.[tests]'"),
        ({"setup.py": "setup()", "setup.cfg": "[options.extras_require]\ntesting =\n  pytest\n"}, "-e '.[testing]'"),
        ({"setup.py": "setup()", "tox.ini": "[testenv]\ndeps =\n  pytest\n  py27: mock\n  six\n"}, "-e . pytest six"),
        (
            {"requirements.txt": "flask\n", "requirements/test.txt": "pytest\n", "requirements/docs.txt": "a\n"},
            "-r requirements.txt -r requirements/test.txt",
        ),
    ],
)
def test_pip_installs_what_the_tests_need(files, packages, prepare):
    project = project_of({path: prepare(text) for path, text in (PYTEST | files).items()}, {"pytest"})
    assert project.setup_line == f"{VENV} {packages}"
    assert project.test_file.command.startswith(".venv/bin/python -m pytest tests/test_tax.py")
    assert set(project.manifests) <= set(files)


def test_the_projects_own_installer_is_used_where_it_is_installed():
    files = {**PYTEST, "pyproject.toml": f'{BUILD}[dependency-groups]\ntest = ["pytest"]\n', "uv.lock": ""}
    assert commands(files, "setup", {"uv"}) == ["uv sync --frozen --group test"]
    assert commands(files, "setup", set()) == [f"{VENV} -e . pytest"]
    ready = project_of(files, {"uv"}, python="/env/python")
    assert (ready.setup, ready.test.command) == ((), "/env/python -m pytest")


@pytest.mark.parametrize(
    ("files", "programs", "setup", "test"),
    [
        (PYTEST, {"pytest"}, "", "PYTHONPATH=. pytest"),
        (PYTEST, set(), f"{VENV} pytest", ".venv/bin/python -m pytest"),
        (UNITTEST, set(), "", "python3 -m unittest discover -s tests"),
        ({"shop/tests.py": "", "manage.py": ""}, set(), "", "python3 manage.py test"),
        ({"tax.test.js": "import test from 'node:test'"}, set(), "", "node --test"),
        ({"go.mod": "module a\n"}, set(), "", "go test ./..."),
        ({"Cargo.toml": "[workspace]\n"}, set(), "cargo fetch", "cargo test --workspace"),
        ({"spec/tax_spec.rb": "", "Gemfile": ""}, {"rspec"}, "", "rspec"),
        ({"Makefile": "test: build\n\t./a\n", "a.c": ""}, {"make"}, "", "make test"),
    ],
)
def test_projects_with_few_settings(files, programs, setup, test):
    project = project_of(files, programs)
    assert (project.setup_line, project.test.command) == (setup, test)


def test_a_repository_without_tests_has_no_commands():
    assert (
        project_of({"README.md": "Hello", "package.json": '{"scripts": {"test": "echo no test specified"}}'}).commands
        == ()
    )


def test_tests_can_call_the_projects_own_program():
    files = {**PYTEST, "pyproject.toml": f'{BUILD}[project.scripts]\ntax = "tax:main"\n'}
    assert commands(files, "test") == ['PATH="$PWD/.venv/bin:$PATH" .venv/bin/python -m pytest']


def test_submodules_are_filled_by_people_but_not_in_a_copy():
    project = project_of({"go.mod": "module a\n", ".gitmodules": '[submodule "data"]\n'})
    assert project.commands[0].command == "git submodule update --init --recursive"
    assert project.setup_line == ""


def test_the_type_checker_gets_a_target_and_is_installed():
    files = {**PYTEST, "pyproject.toml": f"{BUILD}\n[tool.mypy]\nstrict = true\n"}
    project = project_of(files)
    assert (project.types.command, project.types.line) == (".venv/bin/mypy tax", 4)
    assert project.check_setup.command == ".venv/bin/pip install mypy"
    assert commands(files | {"pyproject.toml": f'{BUILD}[tool.mypy]\nfiles = "tax"\n'}, "types") == [".venv/bin/mypy"]


@pytest.mark.parametrize(
    ("scripts", "test", "one_file"),
    [
        ({"test": "jest"}, "npm run test", "npx jest --runTestsByPath test/a.test.js"),
        ({"test": "vitest"}, "npx vitest run", "npx vitest run test/a.test.js"),
        ({"test": "eslint . && c8 mocha -r esm test/"}, "npx mocha -r esm test/", "npx mocha -r esm test/a.test.js"),
        ({"test": "turbo test", "test:unit": "TZ=UTC mocha"}, "npm run test:unit", "TZ=UTC npx mocha test/a.test.js"),
        ({"test": "xo && ava"}, "npx ava", "npx ava test/a.test.js"),
        (
            {"test": "mocha", "pretest": "node generate.js"},
            "npm run test",
            "node generate.js && npx mocha test/a.test.js",
        ),
        ({"test": "node test/a.test.js"}, "npm run test", "node test/a.test.js"),
    ],
)
def test_the_plainest_command_of_a_script(scripts, test, one_file):
    project = project_of({"package.json": package(scripts), "test/a.test.js": ""})
    assert (project.test.command, project.test_file.command) == (test, one_file)


@pytest.mark.parametrize(
    ("files", "ending"),
    [
        ({"jest.config.js": "coverageThreshold: {}", "package.json": package({"test": "jest"})}, "--coverage=false"),
        ({"vite.config.ts": "thresholds: {}", "package.json": package({"test": "vitest"})}, "--coverage.enabled=false"),
        ({"pytest.ini": "[pytest]\naddopts = --cov --cov-fail-under=100\n", **PYTEST}, "--no-cov"),
    ],
)
def test_a_coverage_threshold_does_not_fail_one_file(files, ending):
    assert project_of({"a.test.js": "", **files}, path=[*files][-1]).test_file.command.endswith(ending)


def test_a_file_of_data_is_not_the_example():
    data = "// The test cases.\nexport const paths = ['/test(a)', '/test.html'];"
    files = {"package.json": package({"test": "vitest"}), "cases.spec.ts": data, "index.spec.ts": "it('a')"}
    assert commands(files, "test-file") == ["npx vitest run index.spec.ts"]


def test_tests_that_import_the_build_are_run_after_it():
    files = {"package.json": package({"build": "tsc", "test": "mocha"}), "src/a.ts": ""}
    assert commands(files | {"test/a.js": "require('../dist/a')"}, "test") == ["npm run build && npm run test"]
    assert commands(files | {"test/a.js": "require('../src/a')"}, "test") == ["npm run test"]


@pytest.mark.parametrize(
    ("lock", "fields", "programs", "setup", "test"),
    [
        ("package-lock.json", {}, None, "npm ci", "npm run test"),
        ("yarn.lock", {}, None, "yarn install --frozen-lockfile", "yarn run test"),
        ("other", {"packageManager": "pnpm@9.1.0"}, None, "pnpm install", "pnpm run test"),
        ("other", {"packageManager": "pnpm@9.1.0+sha1.ab"}, {"npm"}, "npx --yes pnpm@9.1.0 install", "npm run test"),
        ("other", {"packageManager": "pnpm@$(id)"}, {"npm"}, "npx --yes pnpm@10 install", "npm run test"),
    ],
)
def test_the_package_manager(lock, fields, programs, setup, test):
    project = project_of({"package.json": package({"test": "jest"}, **fields), lock: ""}, programs)
    assert (project.setup_line, project.test.command) == (setup, test)


def test_a_file_chooses_its_package_and_its_test():
    files = {
        "package.json": package({}, workspaces=["web/*"]),
        "web/my shop/package.json": package({"test": "vitest run"}),
        "web/my shop/src/cart.test.ts": "",
        "web/my shop/src/tax.test.ts": "",
        "api/go.mod": "module api\n",
        "api/tax/tax_test.go": "",
    }
    web = project_of(files, path="web/my shop/src/tax.ts")
    assert (web.folder, web.setup_line) == ("web/my shop", "npm install --no-package-lock")
    assert web.test_file.command == "cd 'web/my shop' && npx vitest run src/tax.test.ts"
    assert web.manifests == ("package.json", "web/my shop/package.json")
    assert commands(files, "test-file", path="api/tax/tax.go") == ["cd api && go test ./tax"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Do not run `go test ./...` here.",
        "**Never** use `go test` directly.",
        "Avoid `go build` or `go test ./...`.",
        "Use the task instead of `go test`.",
        "`go test ./...` will not work.",
    ],
)
def test_a_forbidden_command_gives_way_to_the_stated_one(sentence):
    files = {"go.mod": "module a\n", "AGENTS.md": f"{sentence} Run `make test`.\n"}
    assert commands(files, "test") == ["make test"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Never skip `go test ./...`.",
        "Do not forget to run `go test ./...`.",
        "Do not push until `go test ./...` passes.",
        "Do not run `go test ./...` while the server is up.",
        "Do not run `go test -race ./...`.",
    ],
)
def test_a_command_that_is_only_mentioned_is_not_forbidden(sentence):
    assert commands({"go.mod": "module a\n", "AGENTS.md": sentence}, "test") == ["go test ./..."]


def test_forbidding_buns_own_runner_leaves_the_script():
    guide = "Do not call `bun test` here. The suite is `bun run test`.\n"
    files = {"package.json": package({"test": "vitest run"}), "bun.lock": "", "AGENTS.md": guide}
    assert commands(files, "test") == ["bun run test"]


@pytest.mark.parametrize(
    ("path", "text", "purpose", "command"),
    [
        ("CONTRIBUTING.md", "Run:\r\n\r\n```sh\r\n$ uv run pytest  # all\r\n```\r\n", "test", "uv run pytest"),
        ("docs/contributing.rst", "Use ``cargo clippy`` first.\n", "lint", "cargo clippy"),
        ("justfile", "lint:\n    eslint .\n", "lint", "just lint"),
        ("mise.toml", '[tasks."test:ci"]\nrun = "x"\n', "test", "mise run test:ci"),
        (".github/workflows/ci.yml", "steps:\n  - run: bundle exec rspec\n", "test", "bundle exec rspec"),
    ],
)
def test_commands_that_are_only_stated(path, text, purpose, command):
    assert commands({path: text}, purpose) == [command]


@pytest.mark.parametrize(
    "line",
    [
        "pytest is a framework that we like",
        "We moved from `jest` last year.",
        "pytest <your test file>",
        "pytest tests/test_yours.py",
        "pytest ${{ matrix.flags }}",
        "rm -rf build && pytest",
        "pytest > results.txt",
        "npm run fix:lint",
        "ruff check --fix .",
        "python -m mypy",
    ],
)
def test_prose_placeholders_and_lines_that_do_more_are_left_out(line):
    assert project_of({"README.md": line}).commands == ()


NAMES = "AGENTS.md Makefile package.json pyproject.toml setup.py setup.cfg tox.ini Cargo.toml pom.xml uv.lock Gemfile"
TEXTS = [
    *("pytest", "`", " ", "\n", "[", "=", "never run `", "test:", "\t", "$(A)", "A = $(A)$(A)\n", "setup(", "\0"),
    *('{"scripts":{"test":"npm test","lint":7},"exports":1}', '{"scripts":[]}', "[project]\n", "dependencies = 1\n"),
    *("[dependency-groups]\n", 'test = [{include-group="test"}, 1]\n', "[testenv]\ndeps =", "[[test]]\n", "tool = 1\n"),
]


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(NAMES.split()), st.lists(st.sampled_from(TEXTS)).map("".join), max_size=3))
def test_any_files_give_commands_that_point_into_them(files):
    files |= {"tests/test_a.py": "", "test/a.js": "", "tests/a.rs": ""}
    for path in ("", "test/a.js", "tests/a.rs"):
        for command in project_of(files, path=path).commands:
            assert 1 <= command.line <= files[command.path].count("\n") + 1


LONG = 500_000
PYTHON = {**PYTEST, "pyproject.toml": BUILD}
NODE = {"package.json": package({"test": "mocha", "build": "tsc"}, name="a"), "test/a.js": "it('a')\n"}


@pytest.mark.parametrize(
    ("files", "odd_file"),
    [
        (PYTHON, {"tox.ini": f"[testenv]\ndeps = {{{' ' * LONG}}}"}),
        (PYTHON, {"Cargo.toml": f"a = {'9' * 5000}"}),
        (PYTHON, {".github/workflows/test.yml": "uv run " * 50_000}),
        (NODE, {"test/a.js": f"it('a') // from{' ' * LONG}"}),
        (NODE, {"package.json": package({"test": "mocha", "build": "tsc"}, name="a", main="a" * LONG)}),
    ],
)
def test_a_very_long_word_or_line_changes_no_command(files, odd_file):
    assert commands(files | odd_file, "test") == commands(files, "test") != []


@pytest.mark.parametrize(
    ("step", "option"),
    [
        ("npm install --legacy-peer-deps", " --legacy-peer-deps"),
        ("npm ci --force", " --force"),
        ("npm i -g a --force", ""),
    ],
)
def test_npm_overrules_conflicting_peers_if_the_projects_ci_does(step, option):
    files = {
        "package.json": package({"test": "mocha"}, devDependencies={"mocha": "6"}),
        ".github/workflows/ci.yml": f"steps:\n  - run: {step}\n",
    }
    assert project_of(files).setup_line == f"npm install --no-package-lock{option}"
