"""Whether `check --run` finds the regressions in real agents' patches to sympy, and what it costs there.

    VIRTUAL_ENV=ENV python -m bench.proof_sympy CLONE --corpora PATH

CLONE is a scratch clone of sympy; its work tree is overwritten. ENV has Python 3.9, mpmath 1.3, pytest 7 and py.
"""

import gzip
import json
import statistics
import subprocess
from pathlib import Path

import outrider
from bench.measure import options


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("clone", type=Path)
    given = parser.parse_args()
    folder = given.corpora / "agent-patches"
    with gzip.open(folder / "patches.jsonl.gz", "rt") as lines:
        diffs = {patch["id"]: patch["diff"] for patch in map(json.loads, lines)}
    runs = map(json.loads, (folder / "sympy-runs.jsonl").read_text().splitlines())
    regressions = [run for run in runs if run["related_tests"].get("n_broke_not_updated")]
    regressions.sort(key=lambda run: run["related_tests"]["cpu"])

    proofs = []
    for run in regressions:
        subprocess.run(["git", "checkout", "-qf", "--detach", run["base_commit"]], cwd=given.clone, check=True)
        subprocess.run(["git", "update-ref", "refs/remotes/origin/HEAD", "HEAD"], cwd=given.clone, check=True)
        proof = outrider.check(given.clone, diff_text=diffs[run["id"]], run=True).proof
        proofs.append(proof)
        known = run["related_tests"]
        print(
            f"{run['id']}: {proof.status}, {len(proof.broken)} broken of {known['n_broke_not_updated']} known; "
            f"{proof.seconds:.1f} s, of which tests {proof.test_seconds:.1f}. {proof.reason}"
        )
    print(f"{sum(proof.status == 'broken' for proof in proofs)} of {len(proofs)} are broken")
    print(f"median: {statistics.median(proof.seconds for proof in proofs):.1f} s")
    print(f"outrider's own share: {statistics.median(proof.seconds - proof.test_seconds for proof in proofs):.2f} s")


if __name__ == "__main__":
    main()
