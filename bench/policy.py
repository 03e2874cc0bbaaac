"""How often `outrider policy` is right on labelled documents, and what it costs, beside the peer `aipr`."""

import json
import shutil
import statistics
from collections import Counter
from functools import partial
from pathlib import Path

from bench import policy_examples as data
from bench.measure import OUTRIDER, cpu_of, find_clone, run, scratch
from bench.policy_examples import Example
from outrider.engine.policy import classify_texts
from outrider.workflows.policy import policy

PEER_STANCES = {
    "human_only": "banned",
    "disclose_ok": "conditional",
    "permissive": "welcome",
    "unknown": "silent",
}


def print_accuracy(name: str, examples: list[Example], stances: list[str]) -> None:
    pairs = list(zip(examples, stances, strict=True))
    bans = [stance == "banned" for example, stance in pairs if example.stances == {"banned"}]
    others = [stance == "banned" for example, stance in pairs if "banned" not in example.stances]
    welcomed = sum(stance == "welcome" for example, stance in pairs if example.stances == {"banned"})
    right = sum(stance in example.stances for example, stance in pairs)
    print(
        f"{name:44} bans found {sum(bans)}/{len(bans)}, false bans {sum(others)}/{len(others)}, "
        f"stances right {right}/{len(pairs)}, bans read as welcome {welcomed}"
    )


def measure_documents(name: str, examples: list[Example]) -> None:
    verdicts = [classify_texts({example.path: example.text}) for example in examples]
    print_accuracy(f"outrider, {name}", examples, [verdict.stance for verdict in verdicts])
    pairs = [
        (example.conditions, set(verdict.conditions))
        for example, verdict in zip(examples, verdicts, strict=True)
        if example.stances == {"conditional"} and example.conditions is not None
    ]
    both = sum(len(wanted & found) for wanted, found in pairs)
    print(f"  conditions: {both}/{sum(len(wanted) for wanted, _ in pairs)} found, ", end="")
    print(f"{both}/{sum(len(found) for _, found in pairs)} of those reported are right")


def measure_peer(name: str, examples: list[Example], peer: str, folder: Path) -> None:
    ours, theirs = [], []
    for example in examples:
        file = folder / Path(example.path).name
        file.write_text(example.text, "utf-8")
        ours.append(run([OUTRIDER, "policy", "--json", file]))
        theirs.append(run([peer, "--json", "--text", file]))
    for restrictive in ("conditional", "banned"):
        meanings = PEER_STANCES | {"restrictive": restrictive}
        stances = [meanings[json.loads(cost.output)["verdict"]] for cost in theirs]
        print_accuracy(f"aipr, {name}, restrictive as {restrictive}", examples, stances)
    our, their = (1000 * statistics.median(cost.cpu for cost in costs) for costs in (ours, theirs))
    print(f"  median CPU of one command: outrider {our:.0f} ms, aipr {their:.0f} ms")


def measure_clones(clones: Path) -> None:
    found = filter(None, (find_clone(clones, folder.name.replace("+", "/")) for folder in sorted(clones.iterdir())))
    repositories = list(found)
    costs = [cpu_of(partial(policy, repository)) for repository in repositories]  # Before the cache holds them.
    stances = Counter(result.stance for result in policy(*repositories))
    print(f"{len(costs)} repositories: {dict(stances.most_common())}")
    print(f"CPU of one, git included: median {statistics.median(costs) * 1000:.0f} ms, most {max(costs) * 1000:.0f} ms")


def main() -> None:
    parser = data.policy_options(__doc__)
    parser.add_argument("--peer", default=shutil.which("aipr"), help="the `aipr` command, from the package aipr-py")
    arguments = parser.parse_args()
    sets = {"held-out passages": data.passages("passages_held_out.txt")}
    if arguments.documents:
        sets["held-out real documents"] = data.real_documents("real_held_out.txt", arguments.documents)
    if arguments.corpora:
        sets["the corpus (fitted)"] = data.corpus(arguments.corpora)
    with scratch() as folder:
        for name, examples in ((name, list(examples)) for name, examples in sets.items()):
            measure_documents(name, examples)
            if arguments.peer and examples:
                measure_peer(name, examples, arguments.peer, folder)
        if arguments.clones:
            measure_clones(arguments.clones)
    for needed in ("documents", "corpora", "clones", "peer"):
        if not getattr(arguments, needed):
            print(f"skipped: what needs --{needed}")


if __name__ == "__main__":
    main()
