"""Reading the plain output of a test run or another check, where there is no report to read."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple

from outrider.engine.redaction import redact
from outrider.engine.text import last_line, shorten, strip_colours

__all__ = ["ResultCounts", "Sign", "count_results", "headline", "plain", "signs_in", "verdict"]

Sign = tuple[str, str]
"""A clue and a pattern. Trying the pattern only on lines that hold the clue costs far less than a whole search."""

_TASK_PREFIX = re.compile(r"\A[\w@/-]{1,60}:[a-z][a-z:-]{1,40}: ")
_MAX_LINE = 600
_MAX_LINES = 5000
_compiled = cache(re.compile)

_NUMBER = r"(?<![\w.])(\d{1,9})"
_TAG = r"^(?:\[[\w:-]+\] )?"
# These are the summaries of pytest, unittest, Jest, Vitest, Mocha, AVA, node:test, TAP, Go, Cargo, RSpec, Minitest,
# Maven and PHPUnit. A match counts as its number, or else as one.
_PASS_COUNTS = (
    (" pass", rf"{_NUMBER} (?:tests? )?pass(?:ed|ing)?\b"),
    (" pass", r"^[#ℹ] pass {1,4}(\d{1,9})\b"),
    ("ok  \t", rf"{_TAG}ok  \t"),
    ("--- PASS: ", rf"{_TAG}--- PASS: "),
    ("OK (", r"^OK \((\d{1,9})\b"),
)
_TOTAL_COUNTS = (
    (" example", rf"{_NUMBER} examples?, "),
    (" runs, ", rf"{_NUMBER} runs, "),
    ("Ran ", r"^Ran (\d{1,9}) tests? in "),
    ("Tests run: ", rf"{_TAG}Tests run: (\d{{1,9}})\b"),
)
_FAIL_COUNTS = (
    (" fail", rf"{_NUMBER} (?:tests? )?fail(?:ed|ing|ures?)?\b"),
    (" fail", r"^[#ℹ] fail {1,4}(\d{1,9})\b"),
    (" error", rf"{_NUMBER} errors? in "),
    ("failures=", r"(?<!expected )\bfailures=(\d{1,9})\b"),
    ("errors=", r"^FAILED \(.*\berrors=(\d{1,9})\b"),
    ("Failures: ", r"\bFailures: (\d{1,9})\b"),
    ("FAIL\t", rf"{_TAG}FAIL\t"),
)
_SKIPPED_IN_TOTAL = (("skipped=", r"^OK \(skipped=(\d{1,9})"),)

# These are the other ways in which runners, linters and compilers say how they ended.
_FAILURE_SIGNS = (
    ("FAIL", r"^(?:\[[\w:-]+\])?\s*(?:--- )?FAIL(?:ED)?\b|BUILD FAIL(?:ED|URE)|test result: FAILED"),
    (" failed", r"(?:task|Command|build) failed"),
    (" issue", r"\b[1-9]\d* issues?:"),
    ("error", r"\b[1-9]\d* errors?\b|\berror(?: TS\d+|\[E\d+\])|^error: (?:script|could not compile)|^npm error"),
    ("Failed", r"Failed: +[1-9]|\.{5}Failed$"),
    ("offense", r"\b[1-9]\d* offenses? detected(?!.*corrected)"),
    ("ould be reformatted", r"^[1-9]"),
    ("not ok ", r"^not ok \d"),
    ("make", r"^make(?:\[\d\])?: \*\*\*"),
    ("panic: ", r"^panic: "),
    ("not found", r"command not found"),
    (": ", rf"{_TAG}(?:vet: )?[\w./\\@+-]+\.\w+:\d+:\d+: (?!warning|note)"),
)
_SUCCESS_SIGNS = (
    ("ok", rf"{_TAG}ok\s|test result: ok"),
    ("PASS", r"^(?:\[[\w:-]+\])?\s*(?:--- )?PASS\b"),
    ("All checks passed", ""),
    ("0 ", r"\b0 (?:issues|errors|failures)\b|Failed: +0"),
    ("BUILD SUCCESS", ""),
    ("Build succeeded", ""),
    ("Finished `", r"^\s*Finished `\w+` profile"),
    ("no ", r"no (?:issues found|offenses detected)|found no issues"),
    ("OK", r"^OK\b"),
    ("No fixes", r"Checked \d+ files?"),
)
_CAUSES = (
    ("FAIL", r"^(?:FAILED|--- FAIL:) .*"),
    ("E   ", r"(?<=^E   )\S.*"),
    ("rror", r"\b(?:[A-Z]\w{0,40}Error|Error|error(?:\[\w+\])?)(?: \[\w+\])?: .*"),
    ("npm error", r"^npm error (?!code ).{10,}"),
)


class ResultCounts(NamedTuple):
    """Runners count differently, so these compare only with the counts of the same command."""

    passed: int | None
    """None if the output holds no known summary. Where a runner gives only a total, this is that total."""
    failed: int


def plain(output: str) -> str:
    """Return the output without colours and carriage returns."""
    return strip_colours(output).replace("\r", "")


def count_results(output: str) -> ResultCounts:
    # Cargo's last section runs the examples in comments, which a correct change need not have.
    text = plain(output).partition("   Doc-tests ")[0]
    passed = _counts(text, _PASS_COUNTS) + _counts(text, _TOTAL_COUNTS)
    failed = _counts(text, _FAIL_COUNTS)
    if not passed and not failed:
        return ResultCounts(None, 0)
    return ResultCounts(sum(passed) - sum(_counts(text, _SKIPPED_IN_TOTAL)), sum(failed))


def verdict(output: str) -> Literal["ok", "failed", "unknown"]:
    """Return what a check's plain output says of it, for when its exit code is lost."""
    if any(_counts(output, _FAIL_COUNTS)) or any(signs_in(output, _FAILURE_SIGNS)):
        return "failed"
    if any(_counts(output, _PASS_COUNTS)) or any(signs_in(output, _SUCCESS_SIGNS)):
        return "ok"
    return "unknown"


def headline(output: str) -> str:
    """Return the line that says most about a failure, without credentials."""
    text = plain(output)
    cause = next(signs_in(text, _CAUSES), None)
    line = cause[0] if cause else last_line(text)
    return shorten(redact(line), 200) or "no output"


def signs_in(output: str, signs: Iterable[Sign]) -> Iterator[re.Match[str]]:
    """Yield the matches of each sign in turn. A pattern with a line break also sees the line before its clue."""
    for clue, pattern in signs:
        if clue not in output:
            continue
        lines = _lines_with(output, clue, with_previous=r"\n" in pattern)
        for line in islice(lines, _MAX_LINES):
            if found := _compiled(pattern).search(line):
                yield found


def _counts(output: str, signs: Iterable[Sign]) -> list[int]:
    return [int(found[1]) if found.lastindex else 1 for found in signs_in(output, signs)]


def _lines_with(output: str, clue: str, *, with_previous: bool) -> Iterator[str]:
    position = output.find(clue)
    while position >= 0:
        start = output.rfind("\n", 0, position) + 1
        if with_previous:
            start = output.rfind("\n", 0, max(0, start - 1)) + 1
        end = output.find("\n", position)
        if end < 0:
            end = len(output)
        yield _without_middle(_TASK_PREFIX.sub("", output[start:end].rstrip()))
        position = output.find(clue, end + 1)


def _without_middle(line: str) -> str:
    """Shorten a long line, whose ends name the file and the rule. No word is cut, since half a secret is not found."""
    if len(line) <= _MAX_LINE:
        return line
    return f"{line[:300].rpartition(' ')[0]} … {line[-200:].partition(' ')[2]}"
