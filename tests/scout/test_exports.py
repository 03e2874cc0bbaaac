import gzip
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.issues import Link
from outrider.errors import InputError
from outrider.sources import exports
from outrider.sources.exports import read_exports
from tests.scout.rows import WHEN, pull, row, save

A, B, C = row(1, "Café crash 🦀"), row(2, "Line\u2028separator"), pull(3, "Fixes #1")


def dump(*values, between="", indent=None):
    return between.join(json.dumps(value, ensure_ascii=False, indent=indent) for value in values)


def search_page(*items, total=3):
    return {"total_count": total, "incomplete_results": False, "items": list(items)}


def graph_page(*items):
    return {"data": {"repository": {"issues": {"edges": [{"node": item} for item in items]}}}}


SHAPES = {
    "one array": dump([A, B, C], indent=2).encode(),
    "arrays end to end": dump([A], [B, C]).encode(),
    "slurped pages": dump([[A], [B, C]]).encode(),
    "search pages": dump(search_page(A), search_page(B, C), indent=1).encode(),
    "slurped search pages": dump([search_page(A), search_page(B, C)]).encode(),
    "GraphQL pages": dump(graph_page(A), graph_page(B, C)).encode(),
    "lines": dump(A, B, C, between="\r\n\r\n").encode(),
    "gzip": gzip.compress(dump(A, B, C, between="\n").encode(), mtime=0),
    "byte order mark": dump([A, B, C]).encode("utf-8-sig"),
    "PowerShell": dump([A, B, C]).encode("utf-16"),
    "overlapping pages": dump([A, B], [B, C]).encode(),
}


def read(tmp_path, data):
    file = tmp_path / "export"
    file.write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_exports([file])


@pytest.mark.parametrize("data", SHAPES.values(), ids=SHAPES)
def test_every_shape_gives_the_same_items(tmp_path, data):
    listing = read(tmp_path, data)
    assert [issue.title for issue in listing.issues] == [A["title"], B["title"]]
    assert [one.number for one in listing.pulls] == [3]
    assert listing == read(tmp_path, SHAPES["one array"])


def test_the_spelling_of_gh_is_read(tmp_path):
    link = {"number": 9, "repository": {"name": "tool", "owner": {"login": "acme"}}}
    issue = {
        "number": 1,
        "title": "T",
        "state": "OPEN",
        "url": "https://github.com/acme/tool/issues/1",
        "author": {"login": "app/renovate", "is_bot": True},
        "labels": [{"name": "bug"}, "docs"],
        "closedAt": "0001-01-01T00:00:00Z",
        "closedByPullRequestsReferences": [link],
        "comments": [{"author": {"login": "ann"}, "authorAssociation": "MEMBER", "body": "Hi", "createdAt": WHEN}],
        "milestone": {"number": 3, "title": "2.0", "description": "", "dueOn": None},
    }
    (read_back,) = read(tmp_path, dump([issue])).issues
    assert (read_back.repo, read_back.state, read_back.author) == ("acme/tool", "open", "renovate[bot]")
    assert (read_back.labels, read_back.closed_at, read_back.milestone) == (("bug", "docs"), None, "2.0")
    assert read_back.links == (Link(9, "acme/tool"),)
    assert read_back.comments_count == 1 and read_back.comments[0].by_maintainer


def test_a_null_body_and_a_deleted_author_are_empty(tmp_path):
    first, second = read(tmp_path, dump([row(1, body=None, user=None), row(2, user={"login": "app/"})])).issues
    assert (first.body, first.body_omitted, first.author, second.author) == ("", False, "", "")


@pytest.mark.parametrize(
    "mark",
    [
        {"isDraft": False},
        {"headRefName": "x"},
        {"mergedAt": None},
        {"state": "MERGED"},
        {"id": "PR_kwDO"},
        {"url": "https://x/a/b/pull/1"},
    ],
)
def test_any_field_of_a_pull_request_marks_one(tmp_path, mark):
    assert len(read(tmp_path, dump([{"number": 1, "title": "T"} | mark])).pulls) == 1


@pytest.mark.parametrize(("name", "body"), [("open-prs.json", ""), ("second.json", "Closes #1")])
def test_unmarked_pull_requests_are_known_by_their_file_or_their_words(tmp_path, name, body):
    issues = save(tmp_path, [{"number": 1, "title": "A", "body": ""}], "first.json")
    listing = read_exports([issues, save(tmp_path, [{"number": 2, "title": "B", "body": body}], name)])
    assert ([one.number for one in listing.issues], [one.number for one in listing.pulls]) == ([1], [2])


def test_a_file_can_be_declared_to_hold_pull_requests(tmp_path):
    assert len(read_exports([], [save(tmp_path, [{"number": 2}])]).pulls) == 1


def test_nameless_items_join_the_one_named_repository_and_the_newest_copy_wins(tmp_path):
    newer = row(1, "Newer", updated_at="2026-06-02T00:00:00Z")
    listing = read(tmp_path, dump([row(1, html_url="https://github.com/acme/tool/issues/1"), newer, pull(2)]))
    assert [(item.repo, item.title) for item in listing.issues] == [("acme/tool", "Newer")]
    assert listing.pulls[0].repo == "acme/tool"


