"""The words of a command as they were written, so that editing some keeps the quotes and globs of the others."""

import re
import shlex
from collections.abc import Collection, Sequence

__all__ = ["has_option", "option_value", "split_words", "unquote", "without_options"]

_WORD = re.compile(r"""(?:\$\([^()]*\)|`[^`]*`|'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\S)+""", re.DOTALL)
_QUOTING = re.compile(r"""['"\\\s]""")


def split_words(text: str) -> list[str]:
    """Split one simple command into its words, with their quotes."""
    return _WORD.findall(text.replace("\\\n", " "))


def unquote(word: str) -> str:
    if not _QUOTING.search(word):
        return word
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word


def has_option(words: Sequence[str], *options: str) -> bool:
    return any(unquote(word).partition("=")[0] in options for word in words)


def option_value(words: Sequence[str], *options: str) -> str | None:
    """Return the value of the first of these options, written as `--name value` or as `--name=value`."""
    for index, word in enumerate(words):
        name, equals, value = unquote(word).partition("=")
        if name in options:
            return value if equals else unquote("".join(words[index + 1 : index + 2]))
    return None


def without_options(words: Sequence[str], flags: Collection[str] = (), valued: Collection[str] = ()) -> list[str]:
    """Remove some options. Those in `valued` take the next word with them, unless they have an `=`."""
    kept = []
    remaining = iter(words)
    for word in remaining:
        name, equals, _ = unquote(word).partition("=")
        if name in valued and not equals:
            next(remaining, None)
        elif name not in valued and name not in flags:
            kept.append(word)
    return kept
