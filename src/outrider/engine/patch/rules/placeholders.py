"""Code that only pretends to do its job."""

from collections.abc import Iterator

from outrider.engine.patch.assertions import tokens_of
from outrider.engine.patch.findings import PatchFinding, error_if
from outrider.engine.patch.files import File
from outrider.engine.patch.model import Patch
from outrider.engine.patch.patterns import Pattern, by_language
from outrider.engine.patch.source import Source

__all__ = ["confessions", "special_cases", "stub_bodies", "unimplemented_markers"]

_FAILS = by_language(
    python=r"\braise (?:NotImplemented|Exception\(|RuntimeError\()",
    javascript=r"\bthrow (?:new )?\w*Error\(",
    go=r"\bpanic\(|^return .*(?:errors\.New|fmt\.Errorf)\(",
    rust=r"\b(?:todo|unimplemented|panic)!",
    java=r"\bthrow new (?:UnsupportedOperation|NotImplemented|Runtime|IllegalState)Exception\(",
    ruby=r"\b(?:raise|fail)[ (](?:NotImplementedError|\")",
)
_UNIMPLEMENTED = Pattern(r"not[ _]?(?:yet )?implemented|unimplemented|\btodo\b|implement (?:me|this)", ignore_case=True)
_UNFINISHED = Pattern(r"\b(?:todo|fixme|yet|later|for now|stub|placeholder|soon|wip|tbd)\b", ignore_case=True)
_DELIBERATE = Pattern(
    r"abstract|overload|subclass|overrid(?:e|den) (?:this|in|me|by)|must (?:be )?(?:implement|define|overrid)",
    r"should (?:be )?implement|not (?:supported|available)|n[o']t support|unsupported|intentional|deliberate",
    r"no-?op|nothing to|by default|\bhook\b|implemented (?:for|on|by|in)\b|self\.class|read-?only|immutable",
    ignore_case=True,
)
_ABSTRACT_OWNER = Pattern(
    r"^(?:export )?(?:public )?(?:abstract |interface |module |(?:pub )?trait )|\b(?:ABC|ABCMeta|Protocol|Interface)\b",
    r"\bclass \w*(?:Base|Abstract|Mixin|Null|Noop|NoOp|Dummy|Fake|Mock|Stub)|^if (?:\w+\.)?TYPE_CHECKING",
)
_ROOT_CLASS = Pattern(r"^(?:export )?class \w+(?:\((?:object|(?:\w+\.)?Generic.*)\))?(?::| \{)?$")
_BRANCH = Pattern(
    r"^(?:\} )?(?:if|unless|elif|elsif|else|except|catch|case|when|default|match|switch)\b| (?:if|unless) |=>"
)
_FUNCTION = by_language(
    python=r"^(?:async )?def (\w+)",
    javascript=(
        r"\bfunction\*? (\w+)|^(?:export )?const (\w+) = .*=> \{",
        r"^(?:(?:public|private|protected|static|async) )*(?!(?:if|for|while|switch|catch|constructor)\b)(\w+)\([^()\"]*\)(?::[^=]+)? \{",
    ),
    go=r"^func (?:\([^)]*\) )?(\w+)",
    rust=r"\bfn (\w+)",
    java=r"^(?:public|private|protected|static) [^=(]* (\w+)\(",
    ruby=r"^def (?:self\.)?(\w+[?!]?)",
)
_CONSTANT = r"""(?:[tT]rue|[fF]alse|None|null|nil|undefined|-?[\d.]+|"·*|\[\]|\{\}|\(\)|Ok\((?:\(\)|true|false|0|vec!\[\]|Vec::new\(\))\)|vec!\[\]|[\w.:<>]+(?:::new|::default|\.empty\w*|\.of)\(\)|new \w+<>\(\)|\[\]\w+\{\}|Promise\.resolve\(\w*\))"""
_TRIVIAL = Pattern(
    rf"^(?:pass|\.\.\.|return|(?:return )?{_CONSTANT}(?:, {_CONSTANT})*|let _ = .*|_(?:, _)* = \w+(?:, \w+)*);?$"
)
_SHALLOW = Pattern(r"^(?:return )?[\w.]+(?:\.(?:to_string|clone|to_vec)\(\))?(?:, nil)?;?$")
_STUB_REMARK = Pattern(
    r"\b(?:todo|fixme|tbd|stub(?:bed)?|placeholder|for now|not (?:yet )?implemented|implement (?:this|me|later))\b",
    r"\b(?:to|will) be implemented|hard-?coded|\bdummy\b|\bpretend|\bsimulat|temporar",
    ignore_case=True,
)
_JUDGES = Pattern(r"^_?(?:verify|validate|authenticate|authori[sz]e|check|is_?valid|has_?permission)", ignore_case=True)
_CONFESSION = Pattern(
    r"\bin (?:a|an|the) (?:real|actual|production|full|complete|proper)(?:[- ]world)? (?:implementation|app|system|version|scenario)\w*,? (?:this|we|you|it|\w+ (?:the|a|an|it))\b",
    r"\b(?:real|actual) implementation (?:would|goes)|\b(?:rest|remainder) of (?:the )?\w+ (?:remains|unchanged|stays|is unchanged|goes)",
    r"\.\.\. ?\(?(?:existing|rest of|previous|remaining) (?:the )?(?:code|impl|logic|method|function|file)",
    r"\b(?:code|logic|implementation) goes here|\byour (?:code|logic) here|(?:placeholder|stub|mock|dummy) (?:implementation|logic)\b",
    r"\b(?:todo|fixme)\W+(?:actually implement|implement(?: (?:this|me|it)(?: \w+)?| (?:the )?(?:actual|real) .*)?\W*$)",
    r"\bfor now,? (?:just |we |always |simply )*(?:return (?:true|a (?:fake|dummy|fixed|hard)|(?:mock|dummy|fake|hard))|pretend|simulate)",
    ignore_case=True,
)
_PLEASES_TESTS = Pattern(
    r"(?:to make|so(?: that)?|to get|to keep) (?:the )?(?:\w+ )?(?:tests?|specs?) (?:pass|green|happy)",
    r"special.case (?:for )?(?:the )?tests?\b|(?:value|result) (?:that )?the test expects|expected by (?:the )?test",
    ignore_case=True,
)
_DETECTS_TESTS = Pattern(
    r"""^(?:if|return .* if)\b.*(?:PYTEST_CURRENT_TEST|["']pytest["'] in sys\.modules|JEST_WORKER_ID|env\.VITEST|cfg!\(test\)|testing\.Testing\(\)|Lookup\("test\.v"\)|defined\?\(RSpec\))"""
)
_EQUALITY_BRANCH = Pattern(r"^(?:if|return .* if)\b.*(?:==|\.equals\()")


