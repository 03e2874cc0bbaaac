"""The words of a finished patch: its branch, its commit message and its pull request."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from outrider.engine.check.claims import claims_a_fix
from outrider.engine.check.proof import Proof
from outrider.engine.conventions import Conventions, word_subject
from outrider.engine.conventions.changelog import entry_among
from outrider.engine.issues import Issue
from outrider.engine.policy.verdict import Condition
from outrider.engine.redaction import redact_secrets
from outrider.engine.references import issues_closed_in
from outrider.engine.text import counted, printable, shorten, squeeze
from outrider.engine.toolchain.roles import is_test
from outrider.engine.work.prompts import AgentSummary
from outrider.engine.work.records import PullRequestText
from outrider.engine.work.task_kinds import change_kind
from outrider.engine.work.template import DescriptionParts, VerifiedFact, fill_template

__all__ = ["Contribution", "branch_name"]

_LONGEST_SUMMARY = 90
_LONGEST_SLUG = 26
_COMMIT_WIDTH = 72
_SMALL_WORDS = ("a", "an", "the", "of", "to", "in", "on", "for", "is", "when", "with", "and")
_MOST_NAMES = 10
_OWN_WORDS = "<!-- This project wants a description in your own words. These are the facts to write it from. -->"
# A trailer, a tick, a heading or a fence in an agent's words could attest something, or hide what follows it.
_NOT_A_SENTENCE = re.compile(
    r".*\w-(?:by|with):|\W*(?:\d+\W+)?\[[ xX]?\]|\s*(?:#+\s|```|~~~|/\w+|skip-checks:)", re.IGNORECASE
)
_SPAN_OR_MENTION = re.compile(r"`[^`\n]*`|`?(?<!\w)(@[\w/-]+)")
_SKIPS_CI = re.compile(r"\[((?:skip|no) ci|ci skip|skip actions|actions skip)\]", re.IGNORECASE)
_CLOSING_WORD = re.compile(r"close|fix|resolve", re.IGNORECASE)
_ISSUE_ADDRESS = re.compile(r"(?:[\w./-]{0,140}#|\bgh-|https?://\S{1,300}/issues/)(\d+)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Contribution:
    issue: Issue
    agent: str
    paths: Sequence[str]
    conventions: Conventions
    conditions: Sequence[Condition]
    """Those of the repository's AI policy."""
    proof: Proof | None = None
    summary: AgentSummary | None = None

    def pull_request(self) -> PullRequestText:
        parts = DescriptionParts(self._explanation(), self._closing(), self._evidence(), self._disclosure())
        if "no-ai-prose" in self.conditions:
            files = "\n".join(["Changed files:", *_listed(self.paths)])
            facts = [_OWN_WORDS, parts.closing, files, parts.evidence, parts.disclosure]
            return PullRequestText(self._subject(), "\n\n".join(filter(None, facts)) + "\n", is_facts_only=True)
        template = self.conventions.template
        body = fill_template(template.text if template else "", parts, set(self._verified_facts()))
        return PullRequestText(self._subject(), body)

    def commit_message(self) -> str:
        wrapper = textwrap.TextWrapper(_COMMIT_WIDTH, break_long_words=False, break_on_hyphens=False)
        lines = map(wrapper.fill, self._agents_text().split("\n"))
        paragraphs = [self._subject(), "\n".join(lines), self._closing()]
        if "disclosure" in self.conditions:
            paragraphs.append(f"Assisted-by: {self.agent}")
        return "\n\n".join(filter(None, paragraphs)) + "\n"

    @property
    def _usable_summary(self) -> AgentSummary | None:
        return None if "no-ai-prose" in self.conditions else self.summary

    def _subject(self) -> str:
        # The project's style may put `fix:` before an issue's number.
        return _closing_nothing(self._styled_subject())

    def _styled_subject(self) -> str:
        style, kind = self.conventions.commit_style, change_kind(self.issue)
        summary = self._usable_summary
        if summary and (subject := _plain_prose(summary.subject)):
            return word_subject(style, shorten(subject, _LONGEST_SUMMARY), kind, self.paths)
        title = shorten(_defused(self.issue.title), _LONGEST_SUMMARY)
        # A report's title names the fault, which as a subject would read as what the commit does.
        names_its_kind = style is not None and style.form in ("conventional", "tag")
        if self.issue.number and kind == "fix" and not names_its_kind and not claims_a_fix(title):
            title = f'Fix "{title}"'
        return word_subject(style, title, kind, self.paths)

    def _agents_text(self) -> str:
        summary = self._usable_summary
        return _plain_prose(summary.text) if summary else ""

    def _explanation(self) -> str:
        if text := self._agents_text():
            return text
        lead = f'This is for "{_plain_prose(self.issue.title)}". It changes {counted(len(self.paths), "file")}:'
        return "\n".join([lead, *_listed(self.paths)])

    def _closing(self) -> str:
        if not self.issue.number:
            return ""
        return f"{'Fixes' if change_kind(self.issue) == 'fix' else 'Closes'} #{self.issue.number}"

    def _disclosure(self) -> str:
        return f"This change was written by an AI coding agent ({_code(self.agent)})."

    def _evidence(self) -> str:
        proof = self.proof
        if proof is None:
            return ""
        if proof.status == "not-run":
            return f"No tests were run: {proof.reason}."
        scope = "the whole suite" if proof.whole_suite else "the tests related to the change"
        ran = f"Ran {scope} with {_code(proof.command or '')}: {proof.passed_count:,} passed, and nothing broke."
        is_refactoring = proof.status == "unproven" and proof.changes_source
        if is_refactoring:
            ran += " It is meant to keep the behaviour as it is, so no test fails without it."
        untested = [] if is_refactoring else [f"{place.path}:{place.line}" for place in proof.untested]
        lists = {
            "Failing without the change, and passing with it:": proof.fixed,
            "Failing with or without it:": proof.already_failing,
            "Flaky:": proof.flaky,
            "No test depends on the change at:": untested,
        }
        paragraphs = ["\n".join([lead, *_listed(names)]) for lead, names in lists.items() if names]
        return "\n\n".join([ran, *paragraphs])

    def _verified_facts(self) -> Iterator[VerifiedFact]:
        yield "ai-used"
        proof = self.proof
        if entry_among(self.paths):
            yield "changelog"
        if proof and proof.status == "proven" and any(map(is_test, self.paths)):
            yield "tests-added"
        if proof and proof.whole_suite and not proof.already_failing and not proof.flaky:
            yield "tests-pass"


