"""Weighing each sentence: as a ban, as any rule on AI work, as a limit on it, and as each condition.

The frames read common wordings exactly, and go wrong on others. So their reading is one cue among many, beside the
sentence's tags, its words and its surroundings. A sentence's weight is the sum of its cues' rows in `weights.txt`,
which `bench/policy_fit.py` writes. Above zero, it counts.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import groupby, pairwise

from outrider.engine.policy.claims import BANS
from outrider.engine.policy.places import Kind
from outrider.engine.policy.reading import ReadSentence
from outrider.engine.policy.tags import has, names_of
from outrider.engine.policy.typography import plain_spelling
from outrider.engine.policy.verdict import OBLIGATIONS

__all__ = ["STANCE_TOPICS", "SUPPORTING", "TOPICS", "accepts_ai_work", "cues_of", "weigh"]

STANCE_TOPICS = ("ban", "rule", "limit")
TOPICS = (*STANCE_TOPICS, *OBLIGATIONS)
SUPPORTING = "only supports"
"""The cue of a sentence that has no weight for the stance."""

_WORD = re.compile(r"[a-z]{2,}")
_PUNCTUATION = ("WORD", "COMMA", "OPEN", "CLOSE", "AND")
_SAYS_NO = "[REFUSE NOT NO DO_NOT NOT_TO SANS UNLESS EXCEPT ONLY HUMAN SHUT FREE AWAY REMOVE]"
_WRITERS = "[AI AGENT MACHINE HUMAN]"
_MOST_TERMS = 60
_PAIR_REACH = 6
_NEIGHBOURS = 2
_PLAIN_ACCEPTANCE = 4
"""A permission and a duty, or four duties."""
_PRESUME_AI_WORK = ("disclosure", "human-review", "no-autonomous-agents", "prior-approval")


def weigh(cues: set[str]) -> Counter[str]:
    """A sentence's weight for each topic, in hundredths."""
    weights = Counter[str]()
    for cue in cues & _rows().keys():
        weights.update(_row(cue))
    if SUPPORTING in cues:
        for topic in STANCE_TOPICS:
            del weights[topic]
    return weights


def cues_of(
    sentences: list[ReadSentence], supporting: list[ReadSentence], kind: Kind, *, defers: bool
) -> Iterator[set[str]]:
    """What can be seen of each sentence, and then of each supporting one, which is nobody's neighbour.

    `defers` says that the document points to a rule elsewhere.
    """
    stance = _stance_by_frames(sentences, defers=defers)
    document_cues = {"always", f"file {kind.name}", f"document {stance}"}
    for sentence in sentences:
        document_cues.update(f"document claims {claim}" for claim in sentence.claims)
    for _, group in groupby(sentences, lambda sentence: sentence.passage.headings):
        for before, sentence, after in _with_neighbours(list(group)):
            yield document_cues.union(
                _place_cues(sentence, stance),
                _wording_cues(sentence),
                _heading_cues(sentence),
                _neighbour_cues(sentence, before, after),
            )
    for sentence in supporting:
        yield document_cues.union([SUPPORTING], _place_cues(sentence, stance), _wording_cues(sentence))


def _with_neighbours(
    section: list[ReadSentence],
) -> Iterator[tuple[list[ReadSentence], ReadSentence, list[ReadSentence]]]:
    """An order to agents that claims nothing and names no writer is mostly on something else, so no neighbour."""
    neighbours = list(filter(_is_neighbour, section))
    passed = 0
    for sentence in section:
        before = neighbours[max(0, passed - _NEIGHBOURS) : passed]
        passed += _is_neighbour(sentence)
        yield before, sentence, neighbours[passed : passed + _NEIGHBOURS]


def _is_neighbour(sentence: ReadSentence) -> bool:
    return bool(sentence.claims) or not sentence.placement.to_agents or has(_WRITERS, sentence.tags)


def accepts_ai_work(sentences: list[ReadSentence]) -> bool:
    """Whether a document plainly expects AI work. A sentence of it that sounds like a ban is then only a limit."""
    return _acceptance_score(sentences) >= max(_PLAIN_ACCEPTANCE, _refusal_score(sentences))


def _refusal_score(sentences: list[ReadSentence]) -> int:
    return sum(3 * ("total-ban" in each.claims) + 2 * ("ban" in each.claims) for each in sentences)


def _acceptance_score(sentences: list[ReadSentence]) -> int:
    return sum(3 * ("permission" in each.claims) + _presumes_ai_work(each) for each in sentences)


