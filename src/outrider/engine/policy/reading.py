"""A document's sentences in their context: which are about AI work, and what each claims there."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from outrider.engine.policy import frames
from outrider.engine.policy.claims import BANS, Claim, Setting, claims_of, reach_of_refusal, with_subject
from outrider.engine.policy.markup import Block, Sentence
from outrider.engine.policy.phrasing import parse
from outrider.engine.policy.places import ABOUT_CONTRIBUTING, Kind
from outrider.engine.policy.tags import has, has_cue, rewrite
from outrider.engine.policy.vocabulary import ORDER_CUES

__all__ = ["Statement", "statements_of"]

_SHORT_BLOCKS = 12
"""Orders to agents this short are read whole."""
_QUOTATION = re.compile(r"[\"“](?:[^\s\"“”]{1,40} ){3}[^\"“”]{1,400}[\"”]")
_OUR_CONTRIBUTIONS = re.compile(r"\b(?:I|[Ww]e)\b[^.]{0,60}?\b(?:PRs|pull requests|patches|contributions)\b")
_ABOUT_A_MODEL = "COAUTHOR .* MACHINE | NO POOR? AGENT WORK"
_OTHERS_CLAUSE = "(?: ^ | (?<= [STOP BUT])) [^STOP BUT]*? OTHERS .*? (?= COMMA WE | [STOP BUT] | $)"


class Statement(NamedTuple):
    sentence: Sentence
    tags: str
    claims: set[Claim]
    setting: Setting
    block: Block


def statements_of(blocks: list[Block], kind: Kind) -> Iterator[Statement]:
    """The sentences of the passages that could be about AI work, with what they claim."""
    reader = _Reader(blocks, kind)
    for block in filter(reader.is_relevant, blocks):
        yield from reader.read(block)


class _Reader:
    def __init__(self, blocks: list[Block], kind: Kind) -> None:
        self._kind = kind
        self._is_short = len(blocks) <= _SHORT_BLOCKS
        self._title = next((block for block in blocks if block.level), None)
        self._tags = cache(lambda text: parse(_QUOTATION.sub("quotation", text)))
        self._has_cue = cache(lambda block: has_cue(block.source))
        self._section = cache(self._read_headings)
        self._offers_choice = cache(lambda: any(map(self._asks_about_ai, filter(self._has_cue, blocks))))

    def is_relevant(self, block: Block) -> bool:
        """Whether a block is worth tagging, and does not quote the rule of another project."""
        section = self._section(block.headings)
        if not section.to_contributors and block.source.startswith("|"):
            return False
        is_order = section.to_agents and (self._is_short or any(cue in block.source.lower() for cue in ORDER_CUES))
        is_led = block.lead and not block.lead.level and self._has_cue(block.lead)
        if not (section.about_ai or is_order or is_led or self._has_cue(block)):
            return False
        lead = self._lead(block)
        is_reported = has("OTHERS | SAYS", lead) if block.quoted else block.is_item and has("OTHERS", lead)
        return not is_reported or has("ADOPT | WE MUST", lead)

    def read(self, block: Block) -> Iterator[Statement]:
        setting, opening = self._section(block.headings), self._opening(block)
        if block.lead and not block.lead.level and frames.AI_AS_AUTHOR.fits(opening):
            setting = setting._replace(near_ai=True)
        if self._kind is Kind.GENERAL and _OUR_CONTRIBUTIONS.search(block.source):
            setting = setting._replace(to_contributors=True)
        is_product = any(has("TOPIC", self._heading(heading)) for heading in block.headings[-1:])
        is_form = block.checkbox or self._kind is Kind.TEMPLATE or has("ATTEST", opening)
        tags = ""
        for sentence in block.sentences:
            own = self._tags(sentence.text)
            if is_product:
                own = rewrite("(?<! [BY USE]) AI (?! MADE)", "TOPIC", own)
            tags = with_subject(own, tags) if tags else _continue(opening, own)
            if (has("AI", tags) and frames.AI_AS_AUTHOR.fits(tags)) or has(_ABOUT_A_MODEL, tags):
                setting = setting._replace(near_ai=True)
            is_others = has("OTHERS", own) and not has("ADOPT", own)
            claims = claims_of(rewrite(_OTHERS_CLAUSE, "", tags) if is_others else tags, setting)
            if sentence.text.endswith("?"):
                claims &= {"disclosure"} if is_form else set()
                tags = rewrite("ACCEPT", "", tags)  # the answer decides
            elif is_form and _attests_no_ai(own):
                claims = {"disclosure"} if self._offers_choice() else reach_of_refusal(own)
            else:
                claims = self._as_placed(claims, own, block)
            yield Statement(sentence, own, claims, setting, block)

    def _as_placed(self, claims: set[Claim], tags: str, block: Block) -> set[Claim]:
        """What a sentence's claims come to in a checkbox, a heading or a list of links."""
        if self._admits_ai(block):
            return claims - {"permission"} | (set() if has("REVIEW | ANSWER_FOR", tags) else {"disclosure"})
        if block.is_item and block.source.startswith("[") and not self._section(block.headings).to_contributors:
            return set()
        if block.level and self._kind is not Kind.TEMPLATE and not has("[REFUSE NO DO_NOT NOT_TO MUST]", tags):
            return claims & (BANS | {"permission", "limit"})  # "Disclosure" names a topic, and sets no duty
        return {"limit"} if has("^ REFUSE (?: USE AI | AI USE) COLON? $", tags) else claims  # "Unacceptable AI use"

    def _read_headings(self, headings: tuple[Block, ...]) -> Setting:
        to_agents = self._kind is Kind.AGENT_ORDERS
        about_ai, to_contributors = self._kind is Kind.POLICY, self._kind <= Kind.TEMPLATE
        for heading in headings:
            is_name = heading is self._title and self._kind >= Kind.AGENT_ORDERS
            tags = self._heading(heading)
            if has("TRAINING", tags):
                about_ai = False
            elif tags and not (is_name and has("WORD", tags)):
                about_ai |= _heads_ai_section(tags, to_contributors, to_agents)
            if not (is_name or to_agents) and ABOUT_CONTRIBUTING.search(heading.source):
                to_contributors = True
        return Setting(about_ai, near_ai=False, to_contributors=to_contributors or about_ai, to_agents=to_agents)

    def _heading(self, heading: Block) -> str:
        """The tags of a heading, if it could be about AI."""
        return self._tags(heading.sentences[0].text) if self._has_cue(heading) and heading.sentences else ""

    def _lead(self, block: Block) -> str:
        return self._tags(block.lead.sentences[-1].text) if block.lead and block.lead.sentences else ""

    def _opening(self, block: Block) -> str:
        """The tags of the words that a block continues, such as "We will close:" or "Can I use AI?"."""
        if not (block.lead and block.lead.sentences):
            return ""
        ending = block.lead.sentences[-1].text[-1:]
        if ending == "?":
            return rewrite("ACCEPT", "", "".join(self._tags(sentence.text) for sentence in block.lead.sentences[-2:]))
        if block.lead.level or ending == ":" or (block.is_item and ending not in ".!"):
            return rewrite("COLON $", "", self._lead(block))
        return ""

    def _asks_about_ai(self, block: Block) -> bool:
        """Whether a form expects that AI may have been used, so that "I used none" is only one of its answers."""
        asks = "DISCLOSE | IF .{0,3} (?: USE AI | AI USE) .* [TELL UNDERSTAND REVIEW]"
        return self._admits_ai(block) or any(has(asks, self._tags(sentence.text)) for sentence in block.sentences)

    def _admits_ai(self, block: Block) -> bool:
        """Whether the block is a checkbox that says that AI was used."""
        if not (block.checkbox and self._has_cue(block) and block.sentences):
            return False
        tags = self._tags(block.sentences[0].text)
        is_used = has("[USE MADE] .{0,3} AI | AI [MADE USE]", tags)
        return is_used and not _attests_no_ai(tags) and not has("POLICY | REFUSE | ^ IF | UNDERSTAND", tags)


