"""Scout on real issues: similar issues, open pull requests, label spellings, and cost at 20,000 issues."""

import csv
import gzip
import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path

from bench import measure
from outrider.engine.issues import Issue
from outrider.engine.scout.similar import SimilarIssues
from outrider.engine.scout.vocabulary import meanings_of
from outrider.sources.exports import read_exports
from outrider.workflows.scout.shortlist import scout

NOW = {"openclaw": "2026-02-03T04:57:40Z", "bitcoin-gui": "2026-08-21T20:00:00Z", "rust": "2025-12-30T12:00:00Z"}
LATER = datetime.max.replace(tzinfo=UTC)
DECODE = """
import json, sys, time
lines = open(sys.argv[1], "rb").read().split(b"\\n")
started = time.process_time()
rows = [json.loads(line) for line in lines if line]
print(time.process_time() - started)
"""

Finder = Callable[[Issue, list[Issue]], list[Issue]]
"""The five issues most like one, among those open."""


def rows(file: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(file.read_text(encoding="utf-8").splitlines()))


def by_outrider(issue: Issue, others: list[Issue]) -> list[Issue]:
    return SimilarIssues([issue, *others]).to_each([issue])[0]


def by_containment(issue: Issue, others: list[Issue]) -> list[Issue]:
    title = issue.title.lower()
    return [other for other in others if title in other.title.lower() or other.title.lower() in title][:5]


def by_tf_idf(issues: tuple[Issue, ...]) -> Finder:
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [re.sub(r"https?://\S+|#\d+", " ", f"{issue.title} " * 3 + issue.body) for issue in issues]
    matrix = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(texts)
    places = {issue.number: place for place, issue in enumerate(issues)}

    def find(issue: Issue, others: list[Issue]) -> list[Issue]:
        scores = (matrix @ matrix[places[issue.number]].T).toarray().ravel()
        return sorted(others, key=lambda other: -scores[places[other.number]])[:5]

    return find


def duplicates(folder: Path) -> None:
    issues = read_exports([folder / "rust.jsonl.gz"]).issues
    numbered = {issue.number: issue for issue in issues}
    pairs = [row for row in rows(folder / "duplicates.csv") if row["original_was_open"] == "1"]
    finders: dict[str, Finder] = {"outrider": by_outrider, "title containment": by_containment}
    try:
        finders["scikit-learn TF-IDF"] = by_tf_idf(issues)
    except ImportError:
        print("Skipped the TF-IDF peer: scikit-learn is not installed.")
    hits: dict[str, list[bool]] = {name: [] for name in finders}
    for pair in pairs:
        issue, original = numbered[int(pair["duplicate"])], numbered[int(pair["original"])]
        filed = issue.created_at
        others = [one for one in issues if one.created_at <= filed < (one.closed_at or LATER) and one is not issue]
        for name, find in finders.items():
            hits[name].append(original in find(issue, others))
    print(f"Original in the top five, of {len(pairs)} known duplicates (all; even rows, tuned on; odd rows, held out):")
    for name, found in hits.items():
        print(f"  {name:22}", *(f"{sum(part) / len(part):6.1%}" for part in (found, found[0::2], found[1::2])))


def open_pulls(folder: Path) -> None:
    links = rows(folder / "open-pr-links.csv")
    for name in sorted({row["file"] for row in links}):
        taken = {int(row["issue"]) for row in links if row["file"] == name}
        with measure.scratch() as empty:
            listed = scout(empty, issues=folder / f"{name}.jsonl.gz", limit=0, now=NOW[name]).opportunities
        offered = taken & {pick.issue_number for pick in listed}
        scores = len({pick.rank_score for pick in listed[:20]})
        print(f"{name}: {len(offered)} of {len(taken)} issues with an open pull request offered;", end=" ")
        print(f"{scores} distinct scores in the top 20")


def labels(folder: Path) -> None:
    projects = json.loads((folder / "labels.json").read_bytes())["invitation"]
    known = sum(
        n for label, n in projects.items() if meanings_of((label,)).keys() & {"invitation", "beginner", "easy", "small"}
    )
    print(f"Invitation labels recognised: {known / sum(projects.values()):.1%} of {sum(projects.values()):,} projects")


def many_issues(export: Path, size: int) -> Iterator[bytes]:
    """The export's issues over and over, all open, each with a number and a title of its own."""
    items = map(json.loads, gzip.decompress(export.read_bytes()).strip().split(b"\n"))
    issues = [item for item in items if "pull_request" not in item]
    for number, issue in zip(count(1), islice(cycle(issues), size)):
        changes = {"number": number, "title": f"{issue['title']} ({number})", "state": "open", "closed_at": None}
        yield json.dumps(issue | changes, ensure_ascii=False).encode() + b"\n"


def cost(folder: Path) -> None:
    print("Cost of the whole command, against decoding the same file with stdlib json:")
    for name, size in (("openclaw", 2_000), ("openclaw", 20_000), ("rust", 20_000)):
        with measure.scratch() as empty:
            file = empty / "issues.jsonl"
            with file.open("wb") as stream:
                stream.writelines(many_issues(folder / f"{name}.jsonl.gz", size))
            decoding = sorted(float(measure.run([sys.executable, "-c", DECODE, file]).output) for _ in range(3))[1]
            print(f"  {size:,} issues from {name}, {file.stat().st_size / 1e6:.0f} MB, decoded in {decoding:.2f} s")
            line = [measure.OUTRIDER, "scout", empty, "--issues", file, "--now", NOW[name], "--json"]
            for limit in (20, 0):
                run = measure.median(partial(measure.run, [*line, "--limit", limit]), 3)
                assert run.exit_code == 0
                print(f"    --limit {limit:2}: {run.cpu:.2f} s, {run.cpu / decoding:.1f} times, {run.megabytes:.0f} MB")


def repeat(folder: Path) -> None:
    """A long-lived process, such as the MCP server, is asked twice about one export."""
    with measure.scratch() as empty:
        file = empty / "issues.jsonl"
        file.write_bytes(b"".join(many_issues(folder / "openclaw.jsonl.gz", 20_000)))
        for turn in ("First", "Second"):
            started = time.process_time()
            scout(empty, issues=file)
            print(f"{turn} call on 20,000 issues in one process: {time.process_time() - started:.2f} s")


def main() -> None:
    parts = {part.__name__: part for part in (cost, repeat, labels, open_pulls, duplicates)}
    parser = measure.options(__doc__)
    parser.add_argument("--only", choices=list(parts), help="run one part")
    options = parser.parse_args()
    if options.corpora is None or not (options.corpora / "issues").is_dir():
        print("Skipped scout's figures: --corpora has no issues folder.")
        return
    for part in [parts[options.only]] if options.only else parts.values():
        part(options.corpora / "issues")


if __name__ == "__main__":
    main()
