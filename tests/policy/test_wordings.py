"""Single passages and their stances.

`wordings.txt` has one passage a line under `[STANCE in PATH]`, with `\\n` for a line break and, after `=>`, the exact
conditions that it sets, or `-` for none.
"""

import itertools
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from outrider.engine.policy import classify_texts

SECTIONS = re.findall(
    r"^\[(\w+) in (\S+)\]\n(.*?)(?:\n\n|\Z)", Path(__file__).with_name("wordings.txt").read_text("utf-8"), re.S | re.M
)


class Wording(NamedTuple):
    stance: str
    path: str
    text: str
    conditions: set[str] | None


def wordings_of(stance, path, passages):
    for line in passages.strip().split("\n"):
        text, _, conditions = line.partition(" => ")
        yield Wording(stance, path, text.replace("\\n", "\n"), set(conditions.split()) - {"-"} if conditions else None)


WORDINGS = [wording for section in SECTIONS for wording in wordings_of(*section)]
TOOLS = ["AI", "an LLM", "Copilot, Claude or similar tools", "any form of generative AI", "a machine-learning model"]
WORKS = [
    "AI-generated code",
    "pull requests written by {}",
    "anything that {} wrote",
    "the output of {}",
    "contributions made with the help of {}",
    "code that has been written, in whole or in part, by {}",
]
REFUSALS = [
    "We do not accept {}.",
    "{} will not be reviewed.",
    "You cannot submit {}.",
    "Pull requests cannot contain {}.",
    "We close {} without review.",
    "Keep {} out of this repository.",
    "No {} is accepted.",
    "If you submit {}, you will be blocked.",
    "We are unable to accept {} because it is of low quality.",
    "We will never merge {}, even if you have reviewed it.",
]
QUALIFIED_REFUSALS = [
    "We do not accept {} unless you have reviewed it.",
    "We do not accept unreviewed {}.",
    "{} will be closed if you cannot explain it.",
    "Do not submit {} without disclosing it.",
    "{} is not accepted for good first issues.",
    "{} is discouraged.",
]


def test_every_stance_has_passages():
    assert {stance for stance, _, _ in SECTIONS} == {"banned", "conditional", "unclear", "welcome", "silent"}


def stance_of(text, path="CONTRIBUTING.md"):
    return classify_texts({path: text}).stance


def sentences(template):
    for work, tool in itertools.product(WORKS, TOOLS):
        sentence = template.format(work.format(tool))
        yield sentence[0].upper() + sentence[1:]


@pytest.mark.parametrize(("stance", "path", "passages"), SECTIONS, ids=[" in ".join(each[:2]) for each in SECTIONS])
def test_passages_have_their_stance_and_conditions(stance, path, passages):
    misread = []
    for wording in wordings_of(stance, path, passages):
        verdict = classify_texts({path: wording.text})
        if verdict.stance != stance or wording.conditions not in (None, set(verdict.conditions)):
            misread.append((wording.text, verdict.stance, verdict.conditions))
    assert not misread


@pytest.mark.parametrize("template", REFUSALS)
def test_a_refusal_is_a_ban_however_the_work_is_named(template):
    assert [sentence for sentence in sentences(template) if stance_of(sentence) != "banned"] == []


@pytest.mark.parametrize("template", QUALIFIED_REFUSALS)
def test_a_qualified_refusal_is_a_condition_however_the_work_is_named(template):
    assert [sentence for sentence in sentences(template) if stance_of(sentence) != "conditional"] == []
