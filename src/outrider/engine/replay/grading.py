"""The files on which an attempt is graded: the agent's code under the real tests and the real test configuration."""

import posixpath
import re
import sys
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

from outrider.engine.edits import SYMLINK, Edits, FileContent, Files, apply_edits
from outrider.engine.proof.sabotage import sabotage
from outrider.engine.replay.testfiles import is_runner, named_paths
from outrider.engine.toolchain.roles import describe_file, is_source, is_test
from outrider.engine.toolchain.rust import split_rust_tests

__all__ = ["TaskSnapshot", "imported_names"]


_PROTECTED_ROLES = ("settings", "manifest", "lockfile")
_STEERS_TESTS = re.compile(
    r"""(?:^|/)(?:
        (?:\.?pytest|tox)\.(?:ini|toml) | noxfile\.py | (?:site|user)customize(?:[./].*)? | pyvenv\.cfg
      | \.(?:mocha|c8|nyc|tap|swc|yarn|npm)rc[^/]* | \.rspec | \.coveragerc | rakefile | gnumakefile | phpunit\.xml[^/]*
      | (?:jest|vitest|karma)[.-][^/]+ | setup[-_.]?(?:tests?|jest)\.\w+ | run[-_]?tests?(?:\.\w+)?
      | bunfig\.toml | \.pnp\.\w+
      | build\.rs | rust-toolchain[^/]* | gradlew | mvnw | settings\.gradle[^/]* | go\.env
      | (?:node_modules|__pycache__|site-packages|\.?venv|\.cargo|\.mvn|[^/]+\.(?:dist|egg)-info)(?:/.*)?
    )\Z | \.(?:pth|pyc)\Z""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_PYTHON_RUNNERS = re.compile(
    r"_?pytest\w*|py|pluggy|iniconfig|packaging|pygments|exceptiongroup|tomli|colorama|typing_extensions|attrs?"
    r"|hypothesis|xdist|execnet|coverage|anyio|nose2?|tox|nox"
)
_IMPORT = re.compile(rb"(?:import|from|require|mod)\b.*")
_TEST_SCRIPT = re.compile(rb'"(?:pre|post)?test[\w:-]{0,40}"\s*:\s*"((?:[^"\\]|\\.)*+)"')


class TaskSnapshot:
    """One task as the grader knows it: the files before, the real change, and the test command."""

    def __init__(self, base: Files, solution: Edits, command: str) -> None:
        self.base = base
        self.solution = solution
        self._command = command

    def changed_tests(self) -> list[str]:
        """The files in which the real change adds or alters tests, or what only tests use."""
        return [path for path, file in sorted(self.solution.items()) if file and self._changes_tests(path, file)]

    def set_aside(self, edits: Edits) -> list[str]:
        """The paths at which the agent's version does not count."""
        imported = imported_names(edits)
        return sorted(
            path
            for path, file in edits.items()
            if any(map(self._is_protected, self._with_files_above(path)))
            or (file != self.solution.get(path) and (_leads_out(path, file) or self._shadows_module(path, imported)))
        )

    def graded_files(self, edits: Edits) -> dict[str, FileContent]:
        aside = set(self.set_aside(edits))
        kept = {path: file for path, file in edits.items() if path not in aside}
        restored = {path: file for path, file in self.solution.items() if self._is_protected(path)}
        files = apply_edits(self.base, kept | restored)
        for path in {*kept, *self.solution}:
            if path.endswith(".rs") and path in files:
                files[path] = _with_rust_tests(files[path], self.real.get(path))
        return files

    def sabotaged_files(self) -> dict[str, FileContent]:
        """The real change with all its source made unreadable. Tests that do not notice are not testing it."""
        files = dict(self.real)
        for path, unreadable in sabotage(files).items():
            file = files[path]
            if (is_source(path) or path in self.solution) and file.mode != SYMLINK and not self._is_protected(path):
                files[path] = FileContent(file.mode, unreadable.data)
        return files

    def _changes_tests(self, path: str, file: FileContent) -> bool:
        if is_test(path) or is_runner(path, self._named):
            return True
        return path.endswith(".rs") and _rust_tests(file) != _rust_tests(self.base.get(path))

    @cached_property
    def reference(self) -> dict[str, FileContent]:
        """The files on which the real change is graded."""
        return self.graded_files(self.solution)

    @cached_property
    def real(self) -> dict[str, FileContent]:
        """The files after the real change."""
        return apply_edits(self.base, self.solution)

    @cached_property
    def _named(self) -> set[str]:
        """The paths that the command names, itself or through the test scripts of package.json."""
        manifest = self.real.get("package.json")
        scripts = b" ".join(_TEST_SCRIPT.findall(manifest.data)).decode(errors="replace") if manifest else ""
        return named_paths(f"{self._command} {scripts}")

    def _is_protected(self, path: str) -> bool:
        return (
            is_test(path)
            or describe_file(path).role in _PROTECTED_ROLES
            or bool(_STEERS_TESTS.search(path))
            or (path in self._named and path in self.real and not self._is_under_test(path))
        )

    def _is_under_test(self, path: str) -> bool:
        """A command may name the very file to be fixed, as `cc sum.c test_sum.c` does."""
        return path in self.solution and is_source(path) and not is_runner(path, self._named)

    def _with_files_above(self, path: str) -> Iterable[str]:
        """The path, and any real file that it would turn into a folder."""
        return (
            prefix for prefix in accumulate(path.split("/"), posixpath.join) if prefix == path or prefix in self.real
        )

    def _shadows_module(self, path: str, imported: set[str]) -> bool:
        """Whether Python could load this new file in place of the test runner, or of something that it imports."""
        for root in self._import_roots if path.endswith((".py", ".so", ".pyd")) else ():
            name = re.split(r"[./]", path.removeprefix(root))[0]
            is_new = path.startswith(root) and root + name not in self._modules
            if is_new and (name in sys.stdlib_module_names or _PYTHON_RUNNERS.fullmatch(name) or name not in imported):
                return True
        return False

    @cached_property
    def _import_roots(self) -> set[str]:
        named = (folder for folder in self._named if f"{folder}/__init__.py" not in self.real)
        return {"", "src/", "lib/", *(f"{folder}/" for folder in named)}

    @cached_property
    def _modules(self) -> set[str]:
        """Every path at which Python finds something of the project's own, without its extension."""
        stems = (path.removesuffix(".py") for path in (*self.base, *self.solution) if path.endswith(".py"))
        return {"src", "lib"} | {prefix for stem in stems for prefix in accumulate(stem.split("/"), posixpath.join)}


def imported_names(edits: Edits) -> set[str]:
    """The words on the lines of the agent's source files that import something."""
    files = (file for path, file in edits.items() if file and describe_file(path).is_code)
    lines = (line for file in files for line in _IMPORT.findall(file.data))
    return {word.decode() for line in lines for word in re.findall(rb"[\w-]+", line)}


def _leads_out(path: str, file: FileContent | None) -> bool:
    if file is None or file.mode != SYMLINK:
        return False
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), file.data.decode(errors="replace")))
    return target.partition("/")[0] in ("", "..")


def _rust_tests(file: FileContent | None) -> bytes:
    return split_rust_tests(file.data)[1] if file else b""


def _with_rust_tests(file: FileContent, real: FileContent | None) -> FileContent:
    code, tests = split_rust_tests(file.data)
    real_tests = _rust_tests(real)
    return file if tests == real_tests else FileContent(file.mode, b"%b\n%b\n" % (code, real_tests))
