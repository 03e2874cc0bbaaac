"""What a contributor must sign: a sign-off under the Developer Certificate of Origin, or a licence agreement."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from outrider.engine.conventions.project import PastCommit, ProjectFiles, find_sentences, find_setting, is_negated
from outrider.engine.records import Record

__all__ = ["Agreement", "find_agreements"]

_SIGN_OFF = re.compile(
    r"signed-off-by|developer(?:['’]?s)?\s+certificate\s+of\s+origin|(?-i:\bDCO\b)|git commit (?:-s\b|--signoff)"
    r"|sign[- ]off\s+(?:on\s+)?(?:all\s+|each\s+|every\s+)?(?:of\s+)?(?:your\s+)?commit"
    r"|commits?\s+must\s+be\s+signed[- ]off",
    re.IGNORECASE,
)
_CLA = re.compile(r"contributor(?:['’]?s)?\s+(?:licen[cs]e\s+|licensing\s+)?agreement|(?-i:\bCLA\b)", re.IGNORECASE)
_SIGN_OFF_SETTINGS = re.compile(r"dco(?:[-_]check)?(?:\.\w+)?")
_CLA_SETTINGS = re.compile(r"\.clabot|cla(?:[-_](?:assistant|check|bot))?\.\w+")
_COMMITS_COUNTED = 50
_FEWEST_COMMITS = 3
_USUAL_SHARE = 0.85
_RARE_SHARE = 0.3


class Agreement(Record, frozen=True):
    kind: Literal["sign-off", "cla"]
    source: str

    @property
    def instruction(self) -> str:
        if self.kind == "sign-off":
            return "Each commit needs a Signed-off-by line (git commit -s). Only a person may add it."
        return "The contributor must sign a licence agreement (CLA). Only a person may sign it."


def find_agreements(
    files: ProjectFiles, guides: Mapping[str, str], authored: Sequence[PastCommit]
) -> tuple[Agreement, ...]:
    agreements = []
    if source := _sign_off_source(files, guides, authored):
        agreements.append(Agreement("sign-off", source))
    if source := _asked(guides, _CLA) or find_setting(files, _CLA_SETTINGS):
        agreements.append(Agreement("cla", source))
    return tuple(agreements)


def _asked(guides: Mapping[str, str], subject: re.Pattern[str]) -> str | None:
    """Return the place that asks for it. A heading often comes before "there is none", so prose decides if it can."""
    sentences = list(find_sentences(guides, subject))
    prose = [sentence for sentence in sentences if not sentence.text.startswith("#")] or sentences
    if not prose:
        return None
    before = re.split(subject, prose[0].text)[0]
    is_refused = re.search(r"(?i)\b(?:no|not|instead of|rather than|in place of|in lieu of)(?: an?| the)? \W*$", before)
    return None if is_refused or is_negated(prose[0].text) else prose[0].place


def _sign_off_source(files: ProjectFiles, guides: Mapping[str, str], authored: Sequence[PastCommit]) -> str | None:
    commits = [commit for commit in authored if not commit.by_bot][:_COMMITS_COUNTED]
    signed = sum(commit.is_signed_off for commit in commits)
    # Some guides print the certificate, and take a pull request as assent to it.
    is_unused = len(commits) == _COMMITS_COUNTED and signed < _RARE_SHARE * len(commits)
    if not is_unused and (place := _asked(guides, _SIGN_OFF)):
        return place
    if setting := find_setting(files, _SIGN_OFF_SETTINGS):
        return setting
    if len(commits) < _FEWEST_COMMITS or signed < _USUAL_SHARE * len(commits):
        return None
    return f"{signed} of the last {len(commits)} commits have one"
