import pytest

from outrider.engine.scout.vocabulary import meanings_of
from tests.scout.rows import BODY, numbers, pull, reasons, row, said, scout_rows

LONG_AGO = "2026-01-01T00:00:00Z"
UNFILLED = """### Describe the bug
A clear and concise description of what the bug is.

**To Reproduce**
1. Go to '...'
2.

- [x] I have searched the existing issues
### Version

_No response_
- OS:
"""
AIRLINE = "Call now on +1 (800) 555-0100 to reach a live person about any flight."

EXCLUDED = [
    ("closed", row(state="closed")),
    ("assigned", row(assignees=[{"login": "ann"}])),
    ("assigned", row(assignee={"login": "ann"})),
    ("open-pr", row(closedByPullRequestsReferences=[{"number": 7}])),
    ("claimed", row(labels=["status: in-progress"])),
    ("spam", row(title="Change a booking", body=AIRLINE, labels=["help wanted"])),
    ("empty", row(title="[Bug]:")),
    ("empty", row(title=".")),
    ("empty", row(title="test", body="test")),
    ("empty", row(title="Juan", body=None)),
    ("empty", row(body=UNFILLED)),
    ("empty", row(body="<!-- Tell us what happened -->")),
    ("declined", row(labels=["resolution: won't fix", "bug"])),
    ("maintainer-only", row(labels=["team-only"])),
    ("maintainer-only", row(locked=True)),
    ("blocked", row(labels=["S-blocked"])),
    ("blocked", row(issue_dependencies_summary={"blocked_by": 1})),
    ("needs-decision", row(labels=["NeedsDecision", "help wanted"])),
    ("needs-decision", row(title="Add themes", labels=["discussion"])),
    ("needs-decision", row(title="Should we use one dot in paths")),
    ("bot", row(title="Weekly digest", user={"login": "digest-bot"})),
    ("needs-info", row(labels=["waiting-for-author"])),
    ("question", row(labels=["kind/support"])),
    ("question", row(type={"name": "Question"})),
    ("question", row(title="[Bug]: How do I set the port", labels=["bug"])),
    ("question", row(title="Is version 3 still needed?")),
    ("question", row(title="Add a remote desktop", body="I tried to connect but it says no.", labels=["enhancement"])),
    ("tracking", row(title="Tracking issue for async closures")),
    ("tracking", row(title="[Epic] Rewrite the parser")),
    ("tracking", row(sub_issues_summary={"total": 3})),
    ("tracking", row(title="Port to the new API", body="".join(f"- [ ] #{n}\n" for n in range(20, 25)))),
    ("bot", row(title="Weekly report", user={"login": "stats", "type": "Bot"})),
]
OFFERED = [
    row(body=""),
    row(title="Parser crash:"),
    row(title="无法安装插件", body=""),
    row(title="Why does the parser crash on tabs?"),
    row(title="Usage tracking is broken"),
    row(title="Write a guide", body="## Tasks\n- [ ] Describe the settings\n## Then\n- [ ] Link it from the index"),
    row(title="Refunds ignore the coupon code", body="A discount on a flight booking is lost in the refund. " * 3),
    row(body=BODY + "Please help, thanks in advance!"),
    row(body=BODY + "It was blocked by #900."),
    row(labels=["release-blocker", "area/support", "A-question-mark", "upstream-candidate", "needs-triage"]),
    row(labels=["proposal", "Proposal-Accepted"]),
    row(labels=["bug"], user={"login": "fuzzer[bot]"}),
    row(labels=["good first issue"]),
    row(labels=["discussion", "bug"]),
    row(user={"login": "importbot"}),
    row(issue_dependencies_summary={"blocked_by": 0, "total_blocked_by": 2}),
    {"number": 1, "title": "Crashes"},
]


@pytest.mark.parametrize(("reason", "issue"), EXCLUDED)
def test_an_issue_is_excluded_with_its_reason(tmp_path, reason, issue):
    assert reasons(scout_rows(tmp_path, issue)) == {1: reason}


@pytest.mark.parametrize("issue", OFFERED)
def test_a_near_miss_is_still_offered(tmp_path, issue):
    assert numbers(scout_rows(tmp_path, issue)) == [1]


@pytest.mark.parametrize(
    "comment",
    [
        "I'd like to work on this.",
        "Hi! Can I take this one?",
        "I’m working on a fix",
        "working on it",
        "Please assign this issue to me",
        "/assign",
        "@rustbot claim",
        "Thanks for the report. I will open a PR tomorrow.",
        "I am interested in fixing this",
        "I've submitted a fix in #77",
        "Let me take a stab",
    ],
)
def test_a_recent_claim_excludes_and_an_old_one_does_not(tmp_path, comment):
    old = row(2, "The printer drops tabs", thread=[said(comment, when=LONG_AGO)])
    shortlist = scout_rows(tmp_path, row(thread=[said(comment)]), old)
    assert (reasons(shortlist), shortlist.opportunities[0].adjustments[-1]) == ({1: "claimed"}, "earlier-attempt")


