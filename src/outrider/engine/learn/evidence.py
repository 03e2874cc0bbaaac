"""What a report shows of one step."""

from datetime import datetime

from outrider.engine.learn.steps import LogStep
from outrider.engine.learn.wording import excerpt
from outrider.engine.records import Record
from outrider.engine.redaction import redact_home
from outrider.engine.times import parse_time

__all__ = ["LogEvidence", "evidence_of"]


class LogEvidence(Record, frozen=True):
    session: str
    agent: str
    log: str
    time: datetime | None
    action: str
    """The command, or the tool and its path."""
    text: str
    """The line of output, or the person's words."""
    worked_next: str = ""


def evidence_of(step: LogStep, text: str, worked_next: str = "") -> LogEvidence:
    """Return the evidence, redacted and with paths from the checkout."""
    return LogEvidence(
        session=redact_home(step.session),
        agent=step.origin.agent,
        log=redact_home(step.origin.log),
        time=parse_time(step.event.time),
        action=_shown(_action(step), step.root),
        text=_shown(text, step.root),
        worked_next=_shown(worked_next, step.root),
    )


def _action(step: LogStep) -> str:
    event = step.event
    if not step.is_call:
        return ""
    action = event.text if event.kind == "shell" else " ".join((event.tool, *(event.paths or [event.text])))
    return f"rejected {action}" if step.outcome == "rejected" else action


def _shown(text: str, root: str) -> str:
    return excerpt(text.replace(f"{root}/", "") if len(root) > 1 else text)
