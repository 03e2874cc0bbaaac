"""From the weights of a document's sentences to its verdict."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from outrider.engine.policy.claims import BANS
from outrider.engine.policy.markup import read_blocks
from outrider.engine.policy.places import Kind, confirm_kind, kind_of
from outrider.engine.policy.pointers import Pointer, guide_pointers, rule_pointers
from outrider.engine.policy.pull_request_wording import read_pull_request_rules
from outrider.engine.policy.reading import Statement, statements_of
from outrider.engine.policy.tags import has
from outrider.engine.policy.verdict import OBLIGATIONS, Evidence, PolicyVerdict, Stance, strictest
from outrider.engine.policy.vocabulary import FOREIGN_AI, FOREIGN_REFUSALS
from outrider.engine.policy.weighing import weigh
from outrider.engine.records import Unread

__all__ = ["Document", "classify", "classify_texts"]

MAX_SENTENCES = 5_000
"""Of one document, counting only the passages that could be about AI."""

_QUOTES_PER_TOPIC = 3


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
    weights = list(weigh(statements, kind, defers=bool(pointers)))
    signposts = {pointer.evidence.text for pointer in pointers}
    for statement, each in zip(statements, weights, strict=True):
        if statement.sentence.text in signposts and not statement.claims:
            each.clear()  # it says where the rule is, and not what it is
    stance = _stance(weights)
    pointers += guide_pointers(path, blocks, may_be_stub=kind <= Kind.GUIDE and stance == "silent")
    quotes = _quotes(path, statements, weights, stance)
    if stance == "silent" and not pointers and (unread := next(filter(_is_unread_rule, statements), None)):
        stance, quotes = "unclear", [Evidence(path, unread.sentence.line, unread.sentence.text, ("unread",))]
    skipped: tuple[Unread, ...] = ()
    if len(statements) > MAX_SENTENCES and stance != "banned":
        stance, skipped = "unclear", (Unread(path, f"only {MAX_SENTENCES:,} sentences about AI are read"),)
    conditions = tuple(condition for condition in OBLIGATIONS if any(condition in quote.shows for quote in quotes))
    rules = read_pull_request_rules(path, blocks, kind)
    return Document(PolicyVerdict(stance, stance != "banned", conditions, tuple(quotes), (), skipped, rules), pointers)


def _stance(weights: list[Counter[str]]) -> Stance:
    topics = {topic for each in weights for topic in +each}
    if "ban" in topics:
        return "banned"
    return "silent" if "rule" not in topics else "welcome" if topics == {"rule"} else "conditional"


def _quotes(path: str, statements: list[Statement], weights: list[Counter[str]], stance: Stance) -> list[Evidence]:
    """The weightiest few sentences on each topic."""
    topics = {"banned": ("ban",), "conditional": (*OBLIGATIONS, "rule"), "welcome": ("rule",)}.get(stance, ())
    shown: defaultdict[int, list[str]] = defaultdict(list)
    for topic in topics:
        counting = [at for at, each in enumerate(weights) if each[topic] > 0]
        plain = BANS if topic == "ban" else {topic}
        counting.sort(key=lambda at: (plain.isdisjoint(statements[at].claims), -weights[at][topic]))
        # The cues of a document lift all its sentences, so only the weightiest stands without a claim of its own.
        for at in [at for at in counting if at == counting[0] or statements[at].claims][:_QUOTES_PER_TOPIC]:
            if topic != "rule":
                shown[at].append(topic)
            elif at not in shown:
                permits = stance == "welcome" or statements[at].claims == {"permission"} or weights[at]["limit"] <= 0
                shown[at].append("permission" if permits else "limit")
    return [
        Evidence(path, statements[at].sentence.line, statements[at].sentence.text, tuple(shown[at])) for at in shown
    ]


def _is_unread_rule(statement: Statement) -> bool:
    """Whether a sentence that claims nothing heads an AI policy, or refuses something in another language."""
    text = statement.sentence.text
    if statement.block.level and statement.setting.about_ai and has("AI [USE WORK]* POLICY $", statement.tags):
        return True
    is_foreign = re.search(FOREIGN_REFUSALS, text, re.IGNORECASE) and re.search(FOREIGN_AI, text)
    return bool(statement.setting.to_contributors and is_foreign)
