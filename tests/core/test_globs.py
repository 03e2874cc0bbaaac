import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outrider.engine.globs import GOAL_SPEC, GUARDRAIL, MANIFEST

MEANINGS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@settings(max_examples=1000)
@given(st.text("ab/*?", min_size=1, max_size=7), st.text("ab/", min_size=1, max_size=7))
def test_agrees_with_a_backtracking_matcher(pattern, path):
    expression = re.sub(r"\*\*/|\*\*|\*|\?", lambda found: MEANINGS[found[0]], pattern + "**" * pattern.endswith("/"))
    assert GOAL_SPEC.matches(pattern, path) == bool(re.fullmatch(expression, path))


@pytest.mark.parametrize(("dialect", "expected"), [(GOAL_SPEC, False), (GUARDRAIL, False), (MANIFEST, True)])
def test_only_a_manifest_star_crosses_folders(dialect, expected):
    assert dialect.matches("*.md", "docs\\Guide.MD") is expected


@pytest.mark.parametrize("dialect", [GOAL_SPEC, GUARDRAIL, MANIFEST])
def test_a_pattern_that_would_backtrack_for_ever_ends(dialect):
    assert not dialect.matches("*a" * 120 + "*b", "b" + "a" * 4000)
