import re
from pathlib import Path

import pytest

from tests.learn.logs import AGENTS

pytestmark = pytest.mark.slow

CASES = Path(__file__).with_name("planted.txt").read_text(encoding="utf-8").split("\n== ")[2:]


def play(session, script):
    session.say(f"Work on ticket {session.name * 3}")
    command = ""
    for sign, line, output in re.findall(r"^([$!@]) (.*)\n?((?:[^$!@\n].*\n?)*)", script, re.MULTILINE):
        verb, _, text = line.partition(" ")
        if sign != "@":
            session.run(command := line, output, int(sign == "!"))
        elif verb == "repair":
            session.edit("api/app.py").run(command)
        else:
            getattr(session, verb)(text)
    return session


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.partition("\n")[0])
def test_a_planted_mistake_gives_the_same_finding_in_every_agents_logs(learned, tmp_path, case):
    heading, script = case.split("\n", 1)
    kind, words = heading.split(" ", 1)
    first, _, second = script.partition("@ again\n")
    for agent in AGENTS:
        sessions = play(agent("a"), first), play(agent("b", day=2), second or first)
        found = [(it.kind, words if words in it.rule else it.rule) for it in learned(*sessions).findings]
        assert found == ([] if kind == "nothing" else [(kind, words)]), agent.__name__
        for file in (tmp_path / "logs").iterdir():
            file.unlink()
