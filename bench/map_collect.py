"""Print tasks for the benchmarks of `outrider map`, from a data set's patches or from a repository's history."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.measure import find_clone, options
from outrider.engine.check.diff import FileDiff, parse_diff
from outrider.engine.toolchain.roles import describe_file, is_source, is_test
from outrider.errors import InputError
from outrider.sources.git import Git

SHORTEST_MESSAGE = 150
MOST_SOURCE_FILES = 4
_FIX = re.compile(r"\b(?:fix(?:e[sd])?|close[sd]|resolve[sd])\b", re.IGNORECASE)
_TRAILER = re.compile(r"^(?:[\w-]+-by: .*|-{3,})$", re.IGNORECASE | re.MULTILINE)


def changed_lines(file: FileDiff) -> list[int]:
    """Return the old lines that a diff removes, and for each pure insertion the line that it follows."""
    numbers = set()
    previous_sign = " "
    for line in file.lines:
        if line.sign == "-":
            numbers.add(line.old)
        elif line.sign == "+" and previous_sign == " ":
            numbers.add(max(line.old - 1, 1))
        previous_sign = line.sign
    return sorted(numbers)


def make_task(repo: str, commit: str, text: str, patch: str) -> dict[str, Any] | None:
    """Return a task, unless its fix changes no code that existed."""
    try:
        files = parse_diff(patch).files
    except InputError:
        return None
    lines = {}
    for file in files:
        if file.lines and not file.is_new and describe_file(file.old_path).is_code:
            lines[file.old_path] = changed_lines(file)
    if not lines:
        return None
    return {"repo": repo, "baseCommit": commit, "text": text.replace("\r\n", "\n"), "files": [*lines], "lines": lines}


def from_data_set(file: Path) -> Iterator[dict[str, Any] | None]:
    """Read rows in the format of SWE-bench or of Multi-SWE-bench."""
    for row in map(json.loads, file.read_bytes().splitlines()):
        if "problem_statement" in row:
            yield make_task(row["repo"], row["base_commit"], row["problem_statement"], row["patch"])
        else:
            text = "\n\n".join(f"{issue['title']}\n{issue['body'] or ''}" for issue in row["resolved_issues"])
            yield make_task(f"{row['org']}/{row['repo']}", row["base"]["sha"], text, row["fix_patch"])


def from_history(repo: str, git: Git, count: int) -> Iterator[dict[str, Any] | None]:
    """Take the latest fixes that came with a test and a message of some length. The message stands in for an issue."""
    log = git.text("log", "-6000", "--no-merges", "--no-renames", "--name-only", "--format=%x01%H%x02%B%x02")
    for record in log.split("\x01")[1:]:
        commit, message, listing = record.split("\x02")
        text = _TRAILER.sub("", message).strip()
        paths = listing.strip().splitlines()
        sources = list(filter(is_source, paths))
        if len(text) < SHORTEST_MESSAGE or not _FIX.search(text):
            continue
        if not any(map(is_test, paths)) or not 1 <= len(sources) <= MOST_SOURCE_FILES:
            continue
        yield make_task(
            repo, git.commit(f"{commit}^"), text, git.text("diff", f"{commit}^", commit, "--", *sources) + "\n"
        )
        count -= 1
        if count == 0:
            return


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--data-set", type=Path, nargs="+", default=[], help="JSON Lines files of issues and patches")
    parser.add_argument("--history", nargs="+", default=[], metavar="OWNER/NAME", help="repositories under --clones")
    parser.add_argument("--count", type=int, default=30, help="how many tasks to take from each history")
    arguments = parser.parse_args()
    tasks = [task for file in arguments.data_set for task in from_data_set(file)]
    for repo in arguments.history:
        clone = find_clone(arguments.clones, repo)
        if clone is None:
            raise SystemExit(f"{repo} is not under --clones.")
        tasks += from_history(repo, Git(clone), arguments.count)
    distinct = {(task["baseCommit"], *task["files"]): task for task in tasks if task}
    for task in distinct.values():
        print(json.dumps(task))


if __name__ == "__main__":
    main()
