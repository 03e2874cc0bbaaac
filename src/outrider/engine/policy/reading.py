"""A document's sentences in their context: which are about AI work, and what each claims there."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from outrider.engine.policy import frames
from outrider.engine.policy.claims import BANS, Claim, Placement, claims_of, reach_of_refusal, with_subject
from outrider.engine.policy.hints import hinted_conditions
from outrider.engine.policy.markers import asks_for_marker, is_addressed_to_ai
from outrider.engine.policy.markup import Passage
from outrider.engine.policy.phrasing import parse
from outrider.engine.policy.places import ABOUT_CONTRIBUTING, Kind
from outrider.engine.policy.sentences import Sentence
from outrider.engine.policy.tags import has, has_cue, rewrite
from outrider.engine.policy.verdict import OBLIGATIONS, Condition
from outrider.engine.policy.vocabulary import ORDER_CUES

__all__ = ["ReadSentence", "read_sentences"]

_QUOTATION = re.compile(r"[\"“](?:[^\s\"“”]{1,40} ){3}[^\"“”]{1,400}[\"”]")
_OUR_CONTRIBUTIONS = re.compile(r"\b(?:I|[Ww]e)\b[^.]{0,60}?\b(?:PRs|pull requests|patches|contributions)\b")
_ORDER_CUES = re.compile(ORDER_CUES, re.VERBOSE)
_ABOUT_A_MODEL = "COAUTHOR .* MACHINE | NO POOR? AGENT WORK"
_OTHERS_CLAUSE = "(?: ^ | (?<= [STOP BUT])) [^STOP BUT]*? OTHERS .*? (?= COMMA WE | [STOP BUT] | $)"


class ReadSentence(NamedTuple):
    sentence: Sentence
    tags: str
    claims: frozenset[Claim]
    placement: Placement
    passage: Passage
    hints: frozenset[Condition]


def read_sentences(passages: list[Passage], kind: Kind) -> Iterator[ReadSentence]:
    """The sentences of the passages that could be about AI work, with what they claim."""
    reader = _DocumentReader(passages, kind)
    for passage in passages:
        if reader.could_be_about_ai(passage) and not reader.reports_another_project(passage):
            yield from reader.read(passage)


class _DocumentReader:
    def __init__(self, passages: list[Passage], kind: Kind) -> None:
        self._passages = passages
        self._kind = kind
        self._title = next((passage for passage in passages if passage.level), None)
        # Each of these is asked many times about the same passage.
        self._tags = cache(_parse_without_quotations)
        self._has_cue = cache(_has_cue)
        self._section = cache(self._read_headings)
        self._offers_choice = cache(self._form_expects_ai)
        self._sections_on_ai_work: set[tuple[Passage, ...]] = set()

    def could_be_about_ai(self, passage: Passage) -> bool:
        section = self._section(passage.headings)
        if not section.to_contributors and passage.source.startswith("|"):
            return False
        if section.about_ai or self._has_cue(passage) or passage.headings in self._sections_on_ai_work:
            return True
        lead = passage.lead
        return self._could_be_an_order(passage) or (lead is not None and not lead.level and self._has_cue(lead))

    def _could_be_an_order(self, passage: Passage) -> bool:
        if self._kind is Kind.TEMPLATE:
            return is_addressed_to_ai(passage.source[:2_000])
        return self._kind is Kind.AGENT_ORDERS and _ORDER_CUES.search(passage.source.lower()) is not None

    def reports_another_project(self, passage: Passage) -> bool:
        """Whether the passage quotes or lists the rule of another project, which this one does not adopt."""
        lead = self._lead(passage)
        if has("ADOPT | WE MUST", lead):
            return False
        if passage.quoted:
            return has("OTHERS | SAYS", lead)
        return passage.is_item and has("OTHERS", lead)

    def read(self, passage: Passage) -> Iterator[ReadSentence]:
        opening = self._opening(passage)
        placement = self._placement(passage, opening)
        is_form = any((passage.checkbox, self._kind is Kind.TEMPLATE, has("ATTEST", opening)))
        previous = ""
        for sentence in passage.sentences:
            placement = self._turned_to_contributors(sentence, placement)
            own = self._own_tags(sentence, passage)
            tags = with_subject(own, previous) if previous else _continue(opening, own)
            if self._is_on_ai_work(tags, passage, placement):
                placement = placement._replace(near_ai=True)
            claims = claims_of(_without_other_projects(tags, own), placement)
            if sentence.text.endswith("?"):
                claims &= {"disclosure"} if is_form else set()
                tags = rewrite("ACCEPT", "", tags)  # The answer decides.
            elif is_form and _attests_no_ai(own):
                claims = self._attestation(own, claims)
            else:
                claims = self._as_placed(claims, own, passage)
            if not claims & BANS:
                claims |= self._screening(sentence, passage, placement)
            previous = tags
            yield ReadSentence(sentence, own, frozenset(claims), placement, passage, self._hints(sentence, passage))

    def _hints(self, sentence: Sentence, passage: Passage) -> frozenset[Condition]:
        """The conditions that a sentence hints at, if its section speaks of AI work."""
        is_placed = self._section(passage.headings).about_ai or passage.headings in self._sections_on_ai_work
        return frozenset(hinted_conditions(sentence.text) if is_placed and not passage.level else ())

    def _attestation(self, tags: str, claims: set[Claim]) -> set[Claim]:
        """What "I used no AI" comes to in a form. The duties that the same sentence attests still hold."""
        duties = claims & OBLIGATIONS.keys()
        return {"disclosure", *duties} if self._offers_choice() else reach_of_refusal(tags)

    def _is_on_ai_work(self, tags: str, passage: Passage, placement: Placement) -> bool:
        """Once a section of a guide has spoken of AI work, a later paragraph can go on without naming it."""
        if (has("AI", tags) and frames.AI_AS_AUTHOR.fits(tags)) or has(_ABOUT_A_MODEL, tags):
            if placement.to_contributors:
                self._sections_on_ai_work.add(passage.headings)
            return True
        return passage.headings in self._sections_on_ai_work and frames.STILL_ON_AI_WORK.fits(tags)

    def _screening(self, sentence: Sentence, passage: Passage, placement: Placement) -> set[Claim]:
        """An order to an AI to mark its work asks for disclosure. In a template, any order to an AI is a limit."""
        if not is_addressed_to_ai(sentence.text):
            return set()
        if not placement.to_contributors:  # Elsewhere, most orders to an AI are about the code.
            is_on_patches = placement.to_agents and ABOUT_CONTRIBUTING.search(sentence.text)
            return {"disclosure"} if is_on_patches and asks_for_marker(sentence.text) else set()
        if asks_for_marker(passage.source[:2_000]):
            return {"disclosure"}
        return {"limit"} if self._kind is Kind.TEMPLATE else set()

    def _placement(self, passage: Passage, opening: str) -> Placement:
        placement = self._section(passage.headings)
        if passage.lead and not passage.lead.level and frames.AI_AS_AUTHOR.fits(opening):
            placement = placement._replace(near_ai=True)
        return placement

    def _turned_to_contributors(self, sentence: Sentence, placement: Placement) -> Placement:
        """In a README, words such as "I get many pull requests" make the rest of their paragraph a guide."""
        if self._kind is Kind.GENERAL and _OUR_CONTRIBUTIONS.search(sentence.text):
            return placement._replace(to_contributors=True)
        return placement

    def _own_tags(self, sentence: Sentence, passage: Passage) -> str:
        """Under a heading on the product's AI, a bare "AI" means the product's."""
        tags = self._tags(sentence.text)
        if passage.headings and has("TOPIC", self._heading(passage.headings[-1])):
            return rewrite("(?<! [BY USE]) AI (?! MADE)", "TOPIC", tags)
        return tags

    def _as_placed(self, claims: set[Claim], tags: str, passage: Passage) -> set[Claim]:
        """What a sentence's claims come to in a checkbox, a heading or a list of links."""
        if self._admits_ai(passage):
            claims = claims - {"permission"}
            return claims if has("REVIEW | ANSWER_FOR", tags) else claims | {"disclosure"}
        is_link = passage.is_item and passage.source.startswith("[")
        if is_link and not self._section(passage.headings).to_contributors:
            return set()
        if passage.level and self._kind is not Kind.TEMPLATE and not has("[REFUSE NO DO_NOT NOT_TO MUST]", tags):
            return claims & (BANS | {"permission", "limit"})  # "Disclosure" names a topic, and sets no duty.
        if has("^ REFUSE (?: USE AI | AI USE) COLON? $", tags):  # "Unacceptable AI use"
            return {"limit"}
        return claims

    def _read_headings(self, headings: tuple[Passage, ...]) -> Placement:
        to_agents = self._kind is Kind.AGENT_ORDERS
        about_ai = self._kind is Kind.POLICY
        to_contributors = self._kind <= Kind.TEMPLATE
        for heading in headings:
            is_name = heading is self._title and self._kind >= Kind.AGENT_ORDERS
            tags = self._heading(heading)
            if has("TRAINING", tags):
                about_ai = False
            elif not (is_name and has("WORD", tags)):
                about_ai |= _heads_ai_section(tags, to_contributors, to_agents)
            if not (is_name or to_agents):
                to_contributors |= ABOUT_CONTRIBUTING.search(heading.source) is not None
        return Placement(about_ai, near_ai=False, to_contributors=to_contributors or about_ai, to_agents=to_agents)

    def _heading(self, heading: Passage) -> str:
        """The tags of a heading, if it could be about AI."""
        if self._has_cue(heading) and heading.sentences:
            return self._tags(heading.sentences[0].text)
        return ""

    def _lead(self, passage: Passage) -> str:
        if passage.lead and passage.lead.sentences:
            return self._tags(passage.lead.sentences[-1].text)
        return ""

    def _opening(self, passage: Passage) -> str:
        """The tags of the words that a passage continues, such as "We will close:" or "Can I use AI?"."""
        lead = passage.lead
        if not (lead and lead.sentences):
            return ""
        ending = lead.sentences[-1].text[-1:]
        if ending == "?":
            return rewrite("ACCEPT", "", "".join(self._tags(sentence.text) for sentence in lead.sentences[-2:]))
        if lead.level or ending == ":" or (passage.is_item and ending not in ".!"):
            return rewrite("COLON $", "", self._lead(passage))
        return ""

    def _form_expects_ai(self) -> bool:
        """Whether a form expects that AI may have been used, so that "I used none" is only one of its answers."""
        asks = "DISCLOSE | IF .{0,3} (?: USE AI | AI USE) .* [TELL UNDERSTAND REVIEW]"
        for passage in filter(self._has_cue, self._passages):
            if self._admits_ai(passage) or any(has(asks, self._tags(each.text)) for each in passage.sentences):
                return True
        return False

    def _admits_ai(self, passage: Passage) -> bool:
        """Whether the passage is a checkbox that says that AI was used."""
        if not (passage.checkbox and self._has_cue(passage) and passage.sentences):
            return False
        tags = self._tags(passage.sentences[0].text)
        is_used = has("[USE MADE] .{0,3} AI | AI [MADE USE]", tags)
        return is_used and not _attests_no_ai(tags) and not has("POLICY | REFUSE | ^ IF | UNDERSTAND", tags)


