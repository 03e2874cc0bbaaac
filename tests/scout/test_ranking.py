from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outrider.engine.issues import Issue
from outrider.engine.scout.factors import rank_score
from outrider.engine.scout.rating import ADJUSTMENTS
from outrider.engine.scout.signals import Candidate
from outrider.engine.scout.similar import SimilarIssues
from outrider.engine.scout.titles import title_dup_risks
from outrider.operations import call
from tests.scout.rows import BODY, NOW, WHEN, numbers, pull, row, said, scout_rows

MERGED = {"state": "closed", "pull_request": {"merged_at": WHEN}}
CASES = {
    "confirmed": [row(thread=[said("I can reproduce this.", "ann", "MEMBER")])],
    "reproduction": [row(body=BODY + "\n### Steps to reproduce\n1. Run the parser on a file with two lines")],
    "traceback": [row(body=BODY + "\nTraceback (most recent call last):")],
    "cause": [row(body=BODY + "\nThe root cause is that the loop stops one short of the end.")],
    "patch": [row(body=BODY + "\ndiff --git a b")],
    "names-code": [row(body=BODY + "See src/parse.py.")],
    "names-line": [row(body=BODY + "See src/parse.py:12.")],
    "expected": [row(body=BODY + "\n### Expected behavior\nBoth of the lines are in the result")],
    "regression": [row(body=BODY + "It used to work.")],
    "affects-others": [row(thread=[said("Same here")])],
    "affects-many": [row(reactions={"+1": 5})],
    "by-maintainer": [row(author_association="OWNER")],
    **{name: [row(labels=[label])] for name, label in (("urgent", "P1"), ("easy", "E-easy"), ("small", "size/S"))},
    **{name: [row(labels=[label])] for name, label in (("minor", "P-low"), ("stale", "stale"), ("hard", "E-hard"))},
    "unapproved-feature": [row(labels=["enhancement"])],
    "unclear-kind": [row(title="Fixtures for the second line")],
    "unsure": [row(title="The parser drops the second line?")],
    "doubted": [row(thread=[said("I cannot reproduce this.", "ann", "MEMBER")])],
    "security": [row(title="[Security] The parser drops the second line")],
    "thin": [row(body="It does.")],
    "flaky": [row(body=BODY + "It happens intermittently.")],
    "platform": [row(labels=["O-windows"])],
    "earlier-attempt": [row(), pull(2, "Fixes #1", state="closed")],
    "open-mention": [row(), pull(2, head={"ref": "topic"}, title="Part of #1")],
    "lookalike-pr": [row(), pull(2, BODY, "Keep the second line in the parser")],
    "merged-fix": [row(), pull(2, "Fixes #1", **MERGED)],
    "merged-mention": [row(), pull(2, "See #1", **MERGED)],
    "settled": [row(thread=[said("This was fixed in 2.1.")])],
    "author-offers": [row(body=BODY + "Happy to submit a PR.")],
    "old-claim": [row(thread=[said("I'll take this", when="2025-01-01")])],
}


def top(folder, *rows):
    return scout_rows(folder, *rows).opportunities[0]


@pytest.mark.parametrize("name", ADJUSTMENTS)
def test_each_adjustment_is_named_and_moves_its_factor_its_way(tmp_path, name):
    plain, moved = top(tmp_path, row()), top(tmp_path, *CASES.get(name, [row()]))
    if name == "unlocated":
        plain = top(tmp_path, row(body=BODY + "`parse`"))
    factor, weight = ADJUSTMENTS[name]
    assert name in moved.adjustments and name not in plain.adjustments
    assert (getattr(moved, factor) - getattr(plain, factor)) * weight > 0
    assert moved.rank_score == rank_score(
        moved.potential, moved.feasibility, moved.lane_fit, moved.freshness, moved.dup_risk
    )


