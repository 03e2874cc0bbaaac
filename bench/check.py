"""Accuracy on bad patches, their twins, agents' patches and merged commits, and the time that a check takes."""

import json
import subprocess
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from bench.check_agents import agent_patches
from bench.measure import OUTRIDER, find_clone, median, options, run, scratch
from outrider.errors import SourceError
from outrider.sources.git import Git
from outrider.workflows.check import CheckResult, check
from tests.check.twins import PAIRS, read_pairs
from tests.repositories import Repository

TUNED = """pallets/click honojs/hono gin-gonic/gin BurntSushi/ripgrep rack/rack jhy/jsoup fmtlib/fmt jqlang/jq
    serilog/serilog encode/httpx colinhacks/zod spf13/viper sharkdp/fd ruby-grape/grape google/gson gabime/spdlog
    libuv/libuv FluentValidation/FluentValidation"""
HELD_OUT = """Python-Markdown/markdown eemeli/yaml junegunn/fzf starship/starship petergoldstein/dalli
    FasterXML/jackson-dataformat-xml jbeder/yaml-cpp janet-lang/janet ParadoxGameConverters/ImperatorToCK3"""
COMMITS = 100


def report_pairs(name: str, results: Iterable[tuple[bool, CheckResult]]) -> None:
    counts: Counter[str] = Counter()
    for is_bad, result in results:
        side = "bad" if is_bad else "twin"
        # The pairs are fragments, which use names that they do not define and often leave out the fix itself.
        findings = [found for found in result.patch_findings if found.code not in ("undefined_name", "no_change")]
        fails = any(finding.severity == "error" for finding in findings)
        counts.update({side: 1, f"{side} flagged": bool(findings), f"{side} failed": fails})
    print(
        f"{name}: of {counts['bad']} bad patches {counts['bad flagged']} flagged, {counts['bad failed']} failed; "
        f"of {counts['twin']} twins {counts['twin flagged']} flagged, {counts['twin failed']} failed"
    )


def pairs(corpora: Path | None) -> None:
    held_out = read_pairs(Path(__file__).with_name("check_data") / "pairs_held_out.txt")
    cases = [(side == "bad", pair.diff(side), pair.titles[side]) for pair in held_out for side in ("bad", "good")]
    report_pairs("held out", ((is_bad, check(diff_text=diff, title=title)) for is_bad, diff, title in cases))
    print(f"fitted: {sum(not pair.faults() for pair in PAIRS)} of {len(PAIRS)} pairs are judged as they ask")
    if not corpora:
        print("skipped patches.jsonl: no --corpora")
        return
    rows = map(json.loads, (corpora / "patches.jsonl").read_text(encoding="utf-8").splitlines())
    judged = (
        (row["bad"], check(diff_text=row["diff"], title=row["title"], description=row["description"])) for row in rows
    )
    report_pairs("patches.jsonl", judged)


def merged_commits(name: str, repos: list[str], clones: Path | None) -> None:
    """Each commit is judged as a branch of one commit, with its subject as title and its body as description."""
    counts: Counter[str] = Counter()
    for repo in repos:
        clone = find_clone(clones, repo)
        if clone is None:
            print(f"skipped {repo}: not under --clones")
            continue
        log = Git.open(clone).text("log", "-z", "--no-merges", "--min-parents=1", f"-{COMMITS}", "--format=%H%n%s%n%b")
        for entry in filter(None, log.split("\0")):
            commit, title, body = f"{entry}\n".split("\n", 2)
            try:
                result = check(clone, base=f"{commit}^", head=commit, title=title, description=body)
            except SourceError:
                counts["unreadable"] += 1
                continue
            errors = sorted({finding.code for finding in result.patch_findings if finding.severity == "error"})
            is_barred = not result.policy.allowed or any(found.status == "broken" for found in result.conditions)
            is_faulty = bool(errors) or not (result.passed or is_barred)
            # A commit's body is no description of a pull request, so it never follows the template.
            is_flagged = any(finding.code != "template_ignored" for finding in result.patch_findings)
            counts.update(commits=1, failed=is_faulty, flagged=is_flagged, barred=is_barred)
            if is_faulty:
                print(f"  {repo} {commit[:10]} {', '.join(errors or result.failures)}: {title}")
    print(
        f"{name}: of {counts['commits']} merged commits {counts['failed']} fail, {counts['flagged']} have a finding; "
        f"{counts['barred']} would break their project's AI policy; {counts['unreadable']} could not be read"
    )


def speed(folder: Path) -> None:
    """Patches that edit three lines in ten, in copies of the code and tests of this project."""
    root = Path(__file__).parent.parent
    sources = {
        path.relative_to(root).as_posix(): path.read_text(encoding="utf-8")
        for path in sorted(root.glob("[st]*/**/*.py"))
    }
    installed = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    for label, wanted in (("ordinary", 100), ("50,000 lines", 50_000), ("500,000 lines", 500_000)):
        repo = Repository(folder / label)
        before, after, size = {"CONTRIBUTING.md": "Run the tests.\n", "pyproject.toml": "[project]\n"}, {}, 0
        for copy in range(1000):
            for path, text in sources.items():
                if size < wanted and (copy or "/rules/" in path or wanted > 100):
                    lines = text.splitlines()
                    edited = [line.replace("e", "a") if number % 10 < 3 else line for number, line in enumerate(lines)]
                    before[f"c{copy}/{path}"], after[f"c{copy}/{path}"] = text, "\n".join(edited) + "\n"
                    size += 2 * sum(old != new for old, new in zip(lines, edited, strict=True))
        repo.commit(before)
        repo.write(after)
        (folder / "change.diff").write_bytes(subprocess.check_output(["git", "diff"], cwd=repo))
        for mode, arguments in (("branch", [repo]), ("diff", ["--diff", folder / "change.diff"])):
            command = [OUTRIDER, "check", *arguments, "--json"]
            cost = median(
                lambda command=command: run(command, cwd=folder, env=installed), repeats=5 if wanted < 10**4 else 1
            )
            print(f"{label} ({size:,} changed), {mode}: {cost.cpu:.2f} s of CPU, {cost.megabytes:.0f} MB")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--only", choices=("pairs", "agents", "commits", "speed"), help="run one part")
    parser.add_argument("--repo", action="append", help="owner/name of other repositories whose commits to judge")
    parser.add_argument("--without", action="append", default=[], help="owner/name whose agents' patches to leave out")
    given = parser.parse_args()
    with scratch() as folder:
        if given.only in (None, "pairs"):
            pairs(given.corpora)
        if given.only in (None, "agents"):
            agent_patches(given.corpora, given.without)
        if given.only in (None, "commits"):
            sets = {"given": given.repo} if given.repo else {"tuned": TUNED.split(), "held out": HELD_OUT.split()}
            for name, repos in sets.items():
                merged_commits(name, repos, given.clones)
        if given.only in (None, "speed"):
            speed(folder)


if __name__ == "__main__":
    main()
