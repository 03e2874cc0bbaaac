"""The three steps of each stage of a contribution."""

from typing import Literal

from msgspec import UNSET

from outrider.engine.plan.plan import AgentMode, RawStep
from outrider.engine.text import squeeze
from outrider.errors import InputError

__all__ = ["Stage", "template_steps"]

Stage = Literal["discover", "analyze", "plan", "prepare", "create", "manage"]

_LONGEST_SUBJECT = 200

# id, action class, attempts, title
_TEMPLATES: dict[Stage, tuple[tuple[str, str, int, str], ...]] = {
    "discover": (
        ("opportunity-rank", "discover", 2, "Rank the open issues"),
        ("lane-fit-check", "analyze", 1, "Check that the repository wants this work"),
        ("pre-start-check", "analyze", 2, "Check that nobody else has started"),
    ),
    "analyze": (
        ("feasibility-check", "analyze", 1, "Judge whether the task can be done"),
        ("rag-retrieval", "retrieve", 3, "Find the code that matters"),
        ("prompt-packet", "compose", 2, "Write the brief for the agent"),
    ),
    "plan": (
        ("packet-validate", "analyze", 1, "Check the brief"),
        ("plan-dag-build", "compose", 2, "Break the work into steps"),
        ("readiness-check", "analyze", 1, "Check that the work can start"),
    ),
    "prepare": (
        ("branch-create", "vcs", 3, "Create a branch"),
        ("coding-agent", "codegen", 1, "Write the change"),
        ("local-test", "test", 2, "Run the tests"),
    ),
    "create": (
        ("commit-changes", "vcs", 2, "Commit the change"),
        ("push-branch", "vcs", 3, "Push the branch"),
        ("open-pull-request", "github", 2, "Open the pull request"),
    ),
    "manage": (
        ("wait-ci", "test", 5, "Wait for CI"),
        ("read-gate-result", "analyze", 2, "Read the gate's verdict"),
        ("sync-fork", "vcs", 3, "Bring the fork up to date"),
    ),
}


def template_steps(stage: Stage, subject: str = "", coding_agent_mode: AgentMode | None = None) -> list[RawStep]:
    """The steps of a stage, with the subject in their titles. Raises `InputError` for an unknown stage."""
    if stage not in _TEMPLATES:
        raise InputError(f"{stage!r} is not a stage; choose from {', '.join(_TEMPLATES)}")
    subject = squeeze(subject)[:_LONGEST_SUBJECT]
    first, second, _ = (row[0] for row in _TEMPLATES[stage])
    dependencies = ((), (), (first, second)) if stage == "analyze" else ((), (first,), (second,))
    return [
        RawStep(
            step_id,
            f"{title}: {subject}" if subject else title,
            action_class,
            depends_on,
            attempts,
            coding_agent_mode if coding_agent_mode and step_id == "coding-agent" else UNSET,
        )
        for (step_id, action_class, attempts, title), depends_on in zip(_TEMPLATES[stage], dependencies, strict=True)
    ]
