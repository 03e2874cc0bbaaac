"""Whether a comment says why, or only repeats that something is being ignored."""

from outrider.engine.check.patterns import Regex
from outrider.engine.tokens import terms

__all__ = ["gives_reason"]

_FILLER = frozenset(
    terms("""ignore ignored error errors err exception exceptions failure failures fail fails silently silent swallow
    suppress skip continue gracefully graceful handle handled anyway anything something nothing whatever went wrong goes
    happens occur keep going move carry proceed crash crashing break breaking avoid prevent now later todo fixme fix
    hack temporary temporarily safe safely fine ok okay empty catch pass passes make shut quiet lint linter type checker
    compiler ci build warning warnings complains complaining happy work works needed need try return default noop op
    intentionally intentional matter care worry really app program never let stop rest next one things disable silence
    mypy eslint clippy rubocop tsc typescript noqa pylint broad except nolint pragma cover line""")
)
_POSTPONES = Regex(r"\b(?:todo|fixme|for now|later|should(?:n't| not| never) happen)\b", ignore_case=True)
_EXPLAINS = Regex(
    r"best.effort|\boptional|non.?(?:fatal|critical)|fall(?:s|ing)?.?(?:back|through)|already|false positive",
    r"https?://|#\d+|\bexpected\b|not (?:available|supported|installed)|unavailable|unsupported",
    ignore_case=True,
)
_DIRECTIVE = Regex(r"\b(?:noqa|nosec|nolint|pylint|pragma|rubocop):? ?[\w=:/-]*(?:,[\w/-]+)*")
_LEAST_WORDS = 3


def gives_reason(comment: str, least_words: int = _LEAST_WORDS) -> bool:
    comment = _DIRECTIVE.compiled.sub("", comment)
    if _EXPLAINS.search(comment):
        return True
    return not _POSTPONES.search(comment) and len(set(terms(comment)) - _FILLER) >= least_words
