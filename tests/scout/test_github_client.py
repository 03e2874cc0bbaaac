import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.names import parse_repo_name
from outrider.errors import InputError, SourceError
from outrider.sources.github import listings, rest
from outrider.sources.github.client import GitHub, NotFoundError, RateLimitError
from outrider.sources.github.hosts import find_host, find_token
from outrider.sources.github.targets import Remote, parse_remote, parse_target, remote_of
from outrider.sources.github.tree import GitHubTree
from outrider.sources.home import cache_folder
from outrider.workflows.github import connect
from tests.github_server import TOKEN, GitHubServer, comment

NAME = "acme/tool"
RATE_LIMITED = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}


@pytest.fixture
def tool(github):
    repo = github.add(NAME, {"README.md": "Hello", "docs/a b#.md": "Spaced"})
    for number in range(1, 6):
        repo.issue(number, f"Fault {number}")
    return repo


@pytest.fixture
def waits():
    return []


@pytest.fixture
def visitor(tool, waits):
    with GitHub(find_host(), sleep=waits.append) as client:
        yield client


@pytest.fixture
def member(tool, waits):
    with GitHub(find_host(), TOKEN, sleep=waits.append) as client:
        yield client


@pytest.fixture(params=["visitor", "member"])
def either(request):
    return request.getfixturevalue(request.param)


def open_numbers(client, most=100):
    listing = listings.fetch_open_issues(client, NAME, most)
    return [issue.number for issue in listing.issues], " ".join(listing.notes)


@pytest.mark.parametrize(
    ("variables", "name", "rest_url", "graphql_url"),
    [
        ({}, None, "https://api.github.com", "https://api.github.com/graphql"),
        ({}, "x.ghe.com", "https://api.x.ghe.com", "https://api.x.ghe.com/graphql"),
        ({"GH_HOST": "Git.Example"}, None, "https://git.example/api/v3", "https://git.example/api/graphql"),
        (
            {"GITHUB_API_URL": "http://a.example/api/v3/"},
            None,
            "http://a.example/api/v3",
            "http://a.example/api/graphql",
        ),
        (
            {"GITHUB_API_URL": "http://a.example", "GITHUB_GRAPHQL_URL": "http://a.example/g"},
            None,
            "http://a.example",
            "http://a.example/g",
        ),
        (
            {
                "GH_HOST": "git.example",
                "GITHUB_SERVER_URL": "https://github.com",
                "GITHUB_API_URL": "https://api.github.com",
            },
            None,
            "https://git.example/api/v3",
            "https://git.example/api/graphql",
        ),
    ],
)
def test_the_addresses_of_a_host(monkeypatch, variables, name, rest_url, graphql_url):
    monkeypatch.delenv("GITHUB_API_URL")
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    assert find_host(name)[1:] == (rest_url, graphql_url)


def test_each_token_goes_only_to_its_own_host(monkeypatch, tmp_path):
    monkeypatch.delenv("GITHUB_API_URL")
    (tmp_path / "gh").write_text('#!/bin/sh\necho "${GH_ENTERPRISE_TOKEN:-gh:$4}"\n')
    (tmp_path / "gh").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_token(find_host()) == "gh:github.com"
    for variable, value in {
        "GITHUB_TOKEN": "b",
        "GH_TOKEN": "a",
        "GH_ENTERPRISE_TOKEN": "e",
        "GH_HOST": "git.example",
    }.items():
        monkeypatch.setenv(variable, value)
    names = ("github.com", "x.ghe.com", "git.example", "other.example")
    assert [find_token(find_host(name)) for name in names] == ["a", "a", "e", "gh:other.example"]


