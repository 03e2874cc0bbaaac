"""A finished brief."""

from outrider.engine.brief.issue import EarlierPull
from outrider.engine.conventions import Conventions
from outrider.engine.map.result import RankedFile, RankedSpan, SimilarCommit
from outrider.engine.plan import Plan
from outrider.engine.policy import PolicyVerdict
from outrider.engine.records import Record
from outrider.engine.toolchain.project import StatedCommand

__all__ = ["DEFAULT_PAGE_BUDGET", "Brief", "CallSite", "CodeExcerpt"]

DEFAULT_PAGE_BUDGET = 16_000


class CodeExcerpt(Record, frozen=True):
    path: str
    line: int
    end_line: int
    name: str
    code: str
    """Each line starts with its number. A part of a function comes after the signatures that enclose it."""


class CallSite(Record, frozen=True):
    name: str
    path: str
    line: int
    text: str


class Brief(Record, frozen=True):
    allowed: bool
    """False if the repository bans AI work, takes no pull requests or opts out. Only the policy is then filled in."""
    policy: PolicyVerdict
    issue_number: int | None = None
    task: str = ""
    """Other people's words."""
    cautions: tuple[str, ...] = ()
    """Why a pull request for this task may not be welcome."""
    files: tuple[RankedFile, ...] = ()
    outline: str = ""
    commands: tuple[StatedCommand, ...] = ()
    wanted_paths: tuple[str, ...] = ()
    blocked_paths: tuple[str, ...] = ()
    plan: Plan = Plan(())
    notes: tuple[str, ...] = ()
    """What was skipped or could not be read."""
    spans: tuple[RankedSpan, ...] = ()
    excerpts: tuple[CodeExcerpt, ...] = ()
    """The code of the best spans, best first."""
    callers: tuple[CallSite, ...] = ()
    example_test: CodeExcerpt | None = None
    conventions: Conventions = Conventions()
    earlier_pulls: tuple[EarlierPull, ...] = ()
    similar_commit: SimilarCommit | None = None
    budget: int = DEFAULT_PAGE_BUDGET
    """The most characters that its page should take."""
