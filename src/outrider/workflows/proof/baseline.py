"""Seeing that a commit's tests can run, before anyone works on it."""

import re
from collections.abc import Sequence

from outrider.engine.proof.outcomes import has_started, output_tail, with_one_case
from outrider.engine.proof.related import tests_beside
from outrider.engine.toolchain.roles import is_test
from outrider.engine.toolchain.runners.results import SuiteRun
from outrider.engine.toolchain.runners.suite import SuiteCommand
from outrider.harness.environment import Environment, SetupFailedError, open_environment
from outrider.harness.repository import CommitFiles
from outrider.harness.testrun import folder_tree
from outrider.sources.git import Git
from outrider.sources.installed import find_installed
from outrider.workflows.proof.plans import ProofSettings, RunPlan, environment_request, plan_runs, tree_of
from outrider.workflows.proof.session import UnknownResultError

__all__ = ["find_working_plan"]

_SAMPLED_FILES = 3
_FAILED_TEST = re.compile(r"assert|\bfail|expected|^not ok", re.IGNORECASE | re.MULTILINE)


def find_working_plan(git: Git, base: str, likely_paths: Sequence[str], settings: ProofSettings) -> RunPlan:
    """Return the first plan under which the tests near some files run. Raises `UnknownResultError` if none does."""
    installed = find_installed(git)
    failure = UnknownResultError("no test command was found in the repository")
    working = None
    for plan in plan_runs(tree_of(CommitFiles(git, base)), likely_paths, settings.commands, installed):
        request = environment_request(plan, git, base, {}, installed, settings)
        try:
            with open_environment(request, settings.progress) as environment:
                settings.progress("Trying the tests", 0, None)
                run = _sample_run(environment, plan.test, likely_paths, settings.timeout)
        except SetupFailedError as error:
            failure = UnknownResultError(str(error), output_tail(error.output))
            continue
        if _can_run(run, environment):
            working = plan
            if plan.setup or plan.is_users_own or not environment.lacks_packages:
                break
        else:
            reason = run.problem or f"`{plan.test}` runs no test"
            failure = UnknownResultError(reason, output_tail(next(iter(run.load_errors.values()), run.output)))
    if working is None:
        raise failure
    return working


def _can_run(run: SuiteRun, environment: Environment) -> bool:
    if has_started(run):
        return True
    if run.problem or environment.lacks_packages:
        return False
    if not run.runner:
        return bool(_FAILED_TEST.search(run.output))
    # A test that fails may be the very fault that is to be fixed, and a project may have no test yet.
    return bool(run.failures) or not any(map(is_test, environment.workspace.base))


def _sample_run(environment: Environment, command: str, likely_paths: Sequence[str], timeout: float) -> SuiteRun:
    suite = SuiteCommand(command, folder_tree(environment.workspace.path))
    tests = suite.runnable(filter(is_test, environment.workspace.base)) if suite.can_narrow else []
    sample = list(dict.fromkeys([*tests_beside(likely_paths, tests), *tests]))[:_SAMPLED_FILES]
    run = with_one_case(environment.run_tests(command, timeout, files=sample or None))
    if sample and len(sample) < len(tests) and not run.problem and not has_started(run):
        environment.show({})
        return with_one_case(environment.run_tests(command, timeout))
    return run
