"""The faults that a command's output names: lint rules, type errors, failing tests and exceptions."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from outrider.engine.toolchain.output import signs_in

__all__ = ["FORMATTING", "UNFINISHED", "Fault", "FindingKind", "diagnostics", "error_lines"]

FindingKind = Literal[
    "lint",
    "type-error",
    "test",
    "error",
    "wrong-path",
    "command",
    "sandbox",
    "environment",
    "tool",
    "hook",
    "check",
    "correction",
    "request",
]
FORMATTING = "formatting"
UNFINISHED = "unfinished code"
"""The compiler lists what is left to do, as it does in any refactoring or before a new test has its code."""


class Fault(NamedTuple):
    """One reason why a call failed. Two faults are the same mistake if their kind and signature are equal."""

    kind: FindingKind
    signature: str
    line: str = ""
    """The output that shows it."""
    subject: str = ""
    """The file that it is about, or the word of the command that was wrong."""


_ERROR_LINE = r"^(?:E +|Uncaught |\[\w+\] )?((?:[\w.]*(?:Error|Exception)(?: \[\w+\])?|error|panic): \S+ .{4,})"
_ERRORS = (("rror", _ERROR_LINE), ("Exception: ", _ERROR_LINE), ("panic: ", _ERROR_LINE))
_MAX_ERROR_LINES = 20

# These runners name a test by a sentence. The signature is its outermost suite, which is what a file is to the others.
_SUITE = r"(?P<name>\S.{0,100}?)"
_TESTS_IN_PROSE = (
    ("(fail) ", "(fail) ", rf"^\(fail\) (?!\(unnamed){_SUITE}(?: > .*| \[[\d.]+m?s\])?$"),  # Bun
    ("expect() calls", "✗ ", rf"^✗ {_SUITE}(?: > .*| \[[\d.]+m?s\])?$"),  # Bun in a terminal
    ("✖ failing tests", "✖ ", rf"^✖ {_SUITE} \([\d.]+ms\)$"),  # node --test
    ("# fail ", "not ok ", rf"^not ok \d+ - {_SUITE}$"),  # TAP
    (" failing", ") ", rf"^  \d+\) {_SUITE}:?$"),  # Mocha
    (" ... FAILED (", " ... FAILED (", rf"^{_SUITE} \.\.\. FAILED \(\d"),  # Deno
)
"""Each has a text that only this runner prints, a clue, and a pattern."""

_FILE = r"(?P<file>[\w./\\@+-]{1,300})"
_TASK = r"^(?:\[[\w:-]+\] )?"
_GO = rf"{_TASK}(?:vet: )?{_FILE}:\d+:\d+: "
_TYPESCRIPT = rf"(?:^|\s){_FILE}(?:\(\d+,\d+\):|:\d+:\d+ -)"  # TS1xxx are slips of syntax
_MYPY = rf"^{_FILE}:\d+(?::\d+)?: error: .*"
_ESLINT = r"^(?:\S+:|\s*)\d+:\d+ +(?:error|warning|Error:) .* (?P<rule>(?<=  )[\w@/-]{3,80}|[a-z@/]+-[a-z/-]+)$"
_BIOME = rf"^(?: at )?{_FILE}(?::\d+:\d+)? "
_UNFORMATTED = (
    *("ould be reformatted", "Code style issues found", "had format violations", "mix format failed"),
    *("Formatter would have printed", "Imports are incorrectly sorted", "error WHITESPACE: "),
)
_BUNDLES = "gosec|revive|staticcheck|gocritic|govet|modernize"
_CREDO = {  # its default output names no check
    "should have a @moduledoc": "Readability.ModuleDoc",
    "is nested too deep": "Refactor.Nesting",
    "Function is too complex": "Refactor.CyclomaticComplexity",
    "Nested modules could be aliased": "Design.AliasUsage",
    "is not alphabetically ordered": "Readability.AliasOrder",
    "Line is too long": "Readability.MaxLineLength",
}
_GO_UNFINISHED = "undefined|cannot use|not enough|too many|unknown field|.* undefined"
_DIAGNOSTICS: tuple[tuple[FindingKind, str, str, str], ...] = (
    # The kind, the clue, the pattern, and the signature with the pattern's groups in it.
    ("lint", ".go:", rf"{_TASK}{_FILE}:\d+.*\((?:gofmt|gofumpt|goimports|gci|golines)\)$", FORMATTING),
    ("lint", ".go:", rf"{_GO}(?P<rule>[\w-]{{3,40}}): .* \((?P<tool>{_BUNDLES})\)$", "{tool} {rule}"),
    ("lint", ".go:", rf"{_TASK}{_FILE}:\d+(?::\d+)?: .* \((?!typecheck)(?P<tool>[a-z][a-z\d]{{2,30}})\)$", "{tool}"),
    *(("lint", clue, _ESLINT, "{rule}") for clue in (" error ", " warning ", "  Error: ")),
    ("lint", " [Error/", rf"^{_FILE}:\d+:\d+: .* \[Error/(?P<rule>[\w@/-]{{3,80}})\]$", "{rule}"),
    ("lint", "eslint", r"^\s*[×x!⚠] [\w-]*eslint[\w-]*\((?P<rule>[\w-]{3,60})\): ", "{rule}"),
    ("lint", " lint/", rf"{_BIOME}lint/\w+/(?P<rule>\w{{3,60}})", "{rule}"),
    ("lint", "━", rf"{_BIOME}(?:assist/source/)?organizeImports", "organizeImports"),
    ("lint", " format ━", rf"{_BIOME}format ━", FORMATTING),
    ("lint", "ould reformat", rf"^[Ww]ould reformat:? {_FILE}", FORMATTING),
    *(("lint", clue, "", FORMATTING) for clue in _UNFORMATTED),
    ("lint", "Diff in ", rf"^Diff in {_FILE}", FORMATTING),
    ("lint", ".py:", rf"^{_FILE}:\d+:\d+: [CRWEF]\d{{4}}: .* \((?P<rule>[a-z-]{{3,60}})\)$", "{rule}"),
    ("lint", ".py", rf"^{_FILE}:\d+:\d+: (?P<rule>[A-Z]{{1,5}}\d{{3,4}}):? ", "{rule}"),
    ("lint", "--> ", rf"^(?!TS)(?P<rule>[A-Z]{{1,5}}\d{{3,4}}) .*\n *--> {_FILE}", "{rule}"),
    ("lint", "rust-clippy", r"index\.html#(?P<rule>\w{3,60})", "clippy::{rule}"),
    ("lint", "`#[allow(", r"to override `-D warnings` add `#\[allow\((?P<rule>\w{3,60})\)", "{rule}"),
    ("lint", "`#[warn(", r"= note: `#\[warn\((?P<rule>\w{3,60})\)", "{rule}"),
    ("lint", ".java:", rf"\[(?:ERROR|WARN)\] {_FILE}:\d+.* \[(?P<rule>[A-Z][A-Za-z]{{3,60}})\]$", "{rule}"),
    ("lint", ".java:[", rf"\] {_FILE}:\[[\d,]+\] \(\w+\) (?P<rule>[A-Z]\w{{3,60}}): ", "{rule}"),
    ("lint", ".kt:", rf"{_FILE}:\d+:\d+:? .* [(\[](?:standard:)?(?P<rule>[A-Za-z-]{{3,60}})[)\]]$", "{rule}"),
    ("lint", ".swift:", rf"^{_FILE}:\d+.* Violation: .* \((?P<rule>\w{{3,60}})\)$", "{rule}"),
    ("lint", ".dart:", rf" [•-] (?:.* • )?{_FILE}:\d+:\d+ (?:- .* )?[•-] (?P<rule>[a-z_]{{3,60}})$", "{rule}"),
    ("lint", ".cs(", rf"{_FILE}\([\d,]+\): error (?!CS)(?P<rule>[A-Z]{{1,5}}\d{{3,4}}):", "{rule}"),
    ("lint", "[-Werror", rf"^{_FILE}:\d+.* \[-Werror(?:=|,-W)(?P<rule>[\w+-]{{3,60}})=?\]$", "-W{rule}"),
    *(("lint", message, "^┃", rule) for message, rule in _CREDO.items()),
    ("lint", ".rb:", rf"^{_FILE}:\d+:\d+: [CWEF]: (?:\[Correctable\] )?(?P<rule>\w+/\w{{3,60}}):", "{rule}"),
    ("lint", "SC", r"(?:\^ |\[)(?P<rule>SC\d{4})\b", "{rule}"),
    ("lint", " MD0", rf"^{_FILE}:\d+(?::\d+)? (?:error )?(?P<rule>MD\d{{3}})/", "{rule}"),
    ("type-error", "error TS", rf"{_TYPESCRIPT} error (?P<rule>TS(?!1\d{{3}}:)\d{{4,5}})", "{rule}"),
    ("type-error", ": error: ", rf"{_MYPY} \[(?P<rule>[a-z-]{{3,40}})\]$", "mypy {rule}"),
    ("type-error", "]\n    ", rf"{_MYPY}\n(?:.*  )?\[(?P<rule>[a-z-]{{3,40}})\]$", "mypy {rule}"),
    ("type-error", "(report", r"\((?P<rule>report[A-Z]\w{3,60})\)$", "{rule}"),
    ("type-error", "error[", r"^error\[(?P<rule>E\d{4}|[a-z-]{3,40})\]", "{rule}"),
    ("type-error", ": error CS", r": error (?P<rule>CS\d{4})", "{rule}"),
    ("type-error", "imported and not used", _GO, "unused import"),
    ("type-error", "declared and not used", _GO, "unused variable"),
    ("type-error", "redeclared in this block", _GO, "redeclared name"),
    ("type-error", "import cycle not allowed", "import cycle not allowed", "import cycle"),
    ("type-error", "cannot use ", rf"{_GO}cannot use .* as \*?(?P<type>\w{{1,30}}\.\w{{1,40}}) value", "not a {type}"),
    ("type-error", ".go:", rf"{_GO}(?:{_GO_UNFINISHED})", UNFINISHED),
    ("test", "--- FAIL: ", r"--- FAIL: (?P<name>\w{1,120})", "{name}"),
    ("test", "FAILED ", rf"^FAILED {_FILE}::(?:\w+::)?(?P<name>\w{{1,120}})", "{name}"),
    ("test", " FAILED", rf"^{_FILE}::(?:\w+::)?(?P<name>\w{{1,120}})\S* FAILED", "{name}"),
    ("test", "::test", r"^\d+\) [\w\\]+::(?P<name>test\w{1,120})", "{name}"),
    ("test", ": test", r"^(?:FAIL|ERROR): (?P<name>test\w{1,120}) \(", "{name}"),
    ("test", " stdout ----", r"^---- (?:\w+::)*(?P<name>\w{1,120}) stdout", "{name}"),
    ("test", "FAIL [", r"^\s*FAIL \[.{1,20}\] .* (?:\w+::)*(?P<name>\w{1,120})$", "{name}"),
    ("test", "#test_", rf"^[\w:]+#(?P<name>test_\w{{1,120}})(?: \[{_FILE}:\d+\])?:$", "{name}"),
    ("test", "[ERROR]   ", r"^\[ERROR\]   [A-Z][\w$]*\.(?P<name>\w{1,120})(?::\d+| »)", "{name}"),
    ("test", " FAILED", r"^[A-Z][\w.]* > (?:.* > )?(?P<name>\w{1,120})(?:\(.*\))? FAILED$", "{name}"),
    ("test", "  Failed ", r"^  Failed (?:\w+\.)*(?P<name>\w{1,120})(?:\(.*\))? \[", "{name}"),
    ("test", "_test.exs:", rf"^ +\d+\) (?:doc)?test .*\n +{_FILE}:\d+$", "{file}"),
    ("test", "] › ", rf"^ +\d+\) \[[\w -]+\] › {_FILE}:\d+", "{file}"),
    ("test", "... FAILED", r"^test (?:\w+::)*(?P<name>\w{1,120}) \.\.\. FAILED", "{name}"),
    ("test", "FAIL ", r"^\s*FAIL +(?:\S+ +)?(?P<file>[\w./\\@+-]{1,200}\.[cm]?[jt]sx?)\b", "{file}"),
    ("test", "rspec ./", rf"^rspec \./{_FILE}", "{file}"),
)  # fmt: skip


def error_lines(output: str) -> tuple[str, ...]:
    """Return the first exceptions and error messages, each once."""
    lines = dict.fromkeys(found[1] for found in signs_in(output, _ERRORS))
    return tuple(islice(lines, _MAX_ERROR_LINES))


def diagnostics(output: str) -> list[Fault]:
    """Return the lint rules, type errors and tests that failed, each once."""
    faults: dict[tuple[str, str], Fault] = {}
    explained: set[str] = set()
    for kind, clue, pattern, template in _DIAGNOSTICS:
        if clue not in output:
            continue
        for found in signs_in(output, [(clue, pattern)]):
            if found.string in explained:
                continue
            explained.add(found.string)
            groups = found.groupdict("")
            signature = template.format_map(groups).removeprefix("./")
            file = groups.get("file", "").replace("\\", "/").removeprefix("./")
            faults.setdefault((kind, signature), Fault(kind, signature, found.string, file))
    if not any(kind == "test" for kind, _ in faults):
        faults |= {(fault.kind, fault.signature): fault for fault in _tests_in_prose(output)}
    return list(faults.values())


def _tests_in_prose(output: str) -> Iterator[Fault]:
    for mark, clue, pattern in _TESTS_IN_PROSE:
        if mark in output:
            for found in signs_in(output, [(clue, pattern)]):
                yield Fault("test", found["name"], found.string)
