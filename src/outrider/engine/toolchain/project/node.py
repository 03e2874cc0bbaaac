"""The commands of a JavaScript or TypeScript package, alone or in a workspace."""

import posixpath
import re
import shlex

from outrider.engine.toolchain.commands import commands_of, find_checks
from outrider.engine.toolchain.file_names import name_set
from outrider.engine.toolchain.project.model import Project, ProjectQuery, Purpose, StatedCommand, in_folder
from outrider.engine.toolchain.project.stated import workflow_files
from outrider.engine.toolchain.runners.calls import RunnerStep, split_line
from outrider.engine.toolchain.runners.protocol import shell_path
from outrider.engine.toolchain.runners.suite import SuiteCommand
from outrider.engine.toolchain.runners.words import split_words, without_options
from outrider.engine.toolchain.shell import Command
from outrider.engine.toolchain.tasks import NODE_MANAGERS, package_scripts
from outrider.engine.toolchain.tree import FileTree, folders_above, is_inside, join, table_at

MANIFESTS = ("package.json",)

_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_SETTINGS = ("pnpm-workspace.yaml", ".npmrc", ".yarnrc.yml", "bunfig.toml")
_EXECUTORS = {"npm": "npx", "pnpm": "pnpm exec", "yarn": "yarn", "bun": "bunx"}
_EXECUTOR_NAMES = ("npx", "bunx", "npm", "pnpm", "yarn")
_SYSTEM_PROGRAMS = name_set("node npm npx pnpm yarn bun bunx sh bash make rm mkdir cp mv cat echo touch env git")
_PNPM_BY_LOCK_VERSION = {"5": "7", "6": "8", "9": "10"}
_TEST_SCRIPT = re.compile(r"(?:^|[:_-])(?:tests?|unit|spec|jest|mocha|vitest)(?:$|[:_-])")
_SPECIAL_SCRIPT = re.compile(
    r"watch|e2e|browser|update|debug|bench|perf|\bui\b|dev\b|snap|types?\b|lint|build|integration|deno|^(?:pre|post)"
)
_CHECK_SCRIPTS: dict[Purpose, tuple[str, ...]] = {
    "lint": ("lint", "lint:check", "check:lint", "test:lint", "lint:js", "eslint"),
    "types": ("typecheck", "type-check", "check:types", "check-types", "test:types", "types:check", "lint:types"),
}
_COVERAGE_OPTIONS = ("--coverage", "--experimental-test-coverage", "--watch", "--watchAll")
_IMPORT = re.compile(r"""(?:\bfrom|\bimport|\brequire)\s*+\(?\s*+['"]([^'"\n]+)['"]""")
_RELATIVE_PATH = re.compile(r"(?<![\w./-])[\w./-]+/[\w.-]+")
_PEER_OPTION = re.compile(r"\bnpm (?:ci|install|i)(?: --[\w=-]{1,40}){0,5}?( --legacy-peer-deps| --force)\b")
_SAMPLED_TESTS = 8


def find(query: ProjectQuery) -> Project:
    """Return the closest package that can run the tests. In a workspace that is often the root."""
    folders = [folder for folder in folders_above(query.folder) if query.tree.is_file(join(folder, "package.json"))]
    packages = [_NodePackage(query, folder) for folder in folders or [""]]
    for package in packages:
        if test := package.scripted_test():
            return package.project(test)
    for package in packages:
        if test := package.unscripted_test() or package.unknown_test():
            return package.project(test)
    return packages[0].project(None)


