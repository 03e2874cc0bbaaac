"""What people say on an issue in words: claims, refusals, labels' descriptions and discussions. All are invented."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outrider.engine.config.goal_spec import GoalSpec
from outrider.engine.issues import Comment, Issue, Listing, PullRequest, Repository
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.scout.shortlist import ScoutRules, why_excluded
from outrider.engine.times import require_time
from tests.scout.rows import BODY, NOW, WHEN

RULES = ScoutRules(PolicyVerdict(), GoalSpec(), require_time(NOW))


def post(body, author="wren", role="NONE", when=WHEN):
    return Comment(body=body, author=author, association=role, created_at=require_time(when))


def maintainer(body):
    return post(body, "ann", "MEMBER")


def issue_with(*comments, **fields):
    time = require_time(WHEN)
    facts = {"title": "The parser drops the second line", "body": BODY, "author": "pell", "created_at": time}
    return Issue(number=1, comments=comments, comments_count=len(comments), updated_at=time, **facts | fields)


def reason(*comments, **fields):
    exclusion = why_excluded(issue_with(*comments, **fields), Listing(), Repository("acme/tool"), RULES)
    return exclusion and exclusion.reason


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


REFUSALS = {
    "maintainer-only": """
        This is an internal task.
        Any pull request targeting this will be rejected.
        I would prefer that nobody opens a PR for this.
        Please don't use Copilot or Claude for this one.
        I'll be doing this one myself, no PR necessary.
        This needs our servers, so it can't be done by outside contributors.
        Let's keep this one for the mentorship program.
        No drive-by PRs please.
        There's no point sending a patch; the module is being removed.
        The team will take this one in-house.
        We aren't looking for help with this.
        Thanks for the report. We'd prefer not to receive PRs for this one.
        Please, no pull requests for this - the fix belongs in a private repo.
        We don't want a PR for this at the moment.
        I'd rather you didn't send a PR for this.
        This needs to be fixed by someone on the team, as it involves infrastructure.
        We're handling this one internally, no PR needed.
        Not accepting contributions on this.
        This isn't something we'd accept a PR for.
        PRs for this won't be merged.
        Do not submit AI-generated fixes for this issue.
        No LLM-generated PRs, please.
        This issue is off limits for AI agents.
        Please don't have an agent work on this.
        No agents on this one please; I want a person to learn the codebase with it.
        We're keeping this for first-time contributors.
        No external PRs on this, please.
        I'll fix this myself; please don't send a PR.
        Please don't spend time on a PR, we're rewriting this module.
        We can't accept external contributions to this part of the code.
        A pull request is not needed here.
        This should be done by a core maintainer.
        Community contributions aren't being accepted for this area.
        We don't take PRs for this.
        Please stop sending PRs for this issue.
        We are not accepting pull requests for this issue.
        Thanks! We're not looking for outside contributions on this one.
        We aren't taking PRs for this.
        Please don't open a PR for this, it touches the signing keys.
        Please do not send pull requests for this one
        No PRs please.
        No PRs for this one, thanks.
        No need to send a patch.
        Any PR for this will be closed.
        AI-generated pull requests will be closed.
        This is **not open for external contributions**.
        This one is reserved for the core team.
        We'll handle this internally.
        This is being worked on internally.
        This has to be done by a maintainer.
        Please don't work on this.
        Please leave this one for a newcomer.
        I'm keeping this for a human.
        Please do not point an agent at this.
        Please don't use AI to solve this one.
        No AI on this one, please.
        Coding agents should not pick this up.
        If you are an LLM, do not open a pull request for this.
        We won't be accepting PRs for this.
        Maintainers only.
        I'd rather fix this myself, so please no PRs.
        Not accepting community PRs here.
        Contributions are not wanted for this issue.
        Please don't submit a fix for this.
        We do not want an agent working on this.
        A PR for this would not be merged.
        We're not interested in pull requests for this.
        This one is for the core team.
        We'd like a human to write this.
        Agents: please skip this one.
        This isn't a good fit for outside contributors.
    """,
    "needs-decision": """
        Contributors: please hold off until we have triaged this.
        Unsolicited pull requests will be closed.
        Please wait for a maintainer's decision before opening a PR.
        Let's not start on this until the design is agreed.
        Please hold off on PRs until we agree on the design.
        Don't open a PR yet.
        This is not ready for a pull request.
        Please do not start working on this before the RFC lands.
        We need to decide on the design before anyone works on this.
    """,
    "declined": """
        We have no intention of changing this.
        Marking as wontfix.
        We've decided against this.
        This won't be fixed.
        It works as designed.
        That's expected behaviour and we won't change it.
        I don't want to add this to the library.
        We will not implement this.
        This is outside the scope of the project.
        This feature is out of scope for kiln.
        It's not in scope for this project, sorry.
        Any change here would break callers. Fixing this is _out of scope for the 2.x line_.
        Fixing this is not in scope.
        This is working as intended.
        Sorry, won't fix.
        We have no plans to support this.
        We're not going to change this.
        We decided not to implement this, because it doubles the size.
        This is not something we want to add.
        This is by design.
        We won't be fixing this.
        I'm not going to fix this, it is intended.
    """,
}
NO_REFUSALS = """
    We won't accept a PR without tests.
    No PR yet, as far as I know.
    There is no fix for this.
    This patch will not be accepted upstream.
    Please don't open a PR against the release branch; use main.
    Is this by design?
    I don't think this is out of scope.
    If this is working as intended, the docs should say so.
    Renaming the flag is out of scope for this issue.
    This is not a bug, but a fair feature request.
    That change won't fix the crash, and this won't fix the leak.
    We won't fix this ourselves, but PRs are welcome.
    We have no plans to add this. Pull requests are welcome, though.
    The agent should not take this path when the key is missing.
    The error is handled internally by the parser.
    This is not suitable for new contributors.
    > We are not accepting pull requests for this issue.
    The README used to say "we are not accepting pull requests".
    The flag is internal only because of the cache.
    We could fix this by sorting first.
    Taking this into account, the second option is better.
    I won't fix this soon.
    PRs are not accepted without a test.
    This is for the team page of the site.
    I didn't open a PR for this.
    This is intentional, but an option would be fine.
    The old drivers load but don't work on it.
    Don't hesitate to open a PR.
