"""What a patch says that it does."""

from outrider.engine.check.patterns import Regex

__all__ = ["claims_a_fix"]

# `fix(parser)!: ...`, `[api] ...`, `core: ...` or `ABC-12 ...` may stand before the verb.
_LABEL = Regex(r"^(?:\W*(?:\[[^\]]{1,40}\]|[A-Z]+-\d+:?|[\w/.-]{1,40}(?:\([^)]{0,40}\))?!?:) *){0,3}")
_FIX_LABEL = Regex(r"(?<![\w(/-])(?:fix(?:e[sd])?|bug(?:fix)?|hotfix)[(!:\]]", ignore_case=True)
_OTHER_LABEL = Regex(
    r"\b(?:docs?|tests?|testing|ci|chore|style|build|deps|refactor|perf|feat|readme|examples?|bench\w*|misc|maint|tst)\b",
    ignore_case=True,
)
_FIX_VERB = Regex(
    r"^\W*(?:(?:bug|hot)?fix(?:e[sd]|ing)?|resolve[sd]? (?:#|issue|bug|crash)|repair(?:s|ed)?|correct(?:s|ed|ly)?"
    r"|prevent(?:s|ed)?|(?:avoid|stop|do not|don't)(?: \w+){0,3} (?:crash|panic|hang|fail|rais|throw|leak)\w*)\b",
    ignore_case=True,
)
# A fix of these leaves the product's behaviour as it was.
_NOT_BEHAVIOUR = Regex(
    r"\b(?:typos?|spelling|misspell\w*|grammar|grammatical|wording|punctuation|readme|changelog|licen[cs]e|copyright)\b",
    r"\b(?:\w*docs?|documentation|docstrings?|comments?|(?:broken|dead) (?:links?|urls?)|badges?|examples?)\b",
    r"\b(?:(?:unit)?tests?|testing|specs?|assertions?|expectations?|flak\w+|ci|workflows?|coverage|benchmarks?)\b",
    r"\b(?:\w+_test\w*|test_\w+|testsuite|minitest|pytest|rspec|jest|fuzz\w*)\b",
    r"\b(?:skip condition|tutorial|website|man ?page)\b",
    r"\b(?:\w*lint\w*|clippy|mypy|pyright|rubocop|ruff|flake8|spotless|prettier|eslint)\b",
    r"\b(?:warnings?|formatting|whitespace|indentation|style)\b|^\W*(?:\w+ )?(?:format|fmt)\W*$",
    r"\b(?:typing|type (?:hints?|annotations?|errors?)|(?:the )build)\b",
    ignore_case=True,
)
# In "Fix a crash when a comment is empty", the comment is not what is fixed.
_CIRCUMSTANCE = Regex(r" (?:when|while|if|after|before|with|without|on|caused by|so that) .*", ignore_case=True)
_PRODUCT_FAULT = Regex(
    r"\b(?:crash\w*|panics?|hangs?|segfault|overflow|pars(?:e|er|ing)|handling|(?-i:[A-Z]\w+(?:Error|Exception)))\b",
    ignore_case=True,
)
_TEST_WORD = Regex(r"\b(?:tests?|specs?|docs?|typos?)\b", ignore_case=True)
_CLOSES = Regex(r"\bfix(?:e[sd])?:? +(?:[\w./-]*#\d|https?://|(?:issue|bug) #?\d)", ignore_case=True)
_OTHER_WORK = Regex(
    r"^\W*(?:add|allow|support|implement|introduce|document|clarify|explain|mention|refactor|rename|move|remove|drop"
    r"|deprecate|bump|upgrade|update|speed|optimi[sz]e|revert|release|improve)",
    ignore_case=True,
)


def claims_a_fix(title: str, description: str = "") -> bool:
    """Return whether a patch says that it fixes the product's behaviour, and not a test, a document or a typo.

    `title` may be the subjects of several commits, one a line.
    """
    subjects = [line for line in title.splitlines() if line.strip()]
    if any(map(_is_fix, subjects)):
        return True
    if not subjects:
        return _is_fix(description.strip().partition("\n")[0][:300])
    # "Fixes #12" also closes requests for features and documents, so the title must not say otherwise.
    return bool(_CLOSES.search(description)) and not any(map(_is_other_work, subjects))


def _is_fix(subject: str) -> bool:
    label, summary = _split_label(subject)
    if _OTHER_LABEL.search(label) or _spares_behaviour(summary):
        return False
    return bool(_FIX_LABEL.search(label) or _FIX_VERB.search(summary))


def _is_other_work(subject: str) -> bool:
    label, summary = _split_label(subject)
    return bool(_OTHER_LABEL.search(label) or _OTHER_WORK.search(summary)) or _spares_behaviour(summary)


def _split_label(subject: str) -> tuple[str, str]:
    label = _LABEL.capture(subject)
    return label, subject[len(label) :]


def _spares_behaviour(summary: str) -> bool:
    what = _CIRCUMSTANCE.compiled.sub("", summary).partition(" and ")[0]
    if _PRODUCT_FAULT.search(what):
        return bool(_TEST_WORD.search(what))
    return bool(_NOT_BEHAVIOUR.search(what))
