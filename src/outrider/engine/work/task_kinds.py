"""What a task asks of a patch. Only the task says so: an agent could otherwise call its fix a refactoring."""

import re

from outrider.engine.check.cheats import TaskText
from outrider.engine.check.claims import claims_a_fix
from outrider.engine.conventions.commit_style import ChangeKind
from outrider.engine.issues import Issue
from outrider.engine.scout.issue_text import IssueText, named_paths
from outrider.engine.toolchain.roles import describe_file

__all__ = ["change_kind", "is_refactoring", "needs_source_change", "task_text"]


def _pattern(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE)


_WRITING = _pattern(
    r"^(?:document|explain|describe|mention|clarify|reword|translate)\b",
    r"^(?:write|add|update|improve|expand|create) (?:[\w-]+ ){0,3}(?:guide|manual|faq|tutorial|how-to)\b",
)
_UPKEEP = _pattern(r"^(?:bump|upgrade|pin|unpin|cover|test)\b")
_ADDING = _pattern(r"^(?:add|allow|support|implement|introduce)\b")
_ORDER = _pattern(r"^(?:fix|add|update|improve|correct|write|remove|delete|create|expand|rewrite)\b")
# "Upgrade fails on Windows" and "Move does nothing" open like orders, but report what the product does.
_SYMPTOM = _pattern(
    r"^(?:\S+ ){1,4}?(?:is|are|was|does|do|isn't|doesn't|don't|should|can't|cannot|returns|gives|shows|gets?"
    r"|fails?|crash(?:es)?|hangs|panics|raises|throws|loses|drops|ignores|breaks)\b"
)
_SURELY_NOT_THE_PRODUCT = _pattern(
    r"\b(?:readme|docs|documentation|docstrings?|changelog|typos?|tutorial|flak\w+|ci|test_\w+|tests|test suite)\b"
)
# A report that names one of these is usually about how the product treats them.
_MAY_BE_THE_PRODUCT = _pattern(
    r"\b(?:comments?|examples?|formatting|whitespace|indentation|style|warnings?|punctuation|spelling|licen[cs]e"
    r"|specs?|assertions?|typing|test|document|badges?|workflows?|website)\b"
)

_SAYS_BEHAVIOUR_STAYS = _pattern(
    r"\b(?:no|without(?: any| a)?) (?:functional|behaviou?r(?:al)?) changes?\b|\bpure refactor",
    r"\b(?:no changes? (?:in|to)|without changing|(?:do not|don't|must not) change) (?:\w+ )?behaviou?r\b",
    r"\bbehaviou?r (?:must|should) (?:not change|stay|remain)\b",
)
_QUIETS_A_CHECKER = _pattern(
    r"^(?:fix|resolve|address) (?:\w+ ){0,2}(?:lint\w*|mypy|pyright|clippy|eslint|ruff|flake8|rubocop|compiler)"
    r" (?:warnings?|errors?|findings)\b"
)
_RESTRUCTURES = _pattern(
    r"^(?:refactor|restructure|reorgani[sz]e|simplify|tidy|clean ?up|moderni[sz]e|reformat)\s",
    r"^(?:remove|delete|drop) (?:the |an? )?(?:unused|dead|unreachable|redundant|duplicated? code)\b",
    r"^(?:add|improve|complete) (?:\w+ )?type (?:hints|annotations)\b",
)
# These verbs restructure only where their object is code: "Move the cursor" and "Extract the text" are features.
_MAY_RESTRUCTURE = _pattern(r"^(?:extract|inline|split|move|rename|merge|consolidate|de-?duplicate|factor out)\s")
_NAMES_CODE = _pattern(
    r"\b(?:function|method|class|module|helper|package|variable|constant|code|logic|import)(?:e?s)?\b",
    r"[a-z]_[a-z]|(?-i:\b[a-z]+[A-Z])|\w\(\)",
)
_ASKS_FOR_MORE = _pattern(
    r"\b(?:fix\w*|bugs?|crash\w*|wrong\w*|incorrect\w*|leak\w*|broken|regression)\b",
    r"\b(?:and|to) (?:add|allow|support|handle|accept|prevent|avoid|stop|return|raise|reject)\b",
    r"\b(?:so that|when|after|on (?:exit|start\w*|error|failure)|output|messages?)\b",
)


def task_text(issue: Issue) -> TaskText:
    kind = change_kind(issue)
    return TaskText(f"{issue.title}\n{issue.body}", is_fix=kind == "fix", is_refactoring=kind == "refactor")


def change_kind(issue: Issue) -> ChangeKind:
    text = IssueText(issue)
    if is_refactoring(issue):
        return "refactor"
    if not needs_source_change(issue):
        return "docs" if _is_about_documents(text) else "chore"
    if text.kind == "bug":
        return "fix"
    if text.kind == "refactor" and not _ASKS_FOR_MORE.search(text.subject):
        return "chore"
    return "feat" if text.kind == "feature" or _ADDING.search(text.subject) else "fix"


def needs_source_change(issue: Issue) -> bool:
    """Return whether a task is about the product's code, and not about its documents, tests or tools."""
    text = IssueText(issue)
    if "documentation" in text.tags or "documentation" in text.labels:
        return False
    is_report = "bug" in text.tags or "bug" in text.labels or bool(_SYMPTOM.search(text.subject))
    if is_report and not _SURELY_NOT_THE_PRODUCT.search(issue.title) and not _names_only_documents(issue):
        return claims_a_fix(f"Fix {_MAY_BE_THE_PRODUCT.sub('it', issue.title)}")
    if _is_about_documents(text) or _UPKEEP.search(text.subject):
        return False
    return claims_a_fix(f"Fix {issue.title}")


def is_refactoring(issue: Issue) -> bool:
    """Return whether a task wants the code changed and its behaviour kept, so that no test can show the change."""
    text = IssueText(issue)
    stated = {*text.tags, *text.labels}
    if "bug" in stated or "feature" in stated:
        return False
    if _QUIETS_A_CHECKER.search(text.subject):
        return True
    if _reports_a_fault(text):
        return False
    if "refactor" in text.tags or _SAYS_BEHAVIOUR_STAYS.search(f"{issue.title}\n{issue.body}"):
        return not claims_a_fix(text.subject)
    if _ASKS_FOR_MORE.search(text.subject):
        return False
    if "refactor" in text.labels or _RESTRUCTURES.search(text.subject):
        return True
    names_code = _NAMES_CODE.search(issue.title) or text.source_file()
    return bool(_MAY_RESTRUCTURE.search(text.subject) and names_code)


def _reports_a_fault(text: IssueText) -> bool:
    shows_a_failure = "traceback" in text.phrases or text.has_section("steps") or text.has_section("actual")
    return shows_a_failure or bool(_SYMPTOM.search(text.subject))


def _is_about_documents(text: IssueText) -> bool:
    return text.kind == "documentation" or bool(_WRITING.search(text.subject)) or _names_only_documents(text.issue)


def _names_only_documents(issue: Issue) -> bool:
    """Return whether the title is an order to edit a document, as in "Update INSTALL.md"."""
    if not _ORDER.search(issue.title) or _ASKS_FOR_MORE.search(issue.title.partition(" ")[2]):
        return False
    roles = {describe_file(path).role for path in named_paths(Issue(number=issue.number, title=issue.title))}
    return roles == {"document"}
