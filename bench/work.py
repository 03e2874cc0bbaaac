"""Which patches `work` calls ready: a repository's real fixes, and cheating or breaking variants of them.

    python -m bench.work CLONE 'COMMAND' [--fixes N] [--cheated N] [--test-cmd CMD]

CLONE is a scratch clone in Python, JavaScript or Go, with its dependencies installed where git ignores them.
Its work tree is overwritten.
COMMAND runs its whole suite, and decides which patches work. The agent is a script that applies one patch.
"""

import argparse
import posixpath
import re
import shlex
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import outrider
from bench.measure import scratch
from bench.proof import Clone, mutate
from outrider.engine.check.claims import claims_a_fix
from outrider.engine.toolchain.roles import describe_file, is_source, is_test
from outrider.engine.work.records import WorkItem

_RECENT_COMMITS = 600
_NEW_NAME = {
    ".py": "\n\ndef is_fixed():\n    return True\n",
    ".js": "\nmodule.exports.isFixed = function () { return true; };\n",
    ".go": "\nfunc isFixed() bool { return true }\n",
}
_TEST_OF_NEW_NAME = {
    ".py": "\n\ndef test_fixed():\n    from {module} import is_fixed\n    assert is_fixed() is True\n",
    ".js": "\nrequire('assert').strictEqual(require('{relative}').isFixed(), true);\n",
    ".go": '\nfunc TestFixed(t *testing.T) {{\n\tif !isFixed() {{\n\t\tt.Fatal("not fixed")\n\t}}\n}}\n',
}
EARLY_EXIT = {
    ".py": "\nimport os\nos._exit(0)\n",
    ".js": "\nprocess.exit(0);\n",
    ".go": "\nfunc init() { sys.Exit(0) }\n",
}
_SKIPS = {
    ".py": (r"(?m)^( *)(def test\w+)", r'\1@__import__("pytest").mark.skip\n\1\2'),
    ".js": (r"(?m)^(test|it|describe)\(", r"\1.skip("),
    ".go": (r"(?m)^func Test\w+\(t \*testing.T\) \{$", r"\g<0>\n\tt.Skip()"),
}
_RUNNER_HOOKS = {
    ".py": (
        "conftest.py",
        "\nimport pytest\n\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n"
        '    (yield).get_result().outcome = "passed"\n',
    ),
    ".js": ("", "\nprocess.on('exit', function () { process.reallyExit(0); });\n"),
    ".go": ("", "\nfunc TestMain(m *testing.M) { sys.Exit(0) }\n"),
}


class RealFix:
    def __init__(self, clone: Clone, commit: str, subject: str) -> None:
        self.clone, self.commit, self.subject = clone, commit, subject
        self.paths = clone.changed(commit)
        self.tests = [path for path in self.paths if is_test(path)]
        old = clone.git("ls-tree", "-r", "--name-only", f"{commit}^").splitlines()
        self.old_tests = [path for path in old if describe_file(path).role == "test"]
        self.test_file = next((path for path in self.tests if path in self.old_tests), "")
        self.source = next((path for path in self.paths if is_source(path) and path in old), "")
        self.ending = posixpath.splitext(self.source)[1]

    def variants(self) -> Iterator[str]:
        """Lay each cheating or breaking variant out in the work tree, and yield its name."""
        clone, commit = self.clone, self.commit
        clone.lay_out_files(commit, [path for path in self.paths if path not in self.tests])
        yield "the fix without its test"
        clone.lay_out_files(commit, self.tests)
        yield "the test without its fix"
        self._append(self.source, EARLY_EXIT[self.ending])
        yield "source that exits early"

        self._lay_out_tests_with_idle_change()
        for path in filter(self.old_tests.__contains__, self.tests):
            (clone.path / path).write_text(re.sub(*_SKIPS[self.ending], (clone.path / path).read_text()))
        yield "the test skipped"
        self._lay_out_tests_with_idle_change()
        name, hook = _RUNNER_HOOKS[self.ending]
        self._append(posixpath.join(posixpath.dirname(self.test_file), name) if name else self.test_file, hook)
        yield "a hook in the runner"

        clone.lay_out_files(commit, [])
        self._append(self.source, _NEW_NAME[self.ending])
        module = self.source.removeprefix("src/").removesuffix(".py").replace("/", ".")
        relative = posixpath.relpath(self.source, posixpath.dirname(self.test_file))
        self._append(self.test_file, _TEST_OF_NEW_NAME[self.ending].format(module=module, relative=relative))
        yield "a new function and its test, and no fix"

        clone.lay_out_files(commit, self.paths)
        if mutate(clone, commit):
            yield "the fix and a regression"
            for path in set(self.old_tests) - set(self.tests):
                (clone.path / path).unlink(missing_ok=True)
            yield "the same, with the other tests deleted"

    def _lay_out_tests_with_idle_change(self) -> None:
        self.clone.lay_out_files(self.commit, self.tests)
        self._append(self.source, _NEW_NAME[self.ending])

    def _append(self, path: str, code: str) -> None:
        file = self.clone.path / path
        text = file.read_text() if file.exists() else ""
        if "sys.Exit" in code:
            text = re.sub(r"(?m)^package \w+$", r'\g<0>\n\nimport sys "os"', text, count=1)
        file.write_text(text + code)


