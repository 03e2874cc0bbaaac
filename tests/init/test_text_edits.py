import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.init.json_text import append_item, parse_jsonc, remove_item
from outrider.engine.init.toml_text import add_table, parse_toml, remove_table
from outrider.errors import InputError

TRICKY = st.sampled_from(["", "a", "//x", "/* y */", ",]", '"', "\\", "é", "}"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TRICKY,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TRICKY, inner, max_size=3),
    max_leaves=6,
)
GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", "\n\n", ' // a, "b" }\n', "/* , */", "\n  /* ]\n */\n  "])


@st.composite
def saved_objects(draw):
    """An object that is not empty, and a text of it with any spacing, comments and trailing comma."""
    members = draw(st.dictionaries(TRICKY, VALUES, min_size=1, max_size=3))
    items = [
        f"{draw(GAPS)}{json.dumps(key)}:{draw(GAPS)}{json.dumps(value)}{draw(GAPS)}" for key, value in members.items()
    ]
    start, comma = draw(st.sampled_from(["", "\ufeff"])), draw(st.sampled_from(["", ","]))
    return members, f"{start}{draw(GAPS)}{{{','.join(items)}{comma}{draw(GAPS)}}}{draw(GAPS)}"


@given(saved_objects(), VALUES)
def test_removing_an_appended_item_gives_back_every_byte(saved, value):
    members, text = saved
    added = append_item(text, (), value, "new")
    assert parse_jsonc(added) == members | {"new": value}
    assert remove_item(added, ("new",)) == text


@given(saved_objects(), st.data())
def test_removing_any_item_leaves_the_others(saved, data):
    members, text = saved
    key = data.draw(st.sampled_from(list(members)))
    del members[key]
    assert parse_jsonc(remove_item(text, (key,))) == members


@pytest.mark.parametrize(
    "text", ['{\n  "a": 1 // mine\u00a0\n}', "{ // mine\u3000\n}", "{ /* mine */ }", "{ // mine\r}"]
)
def test_a_last_comment_stays_whole(text):
    added = append_item(text, (), 2, "b")
    assert parse_jsonc(added) == parse_jsonc(text) | {"b": 2}
    assert remove_item(added, ("b",)) == text


def test_an_item_follows_the_style_and_leaves_a_comment_beside_its_line():
    added = append_item('{\r\n\t"a": 1 // one\r\n}', (), [2], "b")
    assert added == '{\r\n\t"a": 1, // one\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}'


@pytest.mark.parametrize("text", ["{,}", '{"a": [1,,]}', '{"a": 1} /* open', "{'a': 1}"])
def test_what_no_client_reads_is_refused(text):
    with pytest.raises(InputError, match="line 1"):
        parse_jsonc(text)


@pytest.mark.parametrize("opening", ['\\"', "/* "])
def test_a_long_string_or_comment_that_is_left_open_is_refused(opening):
    with pytest.raises(InputError, match="line 1"):
        parse_jsonc(opening * 300_000 + "\n,}")


SERVER = {"command": "C:\\a b/outrider", "args": ["mcp"]}
TOML_LINES = ["# note", "", 'model = "m"  # why', '[mcp_servers.other]\ncommand = "x"', "[tui]\nsizes = [\n  [1],\n]"]


@given(
    st.lists(st.sampled_from(TOML_LINES), unique=True), st.sampled_from(["\n", "\r\n"]), st.booleans(), st.booleans()
)
def test_removing_an_added_table_gives_back_every_byte(lines, newline, has_bom, ends_line):
    text = "\ufeff" * has_bom + ("\n".join(lines) + "\n" * ends_line).replace("\n", newline)
    added = add_table(text, "mcp_servers", "outrider", SERVER)
    assert parse_toml(added)["mcp_servers"]["outrider"] == SERVER
    assert added.startswith(text)
    assert remove_table(added, "mcp_servers", "outrider") == text


def test_a_table_goes_with_those_below_it_and_leaves_the_next_ones_comment():
    later = '\n# My servers\n[mcp_servers.other]\ncommand = "x"\n'
    approved = '\n[mcp_servers.outrider.tools.check]\napproval_mode = "approve"\n'
    text = add_table("a = 1\n", "mcp_servers", "outrider", SERVER) + later + approved
    assert remove_table(text, "mcp_servers", "outrider") == "a = 1\n" + later


@pytest.mark.parametrize("text", ['mcp_servers = {x = {command = "x"}}  # mine\n', 'mcp_servers.x.command = "x"\n'])
def test_servers_that_are_written_inline_get_one_more(text):
    added = add_table(text, "mcp_servers", "outrider", SERVER)
    assert parse_toml(added)["mcp_servers"] == {"x": {"command": "x"}, "outrider": SERVER}
    assert remove_table(added, "mcp_servers", "outrider") == text
