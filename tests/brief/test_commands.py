import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.brief.commands import find_commands


def commands(documents, *other_names):
    return [(each.purpose, each.command) for each in find_commands(documents, [*documents, *other_names])]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("CONTRIBUTING.md", "Run:\n\n```sh\n$ uv run pytest  # all\n```\n", ("test", "uv run pytest")),
        ("docs/contributing.rst", "Use ``cargo clippy`` first.\n", ("lint", "cargo clippy")),
        ("Makefile", "X := 1\nbuild:\n\tcc a.c\ntest: build\n\t./a\n", ("test", "make test")),
        ("justfile", "lint:\n    eslint .\n", ("lint", "just lint")),
        ("mise.toml", '[tasks."test:ci"]\nrun = "x"\n', ("test", "mise run test:ci")),
        ("go.mod", "module example.com/a\n", ("test", "go test ./...")),
        ("pyproject.toml", '[tool.mypy]\nmodule = "a"\n', ("types", "mypy")),
        (".github/workflows/ci.yml", "steps:\n  - run: bundle exec rspec\n", ("test", "bundle exec rspec")),
    ],
)
def test_each_kind_of_file(path, text, expected, newline):
    assert commands({path: text.replace("\n", newline)}) == [expected]


def test_scripts_run_through_the_package_manager_in_use():
    package = {"package.json": '{"scripts": {"build": "x", "test:watch": "x", "test": "x"}}'}
    assert commands(package, "pnpm-lock.yaml") == [("test", "pnpm run test")]


@pytest.mark.parametrize(
    "line",
    [
        "pytest is a framework that we like",
        "We moved from `jest` last year.",
        "pytest <your test file>",
        "pytest ${{ matrix.flags }}",
        "rm -rf build && pytest",
        "pytest > results.txt",
        "npm run fix:lint",
        "ruff check --fix .",
    ],
)
def test_prose_placeholders_and_lines_that_do_more_are_left_out(line):
    assert commands({"README.md": line}) == []


def test_the_general_command_comes_before_a_narrow_one():
    found = commands({"CONTRIBUTING.md": "`tox run -e stress --rare`", "pytest.ini": "[pytest]"})
    assert found == [("test", "pytest")]


@given(st.sampled_from(["README.md", "Makefile", "package.json"]), st.text('pytest `$"{}[]:\n&#'))
def test_any_text_gives_commands_that_point_into_it(path, text):
    assert all(1 <= each.line <= text.count("\n") + 1 for each in find_commands({path: text}, []))
