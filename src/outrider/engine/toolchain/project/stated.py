"""The checks that a repository states in its guides, tasks and CI, and the commands that its guides forbid."""

import posixpath
import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from outrider.engine.toolchain.commands import commands_of, find_checks, launched
from outrider.engine.toolchain.project.model import Purpose, StatedCommand
from outrider.engine.toolchain.tree import FileTree

__all__ = ["Prohibition", "find_prohibitions", "find_stated", "is_forbidden", "is_guide", "workflow_files"]

_FOLDERS = ("", ".github", "docs", ".github/workflows")
_PURPOSES: dict[str, Purpose] = {"test": "test", "lint": "lint", "type": "types", "all": "all"}
_LONGEST_LINE = 400
_LONGEST_COMMAND = 120
_MAX_WORKFLOWS = 12

_GUIDE = r"(?:\.github/|docs/)?(?:{})(?:\.(?:md|rst|adoc|txt|markdown))?"
# The most deliberate statements come first: what is written for agents or contributors, then tasks, then what CI runs.
_SOURCES = {
    "agent guide": re.compile(_GUIDE.format("agents|claude|gemini|copilot-instructions")),
    "guide": re.compile(_GUIDE.format("contributing|develop(?:ment|ing|ers)|hacking|testing")),
    "tasks": re.compile(r"(?:gnu)?makefile|\.?justfile|taskfile\.ya?ml|\.?mise\.toml"),
    "readme": re.compile(r"readme(?:\.\w+)?"),
    "workflow": re.compile(r"\.github/workflows/[^/]*\.ya?ml"),
}
_NARROWING = re.compile(r"\s-(?!m )|\w[:/_=-]\w")
"""An option, a path or a sub-task. A general command is preferred to one with these, whatever its source."""
_TASKS = {
    "makefile": (re.compile(r"([\w-]+) *:(?!=)"), "make"),
    "justfile": (re.compile(r"@?([\w-]+)(?: +\*\w+)? *:(?!=)"), "just"),
    "taskfile": (re.compile(r"  ([\w:-]+):\s*$"), "task"),
    "mise": (re.compile(r'\[tasks\."?([\w:-]+)'), "mise run"),
}
_CODE_SPAN = re.compile(r"`+([^`]+)`+")
_PROMPT = re.compile(r"(?:[$%>] |(?:- )?run: )?")
_COMMENT = re.compile(r"\s#\s.*")
# Such a line cannot run as it stands: it holds a variable or a placeholder, goes on in the next line, or never ends.
_INCOMPLETE = re.compile(r"[$<>\[{`…]|\\$|path/to|\bwatch|(?<![./])\.\.\.|[.,:]\s+[A-Za-z]+\s|[a-z][.,:]$")
_REWRITES = re.compile(r"(?<![a-z])(?<!no-)(?:fix|write)(?![a-z])")
_PROSE = re.compile(r"\s(?:a|and|are|for|if|in|is|of|or|sure|that|the|to|will|with|you|your)\s")

_SPANS = r"((?:`+[^`\n]{1,120}`+(?:,? or |,? nor | ?/ ?|, (?=`)|))+)"
_PROHIBITIONS = (
    # "Do not call `bun test`", "never run a bare `pytest`". "Never skip `npm test`" forbids nothing.
    re.compile(
        r"(?i)\b(?:do not|don['’]t|never|avoid|(?:must|should) ?n[o'’]t)[:\s]+(?:ever |directly )?"
        r"(?:(?:run|use|call|invoke|execute|running|using|calling)\s+(?:(?:a|the|bare|plain|raw|full|command)\s+){0,3})?"
        + _SPANS
    ),
    # "Use `make test` instead of `pytest`", "`pnpm`, not `npm`", "❌ `npm test`".
    re.compile(
        r"(?i)(?:\binstead of|\brather than|(?:[,(—–-]|\band|\bbut) ?not|❌)\s+(?:running |bare |plain )?" + _SPANS
    ),
    # "`bun test` is forbidden", "`pytest` will not work".
    re.compile(
        r"(`[^`\n]{1,120}`) (?:is (?:forbidden|banned|prohibited|not (?:allowed|supported))"
        r"|(?:will not|won['’]t|does not|doesn['’]t) work|(?:must|should) (?:not|never) be (?:run|used))"
    ),
)
_CONDITION = re.compile(r"\s*(?:without|unless|on its own|by itself|alone|with no|for the (?:whole|full|entire))")
_OTHER_OCCASION = re.compile(r"\s*(?:while|when|during|with |in (?:parallel|the background|watch)|as root|more than)")


