"""The rules. Each takes a patch and yields findings; what differs by language is in the tables above it."""

from outrider.engine.check.model import Patch
from outrider.engine.check.rules import (
    assertions,
    ci,
    debugging,
    dependencies,
    exceptions,
    formatting,
    leftovers,
    placeholders,
    settings,
    suppressions,
    tests,
)
from outrider.engine.check.secrets import secrets
from outrider.engine.problems import Problem

__all__ = ["find_faults"]

_RULES = (
    assertions.lost_assertions,
    tests.deleted_tests,
    tests.deleted_table_rows,
    tests.skipped_tests,
    tests.abandoned_tests,
    tests.focused_tests,
    tests.assertionless_tests,
    placeholders.unimplemented_markers,
    placeholders.stub_bodies,
    placeholders.confessions,
    placeholders.special_cases,
    exceptions.empty_handlers,
    exceptions.discarded_errors,
    exceptions.dropped_checks,
    suppressions.silencing_directives,
    suppressions.escaping_casts,
    debugging.breakpoints,
    debugging.stray_prints,
    dependencies.undeclared_imports,
    leftovers.conflict_markers,
    secrets,
    leftovers.scratch_files,
    leftovers.blocked_paths,
    ci.ignored_failures,
    ci.removed_checks,
    settings.lowered_thresholds,
    settings.excluded_tests,
    settings.relaxed_rules,
    formatting.unrelated_reformats,
)


def find_faults(patch: Patch) -> list[Problem]:
    """What every rule finds, by path and line, with one finding of a kind for each line."""
    found = sorted((finding for rule in _RULES for finding in rule(patch)), key=lambda finding: finding.severity)
    distinct = {(finding.path, finding.line, finding.code): finding for finding in reversed(found)}
    return [distinct[place] for place in sorted(distinct)]
