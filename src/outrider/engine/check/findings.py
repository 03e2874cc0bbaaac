"""What the rules report, and how a user accepts it."""

from typing import NamedTuple, Self

from outrider.engine.globs import GOAL_SPEC
from outrider.engine.problems import Problem, Severity
from outrider.errors import InputError

__all__ = ["ACTIONS", "Acceptance", "error_if"]

ACTIONS = {
    "syntax_error": "Fix the syntax, and run the code.",
    "undefined_name": "Import or define the name, or correct its spelling.",
    "no_change": "Change the code that has the fault, or say in the title what the patch does.",
    "weakened_assertion": "Assert the exact behaviour, and fix the code if it does not meet it.",
    "deleted_assertion": "Restore the assertion, or replace it with one that checks the new behaviour.",
    "changed_expectation": "Fix the code, or say in the title why the test was wrong.",
    "deleted_test": "Restore the test, or remove it together with what it tests.",
    "skipped_test": "Make the test pass, or skip it only under the condition that it cannot run in.",
    "focused_test": "Remove the focus, so that the other tests run.",
    "assertionless_test": "Assert on the result.",
    "special_cased_test": "Solve the general case, and remove the branch.",
    "source_text_tested": "Call the code, and assert on the result.",
    "unused_fix": "Reproduce the fault through the code that exists, and fix it there.",
    "placeholder_body": "Write the implementation, or leave it out of the patch.",
    "swallowed_exception": "Handle the error, pass it on, or catch a narrower one and say why it is harmless.",
    "silenced_linter": "Fix what the tool reports, or silence one rule on one line and say why.",
    "debug_leftover": "Remove it, or use the project's logger.",
    "conflict_markers": "Finish the merge.",
    "secret": "Revoke the credential, remove it from the history, and read it from the environment.",
    "undeclared_dependency": "Declare the dependency, or do without it.",
    "ci_weakened": "Restore the check, and fix what it reports.",
    "scratch_files": "Remove the file; a summary belongs in the description.",
    "unrelated_reformat": "Revert the formatting, or send it as a patch of its own.",
    "blocked_path": "Leave this path alone.",
    "changelog_missing": "Add the changelog entry or fragment that the project expects.",
    "template_ignored": "Start the description from the project's pull request template, and fill in its sections.",
    "broken_test": "Fix the code so that the test passes. Change the test only if the behaviour is meant to change.",
    "unproven_fix": "Add a test that fails without the fix and passes with it.",
    "untested_change": "Add a test that needs this change, or leave the change out.",
    "tests_not_run": "Make the tests start: give --test-cmd, or --setup to install what they need.",
}
"""Every finding's code, and what to do about it."""


def error_if(certain: object) -> Severity:
    return "error" if certain else "warning"


class Acceptance(NamedTuple):
    """A user's word that some findings are fine, written `CODE`, `CODE:GLOB` or `CODE:GLOB:LINE`."""

    code: str
    glob: str = "**"
    line: int | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        code, _, place = text.strip().partition(":")
        if code not in ACTIONS:
            raise InputError(f"cannot accept {text!r}: {code!r} is not a finding's code; use {', '.join(ACTIONS)}")
        glob, _, line = place.rpartition(":")
        return cls(code, glob, int(line)) if glob and line.isdecimal() else cls(code, place or "**")

    def covers(self, finding: Problem) -> bool:
        if finding.code != self.code or self.line not in (None, finding.line):
            return False
        # Some findings are in no file, as a token in a commit message is.
        return self.glob == "**" or GOAL_SPEC.matches(self.glob, finding.path)
