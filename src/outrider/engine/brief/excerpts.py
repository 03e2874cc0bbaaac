"""The code that a brief quotes: that of the best spans, and the lines that call it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from outrider.engine.brief.result import CallSite, CodeExcerpt
from outrider.engine.map.digest import Field, keys_of, name_of
from outrider.engine.map.pieces import classify_lines
from outrider.engine.map.result import RankedSpan
from outrider.engine.map.search import TaskSearch
from outrider.engine.map.symbols import CALLABLE_KINDS, Symbol
from outrider.engine.redaction import redact_code
from outrider.engine.text import printable, shorten
from outrider.engine.tokens import terms

__all__ = ["find_callers", "numbered_lines", "quote_spans", "safe_lines"]

_LONGEST_LINE = 240
# One of the best functions is quoted whole up to this length, since a fix needs all of it.
_WHOLE_FUNCTIONS = 3
_LONGEST_WHOLE_FUNCTION = 70

# Scores are logarithms. A span that is 5 below the best is over 100 times less likely, and only fills the page.
_QUOTED_MARGIN = 5
_TRACED_MARGIN = 3

_FUNCTIONS_TRACED = 3
_CALLS_SHOWN = 4
_CALLS_PER_FILE = 2
_FILES_SEARCHED = 8


def safe_lines(text: str) -> list[str]:
    """Return a file's lines without credentials or control codes."""
    return printable(redact_code(text)).split("\n")


def numbered_lines(lines: Sequence[str], first: int, last: int) -> list[str]:
    """Return some lines with their numbers, from 1, less the blank ones at the end."""
    chosen = list(lines[first - 1 : last])
    while chosen and not chosen[-1].strip():
        chosen.pop()
    numbered = []
    for number, line in enumerate(chosen, first):
        shown = line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…"
        numbered.append(f"{number}: {shown}".rstrip())
    return numbered


def quote_spans(search: TaskSearch, budget: int) -> tuple[CodeExcerpt, ...]:
    """Return the code of the best spans, each line once, until it fills the budget."""
    excerpts: list[CodeExcerpt] = []
    quoted: defaultdict[str, set[int]] = defaultdict(set)
    lines: dict[str, list[str]] = {}
    for span in _close_to_best(search.spans, _QUOTED_MARGIN):
        file = search.corpus.index_of(span.path)
        enclosing = _enclosing(search, span)
        first, last = _extent(span, enclosing, whole=len(excerpts) < _WHOLE_FUNCTIONS)
        fresh = [number for number in range(first, last + 1) if number not in quoted[span.path]]
        if not fresh:
            continue
        if span.path not in lines:
            lines[span.path] = safe_lines(search.reader.texts([file])[0])
        excerpt = _excerpt(span, lines[span.path], fresh[0], fresh[-1], enclosing)
        budget -= len(excerpt.code)
        if budget < 0 and excerpts:
            break
        quoted[span.path].update(fresh)
        excerpts.append(excerpt)
    return tuple(excerpt for excerpt in excerpts if excerpt.code)


def find_callers(search: TaskSearch) -> tuple[CallSite, ...]:
    """Return some lines of source that call the functions of the best spans. Calls are matched by name."""
    functions: dict[tuple[str, str], None] = {}
    for span in _close_to_best(search.spans, _TRACED_MARGIN)[: 2 * _FUNCTIONS_TRACED]:
        if name := _called_name(_enclosing(search, span)):
            functions[span.path, name] = None
    calls: list[CallSite] = []
    for path, name in list(functions)[:_FUNCTIONS_TRACED]:
        files = _possible_callers(search, search.corpus.index_of(path), name)
        found: list[CallSite] = []
        for file in files:
            if len(found) < _CALLS_SHOWN:
                found += islice(_calls_in(search, file, name), _CALLS_PER_FILE)
        calls += found[:_CALLS_SHOWN]
    return tuple(dict.fromkeys(calls))


def _close_to_best(spans: Sequence[RankedSpan], margin: float) -> list[RankedSpan]:
    return [span for span in spans if span.score >= spans[0].score - margin]


def _enclosing(search: TaskSearch, span: RankedSpan) -> list[Symbol]:
    """Return the definitions that a span is in, the outermost first."""
    entry = search.reader.parsed([search.corpus.index_of(span.path)])[0].entry
    own = span.name.split(".")
    overlapping = [symbol for symbol in entry.symbols if symbol.line <= span.end_line and span.line <= symbol.end_line]
    return [symbol for symbol in overlapping if symbol.name.split(".")[-1] in own or symbol.line < span.line]


def _extent(span: RankedSpan, enclosing: Sequence[Symbol], *, whole: bool) -> tuple[int, int]:
    if whole and enclosing and enclosing[-1].end_line - enclosing[-1].line < _LONGEST_WHOLE_FUNCTION:
        return min(span.line, enclosing[-1].line), max(span.end_line, enclosing[-1].end_line)
    return span.line, span.end_line


def _excerpt(span: RankedSpan, lines: Sequence[str], first: int, last: int, enclosing: Iterable[Symbol]) -> CodeExcerpt:
    body = numbered_lines(lines, first, last)
    context = []
    for symbol in enclosing:
        if body and symbol.line < first and symbol.kind in CALLABLE_KINDS:
            indent = re.match(r"[ \t]*", lines[symbol.line - 1])
            context += [f"{symbol.line}: {indent and indent[0]}{shorten(symbol.signature, _LONGEST_LINE)}", "…"]
    return CodeExcerpt(span.path, first, first + len(body) - 1, span.name, printable("\n".join(context + body)))


def _called_name(enclosing: Sequence[Symbol]) -> str:
    """Return the name by which the innermost function is called. For a constructor it is that of its class."""
    if not enclosing or enclosing[-1].kind not in CALLABLE_KINDS:
        return ""
    name = re.split(r"[.:]", enclosing[-1].name)[-1]
    if name in ("__init__", "__new__", "constructor") and len(enclosing) > 1:
        return enclosing[-2].name
    return name if terms(name) and not name.endswith("__") else ""


def _possible_callers(search: TaskSearch, home: int, name: str) -> list[int]:
    """Return the source files that have the name, the likeliest first.

    If other files define the name too, only those that can see this one count.
    """
    corpus = search.corpus
    holders = set(corpus.find(keys_of(terms(name)[-1:])).files.tolist())
    near = {home, *corpus.imports.importers_of(home)}
    definers = {
        file for file in corpus.find(keys_of([name_of(name)], Field.NAME)).files.tolist() if corpus.sources[file]
    }
    if definers - {home} or len(terms(name)) == 1:
        holders = (holders & near) - (definers - {home})
    files = [file for file in holders if corpus.sources[file]]
    files.sort(key=lambda file: (file not in near, -search.ranking.scores[file], file))
    return files[:_FILES_SEARCHED]


def _calls_in(search: TaskSearch, file: int, name: str) -> Iterator[CallSite]:
    path, text = search.corpus.paths[file], search.reader.texts([file])[0]
    # Ruby needs no brackets for a call.
    call = re.compile(rf"(?<![\w@]){re.escape(name)}(?![\w:])" if path.endswith(".rb") else rf"\b{re.escape(name)}\(")
    if not call.search(text):
        return
    definitions = {symbol.line for symbol in search.reader.parsed([file])[0].entry.symbols if name in symbol.name}
    lines = text.split("\n")
    for number, (line, kind) in enumerate(zip(lines, classify_lines(lines), strict=True), 1):
        if kind in "bc" and number not in definitions and len(line) <= _LONGEST_LINE and call.search(line):
            yield CallSite(name, path, number, printable(line.strip()))
