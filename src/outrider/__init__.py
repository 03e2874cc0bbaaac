"""outrider: the deterministic layer around a coding agent.

Each workflow is one function of this package. It returns a frozen record, whose type is exported too.
A name is loaded when it is first used, because the hook imports this package before every command of an agent.
"""

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from outrider.engine.brief.result import Brief as Brief
    from outrider.engine.calibrate.readiness import Calibration as Calibration
    from outrider.engine.check.proof import Proof as Proof
    from outrider.engine.check.verdict import CheckResult as CheckResult
    from outrider.engine.governor.objections import Objection as Objection
    from outrider.engine.map.result import RankedFile as RankedFile
    from outrider.engine.map.result import RankedSpan as RankedSpan
    from outrider.engine.map.result import RepoMap as RepoMap
    from outrider.engine.policy.verdict import PolicyVerdict as PolicyVerdict
    from outrider.engine.problems import Problem as Problem
    from outrider.engine.records import to_json as to_json
    from outrider.engine.replay.scoring import RunReport as RunReport
    from outrider.engine.replay.scoring import RunSummary as RunSummary
    from outrider.engine.scout.shortlist import Opportunity as Opportunity
    from outrider.engine.work.records import WorkItem as WorkItem
    from outrider.engine.work.records import WorkRun as WorkRun
    from outrider.errors import InputError as InputError
    from outrider.errors import OutriderError as OutriderError
    from outrider.errors import SourceError as SourceError
    from outrider.report.brief import brief_markdown as brief_markdown
    from outrider.store.ledger import LedgerEntry as LedgerEntry
    from outrider.workflows.brief import brief as brief
    from outrider.workflows.calibrate import calibrate as calibrate
    from outrider.workflows.check import check as check
    from outrider.workflows.config import Configuration as Configuration
    from outrider.workflows.config import show_config as show_config
    from outrider.workflows.governor.ask import GovernorDecision as GovernorDecision
    from outrider.workflows.governor.ask import ask_governor as ask_governor
    from outrider.workflows.governor.control import SwitchState as SwitchState
    from outrider.workflows.governor.control import UsageReport as UsageReport
    from outrider.workflows.governor.control import pause_governor as pause_governor
    from outrider.workflows.governor.control import read_ledger as read_ledger
    from outrider.workflows.governor.control import report_run as report_run
    from outrider.workflows.governor.control import resume_governor as resume_governor
    from outrider.workflows.governor.status import GovernorStatus as GovernorStatus
    from outrider.workflows.governor.status import governor_status as governor_status
    from outrider.workflows.governor.sync import SyncResult as SyncResult
    from outrider.workflows.governor.sync import sync_outcomes as sync_outcomes
    from outrider.workflows.hook.install import Installation as Installation
    from outrider.workflows.hook.install import install_hook as install_hook
    from outrider.workflows.init.setup import InitResult as InitResult
    from outrider.workflows.init.setup import init as init
    from outrider.workflows.init.setup import undo_init as undo_init
    from outrider.workflows.learn.findings import Learned as Learned
    from outrider.workflows.learn.findings import learn as learn
    from outrider.workflows.learn.review import PacketFiles as PacketFiles
    from outrider.workflows.learn.review import Reviewed as Reviewed
    from outrider.workflows.learn.review import learn_apply as learn_apply
    from outrider.workflows.learn.review import learn_packet as learn_packet
    from outrider.workflows.learn.review import learn_review as learn_review
    from outrider.workflows.map import map_repository as map_repository
    from outrider.workflows.plan import PlanReport as PlanReport
    from outrider.workflows.plan import advance_plan as advance_plan
    from outrider.workflows.plan import create_plan as create_plan
    from outrider.workflows.plan import show_plan as show_plan
    from outrider.workflows.policy import TargetPolicy as TargetPolicy
    from outrider.workflows.policy import policy as policy
    from outrider.workflows.replay import Mined as Mined
    from outrider.workflows.replay import ReplayRuns as ReplayRuns
    from outrider.workflows.replay import TaskList as TaskList
    from outrider.workflows.replay import replay_compare as replay_compare
    from outrider.workflows.replay import replay_drop as replay_drop
    from outrider.workflows.replay import replay_edit as replay_edit
    from outrider.workflows.replay import replay_keep as replay_keep
    from outrider.workflows.replay import replay_list as replay_list
    from outrider.workflows.replay import replay_mine as replay_mine
    from outrider.workflows.replay import replay_report as replay_report
    from outrider.workflows.replay import replay_run as replay_run
    from outrider.workflows.replay import replay_tasks as replay_tasks
    from outrider.workflows.score import ScoreReport as ScoreReport
    from outrider.workflows.score import score as score
    from outrider.workflows.scout.shortlist import Shortlist as Shortlist
    from outrider.workflows.scout.shortlist import scout as scout
    from outrider.workflows.track_record import TrackRecord as TrackRecord
    from outrider.workflows.track_record import track_record as track_record
    from outrider.workflows.work.history import CleanedRuns as CleanedRuns
    from outrider.workflows.work.history import WorkRuns as WorkRuns
    from outrider.workflows.work.history import work_clean as work_clean
    from outrider.workflows.work.history import work_list as work_list
    from outrider.workflows.work.history import work_patch as work_patch
    from outrider.workflows.work.history import work_show as work_show
    from outrider.workflows.work.run import work as work
    from outrider.workflows.work.run import work_resume as work_resume

