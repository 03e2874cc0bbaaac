"""Answering an event that may be a submission, or that begins or ends an agent's turn.

A client lets a call go on if its hook crashes or takes too long. So a submission is judged in a process of its own,
and whatever becomes of that, this one answers.
"""

import json
import os
import re
import sys

from outrider.engine.hook.answers import notice_answer, permission_answer, send_back_answer
from outrider.engine.hook.clients import HOOK_CLIENTS, HookClient, recognise_client
from outrider.engine.hook.events import HookEvent, read_event
from outrider.engine.text import last_line

__all__ = ["answer_event"]

_DEADLINE_SECONDS = 8


def answer_event(text: str, client_name: str | None, init_only: bool) -> dict[str, object] | None:
    """Return the answer to an event, or None. With `init_only`, submissions are guarded only where `init` was run."""
    recognised = _recognise(text)
    if init_only and recognised.name == "cursor" and client_name != "cursor":
        return None  # Cursor also runs the hooks of Claude Code, and `init` gives it its own.
    client = HOOK_CLIENTS[client_name] if client_name else recognised
    try:
        event = read_event(client, json.loads(text))
        event = event._replace(folder=event.folder or os.getcwd())
        if event.kind == "tool":
            return _answer_tool_call(client, event, init_only)
    except Exception as error:
        reason = f"outrider could not judge what may be a submission, so a person must: {error}"
        return permission_answer(client, "ask", reason)
    return _answer_turn(client, event) if event.kind else None


def _recognise(text: str) -> HookClient:
    """Search the text, so that even a damaged event is answered in its client's form."""
    name = re.search(r'"hook_event_name"\s*:\s*"(\w+)"', text)
    try:
        keys = set(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        keys = set(re.findall(r'"(\w+)"\s*:', text))
    return recognise_client(name[1] if name else "", keys)


def _answer_tool_call(client: HookClient, event: HookEvent, init_only: bool) -> dict[str, object] | None:
    from outrider.workflows.hook.calls import find_submissions

    submissions = find_submissions(event.tool, event.arguments, os.path.join(event.folder, event.tool_folder))
    if not submissions:
        return None
    scope = [client.name, event.session, event.folder] if init_only else None
    decision, reason = _judge_apart(json.dumps([submissions, scope]))
    return permission_answer(client, decision, reason) if decision else None


def _judge_apart(question: str) -> tuple[str | None, str]:
    import subprocess

    line = [sys.executable, "-P", "-m", "outrider.cli.hook_judge"]  # With -P, nothing is imported from the repository.
    try:
        done = subprocess.run(line, input=question.encode(), capture_output=True, timeout=_DEADLINE_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise RuntimeError(f"it took more than {_DEADLINE_SECONDS} s") from error
    if done.returncode:
        last_words = last_line(done.stderr.decode(errors="replace"))
        raise RuntimeError(last_words or f"the governor ended with status {done.returncode}")
    decision, reason = json.loads(done.stdout)
    return decision, reason


def _answer_turn(client: HookClient, event: HookEvent) -> dict[str, object] | None:
    """A failure here is not the agent's to fix, so it never holds the agent, and the user is told."""
    from outrider.errors import explain
    from outrider.workflows.hook.turns import begin_turn, end_turn

    try:
        if event.kind != "stop":
            begin_turn(client.name, event)
            return None
        outcome = end_turn(client.name, event)
    except Exception as error:
        return notice_answer(client, f"outrider cannot check this conversation's changes: {explain(error)}")
    if outcome is None:
        return None
    from outrider.report.hook import stop_text

    text = stop_text(outcome)
    return send_back_answer(client, text) if outcome.verdict == "send-back" else notice_answer(client, text)
