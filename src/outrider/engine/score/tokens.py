"""A rough stand-in for Gittensor's syntax-tree tokens: changed lines."""

from collections.abc import Sequence

from outrider.engine.check.gate.paths import classify_path
from outrider.engine.check.gate.slop import ChangedFile
from outrider.engine.records import Record

__all__ = ["TokenScores", "local_token_scores"]

_TEST_WEIGHT = 0.05


class TokenScores(Record, frozen=True):
    source_token_score: int
    test_token_score: int
    non_code_token_score: int
    total_token_score: float
    source_lines: float


def local_token_scores(changed_files: Sequence[ChangedFile]) -> TokenScores:
    """Count the changed lines of code, of tests and of the rest. Binary files are skipped."""
    files = [(file.lines, classify_path(file.path)) for file in changed_files if not file.binary]
    source = sum(lines for lines, kind in files if kind.is_code)
    test = sum(lines for lines, kind in files if kind.is_test)
    rest = sum(lines for lines, _ in files) - source - test
    total = source + _TEST_WEIGHT * test + rest
    return TokenScores(source, test, rest, total, max(1, source or total))
