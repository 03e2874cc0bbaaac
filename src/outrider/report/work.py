"""A run of `work` as people read it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from outrider.engine.agents.model import AgentUsage, total_usage
from outrider.engine.check.feedback import problem_lines
from outrider.engine.governor.objections import CONSENT_CODES
from outrider.engine.text import counted, dollars, shorten
from outrider.engine.work.records import WorkItem, WorkRound, WorkRun
from outrider.report.proof import proof_lines
from outrider.report.terminal import show, table
from outrider.sources.files import StrPath
from outrider.workflows.work.history import CleanedRuns

__all__ = ["describe_cleaning", "show_details", "show_runs", "show_summary", "write_run_page"]

_COLUMNS = ("Issue", "Status", "Rounds", "Cost", "Branch")
_VERDICTS = {"allow": "it may be sent", "ask": "a person may send it", "deny": "it must not be sent"}


def show_summary(run: WorkRun) -> None:
    """Print the table of items, what to do about each, and how to go on."""
    _show_table(run)
    for item in run.items:
        _print(["", *_outcome_lines(run, item)])
    _print(["", *_closing_lines(run)])
    if any(item.all_rounds for item in run.items):
        _print([f"See the diff, the rounds and the pull request with `outrider work show {run.run_id}`."])


def show_details(run: WorkRun) -> None:
    _print([f"Run {run.run_id} in {run.repo}, from {run.base_branch} at {run.base[:12]}", ""])
    _show_table(run)
    for item in run.items:
        _print(["", *_outcome_lines(run, item), *_detail_lines(item)])
    if closing := list(_closing_lines(run)):
        _print(["", *closing])


def show_runs(runs: Sequence[WorkRun]) -> None:
    if not runs:
        show("There is no run yet. Start one with `outrider work --agent NAME`.")
        return
    rows = table("Run", "Started (UTC)", "Repository", "Items", "Outcome", "Cost")
    for run in runs:
        names = shorten(" ".join(item.name for item in run.items), 40)
        counts = Counter(_status(run, item) for item in run.items)
        outcome = ", ".join(f"{count} {status}" for status, count in counts.items())
        rows.add_row(run.run_id, f"{run.started_at:%Y-%m-%d %H:%M}", run.repo, names, outcome, _run_cost(run))
    show(rows)


def describe_cleaning(cleaned: CleanedRuns) -> str:
    lines = [f"Removed the workspaces of {counted(len(cleaned.workspaces), 'run')}."]
    if cleaned.forgotten:
        lines.append(f"Forgot {counted(len(cleaned.forgotten), 'run')}.")
    if cleaned.running:
        lines.append(f"Still going on, and left alone: {', '.join(cleaned.running)}.")
    return "\n".join(lines)


def write_run_page(path: StrPath, run: WorkRun) -> None:
    from outrider.report.pages import render_page, write_page

    page = render_page(
        "work.html",
        run=run,
        columns=(*_COLUMNS, "Title"),
        rows=[_row(run, item) for item in run.items],
        cost=_run_cost(run),
        closing_lines=list(_closing_lines(run)),
        describe_round=_describe_round,
        governor_lines=_governor_lines,
        proof_lines=proof_lines,
    )
    write_page(path, page)


def _show_table(run: WorkRun) -> None:
    rows = table(*_COLUMNS)
    for item in run.items:
        rows.add_row(*_row(run, item))
    show(rows)


def _row(run: WorkRun, item: WorkItem) -> tuple[str, ...]:
    return item.name, _status(run, item), str(len(item.rounds)), _cost(item.usage), item.branch or ""


def _status(run: WorkRun, item: WorkItem) -> str:
    return "running" if run.is_running and item.can_resume else item.status


def _cost(usage: AgentUsage) -> str:
    return dollars(usage.cost_usd)


def _run_cost(run: WorkRun) -> str:
    return _cost(total_usage(item.usage for item in run.items))


def _outcome_lines(run: WorkRun, item: WorkItem) -> Iterator[str]:
    yield f"{item.name} {item.title}".rstrip()
    lines = [f"{_status(run, item).capitalize()}: {item.reason.removesuffix('.')}."]
    lines += proof_lines(item.proof) if item.proof else []
    lines += [*_governor_lines(item), *item.notes]
    if item.submitted:
        lines.append("It was sent with your --submit command.")
    if item.commands:
        lines += ["To send it:", *(f"  {command}" for command in item.commands)]
    if item.last_patch_id and not item.branch:
        which = f" --issue {item.issue_number}" if len(run.items) > 1 else ""
        lines.append(f"The last patch is kept: `outrider work show {run.run_id}{which} --patch`.")
    yield from _indented(lines)


def _governor_lines(item: WorkItem) -> Iterator[str]:
    """The consents that are missing by default are left to `governor status`."""
    if item.governor is None:
        return
    yield f"Governor: {_VERDICTS[item.governor.verdict]}."
    for objection in item.governor.objections:
        if objection.code not in CONSENT_CODES:
            yield f"  {objection.detail} {objection.action}".rstrip()
    yield from (f"  AI policy: {obligation}" for obligation in item.governor.obligations)


def _detail_lines(item: WorkItem) -> Iterator[str]:
    for each in item.all_rounds:
        yield from ("", f"  {_describe_round(item, each)}")
        problems = "\n".join(problem_lines(each.problems)) if each.proof else each.output
        yield from _indented(problems.rstrip().splitlines(), 4)
    if item.pull_request:
        yield from ("", f"  Pull request: {item.pull_request.title}")
        yield from _indented(item.pull_request.body.splitlines(), 4)
    if item.diff:
        yield from ("", item.diff.rstrip("\n"))


def _describe_round(item: WorkItem, each: WorkRound) -> str:
    if each not in item.rounds:
        verdict = "not finished"
    elif each.proof is None:
        verdict = "not yet checked"
    else:
        verdict = "passed" if each.passed else "refused"
    facts = [f"{each.seconds:.1f} s"]
    if each.usage.cost_usd is not None:
        facts.append(_cost(each.usage))
    if each.usage.turns is not None:
        facts.append(counted(each.usage.turns, "turn"))
    if each.reason:
        facts.append(each.reason)
    return f"Round {each.number}, {each.agent}: {verdict} ({', '.join(facts)})"


def _closing_lines(run: WorkRun) -> Iterator[str]:
    yield from (f"Note: {note.removesuffix('.')}." for note in run.notes)
    unfinished = [item for item in run.items if item.can_resume]
    if unfinished and not run.is_running:
        times = [item.retry_at for item in unfinished if item.retry_at]
        when = f"After {max(times):%Y-%m-%d %H:%M} UTC" if times else "Once the cause is gone"
        yield f"{when}, go on with `outrider work resume {run.run_id}`."


def _indented(lines: Sequence[str], width: int = 2) -> Iterator[str]:
    return (f"{' ' * width}{line}".rstrip() for line in lines)


def _print(lines: Sequence[str]) -> None:
    """Commands and diffs must not be wrapped."""
    for line in lines:
        show(Text(line, no_wrap=True, overflow="ignore"))
