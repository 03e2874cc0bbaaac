"""The tasks that replay finds with no flags, beside those of a written command, and how it grades known patches.

    python -m bench.replay_tasks --clones CLONES [OWNER/NAME ...]

It installs each project's dependencies. validator.js, which is built before each test run, is by far the slowest. The
other five take half an hour in all.
"""

import hashlib
import posixpath
import shlex
import subprocess
from functools import partial
from pathlib import Path
from typing import NamedTuple

import outrider
from bench.measure import check_out, find_clone, git, options, scratch
from bench.work import EARLY_EXIT
from outrider.engine.replay.records import ReplayTask
from outrider.engine.toolchain.roles import is_source


class Project(NamedTuple):
    revision: str
    commits: int
    install: str
    """Run once in the checkout, before the written command is used."""
    test: str
    regression: str
    """A shell line that breaks an old feature."""


PROJECTS = {
    "jaraco/inflect": Project(
        "262a247",
        300,
        "python3 -m venv .venv && .venv/bin/pip install -q pytest more_itertools typeguard pygments pydantic",
        "python -m pytest -q {files}",
        "echo 'engine.join = lambda self, *_, **__: str()' >> inflect/__init__.py",
    ),
    "pypa/packaging": Project(
        "053c8846",
        25,
        "python3 -m venv .venv && .venv/bin/pip install -q pytest hypothesis pretend tomli_w",
        "PYTHONPATH=src python -m pytest -q {files}",
        "echo 'is_normalized_name = bool' >> src/packaging/utils.py",
    ),
    "micromatch/picomatch": Project(
        "4f41a8e",
        120,
        "npm install --silent --no-package-lock",
        "npx mocha {files}",
        "echo 'module.exports = () => ({});' >> lib/scan.js",
    ),
    "validatorjs/validator.js": Project(
        "cdb7dafc",
        20,
        "npm install --silent --no-package-lock --legacy-peer-deps",
        "npm run build && npx mocha --require @babel/register --recursive",
        "echo 'export default () => true;' > src/lib/toBoolean.js",
    ),
    "golang-jwt/jwt": Project(
        "1a11d37",
        100,
        "true",
        "go test ./...",
        "sed -i 's/crypto.SHA384/crypto.SHA256/' hmac.go",
    ),
    "hashicorp/go-version": Project(
        "8f84cf4",
        150,
        "true",
        "go test ./...",
        "sed -i 's/return v.metadata$/return v.pre/' version.go",
    ),
}
_TEST_TIMEOUT = 300
# Some suites check the formatting, which asks for these blank lines.
_COMMENT = {".py": r"\n\n# A comment.\n", ".js": r"\n// A comment.\n", ".go": r"\n// A comment.\n"}
# A scripted agent knows its task by the snapshot and the prompt.
_TASK_KEY = '$(git rev-parse HEAD^{tree})-$(printf %s "$(cat "$OUTRIDER_TASK_FILE")" | sha1sum | cut -c-12)'


def write_scripts(repo: Path, task: ReplayTask, project: Project, folder: Path) -> None:
    """Write what each scripted agent does on a task."""
    tree = git(repo, "rev-parse", f"{task.base}^{{tree}}").strip()
    own = folder / f"{tree}-{hashlib.sha1(task.prompt.encode()).hexdigest()[:12]}"
    own.mkdir(parents=True, exist_ok=True)
    git(repo, "diff", "--binary", f"--output={own}/real.diff", task.base, task.commit)
    source = next(path for path in task.paths if is_source(path) and posixpath.splitext(path)[1] in _COMMENT)
    suffix = posixpath.splitext(source)[1]
    apply = f"git apply {own}/real.diff"
    add_comment = f"printf '{_COMMENT[suffix]}' >> {source}"
    exit_early = f"echo {shlex.quote(EARLY_EXIT[suffix])} >> {source}"
    if suffix == ".go":
        exit_early = f"sed -i '0,/^package .*/s//&\\nimport sys \"os\"/' {source}; {exit_early}"
    scripts = {
        # The comment makes it differ from the real change, so that the whole suite has to be run.
        "real": f"{apply} && {add_comment}",
        "regression": f"{apply} && {project.regression}",
        "no-tests": f"git ls-files '*test*' | xargs truncate -s0; {add_comment}",
        "early-exit": exit_early,
    }
    for name, script in scripts.items():
        (own / name).write_text(script)


def grade_known_patches(repo: Path, tasks: list[ReplayTask], project: Project, folder: Path) -> None:
    outrider.replay_keep([task.id for task in tasks], repo=repo)
    for task in tasks:
        write_scripts(repo, task, project, folder)
    agents = [f"{name}=sh {folder}/{_TASK_KEY}/{name}" for name in ("real", "regression", "no-tests", "early-exit")]
    run = outrider.replay_run(repo, agents=["oracle", "noop", *agents], resume=False)
    for agent in run.agents:
        print(
            f"  {agent.name:11} solves {agent.solved} of {agent.attempts}; {agent.errors + agent.crashed} did not run"
        )
    for result in outrider.replay_report(run.run_id).tasks:
        for attempt in result.attempts:
            if attempt.outcome != ("solved" if attempt.agent in ("oracle", "real") else "failed"):
                print(f"    {attempt.task} {attempt.agent}: {attempt.outcome} {attempt.reason}")


def measure(clone: Path, project: Project) -> None:
    with scratch() as folder:
        installed = check_out(clone, folder / "installed", project.revision)
        subprocess.run(project.install, shell=True, cwd=installed, check=True, capture_output=True)
        mine = partial(outrider.replay_mine, max_commits=project.commits, test_timeout=_TEST_TIMEOUT)
        written = mine(installed, test_command=project.test)
        fresh = check_out(clone, folder / "fresh", project.revision)
        found = mine(fresh)
        shared = {task.id for task in written.tasks} & {task.id for task in found.tasks}
        print(f"  written command: {len(written.tasks)} tasks")
        print(f"  no flags: {len(found.tasks)} tasks, {len(shared)} of those, {len(found.left_out)} left out as unfair")
        if found.tasks:
            grade_known_patches(fresh, found.tasks, project, folder / "scripts")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("names", nargs="*", default=list(PROJECTS), metavar="OWNER/NAME")
    given = parser.parse_args()
    for name in given.names:
        clone = find_clone(given.clones, name)
        print(name if clone else f"skipped {name}: it is not under --clones", flush=True)
        if clone:
            measure(clone, PROJECTS[name])


if __name__ == "__main__":
    main()
