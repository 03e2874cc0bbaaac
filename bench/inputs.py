"""Inputs for timing, made on the spot. The code and the prose are Python's own library, on which nothing was tuned."""

import json
import random
import sysconfig
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from tests.learn.logs import AGENTS, WRAPCHECK, Claude, Session
from tests.repositories import Repository
from tests.work.scene import Scene

LIBRARY = Path(sysconfig.get_path("stdlib"))
NOW = "2026-07-01T00:00:00Z"
SETTINGS = {
    "CONTRIBUTING.md": "You must disclose any use of AI tools.\n\nRun `python -m pytest` first.\n",
    ".loopover.yml": "trackRecordSummary: {enabled: true}\n",
}
_LIBRARY_FILES = 1_500


class Size(NamedTuple):
    files: int
    commits: int
    changed_lines: int
    issues: int
    sessions: int


SIZES = {
    "small": Size(30, 3, 40, 200, 5),
    "large": Size(1_500, 30, 50_000, 20_000, 200),
    "huge": Size(15_000, 300, 500_000, 200_000, 2_000),
}


class Inputs:
    """Each input is made when it is first used, and is given as its path."""

    def __init__(self, folder: Path, size: Size) -> None:
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.size = size

    @cached_property
    def repo(self) -> str:
        """A repository whose current branch adds the changed lines."""
        repo = library_repository(self.folder / "repo", self.size.files)
        repo.commit(SETTINGS | {"src/limits.py": "LIMIT = 0\n"})
        for limit in range(1, self.size.commits + 1):
            files = {"src/limits.py": f"LIMIT = {limit}\n", f"tests/test_{limit}.py": f"assert LIMIT == {limit}\n"}
            repo.commit(files, f"Raise the decoder's limit to {limit}, so that longer lines are read")
        repo.git("checkout", "--quiet", "-b", "work")
        repo.commit(dict(_added_files(self.size.changed_lines)), "Add the parts that the decoder needs")
        return str(repo)

    @cached_property
    def project(self) -> Scene:
        """As many files, beside a shell script with one fault, whose tests take a few milliseconds."""
        return Scene(library_repository(self.folder / "project", self.size.files), self.folder, self.folder)

    @cached_property
    def issues(self) -> str:
        path = self.folder / "issues.json"
        path.write_text(json.dumps(_issues(self._lines, self.size.issues)))
        return str(path)

    @cached_property
    def logs(self) -> str:
        for number in range(self.size.sessions):
            _reading_session(number, self._lines).save(self.folder / "logs")
        return str(self.folder / "logs")

    @cached_property
    def mixed_logs(self) -> str:
        """The logs of five agents, which are dense with commands and corrections."""
        for number in range(self.size.sessions):
            _corrected_session(number, self._lines).save(self.folder / "mixed-logs")
        return str(self.folder / "mixed-logs")

    @cached_property
    def _lines(self) -> list[str]:
        lines = []
        for path in _library_files()[: self.size.files]:
            lines += path.read_text(errors="replace").split("\n")
        return lines


def library_repository(folder: Path, files: int) -> Repository:
    """Return a repository with this many files of Python's library, which are not yet committed."""
    repo = Repository(folder)
    repo.git("config", "gc.auto", "0")
    for number, source in enumerate(islice(cycle(_library_files()), files)):
        data, top = source.read_bytes(), "src"
        if copy := number // len(_library_files()):
            # Equal files are read only once, so each copy gets a line of its own.
            data, top = data + f"# Copy {copy}\n".encode(), f"copy{copy}"
        repo.write({f"{top}/{source.relative_to(LIBRARY)}": data})
    return repo


@cache
def _library_files() -> list[Path]:
    return [path for path in sorted(LIBRARY.rglob("*.py")) if "site-packages" not in path.parts][:_LIBRARY_FILES]


def _added_files(lines: int) -> Iterator[tuple[str, str]]:
    for number, source in enumerate(cycle(_library_files())):
        added = source.read_text(errors="replace").split("\n")[:lines]
        yield f"src/added/part_{number}.py", "\n".join(added)
        lines -= len(added)
        if not lines:
            return


def _comments(lines: list[str]) -> list[str]:
    return [line.strip("# ") for line in lines if line.lstrip().startswith("# ")]


def _issues(lines: list[str], count: int) -> list[dict[str, object]]:
    """Every tenth is a merged pull request."""
    chance, prose = random.Random(0), _comments(lines)
    return [
        {"number": number, "title": chance.choice(prose), "body": "\n".join(chance.choices(prose, k=25))}
        | {"user": {"login": "author"}, "labels": [{"name": "bug"}], "state": "open", "created_at": NOW}
        | ({} if number % 10 else {"state": "closed", "pull_request": {"merged_at": NOW}})
        for number in range(1, count + 1)
    ]


def _reading_session(number: int, lines: list[str]) -> Session:
    """About 400 kB, most of it files that the agent read."""
    chance, session = random.Random(number), Claude(f"session-{number}", day=1 + number % 28)
    for turn in range(10):
        session.say(f"Go on with part {number}.{turn}")
        for start in chance.choices(range(len(lines)), k=4):
            session.call("Read", {"file_path": f"{session.cwd}/{start}.py"}, "\n".join(lines[start : start + 200]))
        session.run("golangci-lint run", WRAPCHECK, 1).edit().run("golangci-lint run", "0 issues.")
    return session


def _corrected_session(number: int, lines: list[str]) -> Session:
    """About 40 kB."""
    chance, session = random.Random(number), AGENTS[number % len(AGENTS)](f"mixed-{number}", day=1 + number % 28)
    for turn in range(10):
        start = chance.randrange(len(lines))
        remark = " ".join(_comments(lines[start : start + 200])[:3])
        session.say(f"Go on with part {number}.{turn}").repair().miss("api/users.go").read("api/user.go")
        session.say(f"No, you should not have done that. {remark}")
    return session.reject("Use pnpm, not npm.")
