"""Inputs for timing, made on the spot. The code and the prose are Python's own library, on which nothing was tuned."""

import json
import random
import shutil
import sysconfig
from pathlib import Path
from typing import NamedTuple

from tests.learn.logs import WRAPCHECK, Claude
from tests.repositories import Repository

LIBRARY = Path(sysconfig.get_path("stdlib"))
NOW = "2026-07-01T00:00:00Z"
TASK = "The decoder reports the wrong line and column for an invalid escape"
SETTINGS = {
    "CONTRIBUTING.md": "You must disclose any use of AI tools.\n\nRun `python -m pytest` first.\n",
    ".loopover.yml": "trackRecordSummary: {enabled: true}\n",
}


class Size(NamedTuple):
    files: int
    commits: int
    changed_lines: int
    issues: int
    sessions: int


SIZES = {"small": Size(30, 3, 40, 200, 5), "large": Size(1_500, 30, 50_000, 20_000, 200)}


class Inputs(NamedTuple):
    repo: str
    issues: str
    logs: str
    plan: str


def make_inputs(folder: Path, size: Size) -> Inputs:
    sources = [path for path in sorted(LIBRARY.rglob("*.py")) if "site-packages" not in path.parts][: size.files]
    lines = [line for path in sources for line in path.read_text(errors="replace").split("\n")]
    _make_repository(Repository(folder / "repo"), sources, size)
    (folder / "issues.json").write_text(json.dumps(_issues(lines, size.issues)))
    for number in range(size.sessions):
        _session(number, lines).save(folder / "logs")
    return Inputs(*(str(folder / name) for name in ("repo", "issues.json", "logs", "plan.json")))


def _make_repository(repo: Repository, sources: list[Path], size: Size) -> None:
    for source in sources:
        target = repo.path / "src" / source.relative_to(LIBRARY)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    repo.commit(SETTINGS | {"src/limits.py": "LIMIT = 0\n"})
    for limit in range(1, size.commits + 1):
        files = {"src/limits.py": f"LIMIT = {limit}\n", f"tests/test_{limit}.py": f"assert LIMIT == {limit}\n"}
        repo.commit(files, f"Raise the decoder's limit to {limit}, so that longer lines are read")
    repo.git("checkout", "--quiet", "-b", "work")
    left = size.changed_lines
    for number, source in enumerate(sources):
        added = source.read_text(errors="replace").split("\n")[:left]
        repo.write({f"src/added/part_{number}.py": "\n".join(added)})
        if not (left := left - len(added)):
            break
    repo.commit(message="Add the parts that the decoder needs")


def _issues(lines: list[str], count: int) -> list[dict[str, object]]:
    """Every tenth is a merged pull request."""
    chance, prose = random.Random(0), [line.strip("# ") for line in lines if line.lstrip().startswith("# ")]
    return [
        {"number": number, "title": chance.choice(prose), "body": "\n".join(chance.choices(prose, k=25))}
        | {"user": {"login": "author"}, "labels": [{"name": "bug"}], "state": "open", "created_at": NOW}
        | ({} if number % 10 else {"state": "closed", "pull_request": {"merged_at": NOW}})
        for number in range(1, count + 1)
    ]


def _session(number: int, lines: list[str]) -> Claude:
    """About 400 kB, most of it files that the agent read."""
    chance, session = random.Random(number), Claude(f"session-{number}", day=1 + number % 28)
    for turn in range(10):
        session.say(f"Go on with part {number}.{turn}")
        for start in chance.choices(range(len(lines)), k=4):
            session.call("Read", {"file_path": f"{session.cwd}/{start}.py"}, "\n".join(lines[start : start + 200]))
        session.run("golangci-lint run", WRAPCHECK, 1).edit().run("golangci-lint run", "0 issues.")
    return session
