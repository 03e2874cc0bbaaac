"""Holding a patch to the conditions of a repository's AI policy, as far as they can be seen."""

from collections.abc import Sequence
from typing import Literal

from outrider.engine.check.patterns import Regex
from outrider.engine.policy.verdict import OBLIGATIONS, Condition
from outrider.engine.records import Record
from outrider.engine.redaction import redact_secrets
from outrider.engine.text import shorten

__all__ = ["ConditionCheck", "check_conditions"]

Status = Literal["met", "broken", "unknown"]

_TOOLS = r"claude(?: code)?|copilot|chatgpt|gpt-?\d\S{0,8}|codex|gemini|aider|opencode|windsurf|openhands|deepseek"
_AI = (
    r"(?:\b(?:(?-i:AI)|A\.I\.|llms?|genai|language model|artificial intelligence|coding (?:agent|assistant)"
    rf"|(?-i:Cursor|Devin)|{_TOOLS})(?!\w))"
)
_MADE = (
    r"(?:generated|written|wrote|drafted|authored|created|made|produced|prepared|developed|implemented|assisted"
    r"|assistance|help|helped|aid)"
)
_DISCLOSES = Regex(
    rf"\b{_MADE}\b.{{0,40}}\b(?:with|by|using|from|of|via)\b.{{0,30}}{_AI}",
    rf"\b(?:(?:I|we) (?:\w+ )?used|^\W*used|^\W*using)\b.{{0,30}}{_AI}",
    rf"{_AI}.{{0,40}}\b(?:(?:was|were|been) used|wrote|drafted|helped|generated (?:the|this|most|some|all))\b",
    rf"{_AI}[- ](?:assisted|assistance|generated|authored|written|disclosure\W+\w"
    r"|(?:usage|use|used|tools?(?: used)?)\W*: *\w)",
    r"^(?:ai-)?(?:assisted|generated)-(?:by|with): *\S",
    ignore_case=True,
)
_DENIES = Regex(
    rf"\b(?:no|not|without|never|\w+n't)\b(?: \w+){{0,4}} {_AI}",
    rf"{_AI}[^.]{{0,30}}(?::\W*(?:no|none|n/a)\b|\b(?:was|were)(?: not|n't) used)",
    r"^\W*\[ \]",
    ignore_case=True,
)
_AI_COAUTHOR = Regex(
    r"^co-authored-by:.*(?:noreply@anthropic|@openai\.com|cursoragent|@cursor\.|devin-ai|google-labs-jules|@ampcode"
    r"|\[bot\].*(?:\bai\b|agent))",
    r"^co-authored-by: *(?:github |openai |google )?"
    r"(?:claude(?: (?:code|opus|sonnet|haiku|\d)| *<.*anthropic| *$)|cursor\b|(?:ai|llm) (?:assistant|agent)|copilot"
    r"|chatgpt|gpt-|codex|gemini|aider|opencode|windsurf|openhands|deepseek)",
    ignore_case=True,
)
_HIDDEN = Regex(r"<!--[\s\S]*?(?:-->|\Z)")
_SENTENCE = Regex(r"(?:[^\n.;]|\.(?=\S)){1,300}")
_FOR_NEWCOMERS = Regex(r"good.first|first.timer", ignore_case=True)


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
    messages, description = list(map(redact_secrets, messages)), description and redact_secrets(description)
    lines = [line.strip()[:300] for text in (*messages, description or "") for line in text.splitlines()]
    coauthor = next(filter(_AI_COAUTHOR.search, lines), None)

    def judge(condition: Condition) -> tuple[Status, str]:
        match condition:
            case "disclosure" if said := _disclosure(description or "", *messages) or coauthor:
                return "met", f'It says "{shorten(said, 120)}".'
            case "disclosure" if description is not None:
                return "broken", "Neither the description nor a commit message says that AI was used."
            case "disclosure":
                return "unknown", "No description was given."
            case "no-ai-coauthor" if coauthor:
                return "broken", f'It has the trailer "{shorten(coauthor, 120)}".'
            case "no-ai-coauthor" if messages:
                return "met", "No commit names an AI tool as its co-author."
            case "no-good-first-issues" if label := next(filter(_FOR_NEWCOMERS.search, issue_labels), None):
                return "broken", f'It closes an issue labelled "{label}".'
        return "unknown", "The patch does not show this."

    return tuple(ConditionCheck(condition, *judge(condition), OBLIGATIONS[condition]) for condition in conditions)


def _disclosure(*texts: str) -> str | None:
    """The first sentence that owns up to AI. A template's comments and unticked boxes say nothing."""
    sentences = (found.strip() for text in texts for found in _SENTENCE.captures(_HIDDEN.compiled.sub("", text)))
    stated = (sentence for sentence in sentences if not sentence.startswith("#") and not sentence.endswith("?"))
    return next((sentence for sentence in stated if _DISCLOSES.search(sentence) and not _DENIES.search(sentence)), None)