def test_the_manual_gives_every_adjustment_with_its_weight():
    manual = (Path(__file__).parents[2] / "docs/scout.md").read_text(encoding="utf-8")
    assert [name for name, one in ADJUSTMENTS.items() if f"| `{name}` | {one.weight:+.2f} |" not in manual] == []


@pytest.mark.parametrize(
    "issue",
    [
        row(labels=["good first issue"]),
        row(thread=[said("I can't confirm that it is fixed in 2.1, if it was fixed at all.")]),
        row(thread=[said("Confirmed by the linter.", "checker[bot]", "MEMBER", "2026-05-01")]),
    ],
)
def test_these_change_nothing(tmp_path, issue):
    assert top(tmp_path, issue).rank_score == top(tmp_path, row(comments=len(issue.get("thread", "")))).rank_score


def test_a_heading_with_nothing_below_it_is_no_evidence(tmp_path):
    body = BODY + "\n### Steps to reproduce\n1.\n2.\n### Expected behavior\nWhat did you expect to happen?\n"
    assert top(tmp_path, row(body=body)).adjustments == top(tmp_path, row()).adjustments


def test_an_invitation_beats_a_bug_and_a_bug_beats_a_wish(tmp_path):
    wish, invited = (
        row(1, "Add themes", labels=["enhancement"]),
        row(3, "Add fonts", labels=["feature", "up for grabs"]),
    )
    assert numbers(scout_rows(tmp_path, wish, row(2), invited)) == [3, 2, 1]


def test_the_goal_spec_sets_lane_fit_by_labels_and_paths(tmp_path):
    (tmp_path / ".gittensory-miner.yml").write_text("wantedPaths: [src/lexer/]\npreferredLabels: [perf]")
    both = row(3, "A slow lexer", BODY + "src/lexer/scan.py", ["perf"])
    shortlist = scout_rows(tmp_path, row(1), row(2, "A broken lexer", BODY + "./src/lexer/scan.py"), both)
    assert {one.issue_number: one.lane_fit for one in shortlist.opportunities} == {1: 0.25, 2: 0.5, 3: 1}


def test_freshness_follows_the_pace_of_the_repository(tmp_path):
    def freshness(others_updated):
        others = [row(number, f"Fault {number}", updated_at=others_updated) for number in (2, 3)]
        picks = scout_rows(tmp_path, row(updated_at="2026-05-13"), *others).opportunities
        return next(one.freshness for one in picks if one.issue_number == 1)

    assert (freshness(WHEN), freshness("2025-11-14")) == (0.3679, 0.9048)  # 20 days, at paces of 20 and 200


def test_a_bots_comment_does_not_make_an_issue_fresh(tmp_path):
    nudged = row(created_at="2026-05-13", thread=[said("Is this still so?", "stale[bot]")])
    assert top(tmp_path, nudged).freshness == 0.3679


def test_fatigue_from_closed_pull_requests_and_new_rules_lowers_the_potential(repo):
    repo.commit({"CONTRIBUTING.md": "Be kind.\n"}, date="2026-05-30T00:00:00Z")
    rested = top(repo.path, row())
    repo.commit({"CONTRIBUTING.md": "Be kind.\nDisclose any AI help.\n"}, date=NOW)
    refused = [
        pull(n, title="AI-generated fix", state="closed", closed_at=time) for n, time in ((2, WHEN), (3, "2025-01-01"))
    ]
    shortlist = scout_rows(repo.path, row(), *refused)
    fatigue = shortlist.repos[0].policy.fatigue
    assert (fatigue.level, [item.weight for item in fatigue.evidence]) == ("deprioritize", [0.23, 0.28])
    assert shortlist.opportunities[0].potential == pytest.approx(0.35 * rested.potential)


