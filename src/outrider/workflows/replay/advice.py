"""How to get more tasks, in the terms of the project's own language."""

from collections import Counter
from collections.abc import Iterator, Sequence

from outrider.engine.text import counted
from outrider.engine.toolchain.project import find_project
from outrider.harness.repository import CommitFiles
from outrider.harness.testrun import InstalledPrograms
from outrider.sources.git import Git
from outrider.workflows.proof.plans import tree_of
from outrider.workflows.replay.candidates import NO_COMMAND
from outrider.workflows.replay.verify import CANNOT_RUN, FAILS_AFTER, INSTALLED_COPY, SETUP_FAILS

__all__ = ["advise"]

_CURES = {
    NO_COMMAND: "give one with --test-cmd, or pass --no-tests to compare only the changed paths",
    SETUP_FAILS: "give a command that works for these commits with --setup",
    CANNOT_RUN: "it runs in a copy of the tracked files, so install its program with --setup, or name it by "
    "an absolute path outside the checkout",
    INSTALLED_COPY: "make --test-cmd load the folder that it runs in, or build that folder with --setup",
    FAILS_AFTER: "tests have no network, so install what they need with --setup; older commits may need older "
    "tools, and --since leaves those out",
}
_EXAMPLES = {
    ("python", INSTALLED_COPY): "--test-cmd 'PYTHONPATH=src python -m pytest'",
    ("javascript", INSTALLED_COPY): "--setup 'npm ci && npm run build'",
}


def advise(reasons: Sequence[str], tasks: int, git: Git, tip: str) -> Iterator[str]:
    """Yield a cure for each cause that cost more commits than there are tasks."""
    causes = Counter(reason.partition(": ")[0] for reason in reasons)
    costly = [cause for cause in _CURES if causes[cause] > tasks]
    if not costly:
        return
    project = find_project(tree_of(CommitFiles(git, tip)), InstalledPrograms())
    for cause in costly:
        example = _EXAMPLES.get((project.language, cause))
        cure = f"{_CURES[cause]}, as in {example}" if example else _CURES[cause]
        yield f"For {counted(causes[cause], 'commit')}, {cause}; {cure}."
    if project.test:
        setup = f", after `{project.setup_line}`" if project.setup_line else ""
        yield f"The project's own files say to run `{project.test.command}`{setup}."
