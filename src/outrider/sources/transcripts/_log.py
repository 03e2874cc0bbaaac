"""What the readers share: opening a log, decoding its records, and giving a call its result."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec
from msgspec.structs import replace

from outrider.engine.learn.events import Event, Outcome
from outrider.sources.files import MAX_TEXT_BYTES, decode, encoding_of

__all__ = [
    "NOTHING",
    "Log",
    "Schema",
    "as_text",
    "first_text",
    "patched_paths",
    "refused_by_hook",
    "text_of",
    "typed_text",
    "with_exit_code",
    "with_result",
]

MAX_LINE_BYTES = 64 * 2**20
_CHUNK_BYTES = 2**17
_PATCHED_FILE = re.compile(r"\*\*\* (?:Add|Update|Delete) File: ((?:[^\r\n\\]|\\(?!n))++)")
# Editors and other programs that drive an agent put these before or after what the person typed.
_INJECTED = re.compile(
    r"<(system[_-](?:instructions?|reminder)|hook_context|untrusted_context|ide_\w{1,20}|attached_files|timestamp)>"
    r".*?(?:</\1>|\Z)",
    re.DOTALL,
)
NOTHING = msgspec.Raw(b"null")
_ANY = msgspec.json.Decoder()
_T = TypeVar("_T")


class Schema(msgspec.Struct, gc=False):
    """The fields of a record that a reader needs. The decoder skips the rest without building it."""


@dataclass
class Log:
    """One file, and what had to be skipped while it was read."""

    path: Path
    name: str
    """As the user knows it."""
    agent: str = ""
    cwd: str = ""
    """Where its session started, if the start of the file says."""
    project_hash: str = ""
    """Gemini CLI gives the SHA-256 of that folder instead."""
    started: str = ""
    size: int = 0
    has_lines: bool = False
    is_database: bool = False
    session: str = ""
    """Set if the place where it is kept names its session."""
    content: bytes | None = None
    """Set if it is kept in git, and not in a file."""
    roots: tuple[str, ...] = ()
    """If given, only work in these folders is wanted."""
    skipped: Counter[str] = field(default_factory=Counter)

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        if self.content is not None:
            yield io.BufferedReader(io.BytesIO(self.content))
            return
        with self.path.open("rb") as stream:
            assert isinstance(stream, io.BufferedReader)
            if self.path.suffix != ".zst":
                yield stream
                return
            import zstandard

            inflated: Any = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
            try:
                yield io.BufferedReader(inflated)
            except zstandard.ZstdError as error:
                raise OSError(0, "damaged compression") from error

    def lines(self, decoder: msgspec.json.Decoder[_T]) -> Iterator[_T]:
        """Yield the records of a JSON Lines file."""
        with self.open() as stream:
            encoding = encoding_of(stream.peek(4)[:4])
            source: IO[Any] = stream if encoding == "utf-8" else io.TextIOWrapper(stream, encoding, errors="replace")
            while chunk := source.read(_CHUNK_BYTES) + source.readline(MAX_LINE_BYTES):
                yield from self._decode_lines(decoder, chunk)

    def _decode_lines(self, decoder: msgspec.json.Decoder[_T], chunk: bytes | str) -> list[_T]:
        """Decode many lines in one call, or one by one if any of them is broken."""
        try:
            return decoder.decode_lines(chunk)
        except (ValueError, RecursionError):
            lines = chunk.split("\n") if isinstance(chunk, str) else chunk.split(b"\n")
        records = (self.decode(decoder, line) for line in lines)
        return [record for record in records if record is not None]

    def document(self, decoder: msgspec.json.Decoder[_T]) -> _T | None:
        """Return the file as one JSON value."""
        data = self._whole()
        return self.decode(decoder, data if encoding_of(data) == "utf-8" else decode(data))

    def markdown(self) -> str:
        """Return the file as text with plain line endings."""
        return decode(self._whole()).replace("\r\n", "\n").replace("\r", "\n")

    def _whole(self) -> bytes:
        with self.open() as stream:
            data = stream.read(MAX_TEXT_BYTES + 1)
        if len(data) > MAX_TEXT_BYTES:
            raise OSError(0, f"larger than the limit of {MAX_TEXT_BYTES:,} bytes")
        return data

    def decode(self, decoder: msgspec.json.Decoder[_T], data: bytes | str | msgspec.Raw) -> _T | None:
        """One record. If it is broken, that is counted."""
        try:
            return decoder.decode(data)
        except (ValueError, RecursionError):
            text = data if isinstance(data, str) else bytes(data).decode(errors="replace")
        try:
            # Agents cut output in the middle of a character, which only a lenient parser accepts.
            return decoder.decode(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))
        except (ValueError, RecursionError):
            self.skipped["broken record"] += bool(text.strip())
            return None

    def text(self, content: msgspec.Raw) -> str:
        """Tool output is most of a log, so readers leave it undecoded until they need it."""
        return text_of(self.decode(_ANY, content))

    def count_unknown(self, record_type: str) -> None:
        self.skipped[f"unknown record type {record_type[:40]!r}"] += 1

    def wants(self, folder: str) -> bool:
        return not self.roots or any(Path(folder).is_relative_to(root) for root in self.roots)


def with_result(call: Event, time: str, outcome: Outcome, output: str = "") -> Event:
    return replace(call, time=time or call.time, outcome=outcome, output=output)


def with_exit_code(call: Event, time: str, code: int, output: str) -> Event:
    return replace(call, time=time or call.time, outcome="failed" if code else "ok", exit_code=code, output=output)


def refused_by_hook(call: Event, time: str, reason: str) -> Event:
    return replace(call, time=time or call.time, outcome="refused", output=reason.strip(), by_hook=True)


def typed_text(message: str) -> str:
    """Return a user's message without the blocks that a program added to it."""
    return (_INJECTED.sub("", message) if "<" in message else message).strip()


def first_text(arguments: Mapping[str, object], *names: str) -> str:
    """Return the first of these arguments that holds text."""
    for name in names:
        if text := as_text(arguments.get(name)):
            return text
    return ""


def as_text(value: object) -> str:
    """A tool's argument, if it is text. Tools of all kinds reuse the same names for other things."""
    return value if isinstance(value, str) else ""


def text_of(content: object) -> str:
    """Content that is a string, or a list of `{text}`."""
    if isinstance(content, list):
        return "\n".join(
            filter(None, (as_text(part.get("text") if isinstance(part, dict) else part) for part in content))
        )
    return as_text(content)


def patched_paths(patch: str) -> tuple[str, ...]:
    return tuple(_PATCHED_FILE.findall(patch))
