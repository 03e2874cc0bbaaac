"""Reading JUnit XML, which pytest, Bun, Maven and Gradle write."""

from typing import Any, NamedTuple

from outrider.engine.toolchain.runners.results import CaseStatus

__all__ = ["JunitCase", "read_junit"]


class JunitCase(NamedTuple):
    name: str
    class_name: str
    suites: tuple[str, ...]
    """The names of the suites around it, the outermost first."""
    status: CaseStatus
    message: str
    output: str
    file: str
    line: int | None
    seconds: float


def read_junit(text: str) -> list[JunitCase] | None:
    """Return the test cases of a report, or None if the report is missing, cut short or something else."""
    from xml.etree import ElementTree

    from junitparser import JUnitXml, JUnitXmlError

    try:
        # The standard parser is named here because lxml, which junitparser prefers, reads external entities.
        root: Any = ElementTree.fromstring(text)
        suites = JUnitXml.fromroot(root)
        return [case for suite in suites for case in _cases_of(suite, ())]
    except (ElementTree.ParseError, JUnitXmlError, ValueError, LookupError, RecursionError):
        return None


def _cases_of(suite: Any, outer: tuple[str, ...]) -> list[JunitCase]:
    from junitparser import TestCase

    suites = (*outer, suite.name or "")
    cases = [_read_case(case, suites) for case in suite.iterchildren(TestCase)]
    for inner in suite.testsuites():
        cases += _cases_of(inner, suites)
    return cases


def _read_case(case: Any, suites: tuple[str, ...]) -> JunitCase:
    status, message, output = _outcome(case.result)
    # junitparser has no accessor for these two attributes, which are not in every dialect.
    file, line = case._elem.get("file", ""), case._elem.get("line", "")
    return JunitCase(
        name=case.name or "",
        class_name=case.classname or "",
        suites=suites,
        status=status,
        message=message,
        output=output,
        file=file,
        line=int(line) if line.isdecimal() else None,
        seconds=case.time or 0.0,
    )


def _outcome(results: list[Any]) -> tuple[CaseStatus, str, str]:
    """Return a case's status, its first message and the text of its failures."""
    from junitparser import Skipped

    if not results:
        return "passed", "", ""
    texts = [result.text or result.message or "" for result in results if not isinstance(result, Skipped)]
    return "failed" if texts else "skipped", results[0].message or "", "\n".join(texts)