@pytest.mark.parametrize("half", [rb"\ud83d", b"\xf0\x9f"])
def test_half_a_character_does_not_lose_the_file(tmp_path, half):
    data = b'[{"number": 1, "title": "\\\\ud83d \\ud83e\\udd80 cut ' + half + b'"}]'
    assert read(tmp_path, data).issues[0].title == "\\ud83d 🦀 cut \ufffd"


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (dump([row(number) for number in range(1, 31)]), "exactly 30"),
        (dump(search_page(A, total=1200)), "1 of the 1,200 results"),
        (dump(search_page(A, total=1) | {"incomplete_results": True}), "did not finish"),
        (dump([A], {"message": "API rate limit exceeded"}), "rate limit exceeded"),
        (dump(graph_page(A) | {"errors": [{"message": "Timed out"}]}), "Timed out"),
    ],
)
def test_signs_of_a_cut_export_are_noted(tmp_path, text, note):
    (found,) = read(tmp_path, text).notes
    assert note in found


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "is empty"),
        ("[\n{},\n{]", "not valid JSON: .* line 3"),
        (dump([A])[:-9], "truncated"),
        ("1\tOPEN\tA title", "is a table"),
        ('[{"title": "T"}]', "item 1: it has no `number`"),
        ('[{"number": 1}]', "item 1: it has no `title`"),
        (dump([A, row(state="ajar")]), "item 2: its state is 'ajar'"),
        (dump([row(updated_at="01/02/2026")]), "'01/02/2026' is not an ISO 8601 time"),
        (dump([row(comments=True)]), r"\$\[0\].comments"),
        ('{"message": "Bad credentials"}', "an error from GitHub: Bad credentials"),
        ('{"data": ' + "[" * 100_000, "nested too deeply"),
        (SHAPES["gzip"][:-12], "damaged gzip"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_export_gets_one_message_that_names_it(tmp_path, data, message):
    with pytest.raises(InputError, match=f"export.*{message}"):
        read(tmp_path, data)


def test_reading_takes_the_memory_of_the_file_and_not_of_the_limit(tmp_path):
    (tmp_path / "issues.gz").write_bytes(gzip.compress(dump([A]).encode(), mtime=0))
    tracemalloc.start()
    try:
        assert len(read_exports(tmp_path / "issues.gz").issues) == 1
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()


def test_an_issue_among_pull_requests_is_not_taken_for_one(tmp_path):
    (tmp_path / "mine.json").write_text(dump([A, C]))
    assert [found.number for found in read_exports((), tmp_path / "mine.json").pulls] == [3]


def test_the_size_limit_holds_after_unpacking(tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "MAX_EXPORT_BYTES", 1_000)
    with pytest.raises(InputError, match="larger than the limit"):
        read(tmp_path, gzip.compress(b" " * 100_000))


def test_one_issue_is_chosen_by_number_and_repository(tmp_path):
    rows = [row(1, url=f"https://github.com/acme/{name}/issues/1") for name in "ab"]
    listing = read(tmp_path, dump([*rows, pull(2)]))
    assert listing.issue(1, "Acme/B").repo == "acme/b"
    for number, message in ((1, "name the repository"), (2, "a pull request"), (3, "not in the export")):
        with pytest.raises(InputError, match=message):
            listing.issue(number)


KEYS = st.sampled_from([*A, "data", "items", "nodes", "login", "name", "errors", "repository", "thread", "base"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(st.dictionaries(KEYS, VALUES, max_size=3), st.booleans())
def test_any_json_is_read_or_refused(tmp_path, fields, on_an_issue):
    try:
        listing = read(tmp_path, dump(A | fields if on_an_issue else fields))
    except InputError as error:
        assert "export" in str(error)
    else:
        assert all(isinstance(issue.number, int) and isinstance(issue.body, str) for issue in listing.issues)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"number,title,state\r\n1,Crash,open\r\n", "is a table.*gh issue list"),
        (b'\xef\xbb\xbf"Title";"URL"\n"Crash";"x"\n', "is a table"),
        (b"12\tOPEN\tIt crashes\tbug\t2026-06-01\n", "is a table"),
        (b"Title,Description,Issue ID,URL,State,Confidential\nCrash,,1,x,Open,No\n", "CSV export from GitLab.*glab"),
        (b'[{"id": 7, "iid": 1, "title": "Crash", "state": "opened"}]', "from GitLab.*jq"),
        (b'[{"iid": 1, "title": "Crash", "labels": 3}]', "from GitLab"),
        (b'[{"number": 1, "title", "Crash"}]', "not valid JSON"),
    ],
    ids=["CSV", "Excel", "gh's table", "GitLab's CSV", "GitLab's JSON", "GitLab's other shapes", "broken JSON"],
)
def test_another_kind_of_export_is_named_with_its_cure(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
