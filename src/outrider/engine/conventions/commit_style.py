"""How a project words the subjects of its commits, and wording a new one in the same way."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Literal, NamedTuple

from outrider.engine.conventions.project import PastCommit, ProjectFiles, find_sentences, find_setting, is_negated
from outrider.engine.records import Record
from outrider.engine.text import squeeze
from outrider.engine.toolchain.roles import is_source

__all__ = ["ChangeKind", "CommitStyle", "find_commit_style", "word_subject"]

Form = Literal["conventional", "tag", "area", "bracket", "plain"]
ChangeKind = Literal["fix", "feat", "docs", "test", "refactor", "perf", "chore"]

_PREFIXES: dict[Form, re.Pattern[str]] = {
    "conventional": re.compile(
        r"(?:build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test|types|release)(?:\((?P<area>[^)]+)\))?!?: +"
    ),
    "tag": re.compile(r"(?:API|BENCH|BLD|BUG|CI|CLN|DEP|DOC|ENH|FEA|FIX|MAINT|MNT|PERF|REF|REL|STY|TST|TYP):? +"),
    "area": re.compile(r"(?P<area>[\w./*-]+(?:, ?[\w./*-]+)*): +"),
    "bracket": re.compile(r"\[(?P<area>[^\]# ]+)\] +"),
}
_PATTERNS: dict[Form, str] = {
    "conventional": "type(scope): summary",
    "tag": "TAG: summary",
    "area": "area: summary",
    "bracket": "[area] summary",
    "plain": "summary",
}
_TAGS = {"fix": "BUG", "feat": "ENH", "docs": "DOC", "test": "TST", "perf": "PERF"}
_SAYS_NOTHING = ("src", "lib", "index", "mod", "__init__")
_PULL_NUMBER = re.compile(r" \(#\d+\)$")
_NOT_BY_HAND = re.compile(r"(?i)revert \"|merge |fixup!|squash!|bump |(?:release )?v?\d+\.\d+")
_ISSUE_TAG = re.compile(r"(?i)\[(?:bug|feature|feature request|enhancement)\]:? *|(?:bug|feature request): *")
_CONVENTIONAL_SETTINGS = re.compile(r"commitlint\.config\.\w+|\.commitlintrc.*|\.?cz\.(?:toml|json|yaml)|semantic\.yml")
_CONVENTIONAL_MENTION = re.compile(r"conventional ?commits?", re.IGNORECASE)

_COMMITS_COUNTED = 100
_FEWEST_COMMITS = 3
_USUAL_SHARE = 0.6
_EXAMPLES = 3


class CommitStyle(Record, frozen=True):
    form: Form
    capitalised: bool
    """The summary, after any prefix, starts with a capital."""
    full_stop: bool
    examples: tuple[str, ...]
    source: str
    areas: dict[str, str] = {}  # noqa: RUF012 (msgspec copies the default)
    """The scope or area that commits usually give for a file or a folder."""

    @property
    def pattern(self) -> str:
        """Return the shape of a subject, such as `type(scope): summary`."""
        pattern = _PATTERNS[self.form] if self.areas or self.form != "conventional" else "type: summary"
        return (pattern.replace("summary", "Summary") if self.capitalised else pattern) + "." * self.full_stop

    @property
    def instruction(self) -> str:
        if self.form != "plain":
            return f'Word a commit\'s subject as "{self.pattern}"'
        start = "a capital" if self.capitalised else "a small letter"
        return f"Give a commit's subject no prefix, {start} and {'a' if self.full_stop else 'no'} full stop"


class _Subject(NamedTuple):
    form: Form
    area: str
    summary: str
    commit: PastCommit


def find_commit_style(
    files: ProjectFiles, guides: Mapping[str, str], authored: Sequence[PastCommit]
) -> CommitStyle | None:
    """Return the style of the recent commits that people wrote, or None if too few show one and no file states it."""
    subjects = [_parse(commit) for commit in authored if not commit.by_bot and not _NOT_BY_HAND.match(commit.subject)]
    recent = subjects[:_COMMITS_COUNTED]
    form = _usual_form(recent)
    stated = _find_conventional_rule(files, guides)
    if stated and (form == "plain" or len(recent) < _FEWEST_COMMITS):
        return CommitStyle("conventional", False, False, (), stated)
    if len(recent) < _FEWEST_COMMITS:
        return None
    return _describe(form, subjects)


def _describe(form: Form, subjects: Sequence[_Subject]) -> CommitStyle:
    recent = subjects[:_COMMITS_COUNTED]
    fitting = [subject for subject in recent if subject.form == form]
    capitalised = _is_usual([subject.summary[:1].isupper() for subject in fitting])
    full_stop = _is_usual([subject.summary.endswith(".") for subject in fitting])
    source = f"{len(fitting)} of the last {len(recent)} commits"
    areas = {} if form in ("plain", "tag") else _usual_areas(subjects, form)
    return CommitStyle(form, capitalised, full_stop, _examples(fitting, capitalised), source, areas)


def word_subject(style: CommitStyle | None, summary: str, kind: ChangeKind = "fix", paths: Sequence[str] = ()) -> str:
    """Return a summary, such as an issue's title, as a subject in this style. `paths` are the changed files.

    A prefix that the summary already has is replaced, so wording a subject twice changes nothing.
    """
    summary = squeeze(summary)
    if style is None:
        return summary
    summary = _without_prefix(summary, style.form).rstrip(". ")
    summary = _with_case(summary, style.capitalised) + "." * style.full_stop
    area = _area_of(style, paths)
    if style.form == "conventional":
        return f"{kind}({area}): {summary}" if area else f"{kind}: {summary}"
    if style.form == "tag":
        return f"{_TAGS.get(kind, 'MAINT')}: {summary}"
    if not area:
        return summary
    return f"{area}: {summary}" if style.form == "area" else f"[{area}] {summary}"


def _parse(commit: PastCommit) -> _Subject:
    subject = _PULL_NUMBER.sub("", commit.subject)
    for form, prefix in _PREFIXES.items():
        if found := prefix.match(subject):
            return _Subject(form, found.groupdict().get("area") or "", subject[found.end() :], commit)
    return _Subject("plain", "", subject, commit)


def _usual_form(subjects: Sequence[_Subject]) -> Form:
    counts = Counter(subject.form for subject in subjects)
    for form in _PREFIXES:
        # Where commits name their area, `docs:` and `ci:` are areas too.
        alike = counts["conventional"] if form == "area" and counts["area"] > counts["conventional"] / 2 else 0
        if counts[form] and counts[form] + alike >= _USUAL_SHARE * len(subjects):
            return form
    return "plain" if counts["plain"] or not counts else counts.most_common(1)[0][0]


def _is_usual(facts: Sequence[bool]) -> bool:
    return 2 * sum(facts) > len(facts)


def _find_conventional_rule(files: ProjectFiles, guides: Mapping[str, str]) -> str | None:
    for sentence in find_sentences(guides, _CONVENTIONAL_MENTION):
        if not is_negated(sentence.text):
            return sentence.place
    return find_setting(files, _CONVENTIONAL_SETTINGS)


def _examples(subjects: Sequence[_Subject], capitalised: bool) -> tuple[str, ...]:
    """Prefer the commits that changed source, as the next one will."""
    typical = [subject.commit for subject in subjects if subject.summary[:1].isupper() == capitalised]
    typical.sort(key=lambda commit: not any(map(is_source, commit.paths)))
    return tuple(_PULL_NUMBER.sub("", commit.subject) for commit in typical[:_EXAMPLES])


def _usual_areas(subjects: Sequence[_Subject], form: Form) -> dict[str, str]:
    """Let each commit vote for its area, or for having none, in its source files and their folders."""
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for subject in subjects:
        sources = list(filter(is_source, subject.commit.paths))
        if subject.form == form and len(sources) <= 3 and "," not in subject.area:
            for place in set(chain.from_iterable(map(_places, sources))):
                votes[place][subject.area] += 1
    areas = {}
    for place, counts in sorted(votes.items()):
        area, count = counts.most_common(1)[0]
        if area and 2 * count > counts.total():
            areas[place] = area
    return areas


def _places(path: str) -> list[str]:
    """Return a file and the folders above it, the nearest first."""
    places = []
    while path.strip("/"):
        places.append(path)
        path = posixpath.dirname(path)
    return places


def _area_of(style: CommitStyle, paths: Sequence[str]) -> str:
    paths = list(filter(is_source, paths)) or list(paths)
    if not paths or style.form in ("plain", "tag"):
        return ""
    for place in _places(paths[0]):
        if place in style.areas:
            return style.areas[place]
    if style.form == "conventional":
        return ""  # A scope may be left out, and an invented one may be refused.
    *folders, name = paths[0].split("/")
    stem = name.partition(".")[0]
    candidates = [*folders[-1:], stem, *reversed(folders)]
    return next((candidate for candidate in candidates if candidate not in _SAYS_NOTHING), stem)


def _without_prefix(summary: str, form: Form) -> str:
    for prefix in (_ISSUE_TAG, _PREFIXES["conventional"], _PREFIXES.get(form)):
        if prefix and (found := prefix.match(summary)) and summary[found.end() :]:
            summary = summary[found.end() :]
    return summary


def _with_case(summary: str, capitalised: bool) -> str:
    """Leave a first word that is a name in the code, such as `parse_date` or `HTTPError`, as it is."""
    first = summary.partition(" ")[0]
    if not first.isalpha() or first[1:] != first[1:].lower():
        return summary
    return (summary[0].upper() if capitalised else summary[0].lower()) + summary[1:]
