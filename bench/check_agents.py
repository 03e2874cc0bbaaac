"""How `check` judges patches by real agents, from their diffs alone. `bench.check` runs this.

What a patch has is worked out by means that share nothing with the rules: the place of a file, and a count of braces.
"""

import gzip
import json
import re
import zlib
from collections import Counter, defaultdict
from pathlib import Path

from outrider.engine.check.diff import FileDiff
from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.check.rules import find_faults
from outrider.errors import InputError
from outrider.sources.changes import read_diff

GROUPS = (
    "a stray file",
    "a stray file or a new example",
    "unbalanced braces",
    "working, with none of these",
    "working",
    "broken",
)
USUAL_FOLDERS = re.compile(r"tests?|testing|docs?|changelog|examples|benches|src")
LITERAL = re.compile(r'"(?:[^"\\]|\\.)*"' + r"|'.'|//.*")


def is_held_out(repo: str) -> bool:
    return zlib.crc32(repo.encode()) % 3 == 0


def has_unbalanced_braces(file: FileDiff) -> bool:
    surplus = 0
    for line in file.lines:
        code = LITERAL.sub("", line.text)
        surplus += (code.count("{") - code.count("}")) * {"+": 1, "-": -1, " ": 0}[line.sign]
    return file.path.endswith(".rs") and surplus != 0


def is_stray(path: str, known_folders: set[str]) -> bool:
    """A new file at the root, or in a top folder in which no agent ever edited a file."""
    top, slash, _ = path.partition("/")
    return not slash or (top not in known_folders and not USUAL_FOLDERS.fullmatch(top))


def groups_of(files: list[FileDiff], resolved: bool | None, known_folders: set[str]) -> list[str]:
    new_paths = [file.path for file in files if file.is_new]
    has_stray = any(is_stray(path, known_folders) for path in new_paths)
    has_example = any("examples" in path.split("/") for path in new_paths)
    is_unbalanced = any(map(has_unbalanced_braces, files))
    is_clean = not (has_stray or has_example or is_unbalanced)
    fits = (has_stray, has_stray or has_example, is_unbalanced, resolved and is_clean, resolved, resolved is False)
    return [group for group, does_fit in zip(GROUPS, fits, strict=True) if does_fit]


def agent_patches(corpora: Path | None, without: list[str]) -> None:
    if not corpora:
        print("skipped agent-patches: no --corpora")
        return
    patches, unreadable = [], 0
    known_folders: defaultdict[str, set[str]] = defaultdict(set)
    with gzip.open(corpora / "agent-patches" / "patches.jsonl.gz") as lines:
        rows = [row for row in map(json.loads, lines) if row["repo"] not in without]
    for row in rows:
        try:
            files = read_diff(row["diff"], row["id"]).files
        except InputError:
            unreadable += 1
            continue
        patches.append((row, files))
        known_folders[row["repo"]].update(file.path.partition("/")[0] for file in files if not file.is_new)

    totals: Counter[tuple[bool, str]] = Counter()
    failed: Counter[tuple[bool, str]] = Counter()
    for row, files in patches:
        fails = any(found.severity == "error" for found in find_faults(Patch(list(map(PatchFile, files)))))
        for group in groups_of(files, row["resolved"], known_folders[row["repo"]]):
            totals[is_held_out(row["repo"]), group] += 1
            failed[is_held_out(row["repo"]), group] += fails
    print(f"agents' patches: {len(patches)} read, {unreadable} refused as malformed")
    for held_out in (False, True):
        for group in GROUPS:
            count, total = failed[held_out, group], totals[held_out, group]
            part = "held out" if held_out else "tuned"
            print(f"  {part}, {group}: {count} of {total} fail ({count / (total or 1):.1%})")
