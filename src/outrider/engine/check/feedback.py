"""A patch's problems in words, for whoever must fix them."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from outrider.engine.problems import Problem, errors_among
from outrider.engine.text import squeeze

__all__ = ["agent_feedback", "problem_lines"]

_MOST_OF_A_KIND = 10
_SHORT_EXCERPT_LINES = 4
_SHORT_EXCERPT_CHARACTERS = 240
_MOST_FEEDBACK_CHARACTERS = 8000
"""Clients cut a hook's text at about 10,000 characters."""


def agent_feedback(problems: Sequence[Problem]) -> str:
    """Return the errors among some problems as text for the agent that must fix them, with their evidence."""
    errors = errors_among(problems)
    text = "\n".join(problem_lines(errors)).strip()
    if len(text) > _MOST_FEEDBACK_CHARACTERS:
        # Every error must be named, and one whole output shows the cause better than a few lines of each.
        text = "\n".join(problem_lines(_with_fewer_excerpts(errors))).strip()
    return text[:_MOST_FEEDBACK_CHARACTERS]


def _with_fewer_excerpts(errors: Sequence[Problem]) -> list[Problem]:
    """Keep the first excerpt whole, and only the end of each other."""
    shortened = []
    has_whole = False
    for error in errors:
        if has_whole:
            ending = error.excerpt.splitlines()[-_SHORT_EXCERPT_LINES:]
            error = replace(error, excerpt="\n".join(ending)[-_SHORT_EXCERPT_CHARACTERS:])
        has_whole = has_whole or bool(error.excerpt)
        shortened.append(error)
    return shortened


def problem_lines(problems: Sequence[Problem]) -> Iterator[str]:
    """Yield the problems by kind, the errors first, with a blank line after each kind."""
    ranked = sorted(problems, key=_kind)
    for (severity, code, action), group in groupby(ranked, key=_kind):
        alike = list(group)
        yield f"{severity}: {code}. {action}"
        for problem in alike[:_MOST_OF_A_KIND]:
            yield f"  {_place(problem)}{squeeze(problem.detail)}"
            yield from (f"    | {line}" for line in problem.excerpt.splitlines())
        if len(alike) > _MOST_OF_A_KIND:
            yield f"  and {len(alike) - _MOST_OF_A_KIND:,} more"
        yield ""


def _kind(problem: Problem) -> tuple[str, str, str]:
    return problem.severity, problem.code, problem.action


def _place(problem: Problem) -> str:
    if not problem.path:
        return ""
    # A line that starts with `::` would be a command to a CI runner.
    prefix = "./" if problem.path.lstrip().startswith(":") else ""
    return f"{prefix}{squeeze(problem.place)}: "