def branch_name(issue: Issue) -> str:
    """Return a name such as `41-even-split-loses-cent`."""
    name = str(issue.number or "task")
    for word in re.findall(r"[a-z0-9]+", redact_secrets(issue.title).lower()):
        if len(name) + len(word) >= _LONGEST_SLUG:
            break
        if word not in _SMALL_WORDS:
            name += f"-{word}"
    return name


def _plain_prose(text: str) -> str:
    """Keep the sentences of a stranger's or an agent's text, and nothing on which GitHub or a bot would act."""
    lines = [line for line in text.splitlines() if not _NOT_A_SENTENCE.match(line)]
    return re.sub(r"<(?=[!/a-zA-Z])(?![^`\n]{0,200}`)|<(?=!--)", "&lt;", _defused("\n".join(lines))).strip()


def _defused(text: str) -> str:
    """Return text that closes no issue, calls nobody, loads no image and stops no CI."""
    text = _closing_nothing(printable(redact_secrets(text)))
    text = _SKIPS_CI.sub(r"(\1)", re.sub(r"(?<!!)!+\[", "[", text))
    return _SPAN_OR_MENTION.sub(_as_code_span, text)


def _closing_nothing(text: str) -> str:
    """The closing word may also end what stands above the text, such as a subject or a template's heading."""
    if _CLOSING_WORD.search(text) or issues_closed_in(f"Fixes {text}"):
        return _ISSUE_ADDRESS.sub(r"issue \1", text)
    return text


def _as_code_span(found: re.Match[str]) -> str:
    return f"`{found[1]}`" if found[1] else found[0]


def _listed(names: Sequence[str]) -> list[str]:
    lines = [f"- {_code(name)}" for name in names[:_MOST_NAMES]]
    if len(names) > _MOST_NAMES:
        lines.append(f"- and {len(names) - _MOST_NAMES:,} more")
    return lines


def _code(text: str) -> str:
    inert = squeeze(printable(redact_secrets(text))).replace("`", "'")
    return f"`{inert}`"
