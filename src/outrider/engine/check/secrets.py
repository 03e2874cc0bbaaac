"""Credentials in a patch."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from outrider.engine.check.files import File
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Pattern
from outrider.engine.problems import Problem
from outrider.engine.redaction import REDACTED, Secret, find_secrets

__all__ = ["secrets"]

_PUBLIC = Pattern(
    r"public|publishable|(?:cache|idempotency|partition|storage|sort)_key|site_?key|integrity|sha\d|checksum|digest"
    r"|(?:page|next|csrf)_?token",
    ignore_case=True,
)
_LOCAL = Pattern(r"@(?:localhost|127\.0\.0\.1|\w+[:/])")


def secrets(patch: Patch) -> Iterator[Problem]:
    """A credential on an added line. Tests and documents may make up passwords, but not a service's live tokens."""
    for file in patch.files:
        text = "\n".join(line.text for line in file.added)
        found = find_secrets(text)
        if not found:
            continue
        starts = [0, *accumulate(len(line.text) + 1 for line in file.added)]
        old_text = "\n".join(line.text for line in file.removed)
        known = {old_text[secret.start : secret.end] for secret in find_secrets(old_text)}
        for secret in found:
            index = bisect_right(starts, secret.start) - 1
            line, before = file.added[index], text[max(starts[index], secret.start - 60) : secret.start]
            is_new = text[secret.start : secret.end] not in known and not patch.is_moved(line.text)
            if is_new and _is_live(file, secret, line.new, before):
                is_local = not secret.issued and _LOCAL.search(text[secret.end : secret.end + 40])
                # Of a longer line, the cut could leave half of another credential.
                shown = (before if secret.start - starts[index] <= 60 else "… ") + REDACTED
                detail = f"This looks like a real {secret.kind}."
                is_borrowed = file.is_fixture or file.kind.role == "vendored"
                yield file.finding("secret", error_if(not (is_borrowed or is_local)), detail, line.new, shown)


def _is_live(file: File, secret: Secret, number: int, before: str) -> bool:
    is_made_up = not file.is_authored or file.is_example or file.kind.role == "document" or file.is_test
    if secret.issued:
        return not (is_made_up and secret.kind == "private key")
    is_identifier = file.kind.is_code and secret.kind == "credential" and not any(quote in before for quote in "\"'`")
    if is_made_up or is_identifier or _PUBLIC.search(before):
        return False
    return file.language != "rust" or not file.in_test(bisect_right(file.after.numbers, number) - 1)
