"""An agent's turns: noting the files as one begins, and checking the agent's changes when it wants to stop."""

import os
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

from outrider.engine.hook.events import HookEvent
from outrider.engine.problems import Problem, errors_among
from outrider.errors import OutriderError
from outrider.sources.git import Git
from outrider.store.conversations import CONVERSATIONS, Conversation, WatchedTree
from outrider.store.init import marked_agents, read_initialized
from outrider.workflows.hook import baselines

if TYPE_CHECKING:
    from outrider.engine.check.proof import Proof

__all__ = ["StopOutcome", "begin_turn", "end_turn", "is_guarded"]

_SECONDS_FOR_A_TEST_RUN = 600


class StopOutcome(NamedTuple):
    verdict: Literal["send-back", "give-up", "pass", "unseen"]
    """`unseen` means that the conversation's start was missed, so that the agent's changes are unknown."""
    errors: tuple[Problem, ...] = ()
    proofs: "tuple[Proof, ...]" = ()
    times_sent_back: int = 0
    most_times: int = 0


def is_guarded(agent: str, session: str, folders: Iterable[str]) -> bool:
    """Say whether `init` was run for the agent in any of these folders, or anywhere that the conversation has been."""
    conversation = CONVERSATIONS.get(f"{agent} {session}")
    return bool(_initialized(agent, [*folders, *(conversation.trees if conversation else ())]))


def begin_turn(agent: str, event: HookEvent) -> None:
    """Note the files as they are. What changed since the agent last stopped is the user's work."""
    key = f"{agent} {event.session}"
    conversation = CONVERSATIONS.get(key) or Conversation(time.time())
    repositories = _initialized(agent, [event.folder, *conversation.trees])
    # Some clients pass on the reason for sending an agent back as a new prompt.
    if not repositories or conversation.is_agents_turn:
        return
    for root, git in repositories.items():
        if root in conversation.trees and _still_has(git, conversation.trees[root]):
            baselines.take_users_changes(git, conversation.trees[root])
        else:
            conversation.trees[root] = baselines.watch_from_now(git)
    conversation.turn_began = time.time()
    conversation.is_agents_turn = event.kind == "prompt"
    CONVERSATIONS.put(key, conversation)


def end_turn(agent: str, event: HookEvent) -> StopOutcome | None:
    """Check what the agent has changed since the conversation began. Return None if there is nothing to say."""
    key = f"{agent} {event.session}"
    conversation = CONVERSATIONS.get(key)
    if conversation is None:
        return _begin_late(agent, event)
    try:
        outcome = _judge_turn(conversation, _initialized(agent, [event.folder, *conversation.trees]))
    except OutriderError:
        CONVERSATIONS.put(key, _with_turn_over(conversation))
        raise
    is_sent_back = outcome is not None and outcome.verdict == "send-back"
    CONVERSATIONS.put(key, conversation if is_sent_back else _with_turn_over(conversation))
    return outcome


def _with_turn_over(conversation: Conversation) -> Conversation:
    conversation.is_agents_turn, conversation.times_sent_back = False, 0
    for watched in conversation.trees.values():
        watched.errors = ()
    return conversation


def _begin_late(agent: str, event: HookEvent) -> StopOutcome | None:
    begin_turn(agent, event)
    return StopOutcome("unseen") if _initialized(agent, [event.folder]) else None


def _judge_turn(conversation: Conversation, repositories: dict[str, Git]) -> StopOutcome | None:
    errors: list[Problem] = []
    proofs = []
    for root, git in repositories.items():
        if root not in conversation.trees:
            conversation.trees[root] = baselines.watch_from_time(git, conversation.turn_began)
        watched = conversation.trees[root]
        if baselines.take_agents_changes(git, watched):
            watched.errors = ()
            if watched.latest != watched.base:
                watched.errors, proof = _check(git, watched)
                proofs.append(proof)
        errors += watched.errors
    if errors:
        return _send_back(conversation, errors)
    return StopOutcome("pass", proofs=tuple(proofs)) if proofs else None


def _check(git: Git, watched: WatchedTree) -> "tuple[tuple[Problem, ...], Proof]":
    """Return the errors that are the agent's to fix, and what the tests showed.

    The repository's rules for pull requests are left to the governor, since there may never be one.
    """
    from msgspec.structs import replace

    from outrider.workflows.check import check

    base, head = baselines.commits_to_compare(git, watched)
    if read_initialized(git):
        result = check(git.root, base=base, head=head, run=True, timeout=_SECONDS_FOR_A_TEST_RUN)
        proof = result.proof
    else:
        result = check(git.root, base=base, head=head)
        proof = replace(result.proof, reason=f"run `outrider init` in {git.root} to allow them")
    errors = [error for error in errors_among(result.patch_findings) if error.code != "tests_not_run"]
    return tuple(errors), proof


def _send_back(conversation: Conversation, errors: list[Problem]) -> StopOutcome:
    from outrider.workflows.settings import load_operator_policy

    most_times = int(load_operator_policy().spec.max_iterations)
    # The user may have asked for a test to be deleted. Having been told, they need not wait through it all again.
    names = {f"{error.code} {error.path} {error.detail}" for error in errors}
    if names <= conversation.errors_told and all(error.code != "broken_test" for error in errors):
        most_times = min(most_times, 1)
    if conversation.times_sent_back >= most_times:
        conversation.errors_told |= names
        return StopOutcome("give-up", tuple(errors), (), conversation.times_sent_back, most_times)
    conversation.times_sent_back += 1
    conversation.is_agents_turn = True
    return StopOutcome("send-back", tuple(errors), (), conversation.times_sent_back, most_times)


def _initialized(agent: str, folders: Iterable[str]) -> dict[str, Git]:
    """Return the work trees of these folders in which `init` set the agent up, by their roots."""
    found = {}
    for folder in dict.fromkeys(folders):
        git = Git.find(folder) if os.path.isdir(folder) else None
        if git and not git.bare and agent in marked_agents(git):
            found[os.fspath(git.root)] = git
    return found


def _still_has(git: Git, watched: WatchedTree) -> bool:
    """A conversation may be resumed after git has pruned its trees."""
    return git.attempt("rev-list", "--quiet", "--objects", watched.base, watched.latest, "--").returncode == 0
