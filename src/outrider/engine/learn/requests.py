"""What people type: standing instructions, repeated corrections, and requests that a saved command would spare."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from outrider.engine.learn.faults import Fault, FindingKind
from outrider.engine.learn.knowledge import KnownRequest, knowledge
from outrider.engine.learn.meanings import Meaning, contradicts, meaning, stems, topics, word_list
from outrider.engine.learn.occurrences import MANY_SESSIONS, MIN_SESSIONS, Lesson, Occurrence
from outrider.engine.learn.sentences import INSTRUCTION_FILE, TypedSentence
from outrider.engine.learn.utterances import Utterance
from outrider.engine.learn.wording import HIDDEN, bypasses_guard, command_name, safe_sentence, speaks_of_credentials

__all__ = ["find_requests"]

_CORRECTION_COST = 4
"""A person had to notice a mistake and write."""
_STANDING_COST = 8
"""They also took the trouble to state a rule."""
_FORCES = ("request", "hint", "directive", "standing")
_SIMILAR = 0.6
_SIMILAR_PART = 0.5
_SAME_WISH = 0.75
_RECORDED_OVERLAP = 0.4
"""If the agent wrote a wish down, it is in the instructions, although in other words."""
_MAX_RIVALS = 200
_MIN_REBUKE_WORDS = 4
_LONG_REQUEST = 8
_STATEMENT = re.compile(r"(?i)(?:i|it|the|this|that|there|here|if|a|an|my|we|still|same|\d+)\b")


class _Wish(NamedTuple):
    utterance: Utterance
    sentence: TypedSentence

    @property
    def session(self) -> str:
        return self.utterance.step.session

    @property
    def is_directive(self) -> bool:
        return self.sentence.force in ("directive", "standing")


def find_requests(utterances: Sequence[Utterance], kept: Mapping[str, str]) -> Iterator[Occurrence]:
    """`kept` gives the words of each kept rule by its signature, which stays when the wording drifts."""
    known, others = _known_and_others(utterances)
    rules, rest = _rules_among(_clusters(others, kept), kept)
    for request, wishes in known.items():
        # The person's own rule says it better than ours.
        if stated := next((name for name, members in rules.items() if _covers(members, request)), None):
            rules[stated] += wishes
        else:
            yield from (_known_occurrence(wish, request) for wish in wishes)
    for name, wishes in rules.items():
        yield from _occurrences("correction", name if name in kept else _wording(wishes), wishes, _rule_lesson(wishes))
    for wishes in rest:
        if len(wishes) >= MIN_SESSIONS:
            yield from _repeated_request(wishes)


def _known_and_others(utterances: Sequence[Utterance]) -> tuple[dict[KnownRequest, list[_Wish]], list[_Wish]]:
    known: defaultdict[KnownRequest, list[_Wish]] = defaultdict(list)
    others = []
    for utterance in utterances:
        for sentence in utterance.message.sentences:
            wish = _Wish(utterance, sentence)
            if request := _known_request(wish):
                known[request].append(wish)
            elif _says_something(wish):
                others.append(wish)
    return known, others


def _known_request(wish: _Wish) -> KnownRequest | None:
    if wish.sentence.force == "standing":
        return None
    found = frozenset(term for term in wish.sentence.meaning if not term.isdigit())
    for request in knowledge().requests:
        if _has_needs(found, request) and found <= stems(" ".join((*request.needs, request.allows))):
            return request
    return None


def _has_needs(found: Meaning, request: KnownRequest) -> bool:
    return all(found & stems(words) for words in request.needs)


def _covers(wishes: Sequence[_Wish], request: KnownRequest) -> bool:
    rule = _best(wishes).sentence
    extra = rule.meaning - stems(" ".join((*request.needs, request.allows)))
    return request.home != "slash command" and _has_needs(rule.meaning, request) and len(extra) <= 1


def _says_something(wish: _Wish) -> bool:
    """Leave out approvals, what is about one case, and requests to edit the instructions."""
    sentence = wish.sentence
    if sentence.is_particular or INSTRUCTION_FILE.search(sentence.text):
        return False
    if sentence.force == "request" and len(sentence.meaning) == 1:
        return False
    return wish.is_directive or not sentence.meaning <= word_list("approvals")


class _Clusterer:
    """Each meaning joins the first one like it. Similar sets share one of their rarest terms, so only those meet."""

    def __init__(self, wishes: Sequence[_Wish], kept: Sequence[Meaning]) -> None:
        self.frequency = Counter(term for wish in wishes for term in wish.sentence.meaning)
        self.directives = {wish.sentence.meaning for wish in wishes if wish.sentence.force != "request"}
        self.directives.update(kept)
        self.leaders: defaultdict[str, list[Meaning]] = defaultdict(list)
        self.names: dict[Meaning, str] = {}

    def name_of(self, found: Meaning, own_name: str) -> str:
        if found in self.names:
            return self.names[found]
        rarest = sorted(found, key=lambda term: (self.frequency[term], term))[: len(found) // 2 + 1]
        for term in rarest:
            for leader in self.leaders[term][:_MAX_RIVALS]:
                if self.are_alike(found, leader):
                    return self.names.setdefault(found, self.names[leader])
        for term in rarest:
            self.leaders[term].append(found)
        return self.names.setdefault(found, own_name)

    def are_alike(self, one: Meaning, other: Meaning) -> bool:
        """A directive may come with its reason or its alternative, and so be twice as long."""
        is_part = (one < other or other < one) and one in self.directives and other in self.directives
        return len(one & other) >= (_SIMILAR_PART if is_part else _SIMILAR) * len(one | other)


def _clusters(wishes: Sequence[_Wish], kept: Mapping[str, str]) -> dict[str, list[_Wish]]:
    clusterer = _Clusterer(wishes, [meaning(words) for words in kept.values()])
    for signature, words in kept.items():
        clusterer.name_of(meaning(words), signature)
    counts = Counter(wish.sentence.meaning for wish in wishes)

    def commonest_first(wish: _Wish) -> tuple[int, int, str]:
        return -counts[wish.sentence.meaning], -len(wish.sentence.meaning), wish.utterance.step.event.time

    clusters: defaultdict[str, list[_Wish]] = defaultdict(list)
    for wish in sorted(wishes, key=commonest_first):
        clusters[clusterer.name_of(wish.sentence.meaning, wish.sentence.text)].append(wish)
    return _without_credentials(clusters, kept)


def _without_credentials(clusters: Mapping[str, list[_Wish]], kept: Container[str]) -> dict[str, list[_Wish]]:
    """Return the clusters that could be reported, without the wishes from a message that speaks of a credential."""
    safe = {}
    for name, wishes in clusters.items():
        if name in kept or len(wishes) > 1 or wishes[0].sentence.force == "standing":
            safe[name] = [wish for wish in wishes if not speaks_of_credentials(wish.utterance.step.typed)]
    return {name: wishes for name, wishes in safe.items() if wishes}


def _rules_among(
    clusters: Mapping[str, list[_Wish]], kept: Container[str]
) -> tuple[dict[str, list[_Wish]], list[list[_Wish]]]:
    """Divide the clusters into rules, each wish once, and the rest. Of two opposite rules, only the later holds."""
    rules: dict[str, list[_Wish]] = {name: wishes for name, wishes in clusters.items() if name in kept}
    rest = []
    for name, wishes in sorted(clusters.items(), key=lambda item: _last_said(item[1]), reverse=True):
        if name in kept:
            continue
        if not _is_rule(wishes):
            rest.append(wishes)
            continue
        found = _best(wishes).sentence.meaning
        twin = next((other for other in list(rules)[-_MAX_RIVALS:] if _is_same_topic(found, rules[other])), None)
        if twin is None:
            rules[name] = wishes
        elif not contradicts(found, _best(rules[twin]).sentence.meaning):
            rules[twin] += wishes
    return rules, rest


def _last_said(wishes: Sequence[_Wish]) -> str:
    return max(wish.utterance.step.event.time for wish in wishes)


def _sessions(wishes: Sequence[_Wish]) -> int:
    return len({wish.session for wish in wishes})


def _is_rule(wishes: Sequence[_Wish]) -> bool:
    best = _best(wishes).sentence
    if not best.is_general:
        return False
    if best.force == "standing":
        return True
    # The words given with a rejection are a correction in any language.
    if all(wish.utterance.is_rebuke for wish in wishes) and len(best.text.split()) >= _MIN_REBUKE_WORDS:
        return _sessions(wishes) >= MIN_SESSIONS
    is_mostly_directive = 2 * sum(wish.is_directive for wish in wishes) >= len(wishes)
    return best.force != "request" and _sessions(wishes) >= (MIN_SESSIONS if is_mostly_directive else MANY_SESSIONS)


def _is_same_topic(found: Meaning, wishes: Sequence[_Wish]) -> bool:
    one, other = topics(found), topics(_best(wishes).sentence.meaning)
    return len(one & other) >= max(1, _SAME_WISH * min(len(one), len(other)), len(one | other) / 4)


def _best(wishes: Sequence[_Wish]) -> _Wish:
    """Return the wording that makes the best rule. Among equals it is the first, which is the commonest."""
    return max(wishes, key=lambda wish: (wish.sentence.is_general, _FORCES.index(wish.sentence.force)))


def _wording(wishes: Sequence[_Wish]) -> str:
    return safe_sentence(_best(wishes).sentence.text)


def _rule_lesson(wishes: Sequence[_Wish]) -> Lesson:
    best, wording = _best(wishes), _wording(wishes)
    was_recorded = any(wish.utterance.was_recorded for wish in wishes)
    is_instruction = best.is_directive or (best.sentence.force == "hint" and best.utterance.is_rebuke)
    is_fit = is_instruction and HIDDEN not in wording and not bypasses_guard(wording)
    return Lesson(
        f"{_capitalised(wording)}.",
        gist=best.sentence.text,
        min_overlap=_RECORDED_OVERLAP if was_recorded else _SAME_WISH,
        sessions_to_report=1 if best.sentence.force == "standing" else MIN_SESSIONS,
        sessions_to_write=1 if is_fit else None,
    )


def _capitalised(text: str) -> str:
    """A name such as `iOS` or `src/app` stays as it is."""
    first_word = text.partition(" ")[0].rstrip(",").replace("'", "")
    return text[0].upper() + text[1:] if first_word.isalpha() and first_word.islower() else text


def _known_occurrence(wish: _Wish, request: KnownRequest) -> Occurrence:
    """The check that the agent ran in answer is the one that the person meant."""
    runs = (run for step in wish.utterance.following for run in step.runs if run.family == request.family)
    run = next(runs, None)
    name = command_name(run.argv) if run else f"{request.family} command"
    check = f"`{name}`" if run else f"the {name}"
    phrases = ((name, "before"), (name, "always"), (name, "after")) if request.family else request.phrases
    is_command = request.home == "slash command"
    lesson = Lesson(
        request.rule.format(check=check), request.home, phrases, sessions_to_write=None if is_command else 1
    )
    fault = Fault("request", request.signature, wish.sentence.text)
    cure = f"the agent ran {check}" if run else ""
    return Occurrence(fault, wish.utterance.step, 1 if is_command else _CORRECTION_COST, lesson, cure)


def _repeated_request(wishes: Sequence[_Wish]) -> Iterator[Occurrence]:
    """A request is no rule, however often it comes. A saved command would spare the typing."""
    first = wishes[0].sentence
    if _STATEMENT.match(first.text) or " " not in first.text or any(wish.is_directive for wish in wishes):
        return
    # A long request that comes again on the same day is a second try at one task.
    days = {wish.utterance.step.event.time[: len("2026-01-01")] for wish in wishes}
    is_long = len(first.meaning) >= _LONG_REQUEST
    if is_long and len(days) < MIN_SESSIONS:
        return
    wording = safe_sentence(first.text)
    lesson = Lesson(
        f"People ask this again and again: “{wording}”.",
        "slash command",
        sessions_to_report=MIN_SESSIONS if is_long else MANY_SESSIONS,
        sessions_to_write=None,
        is_vague=True,
    )
    yield from _occurrences("request", wording, wishes, lesson)


def _occurrences(kind: FindingKind, signature: str, wishes: Sequence[_Wish], lesson: Lesson) -> Iterator[Occurrence]:
    for wish in wishes:
        cost = _STANDING_COST if wish.sentence.force == "standing" else _CORRECTION_COST
        fault = Fault(kind, signature, wish.sentence.text)
        yield Occurrence(fault, wish.utterance.step, 1 if kind == "request" else cost, lesson)