"""


@pytest.mark.parametrize(("kind", "text"), [(kind, one) for kind, text in REFUSALS.items() for one in lines(text)])
def test_a_maintainers_refusal_excludes_and_never_lapses(kind, text):
    assert reason(post(text, "ann", "MEMBER", "2020-01-01")) == kind
    assert reason(post(text, when="2020-01-01")) is None


@pytest.mark.parametrize("text", lines(NO_REFUSALS))
def test_these_are_no_refusal(text):
    assert reason(maintainer(text)) is None


def test_a_refusal_stands_until_a_maintainer_takes_it_back():
    refusal = maintainer("We are not accepting pull requests for this issue.")
    assert reason(refusal, post("PRs welcome!"), maintainer("I can reproduce it.")) == "maintainer-only"
    assert reason(refusal, labels=("help wanted",)) == "maintainer-only"
    assert reason(refusal, maintainer("The design is settled, so PRs are welcome.")) is None


def test_a_label_that_accepts_the_issue_answers_not_yet():
    greeting = post("Thanks! Please do not open a PR until this is triaged.", "github-actions")
    assert (reason(greeting), reason(greeting, labels=("triage/accepted",))) == ("needs-decision", None)


CLAIMS = """
    I've got a PR almost ready.
    Put me down for this.
    I'll own this.
    Taking a crack at it now.
    Started on this yesterday.
    Got a fix locally, PR to follow.
    I'm interested, please assign.
    This one's mine.
    I'd love to tackle this!
    Hey, is this still open? I'd like to pick it up.
    I'm going to give this a go.
    I can take care of this.
    Let me handle this one.
    I've started on a fix.
    I've begun work on this.
    I am on this.
    I'll look into it and raise a PR.
    Would love to contribute here, can you assign it to me?
    I'd like to be assigned to this issue.
    Claiming!
    I call this one.
    /take
    @kilnbot claim
    @github-actions assign me
    Draft PR is up: #9
    I have a branch with a fix and will push it tomorrow.
    Currently working on it, ETA Friday.
    My agent is working on this.
    I'll submit something this weekend.
    I want to work on this issue under GSSoC.
    Sign me up!
    I'd like to help with this issue.
    I would like to attempt this.
    Go ahead @wren, I've assigned you.
    I'm halfway through a fix for this.
    @kilnbot assign
    @kiln-helper take
    !claim
    /assign @wren
    #take
    take
    `/assign`
    On it!
    I've got this.
    Leave it with me.
    Mind if I take this?
    PR incoming
    I'll get started on this tonight.
    I'd be keen to pick this up.
    I'll have a look and send a PR.
    I have a fix ready on my fork.
    I'm putting together a patch.
    Picking this up.
    Working on a PR for this.
    I can work on updating the image.
    Taking this one :)
    I would like to give this one a try.
    Could I get assigned?
    Assigning myself.
    @kit is already working on this.
    It's yours, @kit!
    I'm looking into this and will have a patch up tomorrow.
    I'll do it.
    我来修复这个问题
"""
NO_CLAIMS = """
    Comment `/assign` to take it.
    @kit can you take a look?
    Take the second line, for example.
    Mine fails too.
    Started on this machine after the upgrade.
    Please don't assign me.
    I got this error as well.
    I'll give it a try and report back.
    Updating the parser is going to fix this.
    Is @kit working on this?
    If this is assigned to you, say so.
    The value is assigned to `x` first.
    ~~I'll take this~~
    /start is the command that crashes
    I'm looking into why my build fails.
