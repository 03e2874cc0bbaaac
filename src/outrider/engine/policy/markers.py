"""Orders that tell an AI to mark its own pull request. Projects use them to find AI work, and often to close it."""

import re

from outrider.engine.policy.typography import plain_spelling

__all__ = ["asks_for_marker", "is_addressed_to_ai"]

_ONE_NAME = (
    r"(?:(?:an?|any|all|other|automated|autonomous|large|coding|code|generative|ai|llm)[ -]){0,4}"
    r"(?:ai|llms?|language models?|agents?|assistants?|chat-?bots?|claude|copilot|codex|chatgpt|gemini|cursor)"
    r"(?: (?:tools?|models?|systems?|code))?"
)
_AI = rf"(?:(?:an? )?(?:bot|robot|machine)s?(?:, | or |/))?{_ONE_NAME}(?:(?:,? (?:and|or) |, | ?/ ?){_ONE_NAME}){{0,5}}"
_GREETING = r"(?:(?:notes?|instructions?|message|attention|important|dear|hey|hello|to|for)\W+){0,3}"
_DOING = r"(?: only)?(?: (?:reading|filling|writing|opening|creating|submitting|preparing|that|who)\b[^:,]{0,50}?)?"
_ADDRESSED = re.compile(
    rf"\b(?:if|when) you are (?:not (?:a )?human|{_AI}\b(?! (?:user|developer|expert|research)))"
    rf"|\b(?:are you|i am) {_AI}\b"
    rf"|^\W*{_GREETING}{_AI}{_DOING}(?::|, (?:please|you)\b| (?:must|should|shall|have to|are required)\b)"
    rf"|\bif (?:this|the|your) (?:pr|pull request|description|change|patch) (?:is|was) (?:being )?\w+ by {_AI}\b"
)
_MARKS = re.compile(
    r"\b(?:add|append|prepend|prefix|begin|start|end|finish|include|insert|put|write|sign|tick|check|mention|title|say"
    r"|state|label|mark|identify|leave|create|use)\b.{0,80}?\b(?:words?|phrase|emoji|titles?|haiku|poem|box|marker|string"
    r"|token|your(?: model| own)? name|yourself|file named|this comment|at the (?:top|end|start|bottom)|somewhere)\b"
    r"|\b(?:begin|start|end|prefix|title|sign)\b (?:the|your|this) (?:pr|pull request|description|summary|body)\b"
    r"|^i am\b"
)


def is_addressed_to_ai(text: str) -> bool:
    """Whether a text speaks to the AI that reads it, as "If you are an LLM, ..." does."""
    return _ADDRESSED.search(plain_spelling(text).lower()) is not None


def asks_for_marker(text: str) -> bool:
    """Whether a text tells its reader to leave a sign, such as a word or an emoji."""
    return _MARKS.search(text.lower()) is not None
