"""Credentials in all that a patch would send: its lines, each of its commits, its messages and its description."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from outrider.engine.check.diff import Commit, FileDiff
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import ACTIONS
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.check.pull_request import Draft
from outrider.engine.problems import Problem, Severity
from outrider.engine.redaction import REDACTED, Secret, find_secrets, find_tokens, redact_secrets
from outrider.engine.toolchain.roles import FileKind, describe_file

__all__ = [
    "Leak",
    "leaks_in_bytes",
    "leaks_in_history",
    "leaks_in_index",
    "leaks_in_names",
    "leaks_in_words",
    "other_leaks",
    "secrets",
]

_PUBLIC = Regex(
    r"public|publishable|(?:cache|idempotency|partition|storage|sort)_key|site_?key|integrity|sha\d|checksum|digest"
    r"|(?:page|next|csrf)_?token",
    ignore_case=True,
)
_LOCAL_HOST = Regex(r"@(?:localhost|127\.0\.0\.1|\w+[:/])")
_CONTEXT_LENGTH = 60
_HOST_LENGTH = 40
_SHORT_ID = 10


class Leak(NamedTuple):
    value: str
    """The credential itself. It serves to report each one once, and never enters a result."""
    problem: Problem


def secrets(patch: Patch) -> Iterator[Problem]:
    """Yield the credentials on the added lines of the net change."""
    for leak in _leaks_in_patch(patch):
        yield leak.problem


def other_leaks(patch: Patch, leaks: Iterable[Leak]) -> list[Leak]:
    """Return each credential once, without those that `secrets` reports as errors."""
    distinct: dict[str, Leak] = {}
    for leak in sorted(leaks, key=lambda leak: leak.problem.severity):
        distinct.setdefault(leak.value, leak)
    if not distinct:
        return []
    for leak in _leaks_in_patch(patch):
        other = distinct.get(leak.value)
        if other and (leak.problem.severity == "error" or other.problem.severity == "warning"):
            del distinct[leak.value]
    return list(distinct.values())


def leaks_in_history(history: Sequence[Commit]) -> Iterator[Leak]:
    """Yield the credentials that each commit adds, whether or not a later one removes them."""
    for commit in history:
        for leak in _leaks_in_patch(Patch(list(map(PatchFile, commit.files)))):
            yield _in_commit(leak, commit.id)


def leaks_in_index(staged: Sequence[FileDiff]) -> Iterator[Leak]:
    """Yield the staged credentials. Taking one out of its file does not take it out of the next commit."""
    for leak in _leaks_in_patch(Patch(list(map(PatchFile, staged)))):
        yield _with_remark(leak, "It is still staged, so the next commit would hold it.")


def leaks_in_words(draft: Draft, history: Sequence[Commit]) -> Iterator[Leak]:
    """Yield the credentials in the commit messages, the title and the description."""
    for commit in history:
        yield from _leaks_in_text(commit.message, f"The message of commit {commit.id[:_SHORT_ID]}")
    committed = {commit.message for commit in history}
    for message in draft.commit_messages:
        if message not in committed:
            yield from _leaks_in_text(message, "A commit message")
    yield from _leaks_in_text(draft.title or "", "The title")
    yield from _leaks_in_text(draft.description or "", "The description")


def leaks_in_names(paths: Iterable[str]) -> Iterator[Leak]:
    """Yield the services' tokens in the names of files, as a recorder that names a cassette by its request writes."""
    for path in paths:
        for secret in find_tokens(path):
            problem = _problem("error", path, 1, f"The file's name holds what looks like a real {secret.kind}.", "")
            yield Leak(path[secret.start : secret.end], problem)


def leaks_in_bytes(data: bytes, path: str, first_line: int, commit: str) -> Iterator[Leak]:
    """Yield the services' tokens in a part of a binary or very large file."""
    # This gives one character for each byte, and ASCII in UTF-16 is legible once its NULs are gone.
    text = data.decode("ascii", errors="replace")
    if data.count(b"\0") > len(data) / 3:
        text = text + "\n" + text.replace("\0", "")
    kind = describe_file(path)
    line, counted_to = first_line, 0
    for secret in find_tokens(text):
        line += data.count(b"\n", counted_to, secret.start)
        counted_to = secret.start
        if secret.kind == "private key" and kind.role != "source":
            continue  # Programs and test data carry sample keys.
        problem = _problem(_severity(kind, secret), path, line, f"This looks like a real {secret.kind}.", REDACTED)
        leak = Leak(text[secret.start : secret.end], problem)
        yield _in_commit(leak, commit) if commit else leak


