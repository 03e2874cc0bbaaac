"""What is known of one repository's issues as a whole. None of it depends on the clock or on the repository's rules."""

from collections import Counter
from functools import cached_property

from msgspec.structs import replace

from outrider.engine.issues import Issue, Listing, Repository
from outrider.engine.scout.rivals import Rivals
from outrider.engine.scout.similar import SimilarIssues
from outrider.engine.text import fold

__all__ = ["Backlog"]

_LOOKALIKE_SCORE = 0.3


class Backlog:
    """The indexes that the rules for single issues consult. The costly ones are built when they are first needed."""

    def __init__(self, repository: Repository, listing: Listing) -> None:
        self.repository = repository
        self.listing = listing
        self.open_issues = [issue for issue in listing.issues if issue.state == "open"]
        self.open_pulls = [pull for pull in listing.pulls if pull.state == "open"]
        name_is_sure = any(issue.repo for issue in listing.issues)
        self.rivals = Rivals(self.open_issues, listing.pulls, repository, name_is_sure=name_is_sure)

    @cached_property
    def open_numbers(self) -> set[int]:
        return {item.number for item in (*self.open_issues, *self.open_pulls)}

    @cached_property
    def competition(self) -> float:
        return self.rivals.competition()

    @cached_property
    def similar(self) -> SimilarIssues:
        return SimilarIssues(self.open_issues, self.open_pulls)

    @cached_property
    def lookalike_pulls(self) -> dict[int, int]:
        """For an issue, an open pull request that reads like it. Many never name the issue that they fix."""
        lookalikes = {}
        for pull, issues in zip(self.open_pulls, self.similar.to_each(self.open_pulls, _LOOKALIKE_SCORE), strict=True):
            for issue in issues:
                lookalikes[issue.number] = pull.number
        return lookalikes

    def shares_its_title(self, issue: Issue) -> bool:
        return self._titles[fold(issue.title)] > 1

    def with_known_role(self, issue: Issue) -> Issue:
        """Fill in the role of an issue's author, which `gh` gives only for the authors of comments."""
        if issue.association or issue.author not in self._roles:
            return issue
        return replace(issue, association=self._roles[issue.author])

    @cached_property
    def _titles(self) -> Counter[str]:
        return Counter(fold(item.title) for item in (*self.open_issues, *self.open_pulls))

    @cached_property
    def _roles(self) -> dict[str, str]:
        roles = {}
        for issue in self.listing.issues:
            for comment in issue.comments:
                if comment.author and comment.association:
                    roles[comment.author] = comment.association
        return roles
