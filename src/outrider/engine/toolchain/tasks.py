"""What a named task runs: a script of package.json, a target of a Makefile, a tox environment or a shell script."""

import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from outrider.engine.toolchain.shell import program_name, shell_operands
from outrider.engine.toolchain.tree import FileTree, join, table_at

__all__ = [
    "MAKEFILES",
    "NODE_MANAGERS",
    "PackageScript",
    "make_recipe",
    "package_script",
    "package_scripts",
    "task_lines",
    "tox_setting",
]

NODE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")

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
    words = [word for word in argv[1:] if word not in _QUIET_OPTIONS]
    if len(words) > 1 and words[0] in _FOLDER_OPTIONS:
        folder, words = join(folder, words[1]), words[2:]
    if words[:1] in (["run"], ["run-script"]):
        words = words[1:]
    name = "test" if words[:1] == ["t"] else "".join(words[:1])
    arguments = words[1:]
    scripts = package_scripts(tree, folder)
    # Before a `--`, options such as `--workspaces` are npm's own.
    has_own_option = program == "npm" and "".join(arguments[:1]).startswith("-") and arguments[0] != "--"
    if name not in scripts or has_own_option:
        return None
    main = " ".join([scripts[name], *(shlex.quote(word) for word in arguments if word != "--")])
    steps = filter(None, [scripts.get(f"pre{name}"), main, scripts.get(f"post{name}")])
    return PackageScript(" && ".join(f"( {step} )" for step in steps), folder, name)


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
    """Return the shell lines that make, just, tox or a shell script would run, as far as their files show them."""
    program = program_name(argv[0])
    targets = [word for word in argv[1:] if not word.startswith("-") and "=" not in word]
    if program in ("make", "just"):
        names = MAKEFILES if program == "make" else _JUSTFILES
        text = "".join(tree.text(join(folder, name)) for name in names)
        return [line for target in targets for line in make_recipe(text, target)]
    if program == "tox":
        return tox_setting(tree, folder, "commands")
    shell = shell_operands(argv)
    script = tree.text(join(folder, "".join(shell[1][:1]) if shell else argv[0]))
    if shell or re.match(r"#!.*\b(?:ba)?sh\b", script):
        return [script]
    return []


def make_recipe(makefile: str, target: str) -> list[str]:
    """Return the lines of a target, after those of its prerequisites, with plain variables filled in."""
    text = re.sub(r"[ \t]*\\\n[ \t]*", " ", makefile)
    values = {"MAKE": "make", **dict(reversed(_MAKE_ASSIGNMENT.findall(text)))}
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
        values = table_at(settings, "env_run_base").get(key)
        if isinstance(values, list):
            return [_tox_line(value) for value in values]
    text = (
        tree.text(join(folder, "tox.ini")) or str(tox.get("legacy_tox_ini", "")) or tree.text(join(folder, "setup.cfg"))
    )
    section = re.search(r"^\[testenv\][ \t]*\n((?:(?!\[).*(?:\n|$))*)", text, re.MULTILINE)
    setting = re.search(rf"^{key}[ \t]*=(.*(?:\n(?:[ \t#].*)?$)*)", section[1] if section else "", re.MULTILINE)
    if setting is None:
        return []
    lines = re.sub(r"\\\n", " ", setting[1]).split("\n")
    return [line.strip() for line in lines if line.strip() and not line.strip().startswith("#")]


def _tox_line(value: object) -> str:
    if isinstance(value, list):
        return shlex.join(word for word in value if isinstance(word, str))
    return value if isinstance(value, str) else ""
