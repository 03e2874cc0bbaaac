"""`outrider check`."""

import gc
from contextlib import nullcontext
from typing import Any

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


@click.command("check")
@click.argument("repo", required=False)
@click.option("--base", metavar="REF", help="Compare with the merge base of this ref. By default it is found.")
@click.option("--head", metavar="REF", help="Judge this commit in place of the work tree.")
@click.option("--staged", is_flag=True, help="Judge what is staged, by default against HEAD.")
@click.option("--diff", metavar="FILE", help="Judge a diff or the output of git format-patch.")
@click.option("--run", is_flag=True, help="Run the tests, with and without the patch, on a confined copy.")
@test_options
@click.option("--all-tests", is_flag=True, help="Run the whole suite, however long it takes.")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="Limit each run (900).")
@click.option("--rerun", is_flag=True, help="Run the tests even if this patch has a remembered result.")
@sandbox_option
@click.option("--title", help="The pull request's title.")
@click.option("--description", help="The pull request's description.")
@click.option("--description-file", metavar="FILE", help="Read the description from a file.")
@click.option("--commit-message", "commit_messages", multiple=True, help="One more commit message. Repeatable.")
@click.option("--label", "labels", multiple=True, help="A label of the pull request. Repeatable.")
@click.option("--issues", metavar="FILE", multiple=True, help="An export to search for competing pull requests.")
@click.option("--login", default="", help="The contributor's GitHub login, for the predicted gate.")
@click.option("--accept", metavar="CODE[:GLOB[:LINE]]", multiple=True, help="Accept these findings. Repeatable.")
@click.option("--annotations", is_flag=True, help="Print GitHub Actions annotations before the report.")
@json_option
def command(repo: str | None, description_file: str | None, annotations: bool, as_json: bool, **options: Any) -> None:
    """Say whether a patch is fit to submit.

    It judges the current branch against its merge base, with uncommitted and new files, or a diff. With --run it also
    runs the tests: nothing may break, and a fix needs a test that fails without it. The exit code is 1 if it finds an
    error.

    \b
    Example:
      outrider check --run --title "Fix the rounding of tax" --description "Fixes #214"
    """
    if not options["run"]:
        gc.disable()  # A large patch makes a great many objects, and all live until the process ends.
    from outrider.report.progress import progress_bar
    from outrider.sources.progress import no_progress
    from outrider.workflows.check import check

    at_most_one(annotations=annotations, json=as_json)
    options["description"] = text_or_file("description", options["description"], description_file)
    options["labels"] = options["labels"] or None
    with progress_bar() if options["run"] else nullcontext(no_progress) as progress:
        result = check(repo, progress=progress, **options)
    if as_json:
        print_json(result)
    else:
        from outrider.report.check import describe_check, github_annotations

        print_text("\n".join([*(github_annotations(result) if annotations else ()), describe_check(result)]))
    if not result.passed:
        raise click.exceptions.Exit(1)
