"""A plan in a terminal."""

from rich.text import Text

from outrider.engine.text import counted, shorten, squeeze
from outrider.report.terminal import show, table
from outrider.workflows.plan import PlanReport

__all__ = ["show_plan_report", "show_validity"]

_STYLES = {"completed": "green", "failed": "red", "running": "yellow", "ready": "bold", "skipped": "dim"}
_ERROR_LENGTH = 200


def show_plan_report(report: PlanReport) -> None:
    rows = table("Step", "Status", "Failures", "Title")
    for step in report.plan.ordered_steps:
        status = "ready" if step.id in report.ready else step.status
        title = Text(squeeze(step.title))
        if step.last_error:
            title.append(f"\n{shorten(step.last_error, _ERROR_LENGTH)}", "red")
        failures = f"{step.attempts} of {step.max_attempts}" if step.attempts else ""
        rows.add_row(squeeze(step.id), Text(status, _STYLES.get(status, "")), failures, title)
    progress = report.progress
    done = f"{progress.completed + progress.skipped} of {counted(progress.total, 'step')} done"
    ready = f" Ready: {squeeze(', '.join(report.ready))}." if report.ready else ""
    show(rows, "", f"The plan is {progress.status}: {done}.{ready}")
    if report.errors:
        show_validity(report)


def show_validity(report: PlanReport) -> None:
    if report.valid:
        show(f"The plan is valid: {counted(report.progress.total, 'step')}.")
    else:
        show("The plan is not valid:", *(f"  - {squeeze(error)}" for error in report.errors))
