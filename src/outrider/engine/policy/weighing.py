"""Weighing each sentence: as a ban, as any rule on AI work, as a limit on it, and as each condition.

The frames read common wordings exactly, and go wrong on others. So their reading is one cue among many, beside the
sentence's tags, its words and its surroundings. A sentence's weight is the sum of its cues' rows in `weights.txt`,
which `bench/policy_fit.py` writes. Above zero, it counts.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from itertools import groupby, pairwise

from outrider.engine.policy import frames
from outrider.engine.policy.claims import BANS, reach_of_refusal
from outrider.engine.policy.places import Kind
from outrider.engine.policy.reading import Statement
from outrider.engine.policy.tags import has, names_of
from outrider.engine.policy.verdict import OBLIGATIONS

__all__ = ["TOPICS", "cues_of", "weigh"]

TOPICS = ("ban", "rule", "limit", *OBLIGATIONS)

_WORD = re.compile(r"[a-z]{2,}")
_PUNCTUATION = ("WORD", "COMMA", "OPEN", "CLOSE", "AND")
_SAYS_NO = "[REFUSE NOT NO DO_NOT NOT_TO SANS UNLESS EXCEPT ONLY HUMAN SHUT FREE AWAY REMOVE]"
_WRITERS = "[AI AGENT MACHINE HUMAN]"
_MOST_TERMS = 60
_PAIR_REACH = 6
_PRESUME_AI_WORK = ("disclosure", "human-review", "no-autonomous-agents", "prior-approval")


def weigh(statements: list[Statement], kind: Kind, *, defers: bool) -> Iterator[Counter[str]]:
    """Each statement's weight for each topic, in hundredths."""
    for cues in cues_of(statements, kind, defers=defers):
        weights = Counter[str]()
        for cue in cues & _rows().keys():
            weights.update(_row(cue))
        yield weights


def cues_of(statements: list[Statement], kind: Kind, *, defers: bool) -> Iterator[set[str]]:
    """What can be seen of each statement. `defers` says that the document points to a rule elsewhere."""
    if not defers:
        _assume_subject(statements)
    reading = _reading(statements, defers=defers)
    claimed = {claim for statement in statements for claim in statement.claims}
    document = {
        "always",
        f"file {kind.name}",
        f"document {reading}",
        *(f"document claims {claim}" for claim in claimed),
    }
    for _, group in groupby(statements, lambda statement: statement.block.headings):
        section = list(group)
        for at, statement in enumerate(section):
            before, after = section[max(0, at - 2) : at], section[at + 1 : at + 3]
            yield document | set(_own_cues(statement, reading)) | set(_context_cues(statement, before, after))


def _assume_subject(statements: list[Statement]) -> None:
    """A bare refusal is taken to be of AI work if its passage speaks of that, and narrows or claims nothing else."""
    for _, group in groupby(statements, lambda each: each.block.headings if each.setting.about_ai else each.block):
        passage = list(group)
        whole, setting = "".join(each.tags for each in passage), passage[0].setting
        if not (setting.to_contributors and (setting.about_ai or frames.AI_IN_PASSAGE.fits(whole))):
            continue
        passage = [each for each in passage if not has("OTHERS", each.tags)]
        if any(has("[NARROWER TRAINING TOPIC PRODUCT TEXT MEDIA FIRST_ISSUE]", each.tags) for each in passage):
            continue
        if all(each.claims <= {"side-permission"} for each in passage):
            for _, tags, claims, _, block in passage:
                if not block.level and frames.BARE_REFUSAL.fits(tags) and reach_of_refusal(tags) & BANS:
                    claims.add("loose-ban")


def _reading(statements: list[Statement], *, defers: bool) -> str:
    """The stance by the frames alone. To refuse AI work but also permit it, or set duties for it, draws a line."""
    claims = Counter(claim for statement in statements for claim in statement.claims)
    duties = sum(not each.claims.isdisjoint(_PRESUME_AI_WORK) and has("AI", each.tags) for each in statements)
    if 3 * claims["total-ban"] + 2 * claims["ban"] > 3 * claims["permission"] + duties:
        return "banned"
    if claims["loose-ban"] and not defers and claims.keys() <= BANS | {"side-permission", "no-ai-prose"}:
        return "banned"
    if claims["permission"] and claims.keys() <= {"permission", "side-permission"}:
        return "welcome"
    return "defers" if defers else "detailed" if duties > 2 else "conditional" if claims else "silent"


def _own_cues(statement: Statement, reading: str) -> Iterator[str]:
    sentence, tags, claims, setting, block = statement
    names = names_of(tags)[:_MOST_TERMS]
    parts = [name for name in names if name not in _PUNCTUATION]
    places = [name for name, holds in zip(setting._fields, setting, strict=True) if holds] or ["nowhere"]
    forms = {
        "heading": block.level,
        "item": block.is_item,
        "checkbox": block.checkbox,
        "question": sentence.text[-1:] == "?",
    }
    places += [form for form, holds in forms.items() if holds]
    yield from places
    yield from ["claims something"] if claims else []
    yield from (
        f"{place} claims {claim}" for claim in claims or ["nothing"] for place in ("sentence", reading, *places)
    )
    yield from (f"{place} {name}" for name in parts for place in ("tag", *places))
    yield from (f"tags {one} {other}" for one, other in pairwise(["^", *names, "$"]))
    yield from (f"tags {' '.join(parts[at : at + 3])}" for at in range(len(parts) - 2))
    yield from (f"order {one} {other}" for at, one in enumerate(parts, 1) for other in parts[at : at + _PAIR_REACH])
    yield from (f"word {word}" for word in _words(sentence.text))


def _context_cues(statement: Statement, before: list[Statement], after: list[Statement]) -> Iterator[str]:
    lead = statement.block.lead
    subject = "AI" if has("AI", statement.tags) else "else"
    yield f"subject {subject}"
    if not statement.claims and not has(_SAYS_NO, statement.tags):
        yield "refuses nothing"
    if not statement.setting.to_agents and not any(has(_WRITERS, each.tags) for each in (*before, statement, *after)):
        yield "names no writer"
    yield from (f"under {word}" for heading in statement.block.headings[-1:] for word in _words(heading.source))
    yield from (
        f"led by {word}" for sentence in (lead.sentences[-1:] if lead else ()) for word in _words(sentence.text)
    )
    for side, others in (("before", before), ("after", after)):
        yield from (f"{side} {subject} {name}" for name in _tag_names(others))
        yield from (f"{side} claims {claim}" for other in others for claim in other.claims)


def _words(text: str) -> list[str]:
    """Cut to six letters, so that the forms of a word meet."""
    return [word[:6] for word in _WORD.findall(text.lower().replace("’", "'").replace("n't", " not"))[:_MOST_TERMS]]


def _tag_names(statements: Iterable[Statement]) -> set[str]:
    return {name for statement in statements for name in names_of(statement.tags)}.difference(_PUNCTUATION)


@cache
def _rows() -> dict[str, str]:
    lines = files(__package__).joinpath("weights.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines)


@cache
def _row(cue: str) -> dict[str, int]:
    return {topic: int(weight) for topic, weight in (entry.split("=") for entry in _rows()[cue].split())}
