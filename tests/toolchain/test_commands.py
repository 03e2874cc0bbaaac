import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.learn.faults import diagnostics
from outrider.engine.toolchain.commands import find_check, find_checks, plain_command
from outrider.engine.toolchain.output import verdict


@pytest.mark.parametrize(
    ("line", "category"),
    [
        ("mise run fmt && mise run lint && mise run test:ci", "lint"),
        ("npm run lint && npm t", "npm test"),
        ("make -C api test", "test"),
        ("just check", "check"),
        ("pnpm --filter web typecheck", "typecheck"),
        ("yarn vitest run", "vitest"),
        ("uv run --with pytest-cov python -m pytest", "pytest"),
        (".venv/bin/mypy src", "typecheck"),
        ("mise exec go@1.24 -- go vet ./...", "lint"),
        ("npx @biomejs/biome@2 check .", "lint"),
        ("bash -lc 'cd x; cargo test'", "cargo test"),
        ("git -C x diff main --check", "git diff --check"),
        ("./gradlew :app:test", "test"),
        ("bash scripts/check.sh", "check"),
        ("uv run --with pytest python script.py", None),
        ("cat jest.config.js; which pytest", None),
        ("cat <<EOF\ngo test ./...\nEOF", None),
        ("npm install eslint", None),
        ("npm ci", None),
        ("pytest --version", None),
        ("go build ./... && gofmt -w .", None),
    ],
)
def test_checks_hide_in_task_runners_launchers_and_chains(line, category):
    assert getattr(find_check(line), "category", None) == category


@pytest.mark.parametrize(
    ("line", "plain"),
    [
        ("cd /w && A='b c' timeout 60 mise run lint 2>&1 | grep -v x | tail -5", "mise run lint"),
        ("cd /w/api && env CI=1 go  test", "cd api && go test"),
        ("pytest -k 'a | tail'&&ruff check", "pytest -k 'a | tail'&&ruff check"),
        ("pytest | wc -l", "pytest | wc -l"),
    ],
)
def test_decorations_do_not_change_a_check(line, plain):
    assert plain_command(line, "/w") == plain


PIECES = [
    "go test",
    "npx ",
    "uv run ",
    "yarn ",
    "cd ",
    "&&",
    "|",
    " tail",
    "'",
    '"',
    "$(",
    "\n",
    "A=",
    " --",
    "\\",
    "mise x",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_any_line_can_be_read(line):
    assert all(check.command.argv for check in find_checks(line))
    assert "  " not in plain_command(line, "/w").partition("&&")[2]


@pytest.mark.parametrize(
    ("output", "signature"),
    [
        ("[lint:go] a.go:1:2: Error return value is not checked (errcheck)", "errcheck"),
        ("a.go:1:2: G304: Potential file inclusion (gosec)", "gosec G304"),
        ("a.go:1:1: File is not properly formatted (gofmt)", "formatting"),
        ("  3:7  error  'a' is never reassigned  prefer-const", "prefer-const"),
        ("a.ts:1:2 lint/style/useImportType  FIXABLE  ━━━", "useImportType"),
        ("a.py:1:121: E501 Line too long", "E501"),
        ("F401 [*] `os` imported but unused\n --> a.py:1:8", "F401"),
        ("a.py:3: error: Function is missing a type annotation  [no-untyped-def]", "mypy no-untyped-def"),
        ("a.ts(4,6): error TS2345: Argument of type", "TS2345"),
        ("error[E0382]: borrow of moved value", "E0382"),
        (
            "= help: visit https://rust-lang.github.io/rust-clippy/master/index.html#needless_return",
            "clippy::needless_return",
        ),
        ("a.rb:1:1: C: [Correctable] Style/StringLiterals: Prefer", "Style/StringLiterals"),
        ("FAILED tests/test_a.py::Api::test_docs[1] - AssertionError", "test_docs"),
        ("    --- FAIL: TestDocs/sub (0.1s)", "TestDocs"),
        (" FAIL  src/a.test.ts > suite > name", "src/a.test.ts"),
    ],
)
def test_diagnostics_of_common_tools(output, signature):
    assert [fault.signature for fault in diagnostics(f"starting\n{output}\ndone")] == [signature]


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        ("ok  \ta\t0.1s\nFAIL\tb\t0.2s", "failed"),
        ("== 2 failed, 10 passed ==", "failed"),
        ("3 issues:", "failed"),
        ("a.go:3:4: undefined: x", "failed"),
        ("10 passed, 0 failed", "ok"),
        ("0 issues.", "ok"),
        ("✔ reports that the build FAILED\n4 passing", "ok"),
        ("compiling", "unknown"),
    ],
)
def test_what_output_says_of_a_check(output, outcome):
    assert verdict(output) == outcome
