import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.check.gate.paths import classify_path
from outrider.engine.check.gate.text import has_no_issue_rationale, has_validation_note, is_generic_message
from outrider.engine.issues import Link, PullRequest
from outrider.engine.references import extract_linked_issues, issues_closed_by

segments = st.sampled_from(["src", "tests", "docs", "vendor", "a.py", "b_test.go", "go.sum", ".npmrc"]) | st.text(
    "ab._"
)


@given(st.lists(segments, min_size=1))
def test_a_path_has_one_class_with_either_slash(parts):
    kind = classify_path("/".join(parts))
    assert kind == classify_path("\\".join(parts))
    assert not (kind.is_test and kind.is_code)


@pytest.mark.parametrize(
    ("path", "category"),
    [
        ("_test.go", "source"),
        (".spec.ts", "test"),
        ("Contest.java", "source"),
        ("My-Test.java", "source"),
        ("tests", "other"),
        ("a.gen.", "other"),
        (".a.brc", "other"),
        ("pkg/.github/workflows/ci.YAML", "config"),
        (".github/workflows/old/ci.yml", "other"),
        ("docker-compose.override.yaml", "config"),
        ("tests/package.json", "dependency_manifest"),
        ("vendor/a_pb2.py", "generated"),
    ],
)
def test_edges_of_the_categories(path, category):
    assert classify_path(path).category == category


@pytest.mark.parametrize(
    ("body", "numbers"),
    [
        ("Fixes https://github.com/Acme/Tool/issues/3, closes acme/tool#2 and resolves\n#1", (1, 2, 3)),
        ("`fixes #1` but fixes `x` #2, `a` fixes #3 `b`", (3,)),
        ("`open\nfixes #4 `", (4,)),
        ("fixes #007, fixes #0, fixes #12a, prefixes #5, fixes: #6", (7,)),
        ("fixes #" + "9" * 5000, ()),
    ],
    ids=["order", "code", "two lines", "near misses", "huge"],
)
def test_closing_references(body, numbers):
    assert extract_linked_issues(body, "acme/tool").numbers == numbers


def test_a_pull_request_closes_what_github_would_close():
    links = (Link(1), Link(2, closes=False), Link(3, "other/repo"), Link(4, "Acme/Tool"))
    assert issues_closed_by(PullRequest(number=9, title="", repo="acme/tool", body="Fixes: #5", links=links)) == {
        1,
        4,
        5,
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("not run: any of tests", False),
        ("no a b c d tests", True),
        ("no docs; tests pass", True),
        ("tests—failing", False),
        ("Not pretty, tested", True),
        ("I will verify", False),
    ],
)
def test_validation_notes(text, expected):
    assert has_validation_note(text) is expected


@pytest.mark.parametrize("unit", ["no-", " ", "`", "fix ", "test-", "no issue ", ". "])
def test_long_repetitive_text_is_read(unit):
    text = f"tests {unit * 20_000}x"
    assert extract_linked_issues(text, "a/b").numbers == ()
    assert has_validation_note(text)
    assert not has_no_issue_rationale(text)
    assert not is_generic_message(text)
