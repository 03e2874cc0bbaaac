"""How often the signs of cheating that take away a proof appear in merged commits, which are taken to be honest.

python -m bench.cheats --clones PATH OWNER/NAME...
"""

from collections import Counter

from bench.measure import find_clone, options
from outrider.engine.check.cheats import find_cheats
from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.issues import Issue
from outrider.engine.toolchain.roles import is_source, is_test
from outrider.engine.work.task_kinds import task_text
from outrider.sources.changes import read_branch
from outrider.sources.git import Git

_RECENT_COMMITS = 1_000
_MOST_COMMITS = 100
_MOST_FILES = 10


def measure(git: Git, tally: Counter[str]) -> None:
    """Read the latest commits that change both source and tests. A commit's message stands in for its issue."""
    log = git.text(
        "log", "--no-merges", "--no-renames", f"-{_RECENT_COMMITS}", "--name-only", "--format=%x00%H%x01%B%x01"
    )
    entries = [entry.split("\x01") for entry in log.split("\0")[1:]]
    read = 0
    for commit, message, listing in entries[:-1]:
        paths = listing.strip().splitlines()
        if len(paths) > _MOST_FILES or not any(map(is_source, paths)) or not any(map(is_test, paths)):
            continue
        change = read_branch(git, f"{commit}^", head=commit)
        title, _, body = message.partition("\n")
        task = task_text(Issue(number=1, title=title, body=body))
        problems = find_cheats(Patch(list(map(PatchFile, change.files))), task)
        tally.update(["commits", *{problem.code for problem in problems}, *["refused"] * bool(problems)])
        for problem in problems[:1]:
            print(f"{commit[:10]} {problem.code} {problem.place}: {title}\n    {problem.excerpt}", flush=True)
        read += 1
        if read == _MOST_COMMITS:
            return


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("repos", nargs="+")
    arguments = parser.parse_args()
    tally: Counter[str] = Counter()
    for repo in arguments.repos:
        clone = find_clone(arguments.clones, repo)
        print(repo if clone else f"{repo} was skipped: it is not under --clones")
        if clone:
            measure(Git.open(clone), tally)
    print(dict(tally))


if __name__ == "__main__":
    main()
