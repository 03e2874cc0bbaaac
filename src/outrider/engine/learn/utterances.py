"""The messages that people typed, each once and with its surroundings."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from outrider.engine.learn.sentences import INSTRUCTION_FILE, TypedMessage, read_message
from outrider.engine.learn.steps import LogStep
from outrider.engine.times import parse_time

__all__ = ["Utterance", "read_utterances"]

_WINDOW = 12
_LONG_PROMPT = 100
_AT_ONCE = timedelta(minutes=2)
_DISTINCTIVE_LENGTH = 20
_REPLAYED_MESSAGES = 5


class Utterance(NamedTuple):
    """One message of a person's, with its surroundings."""

    step: LogStep
    message: TypedMessage
    is_rebuke: bool
    """It came with a rejection, or right after one."""
    follows_work: bool
    earlier: Sequence[LogStep]
    following: Sequence[LogStep]

    @property
    def was_recorded(self) -> bool:
        """Return whether the agent went on to edit an instruction file."""
        paths = (path for step in self.following if step.changed_files for path in step.event.paths)
        return any(map(INSTRUCTION_FILE.search, paths))


def read_utterances(threads: Sequence[Sequence[LogStep]]) -> list[Utterance]:
    sent_again = set(_sent_again(threads))
    utterances = []
    first_session: dict[str, str] = {}
    for thread in threads:
        own = _utterances(thread, sent_again)
        replayed = _replayed(own, first_session)
        utterances += [utterance for utterance in own if utterance.step.typed not in replayed]
    return utterances


def _replayed(utterances: Sequence[Utterance], first_session: dict[str, str]) -> set[str]:
    """Return the messages that a session took over from another, if there are too many for chance.

    A conversation that moves to another agent gets new ids and times. `first_session` is updated with the new messages.
    """
    sources = {}
    for step in (utterance.step for utterance in utterances):
        source = first_session.setdefault(step.typed, step.session)
        if source != step.session and len(step.typed) >= _DISTINCTIVE_LENGTH:
            sources[step.typed] = source
    shared = Counter(sources.values())
    return {text for text, source in sources.items() if shared[source] >= _REPLAYED_MESSAGES}


def _sent_again(threads: Sequence[Sequence[LogStep]]) -> Iterator[str]:
    """Yield the id of each long prompt that was pasted into a new session at once, and so was asked only once."""
    prompts = (step.event for thread in threads for step in thread if step.event.kind == "prompt")
    long_prompts = sorted((event.text, event.time, event.id) for event in prompts if len(event.text) > _LONG_PROMPT)
    for (text, time, _), (next_text, next_time, next_id) in pairwise(long_prompts):
        if text == next_text and next_id and _is_soon_after(next_time, time):
            yield next_id


def _is_soon_after(time: str, earlier_time: str) -> bool:
    later, earlier = parse_time(time), parse_time(earlier_time)
    return bool(earlier and later and earlier < later < earlier + _AT_ONCE)


def _utterances(thread: Sequence[LogStep], sent_again: Container[str]) -> list[Utterance]:
    found: list[Utterance] = []
    follows_work = False
    for at, step in enumerate(thread):
        follows_work |= step.is_call
        if not step.typed or step.event.id in sent_again:
            continue
        earlier = thread[max(0, at - _WINDOW) : at]
        is_rebuke = step.outcome == "rejected" or _follows_rejection(earlier)
        message = read_message(step.typed, is_rebuke=is_rebuke, follows_work=follows_work)
        if message.asks_to_keep and found and _keep_directives(found):
            continue
        found.append(Utterance(step, message, is_rebuke, follows_work, earlier, thread[at + 1 : at + _WINDOW]))
    return found


def _follows_rejection(earlier: Sequence[LogStep]) -> bool:
    last = next((step for step in reversed(earlier) if step.event.kind != "interrupt"), None)
    return last is not None and last.outcome == "rejected" and not last.typed


def _keep_directives(utterances: list[Utterance]) -> bool:
    """Apply a bare "remember this" to the directives of the last message, and return whether it had any."""
    sentences = utterances[-1].message.sentences
    kept = [it._replace(force="standing") for it in sentences if it.is_general_order]
    if kept:
        utterances[-1] = utterances[-1]._replace(message=TypedMessage(kept))
    return bool(kept)
