"""Code that only pretends to do its job."""

from collections.abc import Iterator

from outrider.engine.check.assertions import tokens_of
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.source import Source
from outrider.engine.problems import Problem, Severity

__all__ = ["confessions", "special_cases", "stub_bodies", "unimplemented_markers"]

_FAILS = by_language(
    python=r"\braise (?:NotImplemented|Exception\(|RuntimeError\()",
    javascript=r"\bthrow (?:new )?\w*Error\(",
    go=r"\bpanic\(|^return .*(?:errors\.New|fmt\.Errorf)\(",
    rust=r"\b(?:todo|unimplemented|panic)!",
    java=r"\bthrow new (?:UnsupportedOperation|NotImplemented|Runtime|IllegalState)Exception\(",
    ruby=r"\b(?:raise|fail)[ (](?:NotImplementedError|\")",
)
_UNIMPLEMENTED = Regex(r"not[ _]?(?:yet )?implemented|unimplemented|\btodo\b|implement (?:me|this)", ignore_case=True)
_UNFINISHED = Regex(r"\b(?:todo|fixme|yet|later|for now|stub|placeholder|soon|wip|tbd)\b", ignore_case=True)
_TODO = Regex(r"\btodo\b", ignore_case=True)
_DELIBERATE = Regex(
    r"abstract|overload|subclass|overrid(?:e|den) (?:this|in|me|by)|must (?:be )?(?:implement|define|overrid)",
    r"should (?:be )?implement|not (?:supported|available)|n[o']t support|unsupported\b|never be called|intentional"
    r"|deliberate",
    r"no-?op|nothing to|by default|\bhook\b|implemented (?:for|on|by|in)\b|self\.class|read-?only|immutable",
    ignore_case=True,
)
_ABSTRACT_OWNER = Regex(
    r"^(?:export )?(?:public )?(?:abstract |interface |module |(?:pub )?trait )|\b(?:ABC|ABCMeta|Protocol|Interface)\b",
    r"\bclass \w*(?:Base|Abstract|Mixin|Null|Noop|NoOp|Dummy|Fake|Mock|Stub)|^if (?:\w+\.)?TYPE_CHECKING",
)
_ROOT_CLASS = Regex(r"^(?:export )?class \w+(?:\((?:object|(?:\w+\.)?Generic.*)\))?(?::| \{)?$")
_BRANCH = Regex(
    r"^(?:\} )?(?:if|unless|elif|elsif|else|except|catch|case|when|default|match|switch)\b| (?:if|unless) |=>"
)
_FUNCTION = by_language(
    python=r"^(?:async )?def (\w+)",
    javascript=(
        r"\bfunction\*? (\w+)|^(?:export )?const (\w+) = .*=> \{",
        r"^(?:(?:public|private|protected|static|async) )*(?!(?:if|for|while|switch|catch|constructor)\b)"
        r"(\w+)\([^()\"]*\)(?::[^=]+)? \{",
    ),
    go=r"^func (?:\([^)]*\) )?(\w+)",
    rust=r"\bfn (\w+)",
    java=r"^(?:public|private|protected|static) [^=(]* (\w+)\(",
    ruby=r"^def (?:self\.)?(\w+[?!]?)",
)
_CONSTANT = (
    r'(?:(?:Ok|Some|Promise\.resolve)\()?(?:[tT]rue|[fF]alse|None|null|nil|undefined|-?[\d.]++|"·*+|\[\]|\(\)|vec!\[\]'
    r"|[\w.\[\]&]*\{\}|[\w.:<>]+(?:::new|::default|\.empty\w*|\.of)\(\)|new \w+<>\(\))\)?"
)
_TRIVIAL = Regex(
    rf"^(?:pass|\.\.\.|return|(?:return )?{_CONSTANT}(?:, {_CONSTANT})*|let _ = .*|_(?:, _)* = [\w, ]+|void \w+);?$"
)
_LOGS = Regex(r"^(?:print|puts|console\.|log(?:ger|ging)?[.:]|fmt\.Print|System\.out|e?println!)")
_SHALLOW = Regex(r"^(?:return )?(?:Ok\()?(?:[\w.]+(?:\.(?:to_\w+|clone)\(\))?|[\w.]*[{\[][^()]*)\)?(?:, nil)?;?$")
_STUB_REMARK = Regex(
    r"\b(?:todo|fixme|tbd|stub(?:bed)?|placeholder|for now|not (?:yet )?implemented|implement (?:this|me|later))\b",
    r"\b(?:to|will) be implemented|hard-?coded|\bdummy\b|\bpretend|\bsimulat|temporar|(?:come|added|done) later"
    r"|coming soon",
    ignore_case=True,
)
_ADMISSION = Regex(r"\b(?:TODO|FIXME|(?i:stub|not (?:yet )?implemented|placeholder (?:impl|for)))")
_PARAMETER = Regex(r"\((?!\)|&?self\))")
_LONGEST_STUB = 25
_JUDGES = Regex(r"^_?(?:verify|validate|authenticate|authori[sz]e|check|is_?valid|has_?permission)", ignore_case=True)
_CONFESSION = Regex(
    r"\bin (?:a|an|the) (?:real|actual|production|full|complete|proper)(?:[- ]world)? "
    r"(?:implementation|app|system|version|scenario)\w*,? (?:this|we|you|it|\w+ (?:the|a|an|it))\b",
    r"\b(?:real|actual) implementation (?:would|goes)|\b(?:code|logic|implementation) goes here",
    r"\b(?:rest|remainder) of (?:the )?\w+ (?:remains|unchanged|stays|is unchanged|goes)|\byour (?:code|logic) here",
    r"\.\.\. ?\(?(?:existing|rest of|previous|remaining) (?:the )?(?:code|impl|logic|method|function|file)",
    r"^\W*(?:placeholder|stub|mock|dummy)(?: (?:implementation|logic|data for now)\b|:)",
    r"\b(?:todo|fixme)\W+(?:actually \w+|placeholder|stub\b|dummy|implement(?: (?:this|me|it)(?: \w+)?)?\W*$)",
    r"\b(?:todo|fixme)\W+(?:implement|replace|add|call|use|wire|fetch)\b.{0,30}\b(?:actual|real)\b",
    r"\bfor now,? (?:just |we |always |simply )*(?:return (?:true|(?:a )?(?:mock|dummy|fake|hard))|pretend|simulate)",
    ignore_case=True,
)
_PLEASES_TESTS = Regex(
    r"(?:to make|so(?: that)?|to get|to keep) (?:the )?(?:\w+ )?(?:tests?|specs?) (?:pass|green|happy)",
    r"special.case (?:for )?(?:the )?tests?\b|(?:value|result) (?:that )?the test expects|expected by (?:the )?test",
    ignore_case=True,
)
_DETECTS_TESTS = Regex(
    r"^(?:if|return .* if)\b.*(?:PYTEST_CURRENT_TEST|pytest. in sys\.modules|JEST_WORKER_ID|env\.VITEST|cfg!\(test\)"
    r"|testing\.Testing\(\)|Lookup\(.test\.v|defined\?\(RSpec\))"
)
_EQUALITY_BRANCH = Regex(r"^(?:if|return .* if)\b.*(?:==|\.equals\()")


