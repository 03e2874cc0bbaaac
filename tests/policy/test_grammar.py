"""The vocabulary and the patterns, held to their own examples."""

import re

import pytest

from outrider.engine.policy import exemptions, frames, hints, phrasing
from outrider.engine.policy.tags import Frame, has, rewrite, tag

FRAMES = {name: frame for name, frame in (vars(frames) | frames.DUTIES).items() if isinstance(frame, Frame)}


@pytest.mark.parametrize("name", FRAMES)
def test_each_pattern_matches_its_example(name):
    patterns = FRAMES[name].patterns
    assert patterns
    assert [example for example, source in patterns.items() if not has(source, phrasing.parse(example))] == []


def test_each_phrasing_rule_applies_to_its_example():
    stages = (phrasing.WHAT_IS_AI, phrasing.WHAT_IS_WRITTEN, phrasing.WHAT_IS_REFUSED)
    rules = {example: rule.split("->") for stage in stages for example, rule in stage.patterns.items()}
    idle = []
    for place, (example, (source, _)) in enumerate(rules.items()):
        tags = tag(example)
        for earlier in list(rules.values())[:place]:
            tags = rewrite(*earlier, tags)
        if not has(source, tags):
            idle.append(example)
    assert idle == []


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("We DON’T accept A.I.-written PRs", "WE DO_NOT ACCEPT AI MADE WORK"),
        ("large language models", "AI"),
        ("large patches", "POOR WORK"),
        ("will be immediately closed", "FILLER REFUSE"),
        ("claude.ai, CLAUDE.md, --no-llm", "WORD COMMA WORD COMMA WORD"),
    ],
)
def test_the_longest_phrase_gives_the_tag(text, names):
    assert has(f"^ {names} $", tag(text))


def test_each_wording_of_an_exception_matches_its_example():
    patterns = exemptions.EXCEPTION_WORDINGS | exemptions.CLOSED_EXCEPTIONS
    assert [example for example, source in patterns.items() if not re.search(source, example)] == []


@pytest.mark.parametrize("condition", hints.HINTS)
def test_each_hint_is_found_in_its_example(condition):
    assert [example for example in hints.HINTS[condition] if condition not in hints.hinted_conditions(example)] == []
