"""Assertions that are still written out, and no longer check the product."""

import posixpath
import re
from collections.abc import Iterator

from outrider.engine.check.assertions import find_assertions, tokens_of
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.source import Source
from outrider.engine.check.suites import Case
from outrider.engine.problems import Problem
from outrider.engine.toolchain.roles import strip_test_affix

__all__ = ["mocked_modules", "mocked_subjects", "unawaited_assertions"]

_ASYNCHRONOUS = Regex(
    r"^expect\(.*\)\.(?:rejects|resolves)\.|^expect\.poll\(|\.(?:eventually|be\.(?:rejected|fulfilled))",
    r"^(?:assert\.(?:rejects|doesNotReject)|t\.(?:not)?[tT]hrowsAsync|expectAsync)\(",
    r"^Assert\.Throws\w*Async|\.Should\(\)\.\w*ThrowAsync",
)
_WAITS_FOR_NOTHING = Regex(r"^expect\((?!await ).*\)\.(?:not\.)?(?:toBe|toEqual|toStrictEqual|toContain|toThrow)\(")
_WAITS = Regex(r"^(?:await|return) |^(?:const|let|var) ")

_NAME = r"""(?P<name>\w+)"""
_OWNER = r"(?:[\w.]+\.)?(?P<owner>\w+)"
# Each finds a function that is replaced, and what it belongs to.
_MOCKS = {
    "python": (
        Regex(rf"""\b(?:patch|setattr)\(["']{_OWNER}\.{_NAME}["']"""),
        Regex(rf"""\b(?:patch\.object|setattr)\({_OWNER}, ["']{_NAME}["']"""),
        Regex(rf"^{_OWNER}\.{_NAME} = (?:lambda|[\w.]*Mock\()"),
    ),
    "javascript": (
        Regex(rf"""\b(?:spyOn|stub|mock\.method)\({_OWNER}, ["']{_NAME}["']"""),
        Regex(rf"^{_OWNER}\.{_NAME} = (?:(?:jest|vi)\.fn\(|\(\) =>)"),
    ),
    "ruby": (
        Regex(rf"\ballow(?:_any_instance_of)?\({_OWNER}\)\.to receive\(:{_NAME}"),
        Regex(rf"{_OWNER}\.stubs?[( ]:{_NAME}"),
    ),
    "java": (
        Regex(rf"\b(?:when|given)\({_OWNER}\.{_NAME}\("),
        Regex(rf"\bdoReturn\(.*\)\.when\({_OWNER}\)\.{_NAME}\("),
    ),
    "csharp": (Regex(rf"^{_OWNER}\.{_NAME}\(.*\)\.Returns\("),),
}
_MOCKED_MODULE = Regex(r"""^(?:jest|vi)\.mock\(["']\.[\w./-]*/([\w-]+)(?:\.\w+)?["'], """)
_KEEPS_THE_MODULE = Regex(r"requireActual|importOriginal|importActual")


def unawaited_assertions(patch: Patch) -> Iterator[Problem]:
    """An asynchronous assertion for which its test does not wait, so that it cannot fail the test."""
    for suite in patch.suites.all:
        file, source = suite.file, suite.file.after
        for row in source.changed:
            is_dropped = _lost_its_await(file, row)
            if is_dropped or (_is_left_floating(file, row) and patch.is_new(file, row)):
                detail = "The test does not wait for this assertion, so it cannot fail."
                yield file.at(row, "weakened_assertion", error_if(is_dropped), detail)


def mocked_subjects(patch: Patch) -> Iterator[Problem]:
    """A test that replaces a function with a mock, and then asserts that the function gives the mock's value."""
    for suite in patch.suites.all:
        file, source = suite.file, suite.file.after
        for pattern in _MOCKS.get(file.language, ()):
            for row in source.find(pattern, view=source.bare):
                case, mock = suite.case_at(row), pattern.search(source.bare[row])
                if case and mock and _asserts_on_mock(case, row, mock["owner"], mock["name"]):
                    detail = f"The test replaces `{mock['name']}`, and then checks only what its own mock returns."
                    yield file.at(row, "weakened_assertion", error_if(case not in patch.suites.fresh), detail)


def mocked_modules(patch: Patch) -> Iterator[Problem]:
    """A file of tests that replaces the whole module which it is named after."""
    for suite in patch.suites.all:
        file, source = suite.file, suite.file.after
        subject = strip_test_affix(posixpath.splitext(file.name)[0])
        for row in source.find(_MOCKED_MODULE, view=source.bare):
            is_subject = _MOCKED_MODULE.capture(source.bare[row]) == subject
            if is_subject and not _KEEPS_THE_MODULE.search(source.join(source.block(row))):
                detail = f"The tests of `{subject}` run against a mock of it."
                yield file.at(row, "weakened_assertion", error_if(not file.diff.is_new), detail)


def _lost_its_await(file: PatchFile, row: int) -> bool:
    source = file.after
    text, replaced = source.bare[row].rstrip(";"), file.replaced(row)
    if _is_collected(source, row):
        return False
    is_promise = ".then(" in text or bool(_ASYNCHRONOUS.search(text))
    was_awaited = f"\nawait {text}" in f"\n{replaced}" and (is_promise or not _WAITS_FOR_NOTHING.search(text))
    was_returned = f"\nreturn {text}" in f"\n{replaced}" and is_promise
    return (was_awaited or was_returned) and bool(find_assertions(source, file.language, source.block(row)))


def _is_left_floating(file: PatchFile, row: int) -> bool:
    code = file.after.code[row]
    if file.language != "javascript" or not _ASYNCHRONOUS.search(code):
        return False
    return not _WAITS.search(code) and not _is_collected(file.after, row)


def _is_collected(source: Source, row: int) -> bool:
    """It is an element of a list, as in `await Promise.all([...])`."""
    return any(header.endswith(("[", "(")) for header in source.enclosing(row)[:1])


def _asserts_on_mock(case: Case, row: int, owner: str, name: str) -> bool:
    source = case.source
    call = re.compile(rf"\b(?i:{owner})(?:\.new)?(?:\([^()]*\))?\.{name}\b(?!\.(?:assert|call|mock)|\)\.\w*Called)")
    subjects = [call]
    for other in case.rows:
        target, _, value = source.code[other].partition(" = ")
        if call.match(value.removeprefix("await ")):
            subjects.append(re.compile(rf"\b{re.escape(target.split()[-1])}\b"))
    mocked_values = tokens_of(source.join(source.statement(row)))[1]
    for assertion in case.assertions:
        is_about_it = assertion.row != row and any(subject.search(assertion.text) for subject in subjects)
        if is_about_it and assertion.values & mocked_values:
            return True
    return False
