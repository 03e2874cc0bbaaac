"""An exception that follows a ban. If an outsider can meet it, the ban is a limit."""

import re
from collections.abc import Iterator

from outrider.engine.policy.markup import Passage
from outrider.engine.policy.sentences import Sentence
from outrider.engine.policy.tags import has_cue
from outrider.engine.policy.typography import plain_spelling

__all__ = ["CLOSED_EXCEPTIONS", "EXCEPTION_WORDINGS", "find_exemption"]

_THE_RULE = r"(?:th(?:is|at|ese|e) (?:\w+ )?(?:rules?|policy|ban|restrictions?|prohibition|above)|this|that|it|these)"
_IS_ALLOWED = r"(?:is|are) (?:allowed|fine|ok|okay|permitted|accepted|acceptable|free|welcome)"
# Each pattern stands under an example, which a test holds it to.
EXCEPTION_WORDINGS = {
    "this does not apply to small fixes": rf"\b{_THE_RULE} (?:does|do|will|shall) not (?:apply|hold|cover|bind|affect)",
    "this rule no longer applies": rf"\b{_THE_RULE} (?:no longer applies|stops applying|goes away)",
    "this only applies to your first patch": rf"\b{_THE_RULE} only (?:applies|holds) \w+ (?:first|new|your first)",
    "the ban is waived": rf"\b{_THE_RULE} (?:is|are|gets|will be|can be) (?:waived|lifted|relaxed|dropped|suspended)",
    "we lift this for regulars": rf"\bwe (?:waive|lift|relax|drop) {_THE_RULE}\b",
    "we make an exception": r"\b(?:make|makes|grant|is|are|with) (?:an?|one|two|a few|some) exceptions?\b",
    "the exception is a typo": rf"\bexceptions?(?: to {_THE_RULE})?(?::| (?:is|are|applies|apply|exists?)\b)",
    "regulars are exempt": r"\b(?:is|are) (?:\w+ )?(?:exempt(?:ed)?|excepted|the exception)\b",
    "you can ignore this": rf"\b(?:may|can|free to) (?:ignore|disregard|skip) {_THE_RULE}\b",
    "unless we asked for it": r"^(?:that is,? )?(?:unless|except)\b",
    "however, you may use one if you say so": r"^(?:however|but|that said|still|even so),? "
    r".*\b(?:may|can|allowed|permitted|accept(?:ed)?|fine|welcome|ok)\b.*\b(?:if|once|when|provided|as long as)\b",
    "but if we agree, you may": r"^(?:however|but|that said),? (?:if|once|when)\b"
    rf".*\b(?:you|it|they|agents?) (?:may|can|{_IS_ALLOWED})\b",
    "it is fine when you say so": rf"\b(?:it|that|this|they) {_IS_ALLOWED}\b.{{0,12}}\b(?:if|when|once|provided)\b",
    "if we agree, that is fine": rf"^(?:if|once|when)\b.*, (?:then )?(?:it|that|this) {_IS_ALLOWED}\b",
    "once it is approved, go ahead": r"^(?:if|once|after|when)\b.*\b(?:merged|approv|accepted|assigned|vouch|invit)"
    r".*\b(?:(?:may|can|free to) (?:use (?:one|them|it|an? (?:agent|llm|ai)|ai)|do so)|go ahead)\b",
    "if we invited one, you may.": r"^(?:if|once|when)\b.*, (?:then )?you (?:may|can)\.?$",
}
_STAFF = r"(?:the |our |project |core )*(?:maintainers?|team|staff|owners?|committers|members|me)\b"
# What no outsider's patch can meet.
CLOSED_EXCEPTIONS = {
    "no exceptions": r"\b(?:no(?:body|ne|r)?|without|not (?:make|grant|an|be)|never)\b.{0,25}\bex(?:ce|em)pt",
    "for research": r"\b(?:research|learn|translat|locali[sz]|brainstorm|explor|debug|spell|grammar|proof-?read|english"
    r"|stud(?:y|ies)|analy[sz]|search|accessib|assistive|disabilit|privat|personal|fork|other uses|questions|reading"
    r"|explain|understand(?:ing)? the|not (?:be |to be )?included)",
    "for formatters": r"\b(?:dependabot|renovate|lint|formatter|deterministic|traditional|non-(?:ai|gen)|autocomplet"
    r"|completion|intellisense|compiler|refactoring tools|ides?\b|code generators|by hand|humans?\b)",
    "for vendored code": r"\b(?:dependenc|vendor|third.party|upstream|existing (?:code|content)|already in)",
    "for bug reports": r"\b(?:security|vulnerab|bug reports?|artwork|images|documentation)",
    "case by case": r"\b(?:case.by.case|discretion|considered|evaluated|requests? for)",
    "for the core team": rf"(?:\b(?:to|for|is|are)|:) {_STAFF}(?! (?:approv|agree|accept|ask|invit))",
    "maintainers are exempt": rf"^(?:however,? |but )?{_STAFF}",
}
_STATES_A_RULE = re.compile(
    r"\b(?:must|needs?|should|required?|have to|has to|do not|never)\b"
    r"|^(?:please|every|all|always|add|run|sign|write|use|keep|open|make|follow|include|update|test|target|squash)\b"
)
_ITEMS_READ = 3
_EXCEPTIONS_HEADING = re.compile(r"\bexcept|\bexempt", re.IGNORECASE)


def find_exemption(passages: list[Passage], passage: Passage, ban: Sentence) -> Sentence | None:
    """The sentence that lets an outside contributor past `ban`, which stands in `passage`."""
    following = list(_following(passages, passage, ban))
    for index, (place, sentence) in enumerate(following):
        text = plain_spelling(sentence.text).lower()
        if not _fits(EXCEPTION_WORDINGS, text):
            if _STATES_A_RULE.search(text) and not has_cue(text) and place is not passage:
                return None  # An exception that comes later is to this other rule.
            continue
        if text.endswith((":", "exception.", "exceptions.")):
            text += _announced(following[index + 1 : index + 1 + _ITEMS_READ])
        if not _fits(CLOSED_EXCEPTIONS, text):
            return sentence
    return None


def _announced(following: list[tuple[Passage, Sentence]]) -> str:
    """What "There is one exception." leads into: the next sentence, or the first items of a list."""
    words = ""
    for place, sentence in following:
        if words and not place.is_item:
            break
        words += " " + sentence.text.lower()
    return words


def _fits(patterns: dict[str, str], text: str) -> bool:
    return any(re.search(source, text) for source in patterns.values())


def _following(passages: list[Passage], passage: Passage, ban: Sentence) -> Iterator[tuple[Passage, Sentence]]:
    """The rest of the ban's section and a section of exceptions after it."""
    for sentence in passage.sentences[passage.sentences.index(ban) + 1 :]:
        yield passage, sentence
    for later in passages[passages.index(passage) + 1 :]:
        if later.level:
            if not _EXCEPTIONS_HEADING.search(later.source):
                return
        else:
            for sentence in later.sentences:
                yield later, sentence
