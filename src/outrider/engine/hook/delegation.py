"""Handing work to GitHub's own coding agent, which answers with a pull request in the user's name."""

import re
from collections.abc import Mapping

from outrider.engine.governor.submission import Submission, from_fields

__all__ = ["delegated_pull", "names_copilot"]

_COPILOT = r"(?i)(?<![\w-])copilot(?:-swe-agent)?(?![\w-])"
_TASK_FIELDS = ("prompt", "problem_statement", "custom_instructions")


def names_copilot(assignees: object) -> bool:
    """Say whether a login, or a list of them, includes the agent."""
    return bool(re.search(_COPILOT, str(assignees)))


def delegated_pull(fields: Mapping[str, object], target: str | None) -> Submission:
    """Make the submission for an API call that starts the agent. The task is its text."""
    task = next(filter(None, map(fields.get, _TASK_FIELDS)), None)
    return from_fields("open_pr", {"title": fields.get("title"), "body": task}, target)._replace(is_delegated=True)
