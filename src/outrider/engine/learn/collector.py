"""Collecting the steps of many logs, each once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from outrider.engine.learn.digest import digest_event
from outrider.engine.learn.events import CALLS, Event
from outrider.engine.learn.paths import is_under, normal_path
from outrider.engine.learn.steps import LogOrigin, LogStep

__all__ = ["StepCollector"]

_Key = tuple[str, ...]
_SECOND_HAND = ("specstory", "cursor")
"""These formats have no ids of calls, so only the session's id shows that one repeats another log."""


class StepCollector:
    """It takes the logs one by one. `checkouts` are the project's folders, as far as they are known beforehand."""

    def __init__(self, checkouts: Sequence[str] = ()) -> None:
        self._checkouts = tuple(sorted(map(normal_path, checkouts), key=len, reverse=True))
        self._steps: dict[_Key, LogStep] = {}
        self._prompts: set[tuple[str, str, str]] = set()

    def add(self, origin: LogOrigin, events: Iterable[Event]) -> None:
        prompts: dict[_Key, Event] = {}
        copied_sessions = set()
        for event in events:
            key = self._key(event, origin)
            known = self._steps.get(key)
            if known is None or _tells_more(event, known):
                self._steps[key] = digest_event(event, origin, _checkout(event.cwd, origin.cwd, self._checkouts))
                if event.kind in ("prompt", "aside"):
                    prompts[key] = event
            elif known.session != event.session:
                copied_sessions.add(known.session)
        self._drop_copied_prompts(prompts, copied_sessions)

    def threads(self) -> list[list[LogStep]]:
        """Return the steps of each agent and subagent, in order. A session is taken from the format that tells most."""
        threads: defaultdict[tuple[str, str, str], list[LogStep]] = defaultdict(list)
        for step in self._steps.values():
            threads[step.session, step.origin.agent, step.event.thread].append(step)
        best: dict[str, int] = {}
        for session, agent, _ in threads:
            best[session] = min(_rank(agent), best.get(session, len(_SECOND_HAND)))
        return [steps for (session, agent, _), steps in threads.items() if _rank(agent) == best[session]]

    def _key(self, event: Event, origin: LogOrigin) -> _Key:
        if not event.id:
            return event.session, event.kind, event.time or str(len(self._steps)), event.text
        return origin.agent, event.id, "" if event.kind in CALLS else event.text

    def _drop_copied_prompts(self, prompts: dict[_Key, Event], copied_sessions: set[str]) -> None:
        """A copy may give its prompts new ids, but it keeps their times and the ids of its calls."""
        for key, event in prompts.items():
            if any((session, event.time, event.text) in self._prompts for session in copied_sessions):
                del self._steps[key]
        self._prompts.update((event.session, event.time, event.text) for event in prompts.values())


def _rank(agent: str) -> int:
    return _SECOND_HAND.index(agent) + 1 if agent in _SECOND_HAND else 0


def _tells_more(event: Event, known: LogStep) -> bool:
    if known.event.exit_code is not None:
        return False
    return event.exit_code is not None or (known.outcome == "unknown" and event.outcome != "unknown")


@lru_cache(maxsize=1024)
def _checkout(cwd: str, started: str, checkouts: tuple[str, ...]) -> str:
    """Return the checkout that holds a folder, or else the folder itself."""
    cwd = normal_path(cwd or started)
    for root in (*checkouts, normal_path(started)):
        if root != "/" and is_under(cwd, root):
            return root
    return cwd