class _NodePackage:
    def __init__(self, query: ProjectQuery, folder: str) -> None:
        self.query = query
        self.tree = query.tree
        self.folder = folder
        self.manifest = join(folder, "package.json")
        self.scripts = package_scripts(self.tree, folder)
        self.tests = [path for path in query.tests if is_inside(path, folder)]
        self.root = _workspace_root(self.tree, folder)
        self.lock = next((name for name in _LOCKS if self.tree.is_file(join(self.root, name))), "")
        declared = str(self.tree.document(join(self.root, "package.json")).get("packageManager", ""))
        name, _, self.version = declared.partition("+")[0].partition("@")
        has_pnpm_workspace = self.tree.is_file(join(self.root, "pnpm-workspace.yaml"))
        self.manager = name if name in NODE_MANAGERS else _LOCKS.get(self.lock, "pnpm" if has_pnpm_workspace else "npm")
        # Once the packages are installed, npm can run any manager's scripts.
        self.script_manager = self.manager if query.has(self.manager) else "npm"

    def project(self, test: StatedCommand | None) -> Project:
        manifests = {self.manifest, *(join(self.root, name) for name in ("package.json", *_LOCKS, *_SETTINGS))}
        return Project(
            folder=self.folder,
            language="javascript",
            setup=self._setup(),
            test=test,
            test_file=self._test_file(test) if test else None,
            lint=self._check("lint"),
            types=self._check("types"),
            manifests=tuple(sorted(filter(self.tree.is_file, manifests))),
        )

    def _run(self, script: str) -> str:
        return f"{self.script_manager} run {shlex.quote(script)}"

    def _cite(self, purpose: Purpose, command: str, key: str) -> StatedCommand:
        return self.query.cite(purpose, in_folder(self.folder, command), self.manifest, f'"{key}":')

    def _dependencies(self) -> dict[str, object]:
        found: dict[str, object] = {}
        for manifest in (join(self.root, "package.json"), self.manifest):
            for kind in ("dependencies", "devDependencies"):
                found.update(table_at(self.tree.document(manifest), kind))
        return found

    def _setup(self) -> tuple[StatedCommand, ...]:
        root_manifest = join(self.root, "package.json")
        if not self._dependencies() and "workspaces" not in self.tree.document(root_manifest):
            return ()
        source = join(self.root, self.lock) if self.lock and not self.version else root_manifest
        steps = [self.query.cite("setup", in_folder(self.root, self._install()), source, '"packageManager"')]
        uses_siblings = any(str(version).startswith("workspace:") for version in self._dependencies().values())
        if uses_siblings and "build" in package_scripts(self.tree, self.root) and self._has_unbuilt_entry():
            command = in_folder(self.root, f"{self._manager_program()} run build")
            steps.append(self.query.cite("setup", command, root_manifest, '"build":'))
        return tuple(steps)

    def _install(self) -> str:
        has_own_lock = _LOCKS.get(self.lock) == self.manager
        if self.manager == "npm":
            install = "npm ci" if has_own_lock else "npm install --no-package-lock"
            return install + self._peer_option()
        if not has_own_lock:
            return f"{self._manager_program()} install"
        return f"{self._manager_program()} install {'--immutable' if self._is_modern_yarn else '--frozen-lockfile'}"

    def _peer_option(self) -> str:
        """npm refuses packages whose peers conflict. A project that has such packages overrules it in its CI."""
        for path in workflow_files(self.tree):
            if found := _PEER_OPTION.search(self.tree.text(path)):
                return found[1]
        return ""

    @property
    def _is_modern_yarn(self) -> bool:
        return self.manager == "yarn" and self.tree.is_file(join(self.root, ".yarnrc.yml"))

    def _manager_program(self) -> str:
        """Return the package manager, through npm if it is not installed. npm itself would ignore the lock file."""
        if self.query.has(self.manager):
            return self.manager
        version = self.version if re.fullmatch(r"[\w.-]+", self.version) else ""
        if self._is_modern_yarn:
            # npm cannot run scripts from Plug'n'Play's archives.
            return f"YARN_NODE_LINKER=node-modules npx --yes --package @yarnpkg/cli-dist@{version or 'latest'} yarn"
        if self.manager == "pnpm" and not version:
            found = re.match(r"lockfileVersion: '?(\d)", self.tree.text(join(self.root, self.lock)))
            version = _PNPM_BY_LOCK_VERSION.get(found[1] if found else "", "10")
        return f"npx --yes {self.manager}@{version or 'latest'}"

    def scripted_test(self) -> StatedCommand | None:
        names = [name for name in self.scripts if _TEST_SCRIPT.search(name) and not _SPECIAL_SCRIPT.search(name)]
        names.sort(key=lambda name: (name != "test", "unit" not in name, "cov" in name, len(name)))
        suites = {name: SuiteCommand(in_folder(self.folder, self._run(name)), self.tree) for name in names[:10]}
        known = [name for name, suite in suites.items() if suite.runner or suite.can_narrow]
        # The script that runs the closest test comes first.
        known.sort(key=lambda name: not suites[name].runnable(self.tests[:1]))
        if not known:
            return None
        return self._cite("test", self._after_build(self._plainest(known[0]), known[0]), known[0])

    def unknown_test(self) -> StatedCommand | None:
        # `npm init` writes a test script that only fails.
        if "no test specified" in self.scripts.get("test", "no test specified"):
            return None
        return self._cite("test", self._after_build(self._run("test"), "test"), "test")

    def _plainest(self, script: str) -> str:
        """Return the script's runner alone if all else in the script is a linter or coverage, and else the script."""
        steps = self._steps(script)
        if len(steps) != 1 or steps[0].task or steps[0].call.folder != self.folder or self._preparations(script):
            return self._run(script)
        direct = self._direct(steps[0])
        call = steps[0].call
        is_plain = split_words(self.scripts[script]) == call.words(*call.arguments)
        has_hooks = f"pre{script}" in self.scripts or f"post{script}" in self.scripts
        needs_no_change = direct.endswith(" ".join([*call.program, *call.arguments]))
        if is_plain and not has_hooks and needs_no_change and "pnpm" not in call.launcher:
            return self._run(script)
        return direct

    def _steps(self, script: str) -> list[RunnerStep]:
        pieces = split_line(self._run(script), self.tree, self.folder)
        return [piece for piece in pieces if isinstance(piece, RunnerStep)]

    def _preparations(self, script: str) -> list[Command]:
        """Return what a script does before its runner starts, other than linting."""
        text = ""
        for piece in split_line(self._run(script), self.tree, self.folder):
            if isinstance(piece, RunnerStep):
                return [command for command in commands_of(text) if command.program not in ("cd", "export", "true")]
            text += piece if isinstance(piece, str) else "true"
        return []

    def _direct(self, step: RunnerStep) -> str:
        call = step.call
        arguments = without_options(call.arguments, _COVERAGE_OPTIONS)
        if step.runner.NAME == "vitest" and not {"run", "--run"} & set(arguments):
            arguments.insert(0, "run")  # It would wait for changes.
        launcher = [word for word in call.launcher if word not in ("cross-env", "exec", "run", *_EXECUTOR_NAMES)]
        return self._executed([*launcher, *call.program, *arguments])

    def _executed(self, words: list[str]) -> str:
        """Return a script's command as it is typed outside a script, where `node_modules/.bin` is not on the path."""
        start = next((index for index, word in enumerate(words) if not re.match(r"\w+=", word)), 0)
        if words[start] in _SYSTEM_PROGRAMS or "/" in words[start]:
            return " ".join(words)
        return " ".join([*words[:start], _EXECUTORS[self.script_manager], *words[start:]])

    def _runner_dependency(self) -> str | None:
        return next((name for name in ("vitest", "jest", "mocha") if name in self._dependencies()), None)

    def unscripted_test(self) -> StatedCommand | None:
        if not self.tests:
            return None
        sample = self.tree.text(self.tests[0])
        if "node:test" in sample and self.tests[0].endswith("js"):
            return self.query.cite("test", in_folder(self.folder, self._node_test()), self.tests[0], "node:test")
        if "bun:test" in sample:
            return self.query.cite("test", in_folder(self.folder, "bun test"), self.tests[0], "bun:test")
        if runner := self._runner_dependency():
            command = self._executed([runner, "run"] if runner == "vitest" else [runner])
            owner = (
                self.manifest if f'"{runner}":' in self.tree.text(self.manifest) else join(self.root, "package.json")
            )
            return self.query.cite("test", in_folder(self.folder, command), owner, f'"{runner}":')
        if not self.tree.is_file(self.manifest) and "assert" in sample:
            return self.query.cite("test", "node --test", self.tests[0], "assert")
        return None

    def _node_test(self) -> str:
        """Return `node --test`, with a glob where it would also run the other scripts in a `test` folder."""
        named = [path for path in self.tests if ".test." in path]
        folders = {posixpath.dirname(path) for path in named}
        if len(named) == len(self.tests) or len(folders) != 1:
            return "node --test"
        folder = posixpath.relpath(folders.pop() or ".", self.folder or ".")
        return f"node --test {shell_path(folder)}/*.test{posixpath.splitext(named[0])[1]}"

    def _test_file(self, test: StatedCommand) -> StatedCommand | None:
        """Return the command for one file if `test` is a script. Otherwise it follows from `test` itself."""
        script = next((name for name in self.scripts if test.command.endswith(self._run(name))), None)
        if script is None:
            return None
        preparations = [self._executed(split_words(command.text)) for command in self._preparations(script)]
        templates = self._narrowable_commands(script)
        for path in self.tests[: _SAMPLED_TESTS * 4]:
            for template in templates:
                if line := self._line_for(template, path):
                    return StatedCommand(
                        "test-file",
                        in_folder(self.folder, " && ".join([*preparations, self._after_build(line, script)])),
                        test.path,
                        test.line,
                    )
        return None

    def _narrowable_commands(self, script: str) -> list[str]:
        commands = [self._direct(step) for step in self._steps(script) if step.call.folder == self.folder]
        starts_node = any(command.program == "node" for command in commands_of(self.scripts[script]))
        if starts_node and not commands and not self.folder:
            return ["node {files}"]
        return commands

    def _line_for(self, command: str, path: str) -> str | None:
        prefix = in_folder(self.folder, "")
        line = SuiteCommand(prefix + command, self.tree).line_for(path)
        return line.removeprefix(prefix) if line else None

    def _after_build(self, command: str, script: str) -> str:
        """Put the build first if the tests import its output. It is not set-up, since each change needs a new one."""
        build = next((name for name in ("build", "compile") if name in self.scripts), None)
        if build is None or self._preparations(script) or not self._tests_import_build():
            return command
        return f"{self._run(build)} && {command}"

    def _tests_import_build(self) -> bool:
        own_name = self.tree.document(self.manifest).get("name")
        for path in self.tests[:_SAMPLED_TESTS]:
            for target in _IMPORT.findall(self.tree.text(path)):
                imported = join(posixpath.dirname(path), target) if target.startswith(".") else None
                is_package = imported == self.folder or (target == own_name and not self._runs_typescript())
                if self._has_unbuilt_entry() if is_package else self._is_build_output(imported or ""):
                    return True
        return False

    def _runs_typescript(self) -> bool:
        """Return whether the runner is one that projects tell to find their own name in their sources."""
        return self._runner_dependency() in ("vitest", "jest")

    def _is_build_output(self, path: str) -> bool:
        top = posixpath.relpath(path or ".", self.folder or ".").partition("/")[0]
        return top in ("dist", "build", "lib", "out", "cjs", "esm") and not self.tree.is_folder(join(self.folder, top))

    def _has_unbuilt_entry(self) -> bool:
        manifest = self.tree.document(self.manifest)
        entries = _RELATIVE_PATH.findall(str([manifest.get("main"), manifest.get("exports")]))
        return any(self._is_build_output(join(self.folder, entry)) for entry in entries)

    def _check(self, purpose: Purpose) -> StatedCommand | None:
        for folder in dict.fromkeys((self.folder, self.root)):
            scripts = package_scripts(self.tree, folder)
            for name in _CHECK_SCRIPTS[purpose]:
                if name in scripts and not re.search(r"--(?:fix|write)\b", scripts[name]):
                    command = in_folder(folder, self._run(name))
                    return self.query.cite(purpose, command, join(folder, "package.json"), f'"{name}":')
        return self._unscripted_check(purpose)

    def _unscripted_check(self, purpose: Purpose) -> StatedCommand | None:
        if purpose == "types":
            has_settings = self.tree.is_file(join(self.folder, "tsconfig.json"))
            if has_settings and "typescript" in self._dependencies():
                return self._cite(purpose, self._executed(["tsc", "--noEmit"]), "typescript")
            return None
        for name, script in self.scripts.items():
            for command in commands_of(script):
                is_linter = command.program in ("xo", "standard") or any(
                    check.family == "lint" for check in find_checks(command.text)
                )
                if is_linter and command.program not in NODE_MANAGERS:
                    words = without_options(command.text.split(), ["--fix", "--write"])
                    return self._cite(purpose, self._executed(words), name)
        return None


def _workspace_root(tree: FileTree, folder: str) -> str:
    """Return the folder in which the packages are installed: the closest with a lock file or a list of workspaces."""
    for candidate in folders_above(folder):
        has_lock = any(tree.is_file(join(candidate, name)) for name in _LOCKS)
        has_members = "workspaces" in tree.document(join(candidate, "package.json"))
        if has_members or tree.is_file(join(candidate, "pnpm-workspace.yaml")) or (has_lock and candidate == folder):
            return candidate
    return folder
