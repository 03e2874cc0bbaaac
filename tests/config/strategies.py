"""Documents of any shape, which use the real keys often enough to reach every reader."""

from hypothesis import strategies as st

KEYS = """
    minerEnabled wantedPaths maxConcurrentClaims issueDiscoveryPolicy feasibilityGate enabled suppressedReasons
    killSwitch paused execution liveModeOptIn submissionMode capLimits budget maxIterations miner calibration
    prOutcomeMinDecided trackRecordSummary gate slop size cla mode minScore maxFiles consentPhrase settings
    hardGuardrailGlobs review pre_merge_checks name title_contains when_paths publicNotes
"""
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(["block", 10**400])
keys = st.sampled_from(KEYS.split()) | st.integers()
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=6))
documents = st.dictionaries(keys, values, max_size=12)
