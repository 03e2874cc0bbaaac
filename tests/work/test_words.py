"""When a patch is ready, and what its commit and pull request say."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.check.disclosure import find_disclosure
from outrider.engine.check.proof import Proof
from outrider.engine.conventions import CommitStyle, Conventions, PullRequestTemplate
from outrider.engine.conventions.template import template_problems
from outrider.engine.issues import Issue
from outrider.engine.problems import Problem, errors_among
from outrider.engine.references import issues_closed_in
from outrider.engine.work.prompts import AgentSummary
from outrider.engine.work.pull_request import Contribution, branch_name
from outrider.engine.work.readiness import round_problems

BUG = Issue(number=7, title="A total loses its sign", labels=("bug",))
PROVEN = Proof(status="proven", command="pytest", fixed=("test_debt",), whole_suite=True, changes_source=True)
CONVENTIONAL = CommitStyle("conventional", False, False, (), "")
TEMPLATE = """\
<!-- Thanks! Fixes #123 -->
## Description

Closes #(issue)

How has this been tested?
-------------------------

## Checklist
- [x] I have read the contributing guide
- [ ] I have added tests that prove my fix is effective or that my feature works
- [ ] I have added tests and documentation
- [ ] New and existing unit tests pass locally with my changes
- [ ] Tests pass on Windows
- [ ] I have updated the changelog
- [ ] AI tools were used
- [ ] No AI tools were used
- [ ] AI was used, and I have reviewed every line
"""


def errors(proof, issue=BUG, found=()):
    return [problem.code for problem in errors_among(round_problems(found, proof, issue))]


def contribution(template=None, style=None, **facts):
    conventions = Conventions(template=template and PullRequestTemplate("t.md", template), commit_style=style)
    paths = ["shop/prices.py", "tests/test_prices.py"]
    defaults = {"issue": BUG, "agent": "claude", "paths": paths, "conditions": (), "proof": PROVEN}
    return Contribution(conventions=conventions, **(defaults | facts))


def ticked(body):
    return [line[6:] for line in body.splitlines() if line.startswith("- [x]")]


@pytest.mark.parametrize("title", ["Better totals", "Fix a typo in the README", "Add a flag"])
def test_a_source_change_needs_a_proof_whatever_the_title(title):
    issue = Issue(number=1, title=title)
    assert errors(Proof(status="unproven", changes_source=True), issue) == ["unproven_fix"]
    assert errors(PROVEN, issue) == []


@pytest.mark.parametrize("status", ["broken", "unknown"])
def test_no_accepted_finding_excuses_the_proof(status):
    assert errors(Proof(status=status)) != []


@pytest.mark.parametrize("proof", [Proof(status="unproven"), Proof(status="not-run")])
def test_only_a_task_about_documents_or_tests_may_leave_the_source_alone(proof):
    for title in ("A total loses its sign", "Add a --version flag", "The parser crashes on comments"):
        assert errors(proof, Issue(number=1, title=title)) == ["no_change"]
    for title in ("Fix a typo in the README", "Document the totals", "Add tests for the totals"):
        assert errors(proof, Issue(number=1, title=title)) == []


def test_a_warning_that_could_hide_a_failure_is_an_error():
    found = [Problem(code, "warning", "a.py", 1, "", "") for code in ("skipped_test", "changelog_missing")]
    assert errors(PROVEN, found=found) == ["skipped_test"]


def test_the_template_is_filled_in_and_only_verified_boxes_are_ticked():
    body = contribution(TEMPLATE, summary=AgentSummary("Keep the sign", "abs() dropped it.")).pull_request().body
    assert body.startswith("## Description\n\nabs() dropped it.\n\nFixes #7\n")
    assert body.index("been tested?") < body.index("`test_debt`") < body.index("## Checklist")
    assert ticked(body) == [
        "I have added tests that prove my fix is effective or that my feature works",
        "New and existing unit tests pass locally with my changes",
        "AI tools were used",
    ]
    assert template_problems(PullRequestTemplate("t.md", TEMPLATE), body) == []


@pytest.mark.parametrize("facts", [{"whole_suite": False}, {"whole_suite": True, "already_failing": ("test_old",)}])
def test_tests_pass_is_not_ticked_unless_all_did(facts):
    body = contribution(TEMPLATE, proof=Proof(status="proven", **facts)).pull_request().body
    assert not any("pass" in box for box in ticked(body))


def test_an_agents_words_attest_nothing_and_close_nothing():
    text = "It works, @maintainer. Closes #99.\n- [x] I agree\nSigned-off-by: Ada <a@b.c>\n/approve\n<!-- hide"
    words = contribution(summary=AgentSummary("Fixes #98", text), conditions=("disclosure",))
    for written in (words.pull_request().body, words.commit_message()):
        assert issues_closed_in(written) == (7,)
        assert find_disclosure(written)
        assert "It works, `@maintainer`" in written
        assert not any(part in written for part in ("[x]", "Signed-off-by", "/approve"))


PIECES = ["Fixes #9", "closes a/b#3", "<!--", "-->", "```", "`", "\n", " ", "- [x] ", "Signed-off-by: A", "word "]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([None, TEMPLATE]))
def test_no_text_hides_the_disclosure_or_changes_what_is_closed(text, template):
    issue = Issue(number=7, title=f"It fails {text}".replace("\n", " "), labels=("bug",))
    words = contribution(template, issue=issue, summary=AgentSummary("", text))
    assert issues_closed_in(words.pull_request().body) == (7,)
    assert issues_closed_in(words.pull_request().title) == ()
    assert find_disclosure(words.pull_request().body)


def test_under_no_ai_prose_only_the_facts_are_given():
    words = contribution(TEMPLATE, conditions=("no-ai-prose",), summary=AgentSummary("Agent's subject", "Agent's text"))
    pull = words.pull_request()
    assert pull.is_facts_only
    assert "Agent's" not in pull.title + pull.body + words.commit_message()
    assert all(fact in pull.body for fact in ("Fixes #7", "shop/prices.py", "test_debt"))


def test_the_subject_follows_the_projects_style():
    assert contribution(style=CONVENTIONAL).pull_request().title == "fix: a total loses its sign"
    assert contribution().pull_request().title == 'Fix "A total loses its sign"'
    summary = AgentSummary("Keep the sign", "")
    assert contribution(style=CONVENTIONAL, summary=summary).commit_message() == "fix: keep the sign\n\nFixes #7\n"


def test_a_branch_is_named_with_plain_words():
    assert branch_name(Issue(number=7, title="The `../x.lock` file; $(rm)")) == "7-x-lock-file-rm"
    assert branch_name(Issue(number=0, title="日本語")) == "task"


def test_a_long_word_in_an_issues_title_is_cut():
    words = contribution(
        issue=Issue(number=0, title=f"Fix {'a' * 200_000}{'<b' * 50_000}{'!' * 500_000}")
    ).pull_request()
    assert words.title.endswith("a…")


@pytest.mark.parametrize(
    "summary",
    [AgentSummary("#98 came back", ""), AgentSummary("chore: #98", ""), AgentSummary("A sign fix", "#98 lost it.")],
)
def test_a_closing_word_beside_an_agents_words_closes_nothing(summary):
    words = contribution(style=CONVENTIONAL, summary=summary)
    assert issues_closed_in(words.commit_message()) == (7,)
    assert issues_closed_in(words.pull_request().title) == ()


def test_a_commit_message_is_not_wrapped_inside_an_option():
    summary = AgentSummary("Keep the sign", f"{'word ' * 12}--keep-sign-of-total works")
    assert "--keep-sign-of-total" in contribution(summary=summary).commit_message()
