"""What a guide says about pull requests at all, and which issues that lets through."""

import pytest

from outrider.engine.issues import Comment, Issue
from outrider.engine.policy import classify_texts
from outrider.engine.scout.barriers import find_barrier

CLOSED = """\
I have no time to review code, so this project does not take pull requests. Please file an issue.
We are not accepting pull requests at this time.
We don't accept external contributions.
Pull requests are not accepted.
Pull requests will be closed without review.
Please do not send pull requests; open an issue.
This repository is a read-only mirror, and PRs are ignored.
The project is open source, but closed to contributions.
## No pull requests, please
Kiln is open-source, not open-contribution.
We are currently unable to accept code contributions from outside the team.
I no longer merge patches from other people.
External pull requests aren't being accepted right now.
This project takes no pull requests.
I close all pull requests unread.
We're not looking for contributions at the moment, but bug reports help.
Don't bother opening PRs.
We cannot accept issues or pull requests for this repository.
Contributions are not accepted, sorry.
For now I am not taking pull requests or outside code contributions.
We have stopped taking pull requests."""
OPEN = """\
We do not accept pull requests without tests.
We do not accept pull requests that only fix whitespace.
We are not taking PRs for new backends.
Do not open pull requests against the release branch.
Pull requests will be closed if they go stale.
If you found a vulnerability, do not open a pull request.
Sometimes, patches will be declined because they are out of scope.
We do not accept AI-generated pull requests.
## Translations\\n\\nWe do not accept pull requests. Use Weblate.
Do we accept pull requests? Yes.
No contribution is too small.
Pull requests are welcome.
Large changes need an approved issue before you open a pull request.
We recommend that you get the issue assigned before you start work.
Do not work on issues labelled `blocked`.
Do not open a pull request for an issue that is assigned to someone else.
Issues labelled `help wanted` are a good place to start.
You don't need to be assigned to work on an issue.
The release label must only be assigned to pull requests from the bot.
Pull requests must reference an issue.
The `ee` directory is proprietary and does not accept contributions.
To fix an already confirmed issue, say that you wish to send a PR before starting.
Pull requests for issues labelled `ui` must include a screenshot.
Please avoid:\\n\\n- Sending patches for issues tagged `needs-spec`
Do not work on issues labelled `core`, which are for maintainers only.
For new features:\\n\\n- Wait until the issue is approved before you open a pull request."""
LABELLED = """\
AI agents may only open pull requests for issues labelled `status:accepted`. => status:accepted
We only accept PRs for issues marked "ready" or "help wanted". => ready,help wanted
Pull requests for issues without the `approved` label will be closed. => approved
Do not start work on an issue until it has the `ready-for-dev` label. => ready-for-dev
Every pull request must fix an issue with the label `accepted`. => accepted
Contributions are limited to issues tagged **help wanted**. => help wanted
PRs for issues that are not labeled `confirmed` are rejected. => confirmed
Please do not:\\n\\n- Send a patch for an issue without the `help wanted` label => help wanted
Only work on issues that carry the `go` label. => go
We take pull requests only for `help wanted` issues. => help wanted
Pull requests must reference an accepted issue. =>
Wait for a maintainer to approve the issue before you open a pull request. =>
We close PRs whose issue has not been approved. =>
Please avoid:\\n\\n- Sending patches that were not agreed in an issue =>
No pull requests without an approved issue. =>"""
ASSIGNED = """\
We only accept pull requests for issues that are assigned to you.
You must be assigned to the issue before you open a pull request.
Pull requests for unassigned issues will be closed.
Do not start work until a maintainer assigns the issue to you.
Get assigned first, before you submit a PR."""


def guide(text):
    return classify_texts({"CONTRIBUTING.md": text.replace("\\n", "\n")})


def rules(text):
    return [(rule.kind, ",".join(rule.labels)) for rule in guide(text).pull_requests]


def issue(**facts):
    return Issue(number=1, title="It fails", **facts)


def test_a_guide_that_takes_no_pull_requests():
    assert [text for text in CLOSED.split("\n") if rules(text) != [("no-pull-requests", "")]] == []


def test_a_refusal_of_some_pull_requests_or_a_piece_of_advice_is_no_rule():
    assert [text for text in OPEN.split("\n") if rules(text)] == []


def test_a_guide_that_takes_them_for_accepted_issues():
    wanted = dict(line.split(" =>") for line in LABELLED.split("\n"))
    assert [text for text in wanted if rules(text) != [("accepted-issue", wanted[text].strip())]] == []


def test_a_guide_that_takes_them_for_assigned_issues():
    assert [text for text in ASSIGNED.split("\n") if rules(text) != [("assigned-issue", "")]] == []


def test_an_order_to_agents_leaves_pull_requests_to_their_user():
    assert classify_texts({"AGENTS.md": "Never open pull requests."}).pull_requests == ()


def test_a_closed_project_is_quoted_and_is_no_ban_on_ai():
    verdict = guide("Hello.\n\nPull requests are not accepted.")
    barrier = find_barrier(verdict, issue(labels=("accepted",)))
    assert (verdict.stance, barrier.code, barrier.is_certain) == ("silent", "no-pull-requests", True)
    assert barrier.detail.endswith('CONTRIBUTING.md:3: "Pull requests are not accepted."')


@pytest.mark.parametrize(
    ("label", "passes"),
    [("Accepted", True), ("status: accepted", True), ("S-accepted", True), ("not accepted", False), ("bug", False)],
)
def test_a_named_label_lets_an_issue_through(label, passes):
    verdict = guide("Pull requests need an approved issue. We only take PRs for issues labelled `accepted`.")
    assert (find_barrier(verdict, issue(labels=(label,))) is None) == passes
    assert not find_barrier(verdict, None).is_certain


@pytest.mark.parametrize(
    ("facts", "passes"),
    [
        ({"labels": ("help wanted",)}, True),
        ({"labels": ("S-accepted",)}, True),
        ({"labels": ("ready for humans", "ready for review")}, False),
        ({"comments": (Comment(association="MEMBER", body="Sure, go ahead."),)}, True),
        ({"comments": (Comment(association="MEMBER", body="> PRs welcome?\n\nLet me think."),)}, False),
        ({"comments": [Comment(association="OWNER", body=text) for text in ("PRs welcome", "No PRs, please.")]}, False),
        ({"labels": ("needs-triage", "not confirmed")}, False),
        ({"comments": (Comment(association="MEMBER", body="PRs welcome!"),)}, True),
        ({"comments": (Comment(association="NONE", body="PRs welcome!"),)}, False),
        ({"comments": (Comment(association="MEMBER", body="Please don't go ahead yet."),)}, False),
    ],
)
def test_without_a_named_label_the_usual_signs_of_acceptance_count(facts, passes):
    assert (find_barrier(guide("Pull requests must reference an accepted issue."), issue(**facts)) is None) == passes


def test_an_assigned_issue_lets_through_only_its_assignee():
    verdict, assigned = guide(ASSIGNED.split("\n")[0]), issue(assignees=("Wren",))
    assert find_barrier(verdict, assigned, "wren") is None
    assert find_barrier(verdict, assigned, "pell").is_certain
    assert not find_barrier(verdict, assigned).is_certain
