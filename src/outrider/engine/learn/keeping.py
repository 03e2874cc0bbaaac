"""Choosing the rules that are written to an instruction file."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from outrider.engine.learn.findings import WORDED, Lessons, LogFinding
from outrider.engine.learn.instructions import MarkedRule
from outrider.engine.learn.wording import safe_sentence, speaks_of_credentials
from outrider.errors import InputError

__all__ = ["choose_rules", "new_rules"]

_MAX_RULE = 500


def new_rules(findings: Iterable[LogFinding], now: datetime) -> list[MarkedRule]:
    """Return the rules that are written without being picked."""
    return [MarkedRule(it.kind, it.signature, it.rule, now) for it in findings if it.is_new_rule]


def choose_rules(lessons: Lessons, only: Sequence[str], worded: Mapping[str, str], now: datetime) -> list[MarkedRule]:
    """Return the rules of the findings in `only`, and those `worded` for findings or corrections, by their ids.

    With neither, return all new rules. Raises `InputError` for an unknown id, or words that must not be written.
    """
    if not only and not worded:
        return new_rules(lessons.findings, now)
    findings = {finding.id: finding for finding in lessons.findings + lessons.already_said}
    rules = []
    for key in dict.fromkeys([*only, *worded]):
        wording = _checked(worded[key]) if key in worded else ""
        if finding := findings.get(key):
            rules.append(MarkedRule(finding.kind, finding.signature, wording or finding.rule, now))
        else:
            rules.append(_from_correction(lessons, key, wording, now))
    return rules


def _from_correction(lessons: Lessons, key: str, wording: str, now: datetime) -> MarkedRule:
    known = {correction.id for correction in lessons.corrections} | {rule.signature for rule in lessons.kept}
    if key not in known:
        raise InputError(f"no finding has the id {key!r}; `outrider learn` shows each id in brackets")
    if not wording:
        raise InputError(f"{key} is a correction, which has no rule yet; word one with --rule '{key}=...'")
    return MarkedRule(WORDED, key, wording, now)


def _checked(wording: str) -> str:
    if speaks_of_credentials(wording):
        raise InputError("a rule that speaks of a credential is never written; add it by hand if it holds no secret")
    rule = safe_sentence(wording)
    if not 0 < len(rule) <= _MAX_RULE:
        raise InputError(f"a rule needs between 1 and {_MAX_RULE} characters")
    return rule