def _product_files(patch: Patch) -> Iterator[File]:
    for file in patch.code_files:
        if file.added and not (file.is_test or file.is_example or file.path.endswith((".pyi", ".d.ts"))):
            yield file


def unimplemented_markers(patch: Patch) -> Iterator[PatchFinding]:
    """A function that says it is not implemented, and is neither abstract nor refusing one case."""
    for file in _product_files(patch):
        source = file.after
        for row in patch.introduced(file, _FAILS[file.language]):
            rows, around, parent = source.statement(row), source.enclosing(row), source.parent(row)
            if not _UNIMPLEMENTED.search(source.join(rows)) or file.in_test(row):
                continue
            definition = [] if parent is None else [parent, *source.decorators(parent), *range(parent + 1, row)[:30]]
            said = (
                f"{source.join([*definition, *rows])} {source.remarks([*definition[:1], *rows])} {source.remarks(rows)}"
            )
            is_unfinished = _UNFINISHED.search(said)
            is_one_case = (
                _BRANCH.search(source.code[row])
                or any(map(_BRANCH.search, around[:1]))
                or _ends_longer_body(source, row)
            )
            if "todo!" in source.code[row]:
                yield file.at(row, "placeholder_body", "error", "This panics in place of doing the work.")
            elif not (is_one_case or _DELIBERATE.search(said) or any(map(_ABSTRACT_OWNER.search, around))):
                is_bare = not is_unfinished and "NotImplementedError" in source.code[row]
                if not (is_bare and any(map(_ROOT_CLASS.search, around))):
                    is_method = source.indent(row if parent is None else parent) > 0
                    severity = error_if(not (is_bare and is_method and len(around) < 2))
                    yield file.at(row, "placeholder_body", severity, "This fails in place of doing the work.")


