"""What a named task runs: a script of package.json, a target of a Makefile, a tox environment or a shell script."""

import re
import shlex
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from outrider.engine.toolchain.shell import program_name, shell_operands
from outrider.engine.toolchain.tree import FileTree, join, list_at, table_at

__all__ = [
    "NODE_MANAGERS",
    "PackageScript",
    "package_script",
    "package_scripts",
    "task_lines",
    "tox_setting",
]

NODE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")

_JUSTFILES = ("justfile", "Justfile", ".justfile")
_SEQUENCERS = ("npm-run-all", "npm-run-all2", "run-s", "run-p")
_FOLDER_OPTIONS = ("--prefix", "-C", "--dir", "--cwd")
_QUIET_OPTIONS = ("-s", "--silent", "--if-present", "-q", "--quiet")
_MAKE_ASSIGNMENT = re.compile(r"^(?:export )?(\w+)[ \t]*[:?]*=[ \t]*(.*)$", re.MULTILINE)
_MAKE_VARIABLE = re.compile(r"(?<!\$)\$[({](\w+)[)}]")
_MAX_DEPTH = 5


class PackageScript(NamedTuple):
    line: str
    """The script with its arguments, between its `pre` and `post` scripts."""
    folder: str
    name: str


def package_scripts(tree: FileTree, folder: str) -> dict[str, str]:
    scripts = table_at(tree.document(join(folder, "package.json")), "scripts")
    return {name: script for name, script in scripts.items() if isinstance(script, str) and script.strip()}


def package_script(argv: Sequence[str], folder: str, tree: FileTree) -> PackageScript | None:
    """Return what a command such as `npm test` runs, if it is a script of one package."""
    program = program_name(argv[0])
    if program in _SEQUENCERS:
        return _sequence_of_scripts(argv[1:], folder, tree)
    if program not in NODE_MANAGERS or list(argv[:2]) == ["bun", "test"]:
        return None
    folder, name, arguments = _read_invocation(argv[1:], folder)
    scripts = package_scripts(tree, folder)
    # Before a `--`, options such as `--workspaces` are npm's own.
    has_own_option = program == "npm" and re.match(r"--?\w", "".join(arguments[:1]))
    if name not in scripts or has_own_option:
        return None
    if arguments[:1] == ["--"]:
        del arguments[0]
    main = f"{scripts[name]} {shlex.join(arguments)}"
    # Each step's line ends before its bracket, in case it has a comment.
    steps = filter(None, [scripts.get(f"pre{name}"), main, scripts.get(f"post{name}")])
    return PackageScript(" && ".join(f"( {step}\n)" for step in steps), folder, name)


def _read_invocation(arguments: Sequence[str], folder: str) -> tuple[str, str, list[str]]:
    """Return the folder, the name and the arguments of the script that a package manager is asked to run."""
    words = [word for word in arguments if word not in _QUIET_OPTIONS]
    if len(words) > 1 and words[0] in _FOLDER_OPTIONS:
        folder, words = join(folder, words[1]), words[2:]
    if words[:1] in (["run"], ["run-script"]):
        words = words[1:]
    name = "".join(words[:1])
    return folder, "test" if name == "t" else name, words[1:]


def _sequence_of_scripts(patterns: Sequence[str], folder: str, tree: FileTree) -> PackageScript | None:
    scripts = package_scripts(tree, folder)
    steps = []
    for pattern in patterns:
        names = [name for name in scripts if fnmatchcase(name, pattern)]
        if not names and not pattern.startswith("-"):
            return None
        steps += [f"npm run {shlex.quote(name)}" for name in names]
    return PackageScript(" && ".join(steps), folder, "") if steps else None


def task_lines(argv: Sequence[str], folder: str, tree: FileTree) -> list[str]:
    """Return the lines that make, just, tox, nox, rake or a shell script would run, as far as its file shows."""
    program = program_name(argv[0])
    targets = [word for word in argv[1:] if not word.startswith("-") and "=" not in word]
    if program in _TASK_READERS:
        return _TASK_READERS[program](targets, folder, tree)
    return _script_lines(argv, folder, tree)


def _make_lines(targets: list[str], folder: str, tree: FileTree, names: Sequence[str] = _MAKEFILES) -> list[str]:
    text = "".join(tree.text(join(folder, name)) for name in names)
    return [line for target in targets for line in _make_recipe(text, target)]