def _leaks_in_patch(patch: Patch) -> Iterator[Leak]:
    for file in patch.files:
        text = "\n".join(line.text for line in file.added)
        found = find_secrets(text)
        if found:
            yield from _new_leaks(patch, file, text, found)


def _new_leaks(patch: Patch, file: PatchFile, text: str, found: list[Secret]) -> Iterator[Leak]:
    """`text` is the file's added lines, and `found` the credentials in it."""
    line_starts = [0, *accumulate(len(line.text) + 1 for line in file.added)]
    removed_text = "\n".join(line.text for line in file.removed)
    known = {removed_text[secret.start : secret.end] for secret in find_secrets(removed_text)}
    for secret in found:
        index = bisect_right(line_starts, secret.start) - 1
        line, value = file.added[index], text[secret.start : secret.end]
        before = text[max(line_starts[index], secret.start - _CONTEXT_LENGTH) : secret.start]
        if value in known or patch.is_moved(line.text) or not _is_live(file, secret, line.new, before):
            continue
        # Of a longer line, the cut could leave half of another credential.
        is_cut = secret.start - line_starts[index] > _CONTEXT_LENGTH
        shown = ("… " if is_cut else before) + REDACTED
        severity = "warning" if _is_for_local_host(secret, text) else _severity(file.kind, secret)
        yield Leak(value, file.finding("secret", severity, f"This looks like a real {secret.kind}.", line.new, shown))


def _is_live(file: PatchFile, secret: Secret, line_number: int, before: str) -> bool:
    """Tests and documents may make up passwords and keys, but not a service's tokens."""
    may_be_made_up = not file.is_authored or file.is_example or file.kind.role == "document" or file.is_test
    if secret.issued:
        return not (may_be_made_up and secret.kind == "private key")
    is_quoted = any(quote in before for quote in "\"'`")
    is_identifier = file.kind.is_code and secret.kind == "credential" and not is_quoted
    if may_be_made_up or is_identifier or _PUBLIC.search(before):
        return False
    return file.language != "rust" or not file.in_test(bisect_right(file.after.numbers, line_number) - 1)


def _severity(kind: FileKind, secret: Secret) -> Severity:
    if kind.role == "fixture" and secret.checksum_holds is False:
        return "warning"  # The service never issued it, so it is a sample.
    if kind.role == "vendored" and not secret.checksum_holds:
        return "warning"  # The other project has published it already.
    return "error"


def _is_for_local_host(secret: Secret, text: str) -> bool:
    return not secret.issued and bool(_LOCAL_HOST.search(text[secret.end : secret.end + _HOST_LENGTH]))


def _leaks_in_text(text: str, place: str) -> Iterator[Leak]:
    for secret in find_secrets(text):
        before = text[max(0, secret.start - _CONTEXT_LENGTH) : secret.start].rpartition("\n")[2]
        if not secret.issued and (_PUBLIC.search(before) or _is_for_local_host(secret, text)):
            continue
        problem = _problem("error", "", 0, f"{place} holds what looks like a real {secret.kind}.", "")
        yield Leak(text[secret.start : secret.end], problem)


def _in_commit(leak: Leak, commit: str) -> Leak:
    remark = f"It is in commit {commit[:_SHORT_ID]}, which a push sends even if a later one removes it."
    return _with_remark(leak, remark)


def _with_remark(leak: Leak, remark: str) -> Leak:
    old = leak.problem
    return Leak(leak.value, _problem(old.severity, old.path, old.line, f"{old.detail} {remark}", old.excerpt))


def _problem(severity: Severity, path: str, line: int, detail: str, excerpt: str) -> Problem:
    return Problem("secret", severity, redact_secrets(path), line, detail, ACTIONS["secret"], excerpt)
