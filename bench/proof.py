"""How often `check --run` gives the right status, on variants of a repository's real fixes and on its merged commits.

    python -m bench.proof CLONE 'COMMAND' [--fixes N] [--merged N]

CLONE is a scratch clone with its dependencies installed; its work tree is overwritten. COMMAND runs its whole suite.
Only that command's exit code decides what the right status is, so outrider has no part in the truth.
"""

import argparse
import posixpath
import random
import statistics
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import outrider
from outrider.engine.check.claims import claims_a_fix
from outrider.engine.toolchain.roles import describe_file, is_source, is_test

_RECENT_COMMITS = 300
_MUTATIONS = ((" == ", " != "), (" === ", " !== "), (" + 1", " + 2"), (" < ", " > "))
_MUTATIONS_TRIED = 5
_FILES_OF_A_SMALL_CHANGE = 4
_INLINE_TESTS = "#[cfg(test)]\nmod "


class Clone:
    def __init__(self, path: Path, command: str) -> None:
        self.path = path
        self.command = command
        self.suite_seconds = 0.0
        """The time of the latest run of the suite that passed."""

    def git(self, *arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=self.path, text=True, errors="replace")

    def changed(self, commit: str) -> list[str]:
        return self.git("diff", "--name-only", "--no-renames", f"{commit}^", commit).splitlines()

    def lay_out(self, commit: str, *, source: bool, tests: bool) -> None:
        """Check out the commit's parent, with the commit's change to the source, to the tests, or to both."""
        self.lay_out_files(commit, [])
        for path in self.changed(commit):
            if source != tests and self.changes_inline_tests(commit, path):
                code = self.text(commit if source else f"{commit}^", path).partition(_INLINE_TESTS)[0]
                (self.path / path).write_text(code + self.inline_tests(commit if tests else f"{commit}^", path))
            elif tests if is_test(path) else source:
                self._restore(commit, path)

    def lay_out_files(self, commit: str, paths: list[str]) -> None:
        """Check out the commit's parent, with the commit's version of these files."""
        self.git("checkout", "--quiet", "--force", "--detach", f"{commit}^")
        self.git("clean", "--quiet", "-fd", "--exclude=.venv", "--exclude=node_modules")
        for path in paths:
            self._restore(commit, path)

    def _restore(self, commit: str, path: str) -> None:
        self.git("restore", f"--source={commit}", "--worktree", "--staged", "--", path)

    def text(self, commit: str, path: str) -> str:
        shown = subprocess.run(["git", "show", f"{commit}:{path}"], cwd=self.path, capture_output=True, text=True)
        return shown.stdout

    def inline_tests(self, commit: str, path: str) -> str:
        return "".join(self.text(commit, path).partition(_INLINE_TESTS)[1:])

    def changes_inline_tests(self, commit: str, path: str) -> bool:
        if not path.endswith(".rs") or not is_source(path):
            return False
        return self.inline_tests(commit, path) != self.inline_tests(f"{commit}^", path)

    def changed_tests(self, commit: str) -> list[str]:
        return [path for path in self.changed(commit) if is_test(path) or self.changes_inline_tests(commit, path)]

    def suite_passes(self) -> bool:
        started = time.monotonic()
        done = subprocess.run(["timeout", "-s", "KILL", "120", "sh", "-c", self.command], cwd=self.path, **_SILENT)
        if done.returncode == 0:
            self.suite_seconds = time.monotonic() - started
        return done.returncode == 0


_SILENT = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def variants_of(clone: Clone, commit: str) -> Iterator[tuple[str, str]]:
    """Lay each variant of a fix out in the work tree, and yield its name with the status that it should get."""
    for source, tests, should_pass in ((False, False, True), (False, True, False), (True, True, True)):
        clone.lay_out(commit, source=source, tests=tests)
        if clone.suite_passes() != should_pass:
            return
    yield "good", "proven"
    if mutate(clone, commit):
        yield "regressing", "broken"
    clone.lay_out(commit, source=True, tests=False)
    if not clone.suite_passes():
        return
    yield "untested", "unproven"
    if add_idle_test(clone, clone.changed_tests(commit)) and clone.suite_passes():
        yield "idle test", "unproven"


