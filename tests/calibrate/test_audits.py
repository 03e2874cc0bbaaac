"""The Markdown audits, fed with the JSON of the results that they describe."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from outrider.engine.records import to_data, to_json
from outrider.operations import call, describe_operations

HOSTILE = "a|b <i>*x*</i> [y](z)\t# h"
SIGNALS = {
    "gate_verdict": ("gateVerdicts", "gateRunId", {"dimensions": [{"dimension": "tests", "outcome": "warn"}]}),
    "finding_severity": ("findingSeverity", "reviewRunId", {"tiers": [{"tier": "nit", "total": 2, "confirmed": 1}]}),
    "reviewer_consensus": (
        "reviewerConsensus",
        "reviewRunId",
        {"dimensions": [{"dimension": "ci", "votes": ["ok", "fail"]}]},
    ),
}


def render(renderer, operation, arguments):
    markdown = call(renderer, {"result": to_data(call(operation, arguments))})
    assert not re.search(r"<(?:i|em|a)\b", MarkdownIt("js-default", {"html": True}).render(markdown))
    return markdown


def test_the_anchor_audit_shows_misses_and_history():
    sides = {"replayed": [{"id": HOSTILE, "source": "plan", "paths": ["a/x.py"]}], "revealed": [{"paths": ["a/y.py"]}]}
    markdown = render("render_objective_anchor_audit_markdown", "score_objective_anchor_history", sides)
    assert "- Score: 0.550000" in markdown and "| modules | 1.000000 | 0.400000 |" in markdown
    assert "- revealedOnlyPaths: a/y.py" in markdown and "- replayedOnlyModules: none" in markdown
    assert "# h | plan | a/x.py | a | unknown |" in markdown and "| item:1 | unknown |" in markdown
    plain = render("render_objective_anchor_audit_markdown", "score_objective_anchor", {"replayed": {}, "revealed": {}})
    assert "0.150000" in plain and "history" not in plain


@pytest.mark.parametrize("signal", SIGNALS)
def test_a_signal_audit_shows_rows_and_no_private_key(signal):
    argument, run_id, entries = SIGNALS[signal]
    row = {
        "repoFullName": "A/b",
        "replayRunId": HOSTILE,
        run_id: "r7",
        "optedIn": True,
        "reviewText": "private",
    } | entries
    rows = [row, row | {"optedIn": "true"}, row | {"repoFullName": {"token": "private"}}]
    operation, arguments = f"compute_{signal}_composite_calibration_score", {"objectiveAnchor": 0.5, argument: rows}
    markdown = render(f"render_{signal}_calibration_audit_markdown", operation, arguments)
    assert "- Composite score: 0.500000" in markdown and "- Pairwise judge: none" in markdown
    assert "| 0.500000 |" in markdown and "| r7 | not\\_opted\\_in |" in markdown and markdown.endswith("- a/b\n")
    assert "private" not in to_json(call(operation, arguments))


KEYS = st.sampled_from(["dimension", "tier", "outcome", "votes", "total", "confirmed", "confidence", "voteCount"])
VALUES = st.sampled_from(["tests", "nit", "ok", ["ok", "fail", 3], 0.4, 3, 1e9, "NaN", None, True, {}])


@pytest.mark.parametrize("signal", SIGNALS)
@given(entries=st.lists(st.dictionaries(KEYS, VALUES)))
def test_an_ingestion_scores_as_its_raw_rows_do(signal, entries):
    argument, run_id, example = SIGNALS[signal]
    ((key, valid),) = example.items()
    rows = [
        {
            "repoFullName": "a/b",
            "replayRunId": "1",
            run_id: "2",
            "optedIn": True,
            key: valid + [valid[0] | e for e in entries],
        }
    ]
    ingestion = to_data(call(f"ingest_{signal}_calibration_signals", {"signals": rows}))
    operation = f"compute_{signal}_composite_calibration_score"
    raw, stored = (call(operation, {"objectiveAnchor": 0.3, argument: given}) for given in (rows, ingestion))
    assert raw == stored


def test_the_loop_audit_signs_its_delta_and_never_permits_while_off():
    renderer, operation = "render_phase7_calibration_audit_markdown", "compute_phase7_calibration_loop"
    arguments = {"now": "2026-07-05", "prOutcome": {"mergeConfirmed": 5, "mergeFalse": 5}}
    off = render(renderer, operation, arguments)
    assert "-12.00%" in off and "the loop is off" in off and "permitted" not in off
    on = render(renderer, operation, arguments | {"config": {"calibration": {"phase7LoopEnabled": True}}})
    assert "- More autonomy: held" in on and "- no\\_historical\\_replay\\_signal" in on and "Replay due: yes" in on


def test_each_signal_has_schemas_under_its_own_names():
    described = {operation.op: operation for operation in describe_operations()}
    operation = described["compute_finding_severity_composite_calibration_score"]
    assert "findingSeverity" in to_json(operation.input_schema)
    assert all(
        key in to_json(operation.output_schema) for key in ("reviewRunId", "tiers", "structuredFindingSeverityScore")
    )