def _presumes_ai_work(sentence: ReadSentence) -> bool:
    """Whether a sentence sets a duty that makes sense only if AI work is taken."""
    return not sentence.claims.isdisjoint(_PRESUME_AI_WORK) and has("AI | TRAILER", sentence.tags)


def _stance_by_frames(sentences: list[ReadSentence], *, defers: bool) -> str:
    """To refuse AI work but also permit it, or set duties for it, draws a line within it and is no ban."""
    claims = Counter(claim for sentence in sentences for claim in sentence.claims)
    if _refusal_score(sentences) > _acceptance_score(sentences):
        return "banned"
    if claims["loose-ban"] and not defers and claims.keys() <= BANS | {"side-permission", "no-ai-prose"}:
        return "banned"
    if claims.keys() - {"side-permission"} == {"permission"}:
        return "welcome"
    if defers:
        return "defers"
    if sum(map(_presumes_ai_work, sentences)) > 2:
        return "detailed"
    return "conditional" if claims else "silent"


def _places(sentence: ReadSentence) -> list[str]:
    places = [name for name, holds in sentence.placement._asdict().items() if holds] or ["nowhere"]
    forms = {
        "heading": sentence.passage.level,
        "item": sentence.passage.is_item,
        "checkbox": sentence.passage.checkbox,
        "question": sentence.sentence.text.endswith("?"),
    }
    return places + [form for form, holds in forms.items() if holds]


def _place_cues(sentence: ReadSentence, stance: str) -> Iterator[str]:
    """Where the sentence stands, alone and joined with each of its claims and tags."""
    places = _places(sentence)
    yield from places
    if sentence.claims:
        yield "claims something"
    for claim in sentence.claims or ["nothing"]:
        for place in ("sentence", stance, *places):
            yield f"{place} claims {claim}"
    for name in _meaningful(names_of(sentence.tags)[:_MOST_TERMS]):
        for place in ("tag", *places):
            yield f"{place} {name}"


def _wording_cues(sentence: ReadSentence) -> Iterator[str]:
    """Its hints, its pairs and triples of tags, the order of its tags, and its words."""
    for condition in sentence.hints:
        yield f"hints at {condition}"
    names = names_of(sentence.tags)[:_MOST_TERMS]
    for one, other in pairwise(["^", *names, "$"]):
        yield f"tags {one} {other}"
    parts = _meaningful(names)
    for index, one in enumerate(parts):
        following = parts[index + 1 : index + 1 + _PAIR_REACH]
        if len(following) >= 2:
            yield f"tags {one} {following[0]} {following[1]}"
        for other in following:
            yield f"order {one} {other}"
    for word in _stems(sentence.sentence.text):
        yield f"word {word}"


def _heading_cues(sentence: ReadSentence) -> Iterator[str]:
    passage = sentence.passage
    if passage.headings:
        for word in _stems(passage.headings[-1].source):
            yield f"under {word}"
    if passage.lead and passage.lead.sentences:
        for word in _stems(passage.lead.sentences[-1].text):
            yield f"led by {word}"


def _neighbour_cues(sentence: ReadSentence, before: list[ReadSentence], after: list[ReadSentence]) -> Iterator[str]:
    subject = "AI" if has("AI", sentence.tags) else "else"
    yield f"subject {subject}"
    if not sentence.claims and not has(_SAYS_NO, sentence.tags):
        yield "refuses nothing"
    nearby_tags = "".join(each.tags for each in (*before, sentence, *after))
    if not sentence.placement.to_agents and not has(_WRITERS, nearby_tags):
        yield "names no writer"
    yield from _side_cues("before", before, subject)
    yield from _side_cues("after", after, subject)


def _side_cues(side: str, neighbours: list[ReadSentence], subject: str) -> Iterator[str]:
    for neighbour in neighbours:
        for name in _meaningful(names_of(neighbour.tags)):
            yield f"{side} {subject} {name}"
        for claim in neighbour.claims:
            yield f"{side} claims {claim}"


def _meaningful(names: list[str]) -> list[str]:
    return [name for name in names if name not in _PUNCTUATION]


def _stems(text: str) -> list[str]:
    """The words cut to six letters, so that the forms of a word meet."""
    return [word[:6] for word in _WORD.findall(plain_spelling(text).lower())[:_MOST_TERMS]]


@cache
def _rows() -> dict[str, str]:
    lines = files(__package__).joinpath("weights.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines)


@cache
def _row(cue: str) -> dict[str, int]:
    return {topic: int(weight) for topic, weight in (entry.split("=") for entry in _rows()[cue].split())}
