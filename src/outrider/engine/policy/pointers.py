"""The links and includes by which a document sends its reader to a rule or to a guide."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from outrider.engine.policy.markup import Passage
from outrider.engine.policy.places import Kind, is_document
from outrider.engine.policy.reading import ReadSentence
from outrider.engine.policy.sentences import Sentence
from outrider.engine.policy.tags import has
from outrider.engine.policy.verdict import Evidence, PolicyVerdict

__all__ = ["Pointer", "guide_pointers", "includes", "rule_pointers", "unlinked_pointer"]

_STUB_LENGTH = 500
"""A guide this short, if it links to another, is only a signpost."""
_GUIDE_ADDRESS = re.compile(r"contribut(?!ors\b|or-covenant|or.licen)|hacking|develop|/wiki\b", re.IGNORECASE)
_RULE_ADDRESS = re.compile(r"(?<![a-z.])(?:(?:gen)?ai|llms?|generative)(?![a-z])|polic", re.IGNORECASE)
_NAMES_A_RULE = "AI .{0,4} POLICY | POLICY .{0,5} AI"
_FEEDBACK = re.compile(r"\b(?:questions?|feedback|concerns?|thoughts)\b.*\b(?:this|these|the above)\b", re.IGNORECASE)
_OTHER_PLACE = re.compile(
    r"\b(?:wiki|web ?site|home ?page|handbook|forum|discord|zulip|matrix|mailing list|blog|pinned|intranet"
    r"|confluence|notion|(?:our|the) (?:[\w']+ )?(?:site|docs|documentation)|elsewhere|online)\b",
    re.IGNORECASE,
)
_SENDS_AWAY = re.compile(
    r"\b(?:see|read|refer|consult|check|visit|found|find|moved|lives?|kept|published|described|documented|explained"
    r"|set out|available|(?:is|are) (?:now )?(?:on|in|at))\b",
    re.IGNORECASE,
)
_DOCUMENTATION = re.compile(r"\bdoc(?:s|umentation)\b", re.IGNORECASE)
_GUIDE_WORDS = re.compile(r"contribut|guide|rules|polic|pull request", re.IGNORECASE)
# reST and MyST, AsciiDoc, Org, mdBook, Jekyll and MkDocs, and Markdown's `@import`.
_INCLUDE = re.compile(
    r"""^[ \t]*(?:\.\.[ ](?:md)?include:: | (?:`{3,}|:{3,})\{include\} | include:: | \#\+include: | \{\{[ ]?\#include
    | \{%-?[ ]*include(?:_relative|-markdown)? | -+8<-+ | (?:<!--[ ]?)?@(?:import|include):? | !include)
    [ \t]*["']?(?P<target>[^\s"'\[\]{}<>]{1,300})""",
    re.VERBOSE | re.IGNORECASE,
)
# Claude Code and Gemini CLI read `@docs/rules.md` as an import, wherever it stands.
_AGENT_IMPORT = re.compile(r"(?<!\S)@(?P<target>[\w./-]{1,200}\.(?:md|rst|txt))\b")


class Pointer(NamedTuple):
    target: str
    evidence: Evidence
    role: Literal["rule", "guide", "include"]
    """`rule` if the rule on AI work, or the whole guide, is said to be there. An `include` is part of this document."""

    @property
    def is_outside(self) -> bool:
        return "://" in self.target

    def unfollowed(self) -> PolicyVerdict:
        """What is known if the target cannot be read."""
        if self.role == "guide":
            return PolicyVerdict()
        return PolicyVerdict("unclear", evidence=(self.evidence,), elsewhere=(self.target,) if self.is_outside else ())


def rule_pointers(path: str, sentences: list[ReadSentence]) -> Iterator[Pointer]:
    """Links in sentences such as "See our AI policy", but not "Adapted from their AI policy"."""
    for read in sentences:
        links = read.sentence.links
        if links and _names_our_rule(read):
            for link in links:
                if len(links) == 1 or _RULE_ADDRESS.search(link):
                    yield Pointer(link, _quote(path, read.sentence), "rule")


def guide_pointers(path: str, passages: list[Passage], *, may_be_stub: bool) -> Iterator[Pointer]:
    """Links to other documents on contributing."""
    is_stub = may_be_stub and _is_short(passages)
    for passage in passages:
        if is_stub or "contribut" in passage.source.lower():
            for sentence in passage.sentences:
                yield from _links_to_guides(path, sentence, is_stub=is_stub)


def includes(path: str, text: str, kind: Kind) -> Iterator[Pointer]:
    """The documents that this one takes in as part of itself."""
    for number, line in enumerate(text.splitlines(), 1):
        if not ("@" in line or "8<" in line or "include" in line.lower()):
            continue
        found = [*_INCLUDE.finditer(line), *(_AGENT_IMPORT.finditer(line) if kind is Kind.AGENT_ORDERS else ())]
        for target in (each["target"] for each in found):
            if is_document(target) and ".local." not in target:  # A personal file is never committed.
                yield Pointer(target, Evidence(path, number, line.strip()[:300], ("pointer",)), "include")


def unlinked_pointer(path: str, passages: list[Passage], sentences: list[ReadSentence], kind: Kind) -> Evidence | None:
    """A sentence such as "See our wiki", which says that the rule is somewhere else and gives no link to it."""
    candidates = [read.sentence for read in sentences if _could_point_to_rule(read)]
    if kind <= Kind.GUIDE and _is_short(passages):
        for passage in passages:
            candidates += filter(_could_point_to_guide, passage.sentences)
    for sentence in candidates:
        verb = _SENDS_AWAY.search(sentence.text)
        if verb and _OTHER_PLACE.search(sentence.text, verb.end()):
            return _quote(path, sentence)
    return None


def _could_point_to_guide(sentence: Sentence) -> bool:
    """A sentence must name the guide, unless it is a bare "See our wiki". Documentation is mostly on something else."""
    if _GUIDE_WORDS.search(sentence.text):
        return True
    return len(sentence.text.split()) <= 5 and not _DOCUMENTATION.search(sentence.text)


def _could_point_to_rule(read: ReadSentence) -> bool:
    if read.placement.about_ai:
        text = read.sentence.text
        is_on_manual = _DOCUMENTATION.search(text) and not (_GUIDE_WORDS.search(text) or has("AI", read.tags))
        return not (is_on_manual or _FEEDBACK.search(text))
    is_on_ai_work = read.placement.to_contributors and has("USE AI | AI [MADE USE WORK]", read.tags)
    return is_on_ai_work or _names_our_rule(read)


def _names_our_rule(read: ReadSentence) -> bool:
    if has("CREDIT | TRAINING | TOPIC | OTHERS", read.tags) or _FEEDBACK.search(read.sentence.text):
        return False
    names_rule = has(_NAMES_A_RULE, read.tags) or (read.placement.about_ai and has("POLICY", read.tags))
    return names_rule and (read.placement.to_contributors or has("WORK | SEND | AI USE? POLICY", read.tags))


def _links_to_guides(path: str, sentence: Sentence, *, is_stub: bool) -> Iterator[Pointer]:
    for link in sentence.links:
        is_rule_file = is_stub and "://" not in link and _RULE_ADDRESS.search(link)
        if is_rule_file or _GUIDE_ADDRESS.search(link):
            yield Pointer(link, _quote(path, sentence), "rule" if is_stub else "guide")


def _is_short(passages: list[Passage]) -> bool:
    return sum(len(passage.source) for passage in passages) < _STUB_LENGTH


def _quote(path: str, sentence: Sentence) -> Evidence:
    return Evidence(path, sentence.line, sentence.text, ("pointer",))
