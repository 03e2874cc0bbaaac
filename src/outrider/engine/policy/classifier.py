"""From documents to a verdict."""

import re
from collections.abc import Mapping

from outrider.engine.policy.verdict import Condition, Evidence, PolicyVerdict, strictest
from outrider.engine.text import squeeze, word_pattern

__all__ = ["classify_texts"]

_AI = word_pattern("ai", "llms?", "copilot", "chatgpt", "language models?")
_WORK = word_pattern("code", "contributions?", "pull requests?", "prs?", "patch(?:es)?")
_REFUSAL = word_pattern("^no", "not (?:be )?(?:accept|allow|permitt)(?:ed)?", "forbidden", "prohibited", "be closed")
_QUALIFIER = word_pattern("fully", "entirely", "unreviewed", "unless", "without", "quality", "train")
_DUTIES: dict[Condition, re.Pattern[str]] = {
    "disclosure": word_pattern(r"disclos\w+", "declared?"),
    "human-review": word_pattern("understand", "reviewed"),
    "no-good-first-issues": word_pattern("good.first.issues?"),
    "no-ai-coauthor": word_pattern(r"co-author\w*"),
}


def classify_texts(documents: Mapping[str, str | None]) -> PolicyVerdict:
    """The verdict on these texts, each under its path. None stands for a file that is absent."""
    return strictest(
        _classify(Evidence(path, number, squeeze(line)))
        for path, text in documents.items()
        for number, line in enumerate((text or "").splitlines(), 1)
        if _AI.search(line)
    )


def _classify(quote: Evidence) -> PolicyVerdict:
    if duties := tuple(duty for duty, words in _DUTIES.items() if words.search(quote.text)):
        return PolicyVerdict("conditional", conditions=duties, evidence=(quote,))
    if _WORK.search(quote.text) and _REFUSAL.search(quote.text):
        return PolicyVerdict("conditional" if _QUALIFIER.search(quote.text) else "banned", evidence=(quote,))
    return PolicyVerdict()
