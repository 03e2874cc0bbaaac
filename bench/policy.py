"""How often `outrider policy` is right on labelled documents, and what it costs, beside the peer `aipr`."""

import hashlib
import json
import shutil
import statistics
from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bench.measure import OUTRIDER, cpu_of, find_clone, options, run, scratch
from outrider.workflows.policy import policy

PEER_STANCES = {
    "human_only": "banned",
    "disclose_ok": "conditional",
    "permissive": "welcome",
    "unknown": "silent",
}


class Label(NamedTuple):
    repo: str
    folder: Path
    file: Path
    stance: str
    conditions: set[str]
    ambiguous: bool


def read_labels(corpus: Path) -> list[Label]:
    rows = map(json.loads, (corpus / "labels.jsonl").read_text("utf-8").splitlines())
    return [
        Label(
            row["repo"],
            corpus / row["dir"],
            corpus / row["dir"] / row["path"],
            row["stance"],
            set(row["conditions"]),
            row["ambiguous"],
        )
        for row in rows
    ]


def set_aside(labels: list[Label]) -> list[Label]:
    """Every third document of each stance, in the order of a hash of its repository's name."""
    ordered = sorted(labels, key=lambda label: hashlib.sha256(label.repo.encode()).hexdigest())
    stances = sorted({label.stance for label in labels})
    return [label for stance in stances for label in [each for each in ordered if each.stance == stance][::3]]


def print_accuracy(name: str, labels: list[Label], stances: Mapping[str, str]) -> None:
    bans = [stances[label.repo] == "banned" for label in labels if label.stance == "banned"]
    others = [stances[label.repo] == "banned" for label in labels if label.stance != "banned"]
    right = sum(stances[label.repo] == label.stance for label in labels)
    print(
        f"{name:34} bans found {sum(bans)}/{len(bans)}, false bans {sum(others)}/{len(others)}, "
        f"stances right {right}/{len(labels)}"
    )


def measure_documents(labels: list[Label]) -> None:
    verdicts = {label.repo: policy(label.file)[0] for label in labels}
    stances = {repo: verdict.stance for repo, verdict in verdicts.items()}
    print_accuracy("outrider, all", labels, stances)
    print_accuracy("outrider, without ambiguous rows", [label for label in labels if not label.ambiguous], stances)
    print_accuracy("outrider, the third set aside", set_aside(labels), stances)
    by_folder = {label.repo: policy(label.folder)[0].stance for label in labels}
    print_accuracy("outrider, given only the folder", labels, by_folder)
    pairs = [(label.conditions, set(verdicts[label.repo].conditions)) for label in labels]
    both = sum(len(wanted & found) for wanted, found in pairs)
    print(f"conditions: {both}/{sum(len(wanted) for wanted, _ in pairs)} found, ", end="")
    print(f"{both}/{sum(len(found) for _, found in pairs)} of those reported are right")


def measure_peer(labels: list[Label], peer: str) -> None:
    theirs = {label.repo: run([peer, "--json", "--text", label.file]) for label in labels}
    verdicts = {repo: json.loads(cost.output)["verdict"] for repo, cost in theirs.items()}
    for restrictive in ("conditional", "banned"):
        meanings = PEER_STANCES | {"restrictive": restrictive}
        stances = {repo: meanings[verdict] for repo, verdict in verdicts.items()}
        print_accuracy(f"aipr, restrictive as {restrictive}", labels, stances)
    ours = statistics.median(run([OUTRIDER, "policy", "--json", label.file]).cpu for label in labels)
    their = statistics.median(cost.cpu for cost in theirs.values())
    print(f"median CPU of one command: outrider {ours * 1000:.0f} ms, aipr {their * 1000:.0f} ms ({their / ours:.1f}x)")


def measure_clones(clones: Path) -> None:
    found = filter(None, (find_clone(clones, folder.name.replace("+", "/")) for folder in sorted(clones.iterdir())))
    repositories = list(found)
    stances = Counter(result.stance for result in policy(*repositories))
    costs = [cpu_of(partial(policy, repository)) for repository in repositories]
    print(f"{len(costs)} repositories: {dict(stances.most_common())}")
    print(f"CPU of one, git included: median {statistics.median(costs) * 1000:.0f} ms, most {max(costs) * 1000:.0f} ms")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--peer", default=shutil.which("aipr"), help="the `aipr` command, from the package aipr-py")
    arguments = parser.parse_args()
    with scratch():
        if not arguments.corpora:
            print("skipped: accuracy and the peer, which need --corpora")
        else:
            labels = read_labels(arguments.corpora / "policies")
            measure_documents(labels)
            if arguments.peer:
                measure_peer(labels, arguments.peer)
            else:
                print("skipped: the peer, which needs `pip install aipr-py` or --peer")
        if arguments.clones:
            measure_clones(arguments.clones)
        else:
            print("skipped: whole repositories, which need --clones")


if __name__ == "__main__":
    main()
