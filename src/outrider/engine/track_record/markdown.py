"""The block that goes into a pull request."""

from outrider.engine.text import escape_markdown, word_pattern
from outrider.engine.track_record.summary import TrackRecordSummary
from outrider.errors import InputError

__all__ = ["render_markdown"]

_PRIVATE_NAME = word_pattern(
    r"trust\s*score|scoreability|reward|payout|ranking|wallet|hotkey|coldkey|private\s*scor\w*"
)


def render_markdown(summary: TrackRecordSummary) -> str:
    """Empty if the summary is not enabled. Raises `InputError` if a label names a private field."""
    if not summary.enabled:
        return ""
    counts, conduct = summary.outcomes, summary.incidents
    facts = [
        f"- Resolved pull requests: {counts.resolved:,} "
        f"({counts.merged:,} merged, {counts.closed_without_merge:,} closed without merging)",
        *([f"- Still open, and not counted: {counts.open_ignored:,}"] if counts.open_ignored else []),
        f"- Merge rate: {_shown(summary.merge_rate.label)}",
        f"- Tenure: {_shown(summary.tenure.label)}",
        f"- Conduct: {_shown(conduct.label)}",
    ]
    # The login and the addresses are exempt, since `wallet-dev` is a fair name.
    if private := _PRIVATE_NAME.search("\n".join(facts)):
        raise InputError(f"the summary names the private field {private[0]!r}; take it out of the labels")
    evidence = [f"  - {_shown(url)}" for url in conduct.evidence_urls if conduct.has_public_incident]
    return "\n".join([f"### Public track record of {_shown(summary.login)}", "", *facts, *evidence, ""])


def _shown(text: str) -> str:
    return escape_markdown(text) or "unknown"
