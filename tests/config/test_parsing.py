import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine import config
from outrider.engine.config.manifest import is_public_safe
from outrider.engine.records import to_data, to_json
from outrider.errors import InputError
from tests.config.strategies import documents, values

CONTENT_PARSERS = [config.parse_goal_spec_content, config.parse_operator_policy_content, config.parse_focus_manifest]
ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)) + "wantedPaths: *a40"


@pytest.mark.parametrize("parse", [config.parse_goal_spec, config.parse_operator_policy])
@given(documents | values)
def test_any_value_gives_a_spec_that_reads_back_as_itself(parse, raw):
    parsed = parse(raw)
    assert parsed.present == (parsed.spec != parse(None).spec)
    assert parse(to_data(parsed.spec)).spec == parsed.spec


@pytest.mark.parametrize("parse", CONTENT_PARSERS)
@given(st.text() | st.text("{}[]:,-&*!|>?#'\" \n\ta1") | documents.map(json.dumps))
def test_any_text_gives_a_result_that_json_can_hold(parse, content):
    assert json.loads(to_json(parse(content)))["present"] in (True, False)


@pytest.mark.parametrize("parse", CONTENT_PARSERS)
@pytest.mark.parametrize(
    "content",
    [ALIAS_BOMB, "[" * 8000, "a: " + "[" * 150, "- " * 4000, "&a [*a]", "a: !!python/name:os.system", "\0", 7],
    ids=["aliases", "deep json", "deep flow", "deep block", "cycle", "tag", "nul", "number"],
)
def test_a_hostile_file_gives_the_defaults_and_one_warning(parse, content):
    parsed = parse(content)
    assert (parsed.present, len(parsed.warnings)) == (False, 1)


@given(documents | values)
def test_only_the_boolean_true_turns_a_switch_on(raw):
    resolved = config.RepoConfig.resolve({"miner": raw, "trackRecordSummary": {"enabled": "true"}})
    if resolved.track_record.include_track_record_summary:
        assert raw["trackRecordSummary"]["enabled"] is True


def test_a_warning_names_its_key_and_the_siblings_survive():
    parsed = config.parse_operator_policy({"capLimits": {"budget": "3", "turns": 7}})
    assert parsed.spec.cap_limits == config.CapLimits(budget=5, turns=7)
    assert parsed.warnings == ("capLimits.budget must be a number of 0 or more; the default is used",)


def test_the_size_limit_counts_bytes():
    content = "minerEnabled: false\n#".ljust(32_767, "x")
    assert config.parse_goal_spec_content(content + "x").present
    assert not config.parse_goal_spec_content(content + "é").present


def test_flow_yaml_is_a_manifest_but_no_goal_spec():
    assert config.parse_focus_manifest("{wantedPaths: [src]}").wanted_paths == ("src",)
    assert not config.parse_goal_spec_content("{wantedPaths: [src]}").present


def test_a_goal_spec_reads_100_entries_and_a_manifest_keeps_200():
    document = {"wantedPaths": ["same"] * 50 + [f"p{n}" for n in range(300)]}
    assert len(config.parse_goal_spec(document).spec.wanted_paths) == 51
    assert len(config.parse_focus_manifest(json.dumps(document)).wanted_paths) == 200


@pytest.mark.parametrize(
    ("content", "warnings"),
    [
        ("# only a comment", 1),
        ("gate: {}", 1),
        ("hosted: 1", 0),
        ("gate: {slop: {hosted: 1}}", 0),
        ("gate: {slop: 5}", 2),
        (f"? 0x{'f' * 9000}\n: 1", 0),
    ],
    ids=["comment", "empty", "unknown", "nested unknown", "bad section", "huge key"],
)
def test_a_manifest_that_sets_nothing_says_so_unless_it_holds_unknown_keys(content, warnings):
    manifest = config.parse_focus_manifest(content)
    assert (manifest.present, len(manifest.warnings)) == (False, warnings)


def test_checks_and_their_paths_are_limited_to_50():
    check = {"name": "n", "require_label": "x", "when_paths": ["A", "a", "b" * 301, *map(str, range(60))]}
    checks = config.parse_focus_manifest(json.dumps({"review": {"pre_merge_checks": [check] * 51}})).review
    assert len(checks.pre_merge_checks) == 50
    assert checks.pre_merge_checks[0].when_paths == ("A", *map(str, range(49)))


@pytest.mark.parametrize(
    "text",
    ["Rewarding", "scoreboard", "SEED-PHRASES", "privatekey", "raw trust", "see /Users/ann", "d:/Program Files/x"],
)
def test_private_text(text):
    assert not is_public_safe(text)


@pytest.mark.parametrize("text", ["underscore", "my_wallet", "walletless", "rank", "src/home", "seed  phrase"])
def test_public_text(text):
    assert is_public_safe(text)


EVENT = {"eventType": "denied", "actionClass": "open_pr", "decision": "deny", "reason": "banned"}
CYCLE = {}
CYCLE["self"] = CYCLE


@pytest.mark.parametrize(
    "payload", [{1: "a"}, {"at": date(2026, 1, 1)}, {"n": float("inf")}, {"s": {1}}, CYCLE, [], ""]
)
def test_a_payload_that_json_would_change_is_refused(payload):
    with pytest.raises(InputError, match=r"^invalid_payload"):
        config.normalize_ledger_event(EVENT | {"payload": payload})


def test_the_first_failing_check_gives_the_code():
    with pytest.raises(InputError, match=r"^invalid_repo_full_name"):
        config.normalize_ledger_event(EVENT | {"repoFullName": "", "reason": ""})
