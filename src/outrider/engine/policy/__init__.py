"""Is AI work welcome here? Reads a project's documents sentence by sentence."""

from outrider.engine.policy.classifier import classify_texts
from outrider.engine.policy.verdict import OBLIGATIONS, Condition, Evidence, PolicyVerdict, Stance, Unread

__all__ = ["OBLIGATIONS", "Condition", "Evidence", "PolicyVerdict", "Stance", "Unread", "classify_texts"]
