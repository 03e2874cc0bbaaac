"""`outrider plan`."""

from typing import TYPE_CHECKING, Any

import click

from outrider.cli.common import json_option, print_json, print_text

if TYPE_CHECKING:
    from outrider.workflows.plan import PlanReport


@click.group("plan")
def command() -> None:
    """Track the steps of a task in a JSON file.

    A plan records each step's dependencies and result. outrider never runs the steps.

    \b
    Example:
      outrider plan create plan.json --stage prepare --subject "Fix the retry loop"
      outrider plan advance plan.json
    """


@command.command()
@click.argument("file")
@click.option("--stage", metavar="STAGE", help="Use a template: discover, analyze, plan, prepare, create or manage.")
@click.option("--subject", default="", help="What the work is about, for the template's titles.")
@click.option(
    "--mode",
    type=click.Choice(["paused", "dry_run", "live"]),
    help="The mode to record on the template's coding-agent step.",
)
@click.option("--steps", metavar="FILE", help="Use your own steps, from a JSON or YAML list.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@json_option
def create(as_json: bool, **options: Any) -> None:
    """Write a new plan to FILE.

    \b
    Example:
      outrider plan create plan.json --stage prepare --subject "Fix the retry loop"
    """
    from outrider.workflows.plan import create_plan

    _print(create_plan(**options), as_json)


@command.command()
@click.argument("file")
@click.argument("step", required=False)
@click.option(
    "--to",
    type=click.Choice(["running", "completed", "failed", "skipped"]),
    default="completed",
    show_default=True,
    help="The step's new status.",
)
@click.option("--error", metavar="TEXT", help="The reason why the step failed.")
@json_option
def advance(as_json: bool, **options: Any) -> None:
    """Start STEP or record its result.

    By default STEP is the one that is running, or else the first that is ready.

    \b
    Example:
      outrider plan advance plan.json local-test --to failed --error "2 tests fail"
    """
    from outrider.workflows.plan import advance_plan

    _print(advance_plan(**options), as_json)


@command.command()
@click.argument("file")
@json_option
def show(file: str, as_json: bool) -> None:
    """List the steps, and say which can start.

    \b
    Example:
      outrider plan show plan.json
    """
    from outrider.workflows.plan import show_plan

    _print(show_plan(file), as_json)


@command.command()
@click.argument("file")
@json_option
def validate(file: str, as_json: bool) -> None:
    """Check a plan for errors.

    The exit code is 1 if it has repeated ids, unknown dependencies or a cycle.

    \b
    Example:
      outrider plan validate plan.json
    """
    from outrider.report.plan import show_validity
    from outrider.workflows.plan import show_plan

    report = show_plan(file)
    (print_json if as_json else show_validity)(report)
    raise click.exceptions.Exit(0 if report.valid else 1)


@command.command()
@click.argument("file")
@json_option
def export(file: str, as_json: bool) -> None:
    """Print the plan as a Markdown checklist, or as sorted JSON.

    \b
    Example:
      outrider plan export plan.json > plan.md
    """
    from outrider.engine.plan import sorted_data
    from outrider.workflows.plan import show_plan

    plan = show_plan(file).plan
    if as_json:
        print_json(sorted_data(plan))
    else:
        print_text(plan.to_markdown())


def _print(report: "PlanReport", as_json: bool) -> None:
    if as_json:
        print_json(report)
    else:
        from outrider.report.plan import show_plan_report

        show_plan_report(report)
