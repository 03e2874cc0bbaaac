from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.check.gate.collisions import IssueClaim, duplicate_winner, find_collisions
from outrider.engine.check.gate.guardrails import match_guardrail
from outrider.engine.check.gate.guidance import focus_guidance
from outrider.engine.check.gate.prediction import predict_gate
from outrider.engine.check.gate.readiness import Proposal
from outrider.engine.check.gate.slop import ChangedFile, assess_slop
from outrider.engine.config import parse_focus_manifest
from outrider.engine.issues import Issue, Link, PullRequest
from outrider.engine.records import to_json
from outrider.operations.check.focus_policy import compile_focus_policy

STRICT = parse_focus_manifest("""
linkedIssuePolicy: required
testExpectations: [pytest]
maintainerNotes: [keep this to ourselves]
gate:
  linkedIssue: block
  manifestPolicy: block
  claMode: block
  cla: {consentPhrase: I agree}
  readiness: {minScore: 90}
review:
  pre_merge_checks:
    - {name: Form, title_contains: "fix:", require_label: bug, enforce: true}
""")


def codes(findings):
    return [finding.code for finding in findings]


def test_an_unknown_description_is_no_slop_but_an_empty_one_is():
    files = [ChangedFile("a.py", 5), ChangedFile("test_a.py", 5)]
    assert assess_slop(files, description=None, has_linked_issue=False).band == "clean"
    assert assess_slop(files, description="", has_linked_issue=False).slop_risk == 30


def test_what_is_unknown_leaves_the_gate_undecided_and_passing():
    unknown = predict_gate(Proposal(changed_paths=["a.py"]), STRICT)
    empty = predict_gate(Proposal(changed_paths=["a.py"], title="", body="", labels=[]), STRICT)
    assert (unknown.conclusion, unknown.readiness_score, unknown.blockers, unknown.warnings) == (
        "success",
        None,
        (),
        (),
    )
    assert (empty.conclusion, empty.undecided) == ("failure", ())
    assert unknown.undecided == empty.blockers + empty.warnings


def test_a_known_fault_fails_the_gate_though_the_rest_is_unknown():
    assert codes(predict_gate(Proposal(title="Tidy up"), STRICT).blockers) == ["pre_merge_check_required"]


def test_maintainer_notes_reach_only_the_private_part():
    policy = compile_focus_policy(STRICT)
    public = (policy.public_safe, focus_guidance(STRICT, ["a.py"]), predict_gate(Proposal(body=""), STRICT))
    assert "ourselves" in to_json(policy.authenticated)
    assert "ourselves" not in to_json(public)


def test_a_thousand_paths_cannot_be_trusted():
    assert not match_guardrail(["a"] * 999, ["b"]).hit
    assert match_guardrail(["a"] * 1000, ["b"]).hit


def test_linked_issues_are_paired_first_and_the_rest_are_counted():
    issues = [Issue(number=n, title=f"topic{n}") for n in range(1, 101)]
    collisions = find_collisions(issues, [PullRequest(number=200, title="Mend", links=(Link(100),))])
    assert [cluster.id for cluster in collisions.clusters] == ["issue-100--pull_request-200", "issue-100"]
    assert collisions.unpaired == 20


def test_the_latest_pull_requests_are_paired_first():
    today = datetime(2026, 1, 1, tzinfo=UTC)
    others = [PullRequest(number=n, title=f"topic{n}") for n in range(1, 200)]
    twins = [PullRequest(number=n, title="Retry uploads", updated_at=today) for n in (300, 301)]
    assert [cluster.id for cluster in find_collisions([], others + twins).clusters] == [
        "pull_request-300--pull_request-301"
    ]


@given(
    st.lists(st.datetimes(timezones=st.just(UTC)) | st.just(datetime(2026, 1, 1, tzinfo=UTC)), min_size=1, max_size=5)
)
def test_exactly_one_of_the_dated_claims_wins(times):
    claims = [IssueClaim(number, time) for number, time in enumerate(times)]
    verdicts = [duplicate_winner(claim, [other for other in claims if other != claim]) for claim in claims]
    assert sum(verdict.is_winner for verdict in verdicts) == 1
    assert len({verdict.winner_number for verdict in verdicts}) == 1
