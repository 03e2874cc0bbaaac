"""Finding credentials in text, and hiding them and home folders when text is shown.

Hiding errs towards caution and finding does not: `redact` covers whatever stands where a credential would, while
`find_secrets` leaves out placeholders and values that no generator would have made.
"""

import re
import string
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct, structs

__all__ = [
    "REDACTED",
    "Secret",
    "find_secrets",
    "find_tokens",
    "redact",
    "redact_code",
    "redact_home",
    "redact_record",
    "redact_secrets",
]

REDACTED = "[redacted]"

_T = TypeVar("_T")


class Secret(NamedTuple):
    """Where a credential stands in a text."""

    kind: str
    start: int
    end: int
    issued: bool
    """It has the form that one service gives its credentials, as opposed to standing where a password would."""
    checksum_holds: bool | None = None
    """None if the service puts no checksum in its tokens."""


class _Shape(NamedTuple):
    kind: str
    clues: str
    """Lowercase words, one of which is in any text that matches. Looking for them is far cheaper than the search."""
    pattern: str
    """Its last group that matched is the credential."""
    issued: bool = True


def _token(kind: str, clues: str, pattern: str) -> _Shape:
    return _Shape(kind, clues, rf"(?<![\w-])({pattern})")


_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd)|secret|token|credentials?|(?-i:(?<=[A-Z])_KEY)"
    r"|(?:api|access|account|app|auth|client|encryption|license|master|private|secret|signing)[_.-]?key(?:_base)?)"
)
_NAME_CLUES = "pass pwd secret token credential key"
_QUOTED = r"""(?:[bru]?\\?"([^"\\\n]{1,512})|[bru]?'([^'\n]{1,512})|`([^`\n]{1,512})`)"""
_VALUE = rf"""(?:{_QUOTED}|([^\s"'`,;&\\]{{1,512}}))"""
_TYPE = r"(?:: ?[\w&'\[\]<> ]{1,20}(?= =)| string)?"
# What may follow a credential's name: an assignment, a default in a look-up, an argument, or the rest of an element.
_GIVEN_VALUES = (
    rf"""(?:\\?["']\]?)?{_TYPE}[ \t]{{0,24}}(?::=|=>|\|\|=?|\?\?|[:=](?![:=]))[ \t]{{0,24}}{_VALUE}""",
    rf"""(?:["'](?:,|[\])] ?(?:\|\||\?\?|or)) ?|\(){_QUOTED}""",
    r">([^\s<>]{1,512})</",
)
# In prose only a word with a digit in it, or a quoted one, can be told from the rest of the sentence.
_PASSWORD_IN_PROSE = (
    r"(?i)(?<![\w-])pass(?:word|phrase|code)(?: (?:for|to|of) (?:the )?[\w.@-]{1,40})?(?: is| was| to)? "
    r"""(?:["'`]([^\s"'`]{4,128})["'`]|((?=\S{0,64}\d)(?=\S{0,64}[a-z])[^\s"'`=]{5,128}[^\s"'`=.,;:)]))"""
)


def _password_option(clues: str, program: str, option: str) -> _Shape:
    """Return the shape of a short option that takes a password in this program, though not in others."""
    pattern = rf"(?<![\w-]){program}(?: [^\n|;&]{{0,200}}?)? {option}[ =]?(?![ -]){_VALUE}"
    return _Shape("password", clues, pattern, issued=False)


