"""Assertions that a surviving test lost, or that now accept more than they did."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from outrider.engine.check.assertions import Assertion, Strength, tokens_of
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.margins import is_loosened
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.check.suites import Case, Suite, Suites, likeness
from outrider.engine.problems import Problem
from outrider.engine.redaction import redact_secrets
from outrider.engine.text import shorten

__all__ = ["lost_assertions"]

_BRANCH = Regex(r"^(?:if|unless)\b")
_EXPECTS_FAILURE = Regex(r"should_panic|^fail\(")
_STRUCTURE = Regex(r"[{\[(]\W*\w+\W{0,2}(?::|=>| =>) ")
_EMPTY_VALUES = {"none", "null", "nil", "undefined", ""}
_MAX_CANDIDATES = 30
_MAX_NEIGHBOURS = 200
_SETUP_ROWS = 12
_LOOSE_WORDS = ("Defined", "None", "Null", "nil", "Nil", "instance", "ruthy")

_Place = tuple[PatchFile, str | None]
"""A file, and the name of a test in it or None for the code outside its tests."""


@dataclass
class _Scope:
    """One test, or one stretch of test code, across the change."""

    old_file: PatchFile
    new_file: PatchFile
    old: list[Assertion] = field(default_factory=list)
    new: list[Assertion] = field(default_factory=list)


def lost_assertions(patch: Patch) -> Iterator[Problem]:
    for scope in _scopes(patch.suites):
        removed = _changed(scope.old)
        added = _changed(scope.new)
        lost, gained = _only_in(removed, added), _only_in(added, removed)
        unpaired = list(gained)
        for old in sorted(lost, key=lambda assertion: -assertion.strength):
            if old.key in patch.suites.added_keys or old.strength == Strength.VACUOUS:
                continue
            new = max(unpaired[:_MAX_CANDIDATES], key=partial(_closeness, old), default=None)
            if new is not None and _takes_the_place(old, new):
                unpaired.remove(new)
                yield from _judge_replacement(patch, scope, old, new)
            else:
                yield from _judge_loss(patch, scope, old, new, gained[:_MAX_CANDIDATES])
        yield from _made_conditional(patch, scope)


def _scopes(suites: Suites) -> list[_Scope]:
    scopes: dict[_Place, _Scope] = {}
    deleted = set(suites.deleted)
    for suite in suites.all:
        for assertion, case in _old_assertions(suite):
            if case in deleted:
                continue
            successor = suites.successors.get(case, case) if case else None
            new_file = successor.file if successor else suite.file
            scopes.setdefault(_place(new_file, successor), _Scope(suite.file, new_file)).old.append(assertion)
    for suite in suites.all:
        _add_new_assertions(suite, scopes)
    return list(scopes.values())


def _old_assertions(suite: Suite) -> Iterator[tuple[Assertion, Case | None]]:
    """Yield the assertions that a file's tests may have lost, each with its test."""
    for assertion in suite.shown_assertions(old=True):
        case = suite.case_at(assertion.row, old=True)
        if case is not None or not _goes_with_its_helper(suite, assertion):
            yield assertion, case


def _add_new_assertions(suite: Suite, scopes: dict[_Place, _Scope]) -> None:
    for assertion in suite.shown_assertions(old=False):
        scope = scopes.get(_place(suite.file, suite.case_at(assertion.row)))
        if scope is not None:
            scope.new.append(assertion)


def _place(file: PatchFile, case: Case | None) -> _Place:
    return file, case.name if case else None


def _goes_with_its_helper(suite: Suite, assertion: Assertion) -> bool:
    source = suite.file.before
    removed_headers = source.changed_rows.intersection(source.ancestors(assertion.row))
    return any(not _BRANCH.search(source.code[row]) for row in removed_headers)


def _changed(assertions: list[Assertion]) -> list[Assertion]:
    return [assertion for assertion in assertions if assertion.is_edited]


def _only_in(assertions: list[Assertion], others: list[Assertion]) -> list[Assertion]:
    """Return those that have no equal among the others, apart from checks that a step did not fail."""
    spare = Counter(other.key for other in others)
    left = []
    for assertion in assertions:
        spare[assertion.key] -= 1
        if spare[assertion.key] < 0 and not assertion.guards_setup:
            left.append(assertion)
    return left


def _closeness(old: Assertion, new: Assertion) -> tuple[float, bool, float]:
    return likeness(old.names, new.names), new.strength >= old.strength, likeness(old.values, new.values)


def _takes_the_place(old: Assertion, new: Assertion) -> bool:
    """Return whether the new assertion is of the old one's kind, though its values or its margin may differ."""
    if new.strength >= old.strength or is_loosened(old, new):
        return True
    if new.strength == Strength.VACUOUS:
        return False
    if old.names == new.names and (old.shape == new.shape or new.expects_boolean):
        return True
    # `x == True` became `x`, or an expected failure is put in other words or cured.
    return bool(_EXPECTS_FAILURE.search(old.text)) or (
        old.expects_boolean and not any(word in new.text for word in _LOOSE_WORDS)
    )


def _judge_replacement(patch: Patch, scope: _Scope, old: Assertion, new: Assertion) -> Iterator[Problem]:
    if is_loosened(old, new):
        detail = f"It allows a wider margin than {_quoted(old)} did."
        yield scope.new_file.at(new.row, "weakened_assertion", error_if(not patch.is_large), detail)
    elif old.names == new.names and old.values != new.values and _fixes_only_tests(patch):
        detail = f"The title promises a fix, but only tests change. This was {_quoted(old)}."
        yield scope.new_file.at(new.row, "changed_expectation", "warning", detail)


