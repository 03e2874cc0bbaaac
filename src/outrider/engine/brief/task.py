"""An issue as the text of a task."""

from outrider.engine.issues import Comment, Issue
from outrider.engine.text import counted, squeeze

__all__ = ["cut", "describe_issue"]

_LONGEST_BODY = 10_000
_LONGEST_COMMENT = 1_200
_MOST_COMMENTS = 6


def cut(text: str, length: int = _LONGEST_BODY) -> str:
    """The start and the end of a long text, since a log's last lines tell the most."""
    text = text.replace("\r\n", "\n").strip()
    if len(text) <= length:
        return text
    tail = length // 4
    return f"{text[: length - tail]}\n[{len(text) - length:,} characters left out]\n{text[-tail:]}"


def describe_issue(issue: Issue) -> str:
    """The title, the body, and the comments that matter most: the maintainers', then the latest."""
    comments = [comment for comment in issue.comments if comment.body.strip() and not comment.by_bot]
    best = sorted(range(len(comments)), key=lambda index: (comments[index].by_maintainer, index))[-_MOST_COMMENTS:]
    unshown = max(issue.comments_count, len(issue.comments)) - len(best)
    parts = [
        squeeze(issue.title),
        f"Labels: {', '.join(issue.labels)}" if issue.labels else "",
        cut(issue.body),
        *(_describe_comment(comments[index]) for index in sorted(best)),
        f"[{counted(unshown, 'comment')} left out]" if unshown else "",
    ]
    return "\n\n".join(filter(None, parts))


def _describe_comment(comment: Comment) -> str:
    role = " (maintainer)" if comment.by_maintainer else ""
    return f"Comment by {comment.author or 'a deleted account'}{role}:\n{cut(comment.body, _LONGEST_COMMENT)}"
