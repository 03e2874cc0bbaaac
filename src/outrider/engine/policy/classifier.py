"""From what a document's sentences claim to its verdict."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from outrider.engine.policy.claims import BANS, Claim
from outrider.engine.policy.markup import Block, read_blocks
from outrider.engine.policy.places import Kind, kind_of
from outrider.engine.policy.reading import Statement, statements_of
from outrider.engine.policy.tags import has
from outrider.engine.policy.verdict import OBLIGATIONS, Evidence, PolicyVerdict, Stance, strictest
from outrider.engine.text import shorten

__all__ = ["Document", "Pointer", "classify", "classify_texts"]

_QUOTE_LENGTH = 500
_STUB_LENGTH = 500
"""A guide this short, if it has a link, is a signpost to the real one."""
_PRESUME_AI_WORK = ("disclosure", "human-review", "no-autonomous-agents", "prior-approval")
_GUIDE_ADDRESS = re.compile(r"contribut(?!ors\b|or-covenant|or.licen)|hacking|develop", re.IGNORECASE)
_AI_ADDRESS = re.compile(r"(?<![a-z.])(?:(?:gen)?ai|llms?|generative)(?![a-z])|aitool|aipolicy", re.IGNORECASE)


class Pointer(NamedTuple):
    """A link to another document."""

    target: str
    evidence: Evidence
    to_rule: bool
    """The rule on AI work, or the whole guide, is said to be there."""

    @property
    def is_outside(self) -> bool:
        return "://" in self.target

    def unfollowed(self) -> PolicyVerdict:
        """What is known if the target cannot be read."""
        if not self.to_rule:
            return PolicyVerdict()
        return PolicyVerdict("unclear", evidence=(self.evidence,), elsewhere=(self.target,) * self.is_outside)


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
    blocks = read_blocks(text)
    statements = list(statements_of(blocks, kind))
    pointers = [*_rule_pointers(path, statements), *_guide_pointers(path, blocks, kind)]
    stance = _stance(statements)
    quotes = [
        Evidence(path, statement.sentence.line, shorten(statement.sentence.text, _QUOTE_LENGTH), shows)
        for statement in sorted(statements, key=lambda statement: _rank(statement.claims, stance))
        if (shows := _shown(statement.claims, stance))
    ]
    conditions = tuple(condition for condition in OBLIGATIONS if any(condition in quote.shows for quote in quotes))
    return Document(PolicyVerdict(stance, stance != "banned", conditions, tuple(quotes)), pointers)


def _stance(statements: list[Statement]) -> Stance:
    """A document that both refuses and permits AI work is drawing a line within it, unless the refusal is total."""
    claims = Counter(claim for statement in statements for claim in statement.claims)
    duties = sum(has("AI", tags) and not claimed.isdisjoint(_PRESUME_AI_WORK) for _, tags, claimed, _ in statements)
    doubts = claims.keys() - BANS - {"side-permission", "no-ai-prose"}
    against = 3 * claims["total-ban"] + 2 * claims["ban"]
    if against > 3 * claims["permission"] + duties or (claims["loose-ban"] and not doubts):
        return "banned"
    if claims.keys() - {"permission", "side-permission"}:
        return "conditional"
    return "welcome" if claims["permission"] else "conditional" if claims else "silent"


def _rank(claims: set[Claim], stance: Stance) -> int:
    if stance == "banned":
        return "loose-ban" in claims
    return 0 if claims & OBLIGATIONS.keys() else 1


def _shown(claims: set[Claim], stance: Stance) -> tuple[str, ...]:
    if stance == "banned":
        return () if claims.isdisjoint(BANS) else ("ban",)
    if conditions := tuple(condition for condition in OBLIGATIONS if condition in claims):
        return conditions
    return ("permission",) if claims == {"permission"} else ("limit",) * bool(claims)


def _rule_pointers(path: str, statements: list[Statement]) -> list[Pointer]:
    return [
        Pointer(link, Evidence(path, sentence.line, shorten(sentence.text, _QUOTE_LENGTH), ("pointer",)), to_rule=True)
        for sentence, tags, _, setting in statements
        if not has("CREDIT | TRAINING | TOPIC", tags)
        for link in sentence.links
        if not link.startswith(("#", "mailto:"))
        and (has("AI .{0,4} POLICY | POLICY .{0,5} AI", tags) or (setting.about_ai and has("POLICY", tags)))
        and (_AI_ADDRESS.search(link) or len(sentence.links) == 1 or "polic" in link.lower())
        and (setting.to_contributors or has("WORK | SEND | AI USE? POLICY", tags))
    ]


def _guide_pointers(path: str, blocks: list[Block], kind: Kind) -> list[Pointer]:
    is_stub = kind <= Kind.GUIDE and sum(len(block.source) for block in blocks) < _STUB_LENGTH
    return [
        Pointer(
            link,
            Evidence(path, sentence.line, shorten(sentence.text, _QUOTE_LENGTH), ("pointer",)),
            is_stub and "://" in link,
        )
        for block in blocks
        if is_stub or "ontribut" in block.source.lower()
        for sentence in block.sentences
        for link in sentence.links
        if not link.startswith(("#", "mailto:"))
        if _GUIDE_ADDRESS.search(link) or (is_stub and (kind is Kind.POLICY or "://" not in link))
    ]