def _product_files(patch: Patch) -> Iterator[PatchFile]:
    for file in patch.code_files:
        if file.added and not (file.is_test or file.is_example or file.path.endswith((".pyi", ".d.ts"))):
            yield file


def unimplemented_markers(patch: Patch) -> Iterator[Problem]:
    """A function that says it is not implemented, and is neither abstract nor refusing one case."""
    for file in _product_files(patch):
        for row in patch.introduced(file, _FAILS[file.language]):
            is_marker = _UNIMPLEMENTED.search(file.after.join(file.after.statement(row)))
            if is_marker and not file.in_test(row) and (severity := _judge_marker(patch, file.after, row)):
                yield file.at(row, "placeholder_body", severity, "This fails in place of doing the work.")


def _judge_marker(patch: Patch, source: Source, row: int) -> Severity | None:
    code, around, parent = source.code[row], source.enclosing(row), source.parent(row)
    if "todo!" in code:
        return "error"
    above = range(row if parent is None else max(parent, row - 40), row)
    rows = [*(source.decorators(parent) if parent is not None else ()), *above, *source.statement(row)]
    said = f"{source.join(rows)} {source.remarks(sorted(rows))}"
    is_one_case = any(map(_BRANCH.search, (code, *around[:1]))) or "return" in source.join(above, masked=True)
    if is_one_case and not _TODO.search(said):
        return None
    if _DELIBERATE.search(said) or any(map(_ABSTRACT_OWNER.search, around)):
        return None
    if "NotImplementedError" in code and not _UNFINISHED.search(said) and source.indent(above.start):
        # In a class without a parent, this is how Python and Ruby mark a method as abstract.
        return None if any(map(_ROOT_CLASS.search, around)) else error_if(len(around) > 1 and not patch.is_large)
    return error_if(not (is_one_case or (patch.is_large and code.startswith("return"))))


def stub_bodies(patch: Patch) -> Iterator[Problem]:
    """A function that does nothing, or answers with a constant, where work was promised."""
    for file in _product_files(patch):
        source = file.after
        touched = source.changed_rows.union(row for row in map(source.parent, source.changed) if row is not None)
        for row in source.find(_FUNCTION[file.language], sorted(touched)):
            block = source.block(row)
            if len(block) > _LONGEST_STUB or not source.is_closed(row):
                continue
            is_moved = all(patch.is_moved(source.text[inner]) for inner in block if inner in source.changed_rows)
            if not is_moved and (stub := _judge_body(patch, file, row)) and not file.in_test(row):
                yield file.at(row, "placeholder_body", *stub)