def _just_lines(targets: list[str], folder: str, tree: FileTree) -> list[str]:
    return _make_lines(targets, folder, tree, _JUSTFILES)


def _tox_lines(targets: list[str], folder: str, tree: FileTree) -> list[str]:
    if not all(re.match(r"py|test|run$|r$|3", target) for target in targets):
        return []  # An environment such as `lint` has commands of its own.
    return [re.sub(r"\{env_?python\}", "python", line) for line in tox_setting(tree, folder, "commands")]


def _nox_lines(targets: list[str], folder: str, tree: FileTree) -> list[str]:
    runs_pytest = re.search(r"""run\([^)]{0,200}["']pytest["']""", tree.text(join(folder, "noxfile.py")))
    return ["pytest"] if runs_pytest and all("test" in target for target in targets) else []


def _rake_lines(targets: list[str], folder: str, tree: FileTree) -> list[str]:
    runs_rspec = "RSpec::Core::RakeTask" in tree.text(join(folder, "Rakefile"))
    return ["rspec"] if runs_rspec and targets in ([], ["spec"]) else []


_TASK_READERS: dict[str, Callable[[list[str], str, FileTree], list[str]]] = {
    "make": _make_lines,
    "just": _just_lines,
    "tox": _tox_lines,
    "nox": _nox_lines,
    "rake": _rake_lines,
}


def _script_lines(argv: Sequence[str], folder: str, tree: FileTree) -> list[str]:
    shell = shell_operands(argv)
    script = tree.text(join(folder, "".join(shell[1][:1]) if shell else argv[0]))
    if shell or argv[0].endswith(".sh") or re.match(r"#!.*\b(?:ba)?sh\b", script):
        return [script]
    return []


def _make_recipe(makefile: str, target: str) -> list[str]:
    """Return the lines of a target, after those of its prerequisites, with plain variables filled in."""
    text = re.sub(r"(?:(?<![ \t])[ \t]++)?\\\n[ \t]*", " ", makefile)
    values = {"MAKE": "make", "PYTHON": "python", "GO": "go", **dict(reversed(_MAKE_ASSIGNMENT.findall(text)))}
    lines = []
    for line in _recipe_lines(text, target, set()):
        for _ in range(_MAX_DEPTH):
            line = _MAKE_VARIABLE.sub(lambda found: values.get(found[1], "")[:500], line[:2000])
        lines.append(line.replace("$$", "$").strip().lstrip("@-+"))
    return lines


def _recipe_lines(text: str, target: str, seen: set[str]) -> list[str]:
    if target in seen or len(seen) > 50:
        return []
    seen.add(target)
    pattern = rf"^@?{re.escape(target)}(?: [^:\n]*)?:(?!=)([^#=\n]*)(?:#.*)?\n((?:[ \t].*(?:\n|$))*)"
    lines = []
    for prerequisites, body in re.findall(pattern, text, re.MULTILINE):
        for prerequisite in prerequisites.split():
            lines += _recipe_lines(text, prerequisite, seen)
        lines += filter(str.strip, body.split("\n"))
    return lines


def tox_setting(tree: FileTree, folder: str, key: str) -> list[str]:
    """Return the lines of a setting of tox's default environment, such as `deps` or `commands`."""
    tox = table_at(tree.document(join(folder, "pyproject.toml")), "tool", "tox")
    for settings in (tree.document(join(folder, "tox.toml")), tox):
        if values := list_at(settings, "env_run_base", key):
            return [_tox_line(value) for value in values]
    text = (
        tree.text(join(folder, "tox.ini")) or str(tox.get("legacy_tox_ini", "")) or tree.text(join(folder, "setup.cfg"))
    )
    return _ini_lines(text, key)


def _ini_lines(text: str, key: str) -> list[str]:
    section = re.search(r"^\[testenv\][ \t]*\n((?:(?!\[).*(?:\n|$))*)", text, re.MULTILINE)
    setting = re.search(rf"^(?:{key})[ \t]*=(.*(?:\n(?:[ \t#].*)?$)*)", section[1] if section else "", re.MULTILINE)
    if setting is None:
        return []
    lines = re.sub(r"\\\n", " ", setting[1]).split("\n")
    return [line.strip() for line in lines if line.strip() and not line.strip().startswith("#")]


def _tox_line(value: object) -> str:
    if isinstance(value, list):
        return shlex.join(word for word in value if isinstance(word, str))
    return value if isinstance(value, str) else ""