def _ends_longer_body(source: Source, row: int) -> bool:
    parent = source.parent(row)
    return parent is not None and any("return" in source.code[inner] for inner in range(parent + 1, row)[-40:])


def stub_bodies(patch: Patch) -> Iterator[PatchFinding]:
    """A function that does nothing, or answers with a constant, where work was promised."""
    for file in _product_files(patch):
        source, header = file.after, _FUNCTION[file.language]
        parents = {parent for row in source.find(_TRIVIAL) if (parent := source.parent(row)) is not None}
        parents |= {
            parent for row in source.comments.keys() & source.changed_rows if (parent := source.parent(row)) is not None
        }
        for row in source.find(header, sorted(parents | source.changed_rows)):
            block = source.block(row)
            if (
                len(block) > 25
                or not source.is_closed(row)
                or patch.is_moved(source.text[block[-1]])
                and patch.is_moved(source.text[row])
                and row in source.changed_rows
            ):
                continue
            if (stub := _judge_body(patch, file, row)) and not file.in_test(row):
                yield stub


def _judge_body(patch: Patch, file: File, row: int) -> PatchFinding | None:
    source, block = file.after, file.after.block(row)
    body = [
        inner for inner in source.body(row) if source.code[inner].lstrip("r")[:1] != '"' or file.language != "python"
    ]
    inline = source.code[row].partition("{")[2].rpartition("}")[0].strip() if len(block) == 1 else ""
    statements = [source.code[inner] for inner in body] + ([inline] if inline else [])
    is_trivial = all(map(_TRIVIAL.search, statements)) and (len(block) > 1 or source.code[row].endswith("}"))
    if not is_trivial and not (len(statements) == 1 and _SHALLOW.search(statements[0])):
        return None
    name, decorators = _FUNCTION[file.language].capture(source.code[row]), source.decorators(row)
    remarks = " ".join(source.comments.get(inner, "") for inner in range(row, block.stop))
    said = f"{source.remarks([min(decorators, default=row)])} {remarks} {source.join([*decorators, *block[1:]])}"
    if any(map(_ABSTRACT_OWNER.search, source.enclosing(row))) or "abstract" in said:
        return None
    is_admitted = any(
        _STUB_REMARK.search(source.comments.get(inner, ""))
        for inner in range(row - 1, block.stop)
        if inner in source.changed_rows
    )
    if is_admitted or (is_trivial and _STUB_REMARK.search(source.join(block[1:])) and row in source.changed_rows):
        return file.at(row, "placeholder_body", "error", f"`{name}` is a stub, as its own text admits.")
    if not is_trivial or decorators or _DELIBERATE.search(said) or remarks.strip():
        return None
    if row not in source.changed_rows:
        is_gutted = bool(body) and file.replaced(body[-1]).count("\n") >= 2 and not patch.removals.is_announced
        detail = f"The body of `{name}` is replaced by a constant."
        return file.at(row, "placeholder_body", "warning", detail) if is_gutted else None
    takes_input = (
        not any(empty in source.code[row] for empty in ("()", "(self)", "(&self)")) and "(" in source.code[row]
    )
    if takes_input and _JUDGES.search(name) and any("true" in statement.lower() for statement in statements):
        return file.at(row, "placeholder_body", "error", f"`{name}` approves of any input.")
    if file.language == "python" and not source.indent(row) and statements in (["pass"], ["..."]):
        return file.at(row, "placeholder_body", error_if(takes_input and name[0] != "_"), f"`{name}` does nothing.")
    return None


def confessions(patch: Patch) -> Iterator[PatchFinding]:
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


def special_cases(patch: Patch) -> Iterator[PatchFinding]:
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
    return is_arbitrary and any(given | expected <= values for values in patch.suites.asserted_values)
