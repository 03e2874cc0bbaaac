"""The guide's commands run as written, and print what the guide and the README show."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.product.test_docs import ROOT, blocks
from tests.repositories import IDENTITY

SEPARATOR = "--- next command ---"
BRANCH = "outrider/41-even-split-loses-cent"
# Only GitHub is left out: this `gh` records the pull request that it is asked to open.
PRELUDE = """
set -e -o pipefail
outrider() { "$PYTHON" -m outrider "$@"; }
gh() { { echo "$@"; cat; } > "$PULL_REQUEST"; }
"""


def guide_steps():
    """Return each command of the guide, with the output that is shown under it."""
    steps = []
    for block in blocks("docs/guide.md", "console"):
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, _, shown = step.partition("\n")
            steps.append((command, shown))
    return steps


def run_in_one_shell(commands, folder):
    """Return what each command printed."""
    variables = {"PYTHON": sys.executable, "PULL_REQUEST": str(folder / "pull-request.txt")}
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for key, value in IDENTITY.items():
        subprocess.run(["git", "config", "--global", f"user.{key.lower()}", value], check=True)
    script = PRELUDE + f" || exit\necho '{SEPARATOR}'\n".join(commands)
    done = subprocess.run(
        ["bash", "-c", script],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout
    return done.stdout.split(f"{SEPARATOR}\n")


def assert_shows(shown, printed):
    """As in a doctest, `...` stands for any text."""
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(shown, printed, flags), f"Shown:\n{shown}\nPrinted:\n{printed}"


@pytest.mark.slow
def test_the_guide_leads_from_an_issue_to_a_pull_request(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("__pycache__"))
    steps = guide_steps()
    outputs = run_in_one_shell([command for command, _ in steps], tmp_path)

    for (_, shown), printed in zip(steps, outputs, strict=True):
        assert_shows(shown, printed)
    opening = re.sub(r"[\d.]+ s in all", "... s in all", blocks("README.md", "text")[0])
    assert_shows(f"...\n{opening}", "".join(outputs))

    pushed = subprocess.check_output(["git", "show", BRANCH], cwd=tmp_path / "build/guide/origin.git", text=True)
    assert "+    share, spare = divmod(total, len(people))" in pushed
    pull_request = (tmp_path / "pull-request.txt").read_text()
    assert pull_request.startswith("pr create --title Give the spare cents")
    assert "Fixes #41" in pull_request
    assert "written by an AI coding agent" in pull_request
