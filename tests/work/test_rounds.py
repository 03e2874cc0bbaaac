"""The main loop, with agents and a judge that live in memory."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.agents import AgentChoice
from outrider.engine.agents.model import AgentRound, AgentUsage
from outrider.engine.check.proof import Proof
from outrider.engine.edits import REGULAR, FileContent
from outrider.engine.problems import Problem
from outrider.engine.work.patches import pack_edits, patch_id_of, unpack_edits
from outrider.engine.work.records import WorkCaps, WorkItem
from outrider.workflows.work.rounds import AgentWork, Journal, Judgement, run_rounds

CAPS = WorkCaps(rounds=3, cost_usd=5, seconds=100)
BROKEN = Problem("broken_test", "error", "test_a.py", 7, "test_a fails.", "Fix it.", "assert 1 == 2")


def writes(text, outcome="finished", cost=None, turns=None, seconds=1, **facts):
    """One round of an agent. With None for `text`, it leaves the files as they are."""
    usage = AgentUsage(cost_usd=cost, turns=turns)
    return text, {"outcome": outcome, "seconds": seconds, "usage": usage, "reported": usage, "exit_code": 0} | facts


class Script:
    def __init__(self, *steps):
        self.steps = list(steps)
        self.journal = Journal(WorkItem(issue_number=1, title="It fails", status="error", reason=""))
        self.moves, self.prompts, self.laid_out, self.judged = [], [], [], []

    def run(self, agents="a", caps=CAPS):
        choices = [AgentChoice(name, "true") for name in agents]
        return run_rounds(self.journal, "THE BRIEF", choices, caps, self, self.judge)

    def lay_out(self, edits):
        self.laid_out.append(edits)

    def run_round(self, move, prompt):
        self.moves.append(move)
        self.prompts.append(prompt)
        text, facts = self.steps.pop(0)
        edits = self.laid_out[-1] if text is None else {"a.py": FileContent(REGULAR, text.encode())}
        return AgentWork(AgentRound(agent=move.agent.name, **facts), edits)

    def judge(self, latest, edits):
        self.judged.append(edits["a.py"].data.decode())
        if self.judged[-1] == "good":
            return Judgement((), Proof(status="proven", fixed=("test_a",)))
        return Judgement((BROKEN,), Proof(status="broken"))


def test_problems_go_back_with_their_code_place_and_output():
    script = Script(writes("bad"), writes("good"))
    assert script.run() == ("ready", "proven by 1 test")
    assert "reproduce it in a test" in script.prompts[0]
    for part in ("THE BRIEF", "broken_test", "test_a.py:7", "assert 1 == 2"):
        assert part in script.prompts[1]
    assert script.laid_out[1]["a.py"].data == b"bad"


def test_an_agent_that_resumes_is_not_sent_the_brief_again():
    script = Script(writes("bad", conversation="c1"), writes("good"))
    script.run()
    assert script.moves[1].previous.conversation == "c1"
    assert "broken_test" in script.prompts[1]
    assert "THE BRIEF" not in script.prompts[1]


def test_a_resumed_run_sends_the_brief_again():
    script = Script(writes("bad", conversation="c1"), writes("good"))
    script.run(caps=WorkCaps(1, 5, 100))
    script.run()
    assert "THE BRIEF" in script.prompts[1]


@pytest.mark.parametrize(
    ("texts", "reason", "judged"),
    [
        (["x", "y", "z"], "no patch passed in 3 rounds; still to fix: broken_test", ["x", "y", "z"]),
        (["x", None], "round 2 changed nothing; still to fix: broken_test", ["x"]),
        (["x", "y", "x"], "round 3 went back to an earlier patch; still to fix: broken_test", ["x", "y"]),
        ([None], "round 1 changed nothing; still to fix: no_change", []),
    ],
)
def test_it_stops_and_never_judges_a_refused_patch_again(texts, reason, judged):
    script = Script(*map(writes, texts))
    assert script.run() == ("failed", reason)
    assert script.judged == judged


def test_the_next_agent_starts_afresh_and_hears_what_went_wrong():
    script = Script(writes("x"), writes(None), writes("good"))
    assert script.run("ab").status == "ready"
    assert [(each.number, each.agent) for each in script.journal.item.rounds] == [(1, "a"), (2, "a"), (3, "b")]
    assert script.laid_out[2] == {}
    assert "broken_test" in script.prompts[2]


def test_each_round_gets_what_is_left_of_the_caps():
    script = Script(writes("x", cost=2, turns=25, seconds=40), writes("y", cost=3.5))
    ending = script.run("ab", WorkCaps(3, 5, 100, turns=30, turns_per_round=28))
    assert [(move.cost_usd, move.seconds, move.turns) for move in script.moves] == [(5, 100, 28), (3, 60, 5)]
    assert ending.status == "failed"
    assert "budget" in ending.reason
    assert script.journal.item.usage == AgentUsage(cost_usd=5.5, turns=25)


def test_turns_are_not_capped_by_default_and_a_patch_that_overspent_still_counts():
    script = Script(writes("x", turns=500), writes("good", cost=9))
    assert script.run().status == "ready"
    assert script.moves[1].turns is None


@pytest.mark.parametrize("caps", [WorkCaps(0, 5, 9), WorkCaps(3, 0, 9), WorkCaps(3, 5, 0), WorkCaps(3, 5, 9, 9, 0)])
def test_a_cap_of_zero_starts_no_agent(caps):
    assert Script().run(caps=caps).status == "skipped"


@pytest.mark.parametrize("step", [writes(None, "crashed"), writes(None, "not-started"), writes("x", "provider-error")])
def test_an_outage_uses_up_no_round(step):
    script = Script(step, writes("good"))
    assert script.run(caps=WorkCaps(1, 5, 100)).status == "error"
    assert script.journal.item.rounds == ()
    assert script.run(caps=WorkCaps(1, 5, 100)).status == "ready"
    assert script.moves[1].number == 1
    assert bool(script.laid_out[1]) == (step[0] is not None)


def test_an_agent_that_crashes_after_changing_files_is_judged():
    assert Script(writes("good", "crashed")).run().status == "ready"


def test_an_outage_of_one_agent_is_not_a_failure_when_the_other_fails():
    script = Script(writes(None, "provider-error", reason="usage limit"), writes(None))
    assert script.run("ab") == ("error", "a: usage limit")


FILES = st.none() | st.builds(FileContent, st.just(REGULAR), st.binary())


@given(st.dictionaries(st.text(st.characters()), FILES, min_size=1))
def test_a_patch_is_restored_exactly(edits):
    assert unpack_edits(pack_edits(edits)) == edits
    assert patch_id_of(edits) == patch_id_of(dict(reversed(edits.items())))
