"""The commands of a Python package. Whichever tool installs it, the environment is the package's own `.venv`."""

import posixpath
import re
import shlex

from outrider.engine.toolchain.commands import commands_of, launched
from outrider.engine.toolchain.project.model import Project, ProjectQuery, Purpose, StatedCommand, in_folder
from outrider.engine.toolchain.project.python_needs import PythonNeeds, find_needs, names_package
from outrider.engine.toolchain.project.siblings import python_siblings_used_by
from outrider.engine.toolchain.project.stated import workflow_files
from outrider.engine.toolchain.runners.calls import RunnerStep, split_line
from outrider.engine.toolchain.runners.protocol import shell_path
from outrider.engine.toolchain.runners.pytest import SETTINGS_FILES
from outrider.engine.toolchain.tasks import task_lines, tox_setting
from outrider.engine.toolchain.tree import FileTree, folders_above, is_inside, join, list_at, table_at

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "manage.py", "requirements.txt")

_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm"}
_SYNC_OPTIONS = {"uv": ("--group", "--extra"), "poetry": ("--with", "--extras"), "pdm": ("--group", "--group")}
_SAMPLED_TESTS = 12
# A tool, its purpose, and what shows that a project uses it: its own files, or a line in the shared ones.
_CHECKERS: tuple[tuple[str, Purpose, tuple[str, ...], str], ...] = (
    ("ruff", "lint", ("ruff.toml", ".ruff.toml"), "[tool.ruff"),
    ("flake8", "lint", (".flake8",), "[flake8]"),
    ("pylint", "lint", (".pylintrc", "pylintrc"), "[tool.pylint"),
    ("mypy", "types", ("mypy.ini", ".mypy.ini"), "[tool.mypy"),
    ("mypy", "types", (), "[mypy]"),
    ("pyright", "types", ("pyrightconfig.json",), "[tool.pyright"),
)


def find(query: ProjectQuery) -> Project:
    package = _PythonPackage(query)
    lint, types = package.checker("lint"), package.checker("types")
    return Project(
        folder=package.folder,
        language="python",
        setup=package.setup(),
        test=package.test(),
        lint=lint,
        types=types,
        check_setup=package.check_setup([command for command in (lint, types) if command]),
        manifests=package.manifests(),
    )


