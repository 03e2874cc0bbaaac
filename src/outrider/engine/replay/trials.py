"""What one run of the tests proves. An exit code alone proves little: the code under test can choose it."""

import re

from outrider.engine.records import Record
from outrider.engine.redaction import redact
from outrider.engine.text import counted, shorten, strip_colours

__all__ = ["CANNOT_START", "Trial", "headline", "read_trial"]

# The summaries of pytest, unittest, Jest, Vitest, Mocha, AVA, node:test, TAP, Go, Cargo, RSpec, Minitest, Maven and
# PHPUnit. A match counts as its number, or else as one. Totals are compared only with those of the same command.
_PASSED = re.compile(
    r"(?<![\w.])(\d{1,9}) (?:(?:tests? )?pass(?:ed|ing)\b|examples?, |runs, )"
    r"|^(?:[#ℹ] pass {1,4}|Ran |OK \(|(?:\[\w+\] )?Tests run: )(\d{1,9})\b|^ok {2}\t|^--- PASS: ",
    re.MULTILINE,
)
_FAILED = re.compile(
    r"(?<![\w.])(\d{1,9}) (?:(?:tests? )?fail(?:ed|ing|ures?)\b|errors? in )"
    r"|(?:^[#ℹ] fail {1,4}|\b(?:failures|errors)=|\bFailures: )(\d{1,9})\b|^FAIL\t",
    re.MULTILINE,
)
_SKIPPED_BUT_COUNTED = re.compile(r"^OK \(skipped=(\d{1,9})", re.MULTILINE)
_CAUSES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^(?:FAILED|--- FAIL:) .*",
        r"(?<=^E   )\S.*",
        r"\b(?:[A-Z]\w{0,40}Error|Error|error(?:\[\w+\])?)(?: \[\w+\])?: .*",
    )
]
CANNOT_START = (126, 127)


class Trial(Record, frozen=True):
    exit_code: int | None
    """None after a time-out."""
    passed: int | None
    """None if the output holds no summary that is recognised."""
    failed: int

    @property
    def succeeded(self) -> bool:
        return self.exit_code == 0

    @property
    def started(self) -> bool:
        return self.exit_code not in CANNOT_START

    def shortfall(self, reference: "Trial") -> str | None:
        """Why this run is not as good as the one on the real change, or None if it is."""
        if self.exit_code is None:
            return "the tests timed out"
        if not self.succeeded:
            return f"the tests failed (exit {self.exit_code})"
        if self.failed > reference.failed:
            return "the tests exited with 0 but reported failures"
        if (self.passed or 0) < (reference.passed or 0):
            passes = counted(self.passed or 0, "pass", "passes")
            return f"the tests exited with 0 after {passes}, where the real change has {reference.passed:,}"
        return None


def headline(output: str) -> str:
    """The line that says most about a failure."""
    found = next(filter(None, (pattern.search(output) for pattern in _CAUSES)), None)
    return shorten(redact(found[0] if found else output.strip().rpartition("\n")[2]), 200) or "no output"


def read_trial(exit_code: int | None, output: str) -> Trial:
    # Cargo's last section runs the examples in comments, which a correct change need not have.
    text = strip_colours(output).partition("   Doc-tests ")[0]
    passed, failed, skipped = (_counts(pattern, text) for pattern in (_PASSED, _FAILED, _SKIPPED_BUT_COUNTED))
    return Trial(exit_code, sum(passed) - sum(skipped) if passed or failed else None, sum(failed))


def _counts(pattern: re.Pattern[str], text: str) -> list[int]:
    return [int(match[match.lastindex]) if match.lastindex else 1 for match in pattern.finditer(text)]
