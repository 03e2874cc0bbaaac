"""Holding a patch to the conditions of a repository's AI policy, as far as they can be seen."""

from collections.abc import Sequence
from typing import Literal

from outrider.engine.check.disclosure import find_disclosure
from outrider.engine.check.patterns import Regex
from outrider.engine.policy.verdict import OBLIGATIONS, Condition
from outrider.engine.records import Record
from outrider.engine.redaction import redact_secrets
from outrider.engine.text import shorten

__all__ = ["ConditionCheck", "check_conditions"]

Status = Literal["met", "broken", "unknown"]

_UNKNOWN: tuple[Status, str] = ("unknown", "The patch does not show this.")
# The makers of these tools employ people, and people are called Claude and Gemini too.
_AI_COAUTHOR = Regex(
    r"^co-authored-by:.*(?:noreply@anthropic|(?:noreply|codex)@openai\.com|cursoragent|(?:agent|noreply)@cursor\."
    r"|devin-ai|google-labs-jules|\bamp@ampcode|\[bot\].*(?:\bai\b|agent))",
    r"^co-authored-by: *(?:github |openai |google )?"
    r"(?:claude(?: (?:code|opus|sonnet|haiku|\d)| *<.*anthropic| *$)|cursor\b|(?:ai|llm) (?:assistant|agent)|copilot"
    r"|gemini(?:[ -](?:cli|code|pro|flash|\d)| *<| *$)|chatgpt|gpt-|codex|aider|opencode|windsurf|openhands|deepseek)",
    ignore_case=True,
)


class ConditionCheck(Record, frozen=True):
    code: Condition
    status: Status
    detail: str
    """What was seen."""
    action: str
    """What the condition obliges."""


def check_conditions(
    conditions: Sequence[Condition], description: str | None, messages: Sequence[str], issue_labels: Sequence[str]
) -> tuple[ConditionCheck, ...]:
    """`description` is None if none was given. `issue_labels` are those of the issues that the patch closes."""
    if not conditions:
        return ()
    texts = [redact_secrets(text) for text in (description or "", *messages)]
    lines = [line.strip()[:300] for line in "\n".join(texts).splitlines()]
    coauthor = next(filter(_AI_COAUTHOR.search, lines), None)
    checks = []
    for condition in conditions:
        verdict = _UNKNOWN
        if condition == "disclosure":
            verdict = _judge_disclosure(texts, coauthor, has_description=description is not None)
        elif condition == "no-ai-coauthor":
            verdict = _judge_coauthor(coauthor, messages)
        elif condition == "no-good-first-issues":
            verdict = _judge_labels(issue_labels)
        checks.append(ConditionCheck(condition, *verdict, OBLIGATIONS[condition]))
    return tuple(checks)


def _judge_disclosure(texts: Sequence[str], coauthor: str | None, *, has_description: bool) -> tuple[Status, str]:
    statement = next(filter(None, map(find_disclosure, texts)), coauthor)
    if statement:
        return "met", f'It says "{shorten(statement, 120)}".'
    if has_description:
        return "broken", "Neither the description nor a commit message says that AI was used."
    return "unknown", "No description was given."


def _judge_coauthor(coauthor: str | None, messages: Sequence[str]) -> tuple[Status, str]:
    if coauthor:
        return "broken", f'It has the trailer "{shorten(coauthor, 120)}".'
    if messages:
        return "met", "No commit names an AI tool as its co-author."
    return _UNKNOWN


def _judge_labels(issue_labels: Sequence[str]) -> tuple[Status, str]:
    from outrider.engine.scout.vocabulary import meanings_of  # Few AI policies have this condition.

    if label := meanings_of(tuple(issue_labels)).get("beginner"):
        return "broken", f'It closes an issue labelled "{label}".'
    return _UNKNOWN
