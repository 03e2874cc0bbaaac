"""The objective anchor: the overlap of two changes in paths, modules and kinds of change."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import Self

from outrider.engine.numbers import add_up, non_negative, r6
from outrider.engine.records import Record
from outrider.engine.text import word_pattern

__all__ = [
    "AnchorResult",
    "AnchorWeights",
    "ChangeSide",
    "Dimensions",
    "Features",
    "HistoryRecord",
    "extract_features",
    "score_anchor",
    "score_anchor_history",
]

_UNKNOWN = "unknown"
_SOURCES = ("plan", "pull_request", "commit", "issue", "manual")
_WORKSPACE = re.compile(r"(?:packages|apps|crates)/[^/]+(?=/)")
_KIND_WORDS = {
    kind: word_pattern(*words.split())
    for kind, words in {
        "feature": "feat feature enhancement add adds added introduce support capability",
        "fix": "fix fixes fixed bug bugfix regression repair broken incorrect failure fail fails",
        "test": "test tests coverage unit integration vitest pytest",
        "docs": "doc docs readme documentation guide quickstart manual",
        "refactor": "refactor cleanup simplify extract rename restructure",
        "config": "config configuration settings env schema yaml jsonc toml",
        "ci": "ci workflow github-actions actionlint codecov pipeline build",
        "security": "security secret token credential auth permission vulnerability cve",
        "dependency": "dependency dependencies deps package-lock npm pnpm yarn version upgrade pin bump",
    }.items()
}
_KIND_FOLDERS = {
    "test": re.compile(r"(?:^|/)(?:tests?|__tests__|specs?|testdata)/"),
    "docs": re.compile(r"(?:^|/)docs?/"),
    "ci": re.compile(r"^\.(?:github/(?:workflows|actions)|circleci|buildkite)/"),
}
_KIND_NAMES = {
    "test": re.compile(r"[._](?:test|spec)\.|^test_|^(?:conftest\.py|tests\.py|tests\.rs)\Z"),
    "docs": re.compile(r"\.(?:mdx?|rst|adoc)\Z"),
    "config": re.compile(
        r"\.(?:toml|jsonc|ini|cfg)\Z|^(?:\.env|package(?:-lock)?\.json|cmakelists\.txt)\Z|^(?:\.env|tsconfig)\.|\.config\."
    ),
    "ci": re.compile(r"^(?:(?:\.gitlab-ci|\.travis|azure-pipelines)\.yml|jenkinsfile)\Z"),
    "dependency": re.compile(
        r"^(?:package(?:-lock)?\.json|pnpm-lock\.yaml|go\.(?:mod|sum)|cargo\.toml|(?:gem|pip)file|requirements.*\.txt)\Z"
        r"|\.lock\Z"
    ),
}


class ChangeSide(Record, frozen=True):
    """What is known of one change."""

    paths: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    change_kinds: tuple[str, ...] = ()


class HistoryRecord(ChangeSide, frozen=True):
    id: str = ""
    source: str = _UNKNOWN


class Features(Record, frozen=True):
    paths: list[str]
    modules: list[str]
    change_kinds: list[str]

    @classmethod
    def of(cls, paths: Iterable[str], kinds: set[str]) -> Self:
        unique = sorted(set(paths))
        modules = {found[0] if (found := _WORKSPACE.match(path)) else path.rpartition("/")[0] or "." for path in unique}
        return cls(unique, sorted(modules), [kind for kind in _KIND_WORDS if kind in kinds] or [_UNKNOWN])

    @property
    def lists(self) -> tuple[list[str], list[str], list[str]]:
        return self.paths, self.modules, self.change_kinds


class Dimensions(Record, frozen=True):
    paths: float
    modules: float
    change_kinds: float


class AnchorWeights(Record, frozen=True):
    paths: float = 0.45
    modules: float = 0.40
    change_kinds: float = 0.15

    def normalised(self) -> "AnchorWeights":
        weights = [non_negative(weight) for weight in (self.paths, self.modules, self.change_kinds)]
        total = add_up(weights)
        return AnchorWeights(*(weight / total for weight in weights)) if total else AnchorWeights().normalised()


class Misses(Record, frozen=True):
    replayed_only_paths: list[str]
    revealed_only_paths: list[str]
    replayed_only_modules: list[str]
    revealed_only_modules: list[str]
    replayed_only_change_kinds: list[str]
    revealed_only_change_kinds: list[str]


class AnchorAudit(Record, frozen=True):
    replayed: Features
    revealed: Features
    weights: AnchorWeights
    dimensions: Dimensions
    intersections: Features
    misses: Misses


class HistoryItem(Record, frozen=True):
    id: str
    source: str
    features: Features


class RecordHistory(Record, frozen=True):
    features: Features
    items: list[HistoryItem]


class Histories(Record, frozen=True):
    replayed: RecordHistory
    revealed: RecordHistory


class AnchorResult(Record, frozen=True, omit_defaults=True):
    score: float
    dimensions: Dimensions
    audit: AnchorAudit
    history: Histories | None = None


def extract_features(side: ChangeSide) -> Features:
    """The paths, modules and kinds of change of one side."""
    cleaned = (re.sub(r"[\\/]+", "/", path.strip()).removeprefix("./").lower() for path in side.paths)
    paths = {path for path in cleaned if path not in ("", ".") and "\0" not in path}
    text = "\n".join((*side.labels, *side.titles, *side.notes))
    spoken = {kind for kind, words in _KIND_WORDS.items() if words.search(text)}
    return Features.of(paths, spoken.union(side.change_kinds, *map(_kinds_of_path, paths)))


def score_anchor(replayed: ChangeSide, revealed: ChangeSide, weights: AnchorWeights | None = None) -> AnchorResult:
    """How far the agent's change overlaps the real one, from 0 to 1."""
    return _compare(extract_features(replayed), extract_features(revealed), weights)


