"""What is left behind after debugging."""

from collections.abc import Iterator

from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.source import MAX_LINE_LENGTH
from outrider.engine.problems import Problem

__all__ = ["breakpoints", "stray_prints"]

_BREAKPOINT = by_language(
    python=r"^(?:breakpoint\(\)|import (?:ipdb|pudb)\b|ic\()|pu?db(?:\"?·*\))?\.set_trace\(\)",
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
_REPORTS = Regex(r"^console\.(?:error|warn|info)|^log\.|^warn|[sS]tderr|STDERR|^System\.err|\bfile=")
_DEBUG_MARK = Regex(
    r"""["'`]\W{0,6}(?:DEBUG|DBG|HERE|XXX+|TEMP|TRACE|WTF)\b|["'`]\W{0,6}(?i:debug|dbg)[\]:]""",
    r"""["'`]\W{0,6}(?i:(?:got |reached |made it |i.m |in )?here|asdf\w*|foo|aaa+|test|checkpoint)[\s\d!.:]*["'`]""",
    r"""["'`](?:\\n)?(?:>>>|<<<|@@@|\?\?\?|!!!|###+ \w|🐛|🔍)""",
)
_DUMP = Regex(
    r"\{[\w.()\[\]]+ ?=\}|\{\w*:#?\?\}|%[+#]v|\.inspect\b|^pp?[ (]|^println\(|^console\.(?:dir|trace|debug)",
    r"^[\w.!]+[( ](?:[\w.]+|\{[\w, ]+\})(?:, [\w.]+)*\)?;?$|JSON\.stringify",
    r"""\b(\w+)(?: is)? ?[:=]? ?(?:["'`](?:, | \+ )|[#$]?\{)(?:\w+\.)*\1\b""",
    r"\b(\w+) ?[:=] ?(?:%[a-z]|\{\}).*, (?:\w+\.)*\2\b",
    r"""^[\w.]+\(["'][^A-Z"'][^"']*[:=-] ?["'](?:, | \+ )[\w.]+""",
)
_PROGRAM = Regex(
    r"(?:^|[/_.-])(?:cli|cmd|bin|main(?=\.)|__main__|scripts?|tools?|commands?|tasks?|build|setup|manage|console"
    r"|repl|xtask)[/_.-]",
    r"log(?:ger|ging)?[/.]|report|print|output|display|debug|\.rake$|migrat|seed|^\.github/|^ci/|config\.[cm]?[jt]s$",
    r"(?-i:(?:Main|Cli|Command|App|Tool)\.java)",
    ignore_case=True,
)
_DEBUG_SWITCH = Regex(
    r"^(?:if|unless|\} else if|elif)\b.*(?:debug|verbose|trace|dev|quiet|dry|log)",
    r"\b(?:def|function|func|fn|void|const) .{0,20}debug",
    ignore_case=True,
)
_MEANT_TO_PRINT = Regex(
    r"\b(?:def|function|func|fn|void|const) (?:\([^)]*\) )?\w*"
    r"(?:main|print|show|dump|display|report|log(?!in|out)|usage|help|example|cmd|command)",
    ignore_case=True,
)
_ABOUT_OUTPUT = Regex(r"\b(?:print|stdout|cli\b|command.line|progress|banner)|(?<!\S)--\w", ignore_case=True)
_SENTENCE = Regex(r"""^[^"'`]*["'`]\W{0,4}[A-Z][a-z]+\b""")
_ENTRY_POINT = Regex(r"__main__|^package main|(?:fn|void) main\(|argparse|\bargv\b|ARGV|^import click|^#!/")


def breakpoints(patch: Patch) -> Iterator[Problem]:
    for file in patch.code_files:
        for row in patch.introduced(file, _BREAKPOINT[file.language]) if file.added else ():
            if not any(map(_DEBUG_SWITCH.search, file.after.enclosing(row)[:1])):
                severity = error_if(not file.is_example and "debug" not in file.path)
                yield file.at(row, "debug_leftover", severity, "A debugging aid is left in.")


def stray_prints(patch: Patch) -> Iterator[Problem]:
    """A print that is marked as debugging, or that dumps values from code which otherwise prints nothing."""
    for file in patch.code_files:
        if not file.added or file.is_example:
            continue
        source = file.after
        rows = [row for row in source.find(_PRINT[file.language]) if not patch.is_moved(source.text[row])]
        is_silent = bool(rows) and not _ABOUT_OUTPUT.search(patch.title) and _is_silent(file)
        for row in rows:
            text = source.join(source.statement(row))[:MAX_LINE_LENGTH]
            around = [*source.enclosing(row), "".join(text.rpartition(" if ")[1:]).strip()]
            if any(map(_DEBUG_SWITCH.search, around)) or _DEBUG_MARK.search(file.replaced(row)):
                continue
            if _DEBUG_MARK.search(text):
                yield file.at(row, "debug_leftover", "error", "A debugging print is left in.")
            elif is_silent and not _REPORTS.search(text) and not any(map(_MEANT_TO_PRINT.search, around)):
                is_dump, is_product = _DUMP.search(text), not (file.in_test(row) or file.diff.is_new)
                is_sample = file.is_test and not any(word in line for line in around for word in ("test", "Test", "it"))
                if (is_dump and not is_sample) or (is_product and not _SENTENCE.search(text)):
                    severity = error_if(is_dump and is_product)
                    yield file.at(row, "debug_leftover", severity, "This prints from code that prints nothing else.")


def _is_silent(file: PatchFile) -> bool:
    """The file is no program, and did not print before."""
    before, after = file.before, file.after
    if _PROGRAM.search(file.path) or after.find(_ENTRY_POINT, after.rows, view=after.text):
        return False
    return all(_REPORTS.search(before.code[row]) for row in before.find(_PRINT[file.language], before.rows))
