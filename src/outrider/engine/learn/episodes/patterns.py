"""The patterns that the Learning Loop knows, and who should own the fix for each."""

from dataclasses import dataclass, replace

__all__ = ["ASSET_KINDS", "OWNERS", "PATTERNS", "LoopPattern"]

OWNERS = ("Memory", "Rule", "Skill", "Hook", "Gate", "Agent", "Workflow", "Eval")
ASSET_KINDS = (
    {kind.lower() + ending: kind for kind in (*OWNERS, "Command", "MCP") for ending in ("", "s")}
    | {"memories": "Memory", "subagent": "Agent", "subagents": "Agent"}
    | {"evaluation": "Eval", "evaluations": "Eval"}
)


@dataclass(frozen=True)
class LoopPattern:
    behavior: str
    broken_stage: str
    owner: str
    claim_type: str = "opportunity"
    asset_may_own: bool = False
    """The kind of the signal's asset comes before `owner`."""
    skill_if_procedural: bool = False
    one_episode_suffices: bool = False
    needs_asset: bool = False
    """Once reviewed, a candidate must name its asset."""
    needs_refs: str | None = None
    """Once reviewed, this list of the asset must not be empty."""

    @property
    def is_freshness(self) -> bool:
        return self.needs_refs == "current_truth_refs"

    @property
    def needs_relevant_asset(self) -> bool:
        return self.needs_asset and self.claim_type == "opportunity"


_ROUTING = LoopPattern("", "route", "Skill", asset_may_own=True, needs_asset=True)
_MAINTENANCE = LoopPattern("", "maintain", "Gate", "readiness", one_episode_suffices=True)
_FRESHNESS = replace(
    _MAINTENANCE, owner="Memory", asset_may_own=True, needs_asset=True, needs_refs="current_truth_refs"
)

PATTERNS = {
    "repeated-rediscovery": LoopPattern(
        "The same fact is worked out again", "generalize", "Memory", skill_if_procedural=True
    ),
    "recurring-correction": LoopPattern(
        "The same correction is needed again", "generalize", "Rule", skill_if_procedural=True
    ),
    "successful-procedure-not-reused": LoopPattern(
        "A procedure that worked is not reused", "codify", "Skill", asset_may_own=True
    ),
    "correction-not-promoted": LoopPattern(
        "A correction was never written down", "codify", "Rule", asset_may_own=True, skill_if_procedural=True
    ),
    "present-but-not-routed": replace(_ROUTING, behavior="Guidance exists and is not loaded"),
    "routed-but-not-applied": replace(
        _ROUTING,
        behavior="Guidance is loaded and not followed",
        broken_stage="exercise",
        needs_refs="required_step_refs",
    ),
    "asset-updated-not-reexercised": LoopPattern(
        "Guidance changed and has not been tried since",
        "exercise",
        "Eval",
        "readiness",
        one_episode_suffices=True,
        needs_asset=True,
        needs_refs="update_evidence_refs",
    ),
    "unvalidated-intervention": LoopPattern(
        "A change was made and its effect is unmeasured", "evaluate", "Eval", "readiness"
    ),
    "local-gain-without-transfer": LoopPattern("A gain on one task does not carry over", "evaluate", "Eval"),
    "context-or-skill-regression": LoopPattern("Results fell after guidance changed", "evaluate", "Eval"),
    "stale-or-conflicting-asset": replace(_FRESHNESS, behavior="Guidance disagrees with the project"),
    "stale-or-conflicting-memory": replace(_FRESHNESS, behavior="A memory disagrees with the project"),
    "cross-asset-duplication-or-contradiction": replace(
        _FRESHNESS, behavior="Pieces of guidance repeat or contradict each other"
    ),
    "memory-skill-duplication": replace(_FRESHNESS, behavior="A memory repeats a skill"),
    "unsafe-mutable-memory": replace(_MAINTENANCE, behavior="A binding rule lives in a memory that can change"),
    "wrong-durable-owner": replace(_MAINTENANCE, behavior="A rule lives where it cannot be enforced", needs_asset=True),
}
