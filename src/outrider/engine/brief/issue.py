"""An issue as the text of a task, and the pull requests that were tried for it."""

from outrider.engine.issues import Comment, Issue, Listing, PullRequest
from outrider.engine.records import Record
from outrider.engine.redaction import redact_code
from outrider.engine.references import is_same_repo, issues_closed_by
from outrider.engine.text import counted, shorten, squeeze

__all__ = ["EarlierPull", "cut", "describe_issue", "find_earlier_pulls"]

_LONGEST_BODY = 10_000
_LONGEST_COMMENT = 1_200
_MOST_COMMENTS = 6
_MOST_PULLS = 3
_LONGEST_VERDICT = 400


class EarlierPull(Record, frozen=True):
    """A pull request for the same issue that is no longer open."""

    number: int
    state: str
    """`closed` or `merged`."""
    title: str = ""
    """Empty if only the issue's link to it is known."""
    last_comment: str = ""
    """A maintainer's, which often says why it was closed."""


def cut(text: str, length: int = _LONGEST_BODY) -> str:
    """Return the start and the end of a long text, since a log's last lines tell the most.

    Credentials are hidden first, because half of one is not recognised.
    """
    text = redact_code(text.replace("\r\n", "\n").strip())
    if len(text) <= length:
        return text
    tail = length // 4
    return f"{text[: length - tail]}\n[{len(text) - length:,} characters left out]\n{text[len(text) - tail :]}"


def describe_issue(issue: Issue) -> str:
    """Return the title, the body, and the comments that matter most: the maintainers', then the latest."""
    comments = [comment for comment in issue.comments if comment.body.strip() and not comment.by_bot]
    best = sorted(range(len(comments)), key=lambda index: (comments[index].by_maintainer, index))[-_MOST_COMMENTS:]
    parts = [squeeze(issue.title)]
    if issue.labels:
        parts.append(f"Labels: {', '.join(issue.labels)}")
    parts.append(cut(issue.body))
    for index in sorted(best):
        parts.append(_describe_comment(comments[index]))
    if unshown := max(issue.comments_count, len(issue.comments)) - len(best):
        parts.append(f"[{counted(unshown, 'comment')} left out]")
    return "\n\n".join(filter(None, parts))


def find_earlier_pulls(issue: Issue, listing: Listing) -> tuple[EarlierPull, ...]:
    """Return the latest pull requests that meant to close the issue, and were closed or merged."""
    found = _linked_pulls(issue)
    for pull in listing.pulls:
        if is_same_repo(pull.repo, issue.repo) and (pull.number in found or issue.number in issues_closed_by(pull)):
            found[pull.number] = _describe_pull(pull)
    ended = [pull for _, pull in sorted(found.items()) if pull.state != "open"]
    return tuple(ended[-_MOST_PULLS:])


def _linked_pulls(issue: Issue) -> dict[int, EarlierPull]:
    linked = {}
    for link in issue.links:
        if link.closes and is_same_repo(link.repo, issue.repo):
            linked[link.number] = EarlierPull(link.number, link.state or "open")
    return linked


def _describe_comment(comment: Comment) -> str:
    role = " (maintainer)" if comment.by_maintainer else ""
    return f"Comment by {comment.author or 'a deleted account'}{role}:\n{cut(comment.body, _LONGEST_COMMENT)}"


def _describe_pull(pull: PullRequest) -> EarlierPull:
    verdicts = [comment.body for comment in pull.comments if comment.by_maintainer and not comment.by_bot]
    last_comment = shorten(redact_code(verdicts[-1]), _LONGEST_VERDICT) if verdicts else ""
    return EarlierPull(pull.number, pull.state, pull.title, last_comment)