@pytest.mark.parametrize(
    ("text", "remote"),
    [
        ("acme/tool", Remote("github.com", NAME)),
        ("https://www.github.com/acme/tool.git/", Remote("github.com", NAME)),
        ("github.com/acme/tool/issues?q=is:open", Remote("github.com", NAME)),
        ("git@github.com:acme/tool.git", Remote("github.com", NAME)),
        ("ssh://git@ssh.github.com:443/acme/tool", Remote("github.com", NAME)),
        ("https://me:secret@git.example:8443/acme/tool/issues/12#top", Remote("git.example:8443", NAME, 12)),
        ("https://github.com/acme/tool/blob/v1/docs/a%20b.md", Remote("github.com", NAME, None, "v1", "docs/a b.md")),
        *((text, None) for text in ("acme", "../tool", "./a/b", "https://github.com/acme", "a/b/c")),
    ],
)
def test_what_a_target_names(text, remote):
    assert parse_remote(text) == remote


@given(st.lists(st.sampled_from(["https://", "git@", "a.b", "/", ":", "..", "x", "issues", "7", "\n"])).map("".join))
def test_a_parsed_target_always_has_a_valid_name(text):
    remote = parse_remote(text)
    assert remote is None or (parse_repo_name(remote.name) == remote.name and "/" not in remote.host)


def test_a_folder_wins_over_a_name_and_nonsense_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / NAME).mkdir(parents=True)
    assert str(parse_target(NAME)) == NAME and not isinstance(parse_target(NAME), Remote)
    with pytest.raises(InputError, match="not a file, a folder"):
        parse_target("nothing")


def test_a_clone_is_named_by_upstream_then_origin_and_never_by_another_forge(repo):
    repo.git("remote", "add", "mirror", "https://forge.example/acme/tool")
    assert remote_of(repo) is None
    for remote, name in (("origin", "me/tool"), ("upstream", NAME)):
        repo.git("remote", "add", remote, f"git@github.com:{name}.git")
        assert remote_of(repo).name == name


def test_a_clone_is_named_as_gh_names_it(repo):
    repo.git("remote", "add", "upstream", f"https://github.com/{NAME}")
    repo.git("remote", "add", "mine", "git@github.com-work:me/tool.git")
    for resolved, name in (("base", "me/tool"), ("parent/tool", "parent/tool")):
        repo.git("config", "remote.mine.gh-resolved", resolved)
        assert remote_of(repo) == Remote("github.com", name)


def test_pages_are_followed_and_a_cut_list_says_so(github, either):
    github.page_size = 2
    assert open_numbers(either, 5) == ([1, 2, 3, 4, 5], "")
    assert open_numbers(either, 4) == (
        [1, 2, 3, 4],
        "the list of open issues of acme/tool was cut at the 4 updated last",
    )
    assert all(request.headers["x-github-api-version"] for request in github.requests)


def test_a_list_that_moves_gives_each_issue_once(github, tool, visitor):
    github.page_size = 2
    visitor.progress = lambda _, done, total: done == 2 and tool.issue(9, "New", updated_at="2026-06-02T00:00:00Z")
    assert open_numbers(visitor)[0] == [1, 2, 3, 4, 5]


def test_a_failure_on_a_later_page_keeps_the_earlier_ones(github, visitor, waits):
    github.page_size = 2
    github.script("after=4", 500, times=3)
    found, note = open_numbers(visitor)
    assert (found, waits) == ([1, 2, 3, 4], [1, 2]) and "cut after 4: github.com answered 500" in note


