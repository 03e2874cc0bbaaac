"""What a project expects of a pull request, each thing with its source. `brief`, `check` and `work` all ask here."""

from collections.abc import Sequence

from outrider.engine.conventions.agreements import Agreement, find_agreements
from outrider.engine.conventions.changelog import Changelog, changelog_problems, find_changelog
from outrider.engine.conventions.commit_style import CommitStyle, find_commit_style, word_subject
from outrider.engine.conventions.project import PastCommit, ProjectFiles, RecentHistory, read_guides
from outrider.engine.conventions.template import PullRequestTemplate, find_template, template_problems
from outrider.engine.conventions.versions import OldestVersion, find_oldest_versions
from outrider.engine.problems import Problem
from outrider.engine.records import Record

__all__ = [
    "Agreement",
    "Changelog",
    "CommitStyle",
    "Conventions",
    "OldestVersion",
    "PastCommit",
    "PullRequestTemplate",
    "RecentHistory",
    "convention_problems",
    "find_conventions",
    "word_subject",
]


class Conventions(Record, frozen=True):
    template: PullRequestTemplate | None = None
    changelog: Changelog | None = None
    """None unless contributors are expected to write its entries."""
    commit_style: CommitStyle | None = None
    agreements: tuple[Agreement, ...] = ()
    """What only a person can sign."""
    oldest_versions: tuple[OldestVersion, ...] = ()


def find_conventions(files: ProjectFiles, history: RecentHistory) -> Conventions:
    guides = read_guides(files)
    template = find_template(files)
    if template:
        guides[template.path] = template.text
    return Conventions(
        template=template,
        changelog=find_changelog(files, guides, history.merged),
        commit_style=find_commit_style(files, guides, history.authored),
        agreements=find_agreements(files, guides, history.authored),
        oldest_versions=find_oldest_versions(files),
    )


def convention_problems(
    conventions: Conventions, paths: Sequence[str], claim: str = "", description: str | None = None
) -> list[Problem]:
    """Return a warning if a patch ignores the changelog, and another if its description ignores the template.

    `paths` are the changed files, and `claim` is the title or the commits' subjects. A description of None is unknown.
    """
    problems = []
    if conventions.changelog:
        problems += changelog_problems(conventions.changelog, paths, claim)
    if conventions.template and description is not None:
        problems += template_problems(conventions.template, description)
    return problems