_HOMES = {
    "engine.brief.result": ("Brief",),
    "engine.calibrate.readiness": ("Calibration",),
    "engine.check.proof": ("Proof",),
    "engine.check.verdict": ("CheckResult",),
    "engine.governor.objections": ("Objection",),
    "engine.map.result": ("RankedFile", "RankedSpan", "RepoMap"),
    "engine.policy.verdict": ("PolicyVerdict",),
    "engine.problems": ("Problem",),
    "engine.records": ("to_json",),
    "engine.replay.scoring": ("RunReport", "RunSummary"),
    "engine.scout.shortlist": ("Opportunity",),
    "engine.work.records": ("WorkItem", "WorkRun"),
    "errors": ("InputError", "OutriderError", "SourceError"),
    "report.brief": ("brief_markdown",),
    "store.ledger": ("LedgerEntry",),
    "workflows.brief": ("brief",),
    "workflows.calibrate": ("calibrate",),
    "workflows.check": ("check",),
    "workflows.config": ("Configuration", "show_config"),
    "workflows.governor.ask": ("GovernorDecision", "ask_governor"),
    "workflows.governor.control": (
        "SwitchState",
        "UsageReport",
        "pause_governor",
        "read_ledger",
        "report_run",
        "resume_governor",
    ),
    "workflows.governor.status": ("GovernorStatus", "governor_status"),
    "workflows.governor.sync": ("SyncResult", "sync_outcomes"),
    "workflows.hook.install": ("Installation", "install_hook"),
    "workflows.init.setup": ("InitResult", "init", "undo_init"),
    "workflows.learn.findings": ("Learned", "learn"),
    "workflows.learn.review": ("PacketFiles", "Reviewed", "learn_apply", "learn_packet", "learn_review"),
    "workflows.map": ("map_repository",),
    "workflows.plan": ("PlanReport", "advance_plan", "create_plan", "show_plan"),
    "workflows.policy": ("TargetPolicy", "policy"),
    "workflows.replay.mine": ("Mined", "replay_mine"),
    "workflows.replay.report": ("ReplayRuns", "replay_compare", "replay_list", "replay_report"),
    "workflows.replay.run": ("replay_run",),
    "workflows.replay.tasks": ("TaskList", "replay_drop", "replay_edit", "replay_keep", "replay_tasks"),
    "workflows.score": ("ScoreReport", "score"),
    "workflows.scout.shortlist": ("Shortlist", "scout"),
    "workflows.track_record": ("TrackRecord", "track_record"),
    "workflows.work.history": ("CleanedRuns", "WorkRuns", "work_clean", "work_list", "work_patch", "work_show"),
    "workflows.work.run": ("work", "work_resume"),
}

if not TYPE_CHECKING:
    __all__ = [name for names in _HOMES.values() for name in names]

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
