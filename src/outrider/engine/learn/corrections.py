"""Corrections that no pattern can turn into a rule. A person, or their agent, can read them and word one."""

import re
from collections.abc import Container, Sequence
from datetime import datetime

from outrider.engine.learn.episodes.digests import fingerprint
from outrider.engine.learn.evidence import evidence_of
from outrider.engine.learn.meanings import meaning, word_list
from outrider.engine.learn.utterances import Utterance
from outrider.engine.learn.wording import excerpt, names_credential, typed_excerpt
from outrider.engine.records import Record
from outrider.engine.text import fold, squeeze

__all__ = ["Correction", "find_corrections"]

_COMPLAINT = re.compile(
    r"\bi (?:just |already )?(?:told|asked) (?:you|u)\b|\bi (?:did not|didn['’]?t) (?:say|ask)"
    r"|\byou (?:keep|forgot|always|never)\b"
    r"|\bwhy (?:did|do|are|would) (?:you|u)\b|\b(?:you|u) should(?:n['’]?t| not| have| never)"
    r"|\bstop \w+ing\b|\bhow many times"
    r"|\bnever (?:repeats?|happens?|do (?:this|that)) again|\bremember (?:this|that)\b"
)
_OBJECTION = re.compile(r"(?i)(?:no|nope|wrong|stop|that['’]?s (?:wrong|not))[,.! —–-]")
_MAX_LISTED = 50
_MIN_WORDS = 3
_MAX_TEXT = 600


class Correction(Record, frozen=True):
    id: str
    text: str
    """The person's words, redacted and cut to one line."""
    action: str
    """What the agent had just done."""
    said_before: str
    """The person's previous message, if this one only says to remember it."""
    session: str
    agent: str
    log: str
    time: datetime | None


def find_corrections(
    utterances: Sequence[Utterance], covered: Container[int], worded: Container[str]
) -> tuple[tuple[Correction, ...], int]:
    """Return the clearest and latest corrections, and the number of all.

    `covered` holds the `id` of each finding's steps, and `worded` the ids of the corrections that have a rule.
    """
    ranked = [(_strength(it), it) for it in utterances if id(it.step) not in covered]
    ranked.sort(key=lambda pair: (pair[0], pair[1].step.event.time), reverse=True)
    waiting: dict[str, Utterance] = {}
    for strength, utterance in ranked:
        if strength and not names_credential(utterance.step.typed):
            waiting.setdefault(_id_of(utterance), utterance)
    keys = [key for key in waiting if key not in worded]
    return tuple(_correction(key, waiting[key]) for key in keys[:_MAX_LISTED]), len(keys)


def _id_of(utterance: Utterance) -> str:
    return fingerprint(("correction", fold(squeeze(utterance.step.typed)), _said_before(utterance)), 6)


def _said_before(utterance: Utterance) -> str:
    if not utterance.message.asks_to_keep:
        return ""
    return next((step.typed for step in reversed(utterance.earlier) if step.typed), "")


def _strength(utterance: Utterance) -> int:
    """Return how surely a message corrects the agent's way of working. 0 means that it does not."""
    # A stated rule that is no finding was about one case, or could not stand alone.
    if utterance.message.asks_to_keep or any(it.force == "standing" for it in utterance.message.sentences):
        return 1 if utterance.was_recorded else 4
    if not utterance.follows_work:
        return 0
    text = utterance.message.own_text
    return _strength_of_words(utterance, text) if len(text.split()) >= _MIN_WORDS else 0


def _strength_of_words(utterance: Utterance, text: str) -> int:
    if _COMPLAINT.search(text.lower()):
        return 3
    if any(it.is_general_order for it in utterance.message.sentences):
        return 2
    objects = utterance.is_rebuke or _OBJECTION.match(text)
    return int(bool(objects and meaning(text) - word_list("approvals")))


def _correction(key: str, utterance: Utterance) -> Correction:
    step = utterance.step
    last_call = next((it for it in (step, *reversed(utterance.earlier)) if it.is_call), None)
    shown = evidence_of(step, "")
    return Correction(
        id=key,
        text=excerpt(step.typed, _MAX_TEXT),
        action=evidence_of(last_call, "").action if last_call else "",
        said_before=typed_excerpt(_said_before(utterance)),
        session=shown.session,
        agent=shown.agent,
        log=shown.log,
        time=shown.time,
    )