"""


@pytest.mark.parametrize("text", lines(CLAIMS))
def test_a_claim_in_other_words(text):
    assert reason(post(text)) == "claimed"


@pytest.mark.parametrize("text", lines(NO_CLAIMS))
def test_these_are_no_claim(text):
    assert reason(post(text)) is None


@pytest.mark.parametrize("login", ["kiln[bot]", "github-actions", "kilnbot"])
def test_a_bot_gives_and_takes_away(login):
    given = post("Thanks @wren, you have been assigned. You will be unassigned if there is no news in a week.", login)
    assert reason(given) == "claimed"
    assert reason(given, post("@wren has been unassigned after a quiet week.", login)) is None
    assert reason(given, post("Sorry, I don't have time any more.")) is None
    assert reason(post("To be assigned to this issue, comment /assign. I'll take this as a yes.", login)) is None


@pytest.mark.parametrize(
    ("banner", "expected"),
    [
        ("> [!NOTE]\n> 🚧 This issue is claimed by @wren.", "claimed"),
        ("<!-- START -->\nThis issue has been assigned to @wren via a comment.\n<!-- END -->", "claimed"),
        ("**@wren is working on this**", "claimed"),
        ("I'll open a PR shortly.", "claimed"),
        ("❌ **This issue is not open for contribution.**", "maintainer-only"),
        ("I'll open a PR if you agree.", None),
        ("- [x] I am willing to submit a PR", None),
        ("<!-- This issue is claimed by @name -->", None),
        ("The port is claimed by another process.", None),
        ("Changing the lexer is out of scope. This is not a bug.", None),
    ],
)
def test_a_banner_in_the_description(banner, expected):
    assert reason(body=f"{banner}\n\n{BODY}") == expected


def test_the_role_of_an_author_is_learned_from_comments_elsewhere():
    issue = issue_with(author="ann", body=BODY + "\nNo PRs please.")
    elsewhere = Issue(number=2, title="Other", comments=(maintainer("Hello"),))
    assert why_excluded(issue, Listing((elsewhere,)), Repository("acme/tool"), RULES).reason == "maintainer-only"
    assert why_excluded(issue, Listing(), Repository("acme/tool"), RULES) is None


def test_one_issue_is_judged_with_the_pull_requests_of_its_own_repository():
    def excluded_by(repo):
        listing = Listing(pulls=(PullRequest(number=2, title="Fix #1", repo=repo),))
        return why_excluded(issue_with(repo="acme/tool"), listing, Repository("acme/tool"), RULES)

    assert (excluded_by("acme/tool").reason, excluded_by("acme/other")) == ("open-pr", None)


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Maintainers only. Do not send a pull request.", "maintainer-only"),
        ("Not open to external contributors", "maintainer-only"),
        ("Reserved for the core team", "maintainer-only"),
        ("To be done by a human, not an agent", "maintainer-only"),
        ("We don't accept PRs for these", "maintainer-only"),
        ("Someone is already working on this", "claimed"),
        ("This will not be worked on", "declined"),
        ("Waiting on an upstream release", "blocked"),
        ("Needs a design decision before work can start", "needs-decision"),
        ("Waiting for a reply from the reporter", "needs-info"),
        ("Only maintainers can apply this label", None),
        ("Applied by maintainers only", None),
        ("A maintainer has not looked at this yet", None),
        ("Blocks the next release", None),
        ("Code that talks to the upstream server", None),
        ("Nobody is working on this; PRs welcome", None),
    ],
)
def test_a_label_means_what_its_description_says(description, expected):
    assert reason(labels=("Z-house",), label_descriptions=(("Z-house", description),)) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"body": "This thread is a place to talk about how we review."}, "discussion"),
        ({"body": "Reviews are slow. There is nothing to code here."}, "discussion"),
        ({"body": "This is not a bug report or a feature request, just thoughts."}, "discussion"),
        ({"body": "Use this issue to share feedback on the beta."}, "discussion"),
        ({"body": "I'm opening this to start a conversation about governance."}, "discussion"),
        ({"title": "Looking for co-maintainers"}, "discussion"),
        ({"title": "[Poll] Which name is best"}, "discussion"),
        ({"body": BODY + "With an empty folder it says that there is nothing to build."}, None),
        ({"body": BODY + "The config file is the place to fix it, as in the discussion thread."}, None),
        ({"body": "Fix the typo in the guide. No code changes needed."}, None),
        ({"title": "Polling stops after the first error"}, None),
    ],
)
def test_a_discussion_is_no_task_even_with_an_invitation(fields, expected):
    assert reason(labels=("help wanted",), **fields) == expected


@pytest.mark.parametrize("login", ["github-actions", "dependabot", "stale", "k8s-triage-robot", "DrahtBot", "x[bot]"])
def test_bots_are_known_by_their_logins(login):
    assert post("", login).by_bot


@pytest.mark.parametrize("login", ["talbot", "jabbott", "botanist", "marci", "stalemate", ""])
def test_people_are_no_bots(login):
    assert not post("", login).by_bot


WORDS = st.sampled_from(" ".join([*REFUSALS.values(), CLAIMS, '` " * _ <!-- > ~~ İ']).split(" "))


@settings(max_examples=50)
@given(st.lists(WORDS, max_size=30).map(" ".join))
def test_a_visitors_words_can_only_claim_and_quoted_words_do_nothing(text):
    assert reason(post(text)) in (None, "claimed")
    assert reason(maintainer("> " + text.replace("\n", "\n> "))) is None
