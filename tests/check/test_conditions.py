import pytest

from outrider.engine.check.conditions import check_conditions


def status(condition, description=None, messages=(), labels=()):
    [checked] = check_conditions([condition], description, messages, labels)
    return checked.status


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Written with Claude Code and reviewed by me.", "met"),
        ("Fixes #1. I used an LLM for the tests.", "met"),
        ("- [x] This change is AI-assisted", "met"),
        ("AI disclosure: Copilot suggested the regex", "met"),
        ("🤖 Generated with [Claude Code](https://claude.example)", "met"),
        ("- [ ] This change is AI-assisted", "broken"),
        ("<!-- Say if this was written with AI -->\nFixes #1", "broken"),
        ("## AI disclosure\n\n## Testing", "broken"),
        ("No AI was used.", "broken"),
        ("Fix the AI chat panel, written by the cursor team", "broken"),
        ("", "broken"),
        (None, "unknown"),
    ],
)
def test_disclosure(description, expected):
    assert status("disclosure", description) == expected


def test_a_trailer_discloses():
    assert status("disclosure", "Fixes #1", ["Fix it\n\nAssisted-by: some-model"]) == "met"


@pytest.mark.parametrize(
    ("author", "expected"),
    [
        ("Claude <noreply@anthropic.com>", "broken"),
        ("Copilot <1+Copilot@users.noreply.github.com>", "broken"),
        ("Claude Martin <claude@example.com>", "met"),
        ("dependabot[bot] <bot@example.com>", "met"),
    ],
)
def test_coauthors(author, expected):
    assert status("no-ai-coauthor", messages=[f"Fix it\n\nCo-Authored-By: {author}"]) == expected


def test_what_cannot_be_seen_is_unknown():
    assert status("human-review", "I read it all") == status("no-good-first-issues") == "unknown"
    assert status("no-good-first-issues", labels=["Good First Issue"]) == "broken"
