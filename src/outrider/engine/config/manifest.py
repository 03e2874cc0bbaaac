"""The focus manifest: what a repository wants of a pull request, and how its gate judges one."""

import re
from typing import Annotated, Any, Literal, get_args

from msgspec import structs

from outrider.engine.config.goal_spec import IssueDiscoveryPolicy
from outrider.engine.config.parsing import NOT_A_MAPPING, NOTHING_SET, load_settings, places
from outrider.engine.config.schema import Flag, Key, Node, decode, flag, number, one_of, strings
from outrider.engine.numbers import clamp, round0
from outrider.engine.records import Record
from outrider.engine.text import fold

__all__ = [
    "MANIFEST_PATHS",
    "MAX_MANIFEST_BYTES",
    "FocusManifest",
    "GateSettings",
    "GuardrailSettings",
    "LinkedIssuePolicy",
    "Mode",
    "Pack",
    "PreMergeCheck",
    "ReviewSettings",
    "is_public_safe",
    "only_public_safe",
    "parse_focus_manifest",
]

MAX_MANIFEST_BYTES = 131_072
MANIFEST_PATHS = places("loopover", "gittensory")
_LONGEST = 300
_MAX_CHECKS = 50
_MAX_CHECK_PATHS = 50

Mode = Literal["off", "advisory", "block"]
Pack = Literal["gittensor", "oss-anti-slop"]
LinkedIssuePolicy = Literal["required", "preferred", "optional"]

_PRIVATE = r"""(?aix)
    \b (?: reward | score )
  | \b (?: (?: wallet | hotkey | coldkey | mnemonic | payout | ranking ) s? | farming | reviewability
         | (?: seed [ -]? phrase | private [ -]? key | (?: trust | estimated ) [ -]? score ) s? | raw [ -]? trust ) \b
  | / (?: users | home | root | var | opt | tmp | private ) /
  | [a-z] : [\\/] (?: users | program [ ] files ) [\\/]
"""


def is_public_safe(text: str) -> bool:
    """Whether the text is free of words about rewards and keys, and of local paths."""
    return not re.search(_PRIVATE, text)


def only_public_safe(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(is_public_safe, texts))


_list = strings(longest=_LONGEST, keep=200)
_mode = one_of(*get_args(Mode), normalise=fold)


def _text(node: Node) -> Any:
    text = node.value.strip()[:_LONGEST] if isinstance(node.value, str) else ""
    return text if text and is_public_safe(text) else node.refuse("text that names no reward, key or local path")


def _readiness_mode(node: Node) -> Any:
    mode = _mode(node)
    if mode == "block":
        node.warn("cannot block; advisory is used")
        return "advisory"
    return mode


def _guardrail_globs(node: Node) -> Any:
    globs = _list(node)
    return node.refuse("empty, or hold a glob") if globs == () and node.value else globs


def _check_paths(node: Node) -> tuple[str, ...]:
    paths: dict[str, str] = {}
    for entry in node.entries() or ():
        path = entry.value.strip() if isinstance(entry.value, str) else ""
        if 0 < len(path) <= _LONGEST:
            paths.setdefault(path.lower(), path)
        else:
            entry.warn(f"must be a glob of 1 to {_LONGEST} characters; it is skipped")
    return node.first(_MAX_CHECK_PATHS, list(paths.values()))


def _checks(node: Node) -> "tuple[PreMergeCheck, ...]":
    checks = []
    for entry in node.entries() or ():
        check = decode(PreMergeCheck, entry) if isinstance(entry.value, dict) else PreMergeCheck()
        if check.name and (check.title_contains or check.description_contains or check.require_label):
            checks.append(check)
        else:
            entry.warn("needs a name and one of title_contains, description_contains and require_label; it is skipped")
    return node.first(_MAX_CHECKS, checks)