class Prohibition(NamedTuple):
    words: tuple[str, ...]
    covers_arguments: bool
    """Whether the command stays forbidden when it is given more arguments."""


def is_guide(path: str) -> bool:
    return _source(path) in ("agent guide", "guide")


def workflow_files(tree: FileTree) -> list[str]:
    """Return the GitHub workflows, those that are named like tests first."""
    paths = [path for path in tree.files_in(".github/workflows") if _source(path)]
    paths.sort(key=lambda path: not re.search(r"test|\bci\b|build|main|lint|check", posixpath.basename(path).lower()))
    return paths[:_MAX_WORKFLOWS]


def find_stated(tree: FileTree) -> list[StatedCommand]:
    """Return the lines that do nothing but check the code: the plainest first, and then the most deliberate."""
    ranked = []
    order = list(_SOURCES)
    for path in _documents(tree):
        source = _source(path) or ""
        for line, command in _candidates(source, path, tree.text(path)):
            if purpose := _purpose(command):
                rank = (len(_NARROWING.findall(command)), order.index(source))
                ranked.append((rank, StatedCommand(purpose, command, path, line)))
    ranked.sort(key=lambda pair: pair[0])
    return [command for _, command in ranked]


def find_prohibitions(tree: FileTree) -> set[Prohibition]:
    prohibitions = []
    for path in filter(is_guide, _documents(tree)):
        text = tree.text(path).replace("**", "")
        for found in (found for pattern in _PROHIBITIONS for found in pattern.finditer(text)):
            if _OTHER_OCCASION.match(text, found.end()):
                continue
            covers_arguments = not _CONDITION.match(text, found.end())
            for span in _CODE_SPAN.findall(found[1]):
                prohibitions.append(Prohibition(_plain_words(span.split()), covers_arguments))
    return {prohibition for prohibition in prohibitions if prohibition.words}


def is_forbidden(line: str, prohibitions: Container[Prohibition], *, is_recommended: bool = False) -> bool:
    """Return whether a guide forbids a line.

    A guide that forbids `pytest` may recommend `uv run pytest`, or `pytest tests/unit`. So a line that a guide itself
    gives is forbidden only by its exact words.
    """
    for command in commands_of(line):
        spellings = {_plain_words(command.argv)}
        if not is_recommended:
            spellings.add(_plain_words(launched(command.argv)))
        for words in spellings:
            lengths = [len(words)] if is_recommended else range(1, len(words) + 1)
            if Prohibition(words, covers_arguments=False) in prohibitions:
                return True
            if any(Prohibition(words[:length], covers_arguments=True) in prohibitions for length in lengths):
                return True
    return False


def _plain_words(argv: Sequence[str]) -> tuple[str, ...]:
    if not argv:
        return ()
    words = (posixpath.basename(argv[0]), *argv[1:])
    # `bun test` is Bun's own runner, but for the other managers it is short for `run test`.
    if words[0] in ("npm", "pnpm", "yarn") and words[1:2] == ("run",) and words[2:]:
        return (words[0], *words[2:])
    return words


def _documents(tree: FileTree) -> list[str]:
    paths = [path for folder in _FOLDERS[:-1] for path in tree.files_in(folder) if _source(path)]
    return paths + workflow_files(tree)


def _source(path: str) -> str | None:
    for source, pattern in _SOURCES.items():
        if pattern.fullmatch(path.lower()):
            return source
    return None


def _candidates(source: str, path: str, text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) <= _LONGEST_LINE:
            commands = _task_on(path, line) if source == "tasks" else _code_on(line)
            yield from ((number, command) for command in commands)


def _task_on(path: str, line: str) -> list[str]:
    for name, (pattern, runner) in _TASKS.items():
        if name in path.lower() and (found := pattern.match(line)):
            return [f"{runner} {found[1]}"]
    return []


def _code_on(line: str) -> list[str]:
    spans = _CODE_SPAN.findall(line)
    # One word in a code span names a tool; it does not say how to run it.
    pieces = [span for span in spans if " " in span] if spans else [line]
    return [_COMMENT.sub("", _PROMPT.sub("", piece.strip(), count=1)).strip() for piece in pieces]


def _purpose(command: str) -> Purpose | None:
    """Return what a line checks. One that does anything else is not passed on, since an agent will run it."""
    if len(command) > _LONGEST_COMMAND or any(sign.search(command) for sign in (_INCOMPLETE, _PROSE, _REWRITES)):
        return None
    checks = find_checks(command)
    if not checks or len(checks) != len(commands_of(command)):
        return None
    return _PURPOSES.get(checks[0].family)