@pytest.mark.parametrize(
    "thread",
    [
        [said("Is anyone working on this?")],
        [said("Would you like to work on this? Feel free to open a PR.")],
        [said("It is working on Linux, and I'm working on Windows 11.")],
        [said("I am not going to work on this.")],
        [said("I'll take a look.")],
        [said("> I'd like to work on this\n\nAny news?")],
        [said("Comment `I'll take this` below. I'll take this", "greeter[bot]")],
        [said("I'll take this"), said("Sorry, I don't have time any more.")],
        [said("I'll take this"), said("Unassigning, since there was no answer.", "ann", "MEMBER")],
    ],
)
def test_these_comments_are_no_claim(tmp_path, thread):
    assert numbers(scout_rows(tmp_path, row(thread=thread))) == [1]


def test_a_claim_stands_and_falls_with_its_pull_request(tmp_path):
    thread = [said("See #7", "reporter", when=LONG_AGO)]
    assert reasons(scout_rows(tmp_path, row(thread=thread), pull(7))) == {1: "claimed"}
    assert numbers(scout_rows(tmp_path, row(thread=[said("I opened a PR: #7")]), pull(7, state="closed"))) == [1]


@pytest.mark.parametrize(
    ("body", "is_closed"),
    [
        ("Fixes #1", True),
        ("closes: #1", True),
        ("Resolves acme/tool#1", True),
        ("Fixed https://github.com/Acme/Tool/issues/1", True),
        ("Fixes other/tool#1", False),
        ("Fixes #12", False),
        ("Related to #1", False),
        ("Write `Fixes #1` to link it", False),
    ],
)
def test_an_open_pull_request_excludes_only_what_it_closes(tmp_path, body, is_closed):
    shortlist = scout_rows(tmp_path, row(html_url="https://github.com/acme/tool/issues/1"), pull(2, body))
    assert reasons(shortlist) == ({1: "open-pr"} if is_closed else {})


@pytest.mark.parametrize("body", ["Fixes acme/tool#1", "Closes https://github.com/acme/tool/issues/1"])
def test_without_a_repository_name_any_closing_reference_counts(tmp_path, body):
    assert reasons(scout_rows(tmp_path, row(), pull(2, body))) == {1: "open-pr"}


def test_an_open_blocker_named_in_the_body_excludes(tmp_path):
    shortlist = scout_rows(tmp_path, row(body=BODY + "Blocked by #2."), row(2, "The lexer drops tabs"))
    assert reasons(shortlist) == {1: "blocked"}


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("CONTRIBUTING.md", "No AI-generated pull requests.", {1: "banned", 2: "banned"}),
        (
            "CONTRIBUTING.md",
            "Do not use AI tools to fix issues labelled good first issue.",
            {1: "reserved-for-beginners"},
        ),
        ("README.md", "This project does not take pull requests.", {1: "closed-to-prs", 2: "closed-to-prs"}),
        (
            "CONTRIBUTING.md",
            "You may only open pull requests for issues labelled `good-first-issue`.",
            {2: "accepted-issue"},
        ),
        ("CONTRIBUTING.md", "Pull requests are welcome.", {}),
        (".gittensory-miner.yml", "minerEnabled: false", {1: "opted-out", 2: "opted-out"}),
        (".gittensory-miner.yml", "blockedLabels: [GOOD-FIRST-ISSUE]", {1: "outside-goal"}),
        (".gittensory-miner.yml", "blockedPaths: [vendor/]", {2: "outside-goal"}),
    ],
)
def test_the_rules_of_the_folder_exclude(tmp_path, file, text, expected):
    (tmp_path / file).write_text(text)
    vendored = row(2, "A leak in zlib", "See https://github.com/acme/tool/blob/main/vendor/zlib/inflate.c#L4")
    assert reasons(scout_rows(tmp_path, row(labels=["good-first-issue"]), vendored)) == expected


@pytest.mark.parametrize(
    ("meaning", "labels"),
    {
        "invitation": [
            "Up-For-Grabs",
            "E-help-wanted",
            "help wanted :octocat:",
            "PRs welcome 🙏",
            "status/accepting-prs",
        ],
        "beginner": [":thumbsup: good first issue", "first-timers-only", "exp:novice", "GoodFirstIssue"],
        "bug": ["C-bug", "kind/bug", "type-bug", "00 - Bug", "🐛 Bug", "Issue-Bug"],
        "documentation": ["area/docs", "A-docs", "Documentation"],
        "confirmed": ["triage/accepted", "confirmed-bug", "NeedsFix", "has reproducible steps", "Triage: Done"],
        "needs-info": ["info-needed", "WaitingForInfo", "triage/needs-information", "needs repro", "Needs Logs"],
        "blocked": ["blocked: upstream", "Status: On Hold"],
    }.items(),
)
def test_projects_spell_one_label_in_many_ways(meaning, labels):
    assert [label for label in labels if meaning not in meanings_of((label,))] == []


def test_finished_triage_is_not_finished_work():
    assert "declined" not in meanings_of(("Triage: Done", "triage/completed"))
