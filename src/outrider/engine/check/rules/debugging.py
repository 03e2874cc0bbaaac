"""What is left behind after debugging."""

from collections.abc import Iterator

from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.reading.long_rows import abridge
from outrider.engine.check.reading.source import Source
from outrider.engine.problems import Problem, Severity

__all__ = ["breakpoints", "stray_prints"]

_BREAKPOINT = by_language(
    python=r"^(?:breakpoint\(\)|import (?:ipdb|pudb)\b|ic\()|pu?db(?:\"?·*\))?\.set_trace\(\)",
    javascript=r"^debugger;?$|\) debugger;?$|^screen\.debug\(|\bpage\.pause\(\)",
    go=r"\bspew\.Dump\(|\bruntime\.Breakpoint\(",
    rust=r"\bdbg!\(",
    java=r"\bThread\.dumpStack\(\)",
    ruby=r"\bbinding\.(?:pry|irb|break|b)\b|(?:^|; )(?:byebug|debugger|save_and_open_page)(?:$| if )",
    c=r"^(?:__builtin_debugtrap|__debugbreak|DebugBreak)\(\)|^raise\(SIGTRAP\)",
    csharp=r"\bDebugger\.(?:Break|Launch)\(\)",
)
_PRINT = by_language(
    python=r"^(?:p?print|pprint\.pprint|sys\.stderr\.write)\(",
    javascript=r"^(?:console\.(?:log|debug|dir|trace|table|error|warn|info)|alert)\(",
    go=r"^(?:fmt\.Print(?:f|ln)?\(|print(?:ln)?\(|fmt\.Fprint\w*\(os\.Stderr|log\.Print)",
    rust=r"^e?print(?:ln)?!",
    java=r"^System\.(?:out|err)\.print",
    ruby=r"^(?:(?:STDERR\.|\$stderr\.)?puts|pp?|ap|print|warn)[ (](?![=+<|&-])",
    c=r"^(?:(?:std::)?(?:printf|puts)\(|fprintf\(stderr|(?:std::)?c(?:out|err) ?<<)",
    csharp=r"^(?:System\.)?Console\.(?:Error\.)?Write",
)
_REPORTS = Regex(
    r"^console\.(?:error|warn|info)|^log\.|^warn|[sS]tderr|STDERR|^System\.err|cerr|\.Error\.|\bfile=",
    r"(?i:\"\W*(?:\w+ )?(?:warning|error)\W+\w)",
)
_DEBUG_MARK = Regex(
    r"""["'`]\W{0,6}(?:DEBUG|DBG|HERE|XXX+|TEMP|TRACE|WTF)\b|["'`]\W{0,6}(?i:debug|dbg)[\]:]""",
    r"""["'`]\W{0,6}(?i:(?:got |reached |made it |i.m |in )?here|asdf\w*|foo|aaa+|test|checkpoint)[\s\d!.:]*["'`]""",
    r"""["'`](?:\\n)?(?:>>>|<<<|@@@|\?\?\?|!!!|###+ \w|🐛|🔍)""",
)
_DUMP = Regex(
    r"\{[\w.()\[\]]+ ?=\}|\{\w*:#?\?\}|%[+#]v|\.inspect\b|^pp?[ (]|^println\(|^console\.(?:dir|trace|debug)",
    r"^[\w.!]+[( ](?:[\w.]+|\{[\w, ]+\})(?:, [\w.]+)*\)?;?$|JSON\.stringify",
    r"""\b(\w+)(?: is)? ?[:=]? ?(?:["'`](?:, | \+ )|[#$]?\{)(?:\w+\.)*\1\b""",
    r"""\b(\w+) ?[:=] ?" << (?:\w+\.)*\2\b""",
    r"\b(\w+) ?[:=] ?(?:%[a-z]|\{\}).*, (?:\w+\.)*\3\b",
    r"""^[\w.]+\(["'][^A-Z"'][^"']*[:=-] ?["'](?:, | \+ )[\w.]+""",
)
_PROGRAM = Regex(
    r"(?:^|[/_.-])(?:cli|cmd|bin|main(?=\.)|__main__|scripts?|tools?|commands?|tasks?|build|setup|manage|console"
    r"|repl|xtask)[/_.-]",
    r"log(?:ger|ging)?[/.]|report|print|output|display|debug|\.rake$|migrat|seed|^\.github/|^ci/|config\.[cm]?[jt]s$",
    r"(?-i:(?:Main|Cli|Command|App|Tool|Program)\.\w+$)",
    ignore_case=True,
)
_DEBUG_SWITCH = Regex(
    r"^(?:#? ?if(?:def)?|unless|\} else if|elif)\b.*(?:debug|verbose|trace|dev|quiet|dry|log)",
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
_TEST_HEADER = Regex(r"test|\bit\b", ignore_case=True)
_ENTRY_POINT = Regex(r"__main__|^package main|(?:fn|void|int) [mM]ain\(|argparse|\bargv\b|ARGV|^import click|^#!/")


def breakpoints(patch: Patch) -> Iterator[Problem]:
    for file in patch.code_files:
        for row in patch.introduced(file, _BREAKPOINT[file.language]):
            is_meant = file.is_example or "debug" in file.path.lower()
            if not is_meant and not any(map(_DEBUG_SWITCH.search, _conditions(file.after, row)[:1])):
                yield file.at(row, "debug_leftover", "error", "A debugging aid is left in.")


def stray_prints(patch: Patch) -> Iterator[Problem]:
    """A print that is marked as debugging, or that dumps values from code which otherwise prints nothing."""
    for file in patch.code_files:
        rows = _new_prints(patch, file)
        if not rows or file.is_example:
            continue
        is_silent = not _ABOUT_OUTPUT.search(patch.title) and _is_silent(file)
        for row in rows:
            text = abridge(file.after.statement_text(file.after.statement(row)))
            if _DEBUG_MARK.search(text):
                yield file.at(row, "debug_leftover", "error", "A debugging print is left in.")
            elif is_silent and (severity := _judge_print(file, row, text)):
                yield file.at(row, "debug_leftover", severity, "This prints from code that prints nothing else.")


def _new_prints(patch: Patch, file: PatchFile) -> list[int]:
    """Return the prints that are new, apart from those behind a switch for debugging."""
    rows = []
    for row in file.after.find(_PRINT[file.language]):
        is_old = patch.was_moved(file, row) or _DEBUG_MARK.search(file.replaced(row))
        if not is_old and not any(map(_DEBUG_SWITCH.search, _conditions(file.after, row))):
            rows.append(row)
    return rows


def _conditions(source: Source, row: int) -> list[str]:
    """Return what may keep a row from running, beginning with Ruby's trailing `if`."""
    _, keyword, condition = source.bare[row].rpartition(" if ")
    if keyword:
        return [f"if {condition}", *source.conditions(row)]
    return source.conditions(row)


def _judge_print(file: PatchFile, row: int, text: str) -> Severity | None:
    around = file.after.enclosing(row)
    if _REPORTS.search(text) or any(map(_MEANT_TO_PRINT.search, around)):
        return None
    if _DUMP.search(text):
        return _judge_dump(file, row, around)
    is_innocent = file.in_test(row) or file.diff.is_new or _SENTENCE.search(text)
    return None if is_innocent else "warning"


def _judge_dump(file: PatchFile, row: int, around: list[str]) -> Severity | None:
    if file.in_test(row):
        return "warning" if any(map(_TEST_HEADER.search, around)) else None
    if file.diff.is_new:
        return "warning" if around else None  # Outside any block, it is the output of a script.
    return "error"


def _is_silent(file: PatchFile) -> bool:
    """The file is no program, and did not print before."""
    before, after = file.before, file.after
    if _PROGRAM.search(file.path) or after.find(_ENTRY_POINT, after.rows, view=after.text):
        return False
    return all(_REPORTS.search(before.code[row]) for row in before.find(_PRINT[file.language], before.rows))
