import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from outrider.engine.records import to_json
from outrider.engine.text import escape_markdown, fence, markdown_table, strip_colours
from outrider.engine.times import format_time, parse_time
from outrider.report.terminal import show, table

MARKDOWN = st.text("a `~*_[]()<>|#\\\n\r!")


@given(MARKDOWN)
def test_a_cell_cannot_leave_its_table(text):
    tokens = MarkdownIt().enable("table").parse(markdown_table(["a", "b"], [[text, "last"]]))
    assert [token.content for token in tokens if token.type == "inline"][3:] == ["last"]


def test_colours_and_cursor_codes_are_stripped():
    assert strip_colours("\x1b[?25l\x1b[1;31m2 failed\x1b[0m\x1b[K") == "2 failed"


@given(MARKDOWN)
def test_fenced_text_cannot_leave_its_fence(text):
    tokens = MarkdownIt().parse(f"{fence(text)}\n\nafter")
    assert [token.type for token in tokens] == ["fence", "paragraph_open", "inline", "paragraph_close"]


@given(MARKDOWN)
def test_escaped_text_adds_no_markup(text):
    _, inline, _ = MarkdownIt().parse(f"a {escape_markdown(text)} z")
    assert {child.type for child in inline.children} == {"text"}


def test_the_terminal_shows_markup_and_escape_codes_as_text(capsys):
    rows = table("title")
    rows.add_row("[bold]x[/bold] :smile: \x1b]0;title\x07 \u202e")
    show("[/red] \x1b[2J\udcff", rows)
    output = capsys.readouterr().out
    assert "[bold]x[/bold] :smile:" in output
    assert "[/red]" in output
    assert not set(output) & set("\x1b\x07\u202e")


@pytest.mark.parametrize("text", ["2026-07-04", "2026-07-04T02:00+02:00", " 2026-07-04 00:00:00z "])
def test_spellings_of_one_time(text):
    assert format_time(parse_time(text)) == "2026-07-04T00:00:00.000Z"


@pytest.mark.parametrize("value", ["04/07/2026", "", None, 5, "0001-01-01T00:00+05:00"])
def test_what_is_not_a_time(value):
    assert parse_time(value) is None


def test_json_is_valid_whatever_a_result_holds():
    text = to_json([float("nan"), datetime(2026, 1, 2, tzinfo=UTC), "é\udcff"], indent=2)
    assert json.loads(text.encode()) == ["NaN", "2026-01-02T00:00:00.000Z", "é\udcff"]
    assert to_json({"at": datetime(2026, 1, 2, tzinfo=UTC), "title": "2026-01-02T00:00:00Z"}) == (
        '{"at":"2026-01-02T00:00:00.000Z","title":"2026-01-02T00:00:00Z"}'
    )
