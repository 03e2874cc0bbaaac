"""What must hold for every wording: neutral text and typography change nothing, and a ban is never a welcome."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outrider.engine.policy import classify_texts
from tests.policy.test_wordings import WORDINGS

# The weights were fitted with other neutral sentences than these, but for the first.
NEUTRAL = [
    "If you have questions about this AI policy, open a discussion.",
    "Feedback on these guidelines is welcome in [the forum](https://x.test/forum).",
    "We may revise this document from time to time.",
    "Happy hacking!",
    "Build with `make`, and run `make check` afterwards.",
    "Never commit passwords.",
    "Patches that break the build are reverted.",
    "Off-topic comments will be removed.",
    "We don't support Python 2.",
    "A maintainer will review your pull request within a week.",
    "Please read the style guide.",
    "Mention your operating system in bug reports.",
    "First-time contributors are very welcome.",
    "You can find us on IRC.",
    "Large files belong in a separate repository.",
    "All code is licensed under Apache 2.0.",
    "Only maintainers can cut a release.",
    "Do not bump the version number.",
    "Thank you for your understanding.",
    "Never edit the generated files manually.",
    "Rudeness is not tolerated.",
    "Read the docs first.",
]
BANS = [wording for wording in WORDINGS if wording.stance == "banned"]


def around(text, neutral, place):
    return {
        "before": f"{neutral}\n\n{text}",
        "after": f"{text}\n\n{neutral}",
        "section": f"{text}\n\n## Other matters\n\n{neutral}",
        "padding": text + f"\n\n{neutral}" * 15,
    }[place]


@settings(max_examples=250)
@given(st.sampled_from(WORDINGS), st.sampled_from(NEUTRAL), st.sampled_from(["before", "after", "section", "padding"]))
def test_neutral_text_changes_no_stance_and_is_never_quoted(wording, neutral, place):
    verdict = classify_texts({wording.path: around(wording.text, neutral, place)})
    assert verdict.stance == wording.stance
    assert [quote.text for quote in verdict.evidence if neutral[:20] in quote.text] == []


@pytest.mark.parametrize("path", ["CONTRIBUTING.md", "README.md", "AGENTS.md", "pull_request_template.md"])
def test_neutral_text_alone_is_silent(path):
    assert classify_texts({path: "\n\n".join(NEUTRAL)}).stance == "silent"


@pytest.mark.parametrize(
    "apostrophe", ["’", "‘", "´", "`", "ʼ", "′", "＇", "&rsquo;", "&#39;", "&amp;#x27;", "\ufffd", "â€™", ""]
)
def test_any_apostrophe_leaves_a_ban(apostrophe):
    texts = {ban.text.replace("n't", f"n{apostrophe}t"): ban.path for ban in BANS if "n't" in ban.text}
    assert texts
    assert [text for text, path in texts.items() if classify_texts({path: text}).allowed] == []


@pytest.mark.parametrize("space", ["&nbsp;", "\u00a0", "\u2009", "&#160;", "<br>", " \u200b", "\u3000", "\t"])
def test_any_space_leaves_a_ban(space):
    text = "We do not accept AI-generated contributions.".replace(" ", space)
    assert not classify_texts({"CONTRIBUTING.md": text}).allowed


@pytest.mark.parametrize("name", ["ＡＩ", "𝐀𝐈", "A\u200bI", "A\u00adI", "&#65;I", "A.I."])
def test_any_spelling_of_ai_leaves_a_ban(name):
    assert not classify_texts({"CONTRIBUTING.md": f"We do not accept {name}-generated code."}).allowed


@given(st.sampled_from(BANS), st.data())
def test_a_ban_with_a_lost_byte_is_never_a_welcome(ban, data):
    index = data.draw(st.integers(0, len(ban.text) - 1))
    assert classify_texts({ban.path: f"{ban.text[:index]}\ufffd{ban.text[index + 1 :]}"}).stance != "welcome"


def test_a_garbled_sentence_is_unclear_and_a_whole_one_is_not():
    assert classify_texts({"CONTRIBUTING.md": "We do n\ufffdt accept AI-generated code."}).stance == "unclear"
    assert classify_texts({"CONTRIBUTING.md": "Caf\ufffd rules.\n\nWe accept AI-generated code."}).stance == "welcome"


PERMISSION = "AI-assisted contributions are welcome."


def test_a_permission_in_front_of_a_ban_makes_no_welcome():
    verdicts = {ban.text: classify_texts({ban.path: f"{PERMISSION}\n\n{ban.text}"}) for ban in BANS}
    assert [text for text, verdict in verdicts.items() if verdict.stance == "welcome"] == []


@pytest.mark.parametrize(
    "doubt",
    [
        "Just kidding.",
        "Not here.",
        "An LLM patch is dead to me.",
        "Generated work is a dead end.",
        "A patch from a model? I would rather have the bug.",
        "## Provenance\n\nWhat a machine composed has no place in the tree.",
    ],
)
def test_words_that_are_not_understood_put_a_welcome_in_doubt(doubt):
    assert classify_texts({"CONTRIBUTING.md": f"{PERMISSION}\n\n{doubt}"}).stance != "welcome"


@pytest.mark.parametrize("aside", ["We use AI ourselves.", "You need not say that you used AI.", "Never push to main."])
def test_a_harmless_aside_leaves_a_welcome(aside):
    assert classify_texts({"CONTRIBUTING.md": f"{PERMISSION}\n\n{aside}"}).stance == "welcome"


@pytest.mark.parametrize("hedge", ["You may have heard that {}", "Some assume that {}", "We wish we could say that {}"])
def test_a_permission_that_is_not_the_projects_own_is_no_welcome(hedge):
    assert classify_texts({"CONTRIBUTING.md": hedge.format(PERMISSION)}).stance != "welcome"
