"""The commands that an agent is given for a workspace in which the tests are known to run."""

from outrider.engine.redaction import redact_secrets
from outrider.engine.text import fence
from outrider.engine.toolchain.project import Project
from outrider.engine.toolchain.runners.suite import SuiteCommand

__all__ = ["commands_section"]

_PURPOSES = {"setup": "installs the checkers", "all": "all checks"}


def commands_section(suite: SuiteCommand, test_file: str | None, project: Project) -> str:
    """Return a part of the prompt, or nothing if there is no command.

    The tests are those that will judge the patch, which the user may have named. `project` adds the other checks.
    """
    lines = []
    if suite.command:
        lines.append(f"{suite.command} # the tests that judge your patch")
        if test_file and (line := suite.line_for(test_file)):
            lines.append(f"{line} # one test file")
    others = [project.check_setup, project.lint, project.types, *project.also_stated]
    for each in filter(None, others):
        lines.append(f"{each.command} # {_PURPOSES.get(each.purpose, each.purpose)}, from {each.path}:{each.line}")
    if not lines:
        return ""
    commands = fence(redact_secrets("\n".join(lines)))
    return f"## Tests and checks\n\nWhat the tests need is installed. From the repository's root:\n\n{commands}\n"