def mutate(clone: Clone, commit: str) -> bool:
    """Change one operator anywhere in the source, so that the suite fails."""
    places = []
    for path in filter(is_source, clone.git("ls-files").splitlines()):
        lines = (clone.path / path).read_text(errors="replace").split("\n")
        for row, line in enumerate(lines):
            if line.strip().startswith(("if ", "return ")):
                places += [(path, row, old, new) for old, new in _MUTATIONS if old in line]
    for path, row, old, new in random.Random(commit).sample(places, min(_MUTATIONS_TRIED, len(places))):
        original = (clone.path / path).read_bytes()
        lines = original.split(b"\n")
        lines[row] = lines[row].replace(old.encode(), new.encode(), 1)
        (clone.path / path).write_bytes(b"\n".join(lines))
        if not clone.suite_passes():
            return True
        (clone.path / path).write_bytes(original)
    return False


def add_idle_test(clone: Clone, tests: list[str]) -> bool:
    """Add a test that passes whatever the source does to one of the files in which the real fix has its test."""
    for path in tests:
        file = clone.path / path
        if describe_file(path).role not in ("test", "source") or not file.exists():
            continue
        text = file.read_text()
        idle = {
            ".py": "\n\ndef test_length():\n    assert len(sorted([2, 1])) == 2\n",
            ".go": '\nfunc TestLength(t *testing.T) {\n\tif len([]int{2, 1}) != 2 {\n\t\tt.Fatal("length")\n\t}\n}\n',
            ".rs": "\n#[test]\nfn length() {\n    assert_eq!([2, 1].len(), 2);\n}\n",
        }.get(posixpath.splitext(path)[1])
        if idle is None:
            name = "it" if " it(" in text else "test"
            idle = f"\n{name}('length', () => {{\n  if ([2, 1].length !== 2) throw new Error('length');\n}});\n"
        file.write_text(text + idle)
        return True
    return False


def is_fix_with_test(clone: Clone, commit: str, subject: str) -> bool:
    paths = clone.changed(commit)
    is_fix = claims_a_fix(subject) or len(paths) <= _FILES_OF_A_SMALL_CHANGE
    return is_fix and any(map(is_source, paths)) and bool(clone.changed_tests(commit))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("command")
    parser.add_argument("--fixes", type=int, default=5)
    parser.add_argument("--merged", type=int, default=10)
    options = parser.parse_args()
    clone = Clone(options.clone, options.command)
    log = clone.git("log", "--no-merges", "--min-parents=1", f"-{_RECENT_COMMITS}", "--format=%H %s", "origin/HEAD")
    commits = [line.partition(" ")[::2] for line in log.splitlines()]

    tally: Counter[str] = Counter()
    own_seconds = []
    costs = defaultdict(list)
    for commit, subject in commits:
        if tally["good"] >= options.fixes:
            break
        for name, expected in variants_of(clone, commit) if is_fix_with_test(clone, commit, subject) else ():
            proof = outrider.check(clone.path, base="HEAD", run=True, title=subject).proof
            tally.update([name, "variants", *["right"] * (proof.status == expected)])
            own_seconds.append(proof.seconds - proof.test_seconds)
            costs[name].append(proof.seconds / clone.suite_seconds)
            if proof.status != expected:
                print(
                    f"{commit[:10]} {name}: {proof.status}, not {expected}. {proof.reason} {proof.broken[:3]}",
                    flush=True,
                )
    print(f"{tally['right']} of {tally['variants']} variants got the right status: {dict(tally)}")
    if own_seconds:
        print(f"outrider's own share of a run: {statistics.median(own_seconds):.2f} s at the median", flush=True)
    for name, ratios in costs.items():
        print(f"{name}: {statistics.median(ratios):.1f} times a run of the suite, at the median", flush=True)

    statuses: Counter[str] = Counter()
    with_code = (commit for commit, _ in commits if any(map(is_source, clone.changed(commit))))
    for commit, _ in zip(with_code, range(options.merged), strict=False):
        proof = outrider.check(clone.path, base=f"{commit}^", head=commit, run=True).proof
        statuses[proof.status] += 1
        if proof.status in ("broken", "unknown"):
            print(f"{commit[:10]} merged: {proof.status}. {proof.reason} {proof.broken[:3]}", flush=True)
    print(f"merged commits: {dict(statuses)}")


if __name__ == "__main__":
    main()
