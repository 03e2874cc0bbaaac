"""A shortlist as people read it: in a terminal, or as a page."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Column
from rich.text import Text

from outrider.engine.scout.shortlist import Opportunity
from outrider.engine.text import counted, shorten
from outrider.report.policy import policy_lines
from outrider.report.terminal import table
from outrider.sources.files import StrPath
from outrider.workflows.scout.shortlist import ScoutedRepo, Shortlist

__all__ = ["drawn_part", "plain_part", "write_scout_page"]

_SIMILAR_SHOWN = 3
_SCORE_LEGEND = "A score of 1x is the average of the eligible issues."
_NEXT_STEP = "Have your agent fix the top pick, or print a brief for it:"
_LONGEST_TABLE = 200
"""A longer list is printed as plain lines, since laying out a table takes a millisecond a row."""


def drawn_part(shortlist: Shortlist) -> Iterator[RenderableType]:
    """Each repository with its policy, then the table."""
    for repo in shortlist.repos:
        yield Text(_heading(repo), "bold")
        yield from (*_repo_lines(repo), "")
    if 0 < len(shortlist.opportunities) <= _LONGEST_TABLE:
        yield _table(shortlist)
        yield ""


def plain_part(shortlist: Shortlist) -> str:
    """What follows the table. It is never wrapped, so that the command in it can be copied."""
    listed, eligible = len(shortlist.opportunities), sum(repo.eligible for repo in shortlist.repos)
    lines = list(_plain_rows(shortlist)) if listed > _LONGEST_TABLE else []
    lines.append(f"Listed {listed:,} of {counted(eligible, 'eligible issue')}." if listed else "No issue is eligible.")
    if listed:
        lines[-1] += f" {_SCORE_LEGEND}"
    if shortlist.excluded:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in _exclusion_counts(shortlist))
        lines.append(f"Excluded {len(shortlist.excluded):,}: {reasons}.")
    if advice := _no_good_pick(shortlist):
        lines += ["", advice]
    if shortlist.next_command:
        lines += ["", _NEXT_STEP, *(f"  {command}" for command in _next_commands(shortlist))]
    return "\n".join(lines)


def write_scout_page(path: StrPath, shortlist: Shortlist) -> None:
    from outrider.report.pages import render_page, write_page

    page = render_page(
        "scout.html",
        shortlist=shortlist,
        heading=_heading,
        score=_score,
        no_good_pick=_no_good_pick(shortlist),
        repo_lines=_repo_lines,
        exclusion_counts=_exclusion_counts(shortlist),
        next_step=_NEXT_STEP,
        commands=_next_commands(shortlist),
    )
    write_page(path, page)


def _next_commands(shortlist: Shortlist) -> list[str]:
    """Return the lines of `work` and `brief`. They take the same options, but `work` needs a clone."""
    if not shortlist.next_command:
        return []
    program, _, target, *options = shortlist.next_command
    clone = target if os.path.isdir(target) else "YOUR_CLONE"
    work = [program, "work", clone, *options, "--agent", "NAME"]
    return [shlex.join(work), shlex.join(shortlist.next_command)]


def _no_good_pick(shortlist: Shortlist) -> str:
    if shortlist.has_good_pick or not shortlist.opportunities:
        return ""
    return "There is no good pick: issues as old, vague or unbacked as these are seldom fixed."


def _score(pick: Opportunity) -> str:
    digits = 2 if pick.relative_score < 0.1 else 1
    return f"{pick.relative_score:.{digits}f}x"


def _heading(repo: ScoutedRepo) -> str:
    counts = f"{counted(repo.issues, 'issue')}, {counted(repo.pull_requests, 'pull request')}"
    return f"{repo.repo_full_name}: {'not read' if repo.error else counts}"


def _repo_lines(repo: ScoutedRepo) -> Iterator[str]:
    if repo.policy is None:
        yield str(repo.error)
        return
    yield from policy_lines(repo.policy)
    if (fatigue := repo.policy.fatigue).level != "none":
        signs = "; ".join(item.summary for item in fatigue.evidence if item.weight)
        yield f"AI-policy fatigue: {fatigue.level}, so scores are multiplied by {fatigue.multiplier:g} ({signs})."
    if repo.objection:
        yield f"Nothing is offered: {repo.objection}" + ("" if repo.objection.endswith('"') else ".")
    yield from (f"Note: {note}." for note in repo.notes)


def _exclusion_counts(shortlist: Shortlist) -> list[tuple[str, int]]:
    return list(Counter(exclusion.reason for exclusion in shortlist.excluded).most_common())


def _cells(shortlist: Shortlist, pick: Opportunity) -> tuple[str, str, str, str]:
    name = f"{pick.repo_full_name if len(shortlist.repos) > 1 else ''}#{pick.issue_number}"
    similar = " ".join(f"#{other.issue_number}" for other in pick.similar[:_SIMILAR_SHOWN])
    why = "; ".join((*pick.reasons, f"similar: {similar}") if similar else pick.reasons)
    return name, _score(pick), shorten(pick.title, 200), f"a weak pick; {why}" if pick.weak else why


def _table(shortlist: Shortlist) -> RenderableType:
    rows = table(Column("", justify="right"), "Issue", Column("Score", justify="right", no_wrap=True), "Title, and why")
    for rank, pick in enumerate(shortlist.opportunities, 1):
        name, score, title, why = _cells(shortlist, pick)
        rows.add_row(str(rank), Text(name, "cyan"), score, Text.assemble((title, "bold"), "\n", (why, "dim")))
    return rows


def _plain_rows(shortlist: Shortlist) -> Iterator[str]:
    for rank, pick in enumerate(shortlist.opportunities, 1):
        name, score, title, why = _cells(shortlist, pick)
        yield f"{rank:5}  {name}  {score}  {title}\n       {why}"
    yield ""
