"""What an issue's labels, title and body say about it."""

import re
from collections.abc import Iterator
from typing import Literal

from outrider.engine.issues import Issue
from outrider.engine.scouting.vocabulary import MAX_SCANNED_CHARACTERS, Phrases, meanings_of

__all__ = ["Kind", "Reading"]

Kind = Literal["bug", "documentation", "feature", "refactor"]

_KINDS: tuple[Kind, ...] = ("documentation", "bug", "feature", "refactor")
_ENOUGH_CHARACTERS = 250
_ENOUGH_FOR_A_SECTION = 25

# `[Bug]:`, `(RFC)` and `fix(parser):` are tags, and are read as labels are.
_TITLE_TAG = re.compile(
    r"\W{0,4}?(?:[\[【(]([^\]】)]{1,30})[\]】)]\s*[:：-]?|([A-Za-z][A-Za-z ]{1,19})(?:\([^)]{0,30}\))?!?[:：](?!:))\s*"
)
_KIND_IN_TITLE: dict[Kind, re.Pattern[str]] = {
    "documentation": re.compile(r"\b(?:typos?|readme|docstrings?)\b|^(?:docs?|document|documentation)\b"),
    "feature": re.compile(
        r"^(?:please )?(?:add|support|allow|implement|provide|expose|introduce|enable|option|ability)\b"
    ),
    "refactor": re.compile(r"^(?:refactor|clean ?up|remove|rename|simplify|deduplicate)\b"),
    "bug": re.compile(
        r"\b(?:fix|bug|crash|fail|panic|segfault|broken|break|incorrect|wrong|ignor|leak|hang|freez|regress|throw|raises"
        r"|missing|stuck|lost|loses|drops|corrupt|unexpected|not\b|never\b|cannot|unable|ice\b)|n't\b|error|exception"
    ),
}
_PLATFORM = re.compile(
    r"\b(?:Windows|(?i:win(?:dows )?1[01]|wsl2?|mac ?os|os ?x|ios|iphone|ipad|android|wayland|freebsd|raspberry pi))\b"
)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<img\b[^<>]*>|!\[[^\[\]]*\]\([^()]*\)", re.DOTALL)
_HEADING = re.compile(r"#{1,6} |\*\*[^*]+\*\*:?$")
# A line that a template wrote: a box, a prompt, a field without its value, or one of GitHub's stock sentences.
_TEMPLATE_LINE = re.compile(
    r"""[-*] \[[ x]\].* | [\W\d_]* | .{0,90}[:?][*_]* | _?(?:no\ response|n/?a|none)_? | ```\w* | .*\[e\.g\..*
      | (?:a\ clear\ and\ concise|if\ applicable,|add\ any\ other\ context|describe\ (?:the|your|what)|please\ (?:describe|provide)).*
      | \d\.\ (?:go\ to|click\ on|scroll\ down\ to)\ '\.+' | \d\.\ see\ error""",
    re.IGNORECASE | re.VERBOSE,
)
_ENDINGS = "pyi?|[cm]?[jt]sx?|rs|go|java|kt|scala|rb|php|swift|cs|cc?|[ch]pp|h|exs?|lua|dart|vue|css"
_OTHER_ENDINGS = "md|rst|toml|ya?ml|sh"
_FILE_ENDING = re.compile(rf"\.(?:{_ENDINGS}|{_OTHER_ENDINGS})\b(?![.-]\w|\()")
_PATH_BACKWARDS = re.compile(r"[\w./\\@-]{1,200}")
_BLOB_PREFIX = re.compile(r".*/blob/[^/]+/")
_NOT_SOURCE = re.compile(rf"^(?:[/\\.]|\w+\.js$)|node_modules|site-packages|(?:^|/)dist/|\.(?:{_OTHER_ENDINGS})$")


class Reading:
    """One issue, read once for all the rules that ask about it."""

    __slots__ = ("issue", "kind", "labels", "own_characters", "phrases", "subject", "tags", "template_lines")

    def __init__(self, issue: Issue) -> None:
        self.issue = issue
        self.labels = meanings_of((*issue.labels, issue.issue_type))
        """The meanings of its labels and its type."""
        tags, self.subject = _split_title(issue.title)
        self.tags = meanings_of(tags)
        """The meanings of the tags that open its title. `subject` is the rest, in lower case."""
        self.phrases = Phrases(issue.body, "body")
        self.own_characters, self.template_lines = _measure(issue.body[:MAX_SCANNED_CHARACTERS], _ENOUGH_CHARACTERS)
        """How much of the body its author wrote, counted only until it is clearly enough."""
        self.kind = self._find_kind()

    @property
    def is_backed(self) -> bool:
        """A label says that the maintainers want it done."""
        return not self.labels.keys().isdisjoint(("invitation", "confirmed", "beginner"))

    @property
    def is_thin(self) -> bool:
        return self.own_characters < _ENOUGH_CHARACTERS and not self.issue.body_omitted

    def has_section(self, kind: str) -> bool:
        """A phrase of this kind is followed by the author's own words, and is not just a template's heading."""
        return any(
            _measure(following.partition("\n#")[0], _ENOUGH_FOR_A_SECTION)[0] >= _ENOUGH_FOR_A_SECTION
            for following in self.phrases.after(kind, 500)
        )

    def paths(self) -> Iterator[str]:
        """The files that the title and the body name."""
        text = f"{self.issue.title}\n{self.issue.body[:MAX_SCANNED_CHARACTERS]}"
        for ending in _FILE_ENDING.finditer(text):
            if stem := _PATH_BACKWARDS.match(text[max(0, ending.start() - 200) : ending.start()][::-1]):
                path = stem[0][::-1] + ending[0]
                yield _BLOB_PREFIX.sub("", path, 1) if "/blob/" in path else path.removeprefix("./")

    def source_file(self) -> str | None:
        """The first file that it names which may be the repository's own code."""
        return next((path for path in self.paths() if not _NOT_SOURCE.search(path)), None)

    def platform(self) -> str | None:
        """A system or device that its title or labels name, which an agent's machine seldom is."""
        found = _PLATFORM.search(" ".join((self.issue.title[:300], *self.issue.labels)))
        return found[0] if found else None

    def _find_kind(self) -> Kind | None:
        # A template labels whatever is filed through it, so the author's own tag comes first.
        for meanings in (self.tags, self.labels):
            if kind := next((kind for kind in _KINDS if kind in meanings), None):
                return kind
        return next((kind for kind, pattern in _KIND_IN_TITLE.items() if pattern.search(self.subject)), None)


def _split_title(title: str) -> tuple[list[str], str]:
    tags: list[str] = []
    start = 0
    while len(tags) < 3 and (tag := _TITLE_TAG.match(title, start)):
        tags.append(tag[1] or tag[2])
        start = tag.end()
    return tags, title[start : start + 300].strip().lower().replace("’", "'")


def _measure(text: str, enough: int) -> tuple[int, int]:
    """The bytes that the author wrote, and the lines that a template did."""
    own = template = 0
    for line in map(str.strip, (_HIDDEN.sub("", text) if "<" in text or "![" in text else text).split("\n")):
        if not line:
            continue
        if _HEADING.match(line) or _TEMPLATE_LINE.fullmatch(line):
            template += 1
        elif (own := own + len(line.encode(errors="replace"))) >= enough:
            break
    return own, template
