from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outrider.engine.issues import Issue
from outrider.engine.scout.factors import rank_score
from outrider.engine.scout.rating import FACTOR_OF, WEIGHTS
from outrider.engine.scout.similar import SimilarIssues
from outrider.operations import call
from outrider.operations.scout.candidates import IssueMetadata
from outrider.operations.scout.titles import title_dup_risks
from outrider.report.scout import plain_part
from tests.scout.rows import BODY, NOW, WHEN, numbers, pull, row, said, scout_rows

MERGED = {"state": "closed", "pull_request": {"merged_at": WHEN}}
OLD = {"created_at": "2024-01-01", "updated_at": "2024-01-01"}
NEUTRAL = "Fixtures for the second line"
# Each case differs from the plain issue in one way.
PLAIN = {"title": NEUTRAL, "body": BODY + "`parse`"}
CASES = {
    "age": [{"created_at": "2026-01-01"}],
    "quiet": [{"updated_at": "2026-01-01"}],
    "length": [{"body": BODY * 9 + "`parse`"}],
    "milestone": [{"milestone": {"title": "v2.1"}}],
    "bug": [{"labels": ["bug"]}],
    "documentation": [{"labels": ["docs"]}],
    "by-maintainer": [{"author_association": "OWNER"}],
    "earlier-attempt": [{}, pull(2, "Fixes #1", state="closed")],
    "unapproved-feature": [{"labels": ["enhancement"]}],
    "unsure": [{"body": BODY + "`parse` would be nice"}],
    "reproduction": [{"body": BODY + "\n### Steps to reproduce\n1. Run `parse` on a file with two lines"}],
    "names-code": [{"body": BODY + "src/p.py"}],
    "unlocated": [{"body": BODY + "parsing"}],
    "invited": [{"labels": ["help wanted"]}],
    "confirmed": [{"thread": [said("I can reproduce this.", "ann", "MEMBER")]}],
    "parked": [{"milestone": {"title": "Backlog 2026"}}],
    "doubted": [{"thread": [said("I cannot reproduce this.", "ann", "MEMBER")]}],
    "security": [{"title": f"[Security] {NEUTRAL}"}],
    "hard": [{"labels": ["E-hard"]}],
    "open-mention": [{}, pull(2, title="Part of #1")],
    "lookalike-pr": [{}, pull(2, BODY, "Keep the fixtures for the second line")],
    "same-title": [{}, row(2, NEUTRAL, assignees=["ann"])],
    "author-offers": [{"body": BODY + "`parse` Happy to submit a PR."}],
    "merged-fix": [{}, pull(2, "Fixes #1", **MERGED)],
    "settled": [{"thread": [said("This was fixed in 2.1.")]}],
}


def top(folder, *rows):
    return scout_rows(folder, *rows).opportunities[0]


@pytest.mark.parametrize("name", WEIGHTS)
def test_each_weight_moves_its_factor_and_the_score_its_way(tmp_path, name):
    change, *others = CASES[name]
    plain, moved = top(tmp_path, row(**PLAIN)), top(tmp_path, row(**PLAIN | change), *others)
    assert plain.adjustments == ()
    assert name in (*moved.adjustments, "age", "quiet", "length")
    assert getattr(moved, FACTOR_OF[name]) != getattr(plain, FACTOR_OF[name])
    assert (moved.rank_score > plain.rank_score) == (WEIGHTS[name] > 1)
    assert moved.rank_score == rank_score(
        moved.potential, moved.feasibility, moved.lane_fit, moved.freshness, moved.dup_risk
    )


def test_the_manual_gives_every_weight():
    manual = (Path(__file__).parents[2] / "docs/scout.md").read_text(encoding="utf-8")
    assert [name for name, weight in WEIGHTS.items() if f"| `{name}` | {weight:.2f}" not in manual] == []


@pytest.mark.parametrize(
    ("title", "adjustments"),
    [("Sprint 12", ("milestone",)), ("Next", ("milestone",)), ("Future", ("parked",)), ("3.x", ()), ("Windows", ())],
)
def test_only_a_scheduled_milestone_raises_the_score(tmp_path, title, adjustments):
    assert top(tmp_path, row(**PLAIN, milestone={"title": title})).adjustments == adjustments


def test_a_proposal_ranks_low_and_is_not_excluded(tmp_path):
    assert numbers(scout_rows(tmp_path, row(2, "RFC: Use one dot in paths"), row())) == [1, 2]


def test_a_pick_is_compared_with_all_eligible_issues_of_its_repository(tmp_path):
    rows = [row(), *(row(number, f"Fault {number}", **OLD) for number in (2, 3, 4))]
    best, *rest = scout_rows(tmp_path, *rows).opportunities
    assert (best.percentile, best.weak, rest[0].percentile, rest[0].weak) == (75, False, 0, True)
    assert best.relative_score + sum(pick.relative_score for pick in rest) == pytest.approx(4)
    assert scout_rows(tmp_path, *rows, limit=1).opportunities[0].relative_score == best.relative_score


@pytest.mark.parametrize(
    ("issue", "is_good"), [(row(), True), (row(**OLD), False), ({"number": 1, "title": "Crash"}, True)]
)
def test_it_says_when_there_is_no_good_pick(tmp_path, issue, is_good):
    shortlist = scout_rows(tmp_path, issue)
    assert (shortlist.has_good_pick, "no good pick" not in plain_part(shortlist)) == (is_good, is_good)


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


@pytest.mark.parametrize(
    ("login", "text", "reason"),
    [
        ("stale[bot]", "Is this still so?", "active 20 days ago"),
        ("github-actions", "Is this still so?", "active 20 days ago"),
        ("janitor", "This issue has been automatically marked as stale.", "active 20 days ago"),
        ("janitor", "Is this still so?", "active today"),
    ],
)
def test_a_bots_comment_does_not_make_an_issue_fresh(tmp_path, login, text, reason):
    assert top(tmp_path, row(created_at="2026-05-13", thread=[said(text, login)])).reasons[-1] == reason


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
            IssueMetadata,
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