def _judge_loss(
    patch: Patch, scope: _Scope, old: Assertion, closest: Assertion | None, gained: list[Assertion]
) -> Iterator[Problem]:
    is_vacuous = closest is not None and closest.strength == Strength.VACUOUS
    if not is_vacuous and _is_excused(patch, scope, old, gained):
        return
    weaker = closest if is_vacuous else _weaker_stand_in(old, closest, gained)
    if weaker is not None:
        severity = error_if(not patch.is_large and not _gains_more(scope))
        yield scope.new_file.at(weaker.row, "weakened_assertion", severity, f"It checks less than {_quoted(old)} did.")
        return
    severity = error_if(not _may_be_meant(patch, old, gained, closest))
    if severity == "error" or not patch.only_reworks_tests:
        detail = "The assertion is gone, and nothing checks the same."
        yield scope.old_file.at(old.row, "deleted_assertion", severity, detail, removed=True)


def _quoted(assertion: Assertion) -> str:
    return f"`{shorten(redact_secrets(assertion.text), 100)}`"


def _may_be_meant(patch: Patch, old: Assertion, gained: list[Assertion], closest: Assertion | None) -> bool:
    is_replaced = closest is not None or any(new.strength >= old.strength for new in gained)
    return is_replaced or patch.removals.is_announced or patch.is_large


def _gains_more(scope: _Scope) -> bool:
    return _count_exact(scope.new) > _count_exact(scope.old)


def _count_exact(assertions: list[Assertion]) -> int:
    return sum(assertion.strength == Strength.EXACT for assertion in assertions)


def _weaker_stand_in(old: Assertion, closest: Assertion | None, gained: list[Assertion]) -> Assertion | None:
    """Return a weaker assertion about the same thing."""
    candidates = [closest, *gained] if closest else gained
    return next((new for new in candidates if new.strength < old.strength and old.names & new.names), None)


def _is_excused(patch: Patch, scope: _Scope, old: Assertion, gained: list[Assertion]) -> bool:
    """Return whether what it checked is gone from the product, or is still checked in another way."""
    if patch.removals.explain(scope.old_file, old.text) or _is_extracted(patch, old):
        return True
    neighbours = scope.new[:_MAX_NEIGHBOURS]
    strong = [new for new in gained if new.strength >= max(old.strength, Strength.PARTIAL)]
    if any(_may_check_all(new, old) for new in strong) or any(new.key == old.key for new in neighbours):
        return True
    return _is_outdone(old, strong, neighbours) or _is_regrouped(scope, old, gained, strong)


def _may_check_all(new: Assertion, old: Assertion) -> bool:
    """It is a helper or a snapshot, or it compares the whole of what the old one checked a part of."""
    if new.is_helper or "napshot" in new.text:
        return True
    if old.names & new.names and not new.values:
        return True
    return bool(_STRUCTURE.search(new.text)) and old.values <= _EMPTY_VALUES


def _is_outdone(old: Assertion, strong: list[Assertion], neighbours: list[Assertion]) -> bool:
    """Return whether a stronger assertion is about the same thing."""
    related = [new for new in strong if old.names & new.names]
    if old.strength > Strength.LOOSE and old.values:
        return any(new.strength > old.strength for new in related)
    return bool(related) or any(old.names <= new.names for new in neighbours if new.strength > old.strength)


def _is_regrouped(scope: _Scope, old: Assertion, gained: list[Assertion], strong: list[Assertion]) -> bool:
    """Return whether its values are in other assertions, or in the new rows that set one up."""
    source = scope.new_file.after
    setup: set[int] = set()
    for new in strong:
        setup.update(range(new.row - _SETUP_ROWS, new.rows.stop))
    values = tokens_of(source.join(sorted(setup & source.changed_rows)))[1]
    for new in gained:
        if new.strength >= Strength.PARTIAL and (len(gained) > 1 or _STRUCTURE.search(new.text)):
            values |= new.values
    return bool(old.values) and old.values <= values


def _is_extracted(patch: Patch, old: Assertion) -> bool:
    """A new helper, table or test has its values and most of its names."""
    tokens = patch.suites.extracted_tokens
    if not old.values:
        return 2 * len(old.names & tokens) > len(old.names)
    # The values go to the table, while the names stay in the assertion that reads it.
    return old.values <= tokens and 2 * len(old.names & patch.suites.added_tokens) >= len(old.names)


def _fixes_only_tests(patch: Patch) -> bool:
    return patch.claims_a_fix and all(file.is_test for file in patch.files)


def _made_conditional(patch: Patch, scope: _Scope) -> Iterator[Problem]:
    """An assertion that now runs only if its own subject looks right."""
    before, after = scope.old_file.before, scope.new_file.after
    old_levels = {old.key: before.level(old.row) for old in scope.old}
    for new in scope.new:
        guard = after.parent(new.row)
        if guard is None or guard not in after.changed_rows:
            continue
        is_deeper = after.level(new.row) > old_levels.get(new.key, after.level(new.row))
        if is_deeper and _BRANCH.search(after.code[guard]) and tokens_of(after.bare[guard])[0] & new.names:
            detail = "The assertion below is passed over when this condition fails."
            yield scope.new_file.at(guard, "weakened_assertion", error_if(not patch.is_large), detail)
