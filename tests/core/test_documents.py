import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.documents import load_json, load_toml, load_yaml
from outrider.errors import InputError


def test_yaml_is_version_1_2():
    assert load_yaml("a: off\nb: 2026-01-01\nc: 010\nd: true") == {"a": "off", "b": "2026-01-01", "c": 10, "d": True}


@pytest.mark.parametrize("text", ["a:\tfalse", "a: false\t# why", "a: false\t\r\n", "\t\na: false\n\t# why\n"])
def test_a_tab_may_separate(text):
    assert load_yaml(text) == {"a": False}


def bomb(entry):
    return "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {entry(f'*a{n}')}\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 1\na: 2", "line 2.*duplicate key"),
        ("a: " + "[" * 5000, "more than 100 levels"),
        ("a:\n\tb: 1", "line 2: it is indented with a tab"),
        ("a:\xa01\nb: 2", "no-break spaces"),
        ("&a [*a]", "contains itself"),
        (bomb(lambda alias: f"[{alias}, {alias}]"), "aliases expand"),
        (bomb(lambda alias: f"{{<<: [{alias}, {alias}]}}"), "aliases expand"),
        ("!!python/object/apply:os.getcwd []", "constructor"),
        ("- a\n" * 200_000, "limit for YAML"),
    ],
    ids=["repeat", "depth", "tab", "nbsp", "cycle", "aliases", "merges", "tag", "size"],
)
def test_yaml_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        load_yaml(text)


@pytest.mark.parametrize("text", ['{"a": NaN}', '{"a": 1,}', "[" * 100_000], ids=["nan", "comma", "depth"])
def test_json_is_strict(text):
    with pytest.raises(InputError):
        load_json(text)


@given(st.text("ab1 \n:-[]{}&*!|>'\"%?,#<"))
def test_yaml_raises_only_input_errors(text):
    with contextlib.suppress(InputError):
        load_yaml(text)


@given(st.recursive(st.integers() | st.booleans() | st.text("ab :#"), st.lists))
def test_both_read_plain_json(value):
    assert load_yaml(json.dumps(value)) == load_json(json.dumps(value)) == value


@pytest.mark.parametrize("value", ["9" * 5000, "[" * 100_000, ""], ids=["number", "depth", "syntax"])
def test_toml_raises_only_input_errors(value):
    with pytest.raises(InputError, match="TOML"):
        load_toml(f"a = {value}")
