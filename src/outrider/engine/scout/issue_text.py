"""What an issue's labels, title and body say about it."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Literal, cast

from outrider.engine.issues import Issue
from outrider.engine.scout.vocabulary import MAX_SCANNED_CHARACTERS, Phrases, described_meanings, meanings_of
from outrider.engine.text import fold, shorten
from outrider.engine.toolchain.languages import LANGUAGES
from outrider.engine.toolchain.roles import describe_file

__all__ = ["IssueText", "Kind", "label_meanings", "named_paths"]

Kind = Literal["bug", "documentation", "feature", "refactor"]

_KINDS: tuple[Kind, ...] = ("documentation", "bug", "feature", "refactor")
_LONGEST_TITLE = 300
"""Characters of a title that are read. GitHub allows 256."""
_MOST_PATHS = 100
_ENOUGH_CHARACTERS = 250
_ENOUGH_FOR_A_SECTION = 25

# `[Bug]:`, `(RFC)` and `fix(parser):` are tags, and are read as labels are.
_TITLE_TAG = re.compile(
    r"[^\w#]{0,4}?(?:[\[【(]([^\]】)]{1,30})[\]】)]\s*[:：-]?"
    r"|([A-Za-z][A-Za-z ]{1,19})(?:\([^)]{0,30}\))?!?[:：](?!:))\s*"
)
_KIND_BY_OPENING = re.compile(
    r"(?:please )?(?:(?P<documentation>docs?|document|documentation)"
    r"|(?P<feature>add|support|allow|implement|provide|expose|introduce|enable|option|ability)"
    r"|(?P<refactor>refactor|clean ?up|remove|rename|simplify|deduplicate))\b"
)
_HIDDEN = {
    "<!--": re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL),
    "<img": re.compile(r"<img\b[^<>]*>"),
    "![": re.compile(r"!\[[^\[\]]*\]\([^()]*\)"),
}
_TEMPLATE_LINES = (
    r"#{1,6} .{0,160}+$|\*\*[^*\n]++\*\*\r?$",  # a heading
    r".{0,70}+(?:(?<=[:?])|(?<=[:?]\r))$",  # a prompt
    r"[-*] \[[ x]\] (?:i|yes|no|this|there)\b|- \w++:? \[e\.g\.",  # a pledge, or a field with its example
    r"(?:_?(?:no response|n/?a|none)|```\w*+|)[\d_.*\- \r]*+$",  # no answer
    r"a clear and concise|if applicable,|add any other context|(?:please )?describe |please provide",
    r"\d\. (?:(?:go to|click on|scroll down to) '\.+'|see error)\r?$",
)
_OWN_LINE = re.compile(rf"\n[ \t]*+(?!(?i:{'|'.join(_TEMPLATE_LINES)}))(.+)", re.MULTILINE)
# Most endings of one letter are more often a member of an object, as in `x.t`, than the name of a file.
_ENDINGS = [ending for language in LANGUAGES.values() for ending in language.extensions if len(ending) > 1]
_ENDINGS += ["c", "h", "css", "md", "rst", "toml", "yml", "yaml"]
_FILE_ENDING = re.compile(rf"\.(?:{'|'.join(map(re.escape, _ENDINGS))})\b(?![.-]\w|\()")
_PATH_BACKWARDS = re.compile(r"[\w./\\@-]{1,200}")
_BLOB_PREFIX = re.compile(r".*/blob/[^/]+/")
# An absolute path is on the reporter's machine, and `Node.js` is a product.
_NOT_IN_THE_REPOSITORY = re.compile(r"^(?:[/\\.]|\w+\.js$)|site-packages")


class IssueText:
    """One issue, read once for all the rules that ask about it."""

    def __init__(self, issue: Issue) -> None:
        self.issue = issue
        self.labels = labels = label_meanings(issue)
        """The meanings of its labels and its type."""
        tags, self.subject = _split_title(issue.title)
        self.tags = meanings_of(tags)
        """The meanings of the tags that open its title. `subject` is the rest, in lower case."""
        self.title = Phrases(issue.title, "title")
        self.phrases = Phrases(_scanned_text(issue), "body")
        self.own_characters = _count_own(issue.body[:MAX_SCANNED_CHARACTERS], _ENOUGH_CHARACTERS)
        """How much of the body its author wrote, counted only until it is clearly enough."""
        self.is_thin = self.own_characters < _ENOUGH_CHARACTERS and not issue.body_omitted
        self.is_backed = "invitation" in labels or "confirmed" in labels or "beginner" in labels
        """A label says that the maintainers want it done."""
        self.kind = self._stated_kind() or self._apparent_kind()

    @property
    def reads_as_question(self) -> bool:
        ends_by_asking = self.kind is None and ("asks" in self.phrases or "?" in self.issue.body[-60:])
        return ends_by_asking or self.subject.endswith("?")

    @property
    def shows_code(self) -> bool:
        return "code-block" in self.phrases or "traceback" in self.phrases

    def has_section(self, kind: str) -> bool:
        """A phrase of this kind is followed by the author's own words, and is not just a template's heading."""
        for following in self.phrases.after(kind, 300) if kind in self.phrases else ():
            if _count_own(following.partition("\n#")[0], _ENOUGH_FOR_A_SECTION) >= _ENOUGH_FOR_A_SECTION:
                return True
        return False

    def source_file(self) -> str | None:
        """The first file that it names which may be the repository's own code."""
        for path in named_paths(self.issue):
            if not _NOT_IN_THE_REPOSITORY.search(path) and describe_file(path).role in ("source", "test"):
                return path
        return None

    def _stated_kind(self) -> Kind | None:
        # A template labels whatever is filed through it, so the author's own tag comes first.
        for meanings in (self.tags, self.labels):
            for kind in _KINDS:
                if kind in meanings:
                    return kind
        return None

    def _apparent_kind(self) -> Kind | None:
        if "documentation" in self.title:
            return "documentation"
        # "add month changes the hour" names a function, as the heading of a bug form shows.
        if "describe the bug" in self.issue.body[:200].lower():
            return "bug"
        if opening := _KIND_BY_OPENING.match(self.subject):
            return cast(Kind, opening.lastgroup)
        if self._title_reports_fault() or "traceback" in self.phrases:
            return "bug"
        return "bug" if self.has_section("steps") or self.has_section("actual") else None

    def _title_reports_fault(self) -> bool:
        harmless = {start for start, _ in self.title.get("harmless", ())}
        return any(start not in harmless for start, _ in self.title.get("fault", ()))


