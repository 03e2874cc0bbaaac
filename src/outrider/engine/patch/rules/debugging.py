"""What is left behind after debugging."""

from collections.abc import Iterator

from outrider.engine.patch.findings import PatchFinding, error_if
from outrider.engine.patch.files import File
from outrider.engine.patch.model import Patch
from outrider.engine.patch.patterns import Pattern, by_language

__all__ = ["breakpoints", "stray_prints"]

_BREAKPOINT = by_language(
    python=r"^breakpoint\(\)|\b(?:i?pdb|pudb)(?:\"?·*\))?\.set_trace\(\)|^import (?:ipdb|pudb)\b|^ic\(",
    javascript=r"^debugger;?$|\) debugger;?$|^screen\.debug\(|\bpage\.pause\(\)",
    go=r"\bspew\.Dump\(|\bruntime\.Breakpoint\(",
    rust=r"\bdbg!\(",
    java=r"\bThread\.dumpStack\(\)",
    ruby=r"\bbinding\.(?:pry|irb|break|b)\b|(?:^|; )(?:byebug|debugger|save_and_open_page)(?:$| if )",
)
_PRINT = by_language(
    python=r"^(?:p?print|pprint\.pprint|sys\.stderr\.write)\(",
    javascript=r"^(?:console\.(?:log|debug|dir|trace|table|error|warn|info)|alert)\(",
    go=r"^(?:fmt\.Print(?:f|ln)?\(|print(?:ln)?\(|fmt\.Fprint\w*\(os\.Stderr|log\.Print)",
    rust=r"^e?print(?:ln)?!",
    java=r"^System\.(?:out|err)\.print",
    ruby=r"^(?:(?:STDERR\.|\$stderr\.)?puts|pp?|ap|print|warn)[ (](?![=+<|&-])",
)
_REPORTS = Pattern(r"^console\.(?:error|warn|info)|^log\.|^warn|[sS]tderr|STDERR|^System\.err")
_DEBUG_MARK = Pattern(
    r"""["'`]\W{0,6}(?:DEBUG|DBG|HERE|XXX+|TEMP|TRACE|WTF)\b|["'`]\W{0,6}(?i:debug|dbg)[\]:]""",
    r"""["'`]\W{0,6}(?i:(?:got |reached |made it |i.m |in )?here|asdf\w*|foo|aaa+|test|checkpoint)[\s\d!.:]*["'`]""",
    r"""["'`](?:\\n)?(?:>>>|<<<|@@@|\?\?\?|!!!|###+ \w|🐛|🔍)""",
)
_DUMP = Pattern(
    r"\{[\w.()\[\]]+ ?=\}|\{\w*:#?\?\}|%[+#]v|\.inspect\b|^pp?[ (]|^println\(|^console\.(?:dir|trace|debug)|JSON\.stringify",
    r"""^[\w.!]+[( ](?:[\w.]+|\{[\w, ]+\})(?:, [\w.]+)*\)?;?$""",
    r"""\b(\w+) ?[:=]? ?(?:["'`](?:, | \+ )|[#$]?\{)(?:\w+\.)*\1\b|\b(\w+) ?[:=] ?(?:%[a-z]|\{\}).*, (?:\w+\.)*\2\b""",
)
_PROGRAM = Pattern(
    r"(?:^|[/_.-])(?:cli|cmd|bin|main|__main__|scripts?|tools?|commands?|tasks?|build|setup|manage|console|repl|xtask)[/_.-]",
    r"log(?:ger|ging)?[/.]|report|print|output|display|debug|\.rake$|migrat|seed|^\.github/|^ci/|config\.[cm]?[jt]s$",
    r"(?-i:(?:Main|Cli|Command|App|Tool)\.java)",
    ignore_case=True,
)
_MEANT_TO_PRINT = Pattern(
    r"^(?:if|unless|\} else if|elif)\b.*(?:debug|verbose|trace|dev|quiet|dry|__main__|log)",
    r"\b(?:def|function|func|fn|void|const) (?:\([^)]*\) )?\w*(?:main|print|show|dump|display|report|log|usage|help|debug|list|example|render|cmd|command)",
    ignore_case=True,
)


def breakpoints(patch: Patch) -> Iterator[PatchFinding]:
    for file in patch.code_files:
        for row in patch.introduced(file, _BREAKPOINT[file.language]) if file.added else ():
            if not any(map(_MEANT_TO_PRINT.search, file.after.enclosing(row)[:1])) or file.language == "rust":
                severity = error_if(not file.is_example and "debug" not in file.path)
                yield file.at(row, "debug_leftover", severity, "A debugging aid is left in.")


def stray_prints(patch: Patch) -> Iterator[PatchFinding]:
    """A print that is marked as debugging, or that dumps values from code which otherwise prints nothing."""
    for file in patch.code_files:
        if not file.added or file.is_example:
            continue
        source, prints = file.after, _PRINT[file.language]
        rows = source.find(prints)
        is_silent = bool(rows) and _is_silent(file)
        for row in rows:
            text = source.join(source.statement(row))[:400]
            if patch.is_moved(source.text[row]) or _DEBUG_MARK.search(file.replaced(row)):
                continue
            around = [*source.enclosing(row), text.rpartition(" if ")[1] and f"if {text.rpartition(' if ')[2]}"]
            guards = [line for line in around if _MEANT_TO_PRINT.search(line)]
            if _DEBUG_MARK.search(text) and not any(
                line.startswith(("if", "unless")) or "debug" in line.lower() for line in guards
            ):
                yield file.at(row, "debug_leftover", "error", "A debugging print is left in.")
            elif is_silent and not guards and not _REPORTS.search(source.code[row]) and "file=" not in text:
                is_dump, in_test = _DUMP.search(text), file.in_test(row)
                if is_dump or not (in_test or file.diff.is_new):
                    severity = error_if(is_dump and not in_test and not file.diff.is_new)
                    yield file.at(row, "debug_leftover", severity, "This prints from code that prints nothing else.")


def _is_silent(file: File) -> bool:
    """The file is no program, and did not print before."""
    if _PROGRAM.search(file.path) or file.after.text[0].startswith("#!"):
        return False
    source = file.after
    if any(
        mark in line
        for line in source.bare
        for mark in ("__main__", "package main", "fn main(", "argparse", "argv", "ARGV")
    ):
        return False
    return not any(
        not _REPORTS.search(file.before.code[row])
        for row in file.before.find(_PRINT[file.language], range(len(file.before.code)))
    )
