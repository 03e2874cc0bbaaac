"""Scout against the stand-in server."""

import pytest

from outrider.errors import InputError, SourceError
from outrider.workflows.scout import shortlist as workflow
from outrider.workflows.scout.shortlist import scout
from tests.github_server import TOKEN, WHEN, comment
from tests.scout.rows import NOW, numbers, reasons

NAME = "acme/tool"


@pytest.fixture(params=["", TOKEN], ids=["REST", "GraphQL"])
def token(request, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", request.param)
    return request.param


@pytest.fixture
def tool(github):
    repo = github.add(NAME, {"CONTRIBUTING.md": "You must disclose any use of AI tools."})
    repo.issue(1, "The parser crashes", comments=[comment("Confirmed.", "ann", "MEMBER")])
    return repo


def test_both_apis_give_the_same_verdicts(github, tool, token):
    github.page_size = 3
    tool.issue(2, "The lexer hangs", comments=[comment("I'll take this")])
    tool.issue(3, "The printer leaks")
    tool.issue(4, "The reader fails", assignees=["ann"])
    tool.issue(5, "The writer fails", blocked_by=1)
    tool.issue(6, "Rewrite it all", sub_issues=4)
    tool.issue(7, "Old colours are wrong")
    tool.issue(8, "Nightly report", author="nightly[bot]")
    tool.pull(20, "Plug it", "Fixes #3")
    tool.pull(21, "Backport", "Fixes #7", base="v1")
    shortlist = scout(NAME, now=NOW)
    assert numbers(shortlist) == [1, 7]
    assert reasons(shortlist) == {2: "claimed", 3: "open-pr", 4: "assigned", 5: "blocked", 6: "tracking", 8: "bot"}
    assert "confirmed" in shortlist.opportunities[0].adjustments
    assert "open-mention" in shortlist.opportunities[1].adjustments
    assert (shortlist.repos[0].policy.conditions, shortlist.repos[0].notes) == (("disclosure",), ())
    assert shortlist.next_command == ("outrider", "brief", NAME, "--issue", "1")
    assert all(request.method == "GET" or request.body["query"].startswith("query") for request in github.requests)


def test_a_link_made_in_the_sidebar_excludes(tool, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", TOKEN)
    tool.pull(2, "Fix", closes=[1])
    assert reasons(scout(NAME, now=NOW)) == {1: "open-pr"}


def test_a_pull_request_beyond_a_cut_list_still_excludes(tool, token):
    tool.pull(2, "Unrelated")
    tool.pull(3, "Fix", "Fixes #1")
    shortlist = scout(NAME, max_issues=1, now=NOW)
    assert reasons(shortlist) == {1: "open-pr"} and "was cut" in shortlist.repos[0].notes[-1]


@pytest.mark.parametrize(
    ("facts", "reason"),
    [
        ({"archived": True}, "archived"),
        ({"has_pull_requests": False}, "closed-to-prs"),
        ({"pull_request_creation_policy": "collaborators_only"}, "closed-to-prs"),
        ({"pull_request_creation_policy": "collaborators_only", "permissions": {"push": True}}, None),
    ],
)
def test_a_repository_that_takes_no_work_offers_none(tool, facts, reason):
    tool.facts = facts
    assert reasons(scout(NAME, now=NOW)).get(1) == reason


def test_milestones_and_the_descriptions_of_labels_are_fetched(tool, token):
    tool.labels["Z-house"] = "Maintainers only."
    tool.issue(2, "The lexer hangs", labels=["Z-house"])
    tool.issue(3, "The printer leaks", milestone="2.0")
    shortlist = scout(NAME, now=NOW)
    assert (numbers(shortlist), reasons(shortlist)) == ([3, 1], {2: "maintainer-only"})


def test_issues_that_are_switched_off_are_not_just_an_empty_list(github, token):
    github.add("me/tool", has_issues=False, parent={"full_name": NAME})
    assert scout("me/tool", now=NOW).repos[0].notes == (f"its issues are switched off; it is a fork, so try {NAME}",)


def test_claims_are_still_read_when_the_owner_refuses_the_token(github, tool, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", TOKEN)
    github.ip_allow_lists = ["acme"]
    tool.issue(2, "The lexer hangs", comments=[comment("I'll take this")])
    shortlist = scout(NAME, now=NOW)
    assert (numbers(shortlist), reasons(shortlist)) == ([1], {2: "claimed"})
    assert "read without one" in shortlist.repos[0].notes[0]


def test_a_ban_is_inherited_from_the_owner(github, tool):
    tool.files = {}
    github.add("acme/.github", {"CONTRIBUTING.md": "No AI-generated pull requests."})
    shortlist = scout(NAME, now=NOW)
    assert reasons(shortlist) == {1: "banned"} and shortlist.next_command == ()


def test_a_policy_that_could_not_be_fetched_is_unknown(github, tool):
    github.script("CONTRIBUTING", 403, times=5)
    assert scout(NAME, now=NOW).repos[0].policy.stance == "unclear"


def test_a_renamed_repository_and_a_clone_are_read_once_under_the_new_name(github, tool, repo, token):
    github.renamed["acme/old"] = NAME
    repo.git("remote", "add", "origin", "https://github.com/acme/old.git")
    shortlist = scout(repo.path, NAME, now=NOW)
    assert ([one.repo_full_name for one in shortlist.repos], numbers(shortlist)) == ([NAME], [1])
    assert shortlist.next_command[2] == str(repo.path)


def test_a_ban_in_the_clone_counts_as_it_does_for_other_commands(tool, repo):
    repo.git("remote", "add", "origin", f"https://github.com/{NAME}.git")
    repo.commit({"AI_POLICY.md": "No AI-generated pull requests."})
    assert (reasons(scout(repo.path, now=NOW)), reasons(scout(NAME, now=NOW))) == ({1: "banned"}, {})


def test_an_enterprise_server_gets_its_own_paths_and_token(github, tool, monkeypatch):
    variables = {"GH_HOST": "git.example", "GITHUB_API_URL": f"{github.url}/api/v3", "GH_TOKEN": "wrong"}
    for name, value in (variables | {"GH_ENTERPRISE_TOKEN": TOKEN}).items():
        monkeypatch.setenv(name, value)
    assert numbers(scout(f"https://git.example/{NAME}", now=NOW)) == [1]
    assert {request.path.split("/repos")[0] for request in github.requests} == {"/api/v3", "/api/graphql"}


def test_one_failing_repository_does_not_lose_the_others(github, tool, token):
    github.add("acme/more").issue(1, "The parser crashes")
    shortlist = scout("acme/none", "acme/more", NAME, now=NOW)
    assert [one.repo_full_name for one in shortlist.opportunities] == [NAME, "acme/more"]
    assert "acme/none was not found" in shortlist.repos[0].error
    with pytest.raises(SourceError, match=r"acme/none.*acme/gone"):
        scout("acme/none", "acme/gone")


def test_comments_that_were_not_read_are_reported(github, tool, monkeypatch):
    tool.issue(2, "The lexer hangs", comments=[comment("Hm")])
    github.script("timeline", 403, {"message": "Not now"})
    assert "not read for 2 listed issues," in scout(NAME, now=NOW).repos[0].notes[0]
    monkeypatch.setattr(workflow, "MAX_TIMELINES", 1)
    assert "not read for 1 listed issue," in scout(NAME, now=NOW).repos[0].notes[0]


def test_fatigue_is_measured_once_a_day(github, tool, token):
    tool.commits = [{"sha": "ab12", "date": WHEN, "patches": {"CONTRIBUTING.md": "@@ -0,0 +1 @@\n+Disclose AI use."}}]
    for number in (2, 3):
        tool.pull(number, "LLM-generated cleanup", state="closed", labels=["spam"])

    def evidence(now):
        fatigue = scout(NAME, now=now).repos[0].policy.fatigue
        return fatigue.level, [item.kind for item in fatigue.evidence]

    kinds = ["ai_attributed_closed_pr", "terse_ai_attributed_rejection_cluster", "recent_ai_doc_language"]
    assert evidence(NOW) == ("defer", kinds)
    del tool.items[2], tool.items[3]
    assert evidence("2026-06-02T23:00:00Z") == ("defer", ["cache_fresh", *kinds])
    assert evidence("2026-06-03T01:00:00Z") == ("watch", kinds[2:])


def test_progress_is_reported_while_fetching(tool):
    steps = []
    scout(NAME, now=NOW, progress=lambda *step: steps.append(step))
    assert ("Reading the open issues of acme/tool", 1, None) in steps


def test_a_bad_token_is_bad_input_and_is_never_repeated(tool, monkeypatch):
    for bad in ("expired-secret", "broken\nsecret"):
        monkeypatch.setenv("GH_TOKEN", bad)
        with pytest.raises(InputError, match="GH_TOKEN") as failure:
            scout(NAME)
        assert "secret" not in str(failure.value)
