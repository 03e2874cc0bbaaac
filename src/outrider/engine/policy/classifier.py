"""From what a document's sentences claim to its verdict."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import groupby, islice
from typing import NamedTuple

from outrider.engine.policy import frames
from outrider.engine.policy.claims import BANS, reach_of_refusal
from outrider.engine.policy.markup import read_blocks
from outrider.engine.policy.places import Kind, confirm_kind, kind_of
from outrider.engine.policy.pointers import Pointer, guide_pointers, rule_pointers
from outrider.engine.policy.reading import Statement, statements_of
from outrider.engine.policy.tags import has
from outrider.engine.policy.verdict import OBLIGATIONS, Evidence, PolicyVerdict, Stance, Unread, strictest
from outrider.engine.policy.vocabulary import FOREIGN_AI, FOREIGN_REFUSALS

__all__ = ["Document", "classify", "classify_texts"]

MAX_SENTENCES = 5_000
"""Of one document, counting only the passages that could be about AI."""

_QUOTES_PER_TOPIC = 3
_PRESUME_AI_WORK = ("disclosure", "human-review", "no-autonomous-agents", "prior-approval")


class Document(NamedTuple):
    verdict: PolicyVerdict
    pointers: list[Pointer]


def classify_texts(documents: Mapping[str, str | None]) -> PolicyVerdict:
    """The verdict on these texts, each under its path. None stands for a file that is absent."""
    read = [classify(path, text, kind_of(path) or Kind.GUIDE) for path, text in documents.items() if text]
    outside = [pointer.unfollowed() for document in read for pointer in document.pointers if pointer.is_outside]
    return strictest([*(document.verdict for document in read), *outside])


def classify(path: str, text: str, kind: Kind) -> Document:
    """What one document says, and where it sends the reader."""
    kind = confirm_kind(kind, path, text)
    blocks = read_blocks(text)
    statements = list(islice(statements_of(blocks, kind), MAX_SENTENCES + 1))
    pointers = list(rule_pointers(path, statements))
    if not pointers:
        _assume_subject(statements)
    stance = _stance(statements, defers=bool(pointers))
    pointers += guide_pointers(path, blocks, may_be_stub=kind <= Kind.GUIDE and stance == "silent")
    quotes = _quotes(path, statements, stance)
    if stance == "silent" and not pointers and (unread := next(filter(_is_unread_rule, statements), None)):
        stance, quotes = "unclear", [Evidence(path, unread.sentence.line, unread.sentence.text, ("unread",))]
    skipped: tuple[Unread, ...] = ()
    if len(statements) > MAX_SENTENCES and stance != "banned":
        stance, skipped = "unclear", (Unread(path, f"only {MAX_SENTENCES:,} sentences about AI are read"),)
    conditions = tuple(condition for condition in OBLIGATIONS if any(condition in quote.shows for quote in quotes))
    return Document(PolicyVerdict(stance, stance != "banned", conditions, tuple(quotes), skipped=skipped), pointers)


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


def _stance(statements: list[Statement], *, defers: bool) -> Stance:
    """A document that refuses AI work but also permits it, or sets duties for it, is drawing a line within it."""
    claims = Counter(claim for statement in statements for claim in statement.claims)
    duties = sum(not each.claims.isdisjoint(_PRESUME_AI_WORK) and has("AI", each.tags) for each in statements)
    if 3 * claims["total-ban"] + 2 * claims["ban"] > 3 * claims["permission"] + duties:
        return "banned"
    if claims["loose-ban"] and not defers and claims.keys() <= BANS | {"side-permission", "no-ai-prose"}:
        return "banned"
    if claims["permission"] and claims.keys() <= {"permission", "side-permission"}:
        return "welcome"
    return "conditional" if claims else "silent"


def _quotes(path: str, statements: list[Statement], stance: Stance) -> list[Evidence]:
    """The plainest few sentences on each topic."""
    quotes, counts = [], Counter[str]()
    for statement in sorted((statement for statement in statements if statement.claims), key=_obscurity):
        topics = _topics(statement, stance)
        counts.update(topics)
        if any(counts[topic] <= _QUOTES_PER_TOPIC for topic in topics):
            quotes.append(Evidence(path, statement.sentence.line, statement.sentence.text, topics))
    return sorted(quotes, key=lambda quote: quote.shows[0] in ("limit", "permission"))


def _obscurity(statement: Statement) -> tuple[bool, ...]:
    _, tags, claims, _, block = statement
    is_order = has("[MUST DO_NOT NOT_TO REFUSE UNLESS] | ^ [NO DISCLOSE REVIEW UNDERSTAND TELL]", tags)
    is_mild = claims == {"limit"} and not has("[DO_NOT NOT_TO REFUSE DISCOURAGE] | ^ NO", tags)
    return "loose-ban" in claims, is_mild, bool(block.level), not is_order, not has("[AI YOU]", tags)


def _topics(statement: Statement, stance: Stance) -> tuple[str, ...]:
    if stance == "banned":
        return ("ban",) if statement.claims & BANS else ()
    conditions = tuple(condition for condition in OBLIGATIONS if condition in statement.claims)
    return conditions or ("permission" if statement.claims == {"permission"} else "limit",)


def _is_unread_rule(statement: Statement) -> bool:
    """Whether a sentence that claims nothing heads an AI policy, or refuses something in another language."""
    text = statement.sentence.text
    if statement.block.level and statement.setting.about_ai and has("AI [USE WORK]* POLICY $", statement.tags):
        return True
    is_foreign = re.search(FOREIGN_REFUSALS, text, re.IGNORECASE) and re.search(FOREIGN_AI, text)
    return bool(statement.setting.to_contributors and is_foreign)
