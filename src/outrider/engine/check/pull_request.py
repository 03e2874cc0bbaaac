"""What is known of the pull request that a patch will become."""

from collections.abc import Sequence

from outrider.engine.issues import PullRequest
from outrider.engine.records import Record

__all__ = ["Draft"]

_MOST_SUBJECTS = 50
_LONGEST_SUBJECT = 200
_LONGEST_CLAIM = 2000


class Draft(Record, frozen=True, kw_only=True):
    """None for the title, description or labels means unknown, which is never held against the patch."""

    title: str | None = None
    description: str | None = None
    commit_messages: Sequence[str] = ()
    commits: Sequence[str] = ()
    """The ids of its commits, by which an open pull request is known to be this very one."""
    labels: Sequence[str] | None = None
    login: str = ""
    repo_name: str = ""

    @property
    def claim(self) -> str:
        """Return what the patch says it does: its title, or else the subjects of its commits."""
        if self.title:
            return self.title[:_LONGEST_CLAIM]
        subjects = [message.partition("\n")[0][:_LONGEST_SUBJECT] for message in self.commit_messages[:_MOST_SUBJECTS]]
        return "\n".join(subjects)[:_LONGEST_CLAIM]

    @property
    def text(self) -> str:
        """Return all of its words."""
        return "\n".join((self.title or "", self.description or "", *self.commit_messages))

    def is_another(self, pull: PullRequest) -> bool:
        """Return whether an open pull request is someone else's work, and not this patch as it was already sent."""
        return pull.head_commit not in self.commits
