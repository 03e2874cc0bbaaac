"""What people type again and again: corrections, and requests that a rule or a saved command would spare them."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from datetime import timedelta
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from outrider.engine.learn.incidents import Incident, Lesson
from outrider.engine.learn.knowledge import Ask, knowledge
from outrider.engine.learn.output import Fault
from outrider.engine.learn.steps import Step
from outrider.engine.learn.wording import command_name, safe_sentence
from outrider.engine.times import parse_time
from outrider.engine.tokens import STOP_WORDS, terms

__all__ = ["meaning", "requests"]

_MAX_MESSAGE = 800
"""Longer messages are briefs, templates or pasted text."""
_MAX_SENTENCE = 200
_SIMILAR = 0.6
_PART = 0.5
_MAX_RIVALS = 200
_FEW_TERMS = 2
_FREQUENT = 3
_CORRECTION_COST = 4
_WINDOW = 12
_LONG_PROMPT = 100
_AT_ONCE = timedelta(minutes=2)

_PASTED = re.compile(
    r"^\s*(?:```|[$❯>#|<\[{/]|FAIL|--- |Traceback|Operation stopped|(?i:error|fatal|panic|warning)\b.{0,20}:)"
    r"|\.\w{1,4}[:(]\d+|^(?: {4}|\t)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+")
_LEAD_IN = re.compile(
    r"(?i)(?:(?:no|nope|ok|okay|yes|yeah|oh|hey|wait|again|stop|note|remember|reminder|important|wrong|actually)"
    r"(?:[,.!:]+| *[—–-] ) *"
    r"|(?:and|also|but|so|now|then|please|just|let'?s|(?:can|could|would) (?:you|we)|I (?:said|told you)(?: to)?)"
    r"\b[,:]? *|(?P<reminder>you forgot|do ?n[o'’]?t forget) to "
    r"|(?:\w+ ){0,3}\w+: (?=never|always|do ?n|use|please))++"
)
_PROHIBITION = re.compile(r"(?i)^(?:I do ?n[o'’]?t want you to|(?:you|we) (?:should|must) ?n[o'’]?t) ")
_TAIL = re.compile(r"(?i)(?:,? (?:please|again|thanks))?[ .!?;]{0,9}$")
_QUESTION = re.compile(r"(?i)(?:what|why|how|when|where|which|who|is|are|was|does|do (?:we|you)|did)\b")
_NEGATION = re.compile(r"(?i)\b(?:do ?n[o'’]?t|not|no|never|stop|avoid|without|instead of|rather than)\b([^,;]*)")
_DIRECTIVE = re.compile(
    r"(?i)(?:(?:we|you) (?:should |must )?)?(?:do ?n[o'’]?t(?! (?:have|think|know|see))|never|always|avoid|prefer"
    r"|stop \w+ing|use|only|no|remember to|make sure|(?:this|the|our) (?:project|repo\w*|codebase) uses)\b"
    r"|leave .* alone$|(?!(?:i|it|the|this|that|there|if|we|you)\b)(?:\w+ ){1,3}(?:should|must) "
    r"|(?!(?:i|it|the|this|that|there|if|yes|no)\b)[\w.-]+,? not [\w.-]+$"
    r"|(?!(?:i|it|the|this|that|there|if)\b)[a-z]+ .*(?:\b(?:instead of|before|after) |, not )"
)
_STATEMENT = re.compile(r"(?i)(?:i|it|the|this|that|there|here|if|a|an|my|\d+)\b")
_ONE_OFF = re.compile(r"://|[{}\[\]]|:(?:$| )|(?i:^no (?:such|module|space))")
_CODE_WORD = re.compile(r"`(\w+)`")
_REQUEST = re.compile(r"(?i)\b(?:please|let'?s|(?:can|could) (?:you|we))\b")


class _Said(NamedTuple):
    step: Step
    sentence: str
    meaning: frozenset[str]
    is_directive: bool
    is_rebuke: bool
    """It came with a rejection, or right after one."""
    follows_work: bool
    following: Sequence[Step]


def requests(threads: Sequence[Sequence[Step]], kept: Sequence[str] = ()) -> Iterator[Incident]:
    """`kept` are the signatures of earlier findings, which keep their names when the wording drifts."""
    others, repeats = [], set(_sent_again(threads))
    for one in (sentence for thread in threads for sentence in _sentences(thread, repeats)):
        if ask := next((ask for ask in knowledge().asks if _is_asked(ask, one.meaning)), None):
            yield _asked(one, ask)
        elif not one.meaning <= _words("approvals") and (len(one.meaning) > 1 or one.is_directive):
            others.append(one)
    counts = Counter(one.meaning for one in others)
    others.sort(key=lambda one: (-counts[one.meaning], -len(one.meaning), one.step.event.time))
    for name, members in _clusters(others, kept).items():
        if len(members) > 1 or name in kept:
            yield from _repeated(name if name in kept else safe_sentence(name), members)


def meaning(sentence: str) -> frozenset[str]:
    """A sentence's terms. Those under a negation are marked, so that `X, not Y` differs from `Y, not X`."""
    denied = [term for clause in _NEGATION.findall(sentence) for term in _terms(clause)]
    filler = _words("filler")
    affirmed = _terms(_NEGATION.sub(" ", sentence))
    return frozenset(
        [*(term for term in affirmed if term not in filler), *(f"!{it}" for it in denied if it not in filler)]
    )


