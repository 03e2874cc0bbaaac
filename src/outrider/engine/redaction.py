"""Finding credentials in text, and hiding them and home folders when text is shown.

Hiding errs towards caution and finding does not: `redact` covers whatever stands where a credential would, while
`find_secrets` leaves out placeholders and values that no generator would have made.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

__all__ = ["REDACTED", "Secret", "find_secrets", "redact", "redact_home", "redact_secrets"]

REDACTED = "[redacted]"


class Secret(NamedTuple):
    """Where a credential stands in a text."""

    kind: str
    start: int
    end: int
    issued: bool
    """It has the form that one service gives its credentials, as opposed to standing where a password would."""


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
_SHAPES = (
    _Shape(
        "private key",
        "-----begin",
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----((?:[\w+/=\s\\:,\"']|-(?!-)){40,}+)",
    ),
    _token("AWS access key", "akia asia", r"A[KS]IA[A-Z0-9]{16}\b"),
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}"),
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


def find_secrets(text: str) -> list[Secret]:
    """The credentials in a text that look real, in order. A token that may be invented does not count as `issued`."""
    real = (found for found in _candidates(text) if _looks_real(text[found.start : found.end], found))
    return [
        found._replace(issued=False) if _compiled(_INVENTED).search(text, found.start, found.end) else found
        for found in _without_overlaps(real)
    ]


def redact(text: str) -> str:
    """Hide credentials and home folders. Redact before shortening a text: half a token is not recognised."""
    return redact_home(redact_secrets(text))


def redact_secrets(text: str) -> str:
    """Replace whatever may be a credential with `[redacted]`. A reference such as `$TOKEN` stays."""
    literals = (found for found in _candidates(text) if not _compiled(_REFERENCE).search(text[found.start : found.end]))
    parts, done = [], 0
    for secret in _without_overlaps(literals):
        parts += [text[done : secret.start], REDACTED]
        done = secret.end
    return "".join(parts) + text[done:]


def redact_home(text: str) -> str:
    """Write anyone's home folder, on Linux, macOS or Windows, as `~`."""
    return _compiled(_HOME_FOLDER).sub("~", text)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _candidates(text: str) -> Iterator[Secret]:
    lowered = text.lower()
    for shape in _SHAPES:
        if any(clue in lowered for clue in shape.clues.split()):
            for match in _compiled(shape.pattern).finditer(text):
                yield Secret(shape.kind, *match.span(match.lastindex or 0), shape.issued)


def _without_overlaps(secrets: Iterator[Secret]) -> list[Secret]:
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
    if _compiled(_REFERENCE).search(value) or _compiled(_NOT_A_LITERAL).search(value):
        return False
    if _compiled(_INVENTED).search(value):
        return bool(_compiled(_MEETS_PASSWORD_RULES).match(value))
    kinds = ["0" if c.isdigit() else "a" if c.islower() else "A" if c.isupper() else "-" for c in value]
    changes = sum(first != second for first, second in pairwise(kinds))
    is_mixed = ("0" in kinds and changes >= 3) or ({"a", "A"} <= set(kinds) and changes >= max(10, len(value) * 0.4))
    return is_mixed and (not _compiled(_WORDS).fullmatch(value) or changes >= max(10, len(value) * 0.55))
