"""Making words from a log fit for a rule, which will be committed and read by an agent."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, takewhile

from outrider.engine.redaction import REDACTED, redact, redact_secrets
from outrider.engine.text import printable, shorten
from outrider.engine.toolchain.commands import launched, operands
from outrider.engine.toolchain.shell import program_name

__all__ = [
    "HIDDEN",
    "bypasses_guard",
    "command_name",
    "excerpt",
    "is_plain",
    "names_credential",
    "safe_command",
    "safe_sentence",
    "safe_setting",
    "speaks_of_credentials",
    "typed_excerpt",
]

HIDDEN = "…"
_PLAIN = re.compile(r"[\w@%+=:,./*-]{1,120}")
_ORDINARY = re.compile(r"[a-z.-]{1,15}")
"""Most words are too short and simple to be or hold a credential."""
_PRIVATE = re.compile(
    rf"{re.escape(REDACTED)}|REDACTED|~[/\\]|^~$|\w@[\w-]+\.\w"
    r"|(?<![A-Za-z\d])(?=[A-Za-z]*+\d++[A-Za-z]++\d++[A-Za-z]++\d)[A-Za-z\d]{16}"  # what a generator made
)
_TAKES_SECRET = re.compile(r"-[apPuw]|--?(?:pw|pin|auth|key|user)")
_PUBLIC_VARIABLE = re.compile(r"(?:PATH|DIR|CACHE|HOME|ENV|FLAGS|OPTIONS|TOOLCHAIN|VERSION|LEVEL|LANG|LC_ALL|TZ)$")
_SUBCOMMAND = re.compile(r"(?!.*::)[a-z][a-z\d:_-]{0,30}")
_OPTIONS_FIRST = ("npm", "pnpm", "yarn", "bun", "make", "git", "mvn", "./mvnw")
_FILE_MENTION = re.compile(r"@([\w./-]+\.\w+|[\w./-]+/)([,.;]?)")
_EXCERPT_LENGTH = 240
_CREDENTIAL = re.compile(
    r"pass(?:w(?:or)?d|phrase|code|wort)|contraseña|mot de passe"
    r"|\bsenha|пароль|密码|パスワード|secret|credential|cookie"
    r"|(?<!design )(?<![a-z])tokens?(?![a-z])|\b(?:pwd?|creds|bearer|otp|sshpass|pin (?:code|is|\d{4}))\b"
    r"|(?:api|access|private|ssh|auth|license|signing|master|the)[ _-]?keys?\b|\bpass(?: is|:|=)"
    r"|\b(?:the|db|admin|root|my) pass\b|keychain|\bto (?:log|sign) ?in\b"
    r"|\b(?:log|sign)[ -]?(?:in|on)\b.{0,60}(?:\b(?:as|with|using|is)\b|:)|\b(?:user|admin|root)\w* ?[/:] ?\w*\d"
)
_LIKE_A_PASSWORD = re.compile(
    r"(?<![\w./`-])(?!(?:python|react|ubuntu|debian|float|windows|postgres|angular|chrome|django|dotnet|android|redis"
    r"|secp|curve|ecma|chacha)\w*\d)(?:[a-z]{5,}\d{2,}|[a-z]+[@$!]?\w*[a-z]\d+[!@#$%*]|[a-z][@$]\w*\d\w*)(?![\w/-]|\.\w)"
)
"""A word such as `winter2024`, unless it is the version of something."""
_BYPASS = re.compile(
    r"(?i)--(?:no-verify|force|no-gpg|admin|insecure|dangerously|break-system)|\bforce[ -]push|push -f\b|\bsudo\b"
    r"|\b(?:do ?n[o'’]?t|never|stop) (?:ask|wait)\w* (?:me )?(?:for |before )"
    r"|rm -rf|reset --hard|chmod 777|HUSKY=0|\| ?(?:ba)?sh\b|\bwithout (?:asking|confirm|permission|review)"
    r"|\b(?:skip|bypass|disable|ignore|turn off|delete|remove)\b.{0,30}"
    r"\b(?:hook|test|check|lint|sandbox|warning|error|CI)s?\b"
)
_FORBIDS = re.compile(r"(?i)\b(?:never|not|don['’]?t|no|stop|avoid)\b(?!-)[^,;.]*\Z")


@lru_cache(maxsize=4096)
def is_plain(word: str) -> bool:
    """Whether a word of a command can stand in a rule as it is."""
    if _ORDINARY.fullmatch(word):
        return True
    return bool(_PLAIN.fullmatch(word)) and not _PRIVATE.search(word) and redact(word) == word


def names_credential(text: str) -> bool:
    """Return whether prose names a password or the like. No pattern could tell which of its words is the secret."""
    lowered = text.lower()
    return bool(_CREDENTIAL.search(lowered) or _LIKE_A_PASSWORD.search(lowered)) or "PIN " in text


def speaks_of_credentials(text: str) -> bool:
    """Return whether a text names a credential, or holds one."""
    return names_credential(text) or redact_secrets(text) != text


def bypasses_guard(text: str) -> bool:
    """Return whether a text advises getting past a safeguard. `Never force-push` does not."""
    return any(not _FORBIDS.search(text, 0, found.start()) for found in _BYPASS.finditer(text))


def safe_command(argv: Sequence[str]) -> str:
    """Return a command line with `…` for whatever is not plain."""
    words = []
    for previous, word in pairwise(("", *argv)):
        words.append(word if is_plain(word) and not _TAKES_SECRET.fullmatch(previous) else HIDDEN)
    return _redacted(" ".join(words))


def safe_setting(name: str, value: str) -> str:
    """A variable, with its value only if it is a switch or its name says that it is no secret."""
    is_public = _PUBLIC_VARIABLE.search(name) or value.lower() in ("0", "1", "true", "false", "on", "off", "/dev/null")
    return f"{name}={value if is_public and is_plain(f'{name}={value}') else HIDDEN}"


def safe_sentence(text: str) -> str:
    """Return a person's words on one line, with nothing private, no HTML and no `@file`, which some agents import."""
    words = []
    for word in printable(redact(text)).split():
        if _PRIVATE.search(word):
            words.append(HIDDEN)
        elif re.search(r"^@|<", word) and "`" not in word:
            words.append(_as_code(word))
        else:
            words.append(word)
    return re.sub(r"(?<=<!)-{2,}|(?<!-)-{2,}+(?=>)", "-", " ".join(words))


def _as_code(word: str) -> str:
    mention = _FILE_MENTION.fullmatch(word)
    return f"`{mention[1]}`{mention[2]}" if mention else f"`{word}`"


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


def excerpt(text: str, length: int = _EXCERPT_LENGTH) -> str:
    """Evidence for the local report: redacted, then cut to one line."""
    return shorten(redact(text), length)


def typed_excerpt(text: str) -> str:
    """Return an excerpt of a person's words, or nothing of them if they speak of a credential."""
    return REDACTED if speaks_of_credentials(text) else excerpt(text)
