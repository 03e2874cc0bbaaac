"""A document's sentences in their context: which are about AI work, and what each claims there."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from outrider.engine.policy.claims import (
    AI_AS_AUTHOR,
    Claim,
    Setting,
    attests_no_ai,
    claims_of,
    reach_of_refusal,
    with_subject,
)
from outrider.engine.policy.markup import Block, Sentence
from outrider.engine.policy.phrasing import parse
from outrider.engine.policy.places import Kind
from outrider.engine.policy.tags import has, has_cue, rewrite

__all__ = ["Statement", "statements_of"]

_QUOTATION = re.compile(r"[\"“](?:[^\s\"“”]{1,40} ){3}[^\"“”]{1,400}[\"”]")
_ABOUT_CONTRIBUTING = re.compile(r"contribut|pull request|\bprs?\b|patches|get involved", re.IGNORECASE)
_AI_HEADING = "[AI AGENT] .* [POLICY WORK REFUSE] | [POLICY WORK NO] .* AI | SEND .* AI | AI .* SEND"


class Statement(NamedTuple):
    sentence: Sentence
    tags: str
    claims: set[Claim]
    setting: Setting


def statements_of(blocks: list[Block], kind: Kind) -> Iterator[Statement]:
    """The sentences that speak of AI or stand in a section on it, but for those that report others' rules."""
    reader = _Reader(blocks, kind)
    for block in blocks:
        yield from reader.read(block)


class _Reader:
    def __init__(self, blocks: list[Block], kind: Kind) -> None:
        self._kind = kind
        self._title = next((block for block in blocks if block.level), None) if kind >= Kind.AGENT_ORDERS else None
        if self._title and has("^ (?: [AI NO USE MADE WORK POLICY AND IN TO SEND] | HERE)+ $", parse(self._title.text)):
            self._title = None
        self._tags = cache(lambda text: parse(_QUOTATION.sub("quotation", text)))
        self._cued = cache(lambda block: has_cue(block.source))
        self._section = cache(self._read_headings)
        self._offers_choice = any(self._admits_ai(block) for block in blocks if block.checkbox and self._cued(block))

    def read(self, block: Block) -> Iterator[Statement]:
        about_ai, to_contributors = self._section((*block.headings, block) if block.level else block.headings)
        if block.lines[0].startswith("|") and not to_contributors:
            return
        leads = [block.lead] if block.lead and not block.lead.level else []
        to_agents = self._kind is Kind.AGENT_ORDERS
        if not (about_ai or any(map(self._cued, [block, *leads])) or (to_agents and _is_stern(block))):
            return
        opening = self._opening(block)
        if self._is_reported(block):
            return
        previous = ""
        near_ai = has(AI_AS_AUTHOR, opening) and bool(leads)
        for sentence in block.sentences:
            own = self._tags(sentence.text)
            tags = with_subject(own, previous) if previous else _continue(opening, own)
            previous = tags
            near_ai = near_ai or has(AI_AS_AUTHOR, tags)
            if has("OTHERS", own) and not has("ADOPT", own):
                tags = rewrite(
                    "(?: ^ | (?<= [STOP BUT])) [^STOP BUT]*? OTHERS .*? (?= COMMA WE | [STOP BUT] | $)", "", tags
                )
            setting = Setting(about_ai, near_ai, to_contributors or about_ai, to_agents)
            claims = claims_of(tags, setting)
            if attests_no_ai(own) and (block.checkbox or self._kind is Kind.TEMPLATE or has("ATTEST", opening)):
                claims = {"disclosure"} if self._offers_choice else reach_of_refusal(own)
            elif block.checkbox and self._admits_ai(block):
                claims = claims - {"permission"} or {"disclosure"}
            if claims or near_ai or about_ai:
                yield Statement(sentence, own, claims, setting)

    def _read_headings(self, headings: tuple[Block, ...]) -> tuple[bool, bool]:
        """Whether a section is about AI work, and whether it addresses contributors."""
        about_ai, to_contributors = self._kind is Kind.POLICY, self._kind <= Kind.TEMPLATE
        for heading in headings:
            if heading is self._title:
                continue
            if self._cued(heading):
                tags = self._tags(heading.text)
                is_plain = not has("TOPIC | PRODUCT | TRAINING | HERE WORD | (?: WORD .*){3}", tags)
                if self._kind is Kind.AGENT_ORDERS:  # every heading there is about agents; few are about their welcome
                    about_ai |= is_plain and has("AI", tags) and has("WORK | DISCLOSE | REFUSE | NO", tags)
                else:
                    is_bare = has("AI", tags) and not has("WORD", tags)
                    about_ai |= is_plain and (has(_AI_HEADING, tags) or (is_bare and to_contributors))
            to_contributors |= bool(_ABOUT_CONTRIBUTING.search(heading.source)) and self._kind is not Kind.AGENT_ORDERS
        return about_ai, to_contributors

    def _opening(self, block: Block) -> str:
        """The tags of the words that lead into a block, such as "We will close:" or "Can I use AI?"."""
        lead = block.lead
        if lead is None or not lead.sentences:
            return ""
        last = lead.sentences[-1].text
        tags = self._tags(last)
        if lead.level or last.endswith((":", "?")) or (block.indent is not None and not last.endswith((".", "!"))):
            return rewrite("COLON $", "", tags)
        return ""

    def _admits_ai(self, block: Block) -> bool:
        """Whether a checkbox says that AI was used."""
        tags = self._tags(block.text)
        used = has("USE .{0,3} AI | AI [MADE USE] | MADE .{0,3} AI", tags)
        return used and not attests_no_ai(tags) and not has("POLICY | REFUSE | ^ IF", tags)

    def _is_reported(self, block: Block) -> bool:
        """Whether the block quotes a rule that is not this project's."""
        if not block.lead or not block.lead.sentences or not (block.quoted or block.indent is not None):
            return False
        tags = self._tags(block.lead.sentences[-1].text)
        return has("OTHERS | SAYS" if block.quoted else "OTHERS", tags) and not has("ADOPT | WE MUST", tags)


def _is_stern(block: Block) -> bool:
    source = block.source.lower()
    return any(word in source for word in ("refuse", "contribut", "this project", "this repo", "any code"))


def _continue(opening: str, own: str) -> str:
    """An item read as the end of the sentence that leads into it, unless it stands on its own."""
    stands_alone = has("[REFUSE ACCEPT NOT_TO DO_NOT MUST MAY] | ^ NO", own)
    if has("AI", opening) and not has("AI", own):
        answered = with_subject(own, opening)
        return answered if stands_alone or answered != own else opening + own
    if stands_alone or (has("AI", opening) and not has("REFUSE | NOT_TO | DO_NOT | ACCEPT | UNLESS", opening)):
        return own
    return rewrite("^ (?: [DO_NOT NO] WORD? | REFUSE TOOL) $", "REFUSE", opening) + own
