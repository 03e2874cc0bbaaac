"""From the weights of a document's sentences to its verdict."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.policy import frames
from outrider.engine.policy.claims import BANS, forbids_disclosure
from outrider.engine.policy.exemptions import find_exemption
from outrider.engine.policy.foreign import has_no_english, read_other_languages
from outrider.engine.policy.markup import Passage, read_passages
from outrider.engine.policy.places import Kind, confirm_kind, kind_of
from outrider.engine.policy.pointers import Pointer, guide_pointers, includes, rule_pointers, unlinked_pointer
from outrider.engine.policy.pull_request_wording import read_pull_request_rules
from outrider.engine.policy.reading import ReadSentence, read_sentences
from outrider.engine.policy.relevance import names_ai, relevant_sentences, supporting_sentences
from outrider.engine.policy.tags import has, has_cue
from outrider.engine.policy.typography import is_garbled
from outrider.engine.policy.verdict import OBLIGATIONS, Evidence, PolicyVerdict, strictest
from outrider.engine.policy.weighing import TOPICS, accepts_ai_work, cues_of, weigh
from outrider.engine.policy.welcome import doubts, is_plain_permission
from outrider.engine.records import Unread

__all__ = ["ParsedDocument", "classify", "classify_texts", "parse_document"]

MAX_SENTENCES = 5_000
"""Of one document, counting only the passages that could be about AI."""

_QUOTES_PER_TOPIC = 3
_MOST_EXEMPTED = 20
"""A document with more bans than this is banned whatever its exceptions."""
_NEARLY_A_BAN = -100
_PLAIN_CONDITION = 100
_PROHIBITIONS = frozenset(condition for condition in OBLIGATIONS if condition.startswith("no-"))
_LOST_WORDS = re.compile("\ufffd(?:.{0,2}\ufffd){11}")
_LFS_POINTER = "version https://git-lfs.github.com/spec/"


class ParsedDocument(NamedTuple):
    """All that is known of a document before any weight is applied."""

    path: str
    kind: Kind
    passages: list[Passage]
    sentences: list[ReadSentence]
    """Those that could be about AI."""
    rule_pointers: list[Pointer]
    relevant: list[ReadSentence]
    """Those that have a say."""
    cues: list[set[str]]
    """Of each relevant sentence."""


class _Weighed(NamedTuple):
    read: ReadSentence
    weights: Counter[str]


def classify_texts(documents: Mapping[str, str | None]) -> PolicyVerdict:
    """The verdict on these texts, each under its path. None stands for a file that is absent."""
    verdicts = []
    for path, text in documents.items():
        if text:
            verdict, pointers = classify(path, text, kind_of(path) or Kind.GUIDE)
            verdicts.append(verdict)
            verdicts += [pointer.unfollowed() for pointer in pointers if pointer.is_outside]
    return strictest(verdicts)


def parse_document(path: str, text: str, kind: Kind) -> ParsedDocument:
    kind = confirm_kind(kind, path, text)
    passages = read_passages(text)
    sentences = list(islice(read_sentences(passages, kind), MAX_SENTENCES + 1))
    pointers = list(rule_pointers(path, sentences))
    signposts = {pointer.evidence.text for pointer in pointers}  # They say where the rule is, and not what it is.
    stating = [read for read in sentences if read.claims or read.sentence.text not in signposts]
    stating = [read for read in stating if not has_no_english(read.sentence.text)]
    relevant = relevant_sentences(stating, defers=bool(pointers))
    supporting = supporting_sentences(stating, relevant)
    cues = list(cues_of(relevant, supporting, kind, defers=bool(pointers)))
    return ParsedDocument(path, kind, passages, sentences, pointers, relevant + supporting, cues)


def classify(path: str, text: str, kind: Kind) -> tuple[PolicyVerdict, list[Pointer]]:
    """What one document says, and where it sends the reader."""
    if text.startswith(_LFS_POINTER):
        return _not_read(path, "it is a Git LFS pointer; `git lfs pull` fetches the file"), []
    document = parse_document(path, text, kind)
    verdicts = [_in_english(document), read_other_languages(path, document.passages, document.kind, named=kind)]
    verdict = strictest(verdicts)

    is_silent = verdict.stance == "silent"
    pointers = [*document.rule_pointers, *includes(path, text, kind)]
    pointers += guide_pointers(path, document.passages, may_be_stub=document.kind <= Kind.GUIDE and is_silent)
    if is_silent and all(pointer.role == "guide" for pointer in pointers):
        verdicts.append(_unless_understood(document))
    if verdict.stance in ("silent", "welcome"):
        verdicts.append(_unless_decoded(document))
    if reason := _why_not_read_in_full(text, document):
        verdicts.append(_not_read(path, reason))
    verdicts.append(PolicyVerdict(pull_requests=read_pull_request_rules(path, document.passages, document.kind)))
    return strictest(verdicts), pointers


def _why_not_read_in_full(text: str, document: ParsedDocument) -> str | None:
    if "\0" in text:
        return "it is not all text"
    if _LOST_WORDS.search(text):
        return "whole words of it are not in UTF-8"
    if len(document.sentences) > MAX_SENTENCES:
        return f"only {MAX_SENTENCES:,} sentences about AI are read"
    return None


def _in_english(document: ParsedDocument) -> PolicyVerdict:
    weighed = [_Weighed(read, _weigh(read, cues)) for read, cues in zip(document.relevant, document.cues, strict=True)]
    for each in weighed:
        if document.rule_pointers and each.read.passage.level and not each.read.claims:
            each.weights.clear()  # The heading over a link to the rule is not the rule.
    if accepts_ai_work(document.relevant):
        for each in _counting(weighed, "ban"):
            _make_a_limit(each.weights)
    exemptions = _apply_exemptions(document, weighed)
    if bans := _weightiest(weighed, "ban"):
        quotes = tuple(_quote(document.path, each.read, ["ban"]) for each in bans)
        return PolicyVerdict("banned", allowed=False, evidence=quotes)
    return _short_of_a_ban(document, weighed, exemptions)


def _short_of_a_ban(document: ParsedDocument, weighed: list[_Weighed], exemptions: list[Evidence]) -> PolicyVerdict:
    topics = {topic for topic in TOPICS if _counting(weighed, topic)}
    # A summary beside a link to the policy is a rule, though its sentences may be too terse to be weighed as one.
    is_summary = document.rule_pointers and topics & OBLIGATIONS.keys()
    if "rule" not in topics and not is_summary and not any(map(_plainly_sets_condition, weighed)):
        return _unread(document.path, _nearly_bans(weighed))
    if topics == {"rule"}:
        return _welcome(document, weighed)
    conditions = tuple(condition for condition in OBLIGATIONS if condition in topics)
    return PolicyVerdict("conditional", True, conditions, (*_quote_conditions(document.path, weighed), *exemptions))


def _plainly_sets_condition(each: _Weighed) -> bool:
    """Whether the weights and a frame or a hint agree on a condition, in a sentence that is there to set one."""
    read = each.read
    if not (read.placement.about_ai or (read.placement.to_agents and read.claims)):
        return False
    return any(
        each.weights[condition] > _PLAIN_CONDITION for condition in OBLIGATIONS.keys() & (read.claims | read.hints)
    )


def _welcome(document: ParsedDocument, weighed: list[_Weighed]) -> PolicyVerdict:
    """`welcome` if the permission is plain and beyond doubt, and otherwise `unclear`."""
    path = document.path
    if doubt := next(doubts(document.passages, document.relevant), None):
        return PolicyVerdict("unclear", evidence=(Evidence(path, doubt.line, doubt.text, ("unread",)),))
    if nearly_bans := _nearly_bans(weighed):
        return _unread(path, nearly_bans)
    permissions = list(filter(is_plain_permission, document.relevant))[:_QUOTES_PER_TOPIC]
    if not permissions:
        return _unread(path, [each.read for each in _weightiest(weighed, "rule")])
    return PolicyVerdict("welcome", evidence=tuple(_quote(path, read, ["permission"]) for read in permissions))


def _nearly_bans(weighed: list[_Weighed]) -> list[ReadSentence]:
    return [each.read for each in weighed if _is_nearly_a_ban(each)]


def _is_nearly_a_ban(each: _Weighed) -> bool:
    is_on_ai_work = each.read.placement.to_contributors and frames.AI_WRITTEN.fits(each.read.tags)
    return is_on_ai_work and "ban" in each.weights and each.weights["ban"] > _NEARLY_A_BAN


def _weigh(read: ReadSentence, cues: set[str]) -> Counter[str]:
    """The weights know words and not negation, so the readings that a frame rules out are struck here."""
    weights = weigh(cues)
    for topic in _ruled_out(read):
        del weights[topic]
    return weights


def _ruled_out(read: ReadSentence) -> set[str]:
    tags = read.tags
    unless_claimed: set[str] = set()
    if has("OPTIONAL [DISCLOSE TELL]", tags):
        unless_claimed.add("disclosure")
    if not frames.NEGATIVE.fits(tags) or has("OPTIONAL", tags):
        unless_claimed.add("no-ai-coauthor")  # Many projects ask for that very trailer.
    if frames.ONLY_ACCEPTS.fits(tags):
        unless_claimed |= _PROHIBITIONS
    topics = unless_claimed.difference(read.claims)
    if forbids_disclosure(tags):
        topics.add("disclosure")
    if frames.PENALTY.fits(tags):
        topics.add("ban")
    if read.claims == {"permission"} and frames.BARE_PERMISSION.fits(tags):
        topics |= {"limit", *OBLIGATIONS}
    return topics


def _apply_exemptions(document: ParsedDocument, weighed: list[_Weighed]) -> list[Evidence]:
    """Turn each ban that has an exception for outsiders into a limit, and return the exceptions."""
    quotes = []
    for read, weights in _counting(weighed, "ban")[:_MOST_EXEMPTED]:
        if exemption := find_exemption(document.passages, read.passage, read.sentence):
            _make_a_limit(weights)
            quotes.append(Evidence(document.path, exemption.line, exemption.text, ("limit",)))
    return quotes


def _make_a_limit(weights: Counter[str]) -> None:
    weights["rule"] = weights["limit"] = weights.pop("ban")


def _counting(weighed: list[_Weighed], topic: str) -> list[_Weighed]:
    return [each for each in weighed if each.weights[topic] > 0]


def _weightiest(weighed: list[_Weighed], topic: str) -> list[_Weighed]:
    """The few sentences to quote on a topic: first those in which a frame found it, then those that name AI."""
    plain_claims = BANS if topic == "ban" else {topic}

    def rank(each: _Weighed) -> tuple[bool, bool, int]:
        return plain_claims.isdisjoint(each.read.claims), not names_ai(each.read), -each.weights[topic]

    ranked = sorted(_counting(weighed, topic), key=rank)
    # The cues of a document lift all its sentences, so only the weightiest stands without a claim of its own.
    return [*ranked[:1], *(each for each in ranked[1:] if each.read.claims)][:_QUOTES_PER_TOPIC]


def _quote_conditions(path: str, weighed: list[_Weighed]) -> list[Evidence]:
    shown: dict[ReadSentence, list[str]] = {}
    for condition in OBLIGATIONS:
        for each in _weightiest(weighed, condition):
            shown.setdefault(each.read, []).append(condition)
    for each in _weightiest(weighed, "rule"):
        permits = each.read.claims == {"permission"} or each.weights["limit"] <= 0
        shown.setdefault(each.read, ["permission" if permits else "limit"])
    return [_quote(path, read, topics) for read, topics in shown.items()]


def _quote(path: str, read: ReadSentence, topics: list[str]) -> Evidence:
    """A ban such as "They will be closed" is quoted with the sentence before it, which says what they are."""
    quote = Evidence(path, read.sentence.line, read.sentence.text, tuple(topics))
    index = read.passage.sentences.index(read.sentence)
    if topics != ["ban"] or index == 0 or names_ai(read):
        return quote
    previous = read.passage.sentences[index - 1]
    return replace(quote, line=previous.line, text=f"{previous.text} {quote.text}") if has_cue(previous.text) else quote


def _unless_understood(document: ParsedDocument) -> PolicyVerdict:
    """A document in which no rule was found is `unclear` if it announces one, or says that it is somewhere else."""
    if pointer := unlinked_pointer(document.path, document.passages, document.sentences, document.kind):
        return PolicyVerdict("unclear", evidence=(pointer,))
    is_on_the_product = any(has("TOPIC | TRAINING", read.tags) for read in document.sentences)
    titles = list(filter(_is_title_of_a_policy, document.sentences))
    if titles or is_on_the_product or document.kind is not Kind.POLICY:
        return _unread(document.path, titles)
    return _unread(document.path, _most_telling(document))


def _most_telling(document: ParsedDocument) -> list[ReadSentence]:
    """The sentences to quote from an AI policy that was not understood."""
    on_writer = list(filter(names_ai, document.sentences))
    on_ai = [read for read in document.sentences if has("AI", read.tags)]
    return on_writer or on_ai or document.relevant or document.sentences


def _is_title_of_a_policy(read: ReadSentence) -> bool:
    return bool(read.passage.level) and read.placement.about_ai and has("AI [USE WORK]* POLICY $", read.tags)


def _unless_decoded(document: ParsedDocument) -> PolicyVerdict:
    """A lost byte may have been the "not" of a ban."""
    for read in document.sentences:
        if is_garbled(read.sentence.text) and (read.placement.to_contributors or read in document.relevant):
            return _unread(document.path, [read])
    return PolicyVerdict()


def _unread(path: str, sentences: list[ReadSentence]) -> PolicyVerdict:
    """`unclear`, quoting the first of the sentences that were not understood. Silent if there is none."""
    if not sentences:
        return PolicyVerdict()
    return PolicyVerdict("unclear", evidence=(_quote(path, sentences[0], ["unread"]),))


def _not_read(path: str, reason: str) -> PolicyVerdict:
    return PolicyVerdict("unclear", skipped=(Unread(path, reason),))
