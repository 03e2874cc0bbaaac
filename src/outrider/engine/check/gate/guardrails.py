"""Paths that no change may touch without a person looking."""

from collections.abc import Sequence

from outrider.engine.config.manifest import GuardrailSettings
from outrider.engine.config.parsing import places
from outrider.engine.globs import GUARDRAIL
from outrider.engine.records import Record

__all__ = ["GuardrailMatch", "GuardrailResult", "guardrail_globs", "match_guardrail"]

_UNTRUSTED_PATH_COUNT = 1000
_BUILT_IN = (
    ".github/workflows/**",
    "**/codecov.yml",
    "**/codecov.yaml",
    "**/.codecov.yml",
    *places("loopover", "gittensory", extensions=("yml", "yaml", "json")),
)


class GuardrailMatch(Record, frozen=True):
    path: str
    glob: str


class GuardrailResult(Record, frozen=True):
    hit: bool
    matches: tuple[GuardrailMatch, ...]


def guardrail_globs(settings: GuardrailSettings) -> tuple[str, ...]:
    own = settings.hard_guardrail_globs or ()
    return own if settings.hard_guardrail_globs_overrides_invariants else _BUILT_IN + own


def match_guardrail(changed_paths: Sequence[str], globs: Sequence[str]) -> GuardrailResult:
    """Which paths the globs guard. A list of no paths, or of 1000 or more, may be incomplete and so is a hit too."""
    matches = tuple(
        GuardrailMatch(path, glob) for path in changed_paths for glob in globs if GUARDRAIL.matches(glob, path)
    )
    is_trusted = 0 < len(changed_paths) < _UNTRUSTED_PATH_COUNT
    return GuardrailResult(bool(globs) and (bool(matches) or not is_trusted), matches)