def _parse_without_quotations(text: str) -> str:
    return parse(_QUOTATION.sub("quotation", text))


def _has_cue(passage: Passage) -> bool:
    return has_cue(passage.source)


def _without_other_projects(tags: str, own: str) -> str:
    if has("OTHERS", own) and not has("ADOPT", own):
        return rewrite(_OTHERS_CLAUSE, "", tags)
    return tags


def _heads_ai_section(tags: str, to_contributors: bool, to_agents: bool) -> bool:
    if not tags or has("TOPIC | PRODUCT | HERE WORD | (?: WORD [^WORD]*){3}", tags):
        return False
    if to_agents:  # Every heading there is about agents, and few are about their welcome.
        return has("AI", tags) and has("[WORK DISCLOSE REFUSE NO]", tags)
    is_bare = to_contributors and has("AI", tags) and not has("WORD", tags)
    return is_bare or has("[AI AGENT] .* [POLICY WORK REFUSE] | [POLICY WORK NO SEND] .* AI | AI .* SEND", tags)


def _attests_no_ai(tags: str) -> bool:
    is_something_else = has("^ DO_NOT | TRAINING | IF | AND [WE SUCH]? [DISCLOSE REVIEW UNDERSTAND]", tags)
    return frames.ATTESTATION.fits(tags) and not is_something_else


def _continue(opening: str, own: str) -> str:
    """An item read as the end of the sentence that leads into it, unless it stands on its own."""
    stands_alone = has("[REFUSE ACCEPT NOT_TO DO_NOT MUST MAY] | ^ NO", own)
    if has("AI", opening) and not has("AI", own):
        answered = with_subject(own, opening)
        return answered if stands_alone or answered != own else opening + own
    if stands_alone or (has("AI", opening) and not has("[REFUSE NOT_TO DO_NOT ACCEPT UNLESS]", opening)):
        return own
    is_narrowed = has("[AI NARROWER IF THAT TO TEXT ISSUE MEDIA MAY]", opening)
    if has("REFUSE | ^ [DO_NOT NO] WORD? $", opening) and not is_narrowed:
        return rewrite(".+", "REFUSE", opening) + own
    return rewrite("^ BEFORE .* COMMA", "", opening) + own
