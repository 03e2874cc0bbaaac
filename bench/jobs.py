"""The rows of `bench.workflows`. Each is a function that prepares one run, and says how each front starts it."""

import json
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import outrider
from bench import measure
from bench.inputs import NOW, Inputs
from tests.work import scene

TASK = "The decoder reports the wrong line and column for an invalid escape"
_HOOK = ["hook", "--client", "claude", "--init-only"]
_serial = count()
"""It makes a task or a patch new, so that no stored answer serves."""


class Job(NamedTuple):
    words: list[str]
    """The command's arguments."""
    library: Callable[[], object] | None = None
    tool: tuple[str, dict[str, Any]] | None = None
    """The MCP tool, and its arguments."""
    shows: str = ""
    """What the result must hold, so that no early exit is timed in place of the work."""
    event: dict[str, str] | None = None
    """What a hook reads on standard input."""


class Row(NamedTuple):
    job: Callable[[Inputs], Job]
    set_up: Callable[[Inputs], object] = lambda inputs: None
    """What must be stored before the row's first run."""


def _policy(inputs: Inputs) -> Job:
    repo = inputs.repo
    return Job(["policy", repo], partial(outrider.policy, repo), ("policy", {"target": repo}), "disclosure")


def _scout(inputs: Inputs) -> Job:
    repo, issues = inputs.repo, inputs.issues
    library = partial(outrider.scout, repo, issues=issues)
    tool = ("scout", {"target": repo, "issues": [issues]})
    return Job(["scout", repo, "--issues", issues], library, tool, "issueNumber")


def _new_task(command: str, workflow: Callable[..., object], inputs: Inputs) -> Job:
    repo, task = inputs.repo, f"{TASK}, case {next(_serial)}"
    tool = (command, {"repo": repo, "task": task})
    return Job([command, repo, "--task", task], partial(workflow, repo, task=task), tool, "src/")


def _same_map(inputs: Inputs) -> Job:
    repo = inputs.repo
    library = partial(outrider.map_repository, repo, task=TASK)
    return Job(["map", repo, "--task", TASK], library, ("map", {"repo": repo, "task": TASK}), "endLine")


def _check(inputs: Inputs) -> Job:
    repo = inputs.repo
    return Job(["check", repo], partial(outrider.check, repo), ("check", {"repo": repo}), "passed")


def _write_fix(inputs: Inputs) -> str:
    """Put a new patch in the project's work tree, with a test that proves it. Return the project's path."""
    fixed = scene.CALC.replace("$1 - $2", f"$1 + $2 + 0 * {next(_serial)}")
    inputs.project.repo.write({"calc.sh": fixed, "tests/run.sh": scene.TESTS + scene.NEW_TEST})
    return str(inputs.project.repo)


def _check_run(inputs: Inputs) -> Job:
    repo = _write_fix(inputs)
    return Job(["check", repo, "--run"], partial(outrider.check, repo, run=True), ("check", {"repo": repo}), '"proven"')


def _work(inputs: Inputs) -> Job:
    repo, task = str(inputs.project.repo), f"{scene.TASK}, case {next(_serial)}"
    agent = inputs.project.agent(f'{scene.GOOD}echo "# Case {next(_serial)}" >> tests/run.sh\n')
    library = partial(outrider.work, repo, task=task, agents=agent)
    return Job(["work", repo, "--task", task, "--agent", agent], library, shows='"ready"')


def _init(inputs: Inputs) -> Job:
    repo = str(inputs.project.repo)
    outrider.undo_init(repo)
    return Job(["init", repo, "--agent", "claude"], partial(outrider.init, repo, agents="claude"), shows="claude")


def _set_up_project(inputs: Inputs) -> None:
    inputs.project.repo.write(scene.PROJECT)
    outrider.init(inputs.project.repo, agents="claude", test_cmd=scene.TEST_COMMAND)


def _hook_event(inputs: Inputs, name: str) -> dict[str, str]:
    return {"hook_event_name": name, "session_id": "benchmark", "cwd": str(inputs.project.repo)}


def _idle_stop(inputs: Inputs) -> Job:
    prompt = json.dumps(_hook_event(inputs, "UserPromptSubmit"))
    measure.run([measure.OUTRIDER, *_HOOK], stdin=prompt.encode())
    return Job(_HOOK, event=_hook_event(inputs, "Stop"))


def _stop_with_patch(inputs: Inputs) -> Job:
    job = _idle_stop(inputs)
    _write_fix(inputs)
    return job._replace(shows="sh tests/run.sh")