def _sent_again(threads: Sequence[Sequence[Step]]) -> Iterator[str]:
    """A long prompt that is pasted into a new session at once was asked only once."""
    prompts = (step.event for thread in threads for step in thread if step.event.kind == "prompt")
    for first, second in pairwise(sorted((it.text, it.time, it.id) for it in prompts if len(it.text) > _LONG_PROMPT)):
        earlier, later = parse_time(first[1]), parse_time(second[1])
        if first[0] == second[0] and second[2] and earlier and later and earlier < later < earlier + _AT_ONCE:
            yield second[2]


def _sentences(thread: Sequence[Step], repeats: Container[str]) -> Iterator[_Said]:
    follows_work = False
    for at, step in enumerate(thread):
        follows_work |= step.changed_files
        if not 0 < len(step.typed) <= _MAX_MESSAGE or step.event.id in repeats:
            continue
        is_rebuke = any(
            it.outcome == "rejected" and (it is step or not it.typed) for it in thread[at and at - 1 : at + 1]
        )
        sentences = [part.strip(" -*") for line in _own_lines(step.typed) for part in _SENTENCE_END.split(line)]
        for whole in (whole for whole in sentences if len(whole) <= _MAX_SENTENCE):
            lead_in = _LEAD_IN.match(whole)
            sentence = _PROHIBITION.sub("do not ", _TAIL.sub("", whole[lead_in.end() if lead_in else 0 :]))
            if _ONE_OFF.search(sentence):
                continue
            is_directive = bool(_DIRECTIVE.match(sentence) or (lead_in and lead_in["reminder"]))
            stands_out = len(sentences) == 1 or _REQUEST.search(whole) or is_rebuke
            if (is_directive or (stands_out and not _QUESTION.match(sentence))) and (found := meaning(sentence)):
                yield _Said(step, sentence, found, is_directive, is_rebuke, follows_work, thread[at + 1 : at + _WINDOW])


def _own_lines(text: str) -> Iterator[str]:
    """The lines before the first that looks pasted."""
    for line in filter(str.strip, text.splitlines()):
        if _PASTED.search(line):
            return
        yield line
        if line.endswith(":"):
            return


def _is_asked(ask: Ask, found: frozenset[str]) -> bool:
    return all(found & _stems(words) for words in ask.needs) and found <= _stems(" ".join((*ask.needs, ask.allows)))