class _PythonPackage:
    def __init__(self, query: ProjectQuery) -> None:
        self.query = query
        self.tree = query.tree
        self.folder = _package_folder(query)
        self.pyproject = self.tree.document(self.path("pyproject.toml"))
        self.tests = [path for path in query.tests if is_inside(path, self.folder)]
        self.needs = find_needs(self.tree, self.folder)
        self.lock = self.tree.nearest(self.folder, *_LOCKS) or ""
        self.pytest_source = self._find_pytest_source()
        self.tool = self._choose_tool()

    def path(self, name: str) -> str:
        return join(self.folder, name)

    def has_file(self, name: str) -> bool:
        return self.tree.is_file(self.path(name))

    @property
    def is_installable(self) -> bool:
        tools = table_at(self.pyproject, "tool")
        if table_at(tools, "poetry").get("package-mode") is False or table_at(tools, "uv").get("package") is False:
            return False
        if "build-system" in self.pyproject or "setup(" in self.tree.text(self.path("setup.py")):
            return True
        # Without a build system, an application with several top-level folders cannot be built.
        return "project" in self.pyproject and self.tree.is_folder(self.path("src"))

    @property
    def environment(self) -> str:
        """The path of `.venv` from the package. A uv workspace has one for all its members."""
        owner = posixpath.dirname(self.lock) if self.tool == "uv" else self.folder
        return posixpath.relpath(f"/{owner}/.venv", f"/{self.folder}")

    def program(self, name: str) -> str:
        if self.tool:
            return f"{self.environment}/bin/{name}"
        return (self.query.python or "python3") if name == "python" else name

    def _choose_tool(self) -> str:
        """Return the installer. It is empty if there is nothing to install."""
        if self.query.python:
            return ""
        if self._locking_tool():
            return self._locking_tool()
        has_needs = self.is_installable or self.needs != PythonNeeds() or self._dependencies()
        lacks_pytest = self.pytest_source and not self.query.has("pytest")
        return "pip" if has_needs or lacks_pytest else ""

    def _locking_tool(self) -> str:
        """Return the installed tool whose lock file covers this package, if there is one."""
        owner, name = posixpath.split(self.lock)
        is_workspace = table_at(self.tree.document(join(owner, "pyproject.toml")), "tool", "uv", "workspace")
        if name and self.query.has(_LOCKS[name]) and (owner == self.folder or is_workspace):
            return _LOCKS[name]
        return ""

    def _dependencies(self) -> list[str]:
        """Return the requirements of a project that cannot be installed itself."""
        packages = [str(package) for package in list_at(self.pyproject, "project", "dependencies")]
        packages += [name for name in table_at(self.pyproject, "tool", "poetry", "dependencies") if name != "python"]
        return [package for package in packages if package[:1].isalnum()]

    def _find_pytest_source(self) -> tuple[str, str] | None:
        """Return a file and a clue in it that show that the tests are for pytest, or None if they are for unittest."""
        for name in (*SETTINGS_FILES, *self.needs.files, "setup.py", "Makefile", "noxfile.py"):
            text = self.tree.text(self.path(name))
            if name.lstrip(".").startswith("pytest") and self.has_file(name):
                return self.path(name), ""
            if found := re.search(r"^\[(?:tool[.:])?pytest", text, re.MULTILINE) or re.search(r"\bpy\.?test\b", text):
                return self.path(name), found[0]
        for path in workflow_files(self.tree):
            if re.search(r"^[^#\n]*\bpytest\b", self.tree.text(path), re.MULTILINE):
                return path, "pytest"
        for path in self.tests[:_SAMPLED_TESTS]:
            if found := re.search(
                r"^(?:import pytest|from pytest|(?:async )?def test|class Test\w*:)", self.tree.text(path), re.MULTILINE
            ):
                return path, found[0]
        return None

    def _cite_manifest(self, command: str) -> StatedCommand:
        candidates = [*filter(self.tree.is_file, map(self.path, (*MANIFESTS, *self.needs.files))), *self.tests, ""]
        source = self.lock if self.tool in _LOCKS.values() else candidates[0]
        return self.query.cite("setup", in_folder(self.folder, command), source)

    def setup(self) -> tuple[StatedCommand, ...]:
        if not self.tool:
            return ()
        needs = self.needs
        missing = ["pytest"] if self.pytest_source and not names_package(needs.mentioned, "pytest") else []
        missing += self._missing_plugins()
        loose = [word for name in needs.files for word in ("-r", name)] + needs.packages + missing
        if self.tool == "pip":
            return (self._cite_manifest(self._pip_install(loose)),)
        steps = self._sync()
        if loose and not names_package(needs.grouped, "pytest"):
            steps += f" && {self._installer()} {shlex.join(loose)}"
        return (self._cite_manifest(steps),)

    def _missing_plugins(self) -> list[str]:
        """Return the plugins that pytest's settings or the tests rely on, and that nothing declares."""
        settings = "".join(self.tree.text(self.path(name)) for name in SETTINGS_FILES)
        options = " ".join(re.findall(r"(?ms)^addopts\b.*?(?=^\w|^\[|\Z)", settings))
        clues = {
            "pytest-cov": "--cov" in options,
            "pytest-xdist": bool(re.search(r"[\s\"'](?:-n|--numprocesses)", options)),
            "pytest-asyncio": "asyncio_mode" in settings,
        }
        return [name for name, is_used in clues.items() if is_used and not names_package(self.needs.mentioned, name)]

    def _installer(self) -> str:
        return f"uv pip install --python {self.environment}" if self.tool == "uv" else f"{self.program('pip')} install"

    def _pip_install(self, loose: list[str]) -> str:
        words = self.needs.grouped + loose
        if self.is_installable:
            extras = f"[{','.join(self.needs.extras)}]" if self.needs.extras else ""
            words = ["-e", f".{extras}", *words]
        else:
            words = [*self._dependencies(), *words, *self._packages_of_extras()]
        # The index may not have a package from next door, or may have a stranger's under its name.
        for sibling in python_siblings_used_by(self.tree, self.folder):
            words += ["-e", posixpath.relpath(f"/{sibling}", f"/{self.folder}")]
        if not words:
            return self._create_environment()
        return f"{self._create_environment()} && {self._installer()} {shlex.join(_without_repeats(words))}"

    def _packages_of_extras(self) -> list[str]:
        declared = table_at(self.pyproject, "project", "optional-dependencies")
        listed = [package for package in self.needs.mentioned if package[:1].isalnum()]
        return [package for package in listed if any(package in str(declared.get(name)) for name in self.needs.extras)]

    def _create_environment(self) -> str:
        oldest = re.search(r">=\s*3\.(\d{2})", str(table_at(self.pyproject, "project").get("requires-python")))
        # `python3` is often older than the newest Python on a machine.
        if oldest and int(oldest[1]) >= 12 and self.query.programs is not None:
            for minor in range(int(oldest[1]), int(oldest[1]) + 4):
                if self.query.has(f"python3.{minor}"):
                    return f"python3.{minor} -m venv .venv"
        return "python3 -m venv .venv"

    def _sync(self) -> str:
        groups = [name for name in self.needs.groups if name != "dev"]  # All three install that one by default.
        group_option, extra_option = _SYNC_OPTIONS[self.tool]
        options = [f"{group_option} {shlex.quote(name)}" for name in groups]
        options += [f"{extra_option} {shlex.quote(name)}" for name in self.needs.extras]
        if self.tool == "uv":
            members = ["--all-packages"] if table_at(self.pyproject, "tool", "uv", "workspace") else []
            return " ".join(["uv sync --frozen", *members, *options])
        # Poetry and PDM install into the active environment, which must not be some other one.
        return " ".join([self._create_environment(), f'&& VIRTUAL_ENV="$PWD/.venv" {self.tool} install', *options])

    def manifests(self) -> tuple[str, ...]:
        names = [*MANIFESTS, "tox.ini", "tox.toml", "hatch.toml", ".python-version", *self.needs.files]
        paths = [*map(self.path, names), self.lock, *self.tree.files_in(self.path("requirements"))]
        return tuple(sorted({path for path in paths if self.tree.is_file(path) and not path.endswith("manage.py")}))

    def test(self) -> StatedCommand | None:
        if self.pytest_source:
            command, source = self._pytest_command(), self.pytest_source
        elif django := self._stated_django_call():
            command, source = f"{self.program('python')} -m django test {' '.join(django)}", (self.tests[0], "")
        elif self.has_file("manage.py"):
            command, source = f"{self.program('python')} manage.py test", (self.path("manage.py"), "")
        elif self.tests:
            command, source = self._unittest_command(), (self.tests[0], "unittest")
        else:
            return None
        return self.query.cite("test", in_folder(self.folder, " ".join([*self._variables(), command])), *source)

    def _variables(self) -> list[str]:
        variables = []
        manifests = "".join(self.tree.text(self.path(name)) for name in MANIFESTS[:3])
        if self.tool and re.search(r"(?:project|poetry)\.scripts|^scripts\b|console_scripts", manifests, re.MULTILINE):
            variables.append(f'PATH="$PWD/{self.environment}/bin:$PATH"')  # The tests may start these programs.
        if folders := self._import_folders():
            variables.append(f"PYTHONPATH={':'.join(folders)}")
        for line in tox_setting(self.tree, self.folder, "set_?env"):
            if found := re.fullmatch(r"(DJANGO_SETTINGS_MODULE) *= *([\w.]+)", line):
                variables.append(f"{found[1]}={found[2]}")
        return variables

    def _import_folders(self) -> list[str]:
        """Return the folders from which the tests import code that is not installed."""
        folders = []
        if not self.is_installable and any(path.endswith(".py") for path in self.tree.walk(self.path("src"))):
            folders.append("src")
        if self._uses_pytest_program:
            folders.append(".")  # `python -m` would put this folder on the path.
        return folders

    @property
    def _uses_pytest_program(self) -> bool:
        return bool(self.pytest_source) and not self.tool and not self.query.python

    def _pytest_command(self) -> str:
        command = "pytest" if self._uses_pytest_program else f"{self.program('python')} -m pytest"
        if any("testpaths" in self.tree.text(self.path(name)) for name in SETTINGS_FILES):
            return command
        return " ".join([command, *self._stated_test_folders()])

    def _stated_test_folders(self) -> list[str]:
        """Return the folders that the project gives pytest, where other folders have files named like tests too."""
        folders = {posixpath.relpath(path, self.folder or ".").partition("/")[0] for path in self.tests}
        if len(folders) < 2:
            return []
        for step in self._stated_steps():
            named = [word for word in step.runner.operands(step.call) if word.strip("./") in folders]
            if named and step.runner.NAME == "pytest":
                return named
        return []

    def _stated_steps(self) -> list[RunnerStep]:
        lines = ["tox", *(stated.command for stated in self.query.stated if stated.purpose == "test")]
        pieces = [piece for line in lines[:10] for piece in split_line(line, self.tree, self.folder)]
        return [piece for piece in pieces if isinstance(piece, RunnerStep)]

    def _stated_django_call(self) -> list[str] | None:
        """Return the arguments of `django test` for a reusable app, which has test settings but no `manage.py`."""
        for step in self._stated_steps() if self.tests else ():
            if "django" in step.call.program[0]:
                return ["--noinput", *(word for word in step.call.arguments if not re.search("[{}$]|noinput", word))]
        return None

    def _unittest_command(self) -> str:
        python = self.program("python")
        for script in ("runtests.py", "run_tests.py", "tests/runtests.py"):
            if self.has_file(script):
                return f"{python} {script}"
        return " ".join([python, "-m unittest discover", *self._discovery_options()])

    def _discovery_options(self) -> list[str]:
        names = [posixpath.relpath(path, self.folder or ".") for path in self.tests]
        start = posixpath.commonpath([posixpath.dirname(name) for name in names])
        options = []
        if start:
            options += ["-s", shell_path(start)]
        if start and self.has_file(f"{start}/__init__.py"):
            options += ["-t", "src" if start.startswith("src/") else "."]
        if not all(posixpath.basename(name).startswith("test") for name in names):
            options += ["-p", "'*test*.py'"]
        return options

    def checker(self, purpose: Purpose) -> StatedCommand | None:
        for tool, own_purpose, own_files, heading in _CHECKERS:
            shared = [
                name
                for name in ("pyproject.toml", "setup.cfg", "tox.ini")
                if heading in self.tree.text(self.path(name))
            ]
            sources = [*filter(self.has_file, own_files), *shared]
            if own_purpose == purpose and sources:
                command = " ".join([self.program(tool), *self._checker_arguments(tool, sources[0])])
                return self.query.cite(purpose, in_folder(self.folder, command), self.path(sources[0]), heading)
        for stated in self.query.stated:
            tool = launched(stated.command.split())[0]
            if stated.purpose == purpose and any(tool == row[0] for row in _CHECKERS):
                command = " ".join([self.program(tool), *self._checker_arguments(tool, "pyproject.toml")])
                return StatedCommand(purpose, in_folder(self.folder, command), stated.path, stated.line)
        return None

    def _checker_arguments(self, tool: str, settings: str) -> list[str]:
        if tool == "ruff":
            return ["check", "."]
        if tool == "pyright":
            return ["--pythonpath", self.program("python")] if self.tool else []
        if tool == "mypy" and re.search(r"(?m)^(?:files|packages|modules) *=", self._mypy_settings(settings)):
            return []
        return self._stated_targets(tool) or _source_targets(self.tree, self.folder)

    def _mypy_settings(self, name: str) -> str:
        return "".join(re.findall(r"(?ms)^\[(?:tool\.)?mypy\].*?(?=^\[|\Z)", self.tree.text(self.path(name))))

    def _stated_targets(self, tool: str) -> list[str]:
        for stated in self.query.stated:
            lines = [stated.command, *task_lines(stated.command.split(), self.folder, self.tree)]
            for command in commands_of("\n".join(lines)):
                program, *arguments = launched(command.argv)
                targets = [word for word in arguments if word.strip("./") and self.tree.is_folder(self.path(word))]
                if program == tool and targets:
                    return list(map(shell_path, targets))
        return []

    def check_setup(self, checks: list[StatedCommand]) -> StatedCommand | None:
        tools = [tool for tool, *_ in _CHECKERS if any(f"/bin/{tool}" in check.command for check in checks)]
        missing = [tool for tool in dict.fromkeys(tools) if not names_package(self.needs.mentioned, tool)]
        if not missing:
            return None
        command = in_folder(self.folder, f"{self._installer()} {' '.join(missing)}")
        return StatedCommand("setup", command, checks[0].path, checks[0].line)


