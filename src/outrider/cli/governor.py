"""`outrider governor`."""

from typing import TYPE_CHECKING, Any

import click

from outrider.cli.common import (
    at_most_one,
    json_option,
    now_option,
    parse_time_option,
    print_json,
    print_text,
    text_or_file,
    warn,
)
from outrider.errors import SourceError

if TYPE_CHECKING:
    from collections.abc import Callable
    from datetime import datetime


@click.group("governor")
def command() -> None:
    """Decide whether an agent may submit something now.

    A submission is a pull request, an issue or a comment. By default a person must approve each one. It goes through
    unattended only if both you and the repository have opted in. Every decision is recorded in a ledger.

    \b
    Example:
      outrider governor ask open_pr --title "Retry uploads" && gh pr create --fill
    """


@command.command()
@click.argument("action", type=click.Choice(["open_pr", "open_issue", "comment"]))
@click.argument("repo", default=".")
@click.option("--target", metavar="OWNER/NAME", help="The repository that receives it, if that is not REPO's own.")
@click.option("--title", help="The title that will be sent.")
@click.option("--description", help="The description or comment that will be sent.")
@click.option("--description-file", metavar="FILE", help="Read the description from a file.")
@click.option("--base", metavar="REF", help="The branch that a pull request goes into.")
@click.option("--head", metavar="REF", help="The branch that a pull request sends, if not the current one.")
@click.option("--label", "labels", multiple=True, help="A label that a pull request will have. Repeatable.")
@now_option
@json_option
def ask(description: str | None, description_file: str | None, as_json: bool, **question: Any) -> None:
    """Ask whether a submission may be sent. Exits 0 only if it may.

    REPO is a folder (by default this one), owner/name or a GitHub URL. For a pull request it must be a folder. Only
    commits are checked, so commit your work first.

    \b
    Example:
      outrider governor ask open_pr --title "Retry uploads" --description-file pr.md
    """
    from outrider.report.governor import decision_text
    from outrider.workflows.governor.ask import ask_governor

    description = text_or_file("description", description, description_file)
    decision = ask_governor(description=description, **question)
    _print(decision, decision_text, as_json)
    if decision.event_id is None:
        warn("the decision could not be recorded, so the answer is no")
        raise click.exceptions.Exit(SourceError.exit_code)
    raise click.exceptions.Exit(0 if decision.allowed else 1)


@command.command()
@click.argument("repo", default=".")
@click.option("--budget", type=float, default=0, help="The money spent since the last report.")
@click.option("--turns", type=int, default=0, help="The turns taken since the last report.")
@click.option("--elapsed-ms", type=float, default=0, help="The milliseconds that passed since the last report.")
@click.option("--outcome", type=click.Choice(["done", "failed", "requeued"]), help="How the attempt ended, if it has.")
@now_option
@json_option
def report(as_json: bool, **usage: Any) -> None:
    """Record what an agent has spent, or how its attempt ended.

    This is for a program of your own that drives an agent. The exit code is 1 if a cap in the operator policy is
    reached, and the agent must stop.

    \b
    Example:
      outrider governor report --budget 0.4 --turns 3 --outcome failed
    """
    from outrider.report.governor import run_text
    from outrider.workflows.governor.control import report_run

    result = report_run(**usage)
    _print(result, run_text, as_json)
    raise click.exceptions.Exit(1 if result.should_halt else 0)


@command.command()
@click.argument("repo", default=".")
@now_option
@json_option
def status(repo: str, now: "datetime | None", as_json: bool) -> None:
    """Say what is allowed now, and how to change that.

    REPO is a folder (by default this one), owner/name or a GitHub URL.

    \b
    Example:
      outrider governor status pallets/click
    """
    from outrider.report.governor import status_text
    from outrider.workflows.governor.status import governor_status

    _print(governor_status(repo, now=now), status_text, as_json)


@command.command()
@click.option("--reason", default="", help="The reason, which the agent is shown.")
@now_option
@json_option
def pause(reason: str, now: "datetime | None", as_json: bool) -> None:
    """Turn the kill switch on: deny every submission.

    \b
    Example:
      outrider governor pause --reason "A maintainer complained"
    """
    from outrider.report.governor import switch_text
    from outrider.workflows.governor.control import pause_governor

    _print(pause_governor(reason, now=now), switch_text, as_json)


@command.command()
@click.argument("repo", required=False)
@now_option
@json_option
def resume(repo: str | None, now: "datetime | None", as_json: bool) -> None:
    """Turn the kill switch off, or reset one repository.

    With REPO, it clears that repository's halt and usage, and stops counting its earlier closed pull requests.

    \b
    Example:
      outrider governor resume
    """
    from outrider.report.governor import switch_text
    from outrider.workflows.governor.control import resume_governor

    _print(resume_governor(repo, now=now), switch_text, as_json)


@command.command()
@click.option("--repo", metavar="REPO", help="Show only this repository: a folder or owner/name.")
@click.option("--action", help="Show only this action, such as open_pr.")
@click.option(
    "--type",
    "event_type",
    type=click.Choice(["allowed", "denied", "throttled", "kill_switch"]),
    help="Show only events of this type.",
)
@click.option("--decision", help="Show only this decision, such as allow, ask, deny or dry_run.")
@click.option("--since", metavar="TIME", callback=parse_time_option, help="Show only events from this time on.")
@click.option("--until", metavar="TIME", callback=parse_time_option, help="Show only events before this time.")
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(0),
    help="Show the last N events; 0 shows all.  [default: 20, or all with --csv or --json]",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV that is safe to open in a spreadsheet.")
@json_option
def ledger(limit: int | None, as_csv: bool, as_json: bool, **filters: Any) -> None:
    """List, filter and export the recorded events, oldest first.

    \b
    Example:
      outrider governor ledger --since 2026-07-01 --csv > ledger.csv
    """
    from outrider.report.ledger import ledger_csv, ledger_json, ledger_lines
    from outrider.workflows.governor.control import read_ledger

    at_most_one(csv=as_csv, json=as_json)
    if limit is None:
        limit = 0 if as_csv or as_json else 20
    entries = read_ledger(limit=limit, **filters)
    if as_csv:
        lines = ledger_csv(entries)
    elif as_json:
        lines = ledger_json(entries)
    else:
        lines = ledger_lines(entries, limit)
    with click.open_file("-", "wb") as stream:
        stream.writelines(f"{line}\n".encode() for line in lines)


@command.command()
@click.argument("login")
@click.option("--prs", "files", metavar="FILE", multiple=True, help="Read a saved `gh` export instead of GitHub.")
@now_option
@json_option
def sync(login: str, files: tuple[str, ...], now: "datetime | None", as_json: bool) -> None:
    """Record which of LOGIN's pull requests were merged or closed.

    The governor slows or stops submissions to a repository that closes most of them unmerged.

    \b
    Example:
      outrider governor sync octocat
    """
    from outrider.report.governor import sync_text
    from outrider.report.progress import progress_bar
    from outrider.workflows.governor.sync import sync_outcomes

    with progress_bar() as progress:
        result = sync_outcomes(login, files, now=now, progress=progress)
    _print(result, sync_text, as_json)


def _print(result: object, render: "Callable[[Any], str]", as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        print_text(render(result))
