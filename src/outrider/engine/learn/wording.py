"""Making words from a log fit for a rule, which will be committed and read by an agent."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, takewhile

from outrider.engine.redaction import REDACTED, redact
from outrider.engine.text import printable, shorten, squeeze
from outrider.engine.toolchain.commands import launched, operands
from outrider.engine.toolchain.shell import program_name

__all__ = ["HIDDEN", "command_name", "excerpt", "is_plain", "safe_command", "safe_sentence", "safe_setting"]

HIDDEN = "…"
_PLAIN = re.compile(r"[\w@%+=:,./*-]{1,120}")
_PRIVATE = re.compile(
    rf"{re.escape(REDACTED)}|REDACTED|~[/\\]|^~$|\w@[\w-]+\.\w"
    r"|(?<![A-Za-z\d])(?=[A-Za-z]*+\d++[A-Za-z]++\d++[A-Za-z]++\d)[A-Za-z\d]{16}"  # what a generator made
)
_TAKES_SECRET = re.compile(r"-[apPuw]|--?(?:pw|pin|auth|key|user)")
_PUBLIC_VARIABLE = re.compile(r"(?:PATH|DIR|CACHE|HOME|ENV|FLAGS|OPTIONS|TOOLCHAIN|VERSION|LANG|LC_ALL|TZ)$")
_SUBCOMMAND = re.compile(r"[a-z][a-z\d:_-]{0,30}")
_OPTIONS_FIRST = ("npm", "pnpm", "yarn", "bun", "make", "git", "mvn", "./mvnw")
_EXCERPT_LENGTH = 240


@lru_cache(maxsize=4096)
def is_plain(word: str) -> bool:
    """Whether a word of a command can stand in a rule as it is."""
    return bool(_PLAIN.fullmatch(word)) and not _PRIVATE.search(word) and redact(word) == word


def safe_command(argv: Sequence[str]) -> str:
    """A command line, with `…` for whatever is not plain."""
    hidden = (not is_plain(word) or _TAKES_SECRET.fullmatch(before) for before, word in pairwise(("", *argv)))
    return _redacted(" ".join(HIDDEN if hide else word for word, hide in zip(argv, hidden, strict=True)))


def safe_setting(name: str, value: str) -> str:
    """A variable, with its value only if it is a switch or its name says that it is no secret."""
    is_public = _PUBLIC_VARIABLE.search(name) or value.lower() in ("0", "1", "true", "false", "on", "off")
    return f"{name}={value if is_public and is_plain(f'{name}={value}') else HIDDEN}"


def safe_sentence(text: str) -> str:
    """A person's words on one line, with nothing private, no HTML and no `@file`, which some agents import."""
    words = (HIDDEN if _PRIVATE.search(word) else word for word in squeeze(printable(redact(text))).split())
    line = " ".join(f"`{word}`" if re.search(r"^@|<", word) and "`" not in word else word for word in words)
    return re.sub(r"(?<=<!)-{2,}|(?<!-)-{2,}+(?=>)", "-", line)


def command_name(argv: Sequence[str]) -> str:
    """A command without its options and operands: `uv run pytest`, `gh pr diff`."""
    program, *arguments = launched(argv)
    launcher = argv[: len(argv) - len(arguments) - 1]
    name = program if is_plain(program) and not program.startswith("/") else program_name(program)
    arguments = list(operands(arguments)) if name in _OPTIONS_FIRST else arguments
    words = [*launcher, name, *takewhile(_SUBCOMMAND.fullmatch, arguments[:2])]
    script = argv[len(words) : len(words) + 1] if words[-1] == "run" and name in ("go", "deno", "bun") else ()
    return safe_command([*words, *script])


@lru_cache(maxsize=4096)
def _redacted(line: str) -> str:
    """Some secrets are known only by the word before them."""
    return redact(line).replace(REDACTED, HIDDEN)


def excerpt(text: str) -> str:
    """Evidence for the local report: redacted, then cut to one line."""
    return shorten(redact(text), _EXCERPT_LENGTH)
