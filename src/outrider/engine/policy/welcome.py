"""Whether a document that sets no duty is a welcome. A ban must never pass for one, so no weight can grant this.

It takes a plain permission, and nothing that casts doubt on it. No list of words could hold all the ways of saying no,
so each sentence that names AI has to say yes, and no other sentence that might be about AI may say no.
"""

import re
from collections.abc import Iterator
from itertools import chain, zip_longest

from outrider.engine.policy import frames
from outrider.engine.policy.markup import Passage
from outrider.engine.policy.phrasing import parse
from outrider.engine.policy.reading import ReadSentence
from outrider.engine.policy.sentences import Sentence
from outrider.engine.policy.tags import has, rewrite, tag

__all__ = ["doubts", "is_plain_permission"]

_MOST_SENTENCES = 5_000
"""A longer document is not searched to its end, and so is in doubt."""

# A permission that is reported, supposed, past or grudging is not plainly the project's own.
_HEDGE = re.compile(
    r"\b(?:heard|rumou?r\w*|myth|assum\w+|suppos\w+|imagin\w+|pretend\w*|claim(?:s|ed)?|(?:might|may) think|wish"
    r"|(?:was|were) (?:once )?(?:welcome|allowed|accepted|fine|permitted)|reluctant\w*|grudging\w*|elsewhere|only"
    r"|far from|some ?day|one day|(?:but|however|although)\b(?!.*(?:optional|have to|need to|required)))\b",
    re.IGNORECASE,
)
_TAKES_IT_BACK = re.compile(
    r"\b(?:kidding|joking|a joke|april fools?|sarcas\w+|you wish|as if|yeah,? right|think again|dream on|a lie|untrue"
    r"|(?:heard|thought|you are|you'd be) (?:wrong|mistaken)|not (?:true|any ?more|any longer))\b|^nowhere\b",
    re.IGNORECASE,
)
_OTHERS_RULE = "OTHERS (?! .* WE NOT $) .*"
_SETS_A_DUTY = "[MUST ONLY KEEP] .* HUMAN | HUMAN .* [MUST ONLY] | MADE .* MUST"
_NAMES_A_WRITER = "AI | MACHINE .* [MADE MAKE WORK] | WORK .* MACHINE | HUMAN [MADE MAKE] | ^ MADE [THING]"
_SIDE_USE = "[STUDY MEDIA ONLY] | AI MADE? [TEXT ISSUE] | [TO IN] [TEXT ISSUE STAFF]"


def is_plain_permission(read: ReadSentence) -> bool:
    if _HEDGE.search(read.sentence.text) or read.sentence.text.endswith("?"):
        return False
    return "permission" in read.claims or (has("ACCEPT", read.tags) and not has(_SIDE_USE, read.tags))


def doubts(passages: list[Passage], relevant: list[ReadSentence]) -> Iterator[Sentence]:
    """The sentences that keep a document from being a welcome."""
    for read in relevant:
        may_set_condition = read.hints and not has("OPTIONAL", read.tags)
        if may_set_condition or _says_no_to_it(read.tags):
            yield read.sentence
    sentences = chain.from_iterable(passage.sentences for passage in passages)
    for index, sentence in enumerate(sentences):
        if index == _MOST_SENTENCES or _may_refuse_writer(sentence):
            yield sentence
    yield from _doubts_near_ai(passages, relevant)


def _doubts_near_ai(passages: list[Passage], relevant: list[ReadSentence]) -> Iterator[Sentence]:
    """In a section that speaks of AI work, a sentence can refuse it without a word of refusal, or without naming it."""
    sections = {read.passage.headings for read in relevant}
    permissions = {read.sentence for read in relevant if is_plain_permission(read)}
    sentences = list(_prose_of(sections, passages))
    for sentence, following in zip_longest(sentences, sentences[1:]):
        if sentence in permissions:
            continue
        if _takes_back(sentence) or not _is_understood(sentence, is_answered=following in permissions):
            yield sentence


def _prose_of(sections: set[tuple[Passage, ...]], passages: list[Passage]) -> Iterator[Sentence]:
    for passage in passages:
        if passage.headings in sections and not passage.level:
            yield from passage.sentences


def _is_understood(sentence: Sentence, *, is_answered: bool) -> bool:
    """Whether a sentence is known to say nothing against AI. `is_answered` says that a permission follows it."""
    if not has(_NAMES_A_WRITER, tag(sentence.text)):
        return True
    if sentence.text.endswith(("?", ":")):
        return is_answered
    return frames.BESIDE_A_WELCOME.fits(parse(sentence.text)) and not _HEDGE.search(sentence.text)


def _may_refuse_writer(sentence: Sentence) -> bool:
    tags = parse(sentence.text)
    return frames.MAY_BE_ON_WRITER.fits(tags) and (_says_no(tags) or has(_SETS_A_DUTY, tags))


def _takes_back(sentence: Sentence) -> bool:
    """Whether a sentence such as "Just kidding" or "Not here" refuses what was spoken of, without naming it."""
    return _TAKES_IT_BACK.search(sentence.text) is not None or frames.BARE_NO.fits(parse(sentence.text))


def _says_no_to_it(tags: str) -> bool:
    return _says_no(tags) and not frames.OWN_OBJECT.fits(tags)


def _says_no(tags: str) -> bool:
    """Whether a sentence has a negative word that no frame explains."""
    tags = rewrite(_OTHERS_RULE, "", tags)
    for harmless in frames.HARMLESS_NEGATIVE.patterns.values():
        tags = rewrite(harmless, "", tags)
    return frames.NEGATIVE.fits(tags) or has("SHUT", tags)
