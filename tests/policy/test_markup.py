import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.policy.markup import read_passages
from outrider.engine.policy.sentences import MAX_SENTENCE_LENGTH

PIECES = [
    "\n",
    "\r\n",
    "\r",
    " ",
    "# ",
    "- ",
    "> ",
    "[ ] ",
    "```",
    "===",
    "[a](b\n)",
    "<a\n>",
    "*",
    "`",
    ". ",
    "AI",
    "\0",
]


def sentences(text):
    return [sentence for passage in read_passages(text) for sentence in passage.sentences]


def test_a_wrapped_sentence_is_whole_and_has_the_line_on_which_it_starts():
    found = sentences("Intro.\n\nBe **kind**. Use tools,\ne.g. _linters_, as\n<b>needed</b>.\nThanks!")
    assert [(line, text) for line, text, _ in found] == [
        (1, "Intro."),
        (3, "Be kind."),
        (3, "Use tools, e.g. linters, as needed."),
        (6, "Thanks!"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "# Guide\n\n## Old\n\n## Tools\n\nText",
        "Guide\n=====\n\nOld\n---\n\nTools\n-----\n\nText",
        "=====\nGuide\n=====\n\nOld\n~~~\n\nTools\n~~~~~\n\nText",
        "= Guide\n\n== Old\n\n== Tools\n\nText",
        "<h1>Guide</h1>\n\n**Old**\n\n**Tools**\n\nText",
    ],
)
def test_headings_nest_in_every_markup(text):
    assert [heading.sentences[0].text for heading in read_passages(text)[-1].headings] == ["Guide", "Tools"]


def test_an_item_knows_what_leads_into_it():
    intro, outer, inner, box = read_passages("We close:\n\n- patches\n  - that are big\n- [x] done")
    assert (outer.lead, inner.lead, box.lead) == (intro, outer, intro)
    assert (outer.checkbox, box.checkbox) == (False, True)


@pytest.mark.parametrize(
    "code",
    [
        "```\nHidden\n```",
        "~~~sh\nHidden\n~~~",
        "````\n```\nHidden\n```\n````",
        ".. code-block:: text\n\n   Hidden",
        "[source]\n----\nHidden\n----",
        "- ```sh\n  Hidden\n  ```",
        "```{code-block} sh\nHidden\n```",
        "````{note}\n```\nHidden\n```\n````",
        "<del>Hidden</del>",
        "~~Hidden~~",
        "![Hidden](badge.svg)",
    ],
)
def test_code_images_and_struck_text_are_not_prose(code):
    texts = [sentence.text for sentence in sentences(f"Before\n\n{code}\n\nAfter")]
    assert (texts[0], texts[-1]) == ("Before", "After")
    assert "Hidden" not in texts


@pytest.mark.parametrize(
    "link",
    [
        "[our rule](https://x.test/r)",
        '[our rule](https://x.test/r "title")',
        "[our rule][r]",
        "[our rule]",
        "`our rule <https://x.test/r>`_",
        "`our rule`_",
        "https://x.test/r[our rule]",
        '<a href="https://x.test/r">our rule</a>',
    ],
)
def test_a_link_stays_with_its_sentence(link):
    definitions = "[r]: https://x.test/r\n.. _our rule: https://x.test/r"
    assert sentences(f"Hello. Read {link} now. Bye.\n\n{definitions}") == [
        (1, "Hello.", ()),
        (1, "Read our rule now.", ("https://x.test/r",)),
        (1, "Bye.", ()),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "```{warning}\nShown.\n```",
        "```admonish note\nShown.\n```",
        ":::{note}\nShown.\n:::",
        "1. ```sh\n   make\n   ```\n2. Shown.",
        "```\nmake\n\nShown.",
        "```sh\nmake\n\nShown.\n\n```sh\nmake test\n```",
        "```markdown\nShown.\n```",
    ],
)
def test_notes_and_the_text_after_an_unclosed_fence_are_prose(text):
    assert "Shown." in [sentence.text for sentence in sentences(text)]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Be kind\nRun the tests", 2),
        ("be kind\nrun the tests", 2),
        ("We like patches written by\nPeople", 1),
        ("We like patches\nthat are small", 1),
        ("This is a long line that an editor has wrapped just before a name such as Visual\nStudio.", 1),
    ],
)
def test_a_line_without_a_full_stop_is_a_sentence_unless_it_goes_on(text, count):
    assert len(sentences(text)) == count


def test_a_sentence_without_end_is_read_in_pieces():
    assert max(len(sentence.text) for sentence in sentences("word " * 5_000)) <= MAX_SENTENCE_LENGTH


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join))
def test_any_text_gives_sentences_in_the_order_of_its_lines(text):
    lines = [sentence.line for sentence in sentences(text)]
    assert lines == sorted(lines)
    assert all(1 <= line <= 1 + text.count("\n") + text.count("\r") for line in lines)
