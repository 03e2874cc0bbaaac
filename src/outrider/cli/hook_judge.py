"""The hook's second process: submissions come in as JSON, and its decision goes out with the reason."""

import json
import sys

import msgspec

from outrider.engine.governor.submission import Submission


def judge(question: str) -> tuple[str | None, str]:
    """A hook of `init` sends the agent, the session and the folder beside the submissions."""
    submissions, scope = msgspec.convert(json.loads(question), tuple[list[Submission], tuple[str, str, str] | None])
    if scope:
        from outrider.workflows.hook.turns import is_guarded

        agent, session, folder = scope
        if not is_guarded(agent, session, [folder, *(submission.folder for submission in submissions)]):
            return None, ""
    from outrider.report.governor import hook_answer
    from outrider.workflows.governor.ask import govern

    return hook_answer(govern(submission, agent_can_fix=True) for submission in submissions)


if __name__ == "__main__":
    print(json.dumps(judge(sys.stdin.read())))
