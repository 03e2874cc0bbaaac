"""Bad patches with their innocent twins, from the model-labelled files in `pairs/`.

A pair starts with `=== code | title`, and each of its files with `@ path`. The first column says where a line is:

    space  in all three versions        -  removed by both patches     +  added by both
    b      removed by the bad patch     B  added by the bad patch
    g      removed by the good patch    G  added by the good patch

`~` stands for eight unchanged lines, which put what is above it out of a hunk's sight. `<noise>` is a random-looking
value, so that the files themselves hold no credential.
"""

import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from outrider.engine.check.diff import parse_diff
from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.check.rules import find_faults
from outrider.engine.check.series import squash

NOISE = "q7Lm2" + "Xv9Rt" + "4Kp8Z" + "w3Hn6" + "Jd5Bc" + "1Fy7G" + "s2Ue9V"
MARKS = {"before": " -bg", "bad": " +Bg", "good": " +Gb"}


@dataclass
class Pair:
    name: str
    code: str
    title: str
    lines: dict[str, list[str]] = field(default_factory=dict)
    diffs: dict[str, str] = field(default_factory=dict)

    def files(self, version):
        kept = {
            path: [line[1:] for line in lines if (line[:1] or " ") in MARKS[version]]
            for path, lines in self.lines.items()
        }
        return {path: "\n".join(lines) + "\n" for path, lines in kept.items() if any(lines)}

    def diff(self, version):
        if version not in self.diffs:
            self.diffs[version] = self._ask_git(version)
        return self.diffs[version]

    def _ask_git(self, version):
        with tempfile.TemporaryDirectory() as folder:
            for side, files in (("a", self.files("before")), ("b", self.files(version))):
                Path(folder, side).mkdir()
                for path, text in files.items():
                    Path(folder, side, path).parent.mkdir(parents=True, exist_ok=True)
                    Path(folder, side, path).write_text(text, encoding="utf-8")
            command = ["git", "diff", "--no-index", "--no-prefix", "--no-renames", "a", "b"]
            lines = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8").stdout.split("\n")
        return "\n".join(_git_header(line) if line.startswith("diff --git") else line for line in lines)

    def findings(self, version, *, whole=False):
        """From the hunks alone, or with both versions of each file."""
        text = self.diff(version)
        diffs = squash(parse_diff(text).files) if text else []
        for diff in diffs if whole else ():
            diff.versions = self.files("before").get(diff.path, ""), self.files(version).get(diff.path, "")
        return find_faults(Patch(list(map(PatchFile, diffs)), self.title))


def _git_header(line):
    path = line[len("diff --git ") :][2 : (len(line) - len("diff --git ")) // 2]
    return f"diff --git a/{path} b/{path}"


def read_pairs(file):
    pairs = []
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("=== "):
            pairs.append(Pair(f"{file.stem}:{number}", *line[4:].split(" | ")))
        elif line.startswith("@ "):
            lines = pairs[-1].lines[line[2:]] = []
        else:
            lines += [""] * 8 if line == "~" else [line.replace("<noise>", NOISE)]
    return pairs


BATCHES = {file.stem: read_pairs(file) for file in sorted(Path(__file__).with_name("pairs").glob("*.txt"))}
