"""The steps that fit a task. Their titles hold no text from the repository or the issue."""

from msgspec.structs import replace

from outrider.engine.conventions import Conventions
from outrider.engine.plan import Plan
from outrider.engine.plan.plan import RawStep

__all__ = ["plan_steps"]

_REPRODUCE = RawStep("reproduce", "Write a test that shows the fault. Run it, and see it fail for that reason.", "test")
_FIX = RawStep(
    "fix", "Fix the cause with the smallest change that does, and check the callers for the same fault.", "codegen"
)
_PROVE = RawStep("prove", "Run the new test and see it pass. Then run the other tests and the linter.", "test")
_STEPS_BY_KIND = {
    "bug": (_REPRODUCE, _FIX, _PROVE),
    "feature": (
        RawStep("specify", "Write a test of the wanted behaviour, and see it fail.", "test"),
        RawStep(
            "implement",
            "Build it as the most similar existing feature is built, and keep the defaults as they are.",
            "codegen",
        ),
        RawStep("document", "Document it wherever that feature is documented.", "codegen"),
        _PROVE,
    ),
    "refactor": (
        RawStep("baseline", "Run the tests that cover the code, and note any that already fail.", "test"),
        RawStep("restructure", "Make the change and update every caller, without changing behaviour.", "codegen"),
        RawStep("prove", "Run the same tests, unchanged, and then the linter.", "test"),
    ),
    "documentation": (
        RawStep("verify", "Read the code to learn what it really does.", "analyze"),
        RawStep(
            "write", "Change the text wherever it says the same thing, and leave the code's behaviour alone.", "codegen"
        ),
        RawStep("prove", "Run any example that you wrote or changed.", "test"),
    ),
}
_OTHER_STEPS = (
    RawStep("reproduce", "Write a test of the behaviour that the task asks for, and see it fail.", "test"),
    RawStep("fix", "Make the smallest change that gives that behaviour.", "codegen"),
    _PROVE,
)
_CHANGELOG = RawStep("changelog", "Add the changelog entry.", "codegen")


def plan_steps(kind: str | None, conventions: Conventions) -> Plan:
    """Return the steps for a `bug`, a `feature`, a `refactor` or `documentation`, each after the one before."""
    chosen = list(_STEPS_BY_KIND.get(kind or "", _OTHER_STEPS))
    if conventions.changelog and kind not in ("refactor", "documentation"):
        chosen.append(_CHANGELOG)
    steps: list[RawStep] = []
    for step in chosen:
        steps.append(replace(step, depends_on=(steps[-1].id,) if steps else ()))
    return Plan.build(steps)
