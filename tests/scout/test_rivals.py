"""Which issues a pull request closes, and finding such pull requests on GitHub."""

import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.issues import Issue, Link, Listing, PullRequest
from outrider.engine.references import (
    extract_linked_issues,
    issues_closed_by,
    issues_closed_in,
    open_pulls_closing,
    spec_issues_closed_by,
)
from outrider.sources.github.targets import Remote
from outrider.workflows.rivals import RivalSearch, find_rivals
from tests.github_server import TOKEN

NAME = "acme/tool"
REMOTE = Remote("github.com", NAME)
LONG_AGO = "2020-01-01T00:00:00Z"


def pull(number=9, title="Tidy", **fields):
    return PullRequest(number=number, title=title, **{"repo": NAME} | fields)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Fixes #2, closes: #1, resolved Acme/Tool#3", (2, 1, 3)),
        ("Fixes GH-4. **Closes:** #5. Fixes [#6](https://github.com/acme/tool/issues/6)", (4, 5, 6)),
        ("Fixes [#1](https://github.com/other/repo/issues/1)", ()),
        ("Escape ``` in titles.\nFixes #1", (1,)),
        ("Fixes https://git.example/acme/tool/issues/7", (7,)),
        ("Fixes other/repo#1, see #2, prefixes #3", ()),
        ("<!-- For example: Fixes #123 -->\nFixes #8", (8,)),
        ("```\nfixes #1\n```\n`fixes #2`", ()),
    ],
)
def test_closing_keywords(text, numbers):
    assert issues_closed_in(text, NAME) == numbers


@given(st.lists(st.sampled_from(["Fixes", "close", ":", " ", "\n", "#", "1", "20", NAME, "a/b", "x"])).map("".join))
def test_all_that_the_spec_links_in_plain_prose_is_closed(text):
    assert set(extract_linked_issues(text, NAME).numbers) <= set(issues_closed_in(text, NAME))


def test_a_title_closes_an_issue_except_for_the_spec():
    assert issues_closed_by(pull(title="Fix #1: drop the call")) == {1}
    assert issues_closed_by(pull(title="Follow up on #1, a fix", body="#2 is next")) == set()
    assert spec_issues_closed_by(pull(title="Fix #1: drop the call")) == set()


def test_a_backport_closes_only_what_is_linked():
    backport = pull(body="Fixes #1", base_branch="v1", links=(Link(2),))
    assert issues_closed_by(backport, default_branch="main") == {2}
    assert issues_closed_by(backport, default_branch="v1") == issues_closed_by(backport) == {1, 2}


def test_a_bare_number_belongs_to_the_repository_of_the_pull_request():
    assert issues_closed_by(pull(repo="other/repo", body=f"Fixes #1, fixes {NAME}#2"), NAME) == {2}


def test_rivals_come_from_either_end_of_a_link_and_each_once():
    links = (Link(5, NAME), Link(6, NAME), Link(7, NAME), Link(8, NAME, closes=False))
    pulls = (pull(5, body="Fixes #1"), pull(6, state="merged"), pull(3, "Fix #1"), pull(4, "Fix #2"))
    listing = Listing((Issue(number=1, title="Fault", repo=NAME, links=links),), pulls)
    assert [rival.number for rival in open_pulls_closing([1], listing, "my/fork")] == [5, 3, 7]


@pytest.fixture(params=["", TOKEN], ids=["REST", "GraphQL"])
def tool(request, github, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", request.param)
    repo = github.add(NAME)
    repo.issue(1, "The parser crashes")
    repo.pull(2, "Mention", "See #1")
    repo.pull(3, "Given up", "Fixes #1", state="closed")
    repo.pull(4, "Backport", "Fixes #1", base="v1")
    return repo


def found():
    search = find_rivals(REMOTE, [1], 30)
    assert search.failure is None
    return [rival.number for rival in search.pulls]


def test_rivals_are_found_on_github(tool):
    assert found() == []
    tool.pull(5, "Fix #1")
    tool.pull(6, "Stop it", "Closes #1")
    assert found() == [5, 6]


def test_a_rival_is_found_beyond_the_first_page(tool, request):
    for number in range(100, 200):
        tool.pull(number, "Other work")
    tool.pull(5, "Stop it", "Closes #1", updated_at=LONG_AGO)
    tool.pull(6, "Linked in the sidebar", closes=[1], updated_at=LONG_AGO)
    assert found() == ([5, 6] if request.node.callspec.id == "GraphQL" else [5])


def test_a_rate_limit_is_a_failure_and_is_not_waited_for(github, tool):
    github.script("pulls|graphql", 429, headers={"Retry-After": 100})
    assert "rate limit" in find_rivals(REMOTE, [1], 30).failure


def test_a_server_that_never_answers_is_a_failure(home, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("GITHUB_API_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        search = find_rivals(REMOTE, [1], 0.2)
    assert search.failure and not search.pulls


def test_nothing_is_fetched_for_no_issue(github):
    assert (find_rivals(REMOTE, [], 30), github.requests) == (RivalSearch(), [])
