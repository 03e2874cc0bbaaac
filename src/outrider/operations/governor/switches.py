"""The kill switch, the mode, and whether a patch is good enough to submit."""

from collections.abc import Sequence
from typing import Literal, get_args

from outrider.engine.config import SlopBand, SubmissionMode
from outrider.engine.governor.events import Scope
from outrider.engine.governor.operator import is_kill_switch_on, is_live
from outrider.engine.records import Record

__all__ = ["Mode", "resolve_action_mode", "should_submit"]

Mode = Literal["paused", "dry_run", "live"]


class ActionMode(Record, frozen=True):
    kill_switch_scope: Scope
    mode: Mode


class Blocker(Record, frozen=True):
    code: str


class GateOutcome(Record, frozen=True):
    """As much of a predicted gate as decides a submission."""

    conclusion: str
    blockers: Sequence[Blocker] = ()


class SlopOutcome(Record, frozen=True):
    band: SlopBand


class SubmitVerdict(Record, frozen=True):
    allow: bool
    reasons: tuple[str, ...]


def resolve_action_mode(
    kill_switch_env: object = None,
    live_mode_env: object = None,
    repo_paused: object = None,
    repo_live_mode_opt_in: object = None,
) -> ActionMode:
    """Writes are live only if no kill switch is on, and both the operator and the repository say `live`."""
    if is_kill_switch_on(kill_switch_env):
        return ActionMode("global", "paused")
    if repo_paused is True:
        return ActionMode("repo", "paused")
    if is_live(live_mode_env) and is_live(repo_live_mode_opt_in):
        return ActionMode("none", "live")
    return ActionMode("none", "dry_run")


def should_submit(
    kill_switch_scope: Scope,
    mode: SubmissionMode,
    slop_threshold: SlopBand,
    predicted_gate_verdict: GateOutcome | None,
    slop_assessment: SlopOutcome | None,
) -> SubmitVerdict:
    """Whether the patch is good enough. `observe` never allows, and says what `enforce` would have done."""
    if kill_switch_scope != "none":
        return SubmitVerdict(False, (f"{kill_switch_scope}_kill_switch_active",))
    gate, slop, bands = predicted_gate_verdict, slop_assessment, get_args(SlopBand)
    reasons = []
    if gate is None:
        reasons.append("predicted_gate_unavailable")
    elif gate.conclusion != "success":
        codes = ",".join(blocker.code for blocker in gate.blockers)
        reasons.append(f"predicted_gate_not_passing:{gate.conclusion}" + (f":{codes}" if gate.blockers else ""))
    if slop is None:
        reasons.append("slop_assessment_unavailable")
    elif bands.index(slop.band) > bands.index(slop_threshold):
        reasons.append(f"slop_band_exceeds_threshold:{slop.band}>{slop_threshold}")
    if mode == "observe":
        reasons.insert(0, f"observe_mode_active:would_have_{'blocked' if reasons else 'allowed'}")
    return SubmitVerdict(not reasons, tuple(reasons))