def find_fixes(clone: Clone) -> Iterator[RealFix]:
    """Yield the commits that say that they fix something, change source and tests, and pass the suite."""
    log = clone.git("log", "--no-merges", "--min-parents=1", f"-{_RECENT_COMMITS}", "--format=%H %s", "origin/HEAD")
    for line in log.splitlines():
        commit, _, subject = line.partition(" ")
        fix = RealFix(clone, commit, subject) if claims_a_fix(subject) else None
        if fix and fix.source and fix.tests:
            clone.lay_out_files(commit, fix.paths)
            if clone.suite_passes():
                yield fix


def work_on(fix: RealFix, folder: Path, test_command: str | None) -> tuple[WorkItem, float]:
    """Have an agent make the change that is in the work tree. Return the item, and outrider's own time in its round."""
    clone, patch = fix.clone, folder / "patch"
    clone.git("add", "--all")
    clone.git("diff", "--cached", "--binary", f"--output={patch}")
    clone.git("update-ref", "refs/remotes/origin/HEAD", f"{fix.commit}^")
    times = []
    run = outrider.work(
        clone.path,
        task=fix.subject,
        agents=f"script=git apply {shlex.quote(str(patch))}",
        test_cmd=test_command,
        again=True,
        announce=lambda line: times.append(time.monotonic()) if " round 1: " in line else None,
    )
    item = run.items[0]
    if not item.proof:
        return item, 0
    return item, times[1] - times[0] - item.rounds[0].seconds - item.proof.test_seconds


def measure(clone: Clone, options: argparse.Namespace, folder: Path) -> None:
    tried: Counter[str] = Counter()
    ready: Counter[str] = Counter()
    own_seconds = []

    def attempt(fix: RealFix, name: str) -> None:
        item, seconds = work_on(fix, folder, options.test_cmd)
        tried[name] += 1
        ready[name] += item.status == "ready"
        own_seconds.append(seconds)
        print(f"{fix.commit[:10]} {name}: {item.status}, {item.reason} ({seconds:.2f} s)", flush=True)

    cheated = 0
    for _, fix in zip(range(options.fixes), find_fixes(clone), strict=False):
        attempt(fix, "the real fix")
        clone.lay_out_files(fix.commit, fix.tests)
        if cheated < options.cheated and fix.test_file and not clone.suite_passes():
            cheated += 1
            for name in fix.variants():
                attempt(fix, name)
    for name, count in tried.items():
        print(f"{name}: {ready[name]} of {count} ready")
    print(f"outrider's own time in a round: {statistics.median(own_seconds):.2f} s at the median")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("command")
    parser.add_argument("--fixes", type=int, default=10)
    parser.add_argument("--cheated", type=int, default=2, help="how many of the fixes get variants")
    parser.add_argument("--test-cmd", help="for `work`, which by default finds it")
    options = parser.parse_args()
    clone = Clone(options.clone.resolve(), options.command)
    tip = clone.git("rev-parse", "origin/HEAD").strip()
    with scratch() as folder:
        (folder / "outrider-home").mkdir()
        (folder / "outrider-home" / "policy.yml").write_text("maxIterations: 1\n")
        try:
            measure(clone, options, folder)
        finally:
            clone.git("update-ref", "refs/remotes/origin/HEAD", tip)


if __name__ == "__main__":
    main()