def _clusters(said: Sequence[_Said], kept: Sequence[str]) -> dict[str, list[_Said]]:
    """Each sentence joins the first one like it. Similar sets share one of their rarest terms, so only those meet."""
    frequency = Counter(term for one in said for term in one.meaning)
    leaders: defaultdict[str, list[frozenset[str]]] = defaultdict(list)
    names: dict[frozenset[str], str] = {}
    directives = {one.meaning for one in said if one.is_directive} | set(map(meaning, kept))

    def is_alike(one: frozenset[str], other: frozenset[str]) -> bool:
        """A directive may come with its reason or its alternative, and so be twice as long."""
        is_part = (one < other or other < one) and one in directives and other in directives
        return len(one & other) >= (_PART if is_part else _SIMILAR) * len(one | other)

    for sentence, found in [(name, meaning(name)) for name in kept] + [(one.sentence, one.meaning) for one in said]:
        if found not in names:
            rarest = sorted(found, key=lambda term: (frequency[term], term))[: int(len(found) * (1 - _PART)) + 1]
            others = (other for term in rarest for other in leaders[term][:_MAX_RIVALS])
            leader = next((other for other in others if is_alike(found, other)), None)
            names[found] = sentence if leader is None else names[leader]
            for term in rarest if leader is None else ():
                leaders[term].append(found)
    clusters: defaultdict[str, list[_Said]] = defaultdict(list)
    for one in said:
        clusters[names[one.meaning]].append(one)
    return clusters


def _asked(one: _Said, ask: Ask) -> Incident:
    """The check that the agent ran in answer is the one that the person meant."""
    run = next((run for step in one.following for run in step.runs if run.family == ask.family), None)
    check = f"`{command_name(run.argv)}`" if run else f"the {ask.family} command"
    said = (check.strip("`"), "before") if ask.family else ask.terms
    lesson = Lesson(ask.rule.format(check=check), ask.place, said)
    fault = Fault("request", ask.signature, one.sentence)
    return Incident(fault, one.step, _cost(lesson), lesson, f"the agent ran {check}" if run else "")


def _repeated(name: str, members: Sequence[_Said]) -> Iterator[Incident]:
    """A directive is a rule as it stands. Other words must recur exactly, or more often, to mean the same."""
    directives = [one.sentence for one in members if one.is_directive]
    is_frequent = len({one.step.session for one in members}) >= _FREQUENT
    if not (is_frequent or 2 * len(directives) >= len(members)):
        members = [one for one in members if one.meaning == members[0].meaning]
        directives = [one.sentence for one in members if one.is_directive]
    wording = safe_sentence(Counter(directives or [one.sentence for one in members]).most_common(1)[0][0])
    said = tuple(sorted(set(terms(members[0].sentence)) - _words("filler")))
    is_correction = bool(directives) or all(one.is_rebuke for one in members)
    follow_work = all(one.follows_work for one in members)
    if is_correction:
        lesson = Lesson(f"{wording[:1].upper()}{wording[1:]}.", terms=said, is_stemmed=True)
    elif not is_frequent and (_STATEMENT.match(wording) or not (follow_work or len(said) > _FEW_TERMS)):
        return
    elif is_frequent and follow_work and not members[0].meaning & _words("outward"):
        lesson = Lesson(f"After a change, do this without being asked: “{wording}”.", terms=said, is_stemmed=True)
    else:
        lesson = Lesson(f"People ask this again and again: “{wording}”.", "slash command", said, is_stemmed=True)
    for one in members:
        yield Incident(
            Fault("correction" if is_correction else "request", name, one.sentence), one.step, _cost(lesson), lesson
        )


def _cost(lesson: Lesson) -> int:
    """A saved command only spares typing. Otherwise a person had to notice a mistake and write."""
    return 1 if lesson.place == "slash command" else _CORRECTION_COST


def _terms(text: str) -> list[str]:
    """A word in backticks counts even if it is a stop word, as `any` is."""
    quoted = (word for word in _CODE_WORD.findall(text) if word in STOP_WORDS)
    return [*(_synonyms().get(term, term) for term in terms(text)), *quoted]


@cache
def _synonyms() -> dict[str, str]:
    return {term: group[0] for group in map(terms, knowledge().words["synonyms"].splitlines()) for term in group}


def _words(name: str) -> frozenset[str]:
    return _stems(knowledge().words[name])


@cache
def _stems(words: str) -> frozenset[str]:
    return frozenset(_terms(words))
