"""What the Stop hook says: to the agent when it sends it back, and otherwise to the user."""

from outrider.engine.check.feedback import agent_feedback
from outrider.engine.text import counted, shorten
from outrider.workflows.hook.turns import StopOutcome

__all__ = ["stop_text"]

_ERRORS_SHOWN = 3
_LONGEST_ERROR = 200


def stop_text(outcome: StopOutcome) -> str:
    if outcome.verdict == "send-back":
        return _for_agent(outcome)
    if outcome.verdict == "give-up":
        return _giving_up(outcome)
    if outcome.verdict == "unseen":
        return "outrider did not see this conversation begin, so it checks only the changes from here on."
    return " ".join(["outrider found no error in the changed lines.", *(proof.summary for proof in outcome.proofs)])


def _for_agent(outcome: StopOutcome) -> str:
    head = f"outrider checked your changes, and they are not done: {counted(len(outcome.errors), 'error')}."
    advice = "Fix the cause, and never weaken a test. If an error is mistaken, or is what the user asked for, say so."
    if outcome.times_sent_back == outcome.most_times:
        advice += " This is the last time that you are sent back: tell the user of any error that you leave."
    return f"{head}\n\n{agent_feedback(outcome.errors)}\n\n{advice}"


def _giving_up(outcome: StopOutcome) -> str:
    errors, times = counted(len(outcome.errors), "error"), counted(outcome.times_sent_back, "time")
    lines = [f"outrider gave up after sending the agent back {times}. Its changes still have {errors}:"]
    for error in outcome.errors[:_ERRORS_SHOWN]:
        place = f"{error.place}: " if error.place else ""
        lines.append(f"- {shorten(f'{error.code}: {place}{error.detail}', _LONGEST_ERROR)}")
    return "\n".join([*lines, "`outrider check --run` shows the evidence."])
