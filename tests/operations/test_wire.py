"""How operations read their input, and what they publish of it."""

import math
from contextlib import suppress

import pytest
from jsonschema import Draft202012Validator

from outrider.engine.numbers import add_up
from outrider.engine.records import to_data
from outrider.errors import InputError
from outrider.operations import call, describe_operations
from tests.test_vectors import VECTORS, assert_matches

NOW = "2026-07-04"
WRITE = {"actionClass": "open_pr", "repoFullName": "a/b", "now": NOW}
PATCH = {"repoFullName": "a/b", "fingerprint": "a.py", "submittedAt": NOW, "issueNumber": None}
SIGNAL = {"patternId": "recurring-correction", "assetLoaded": "yes", "toolCalls": "5"}
OPERATIONS = {operation.op: operation for operation in describe_operations()}
ANSWERED = {
    name: [vector["input"] for vector in VECTORS.values() if vector["op"] == name and not vector.get("error")]
    for name in sorted({vector["op"] for vector in VECTORS.values()})
}


@pytest.mark.parametrize("name", ANSWERED)
def test_the_published_schemas_fit_the_vectors(name):
    output = Draft202012Validator(OPERATIONS[name].output_schema)
    required = OPERATIONS[name].input_schema["$defs"]["Input"]["required"]
    for arguments in ANSWERED[name]:
        output.validate(to_data(call(name, arguments)))
        assert arguments.keys() >= set(required)


def with_one_leaf_replaced(value, replacement):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from (value | {key: changed} for changed in with_one_leaf_replaced(item, replacement))
    elif isinstance(value, list) and value:
        yield from ([changed, *value[1:]] for changed in with_one_leaf_replaced(value[0], replacement))
    else:
        yield replacement


@pytest.mark.parametrize("replacement", [None, "NaN", -1.5, 1e308, "9999-12-31T23:59:59Z"])
def test_an_odd_value_is_answered_or_refused_and_never_crashes(replacement):
    for name, inputs in ANSWERED.items():
        for arguments in with_one_leaf_replaced(inputs[-1], replacement):
            with suppress(InputError):
                to_data(call(name, arguments))


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("compute_opportunity_competition", {"highRiskDuplicateClusters": "0"}, 1),
        ("compute_pr_outcome_calibration_accuracy", {"mergeConfirmed": True, "mergeFalse": 2}, {"sampleSize": 2}),
        ("duplicate_winner", {"pr": {"number": 3.0}}, {"winnerNumber": 3}),
        ("evaluate_write_rate_limit", WRITE | {"backoffAttempts": {"open_pr:a/b": None}}, {"backoffAttempt": 0}),
        ("resolve_action_mode", {"killSwitchEnv": True}, {"mode": "paused"}),
        (
            "check_self_plagiarism",
            {"candidate": PATCH | {"issueNumber": 2}, "recent": [PATCH]},
            {"matchedSubmission": {"issueNumber": None}},
        ),
        (
            "compute_track_record_summary",
            {"login": "a", "now": NOW, "incidents": [{"login": "a", "active": "no"}]},
            {"incidents": {"hasPublicIncident": True}},
        ),
        (
            "build_task_episodes",
            {"events": [{"learningSignal": SIGNAL}]},
            {"episodes": [{"learningSignals": [{"assetLoaded": False, "toolCalls": 0}]}]},
        ),
    ],
)
def test_tolerated_input(name, arguments, expected):
    assert_matches(to_data(call(name, arguments)), expected)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        *(
            ("evaluate_caps", {"usage": {"budgetSpent": spent}, "limits": {}})
            for spent in ("Infinity", "NaN", "9", math.inf)
        ),
        ("build_task_episodes", {"episodeGapMs": "60"}),
        ("compute_lane_fit", {"goalSpec": {"minerEnabled": "false"}}),
        ("duplicate_winner", {"pr": {"number": 3.5}}),
    ],
)
def test_refused_input(name, arguments):
    with pytest.raises(InputError):
        call(name, arguments)


def test_floats_are_added_from_left_to_right():
    assert add_up([0.1, 0.2, 0.3]) == 0.1 + 0.2 + 0.3 != 0.6