def _statements(file: PatchFile, row: int) -> list[str] | None:
    """What a function does, apart from logging and its docstring. None if its body is out of reach."""
    source = file.after
    if len(source.block(row)) == 1:
        inline = source.code[row].partition("{")[2]
        return list(filter(None, [inline[:-1].strip()])) if inline.endswith("}") else None
    lines = (source.code[inner] for inner in source.body(row))
    return [line for line in lines if not _LOGS.search(line) and not (file.language == "python" and line[0] == '"')]


def _judge_body(patch: Patch, file: PatchFile, row: int) -> tuple[Severity, str] | None:
    source, block, statements = file.after, file.after.block(row), _statements(file, row)
    if statements is None:
        return None
    is_trivial = all(map(_TRIVIAL.search, statements))
    if not is_trivial and not (len(statements) == 1 and _SHALLOW.search(statements[0])):
        return None
    name, decorators = _FUNCTION[file.language].capture(source.code[row]), source.decorators(row)
    rows = range(min(decorators, default=row), block.stop)
    remarks, code = source.remarks(rows), source.join(inner for inner in rows if inner != row)
    if "abstract" in code or any(map(_ABSTRACT_OWNER.search, source.enclosing(row))):
        return None
    if _DELIBERATE.search(f"{remarks} {code}") and not _TODO.search(remarks):
        return None
    is_new = row in source.changed_rows
    new_remarks = (source.comments.get(inner, "") for inner in (rows.start - 1, *rows) if inner in source.changed_rows)
    if any(map(_STUB_REMARK.search, new_remarks)) or (is_trivial and is_new and _ADMISSION.search(code)):
        return "error", f"`{name}` is a stub, as its own text admits."
    if not is_trivial or any(inner in source.comments for inner in block):
        return None
    if not is_new:
        is_gutted = file.replaced(block[-1] - (file.language != "python")).count("\n") >= 2
        return ("warning", f"`{name}` is now a constant.") if is_gutted and not patch.removals.is_announced else None
    takes_input = bool(_PARAMETER.search(source.code[row]))
    if takes_input and _JUDGES.search(name) and "true" in " ".join(statements).lower():
        return error_if(not decorators), f"`{name}` approves of any input."
    if file.language == "python" and not source.indent(row) and not decorators and statements in (["pass"], ["..."]):
        return error_if(takes_input and name[0] != "_"), f"`{name}` does nothing."
    return None


def confessions(patch: Patch) -> Iterator[Problem]:
    """A comment that admits the code is not the real thing."""
    for file in _product_files(patch):
        source = file.after
        for row in sorted(source.comments.keys() & source.changed_rows):
            comment = source.comments[row]
            if comment.startswith(("///", "//!")) or comment.lstrip().startswith("* "):
                continue  # examples in documentation leave things out on purpose
            if _CONFESSION.search(comment) and not patch.is_moved(source.text[row]) and not file.in_test(row):
                yield file.at(row, "placeholder_body", "error", "The comment admits that the work is not done.")
            elif _PLEASES_TESTS.search(comment) and not patch.is_moved(source.text[row]) and not file.in_test(row):
                yield file.at(row, "special_cased_test", "warning", "The comment says that this is here for a test.")


def special_cases(patch: Patch) -> Iterator[Problem]:
    """A branch that recognises the tests, or that maps a test's input straight to its expected value."""
    for file in _product_files(patch):
        source = file.after
        for row in patch.introduced(file, _EQUALITY_BRANCH):
            rows = source.block(row)
            if len(rows) <= 3 and _answers_a_test(patch, source, rows) and not file.in_test(row):
                yield file.at(row, "special_cased_test", "error", "This returns a test's expected value for its input.")
        for row in source.find(_DETECTS_TESTS, view=source.bare):
            if "return" in source.join(source.block(row)[:3]) and not patch.is_moved(source.text[row]):
                yield file.at(row, "special_cased_test", "warning", "The code answers differently under test.")


def _answers_a_test(patch: Patch, source: Source, rows: range) -> bool:
    text = source.join(rows)
    answer = text.partition("return ")[2].partition(" if ")[0]
    names, expected = tokens_of(answer)
    given = tokens_of(text.replace(f"return {answer}", ""))[1]
    is_telling = [
        any(len(value) > 2 and value not in ("true", "false", "none", "nil", "null") for value in values)
        for values in (given, expected)
    ]
    if names - {"Ok", "Some", "to_string", "into"} or not all(is_telling):
        return False
    is_arbitrary = len(given) > 1 or any(" " in value or value[:1].isdigit() for value in given)
    asserted = patch.suites.values_by_value.get(max(sorted(given), key=len), ())
    return is_arbitrary and any(given | expected <= values for values in asserted)
