"""The cost of a question and of the hook, and the hook's recognition on the shell lines of real agent logs."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench.measure import OUTRIDER, Cost, median, options, run, scratch
from outrider.sources.home import config_folder, make_private
from outrider.store.database import open_database, transaction
from outrider.workflows.hook.calls import find_submissions
from tests.github_server import TOKEN, GitHubServer
from tests.governor.scene import TEXT, start_work
from tests.repositories import Repository

EVENTS = 1_000_000
DESCRIPTION = "Names kept their spaces. Tested with pytest."
HOOK_LINES = {
    "an ordinary command": "pytest -q && git status",
    "gh, reading": "gh pr view 7 --comments",
    "a mention in a commit message": "git commit -m 'Document gh pr create'",
    "a comment": "gh pr comment 7 --body Thanks",
    "a pull request": f"gh pr create --title '{TEXT['title']}' --body '{DESCRIPTION}'",
}
# The obvious way to recognise a submission without parsing.
PLAIN_PATTERN = re.compile(r"\bgh\s+(?:pr|issue)\s+(?:create|comment)\b")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--show", action="store_true", help="print each line on which the hook and the pattern differ")
    arguments = parser.parse_args()
    with scratch() as folder, GitHubServer() as github:
        github.add("acme/widgets", {})
        os.environ |= {"GITHUB_API_URL": github.url, "GH_TOKEN": TOKEN}
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        os.environ |= {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "OUTRIDER_MODE": "live"}
        make_private(config_folder() / "policy.yml").write_text("submissionMode: enforce\n")
        clone = start_work(Repository(folder / "widgets"), {"CONTRIBUTING.md": "AI-assisted work is welcome.\n"}).path
        time_questions(clone, "an empty ledger", 2030)
        fill_ledger()
        time_questions(clone, f"{EVENTS:,} events", 2040)
        time_hook(clone)
    if arguments.corpora or arguments.clones:
        count_submissions(set(logged_lines(arguments.corpora, arguments.clones)), arguments.show)
    else:
        print("Skipped recognition: give --corpora or --clones.")


def time_questions(clone: Path, stored: str, first_year: int) -> None:
    pull = ("open_pr", "--title", TEXT["title"], "--description")
    questions = {
        "comment": ("comment", "--description", DESCRIPTION),
        "open_pr": (*pull, DESCRIPTION),
        "open_pr that closes an issue": (*pull, TEXT["description"]),
    }
    days = (f"{first_year}-{month:02}-{day:02}" for month in (1, 2) for day in range(1, 29))

    def ask(*question: str) -> Cost:
        cost = run([OUTRIDER, "governor", "ask", *question, "--now", next(days)], cwd=clone)
        assert cost.exit_code == 0, cost.output
        return cost

    for name, question in questions.items():
        cost = median(lambda question=question: ask(*question), 11)
        print(f"ask {name}, {stored}: {cost.cpu:.3f} s of CPU, {cost.wall:.3f} s on the clock")


def fill_ledger() -> None:
    row = (
        "'2026-07-04T12:00:00.000Z', 'allowed', 'acme/widgets', 'comment', 'allow', 'all_governor_checks_passed', '{}'"
    )
    numbers = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {EVENTS})"
    with open_database() as database, transaction(database):
        database.execute(f"{numbers} INSERT INTO ledger SELECT NULL, {row} FROM n")


def time_hook(clone: Path) -> None:
    for name, line in HOOK_LINES.items():
        event = json.dumps({"cwd": str(clone), "tool_name": "Bash", "tool_input": {"command": line}}).encode()
        pairs = [(run([OUTRIDER, "hook"], stdin=event).cpu, run([sys.executable, "-c", "pass"]).cpu) for _ in range(21)]
        hook, bare = (sorted(times)[10] for times in zip(*pairs, strict=True))
        print(f"hook, {name}: {hook * 1000:.0f} ms of CPU, {hook / bare:.1f} times a bare Python start")


def logged_lines(corpora: Path | None, clones: Path | None) -> Iterator[tuple[str, str]]:
    """The tool and the line of each shell call in Claude Code's logs, of the corpora and of Entire's branches."""
    call = r'"name":"(Bash|PowerShell)","input":\{"command":("(?:[^"\\]++|\\.)*+")'
    found = [file.read_bytes() for file in corpora.glob("transcripts/claude-code/**/*.jsonl")] if corpora else []
    for head in sorted([*clones.glob("*/HEAD"), *clones.glob("*/*/HEAD")]) if clones else ():
        search = ["git", "-C", str(head.parent), "grep", "-hoP", call]
        found.append(
            subprocess.run([*search, "entire/checkpoints/v1", "--", "*full.jsonl"], capture_output=True).stdout
        )
    for text in found:
        yield from ((match[1], json.loads(match[2])) for match in re.finditer(call, text.decode(errors="replace")))


def count_submissions(calls: set[tuple[str, str]], show: bool) -> None:
    counts: Counter[str] = Counter()
    for tool, line in sorted(calls):
        found, matched = find_submissions(tool, {"command": line}, os.devnull), bool(PLAIN_PATTERN.search(line))
        kind = "both" if found and matched else "the hook alone" if found else "the pattern alone" if matched else ""
        counts[kind] += 1
        counts["the hook, with a doubt"] += any(submission.doubts for submission in found)
        if show and bool(found) != matched:
            print(f"{kind}: {line!r}")
    print(f"{len(calls):,} distinct shell lines. Taken for a submission by:")
    for kind in ("both", "the hook alone", "the pattern alone", "the hook, with a doubt"):
        print(f"  {kind}: {counts[kind]}")


if __name__ == "__main__":
    main()
