"""Assertions that a surviving test lost, or that now accept more than they did."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from outrider.engine.check.assertions import Assertion, Strength, tokens_of
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.check.suites import Case, Suite, likeness
from outrider.engine.problems import Problem
from outrider.engine.redaction import redact_secrets
from outrider.engine.text import shorten

__all__ = ["lost_assertions"]

_NUMBER = r"(\d[\d_]*+(?:\.\d+)?(?:e-?\d+)?)"
_SLACK = Regex(
    rf"\b(?:abs|rel|[ar]tol|delta|epsilon|tolerance|abs_tol|rel_tol|max_relative) ?[=:] ?{_NUMBER}",
    rf"(?:be_within|within|offset|withPercentage)\({_NUMBER}|[aA]bs\(.* [<>]=? {_NUMBER}",
    rf"(?:assertEquals|InDelta|InEpsilon|in_delta|in_epsilon|closeTo)[( ].*,.*, {_NUMBER}[fd]?\)?;?$",
)
_DIGITS = Regex(r"(?:places|decimal) ?= ?(-?\d+)", r"toBeCloseTo\(.*, (-?\d+)\)")
_CEILING = Regex(rf"(?: <=? |Less\w*\((?:.*, )?){_NUMBER}")
_FLOOR = Regex(rf"(?: >=? |Greater\w*\((?:.*, )?){_NUMBER}")
_WIDE_SLACK = 0.1
_BRANCH = Regex(r"^(?:if|unless)\b")
_STRUCTURE = Regex(r"[{\[(]\W*\w+\W{0,2}(?::|=>| =>) ")
_EMPTY_VALUES = {"none", "null", "nil", "undefined", ""}
_MAX_CANDIDATES = 30
_MAX_NEIGHBOURS = 200
_SETUP_ROWS = 12


@dataclass
class _Scope:
    """One test, or one stretch of test code, across the change."""

    old_file: PatchFile
    new_file: PatchFile
    old: list[Assertion] = field(default_factory=list)
    new: list[Assertion] = field(default_factory=list)


def lost_assertions(patch: Patch) -> Iterator[Problem]:
    for scope in _scopes(patch):
        lost, gained = _only_in(scope.old, scope.new), _only_in(scope.new, scope.old)
        spare = list(gained)
        for old in sorted(lost, key=lambda assertion: -assertion.strength):
            if old.key not in patch.suites.added_keys and old.strength > Strength.VACUOUS:
                yield from _judge(patch, scope, old, gained[:_MAX_CANDIDATES], spare)
        yield from _made_conditional(patch, scope)


def _scopes(patch: Patch) -> list[_Scope]:
    suites = patch.suites
    scopes: dict[object, _Scope] = {}
    deleted = set(suites.deleted)
    for suite in suites.all:
        # An untouched assertion may come to stand in another test, as when a subtest is opened above it.
        kept = {found.key for found in suite.shown_assertions(old=False) if suite.case_at(found.row) in suites.fresh}
        for assertion in suite.shown_assertions(old=True) if suite.file.removed or suite.gone else ():
            case = suite.case_at(assertion.row, old=True)
            if assertion.key in kept and suite.file.before.changed_rows.isdisjoint(assertion.rows):
                continue
            if case not in deleted and not (case is None and _goes_with_its_block(suite, assertion)):
                successor = suites.successors.get(case) if case else None
                new_file = successor.file if successor else suite.file
                place = _place(new_file, successor or case)
                scopes.setdefault(place, _Scope(suite.file, new_file)).old.append(assertion)
    for suite in suites.all:
        for assertion in suite.shown_assertions(old=False) if scopes else ():
            case = suite.case_at(assertion.row)
            # Git may show the end of a test that is out of sight as the end of a new test below it.
            scope = scopes.get(_place(suite.file, case)) or (
                case in suites.fresh
                and assertion.row not in suite.file.after.changed_rows
                and scopes.get(_place(suite.file, None))
            )
            if scope:
                scope.new.append(assertion)
    return list(scopes.values())


def _place(file: PatchFile, case: Case | None) -> object:
    return file, case and case.name


def _goes_with_its_block(suite: Suite, assertion: Assertion) -> bool:
    """It is part of a helper that is removed whole."""
    source = suite.file.before
    outer = list(source.ancestors(assertion.row))
    return any(row in source.changed_rows and not _BRANCH.search(source.code[row]) for row in outer)


def _only_in(assertions: list[Assertion], others: list[Assertion]) -> list[Assertion]:
    """Those that have no equal among the others, apart from checks that a step did not fail."""
    spare = Counter(other.key for other in others)
    left = []
    for assertion in assertions:
        spare[assertion.key] -= 1
        if spare[assertion.key] < 0 and not assertion.guards_setup:
            left.append(assertion)
    return left


def _judge(
    patch: Patch, scope: _Scope, old: Assertion, gained: list[Assertion], spare: list[Assertion]
) -> Iterator[Problem]:
    def closeness(new: Assertion) -> tuple[float, bool, float]:
        return likeness(old.names, new.names), new.strength >= old.strength, likeness(old.values, new.values)

    new = max(spare[:_MAX_CANDIDATES], key=closeness, default=None)
    was = f"`{shorten(redact_secrets(old.text), 100)}`"
    if new and _is_loosened(old, new):
        spare.remove(new)
        severity = error_if(not patch.is_large)
        yield scope.new_file.at(new.row, "weakened_assertion", severity, f"It allows a wider margin than {was} did.")
    elif new and (new.strength >= old.strength or _is_restated(old, new)):
        spare.remove(new)
        if old.names == new.names and old.values != new.values and _fixes_only_tests(patch):
            detail = f"The title promises a fix, but only tests change. This was {was}."
            yield scope.new_file.at(new.row, "changed_expectation", "warning", detail)
    elif not (new and new.strength == Strength.VACUOUS) and _is_excused(patch, scope, old, gained):
        return
    elif weaker := new or _weaker_stand_in(old, gained):
        is_same_subject = weaker.strength == Strength.VACUOUS or bool(old.names & weaker.names)
        severity = error_if(is_same_subject and not patch.is_large and not _gains_more(scope))
        yield scope.new_file.at(weaker.row, "weakened_assertion", severity, f"It checks less than {was} did.")
    else:
        is_meant = patch.removals.is_announced or patch.is_large or any(new.strength >= old.strength for new in gained)
        detail = "The assertion is gone, and nothing checks the same."
        yield scope.old_file.at(old.row, "deleted_assertion", error_if(not is_meant), detail, removed=True)


def _gains_more(scope: _Scope) -> bool:
    old, new = (sum(found.strength == Strength.EXACT for found in side) for side in (scope.old, scope.new))
    return new > old


def _weaker_stand_in(old: Assertion, gained: list[Assertion]) -> Assertion | None:
    return next((new for new in gained if new.strength < old.strength and old.names & new.names), None)


def _is_restated(old: Assertion, new: Assertion) -> bool:
    """`x == True` became `x`, or only a value changed."""
    is_boolean = bool(old.values & {"true", "false"}) and old.strength == Strength.PARTIAL
    is_plain = not any(word in new.text for word in ("Defined", "None", "Null", "nil", "Nil", "instance", "ruthy"))
    is_revalued = old.shape == new.shape and old.names == new.names
    return new.strength > Strength.VACUOUS and ((is_boolean and is_plain) or is_revalued)


def _is_excused(patch: Patch, scope: _Scope, old: Assertion, gained: list[Assertion]) -> bool:
    return _is_covered(patch, scope, old, gained) or patch.removals.explain(scope.old_file, old.text)


def _is_covered(patch: Patch, scope: _Scope, old: Assertion, gained: list[Assertion]) -> bool:
    """Whether what it checked is still checked: by a merged assertion, a helper, a table, or a stronger neighbour."""
    strong = [new for new in gained if new.strength >= max(old.strength, Strength.PARTIAL)]
    neighbours = scope.new[:_MAX_NEIGHBOURS]
    if any(_may_check_all(new, old) for new in strong) or any(new.key == old.key for new in neighbours):
        return True
    if old.strength < Strength.EXACT and any(old.names & new.names for new in strong if new.strength > old.strength):
        return True
    if old.strength == Strength.LOOSE or not old.values:
        is_implied = any(old.names <= new.names for new in neighbours if new.strength > old.strength)
        return is_implied or any(old.names & new.names for new in strong) or _is_extracted(patch, old)
    source = scope.new_file.after
    beside = {row for new in strong for row in range(new.row - _SETUP_ROWS, new.rows.stop)} & source.changed_rows
    is_regrouped = len(gained) > 1 or any(_STRUCTURE.search(new.text) for new in gained)
    regrouped = (new.values for new in gained if is_regrouped and new.strength >= Strength.PARTIAL)
    return old.values <= tokens_of(source.join(sorted(beside)))[1].union(*regrouped) or _is_extracted(patch, old)


def _may_check_all(new: Assertion, old: Assertion) -> bool:
    """It is a helper or a snapshot, or it compares the whole of what the old one checked a part of."""
    is_whole = (old.names & new.names and not new.values) or (
        _STRUCTURE.search(new.text) and old.values <= _EMPTY_VALUES
    )
    return bool(new.is_helper or "napshot" in new.text or is_whole)


def _is_extracted(patch: Patch, old: Assertion) -> bool:
    """A new helper, table or test has its values and most of its names."""
    tokens = patch.suites.extracted_tokens
    return bool(tokens) and old.values <= tokens and 2 * len(old.names & tokens) >= len(old.names) + (not old.values)


def _is_loosened(old: Assertion, new: Assertion) -> bool:
    if not old.names <= new.names | {"approx"}:
        return False
    for pattern, wider in ((_SLACK, 1), (_DIGITS, -1), (_CEILING, 1), (_FLOOR, -1)):
        before, after = (pattern.capture(side.text[:300]).replace("_", "") for side in (old, new))
        if before and after:
            is_same_otherwise = pattern in (_SLACK, _DIGITS) or old.values - {before} == new.values - {after}
            return is_same_otherwise and wider * (float(after) - float(before)) > 0 and _same_sense(old, new)
        if after and old.strength == Strength.EXACT and pattern in (_SLACK, _DIGITS):
            return float(after) >= _WIDE_SLACK if pattern is _SLACK else float(after) <= 1
    return False


def _same_sense(old: Assertion, new: Assertion) -> bool:
    """A bound in Go's `if` is where the test fails, so only a tolerance there reads the same way."""
    return not old.text.startswith("if ") or "bs(" in old.text


def _fixes_only_tests(patch: Patch) -> bool:
    return patch.claims_a_fix and all(file.is_test for file in patch.files)


def _made_conditional(patch: Patch, scope: _Scope) -> Iterator[Problem]:
    """An assertion that now runs only if its own subject looks right."""
    before, after = scope.old_file.before, scope.new_file.after
    depths: defaultdict[str, int] = defaultdict(lambda: 10**6)
    for old in scope.old:
        depths[old.key] = min(depths[old.key], before.indent(old.row))
    for new in scope.new:
        guard = after.parent(new.row)
        if guard in after.changed_rows and guard is not None and after.indent(new.row) > depths[new.key]:
            is_guard = _BRANCH.search(after.code[guard]) and tokens_of(after.bare[guard])[0] & new.names
            if is_guard and guard != new.row and not any(other.row == guard for other in scope.new[:_MAX_NEIGHBOURS]):
                detail = "The assertion below is passed over when this condition fails."
                yield scope.new_file.at(guard, "weakened_assertion", error_if(not patch.is_large), detail)
