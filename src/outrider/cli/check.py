"""`outrider check`."""

import gc
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from outrider.cli.common import (
    at_most_one,
    json_option,
    print_json,
    print_text,
    sandbox_option,
    test_options,
    text_or_file,
)

if TYPE_CHECKING:
    from outrider.workflows.check import CheckResult


@click.command("check")
@click.argument("paths", nargs=-1, metavar="[REPO]")
@click.option("--base", metavar="REF", help="The branch that the work goes into. By default it is detected.")
@click.option("--head", metavar="REF", help="Check this commit instead of the work tree.")
@click.option("--staged", is_flag=True, help="Check what is staged, by default against HEAD.")
@click.option("--diff", metavar="FILE", help="Check a diff, or the output of git format-patch.")
@click.option("--run", is_flag=True, help="Run the tests, with and without the patch, in a sandboxed copy.")
@test_options
@click.option("--all-tests", is_flag=True, help="Run the whole suite, however long it takes.")
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help="The time limit for set-up and for each test run.  [default: 900]",
)
@click.option("--rerun", is_flag=True, help="Run the tests even if this patch has a cached result.")
@sandbox_option
@click.option("--title", help="The pull request's title.")
@click.option("--description", help="The pull request's description.")
@click.option("--description-file", metavar="FILE", help="Read the description from a file.")
@click.option("--commit-message", "commit_messages", multiple=True, help="Check this commit message too. Repeatable.")
@click.option("--label", "labels", multiple=True, help="A label of the pull request. Repeatable.")
@click.option(
    "--issues", metavar="FILE", multiple=True, help="Look for competing pull requests in this saved `gh` export."
)
@click.option("--login", default="", help="The author's GitHub login, for rules that depend on the author.")
@click.option(
    "--accept", metavar="CODE[:GLOB[:LINE]]", multiple=True, help="Let the findings with this code pass. Repeatable."
)
@click.option("--annotations", is_flag=True, help="Print GitHub Actions annotations before the report.")
@click.option("--summary", metavar="FILE", help="Add the report to this file as Markdown, for a job summary.")
@click.option("--detect-ai", is_flag=True, help="Apply the AI policy only if the patch shows AI authorship.")
@click.option("--pre-commit", is_flag=True, help="Run as a pre-commit hook, which passes file names instead of REPO.")
@json_option
def command(
    paths: tuple[str, ...],
    description_file: str | None,
    annotations: bool,
    summary: str | None,
    pre_commit: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Say whether a patch is fit to submit.

    It looks for weakened tests, stubs, secrets, leftover files and breaches of the project's AI policy. The patch is
    all that the current branch has changed, including uncommitted and new files.

    With --run it also runs the tests: nothing may break, and a fix needs a test that fails without it. The exit code is
    1 if it finds an error.

    \b
    Example:
      outrider check --run --title "Fix the rounding of tax" --description "Fixes #214"
    """
    if not options["run"]:
        gc.disable()  # A large patch makes a great many objects, and all live until the process ends.
    from outrider.report.progress import progress_bar
    from outrider.sources.progress import no_progress

    at_most_one(annotations=annotations, json=as_json)
    options["description"] = text_or_file("description", options["description"], description_file)
    options["labels"] = options["labels"] or None
    with progress_bar() if options["run"] else nullcontext(no_progress) as progress:
        result = _check(paths, pre_commit, progress=progress, **options)
    if summary:
        _add_summary(summary, result)
    if as_json:
        print_json(result)
    else:
        from outrider.report.check import describe_check, github_annotations

        print_text("\n".join([*(github_annotations(result) if annotations else ()), describe_check(result)]))
    if not result.passed:
        raise click.exceptions.Exit(1)


def _check(paths: tuple[str, ...], pre_commit: bool, **options: Any) -> "CheckResult":
    if pre_commit:
        from outrider.workflows.pre_commit import check_for_pre_commit

        return check_for_pre_commit(paths, **options)
    from outrider.workflows.check import check

    if len(paths) > 1:
        raise click.UsageError(f"give one repository; {paths[1]} is a second")
    return check(*paths, **options)


def _add_summary(path: str, result: "CheckResult") -> None:
    from outrider.report.check import job_summary

    with open(path, "a", encoding="utf-8") as stream:
        stream.write(job_summary(result))
