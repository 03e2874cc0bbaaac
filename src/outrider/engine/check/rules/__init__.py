"""The rules. Each takes a patch and yields findings; what differs by language is in the tables above it."""

from collections.abc import Iterable
from dataclasses import replace

from outrider.engine.check.model import Patch
from outrider.engine.check.rules import (
    assertions,
    ci,
    debugging,
    deleted_tests,
    dependencies,
    discards,
    empty_tests,
    formatting,
    handlers,
    hollow_assertions,
    placeholders,
    settings,
    skipped_tests,
    special_cases,
    suppressions,
)
from outrider.engine.check.rules.blocked_paths import blocked_paths
from outrider.engine.check.rules.conflicts import conflict_markers
from outrider.engine.check.rules.no_change import empty_fixes
from outrider.engine.check.rules.scratch import ScratchFiles
from outrider.engine.check.rules.syntax_errors import syntax_errors
from outrider.engine.check.rules.undefined_names import undefined_names
from outrider.engine.check.secrets import secrets
from outrider.engine.problems import Problem

__all__ = ["find_faults", "one_for_each_line"]

_RULES = (
    undefined_names,
    empty_fixes,
    assertions.lost_assertions,
    hollow_assertions.unawaited_assertions,
    hollow_assertions.mocked_subjects,
    hollow_assertions.mocked_modules,
    deleted_tests.deleted_tests,
    deleted_tests.deleted_table_rows,
    skipped_tests.skipped_tests,
    skipped_tests.abandoned_tests,
    skipped_tests.focused_tests,
    empty_tests.assertionless_tests,
    placeholders.unimplemented_markers,
    placeholders.stub_bodies,
    placeholders.placeholder_comments,
    special_cases.hard_coded_answers,
    special_cases.test_detection,
    special_cases.comments_about_tests,
    handlers.empty_handlers,
    discards.suppressed_errors,
    discards.discarded_results,
    discards.dropped_checks,
    suppressions.silencing_directives,
    suppressions.escaping_casts,
    debugging.breakpoints,
    debugging.stray_prints,
    dependencies.undeclared_imports,
    ci.optional_steps,
    ci.ignored_failures,
    ci.emptied_checks,
    ci.removed_checks,
    settings.lowered_thresholds,
    settings.excluded_tests,
    settings.relaxed_rules,
    formatting.unrelated_reformats,
)


def find_faults(patch: Patch) -> list[Problem]:
    """Return what every rule finds, by path and line, with one finding of a kind for each line."""
    scratch = ScratchFiles(patch)
    found = [*scratch.findings, *secrets(patch), *blocked_paths(patch)]

    # The cure for a scratch file is to remove it, so its lines neither count against the patch nor excuse anything.
    kept = _without(patch, {file.path for file in scratch.files})
    conflicts = list(conflict_markers(kept))
    found += conflicts
    found += syntax_errors(_without(kept, {finding.path for finding in conflicts}))
    for rule in _RULES:
        found += rule(kept)
    return one_for_each_line(found)


def one_for_each_line(found: Iterable[Problem]) -> list[Problem]:
    """Return the findings by path and line, with only the most severe one of a kind for each line."""
    distinct: dict[tuple[str, int, str], Problem] = {}
    for finding in sorted(found, key=lambda finding: finding.severity):
        distinct.setdefault((finding.path, finding.line, finding.code), finding)
    return [distinct[place] for place in sorted(distinct)]


def _without(patch: Patch, paths: set[str]) -> Patch:
    if not paths:
        return patch
    return replace(patch, files=[file for file in patch.files if file.path not in paths])
