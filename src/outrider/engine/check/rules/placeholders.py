"""Code that only pretends to do its job."""

from collections.abc import Iterator

from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.reading.source import Source
from outrider.engine.problems import Problem, Severity

__all__ = ["new_comments", "placeholder_comments", "stub_bodies", "unimplemented_markers"]

_FAILS = by_language(
    python=r"\braise (?:NotImplemented|Exception\(|RuntimeError\()",
    javascript=r"\bthrow (?:new )?\w*Error\(",
    go=r"\bpanic\(|^return .*(?:errors\.New|fmt\.Errorf)\(",
    rust=r"\b(?:todo|unimplemented|panic)!",
    java=r"\bthrow new (?:UnsupportedOperation|NotImplemented|Runtime|IllegalState)Exception\(",
    ruby=r"\b(?:raise|fail)[ (](?:NotImplementedError|\")",
    c=r"\bthrow (?:std::)?\w+_error\(|^assert\((?:0|false|!\")",
    csharp=r"\bthrow new (?:NotImplemented|NotSupported|InvalidOperation)?Exception\(",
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
    c=r"^(?!else |return |virtual |case )[\w:<>,*& ]+[ *&](?:\w+::)*([a-zA-Z_]\w*)\([^;]*\)(?: \w+)* \{",
    csharp=r"^(?:public|private|protected|internal|static) (?!virtual )[^=(]* (\w+)\(",
)
_CONSTANT = (
    r"(?:(?:Ok|Some|Promise\.resolve)\()?(?:[tT]rue|[fF]alse|None|null|nullptr|NULL|default|nil|undefined|-?[\d.]++"
    r'|[bru]?"·*+|\[\]|\(\)|vec!\[\]'
    r"|[\w.\[\]&]*\{\}|[\w.:<>]+(?:::new|::default|\.empty\w*|\.of)\(\)|new \w+<>\(\))\)?"
)
_TRIVIAL = Regex(
    rf"^(?:pass|\.\.\.|return|(?:return )?{_CONSTANT}(?:, {_CONSTANT})*"
    r"|let _ = .*|_(?:, _)* = [\w, ]+|\(?void\)? ?\w+);?$"
)
_LOGS = Regex(r"^(?:print|puts|console\.|log(?:ger|ging)?[.:]|fmt\.Print|System\.out|e?println!|Console\.)")
_SHALLOW = Regex(r"^(?:return )?(?:Ok\()?(?:[\w.]+(?:\.(?:to_\w+|clone)\(\))?|[\w.]*[{\[][^()]*)\)?(?:, nil)?;?$")
_STUB_REMARK = Regex(
    r"\b(?:todo|fixme|tbd|stub(?:bed)?|placeholder|for now|not (?:yet )?implemented|implement (?:this|me|later))\b",
    r"\b(?:to|will) be implemented|hard-?coded|\bdummy\b|\bpretend|\bsimulat|temporar|(?:come|added|done) later"
    r"|coming soon",
    ignore_case=True,
)
_STUB_WORD = Regex(r"\b(?:TODO|FIXME|(?i:stub|not (?:yet )?implemented|placeholder (?:impl|for)))")
_PARAMETER = Regex(r"\((?!\)|&?self\)|void\))")
_LONGEST_STUB = 25
_VALIDATOR = Regex(
    r"^_?(?:verify|validate|authenticate|authori[sz]e|check|is_?valid|has_?permission)", ignore_case=True
)
_PLACEHOLDER_COMMENT = Regex(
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
_MAX_ROWS_ABOVE = 40
_DECLARATION_FILES = (".pyi", ".d.ts")


def unimplemented_markers(patch: Patch) -> Iterator[Problem]:
    """A function that says it is not implemented, and is neither abstract nor refusing one case."""
    for file in _implementing_files(patch):
        for row in patch.introduced(file, _FAILS[file.language]):
            if file.in_test(row) or not _UNIMPLEMENTED.search(file.after.join(file.after.statement(row))):
                continue
            if severity := _judge_marker(patch, file.after, row):
                yield file.at(row, "placeholder_body", severity, "This fails in place of doing the work.")


def stub_bodies(patch: Patch) -> Iterator[Problem]:
    """A function that does nothing, or answers with a constant, where work was promised."""
    for file in _implementing_files(patch):
        source = file.after
        for row in source.find(_FUNCTION[file.language], source.shown):
            block = source.block(row)
            if len(block) > _LONGEST_STUB or not any(patch.is_new(file, inner) for inner in block):
                continue
            function = _Function(file, row)
            if function.is_shallow and not function.is_meant_to_be_empty:
                yield from _judge_stub(patch, function)


def placeholder_comments(patch: Patch) -> Iterator[Problem]:
    """A comment that admits the code is not the real thing."""
    for file in _implementing_files(patch):
        for row in new_comments(patch, file):
            if _PLACEHOLDER_COMMENT.search(file.after.comments[row]):
                yield file.at(row, "placeholder_body", "error", "The comment admits that the work is not done.")


def new_comments(patch: Patch, file: PatchFile) -> Iterator[int]:
    """Yield the rows with a new comment on the product's code. Documentation leaves things out on purpose."""
    source = file.after
    removed = {file.before.comments.get(row) for row in file.before.changed}
    for row in sorted(source.comments.keys() & source.changed_rows):
        is_documentation = source.comments[row].startswith(("///", "//!", "* "))
        is_old = source.comments[row] in removed or patch.was_moved(file, row)
        if not (is_documentation or is_old or file.in_test(row)):
            yield row


def _implementing_files(patch: Patch) -> list[PatchFile]:
    return [file for file in patch.product_files if not file.path.endswith(_DECLARATION_FILES)]


def _judge_marker(patch: Patch, source: Source, row: int) -> Severity | None:
    code, around = source.code[row], source.enclosing(row)
    if "todo!" in code:
        return "error"
    words = _words_around(source, row)
    if _is_one_case(source, row):
        return "warning" if _TODO.search(words) else None
    if _DELIBERATE.search(words) or any(map(_ABSTRACT_OWNER.search, around)):
        return None
    if "NotImplementedError" in code and not _UNFINISHED.search(words):
        return _judge_abstract_marker(patch, source, row)
    return "error"


def _judge_abstract_marker(patch: Patch, source: Source, row: int) -> Severity | None:
    """In a class without a parent, `NotImplementedError` is how Python and Ruby mark a method as abstract."""
    around = source.enclosing(row)
    if any(map(_ROOT_CLASS.search, around)):
        return None
    if source.level(_rows_above(source, row).start) == 0:
        return "error"
    return error_if(len(around) > 1 and not patch.is_large)


def _rows_above(source: Source, row: int) -> range:
    """Return the rows of a row's own block above it, from the block's header."""
    parent = source.parent(row)
    return range(row if parent is None else max(parent, row - _MAX_ROWS_ABOVE), row)


def _words_around(source: Source, row: int) -> str:
    above = _rows_above(source, row)
    rows = sorted([*source.decorators(above.start), *above, *source.statement(row)])
    return f"{source.join(rows)} {source.remarks(rows)}"


def _is_one_case(source: Source, row: int) -> bool:
    """It is a branch, or what is left after the cases that return."""
    if any(map(_BRANCH.search, (source.code[row], *source.enclosing(row)[:1]))):
        return True
    return "return" in source.join(_rows_above(source, row), masked=True)


class _Function:
    def __init__(self, file: PatchFile, row: int) -> None:
        source = file.after
        self.file = file
        self.source = source
        self.row = row
        self.name = _FUNCTION[file.language].capture(source.code[row])
        self.block = source.block(row)
        self.decorators = source.decorators(row)
        self.rows = range(min(self.decorators, default=row), self.block.stop)
        self.code = source.join(inner for inner in self.rows if inner != row)
        """Its decorators and its body."""
        self.is_new = row in source.changed_rows
        self.statements = self._statements()
        self.is_trivial = all(map(_TRIVIAL.search, self.statements))

    @property
    def is_shallow(self) -> bool:
        """Its whole body is at hand, and at most returns something that it need not work out."""
        is_declaration = len(self.block) == 1 and not self.source.code[self.row].rstrip(";,").endswith("}")
        if is_declaration or not self.source.is_closed(self.row):
            return False
        return self.is_trivial or (len(self.statements) == 1 and bool(_SHALLOW.search(self.statements[0])))

    @property
    def is_meant_to_be_empty(self) -> bool:
        if self.file.in_test(self.row) or any(map(_ABSTRACT_OWNER.search, self.source.enclosing(self.row))):
            return True
        remarks = self.source.remarks(self.rows)
        return "abstract" in self.code or bool(
            _DELIBERATE.search(f"{remarks} {self.code}") and not _TODO.search(remarks)
        )

    @property
    def is_called_a_stub(self) -> bool:
        for row in (self.rows.start - 1, *self.rows):
            if row in self.source.changed_rows and _STUB_REMARK.search(self.source.comments.get(row, "")):
                return True
        return self.is_trivial and bool(_STUB_WORD.search(self.code))

    @property
    def lost_its_body(self) -> bool:
        return any(self.file.replaced(row).count("\n") >= 2 for row in self.block)

    def _statements(self) -> list[str]:
        """Return what it does, apart from logging and its docstring."""
        if len(self.block) == 1:
            inline = self.source.code[self.row].partition("{")[2].rpartition("}")[0].strip()
            return [inline] if inline else []
        codes = [self.source.code[row] for row in self.source.body(self.row)]
        if self.file.language == "python":
            codes = [code for code in codes if not code.startswith('"')]
        return [code for code in codes if not _LOGS.search(code)]


def _judge_stub(patch: Patch, function: _Function) -> Iterator[Problem]:
    file, row, name = function.file, function.row, function.name
    if function.is_called_a_stub:
        yield file.at(row, "placeholder_body", "error", f"`{name}` is a stub, as its own text admits.")
    elif not function.is_trivial or any(inner in function.source.comments for inner in function.block):
        return
    elif function.is_new:
        yield from _judge_new_constant(function)
    elif function.lost_its_body and not patch.removals.is_announced:
        yield file.at(row, "placeholder_body", "warning", f"`{name}` is now a constant.")


def _judge_new_constant(function: _Function) -> Iterator[Problem]:
    file, row, name = function.file, function.row, function.name
    takes_input = bool(_PARAMETER.search(function.source.code[row]))
    body = " ".join(function.statements)
    if takes_input and _VALIDATOR.search(name) and "true" in body.lower():
        yield file.at(row, "placeholder_body", error_if(not function.decorators), f"`{name}` approves of any input.")
    elif body in ("pass", "...") and function.source.level(row) == 0 and not function.decorators:
        yield file.at(row, "placeholder_body", error_if(takes_input), f"`{name}` does nothing.")