def _package_folder(query: ProjectQuery) -> str:
    folder = query.folder
    while manifest := query.tree.nearest(folder, *MANIFESTS):
        folder = posixpath.dirname(manifest)
        # A `requirements.txt` among the tests or the documents marks no package.
        if not folder or not re.search(r"(?:^|/)(?:tests?|docs?)(?:/|$)", folder):
            return folder
        folder = posixpath.dirname(folder)
    return _folder_with_tests(query)


def _folder_with_tests(query: ProjectQuery) -> str:
    """Without a manifest, a project is the outermost folder that has a folder of tests and is no package itself."""
    imports_from_root = re.compile(rf"^(?:from|import) {re.escape(query.folder.partition('/')[0])}\.", re.MULTILINE)
    if any(imports_from_root.search(query.tree.text(path)) for path in query.tests[:_SAMPLED_TESTS]):
        return ""
    for folder in reversed(list(folders_above(query.folder))):
        if posixpath.basename(folder) == "src" or query.tree.is_file(join(folder, "__init__.py")):
            break
        if any(query.tree.is_folder(join(folder, name)) for name in ("tests", "test")):
            return folder
    return ""


def _source_targets(tree: FileTree, folder: str) -> list[str]:
    """Return the package's own code, since `.` would take in `.venv`."""
    if tree.is_folder(join(folder, "src")):
        return ["src"]
    names = [name for name in sorted(tree.names_in(folder)) if not name.startswith(("test", "setup."))]
    packages = [name[:-1] for name in names if tree.is_file(join(folder, f"{name}__init__.py"))]
    modules = [name for name in names if name.endswith(".py")]
    return list(map(shell_path, packages or modules or ["."]))


def _without_repeats(words: list[str]) -> list[str]:
    return [word for index, word in enumerate(words) if word in ("-r", "-e") or word not in words[:index]]
