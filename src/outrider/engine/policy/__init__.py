"""Is AI work welcome here? Reads a project's documents sentence by sentence.

`markup` cuts a document into sentences; `tags` and `phrasing` turn each into the parts of a rule, by the `vocabulary`;
`claims` matches those against `frames`, in the context that `reading` supplies; `weighing` sets the claims beside the
sentence's other cues; `classifier` draws the verdict.
"""

from typing import TYPE_CHECKING

from outrider.engine.policy.verdict import OBLIGATIONS, Condition, Evidence, PolicyVerdict, Stance

if TYPE_CHECKING:
    from outrider.engine.policy.classifier import classify_texts

__all__ = ["OBLIGATIONS", "Condition", "Evidence", "PolicyVerdict", "Stance", "classify_texts"]


def __getattr__(name: str) -> object:
    """Load the classifier only for those who need more than its verdict."""
    if name != "classify_texts":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from outrider.engine.policy.classifier import classify_texts

    return classify_texts
