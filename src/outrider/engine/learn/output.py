"""Reading what a command printed: whether a check passed, and the faults that it names."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple

from outrider.engine.learn.events import Outcome
from outrider.engine.text import strip_colours

__all__ = ["FORMATTING", "UNFINISHED", "Fault", "FindingKind", "diagnostics", "plain", "signs_in", "verdict"]

FindingKind = Literal[
    "lint", "type-error", "test", "wrong-path", "command", "sandbox", "environment", "correction", "request"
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


_TURBO_TASK = re.compile(r"\A[\w@/-]{1,60}:[a-z][a-z:-]{1,40}: ")
_MAX_LINE = 600
_MAX_LINES = 5000
_compiled = cache(re.compile)

# Each pattern is tried on the lines that hold its clue, which costs far less than a search of the whole output.
_FAILED = (
    ("FAIL", r"^(?:\[[\w:-]+\])?\s*(?:--- )?FAIL(?:ED)?\b|BUILD FAIL(?:ED|URE)|test result: FAILED"),
    (" fail", r"\b[1-9]\d* (?:tests? )?fail(?:ed|ing|ures?)?\b|ℹ fail [1-9]|(?:task|Command|build) failed"),
    (" issue", r"\b[1-9]\d* issues?:"),
    ("error", r"\b[1-9]\d* errors?\b|\berror(?: TS\d+|\[E\d+\])|^error: (?:script|could not compile)|^npm error"),
    ("Failed", r"Failed: +[1-9]|\.{5}Failed$"),
    ("offense", r"\b[1-9]\d* offenses? detected(?!.*corrected)"),
    ("ould be reformatted", r"^[1-9]"),
    ("not ok ", r"^not ok \d"),
    ("make", r"^make(?:\[\d\])?: \*\*\*"),
    ("panic: ", r"^panic: "),
    ("not found", r"command not found"),
    (": ", r"^(?:\[[\w:-]+\] )?(?:vet: )?[\w./\\@+-]+\.\w+:\d+:\d+: (?!warning|note)"),
)
_PASSED = (
    ("ok", r"^(?:\[[\w:-]+\] )?ok\s|test result: ok"),
    ("PASS", r"^(?:\[[\w:-]+\])?\s*(?:--- )?PASS\b"),
    (" pass", r"\b[1-9]\d* pass(?:ed|ing)?\b|All checks passed|ℹ pass [1-9]"),
    ("0 ", r"\b0 (?:issues|errors|failures)\b|Failed: +0"),
    ("BUILD SUCCESS", ""),
    ("Build succeeded", ""),
    ("Finished `", r"^\s*Finished `\w+` profile"),
    ("no ", r"no (?:issues found|offenses detected)|found no issues"),
    ("OK", r"^OK\b"),
    ("No fixes", r"Checked \d+ files?"),
)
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


def plain(output: str) -> str:
    """Without colours or carriage returns."""
    return strip_colours(output).replace("\r", "")


def _matches(output: str, clue: str, pattern: str) -> Iterator[re.Match[str]]:
    """The pattern's matches on the lines that hold the clue. A pattern with a line break also sees the line before."""
    lines = _lines_with(output, clue, with_previous=r"\n" in pattern)
    return filter(None, map(_compiled(pattern).search, islice(lines, _MAX_LINES)))


def signs_in(output: str, signs: Iterable[tuple[str, str]]) -> Iterator[re.Match[str]]:
    """The matches of each clue and pattern in turn."""
    return (found for clue, pattern in signs if clue in output for found in _matches(output, clue, pattern))


def verdict(output: str) -> Outcome:
    """What a check's output says of it, for when its exit code is lost."""
    return "failed" if any(signs_in(output, _FAILED)) else "ok" if any(signs_in(output, _PASSED)) else "unknown"


def diagnostics(output: str) -> list[Fault]:
    """The lint rules, type errors and tests that failed, each once."""
    faults: dict[tuple[str, str], Fault] = {}
    explained: set[str] = set()
    for kind, clue, pattern, template in _DIAGNOSTICS:
        for found in _matches(output, clue, pattern) if clue in output else ():
            if found.string not in explained:
                explained.add(found.string)
                groups = found.groupdict("")
                signature, file = (
                    template.format_map(groups).removeprefix("./"),
                    groups.get("file", "").replace("\\", "/"),
                )
                faults.setdefault((kind, signature), Fault(kind, signature, found.string, file.removeprefix("./")))
    return list(faults.values())


def _lines_with(output: str, clue: str, *, with_previous: bool) -> Iterator[str]:
    at = output.find(clue)
    while at >= 0:
        start, end = output.rfind("\n", 0, at) + 1, output.find("\n", at)
        end = len(output) if end < 0 else end
        start = output.rfind("\n", 0, max(0, start - 1)) + 1 if with_previous else start
        line = _TURBO_TASK.sub("", output[start:end].rstrip())
        # The middle of a long line is a message, and its ends name the file and the rule. A cut word may be a secret.
        yield line if len(line) <= _MAX_LINE else f"{line[:300].rpartition(' ')[0]} … {line[-200:].partition(' ')[2]}"
        at = output.find(clue, end + 1)
