"""Handlers that catch an error and drop it."""

from collections.abc import Iterator
from functools import cached_property

from outrider.engine.check.assertions import find_assertions
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.reasons import gives_reason
from outrider.engine.check.rules.error_patterns import CLEANUP, REPORTS_ERROR
from outrider.engine.problems import Problem, Severity

__all__ = ["empty_handlers"]

# Each matches up to the start of the handler's body.
_HANDLER = by_language(
    python=r"^except\b[^:]*:",
    javascript=(
        r"(?<!\.)\bcatch ?(?:\([^()]*\) ?)?\{",
        r"\.catch\((?:async )?(?:\([^()]*\)|\w+) => \{?|\.catch\(function ?\(\w*\) \{",
    ),
    go=(r"\bif (?:.*; )?\w*[eE]rr != nil \{", r"\bif .*recover\(\).* \{"),
    rust=(r"^Err\(_?\w*\) => \{?", r"\bif let Err\(\w+\) = .* \{"),
    java=r"\bcatch ?\([^()]*\) ?\{",
    ruby=r"^rescue\b.*",
    c=r"\bcatch ?\([^()]*\) ?\{",
    csharp=r"\bcatch ?(?:\([^()]*\) ?)?\{",
)
_BROAD = by_language(
    python=r"^except:|\b(?:Base)?Exception\b|,.*,.*,",
    javascript=".",
    go=".",
    rust=".",
    java=r"\b(?:Exception|Throwable|RuntimeException|Error)\b",
    ruby=r"^rescue(?: =>|$)|(?<!:)\b(?:StandardError|Exception)\b",
    c=r"\(\.\.\.\)|(?<!\w)exception\b",
    csharp=r"catch \{|\b(?:System)?Exception\b",
)
_NOTHING = Regex(r"^(?:pass|\.\.\.|continue|next|nil|null|undefined|void 0|\(\)|_ = \w+|void \w+)?[;,]?$")
_EMPTY_VALUE = (
    r'(?:None|null|nullptr|default|nil|undefined|[tT]rue|[fF]alse|0|"·|\[\]|Ok\(\(\)\)|[\w.&]*\{\}'
    r"|[\w.:]+(?:::new|::default|\.empty\w*|\.of)\(\)|new \w+<>\(\))"
)
_DEFAULT = Regex(rf"^(?:return|(?:return |\w+ = )?\(?{_EMPTY_VALUE}\)?(?:, {_EMPTY_VALUE})*)[;,]?$")
_CATCHES_ASSERTION = Regex(r"Assertion|ExpectationNotMet|Throwable")
# In these languages a failed assertion is an ordinary exception.
_ASSERTIONS_ARE_EXCEPTIONS = ("python", "javascript", "csharp")
_FAILS_AGAIN = Regex(r"\b(?:raise|throw|fail|flunk|reject|done|skip)\b|assert|expect|append|push|add\(")
_PROBE = Regex(
    r"(?i:parse|decod|import|require|stat(?:Sync)?\(|access|exists|resolve|realpath|lookup|atoi|storage|getattr|probe)",
    r"new URL|new RegExp|\b(?:int|float|loads|Integer|Float)\(",
)
_PREDICATE = Regex(
    r"\b(?:def|function|func|fn|boolean|const) _?(?:is|has|can|try|maybe|safe|supports)|\bbool|def \w+\?|Optional"
    r"|\| (?:None|null|undefined)"
)
_VITAL = Regex(
    r"^(?!.*(?:cache|metric|telemetry|analytic|storage|pref|history|track|log))"
    r".*(?:charge|pay|refund|transfer|commit|save|persist|insert|migrat|verify|validat|authori)\w*!?\(",
    ignore_case=True,
)
_PRINTS = Regex(
    r"^(?:print\(|puts |console\.(?:log|debug)|System\.out|\w+\.printStackTrace\(\)|Console\.Write|(?:std::)?cout)"
)
_EXPECTED = Regex(r"\b(?:ignored?|expected|unused|tolerated|_)\)|NumberFormat|Interrupted|NoSuch|NotFound|Unsupported")
_MAX_BODY_ROWS = 3
_MAX_GUARDED_ROWS = 200
_SHORT_ATTEMPT_ROWS = 4
_CLAUSES = ("except", "catch", "rescue", "}")


def empty_handlers(patch: Patch) -> Iterator[Problem]:
    """A handler for every error that does nothing, or that passes the failure off as a result."""
    for file in patch.code_files:
        for row in file.after.find(_HANDLER[file.language], file.after.shown):
            handler = _Handler(patch, file, row)
            if handler.header.startswith("#define") or not handler.is_short or not handler.is_touched:
                continue
            if file.in_test(row):
                if handler.hides_assertion:
                    yield file.at(row, "weakened_assertion", "error", "A failing assertion is caught here.")
            elif severity := _judge(handler):
                yield file.at(row, "swallowed_exception", severity, "The error vanishes, and the caller cannot tell.")


