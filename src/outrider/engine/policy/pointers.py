"""The links by which a document sends its reader to a rule or to a guide."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from outrider.engine.policy.markup import Block, Sentence
from outrider.engine.policy.reading import Statement
from outrider.engine.policy.tags import has
from outrider.engine.policy.verdict import Evidence, PolicyVerdict

__all__ = ["Pointer", "guide_pointers", "rule_pointers"]

_STUB_LENGTH = 500
"""A guide this short, if it links to another, is only a signpost."""
_GUIDE_ADDRESS = re.compile(r"contribut(?!ors\b|or-covenant|or.licen)|hacking|develop", re.IGNORECASE)
_RULE_ADDRESS = re.compile(r"(?<![a-z.])(?:(?:gen)?ai|llms?|generative)(?![a-z])|polic", re.IGNORECASE)


class Pointer(NamedTuple):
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


def rule_pointers(path: str, statements: list[Statement]) -> Iterator[Pointer]:
    """Links in sentences such as "See our AI policy", but not "Adapted from their AI policy"."""
    for sentence, tags, _, setting, _ in statements:
        if not sentence.links or has("CREDIT | TRAINING | TOPIC | OTHERS", tags):
            continue
        names_rule = has("AI .{0,4} POLICY | POLICY .{0,5} AI", tags) or (setting.about_ai and has("POLICY", tags))
        if names_rule and (setting.to_contributors or has("WORK | SEND | AI USE? POLICY", tags)):
            for link in sentence.links:
                if len(sentence.links) == 1 or _RULE_ADDRESS.search(link):
                    yield _pointer(path, sentence, link, to_rule=True)


def guide_pointers(path: str, blocks: list[Block], *, may_be_stub: bool) -> Iterator[Pointer]:
    """Links to other documents on contributing."""
    is_stub = may_be_stub and sum(len(block.source) for block in blocks) < _STUB_LENGTH
    for block in blocks:
        for sentence in block.sentences if is_stub or "contribut" in block.source.lower() else ():
            for link in sentence.links:
                if _GUIDE_ADDRESS.search(link) or (is_stub and "://" not in link and _RULE_ADDRESS.search(link)):
                    yield _pointer(path, sentence, link, to_rule=is_stub)


def _pointer(path: str, sentence: Sentence, link: str, *, to_rule: bool) -> Pointer:
    return Pointer(link, Evidence(path, sentence.line, sentence.text, ("pointer",)), to_rule)
