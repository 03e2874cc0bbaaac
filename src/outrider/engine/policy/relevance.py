"""Which sentences have a say. The others are dropped before anything is weighed, so neutral text moves no stance."""

import re
from collections.abc import Iterator
from itertools import groupby

from outrider.engine.policy import frames
from outrider.engine.policy.claims import BANS, reach_of_refusal
from outrider.engine.policy.markup import Passage
from outrider.engine.policy.reading import ReadSentence
from outrider.engine.policy.tags import has, has_cue, rewrite

__all__ = ["names_ai", "relevant_sentences", "supporting_sentences"]

_NAME_OF_THE_RULE = (
    "(?<! NO) AI [AI AND USE WORK MADE TOOL]* POLICY (?! COLON) | POLICY [IN TO WORD] USE? AI USE? (?! MADE | .* COLON)"
)
_WRITER = "[AI AGENT MACHINE UNATTENDED COAUTHOR] | HUMAN [MADE ONLY] | [BY ONLY] HUMAN | [MAKE MADE] .{0,3} HUMAN"
_DUTY = """
    [DISCLOSE UNDERSTAND UNREVIEWED OWN OWN_WORDS HUMAN APPROVAL FIRST_ISSUE WHOLLY]
    | TELL .* [SUCH USE MADE] | TELL .? TOOL | [SUCH USE MADE] .* TELL | TELL [^WORD]* $
    | ^ [^STAFF WE]* REVIEW YOU? (?: [SUCH THING] | $) | [SUCH THING] [^STAFF WE]* REVIEW [^WORD]* $
"""
_GENERAL_HEADING = re.compile(
    r"(?i)polic|rule|decision|summary|tl.?dr|short|stance|position|verdict|answer|contribut|pull request|patch|code\b"
)
_PRONOUN = re.compile(
    r"(?i)\b(?:it|its|they|them|their|those|such|neither|this|these|that way|that's|that is|doing so|no longer"
    r"|the (?:last|latter|former|resulting))\b"
    r"(?! (?:\w+ )?(?:document|policy|guide|guidelines|rules?|file|page|section|project|repo|repository|far)\b)"
)
_SAYS_NO = "[REFUSE NOT NO DO_NOT NOT_TO SHUT AWAY]"


def relevant_sentences(sentences: list[ReadSentence], *, defers: bool) -> list[ReadSentence]:
    """The sentences that say something about AI work. `defers` says that the document points to a rule elsewhere."""
    relevant: list[ReadSentence] = []
    for _, group in groupby(sentences, _extent):
        kept = list(_about_ai(list(group)))
        relevant += kept if defers else _with_bare_refusals(kept)
    return relevant


def supporting_sentences(sentences: list[ReadSentence], relevant: list[ReadSentence]) -> list[ReadSentence]:
    """The other sentences of a passage on AI work that have a word of duty. They can set a condition, and no more."""
    taken = {read.sentence for read in relevant}
    supporting = []
    for read in sentences:
        is_placed = read.placement.about_ai or read.placement.near_ai
        has_duty = read.hints or (is_placed and has(_DUTY, read.tags))
        if has_duty and read.sentence not in taken and not frames.PENALTY.fits(read.tags):
            supporting.append(read)
    return supporting


def names_ai(sentence: ReadSentence) -> bool:
    """Whether the sentence itself speaks of who does the writing. To name "this AI policy" is not enough."""
    return has(_WRITER, rewrite(_NAME_OF_THE_RULE, "POLICY", sentence.tags))


def _extent(sentence: ReadSentence) -> Passage | tuple[Passage, ...]:
    """How far a pronoun can reach: through a section on AI, or else through one passage."""
    return sentence.passage.headings if sentence.placement.about_ai else sentence.passage


def _about_ai(sentences: list[ReadSentence]) -> Iterator[ReadSentence]:
    has_subject = _is_headed_by_ai(sentences[0]) or sentences[0].placement.near_ai
    previous: ReadSentence | None = None
    for sentence in sentences:
        has_subject |= names_ai(sentence)
        follows_on = previous is not None and previous.passage is sentence.passage
        if sentence.claims or _is_on_ai(sentence, has_subject=has_subject, follows_on=follows_on):
            previous = sentence
            yield sentence


def _is_headed_by_ai(sentence: ReadSentence) -> bool:
    """In an AI policy, a heading such as "Bounties" changes the subject, and one such as "Our decision" does not."""
    headings = sentence.passage.headings
    if not sentence.placement.about_ai or not headings or has_cue(headings[-1].source):
        return sentence.placement.about_ai
    return _GENERAL_HEADING.search(headings[-1].source) is not None


def _is_on_ai(sentence: ReadSentence, *, has_subject: bool, follows_on: bool) -> bool:
    """`has_subject` says that AI was named earlier, and `follows_on` that this was in the same passage."""
    tags = sentence.tags
    if frames.PENALTY.fits(tags) or frames.ON_SOMETHING_ELSE.fits(tags):
        return False
    if names_ai(sentence) or (follows_on and _PRONOUN.search(sentence.sentence.text)):
        return True
    if sentence.placement.to_agents:  # An order to an agent is about AI without saying so.
        return _refuses_work(tags)
    # A refusal of something that it does not name, as in "They will be closed".
    return has_subject and has(_SAYS_NO, tags) and not frames.OWN_OBJECT.fits(tags)


def _refuses_work(tags: str) -> bool:
    is_refusal = has(_SAYS_NO, tags) and has("[HERE WORK CODE SEND MAKE]", tags)
    return is_refusal and not has("UNLESS | BEFORE", tags)  # Those are steps of a task.


def _with_bare_refusals(sentences: list[ReadSentence]) -> list[ReadSentence]:
    """A bare refusal is taken to be of AI work if its passage speaks of that, and narrows or claims nothing else."""
    if not sentences or not _has_only_ai_to_refuse(sentences):
        return sentences
    completed = []
    for sentence in sentences:
        is_bare = not sentence.passage.level and frames.BARE_REFUSAL.fits(sentence.tags)
        if is_bare and not has("OTHERS", sentence.tags) and reach_of_refusal(sentence.tags) & BANS:
            sentence = sentence._replace(claims=sentence.claims | {"loose-ban"})
        completed.append(sentence)
    return completed


def _has_only_ai_to_refuse(sentences: list[ReadSentence]) -> bool:
    placement = sentences[0].placement
    all_tags = "".join(sentence.tags for sentence in sentences)
    if not (placement.to_contributors and (placement.about_ai or frames.AI_IN_PASSAGE.fits(all_tags))):
        return False
    for sentence in sentences:
        is_narrowed = has("[NARROWER TRAINING TOPIC PRODUCT TEXT MEDIA FIRST_ISSUE]", sentence.tags)
        if (is_narrowed or sentence.claims - {"side-permission"}) and not has("OTHERS", sentence.tags):
            return False
    return True
