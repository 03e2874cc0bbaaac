"""Is AI work welcome here? Reads a project's documents sentence by sentence.

1. `markup` cuts a document into passages and `sentences`.
2. `tags` and `phrasing` turn each sentence into the parts of a rule, by the `vocabulary`.
3. `claims` matches those against `frames`, in the context that `reading` supplies.
4. `relevance` drops the sentences that are not about AI work.
5. `weighing` sets the claims beside each sentence's other cues.
6. `classifier` draws the verdict, with `exemptions`, `foreign` languages and `pointers` to other documents.

`pull_request_wording` reads whether a project takes pull requests at all, and `scout.barriers` applies that.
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