_SHAPES = (
    _Shape(
        "private key",
        "-----begin",
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----((?:[\w+/=\s\\:,\"']|-(?!-)){40,}+)",
    ),
    _token("AWS access key", "akia asia", r"A[KS]IA[A-Z0-9]{16}\b"),
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}"),
    # At its exact length it is recognised after other letters too, such as the `\n` or `%20` of a recorded request.
    _Shape("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"(gh[pousr]_[A-Za-z0-9]{36})"),
    _token("GitLab token", "glpat-", r"glpat-[\w-]{20,}"),
    _token("Slack token", "xox xapp-", r"(?:xox[abeprs]|xapp)-\d[\w-]{10,}"),
    _Shape("Slack webhook", "hooks.slack", r"hooks\.slack\.com/services/(T\w+/B\w+/\w{16,})"),
    _Shape("Discord webhook", "/api/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{30,})"),
    _token("Stripe key", "k_live_ whsec_", r"(?:[sr]k_live|whsec)_[A-Za-z0-9]{16,}"),
    _token("API key", "sk-", r"sk-(?:(?:ant|proj|svcacct|or|live)-[\w-]{20,}|[A-Za-z0-9]{20,})"),
    _token("Google key", "aiza gocspx- ya29.", r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{30,}"),
    _token("SendGrid key", "sg.", r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    _token("registry token", "npm_ pypi- dckr_pat_", r"npm_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{40,}|dckr_pat_[\w-]{20,}"),
    _token(
        "access token",
        "hf_ gsk_ xai- shpat_ dop_v1_ hvs. lin_api_ rubygems_",
        r"(?:hf_|gsk_|xai-|shpat_|dop_v1_|hvs\.|lin_api_|rubygems_)[A-Za-z0-9]{30,}",
    ),
    _Shape("JSON web token", "eyj", r"(?<![\w-])(eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{16,})", issued=False),
    _Shape("password in a URL", "://", r"""://[^\s/:@"']{0,64}:([^\s/"']{1,128})@[\w\[$%{]""", issued=False),
    _Shape("authorization header", "bearer basic", r"\b(?:[Bb]earer|Basic) ((?=\S{0,64}[\d=])[\w.~+/=-]{12,})", False),
    _Shape("password", "curl", r"""(?<!\S)(?:-u|--user)[ =]["']?[\w.@-]{1,64}:([^\s"']{1,128})""", issued=False),
    _Shape("password", "mysql", r"\bmysql\w{0,8} [^\n|;&]{0,200}?(?<= )-p([^\s]{1,128})", issued=False),
    _password_option("sshpass", r"sshpass", "-p"),
    _password_option("login", r"(?:docker|podman|buildah|skopeo|oras|nerdctl|helm registry|az|cf|oc) login", "-p"),
    _password_option("redis-cli valkey-cli", r"(?:redis|valkey)-cli", "-a"),
    _password_option("mongo mariadb", r"(?:mongo(?:sh|dump|restore|export|import)?|mariadb)", "-p"),
    _password_option(
        "sqlcmd bcp mosquitto_ ipmitool zip", r"(?:sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|(?:un)?zip)", "-P"
    ),
    _password_option("ldap", r"ldap(?:search|add|modify|delete|whoami)", "-w"),
    _password_option("keytool", r"keytool", "-(?:store|key)pass"),
    _Shape("password", "pass:", rf"-pass(?:in|out)? pass:{_VALUE}", issued=False),
    _Shape(
        "password",
        "--password-stdin sudo",
        rf"\b(?:echo|printf)(?: -n| '%s')? {_VALUE} ?\|[^\n|;&]{{0,200}}?(?:--password-stdin|sudo -S)",
        issued=False,
    ),
    _Shape("cookie", "cookie", r"""(?i)\bcookie["']?: ?["']?([\w.-]{1,64}=[^\n"']{1,4096})""", issued=False),
    _Shape("cookie", "curl", r"""(?<!\S)(?:-b|--cookie)[ =](?:["']([\w.-]+=[^\n"']+)|([\w.-]+=\S+))""", issued=False),
    _Shape("password", "password passphrase passcode", _PASSWORD_IN_PROSE, issued=False),
    _Shape("credential", "--", rf"--(?i:(?:[a-z]{{1,12}}-)?{_NAME}) (?!-){_VALUE}", issued=False),
    _Shape("credential", _NAME_CLUES, rf"(?i)(?=[_aceklmpst]){_NAME}(?:{'|'.join(_GIVEN_VALUES)})", issued=False),
)
_REFERENCE = r"^(?:[$%<{(\[*#~@]\{|\$[A-Z_(]|\$[a-z_]+$|[<{\[(]|%[(sv]|\*{3})|\$\{|\{\{|#\{"
_PLACEHOLDER = (
    r"(?i)example|sample|dummy|fake|placeholder|change.?(?:me|this|it)|replace|your|redacted|insecure|not.?a?.?real"
    r"|(?<![a-z])(?:test|mock|demo|todo|foo|invalid)|xxxx|0000|deadbeef|\.\.\.|…"
)
_INVENTED = r"(?i)passw(?:or)?d|secret|12345|abcde"
_MEETS_PASSWORD_RULES = r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d).*[!@#$%&*?]"
_NOT_A_LITERAL = r"\s|://|^[./~\\^]|^[\w.:]+[(\[<]|^[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+[)!?]*$|[^\x00-\x7f]"
_WORDS = r"(?:(?:[A-Z]?[a-z]{2,}+|To|Of|Is|In|By|On|At|As|Id|[A-Z]{2,}+(?![a-z]))\d{0,4}+[_.:/-]?|v?\d{1,4}+[_.:/-]?)++"
_HOME = r"""(?:(?<![\w.~-])(?:/mnt/[a-z]|/[a-z]|/var)?/(?:home|Users)/|\b[A-Za-z]:[\\/]{1,4}Users[\\/]{1,4})"""
_HOME_FOLDER = rf"""{_HOME}(?:[\w.-]+ [\w.-]+(?=\\)|[^\s\\/:"'`<>|;,)]+)|(?<![\w.~-])/root(?![\w.-])"""
_SHORTEST_SECRET = 8
_SHORTEST_HIDDEN_LITERAL = 6
# GitHub and npm end a token with the CRC32 of its 30 random characters, as six digits in base 62.
_WITH_CHECKSUM = r"(?:gh[pousr]|npm)_([A-Za-z0-9]+)"
_RANDOM_LENGTH, _CHECKSUM_LENGTH = 30, 6
_BASE_62 = string.digits + string.ascii_uppercase + string.ascii_lowercase


def find_secrets(text: str) -> list[Secret]:
    """The credentials in a text that look real, in order. A token that may be invented does not count as `issued`."""
    return _real_secrets(text, _SHAPES)


def find_tokens(text: str) -> list[Secret]:
    """Return only the credentials that have a service's own form. This is quick, and right even on binary data."""
    found = _real_secrets(text, [shape for shape in _SHAPES if shape.issued])
    return [secret for secret in found if secret.issued]


def redact(text: str) -> str:
    """Hide credentials and home folders. Redact before shortening a text: half a token is not recognised."""
    return redact_home(redact_secrets(text))


def redact_secrets(text: str) -> str:
    """Replace whatever may be a credential with `[redacted]`. A reference such as `$TOKEN` stays."""
    literals = []
    for secret in _candidates(text, _SHAPES):
        if not _compiled(_REFERENCE).search(text[secret.start : secret.end]):
            literals.append(secret)
    return _hide(text, literals, keep_lines=False)


def redact_code(text: str) -> str:
    """Hide the credentials in code, or in prose about code. Expressions stay, and so does the number of lines."""
    hidden = find_secrets(text)
    for secret in _candidates(text, _SHAPES):
        value = text[secret.start : secret.end]
        is_literal = text[secret.start - 1 : secret.start] in ("'", '"') or secret.kind == "password in a URL"
        may_be_real = len(value) >= _SHORTEST_HIDDEN_LITERAL and not _compiled(_REFERENCE).search(value)
        if secret.issued or (is_literal and may_be_real):
            hidden.append(secret)
    return _hide(text, hidden, keep_lines=True)


def redact_record(value: _T) -> _T:
    """Return a copy of a record with the credentials in all of its texts hidden."""
    copy: Any = value
    if isinstance(value, str):
        copy = redact_code(value)
    elif isinstance(value, tuple):
        copy = tuple(map(redact_record, value))
    elif isinstance(value, Struct):
        fields = {name: redact_record(field) for name, field in structs.asdict(value).items()}
        copy = structs.replace(value, **fields)
    result: _T = copy
    return result


def redact_home(text: str) -> str:
    """Write anyone's home folder, on Linux, macOS or Windows, as `~`."""
    return _compiled(_HOME_FOLDER).sub("~", text)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _hide(text: str, secrets: Iterable[Secret], *, keep_lines: bool) -> str:
    parts, done = [], 0
    for secret in _without_overlaps(secrets):
        parts += [text[done : secret.start], REDACTED]
        if keep_lines:
            parts.append("\n" * text.count("\n", secret.start, secret.end))
        done = secret.end
    return "".join(parts) + text[done:]


def _real_secrets(text: str, shapes: Iterable[_Shape]) -> list[Secret]:
    real = []
    for secret in _candidates(text, shapes):
        value = text[secret.start : secret.end]
        checksum_holds = _checksum_holds(value)
        if checksum_holds:
            # Random characters may spell "fake" or "12345" by chance, and the checksum outweighs that.
            real.append(secret._replace(issued=True, checksum_holds=True))
        elif _looks_real(value, secret):
            issued = secret.issued and not _compiled(_INVENTED).search(value)
            real.append(secret._replace(issued=issued, checksum_holds=checksum_holds))
    return _without_overlaps(real)


def _candidates(text: str, shapes: Iterable[_Shape]) -> Iterator[Secret]:
    lowered = text.lower()
    for shape in shapes:
        if any(clue in lowered for clue in shape.clues.split()):
            for match in _compiled(shape.pattern).finditer(text):
                yield Secret(shape.kind, *match.span(match.lastindex or 0), shape.issued)


def _checksum_holds(value: str) -> bool | None:
    token = _compiled(_WITH_CHECKSUM).fullmatch(value)
    if token is None:
        return None
    body = token[1]
    if len(body) > _RANDOM_LENGTH + _CHECKSUM_LENGTH:
        return None  # GitHub's longer tokens follow no published rule.
    checksum = 0
    for digit in body[_RANDOM_LENGTH:]:
        checksum = checksum * len(_BASE_62) + _BASE_62.index(digit)
    return checksum == zlib.crc32(body[:_RANDOM_LENGTH].encode())


def _without_overlaps(secrets: Iterable[Secret]) -> list[Secret]:
    kept: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if kept and secret.start < kept[-1].end:
            kept[-1] = kept[-1]._replace(end=max(kept[-1].end, secret.end), issued=kept[-1].issued or secret.issued)
        else:
            kept.append(secret)
    return kept


def _looks_real(value: str, secret: Secret) -> bool:
    if secret.kind == "private key":
        return bool(_compiled(r"[A-Za-z0-9+/]{40}").search(value)) and len(set(value)) > 20
    if len(value) < _SHORTEST_SECRET or len(set(value)) < 6 or _compiled(_PLACEHOLDER).search(value):
        return False
    if secret.issued or secret.kind == "JSON web token":
        return True
    if secret.kind == "cookie":
        return False  # Most are harmless settings, so they are hidden when shown but never reported.
    return _looks_like_password(value)


def _looks_like_password(value: str) -> bool:
    if _compiled(_REFERENCE).search(value) or _compiled(_NOT_A_LITERAL).search(value):
        return False
    if _compiled(_INVENTED).search(value):
        return bool(_compiled(_MEETS_PASSWORD_RULES).match(value))
    # A generator switches between digits, capitals and small letters far more often than words do.
    classes = list(map(_character_class, value))
    switches = sum(first != second for first, second in pairwise(classes))
    if _compiled(_WORDS).fullmatch(value) and switches < max(10, len(value) * 0.55):
        return False
    if "digit" in classes and switches >= 3:
        return True
    return {"small", "capital"} <= set(classes) and switches >= max(10, len(value) * 0.4)


def _character_class(character: str) -> str:
    if character.isdigit():
        return "digit"
    if character.islower():
        return "small"
    return "capital" if character.isupper() else "other"