class _Handler:
    """The facts about one handler."""

    def __init__(self, patch: Patch, file: PatchFile, row: int) -> None:
        self.patch = patch
        self.file = file
        self.source = file.after
        self.row = row
        self.header = self.source.code[row]
        self.block = self.source.block(row)

    @cached_property
    def statements(self) -> list[str]:
        opening = _HANDLER[self.file.language].search(self.header)
        inline = self.header[opening.end() :].strip() if opening else ""
        if not opening or not inline:
            return [self.source.code[row] for row in self.source.body(self.row)]
        if opening[0].endswith("{"):
            return [inline.partition("}")[0].strip()]
        return [inline.rstrip(";").removesuffix(")")]

    @cached_property
    def effects(self) -> list[str]:
        """The statements that do something, apart from printing and from cleaning up before the last one."""
        acting = [code for code in self.statements if not _PRINTS.search(code) and not _NOTHING.search(code)]
        return [code for code in acting[:-1] if not CLEANUP.search(code)] + acting[-1:]

    @property
    def is_short(self) -> bool:
        """Its body is short, and all at hand."""
        return len(self.statements) <= _MAX_BODY_ROWS and self.source.is_closed(self.row)

    @property
    def is_touched(self) -> bool:
        """It is new, or has lost the row that reported the error."""
        rows = [self.row, *self.source.body(self.row)]
        return any(self.patch.is_new(self.file, row) for row in rows) or self.lost_its_report

    @cached_property
    def lost_its_report(self) -> bool:
        lost = [self.file.replaced(self.row), *map(self.file.removed_above, self.block[1:])]
        return any(map(REPORTS_ERROR.search, lost))

    @property
    def was_there(self) -> bool:
        """The error was handled here before, in another way."""
        return self.row not in self.source.changed_rows or self.lost_its_report

    @cached_property
    def is_regression(self) -> bool:
        """These errors used to reach someone."""
        if self.was_there:
            return True
        old_rows = (row for row in self.guarded[:-1] if not self.patch.is_new(self.file, row))
        return any(len(self.source.code[row]) > len("} finally {") for row in old_rows)

    @cached_property
    def guarded(self) -> range:
        """The rows whose errors it gets, from the `try` to its own first row."""
        if self.header.startswith("if ") and "(" in self.header:
            return range(self.row, self.row + 1)
        if ".catch(" in self.header:
            return range(self.row, self.row + 1)
        level = self.source.level(self.row)
        for above in self.source.preceding(self.row):
            if self.row - above > _MAX_GUARDED_ROWS:
                break
            if self.source.level(above) <= level and not self.source.code[above].startswith(_CLAUSES):
                return range(above, self.row + 1)
        return range(self.row, self.row + 1)

    def attempts_only(self, pattern: Regex) -> bool:
        """Return whether it guards a few rows, in which the pattern is found."""
        return len(self.guarded) <= _SHORT_ATTEMPT_ROWS and bool(pattern.search(self.source.join(self.guarded)))

    @property
    def is_broad(self) -> bool:
        if _BROAD[self.file.language].search(self.header):
            return True
        # Java makes its callers catch checked exceptions, and an empty handler is the usual way out of that.
        return self.file.language == "java" and not self.effects and not _EXPECTED.search(self.header)

    @property
    def hides_assertion(self) -> bool:
        language = self.file.language
        catches_all = language in _ASSERTIONS_ARE_EXCEPTIONS and _BROAD[language].search(self.header)
        if not catches_all and not _CATCHES_ASSERTION.search(self.header):
            return False
        if any(map(_FAILS_AGAIN.search, self.statements)):
            return False
        return bool(find_assertions(self.source, language, self.guarded[1:-1]))

    @property
    def follows_its_file(self) -> bool:
        """It guards new code in the way that the file guards its old code."""
        before = self.file.before
        if self.is_regression or self.header not in before.code:
            return False
        return [before.code[row] for row in before.body(before.code.index(self.header))] == self.statements

    @property
    def is_explained(self) -> bool:
        return gives_reason(f"{self.source.remarks(self.block)} {self.source.remarks(self.guarded[:1])}")


def _judge(handler: _Handler) -> Severity | None:
    if handler.file.is_example or not handler.is_broad or not all(map(_DEFAULT.search, handler.effects)):
        return None
    if handler.is_explained:
        return "warning" if handler.is_regression and handler.attempts_only(_VITAL) else None
    if handler.attempts_only(CLEANUP):
        return None
    return _judge_unexplained(handler)


def _judge_unexplained(handler: _Handler) -> Severity | None:
    if any(map(_PRINTS.search, handler.statements)):
        return "warning" if handler.is_regression else None
    if handler.file.language in ("go", "rust"):
        return "error" if handler.lost_its_report or _reports_success(handler) else None
    if handler.effects:
        return None if _is_an_answer(handler) or handler.follows_its_file else error_if(handler.is_regression)
    return _judge_empty(handler)


def _judge_empty(handler: _Handler) -> Severity | None:
    if handler.is_regression:
        return "error"
    if handler.file.language == "javascript" and handler.attempts_only(_PROBE):
        return None
    return error_if(not handler.patch.is_large)


def _reports_success(handler: _Handler) -> bool:
    """Go and Rust handle errors everywhere, so only doing nothing and returning success are suspect."""
    if not handler.effects:
        goes_on = "continue" in handler.source.join(handler.block)
        return not goes_on and (handler.file.language == "go" or handler.is_regression or "if let" in handler.header)
    last = handler.effects[-1].rstrip(";,")
    if handler.file.language == "rust":
        return last.endswith("Ok(())")
    signature = next((header for header in handler.source.enclosing(handler.row) if "func" in header), "")
    return last.endswith("nil") and "error" in signature[-12:]


def _is_an_answer(handler: _Handler) -> bool:
    """In a function such as `is_valid`, a failure is the answer."""
    if handler.was_there:
        return False
    is_probe = _PROBE.search(handler.source.join(handler.guarded))
    if not is_probe and not any(map(_PREDICATE.search, handler.source.enclosing(handler.row))):
        return False
    return not handler.is_regression or "false" in handler.effects[-1].lower()