def _learn(inputs: Inputs) -> Job:
    logs = inputs.logs
    return Job(["learn", logs], partial(outrider.learn, logs), ("learn", {"paths": [logs]}), "wrapcheck")


def _corrections(inputs: Inputs) -> Job:
    logs = inputs.mixed_logs
    tool = ("learn", {"paths": [logs]})
    return Job(["learn", logs, "--corrections"], partial(outrider.learn, logs), tool, "you should not have")


def _keep_rule(inputs: Inputs) -> Job:
    logs, notes = inputs.mixed_logs, inputs.folder / "notes"
    notes.mkdir(exist_ok=True)
    file = notes / "AGENTS.md"
    file.unlink(missing_ok=True)
    key, rule = outrider.learn(logs, repo=notes).corrections[0].id, "Ask before you move a file."
    words = ["learn", logs, "--repo", str(notes), "--write", str(file), "--rule", f"{key}={rule}"]
    library = partial(outrider.learn, logs, repo=notes, write=file, rules={key: rule})
    return Job(words, library, ("keep_rule", {"id": key, "rule": rule, "paths": [logs], "repo": str(notes)}), rule)


def _score(inputs: Inputs) -> Job:
    repo, issues = inputs.repo, inputs.issues
    return Job(["score", repo, "--issues", issues], partial(outrider.score, repo, issues=[issues]))


def _create_plan(inputs: Inputs) -> Job:
    plan = str(inputs.folder / "plan.json")
    library = partial(outrider.create_plan, plan, "plan", force=True)
    return Job(["plan", "create", plan, "--stage", "plan", "--force"], library)


def _ask(action: str, inputs: Inputs) -> Job:
    return Job(["governor", "ask", action, inputs.repo], partial(outrider.ask_governor, action, inputs.repo))


def _governor_status(inputs: Inputs) -> Job:
    return Job(["governor", "status", inputs.repo], partial(outrider.governor_status, inputs.repo))


def _track_record(inputs: Inputs) -> Job:
    repo, issues = inputs.repo, inputs.issues
    library = partial(outrider.track_record, "author", repo, pulls=[issues])
    return Job(["track-record", "author", repo, "--prs", issues], library)


def _mine(inputs: Inputs) -> Job:
    return Job(["replay", "mine", inputs.repo, "--no-tests"], partial(outrider.replay_mine, inputs.repo, tests=False))


def _replay(inputs: Inputs) -> Job:
    library = partial(outrider.replay_run, inputs.repo, agents=["oracle"], tasks=3, resume=False)
    return Job(["replay", "run", inputs.repo, "--agent", "oracle", "--tasks", "3", "--fresh"], library)


def _set_up_tasks(inputs: Inputs) -> None:
    _mine(inputs).library()


def _set_up_attempts(inputs: Inputs) -> None:
    _set_up_tasks(inputs)
    _replay(inputs).library()


def _replay_report(inputs: Inputs) -> Job:
    return Job(["replay", "report"], outrider.replay_report)


def _calibrate(inputs: Inputs) -> Job:
    return Job(["calibrate", inputs.repo, "--now", NOW], partial(outrider.calibrate, inputs.repo, now=NOW))


ROWS = {
    "`work`": Row(_work, _set_up_project),
    "`init`": Row(_init),
    "Stop hook, nothing new": Row(_idle_stop, _set_up_project),
    "Stop hook, a new patch": Row(_stop_with_patch, _set_up_project),
    "`policy`": Row(_policy),
    "`scout`": Row(_scout),
    "`map`, a new task": Row(partial(_new_task, "map", outrider.map_repository)),
    "`map`, the same task": Row(_same_map),
    "`brief`": Row(partial(_new_task, "brief", outrider.brief)),
    "`check`": Row(_check),
    "`check --run`": Row(_check_run, _set_up_project),
    "`learn`": Row(_learn),
    "`learn --corrections`": Row(_corrections),
    "`learn --rule`": Row(_keep_rule),
    "`score`": Row(_score),
    "`plan create`": Row(_create_plan),
    "`governor ask comment`": Row(partial(_ask, "comment")),
    "`governor ask open_pr`": Row(partial(_ask, "open_pr")),
    "`governor status`": Row(_governor_status),
    "`track-record`": Row(_track_record),
    "`replay mine`": Row(_mine),
    "`replay run`": Row(_replay, _set_up_tasks),
    "`replay report`": Row(_replay_report, _set_up_attempts),
    "`calibrate`": Row(_calibrate, _set_up_attempts),
}
