"""Scout the example project, and take its best issue to a proven branch: `python examples/run_demo.py FOLDER`.

All that it makes, outrider's own data included, goes in FOLDER.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from outrider.errors import InputError
from outrider.harness.sandbox import require_sandbox

EXAMPLES = Path(__file__).resolve().parent
# The example's issues are dated, so the demo fixes the present.
ISSUES = ["--issues", str(EXAMPLES / "issues.json"), "--now", "2026-07-01"]


def make_clone(clone: Path) -> None:
    shutil.copytree(EXAMPLES / "demo", clone, ignore=shutil.ignore_patterns("__pycache__"))
    for arguments in (
        "init --quiet --initial-branch=main",
        "config user.name Demo",
        "config user.email demo@example.com",
        "add --all",
        "-c commit.gpgSign=false commit --quiet --no-verify --message 'Split bills evenly'",
    ):
        subprocess.run(["git", *shlex.split(arguments)], cwd=clone, check=True)


def sandbox_options() -> list[str]:
    try:
        require_sandbox()
    except InputError:
        print("This machine has no sandbox, so the example's own script and tests run unconfined.")
        return ["--no-sandbox"]
    return []


def outrider(*arguments: str) -> None:
    print(f"\n$ outrider {shlex.join(arguments).replace(os.getcwd() + os.sep, '')}", flush=True)
    subprocess.run([sys.executable, "-m", "outrider", *arguments], check=True)


def main(folder: Path) -> None:
    clone, home = folder / "tally", folder / "home"
    for made_before in (clone, home):
        shutil.rmtree(made_before, ignore_errors=True)
    make_clone(clone)
    os.environ["OUTRIDER_HOME"] = str(home)
    outrider("scout", str(clone), *ISSUES, "--limit", "3")

    print("\nThe agent below is a scripted stand-in, not a model. For a real one, write --agent claude.")
    agent = f"scripted-stand-in={shlex.join(['python3', str(EXAMPLES / 'stand_in_agent.py')])}"
    outrider("work", str(clone), *ISSUES, "--agent", agent, "--html", str(folder / "work.html"), *sandbox_options())
    print(f"Set OUTRIDER_HOME={home} for that, or open {folder / 'work.html'}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
