"""aider: `.aider.chat.history.md`, with all of a project's sessions in one file.

What the person typed starts with `####`, and what aider itself printed with `>`. The rest is the model's.
"""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from outrider.engine.learn.events import Event
from outrider.sources.transcripts._log import Log, with_result

MARK = r"\A\s*# aider chat started at "

_SESSION_START = re.compile(r"^# aider chat started at (\S+) (\S+).*", re.MULTILINE)
# aider ends these lines with two spaces, and the model's headings have none.
_PART = re.compile(
    r"(?P<typed>(?:^####(?: .*)?  \n)+)"
    r"|^> Applied edit to (?P<edited>.*[^ \n]) *$"
    r"|^> Running (?P<command>.*[^ \n]) *$"
    r"|^> ## Running: (?P<linter>.*[^ \n]) *\n(?P<report>(?:(?!> ## Running|> Attempt to fix)>.*\n)*)",
    re.MULTILINE,
)
_CHAT_COMMAND = re.compile(r"\A/(?:ask|code|architect) ")
_LINE_MARKS = re.compile(r"^(?:####|>) ?|(?<! ) ++$", re.MULTILINE)


def stored(root: Path) -> Iterator[Path]:
    yield root / ".aider.chat.history.md"


def read(log: Log) -> Iterator[Event]:
    pieces = _SESSION_START.split(log.markdown() + "\n")[1:]
    for day, clock, text in zip(pieces[0::3], pieces[1::3], pieces[2::3], strict=True):
        time = f"{day}T{clock}"
        blank = Event("prompt", "", time, f"{time}-aider", cwd=log.cwd)
        for number, event in zip(count(), _with_lint_passes(_events(blank, text))):
            yield replace(event, id=f"{blank.session}:{number}")


def _events(blank: Event, text: str) -> Iterator[Event]:
    for part in _PART.finditer(text):
        if part["typed"]:
            typed = _CHAT_COMMAND.sub("", _LINE_MARKS.sub("", part["typed"]).strip())
            yield replace(blank, kind="task") if typed.startswith(("/", "!")) else replace(blank, text=typed)
        elif part["edited"]:
            yield replace(blank, kind="edit", tool="edit", paths=(part["edited"],), outcome="ok")
        elif part["command"]:
            yield replace(blank, kind="shell", tool="shell", text=part["command"])
        else:
            lint = replace(blank, kind="shell", tool="lint", text=part["linter"])
            yield with_result(lint, "", "failed", _LINE_MARKS.sub("", part["report"]))


def _with_lint_passes(events: Iterator[Event]) -> Iterator[Event]:
    """aider lints after every edit and logs only failures, so an edit with no report after it has passed."""
    failure: Event | None = None
    was_edited = False
    for event in events:
        if event.kind == "edit":
            was_edited = True
        elif event.tool == "lint":
            failure, was_edited = event, False
        elif failure:
            if was_edited:
                yield with_result(failure, "", "ok")
            failure = None
        yield event
    if failure and was_edited:
        yield with_result(failure, "", "ok")