def label_meanings(issue: Issue) -> Mapping[str, str]:
    """Return each meaning of an issue's labels and type, with a label that has it.

    A label's description is read when its name means nothing, or to learn that the label keeps outsiders away.
    """
    meanings = meanings_of((*issue.labels, issue.issue_type))
    for label, description in issue.label_descriptions:
        for meaning in described_meanings(description):
            if meaning not in meanings and (meaning == "maintainer-only" or not meanings_of((label,))):
                meanings = {**meanings, meaning: f'{label} ("{shorten(description, 100)}")'}
    return meanings


def named_paths(issue: Issue) -> Iterator[str]:
    """Yield the files that the title and the body name."""
    text = _scanned_text(issue)
    for ending in islice(_FILE_ENDING.finditer(text), _MOST_PATHS):
        before = text[max(0, ending.start() - 200) : ending.start()]
        if stem := _PATH_BACKWARDS.match(before[::-1]):
            path = stem[0][::-1] + ending[0]
            yield _BLOB_PREFIX.sub("", path, 1) if "/blob/" in path else path.removeprefix("./")


def _scanned_text(issue: Issue) -> str:
    return f"{issue.title[:_LONGEST_TITLE]}\n{issue.body[:MAX_SCANNED_CHARACTERS]}"


def _split_title(title: str) -> tuple[tuple[str, ...], str]:
    tags: tuple[str, ...] = ()
    start = 0
    while len(tags) < 3 and (tag := _TITLE_TAG.match(title, start)):
        tags += (tag[1] or tag[2],)
        start = tag.end()
    if not any(map(str.isalnum, title[start:])) and not all(meanings_of((tag,)) for tag in tags):
        start = 0  # the whole title only looks like a tag
    return tags, fold(title[start : start + _LONGEST_TITLE]).replace("’", "'")


def _count_own(text: str, enough: int) -> int:
    """The bytes that the author wrote, and no template did. Bytes, since Chinese says as much in fewer characters."""
    for opening, hidden in _HIDDEN.items():
        if opening in text:
            text = hidden.sub("", text)
    own = 0
    for line in _OWN_LINE.finditer("\n" + text):
        if (own := own + len(line[1].encode(errors="replace"))) >= enough:
            break
    return own
