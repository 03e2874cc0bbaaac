"""A task's prompt: what was asked for, without what was learnt later."""

import re
from collections.abc import Collection, Iterable

from outrider.engine.issues import Issue, PullRequest
from outrider.engine.references import issues_closed_by, issues_closed_in
from outrider.engine.text import word_pattern

__all__ = ["ExportedIssues", "is_vague", "scrub"]

_MAX_PROMPT_CHARACTERS = 100_000
_PULL_NUMBER = re.compile(r"^Merge pull request #(\d{1,9})\b|\(#(\d{1,9})\)\Z")
_CODE = re.compile(r"(^```.*?(?:^```|\Z)|`[^`\n]*`)", re.DOTALL | re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BOOKKEEPING_LINE = re.compile(
    r"""^(?: [\w-]{1,40}-by: | (?:change-id|pr-url|reviewed-on|differential\ revision|git-svn-id|github-pull):
           | -{9}$ | \(cherry\ picked\ from | merge\ (?:pull\ request|branch|remote-tracking|commit\ from)[ ]
           | (?:\*\ )?\[pre-commit\.ci\] | for\ more\ information,\ see\ https://pre-commit ).*\n?""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_ADDRESS = (
    r"https?://[^\s/]{1,100}+(?:/[^\s/]{1,100}+){1,5}?/(?:pulls?|issues|commits?|compare|discussions|merge_requests"
    r"|releases|blob|tree)/[^\s<>)\]]*[^\s<>)\].,;]"
)
_NUMBER = (
    r"(?<![\w&/.-])(?:[\w.-]{1,100}+/[\w.-]{1,100}+\#|(?:[\w-]{2,100}+)?\#|gh-|(?:PR|pull\ request)\ |issue[ _-]?)"
    r"[1-9]\d{0,8}\b"
)
_HASH = re.compile(r"(?<![\w-])[0-9a-f]{7,64}(?![\w-])")
_GAP = "\0"
_REFERENCE = re.compile(f"{_ADDRESS}|{_NUMBER}", re.IGNORECASE)
_LEAD_IN = (
    r"(?:\b(?:(?:edit|update): )?(?:this )?(?:(?:is|was|will be|has been|also|and) ){0,2}"
    r"(?:close[sd]?|closing|fix(?:e[sd])?|resolve[sd]?|address(?:e[sd])?|refs?|references?|see(?: also)?|related|part"
    r"|follow[- ]?up|reverts?|solved|implemented|patch|from|in|of|by|(?:as (?:a )?)?workaround for)"
    r"(?: (?:in|on|by|to|of|with|at))?:? {1,3})?"
    r"(?:(?:issue|commit|PR|pull request|bug):? )?"
)
_GAPS = re.compile(
    rf" ?[(\[<]{_LEAD_IN}{_GAP}(?:[, ]{{1,3}}{_GAP})*+[)\]>]|,? ?{_LEAD_IN}{_GAP}(?:(?:,? and |[, ]{{1,3}}){_GAP})*+",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"`\w|\w\(\)|[a-z](?:_[a-z]|[A-Z][a-z])")
_EMPTY_WORDS = word_pattern(
    r"an?|the|and|or|of|to|in|on|for|with|from|it|is|this|that|some|more|other|again|up|as|per|now|when|also",
    r"fix\w*|bugs?|bugfix|hotfix|issues?|problems?|errors?|feat|features?|chore|wip|misc|minor|small|various|stuff|things?",
    r"updat\w+|chang\w+|improv\w+|tweak\w*|clean\w*|refactor\w*|add\w*|address\w*|apply|handl\w+|work\w*|makes?|oops",
    r"examples?|edits?|docs?|readme|changelog",
    r"tests?|ci|lint\w*|typos?|code|review\w*|comments?|feedback|suggestions?|edge|cases?|pass\w*|broken|failing|logic",
)


class ExportedIssues:
    """The exported issues and pull requests of one repository."""

    def __init__(self, repo: str, issues: Iterable[Issue] = (), pulls: Iterable[PullRequest] = ()) -> None:
        self._repo = repo
        self._issues = {issue.number: issue for issue in issues}
        self._closed_by: dict[int | None, list[int]] = {}
        for pull in pulls:
            self._closed_by[pull.number] = sorted(issues_closed_by(pull, repo))
        for issue in self._issues.values():
            for link in issue.links:
                if link.closes and link.repo in (None, issue.repo):
                    self._closed_by.setdefault(link.number, []).append(issue.number)

    def issue_of(self, *messages: str) -> Issue | None:
        """The first exported issue that one of these commit messages closes, itself or through its pull request."""
        numbers = (n for text in messages for n in self._closed_in(text) + self._closed_by.get(_pull_number(text), []))
        return next((self._issues[number] for number in numbers if number in self._issues), None)

    def _closed_in(self, text: str) -> list[int]:
        return list(issues_closed_in(text, self._repo))


def _pull_number(message: str) -> int | None:
    found = _PULL_NUMBER.search(message.partition("\n")[0].strip())
    return int(found[1] or found[2]) if found else None


def scrub(text: str, commits: Collection[str], clues: Iterable[str] = ()) -> str:
    """Remove trailers, references to issues, pull requests and commits, and the `clues`, such as hidden tests.

    `commits` holds the first seven digits of each commit's id.
    """
    text = text[:_MAX_PROMPT_CHARACTERS].replace("\r\n", "\n").replace(_GAP, "")
    text = _BOOKKEEPING_LINE.sub("", text)
    if hidden := sorted(clues, key=len, reverse=True):
        text = re.sub(rf"(?<!\w)(?:{'|'.join(map(re.escape, hidden))})(?!\w)", "[hidden]", text)
    text = _HASH.sub(lambda found: _GAP if found[0][:7] in commits else found[0], text)
    parts = _CODE.split(text)
    parts[::2] = [_GAPS.sub(_GAP, _REFERENCE.sub(_GAP, _COMMENT.sub("", prose))) for prose in parts[::2]]
    parts[1::2] = [re.sub(_ADDRESS, "", code) if code.strip("`" + _GAP) else "" for code in parts[1::2]]
    lines = (line.replace(_GAP, "").rstrip() for line in "".join(parts).split("\n") if not _only_references(line))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip(" :\n")


def is_vague(prompt: str) -> bool:
    """Whether it names nothing in the code, and fewer than two of its words say what is to be done."""
    return (
        not _IDENTIFIER.search(prompt)
        and len(set(re.findall(r"[^\W\d_]{2,}|[\u3040-\u9fff]", _EMPTY_WORDS.sub(" ", prompt).lower()))) < 2
    )


def _only_references(line: str) -> bool:
    return _GAP in line and not re.search(r"\w", line)