def score_anchor_history(
    replayed: list[HistoryRecord], revealed: list[HistoryRecord], weights: AnchorWeights | None = None
) -> AnchorResult:
    """The anchor of two lists of records, each taken as the union of its records."""
    history = Histories(_history(replayed), _history(revealed))
    return _compare(history.replayed.features, history.revealed.features, weights, history)


def _kinds_of_path(path: str) -> set[str]:
    name = posixpath.basename(path)
    kinds = {kind for kind, pattern in _KIND_NAMES.items() if pattern.search(name)}
    if name.endswith(".txt") and not kinds & {"dependency", "config"}:
        kinds.add("docs")
    return kinds | {kind for kind, pattern in _KIND_FOLDERS.items() if pattern.search(path)}


def _history(records: Sequence[HistoryRecord]) -> RecordHistory:
    items = [
        HistoryItem(
            record.id.strip() or f"item:{position}",
            record.source if record.source in _SOURCES else _UNKNOWN,
            extract_features(record),
        )
        for position, record in enumerate(records, 1)
    ]
    paths = (path for item in items for path in item.features.paths)
    return RecordHistory(Features.of(paths, {kind for item in items for kind in item.features.change_kinds}), items)


def _compare(
    replayed: Features, revealed: Features, weights: AnchorWeights | None, history: Histories | None = None
) -> AnchorResult:
    overlaps, shared, misses = [], [], []
    for ours, theirs in zip(replayed.lists, revealed.lists, strict=True):
        both = set(ours) & set(theirs)
        overlaps.append(r6(2 * len(both) / (len(ours) + len(theirs))) if both else 0)
        shared.append([value for value in ours if value in both])
        misses += [[value for value in side if value not in both] for side in (ours, theirs)]
    found, share = Dimensions(*overlaps), (weights or AnchorWeights()).normalised()
    score = r6(found.paths * share.paths + found.modules * share.modules + found.change_kinds * share.change_kinds)
    audit = AnchorAudit(replayed, revealed, share, found, Features(*shared), Misses(*misses))
    return AnchorResult(score, found, audit, history)