def test_an_unchanged_page_is_served_from_the_cache_which_holds_no_token(github, tool, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", TOKEN)
    github.page_size = 1
    tool.issue(1, "Fault", comments=[comment("One"), comment("Two")])
    for _ in range(2):
        with connect() as client:
            assert [one.body for one in rest.fetch_issue(client, NAME, 1).comments] == ["One", "Two"]
    assert [request.answer[0] for request in github.requests] == [200] * 3 + [304] * 3
    assert not any(TOKEN.encode() in file.read_bytes() for file in cache_folder().iterdir())


def test_the_token_never_reaches_another_origin(github, member):
    with GitHubServer() as other:
        other.add(NAME)
        github.script("/repos/acme/tool", 301, headers={"Location": f"{other.url}/repos/{NAME}"})
        rest.fetch_repository(member, NAME)
        github.script("/timeline", 200, [], {"Link": f'<{other.url}/next>; rel="next"'})
        with pytest.raises(SourceError, match="another origin"):
            list(member.pages(f"/repos/{NAME}/issues/1/timeline"))
    assert [request.headers.get("authorization") for request in other.requests] == [None]


@pytest.mark.parametrize(
    ("status", "headers", "message", "expected"),
    [
        (429, {"Retry-After": 7, "X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1}, "", [7, 7]),
        (403, {}, "You have exceeded a secondary rate limit", [60, 120]),
        (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1}, "", [1, 1]),
    ],
)
def test_a_rate_limit_is_waited_for(github, visitor, waits, status, headers, message, expected):
    github.script("", status, {"message": message}, headers, times=2)
    assert (len(open_numbers(visitor)[0]), waits) == (5, expected)


def test_the_waiting_is_bounded(github, visitor, waits):
    github.script("", 403, headers={"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3_000})
    with pytest.raises(RateLimitError, match=r"try again at \d\d:\d\d UTC, or set GH_TOKEN"):
        open_numbers(visitor)
    github.script("", 429, times=9)
    with pytest.raises(RateLimitError):
        open_numbers(visitor)
    assert waits == [60, 120, 240]


def test_any_other_403_is_a_refusal(github, visitor, waits):
    github.script("", 403, {"message": "Resource protected by SAML"})
    with pytest.raises(SourceError, match=r"403.*SAML"):
        open_numbers(visitor)
    assert waits == []


def test_graphql_errors_under_200_are_read(github, member, waits):
    github.script("graphql", 200, RATE_LIMITED, {"Retry-After": 3})
    assert (len(open_numbers(member)[0]), waits) == (5, [3])
    page = {"pageInfo": {"hasNextPage": False, "endCursor": None}, "nodes": [None, {"number": 8, "title": "T"}]}
    github.script("graphql", 200, {"data": {"root": {"page": page}}, "errors": [{"message": "One was hidden"}]})
    assert open_numbers(member) == ([8], "GitHub answered only in part: One was hidden")
    for data in (None, {"root": {"page": None}}):
        github.script("graphql", 200, {"data": data, "errors": [{"message": "No access"}]})
        with pytest.raises(SourceError, match="No access"):
            open_numbers(member)


def test_a_slow_query_is_asked_again_in_smaller_pages(github, member):
    github.script("graphql", 502, times=2)
    assert len(open_numbers(member)[0]) == 5
    assert [request.body["variables"]["first"] for request in github.requests] == [100, 50, 25]


def test_a_page_that_a_resource_limit_left_half_empty_is_asked_again_smaller(github, member):
    page = {"pageInfo": {"hasNextPage": False, "endCursor": None}, "nodes": [{"number": 1, "title": "T"}, None, None]}
    limit = {"type": "RESOURCE_LIMITS_EXCEEDED", "message": "Resource limits for this query exceeded."}
    partial = {"data": {"root": {"page": page}}, "errors": [limit]}
    github.script("graphql", 200, partial, times=2)
    assert open_numbers(member) == ([1, 2, 3, 4, 5], "")
    assert [request.body["variables"]["first"] for request in github.requests] == [100, 50, 25]
    github.script("graphql", 200, partial, times=9)
    assert open_numbers(member) == ([1], f"GitHub answered only in part: {limit['message']}")


def test_a_query_is_repeated_when_the_service_is_unavailable(github, member, waits):
    github.script("graphql", 503, times=2)
    assert (len(open_numbers(member)[0]), waits) == (5, [1, 2])
    github.script("graphql", 503, times=3)
    with pytest.raises(SourceError, match="503"):
        open_numbers(member)


def test_a_public_repository_is_read_without_the_token_that_its_owner_refuses(github, member):
    github.ip_allow_lists = ["acme"]
    github.add("other/tool")
    assert open_numbers(member) == ([1, 2, 3, 4, 5], "")
    assert rest.owner_tree(member, NAME) is None
    assert (member.has_token_for(NAME), member.has_token_for("other/tool")) == (False, True)


def test_the_refusal_is_reported_for_a_repository_that_is_not_public(github, member):
    github.ip_allow_lists = ["acme"]
    with pytest.raises(SourceError, match="IP allow list"):
        rest.fetch_repository(member, "acme/private")


def test_a_token_that_lacks_a_permission_is_told_which_it_needs(github, member):
    refusal = {"type": "FORBIDDEN", "message": "Resource not accessible by personal access token"}
    github.script("graphql", 200, {"data": {"root": {"page": None}}, "errors": [refusal]})
    with pytest.raises(SourceError, match="Issues and Pull requests"):
        open_numbers(member)
    github.script("contents", 403, refusal)
    with pytest.raises(SourceError, match="Contents"):
        GitHubTree(member, NAME).entries()


def test_an_older_server_is_asked_without_the_fields_that_it_lacks(github, member):
    github.unknown_fields = ["subIssuesSummary", "closedByPullRequestsReferences"]
    assert len(open_numbers(member)[0]) == 5
    assert "issueType" in github.requests[-1].body["query"]


def test_an_answer_that_is_not_the_api_is_a_clear_failure(github, either):
    github.script("", 200, b"<html>Sign in to the network</html>")
    with pytest.raises(SourceError, match="not what GitHub's API gives"):
        open_numbers(either)


def test_a_tree_reads_files_and_spends_nothing_on_absent_ones(github, visitor):
    tree = GitHubTree(visitor, NAME)
    assert (tree.entries(), tree.read("docs/a b#.md")) == (["README.md", "docs/"], "Spaced")
    assert [tree.read(path) for path in ("none.md", "docs", "../x", ".github/a.md")] == [None] * 4
    assert len(github.requests) == 3 and github.requests[-1].headers["accept"] == "application/vnd.github.raw+json"
    github.script("README", 403)
    with pytest.raises(SourceError):
        tree.read("README.md")


def test_a_folder_of_more_than_a_thousand_entries_is_listed_in_full(tool, visitor):
    tool.files = {f"docs/{number:04}.md": "" for number in range(1_001)}
    assert len(GitHubTree(visitor, NAME).entries("docs")) == 1_001


def test_only_a_public_dot_github_repository_is_inherited(github, member):
    assert rest.owner_tree(member, NAME) is None
    shared = github.add("acme/.github", {"CONTRIBUTING.md": "Hi"})
    assert rest.owner_tree(member, NAME).read("CONTRIBUTING.md") == "Hi"
    shared.facts["private"] = True
    assert rest.owner_tree(member, NAME) is None


def test_an_issue_may_be_transferred_deleted_or_a_pull_request(github, tool, visitor):
    github.add("acme/new").issue(40, "Moved", comments=[comment("Here")])
    github.script("issues/1", 301, headers={"Location": f"{github.url}/repos/acme/new/issues/40"})
    moved = rest.fetch_issue(visitor, NAME, 1)
    assert (moved.repo, moved.number, moved.comments[0].body) == ("acme/new", 40, "Here")
    github.script("issues/2", 410)
    with pytest.raises(NotFoundError, match="deleted"):
        rest.fetch_issue(visitor, NAME, 2)
    tool.pull(6, "Fix")
    with pytest.raises(InputError, match="is a pull request"):
        rest.fetch_issue(visitor, NAME, 6)


def test_the_pull_requests_of_a_user_span_repositories(github, tool, either):
    tool.pull(6, "One", author="ann", state="merged")
    github.add("acme/other").pull(6, "Two", author="ann", state="closed")
    pulls = listings.fetch_user_pulls(either, "ann").pulls
    assert [(one.repo, one.state) for one in pulls] == [(NAME, "merged"), ("acme/other", "closed")]
    with pytest.raises(InputError, match="not a GitHub login"):
        listings.fetch_user_pulls(either, "ann is:issue")


def test_a_search_that_was_cut_says_so(github, visitor):
    github.script("search", 200, {"total_count": 1_200, "incomplete_results": True, "items": []})
    first, second = listings.fetch_user_pulls(visitor, "ann").notes
    assert "did not finish" in first and "0 of 1,200" in second
