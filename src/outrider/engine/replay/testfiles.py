"""Which files are tests, and the command that runs them."""

import posixpath
import re
import shlex
from collections.abc import Container, Sequence

from outrider.engine.edits import Edits, Files
from outrider.engine.paths import classify_path
from outrider.engine.toolchain.syntax import LANGUAGES, ParseError, parse

__all__ = [
    "fill_command",
    "hidden_names",
    "is_program",
    "is_runner",
    "is_source",
    "is_test",
    "named_paths",
    "names_tests",
    "runnable_tests",
    "split_rust_tests",
]

_PLACEHOLDER = re.compile(r"(?<!\$)\{(files|dirs)\}")
_GO_TEST = re.compile(r"\bgo +test\b")
_WORD = re.compile(r"[\w.@+/-]+")
_RUNNER_NAME = re.compile(
    r"(?<![a-z])(?:(?:run|self|unit)?tests?|checks?|specs?|ci|run|verify)(?![a-z])", re.IGNORECASE
)
_LONE_TEST = re.compile(
    r"(?:^|/)(?:tests?\.(?:py|rs)|(?:tests?|test[-_][^/]+|[^/]+[-_.]tests?)\.(?:[cm]?[jt]sx?|(?:ba)?sh|c|cc|cpp|rb|lua))\Z"
    r"|_tests\.py\Z|\.bats\Z|^t/.+\.t\Z"
)
# A commit may change tests in several languages, and a runner refuses those that are not its own.
_RUNNER = re.compile(r"(?<![^\s/])(pytest|unittest|jest|vitest|mocha|node --test|go test)(?!\S)")
_ENDINGS = {"pytest": (".py",), "unittest": (".py",), "go test": (".go",)}
_JAVASCRIPT = ("js", "jsx", "ts", "tsx")
_SUPPORT = re.compile(
    r"(?:^|/)(?:(?:testdata|test[-_]data|__fixtures__|__mocks__|__snapshots__)/|conftest\.py\Z)|\.(?:snap|test-d\.ts)\Z"
)
_NOT_RUNNABLE = re.compile(
    r"(?:^|/)(?:(?:fixtures?|helpers?|support|utils?|common|data)[/.]|__init__\.py\Z|_[^_/][^/]*\Z)"
)
_SCRIPT = re.compile(r"\.(?:sh|bash|zsh|bats|t|pl|pm|lua|exs?|erl|hs|ml|zig|jl|[rR]|clj[sc]?|nim|cxx|hh)")
_TEST_FUNCTION = re.compile(rb"\b(?:def|func|fn|void) (test_\w+|[Tt]est[A-Z]\w*)")
_RUST_TEST_ATTRIBUTE = re.compile(rb"#\[\s*(?:cfg\((?:all\()?test\b|(?:\w+::)?test\b)")


def is_test(path: str) -> bool:
    """A test, or a file that only tests use."""
    return classify_path(path).is_test or bool(_LONE_TEST.search(path) or _SUPPORT.search(path))


def is_program(path: str) -> bool:
    """Whether the extension is that of program text."""
    extension = posixpath.splitext(path)[1]
    return classify_path(f"x{extension}").is_code or bool(_SCRIPT.fullmatch(extension))


def is_source(path: str) -> bool:
    """Program text that people write, and that is not a test."""
    return is_program(path) and classify_path(path).category in ("source", "other") and not is_test(path)


def named_paths(command: str) -> set[str]:
    return set(map(posixpath.normpath, _WORD.findall(command)))


def is_runner(path: str, named: Container[str]) -> bool:
    """Whether this is a script such as `check.py` that the test command names."""
    return path in named and bool(_RUNNER_NAME.search(posixpath.basename(path)))


def runnable_tests(solution: Edits, command: str) -> list[str]:
    """The files to hand to a runner: those named as tests, or else the programs in test folders, without helpers."""
    endings = tuple(ending for runner in _RUNNER.findall(command) for ending in _ENDINGS.get(runner, _JAVASCRIPT))
    programs = sorted(
        path
        for path, file in solution.items()
        if file and is_test(path) and path.endswith(endings or "") and not _SUPPORT.search(path)
        if is_program(path) or file.data.startswith(b"#!")
    )
    named = [path for path in programs if is_test(posixpath.basename(path))]
    return named or [path for path in programs if not _NOT_RUNNABLE.search(path)]


def hidden_names(base: Files, solution: Edits) -> set[str]:
    """The test files and test functions that a change introduces."""
    names = set()
    for path, file in solution.items():
        if file and (is_test(path) or path.endswith(".rs")):
            old = base.get(path)
            known = _TEST_FUNCTION.findall(old.data) if old else []
            names |= {name.decode() for name in set(_TEST_FUNCTION.findall(file.data)).difference(known)}
            if old is None and is_test(path):
                names |= {path, *filter(is_test, [posixpath.basename(path)])}
    return names


def names_tests(command: str) -> bool:
    return bool(_PLACEHOLDER.search(command))


def fill_command(command: str, tests: Sequence[str]) -> str:
    """Put the test files in place of `{files}`, and their folders in place of `{dirs}`."""
    words = {
        "files": [f"./{path}" if path.startswith(("-", "@")) else path for path in tests],
        "dirs": sorted({f"./{posixpath.dirname(path)}".removesuffix("/") for path in tests}),
    }
    # Go names the tests that pass only with -v, and otherwise says `ok` of a package that exits before any has run.
    return _PLACEHOLDER.sub(lambda found: shlex.join(words[found[1]]), _GO_TEST.sub(r"\g<0> -v", command))


def split_rust_tests(source: bytes) -> tuple[bytes, bytes]:
    """A Rust file's code, and the test modules and test functions at its top level."""
    if not _RUST_TEST_ATTRIBUTE.search(source):
        return source, b""
    try:
        items = parse(source, LANGUAGES["rust"]).root_node.children
    except ParseError:
        return source, b""
    code, tests, done = [], [], 0
    attributes: list[tuple[int, bytes]] = []
    for item in items:
        if item.type == "attribute_item" or item.child_by_field_name("outer"):  # `///` is an attribute too
            attributes.append((item.start_byte, source[item.start_byte : item.end_byte]))
        elif not item.is_extra:
            marked = any(_RUST_TEST_ATTRIBUTE.match(text) for _, text in attributes)
            # A module of macros must stay above its users.
            movable = item.child_by_field_name("body") and not any(b"macro_use" in text for _, text in attributes)
            if marked and movable and item.type in ("mod_item", "function_item"):
                code.append(source[done : attributes[0][0]])
                tests.append(source[attributes[0][0] : item.end_byte])
                done = item.end_byte
            attributes = []
    return b"".join(code) + source[done:], b"\n".join(tests)