def test_the_fatigue_report_keeps_text_inert():
    evidence = [{"kind": "k", "weight": 0.23, "summary": "a|b\n# <i>", "observedAt": NOW}]
    verdict = {
        "allowed": False,
        "source": "AI_[x].md",
        "fatigue": {"level": "watch", "score": 0.23, "evidence": evidence},
    }
    page = call("render_ai_policy_fatigue_markdown", {"verdict": verdict})
    assert r"| k | 0.230000 | 2026-06-02T00:00:00.000Z | a\|b # \<i\> |" in page
    assert all(part in page for part in ("not allowed", r"AI\_\[x\].md", "watch", "168 hours"))
    assert "Evidence: none" in call("render_ai_policy_fatigue_markdown", {"verdict": {"allowed": True}})


@pytest.mark.parametrize("cache", [7, {"repoFullName": "a/b", "computedAt": NOW, "verdict": {"level": "loud"}}])
def test_a_useless_fatigue_cache_is_ignored(cache):
    verdict = call("resolve_ai_policy_fatigue_verdict", {"now": NOW, "repoFullName": "a/b", "cache": cache})
    assert verdict.fatigue.evidence == ()


@pytest.mark.parametrize("bad", [None, True, "0.5"])
def test_a_factor_that_is_no_number_only_lowers_the_score(bad):
    assert rank_score(bad, 1, 1, 1, 0) == rank_score(1, 1, 1, 1, bad) == 0


TITLES = st.lists(st.sampled_from(["the parser ", "fails", "É", " ", "a"]), max_size=4).map("".join)


@given(
    st.lists(
        st.builds(
            Candidate,
            repo_full_name=st.sampled_from(["a/b", "A/B", "c/d"]),
            issue_number=st.integers(1, 6),
            title=TITLES,
        )
    )
)
def test_the_title_index_agrees_with_comparing_all_pairs(candidates):
    def risk(one):
        def overlaps(other):
            short, long = sorted((" ".join(each.title.lower().split()) for each in (one, other)), key=len)
            return short == long or (len(short) >= 12 and short in long)

        peers = [other for other in candidates if other.repo_full_name.lower() == one.repo_full_name.lower()]
        count = sum(overlaps(other) for other in peers if other.issue_number != one.issue_number)
        return count / (count + 1) if one.title.strip() else 1

    assert title_dup_risks(candidates) == list(map(risk, candidates))


def test_similar_issues_are_shown_and_never_excluded(tmp_path):
    shortlist = scout_rows(
        tmp_path,
        row(1, "Stack overflow on a recursive type", "checkType recurses for ever"),
        row(2, "Crash: recursion in check_type", "The stack overflows", assignees=["ann"]),
        row(3, "Broken link on the download page", "It gives a 404"),
        row(4, "Stack overflow on a recursive type alias", state="closed"),
    )
    assert {one.issue_number: [other.issue_number for other in one.similar] for one in shortlist.opportunities} == {
        1: [2],
        3: [],
    }


def test_every_query_of_a_long_list_finds_its_twin():
    issues = [Issue(number=n, title=f"Fault in unit{n // 2} of zone{n // 2}") for n in range(600)]
    asked = issues[::-1]
    assert [found[0].number for found in SimilarIssues(issues).to_each(asked)] == [one.number ^ 1 for one in asked]


TEXT = st.lists(
    st.sampled_from([*"#[]():\n?İ\0 ", "fixes #2", "I'll take this", "<!--", "```", "a.py", "to reproduce", "☎"])
    | st.text(max_size=3)
).map("".join)


@settings(max_examples=25)
@given(st.lists(st.tuples(TEXT, TEXT, TEXT), max_size=4))
def test_any_text_is_judged_once_and_the_order_of_the_export_does_not_matter(tmp_path, texts):
    rows = [row(n, title, body, [other], thread=[said(other)]) for n, (title, body, other) in enumerate(texts, 1)]
    shortlist = scout_rows(tmp_path, *rows)
    assert sorted(numbers(shortlist) + [one.issue_number for one in shortlist.excluded]) == [
        one["number"] for one in rows
    ]
    assert numbers(scout_rows(tmp_path, *reversed(rows))) == numbers(shortlist)
    assert all(0 < one.rank_score <= 1 for one in shortlist.opportunities)
