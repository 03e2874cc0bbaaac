"""Bad patches with their innocent twins, from the model-labelled files in `pairs/`.

A pair starts with `=== code | title`. The bad patch must get an error with that code, and its twin no finding at all.
`=== code warning` asks for a warning in its place, and `=== code error warning` for an error and, in the twin, a
warning. `whole` after these says that the pair needs its repository, and `hunks` that it is about a bare diff.
`large` gives the twin 90 more lines of other work. A second `| title` is the twin's own.

Each of its files starts with `@ path`. The first column says where a line is:

    space  in all three versions        -  removed by both patches     +  added by both
    b      removed by the bad patch     B  added by the bad patch
    g      removed by the good patch    G  added by the good patch
    !      as B, and this very line must get an error; with ?, a warning

`~` stands for eight unchanged lines, which put what is above it out of a hunk's sight. `<noise>` is a random-looking
value, so that the files themselves hold no credential.
"""

import re
from dataclasses import dataclass, field
from difflib import unified_diff
from itertools import product
from pathlib import Path

from outrider.engine.check.diff import parse_diff
from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.check.rules import find_faults
from outrider.engine.check.series import squash

NOISE = "q7Lm2" + "Xv9Rt" + "4Kp8Z" + "w3Hn6" + "Jd5Bc" + "1Fy7G" + "s2Ue9V"
SEVERITIES = {"!": "error", "?": "warning"}
MARKS = {"before": " -bg", "bad": " +Bg!?", "good": " +Gb"}


class Files:
    """A repository of these files, as the rules see one."""

    def __init__(self, files):
        self._files = files

    def entries(self, folder=""):
        prefix = f"{folder}/" if folder else ""
        return sorted({path.removeprefix(prefix).partition("/")[0] for path in self._files if path.startswith(prefix)})

    def read(self, path):
        return self._files.get(path)

    def has_module(self, name):
        return any(name in path.rpartition(".")[0].split("/") for path in self._files)

    def grep(self, pattern, extensions):
        texts = [text for path, text in self._files.items() if path.rpartition(".")[2] in extensions.split()]
        return "\n".join(found[0] for text in texts for found in re.finditer(pattern, text, re.MULTILINE))


@dataclass
class Pair:
    name: str
    code: str
    options: list[str]
    titles: dict[str, str]
    lines: dict[str, list[str]] = field(default_factory=dict)
    diffs: dict[str, str] = field(default_factory=dict)

    @property
    def modes(self):
        """Whether the rules get the whole files, for each way in which the pair is judged."""
        if "whole" in self.options:
            return [True]
        return [False] if "hunks" in self.options else [False, True]

    def expected(self, version):
        severities = [option for option in self.options if option in ("error", "warning")] or ["error"]
        return severities[:1] if version == "bad" else severities[1:]

    def faults(self):
        """Return how the rules' findings differ from what the pair asks for."""
        faults = []
        for whole, version in product(self.modes, ("bad", "good")):
            # Most pairs are fragments, which use names that they do not define and leave out the fix itself.
            found = [
                finding
                for finding in self.findings(version, whole=whole)
                if finding.code == self.code or finding.code not in ("undefined_name", "no_change")
            ]
            severities = sorted({finding.severity for finding in found if finding.code == self.code})[:1]
            has_others = version == "good" and any(finding.code != self.code for finding in found)
            places = {(finding.path, finding.line, finding.severity) for finding in found if finding.code == self.code}
            misses_a_line = version == "bad" and not self.marked_lines() <= places
            if severities != self.expected(version) or has_others or misses_a_line:
                faults.append((version, "whole" if whole else "hunks", found))
        return faults

    def files(self, version):
        kept = {
            path: [line[1:] for line in lines if (line[:1] or " ") in MARKS[version]]
            for path, lines in self.lines.items()
        }
        if version == "good" and "large" in self.options:
            kept["src/table.py"] = [f"ROW_{number} = {number}" for number in range(90)]
        return {path: "\n".join(lines) + "\n" for path, lines in kept.items() if any(lines)}

    def marked_lines(self):
        """Return the path, the line and the severity of each finding that the bad patch is marked with."""
        marked = set()
        for path, lines in self.lines.items():
            kept = [line for line in lines if (line[:1] or " ") in MARKS["bad"]]
            marked |= {
                (path, number, SEVERITIES[line[0]]) for number, line in enumerate(kept, 1) if line[:1] in SEVERITIES
            }
        return marked

    def diff(self, version):
        if version not in self.diffs:
            self.diffs[version] = diff_of(self.files("before"), self.files(version))
        return self.diffs[version]

    def findings(self, version, *, whole=False):
        """From the hunks alone, or with both versions of each file."""
        versions = (self.files("before"), self.files(version)) if whole else None
        project = Files(self.files("before")) if "whole" in self.options else None
        return find_faults(Patch(patch_files(self.diff(version), versions), self.titles[version], project=project))


def diff_of(before, after):
    """Return the diff between two sets of files, as git writes it."""
    lines = []
    for path in sorted(before.keys() | after.keys()):
        names = (f"a/{path}" if path in before else "/dev/null", f"b/{path}" if path in after else "/dev/null")
        old, new = before.get(path, "").split("\n")[:-1], after.get(path, "").split("\n")[:-1]
        for line in unified_diff(old, new, *names, lineterm=""):
            lines.append(f"{line} {_heading(old, line)}" if line.startswith("@@") else line)
    return "".join(f"{line}\n" for line in lines)


def _heading(old_lines, header):
    """By default git names the nearest line above a hunk that starts with a letter."""
    start = int(re.search(r"\d+", header)[0])
    return next((line for line in reversed(old_lines[: max(0, start - 1)]) if line[:1].isalpha()), "")


def patch_files(text, versions=None):
    diffs = squash(parse_diff(text).files) if text else []
    for diff in diffs if versions else ():
        diff.versions = versions[0].get(diff.path, ""), versions[1].get(diff.path, "")
    return list(map(PatchFile, diffs))


def patch_of(before, after, title="", *, whole=True):
    return Patch(patch_files(diff_of(before, after), (before, after) if whole else None), title)


def read_pairs(file):
    pairs = []
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("=== "):
            head, *titles = (part.strip() for part in line[4:].split("|"))
            code, *options = head.split()
            pairs.append(Pair(f"{file.stem}:{number}", code, options, {"bad": titles[0], "good": titles[-1]}))
        elif line.startswith("@ "):
            lines = pairs[-1].lines[line[2:]] = []
        else:
            lines += [""] * 8 if line == "~" else [line.replace("<noise>", NOISE)]
    return pairs


PAIRS = [pair for file in sorted(Path(__file__).with_name("pairs").glob("*.txt")) for pair in read_pairs(file)]
