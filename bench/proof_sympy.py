"""Whether `check --run` finds the regressions in real agents' patches to sympy, and what good patches cost there.

    VIRTUAL_ENV=ENV python -m bench.proof_sympy CLONE --corpora PATH [--good] [--first N]

CLONE is a scratch clone of sympy; its work tree is overwritten. ENV has Python 3.9, mpmath 1.3, pytest 7 and py.
"""

import gzip
import json
import statistics
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

import outrider
from bench.measure import options, scratch


def choose_runs(runs: list[dict[str, Any]], *, good: bool) -> list[dict[str, Any]]:
    """A good patch resolved its task, breaks no test beside it, and has a test of its own that shows the fix."""
    if not good:
        regressions = [run for run in runs if run["related_tests"].get("n_broke_not_updated")]
        return sorted(regressions, key=lambda run: run["related_tests"]["cpu"])
    resolved = [run for run in runs if run["resolved"] and not run["related_tests"].get("n_broke")]
    return [run for run in resolved if run["own_tests"].get("fail_before_pass_after")]


def prove(clone: Path, run: dict[str, Any], diff: str) -> outrider.Proof:
    subprocess.run(["git", "checkout", "-qf", "--detach", run["base_commit"]], cwd=clone, check=True)
    subprocess.run(["git", "update-ref", "refs/remotes/origin/HEAD", "HEAD"], cwd=clone, check=True)
    proof = outrider.check(clone, diff_text=diff, run=True).proof
    known = run["related_tests"].get("n_broke_not_updated", 0)
    print(
        f"{run['id']}: {proof.status}, {len(proof.broken)} broken of {known} known, {proof.passed_count} passed; "
        f"{proof.seconds:.1f} s, of which tests {proof.test_seconds:.1f}. {proof.reason}",
        flush=True,
    )
    return proof


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--good", action="store_true", help="run the good patches in place of the regressions")
    parser.add_argument("--first", type=int, help="run only this many")
    given = parser.parse_args()
    folder = given.corpora / "agent-patches"
    with gzip.open(folder / "patches.jsonl.gz", "rt") as lines:
        diffs = {patch["id"]: patch["diff"] for patch in map(json.loads, lines)}
    runs = list(map(json.loads, (folder / "sympy-runs.jsonl").read_text().splitlines()))

    with scratch():
        proofs = [
            prove(given.clone, run, diffs[run["id"]]) for run in choose_runs(runs, good=given.good)[: given.first]
        ]
    print(f"statuses: {dict(Counter(proof.status for proof in proofs))}")
    print(f"median: {statistics.median(proof.seconds for proof in proofs):.1f} s")
    print(f"tests that passed: {statistics.median(proof.passed_count for proof in proofs):.0f} at the median")
    print(f"outrider's own share: {statistics.median(proof.seconds - proof.test_seconds for proof in proofs):.2f} s")


if __name__ == "__main__":
    main()