_List = Annotated[tuple[str, ...], _list]
_Mode = Annotated[Mode | None, _mode]
_Text = Annotated[str | None, _text]
_Score = Annotated[int | None, number("a number", lambda _: True, lambda n: round0(clamp(n, 0, 100)))]
_Count = Annotated[int | None, number("a whole number above 0", lambda n: n > 0 and n == int(n), int)]


class GateSettings(Record, frozen=True):
    pack: Pack | None = None
    linked_issue: _Mode = None
    duplicates: _Mode = None
    merge_readiness: _Mode = None
    """When it is on, it stands in for `linked_issue`, `duplicates` and `slop_mode`."""
    manifest_policy: _Mode = None
    self_authored_linked_issue: _Mode = None
    cla_mode: _Mode = None
    readiness_mode: Annotated[Mode | None, _readiness_mode, Key("readiness.mode")] = None
    readiness_min_score: Annotated[_Score, Key("readiness.minScore")] = None
    slop_mode: Annotated[_Mode, Key("slop.mode")] = None
    slop_min_score: Annotated[_Score, Key("slop.minScore")] = None
    size_mode: Annotated[_Mode, Key("size.mode")] = None
    size_max_files: Annotated[_Count, Key("size.maxFiles")] = None
    size_max_lines: Annotated[_Count, Key("size.maxLines")] = None
    cla_consent_phrase: Annotated[_Text, Key("cla.consentPhrase")] = None
    cla_check_run_name: Annotated[_Text, Key("cla.checkRunName")] = None


class GuardrailSettings(Record, frozen=True, omit_defaults=True):
    hard_guardrail_globs: Annotated[tuple[str, ...] | None, _guardrail_globs] = None
    hard_guardrail_globs_overrides_invariants: Annotated[bool | None, flag] = None


class PreMergeCheck(Record, frozen=True):
    name: Annotated[str, _text] = ""
    title_contains: Annotated[_Text, Key("title_contains")] = None
    description_contains: Annotated[_Text, Key("description_contains")] = None
    require_label: Annotated[_Text, Key("require_label")] = None
    when_paths: Annotated[tuple[str, ...], _check_paths, Key("when_paths")] = ()
    enforce: Flag = False


class ReviewSettings(Record, frozen=True):
    pre_merge_checks: Annotated[tuple[PreMergeCheck, ...], _checks, Key("pre_merge_checks")] = ()


class FocusManifest(Record, frozen=True):
    wanted_paths: _List = ()
    preferred_labels: _List = ()
    test_expectations: _List = ()
    maintainer_notes: _List = ()
    """Private: they belong in no report."""
    public_notes: Annotated[tuple[str, ...], lambda node: only_public_safe(_list(node) or ())] = ()
    linked_issue_policy: LinkedIssuePolicy = "optional"
    issue_discovery_policy: IssueDiscoveryPolicy = "neutral"
    gate: GateSettings = GateSettings()
    settings: GuardrailSettings = GuardrailSettings()
    review: ReviewSettings = ReviewSettings()
    present: bool = False
    """Something above differs from its default."""
    warnings: tuple[str, ...] = ()


def parse_focus_manifest(content: object) -> FocusManifest:
    """Read a focus manifest from YAML or JSON text. Never raises."""
    raw, problems = load_settings(content, MAX_MANIFEST_BYTES, flow_yaml=True)
    if not isinstance(raw, dict):
        is_blank = content is None or (isinstance(content, str) and not content.removeprefix("\ufeff").strip())
        return FocusManifest(warnings=() if is_blank else problems or (NOT_A_MAPPING,))
    document = Node(raw, "", [])
    manifest = decode(FocusManifest, document)
    present = manifest != FocusManifest()
    # Keys that we do not know configure a hosted service, so such a file is not empty.
    if not present and not list(document.unknown_keys()):
        document.warnings.append(NOTHING_SET)
    return structs.replace(manifest, present=present, warnings=tuple(document.warnings))