def _heads_ai_section(tags: str, to_contributors: bool, to_agents: bool) -> bool:
    if has("TOPIC | PRODUCT | HERE WORD | (?: WORD [^WORD]*){3}", tags):
        return False
    if to_agents:  # every heading there is about agents, and few are about their welcome
        return has("AI", tags) and has("[WORK DISCLOSE REFUSE NO]", tags)
    is_bare = to_contributors and has("AI", tags) and not has("WORD", tags)
    return is_bare or has("[AI AGENT] .* [POLICY WORK REFUSE] | [POLICY WORK NO SEND] .* AI | AI .* SEND", tags)


def _attests_no_ai(tags: str) -> bool:
    return frames.ATTESTATION.fits(tags) and not has(
        "^ DO_NOT | TRAINING | IF | AND [WE SUCH]? [DISCLOSE REVIEW UNDERSTAND]", tags
    )


def _continue(opening: str, own: str) -> str:
    """An item read as the end of the sentence that leads into it, unless it stands on its own."""
    stands_alone = has("[REFUSE ACCEPT NOT_TO DO_NOT MUST MAY] | ^ NO", own)
    if has("AI", opening) and not has("AI", own):
        answered = with_subject(own, opening)
        return answered if stands_alone or answered != own else opening + own
    if stands_alone or (has("AI", opening) and not has("[REFUSE NOT_TO DO_NOT ACCEPT UNLESS]", opening)):
        return own
    if has("REFUSE | ^ [DO_NOT NO] WORD? $", opening) and not has(
        "[AI NARROWER IF THAT TO TEXT ISSUE MEDIA MAY]", opening
    ):
        return rewrite(".+", "REFUSE", opening) + own
    return rewrite("^ BEFORE .* COMMA", "", opening) + own
