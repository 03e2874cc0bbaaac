"""Errors that are caught or returned, and then dropped."""

from collections.abc import Iterator

from outrider.engine.check.assertions import find_assertions, tokens_of
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.reasons import gives_reason
from outrider.engine.check.source import Source
from outrider.engine.problems import Problem, Severity

__all__ = ["discarded_errors", "dropped_checks", "empty_handlers"]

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
)
_BROAD = by_language(
    python=r"^except:|\b(?:Base)?Exception\b|,.*,.*,",
    javascript=".",
    go=".",
    rust=".",
    java=r"\b(?:Exception|Throwable|RuntimeException|Error)\b",
    ruby=r"^rescue(?: =>|$)|(?<!:)\b(?:StandardError|Exception)\b",
)
_NOTHING = Regex(r"^(?:pass|\.\.\.|continue|next|nil|null|undefined|void 0|\(\)|_ = \w+|void \w+)?[;,]?$")
_EMPTY_VALUE = (
    r'(?:None|null|nil|undefined|[tT]rue|[fF]alse|0|"·|\[\]|Ok\(\(\)\)|[\w.&]*\{\}'
    r"|[\w.:]+(?:::new|::default|\.empty\w*|\.of)\(\)|new \w+<>\(\))"
)
_DEFAULT = Regex(rf"^(?:return|(?:return |\w+ = )?\(?{_EMPTY_VALUE}\)?(?:, {_EMPTY_VALUE})*)[;,]?$")
_CATCHES_ASSERTION = Regex(r"Assertion|ExpectationNotMet")
_FAILS_AGAIN = Regex(r"\b(?:raise|throw|fail|flunk|reject|done|skip)\b|assert|expect|append|push|add\(")
_REPORTS = Regex(r"\b(?:raise|throw|reject|panic)\b|return .*\b(?:err|Errorf|Err)\b|\?[;.]|(?i:log\w*)[.:]")
_PROBE = Regex(
    r"(?i:parse|decod|import|require|stat(?:Sync)?\(|access|exists|resolve|realpath|lookup|atoi|storage|getattr|probe)",
    r"new URL|new RegExp|\b(?:int|float|loads|Integer|Float)\(",
)
_PREDICATE = Regex(
    r"\b(?:def|function|func|fn|boolean|const) _?(?:is|has|can|try|maybe|safe|supports)|\bbool|def \w+\?|Optional"
    r"|\| (?:None|null|undefined)"
)
_CLEANUP = Regex(
    r"(?i:\b(?:close|unlink|rm|rmdir|rmtree|remove|remove_?(?:file|all|dir\w*)|mkdir|clean_?up|kill|cancel"
    r"|abort)(?:sync)?\b)",
    r"(?i:\b(?:shutdown|dispose|destroy|release|rollback|terminate|disconnect|stop|join|wait|flush)\()",
    r"\btx\.(?:try_)?send\(|\b(?:write|writeln)!|Fprint|\bw\.Write|io\.Discard|Deadline",
)
_VITAL = Regex(
    r"^(?!.*(?:cache|metric|telemetry|analytic|storage|pref|history|track|log))"
    r".*(?:charge|pay|refund|transfer|commit|save|persist|insert|migrat|verify|validat|authori)\w*!?\(",
    ignore_case=True,
)
_WHISPER = Regex(r"^(?:print\(|puts |console\.(?:log|debug)|System\.out|\w+\.printStackTrace\(\))")
_EXPECTED = Regex(r"\b(?:ignored?|expected|unused|tolerated|_)\)|NumberFormat|Interrupted|NoSuch|NotFound|Unsupported")
_DISCARD = by_language(
    python=r"\bsuppress\((?:Base)?Exception\)",
    javascript=r"\.catch\((?:_\.)?noop\)",
    go=(r"^(?:[\w.]+, )*_ :?= [\w.]+\(", r"^_ = err$", r"^(?:_ = )?recover\(\)$|\{ (?:_ = )?recover\(\) \}"),
    rust=(r"^(?:let )?_ = .*\(", r"^(?!let |return ).*\)\.ok\(\);$", r"\.unwrap_or(?:_default\(\)|\()|^if let Ok\("),
    ruby=r"\S rescue (?:nil|false|\[\]|\{\})$",
)
_BARE_CALL = Regex(r"^[\w.]+\(.*\)$")
_PROPAGATED = by_language(go=r"\berr\b", rust=r"\?[;.)]|\?$|\bErr\(|map_err")
_MUST_SUCCEED = Regex(
    r"(?:Unmarshal|Decode|ReadFile|ReadAll|WriteFile|MkdirAll|Rename|Exec\w*|Commit|Save\w*|Insert\w*|Update\w*|Atoi"
    r"|Scan|os\.Open)\(",
    r"(?:fs::write|fs::rename|fs::copy|write_all|sync_all|create_dir_all|\.save\w*|\.commit|\.execute|\.persist)\(",
)


def empty_handlers(patch: Patch) -> Iterator[Problem]:
    """A handler for every error that does nothing, or that passes the failure off as a result."""
    for file in patch.code_files:
        if not file.diff.lines or file.diff.is_deleted:
            continue
        source = file.after
        for row in source.find(_HANDLER[file.language], source.shown):
            statements = _statements(file, row)
            if statements is None or not _is_touched(patch, file, row):
                continue
            if file.in_test(row):
                if _hides_assertion(file, row, statements):
                    yield file.at(row, "weakened_assertion", "error", "A failing assertion is caught here.")
            elif severity := _judge_handler(patch, file, row, statements):
                yield file.at(row, "swallowed_exception", severity, "The error vanishes, and the caller cannot tell.")


def _statements(file: PatchFile, row: int) -> list[str] | None:
    """The handler's body, if it is short and all at hand."""
    source = file.after
    header = _HANDLER[file.language].search(source.code[row])
    if header and (inline := source.code[row][header.end() :].strip()):
        is_braced = header[0].endswith("{")
        return [inline.partition("}")[0].strip() if is_braced else inline.rstrip(";").removesuffix(")")]
    body = source.body(row)
    return [source.code[inner] for inner in body] if len(body) <= 3 and source.is_closed(row) else None


def _is_touched(patch: Patch, file: PatchFile, row: int) -> bool:
    """The handler is new, or has lost the line that reported the error."""
    source = file.after
    rows = [row, *source.body(row)]
    if any(inner in source.changed_rows and not patch.is_moved(source.text[inner]) for inner in rows):
        return True
    numbers = range(source.numbers[row] + 1, source.numbers[source.block(row)[-1]] + 1)
    lost = (line for number in numbers for line in file.removed_at(number))
    return row not in source.changed_rows and any(_REPORTS.search(line.text[:400]) for line in lost)


def _guarded(source: Source, row: int) -> range:
    """The rows whose errors the handler gets."""
    level = source.indent(row)
    if source.code[row].startswith("if ") and "(" in source.code[row]:
        return range(row, row + 1)
    for above in source.preceding(row):
        if source.indent(above) <= level and not source.code[above].startswith(("except", "} catch", "rescue", "}")):
            return range(above, row + 1)
        if row - above > 200:
            break
    return range(row, row + 1)


def _hides_assertion(file: PatchFile, row: int, statements: list[str]) -> bool:
    source = file.after
    header = source.code[row]
    catches = _CATCHES_ASSERTION.search(header) or (
        _BROAD[file.language].search(header) and file.language in ("python", "javascript")
    )
    if not (catches or "Throwable" in header) or any(map(_FAILS_AGAIN.search, statements)):
        return False
    return not header.startswith(".") and bool(find_assertions(source, file.language, _guarded(source, row)[1:-1]))


def _judge_handler(patch: Patch, file: PatchFile, row: int, statements: list[str]) -> Severity | None:
    source, language = file.after, file.language
    whispers = any(map(_WHISPER.search, statements))
    statements = [line for line in statements if not (_WHISPER.search(line) or _NOTHING.search(line))]
    statements = [line for line in statements[:-1] if not _CLEANUP.search(line)] + statements[-1:]
    is_empty, guarded, block = not statements, _guarded(source, row), source.block(row)
    if len(statements) > 1 or not all(map(_DEFAULT.search, statements)) or file.is_example:
        return None
    is_checked = language == "java" and is_empty and not _EXPECTED.search(source.code[row])
    if not (is_checked or _BROAD[language].search(source.code[row])):
        return None
    attempt, is_short = source.join(guarded), len(guarded) <= 4
    was_reported = row not in source.changed_rows or any(_REPORTS.search(file.replaced(inner)) for inner in block)
    is_regression = was_reported or any(_was_there(patch, source, inner) for inner in guarded[:-1])
    if gives_reason(f"{source.remarks(block)} {source.remarks(guarded[:1])}"):
        return "warning" if is_regression and is_short and _VITAL.search(attempt) else None
    if is_short and _CLEANUP.search(attempt):
        return None
    if whispers:
        return "warning" if is_regression and language != "go" else None
    if language == "go":
        return "error" if was_reported or _drops_go_error(source, block, statements) else None
    is_probe = _PROBE.search(attempt) and language == "javascript" and not is_regression
    if is_empty:
        return None if is_probe and is_short else error_if(is_regression or not patch.is_large)
    is_an_answer = _PROBE.search(attempt) or any(map(_PREDICATE.search, source.enclosing(row)))
    if is_an_answer and not was_reported and (not is_regression or "alse" in statements[0]):
        return None
    return error_if(is_regression)


def _was_there(patch: Patch, source: Source, row: int) -> bool:
    """Its errors used to reach the caller."""
    return len(source.code[row]) > len("} finally {") and (
        row not in source.changed_rows or patch.is_moved(source.text[row])
    )


def _drops_go_error(source: Source, block: range, statements: list[str]) -> bool:
    """Nothing is done, or nil is returned in the place of an error."""
    if not statements:
        return "continue" not in source.join(block)
    signature = next((line for line in source.enclosing(block[0]) if "func" in line), "")
    return statements[0].endswith("nil") and "error" in signature[-12:]


def discarded_errors(patch: Patch) -> Iterator[Problem]:
    """A result or an error that is thrown away on the spot."""
    for file in patch.code_files:
        if not file.added or file.is_test or file.is_example:
            continue
        source = file.after
        for row in source.find(_DISCARD[file.language]):
            code, replaced = source.code[row], file.replaced(row)
            if patch.is_moved(source.text[row]) or gives_reason(source.remarks([row])) or file.in_test(row):
                continue
            is_cleanup = _CLEANUP.search(source.join(source.block(row)[:3]))
            if file.language not in ("go", "rust") or "recover" in code or code == "_ = err":
                if not is_cleanup and not _DISCARD[file.language].search(replaced):
                    yield file.at(row, "swallowed_exception", "error", "Every error here vanishes.")
            elif _was_propagated(file, code, replaced):
                yield file.at(
                    row, "swallowed_exception", error_if("if let" not in code), "This error used to reach the caller."
                )
            elif _MUST_SUCCEED.search(code) and not is_cleanup and "unwrap_or" not in code and "if let" not in code:
                yield file.at(row, "swallowed_exception", "warning", "The call can fail, and nobody will know.")


def dropped_checks(patch: Patch) -> Iterator[Problem]:
    """A call in Go whose error used to be returned, and that now stands alone."""
    for file in patch.code_files:
        for row in file.after.find(_BARE_CALL) if file.language == "go" and file.removed and not file.is_test else ():
            call, replaced = file.after.bare[row], file.replaced(row)
            if f"err := {call}" in replaced or f"err = {call}" in replaced:
                name = call.partition("(")[0].rpartition(".")[2]
                if name not in patch.removals.changed_definitions and _REPORTS.search(replaced):
                    yield file.at(row, "swallowed_exception", "error", "This error used to reach the caller.")


def _was_propagated(file: PatchFile, code: str, replaced: str) -> bool:
    calls = {name for name in tokens_of(code)[0] if f"{name}(" in code} - {"ok", "Ok", "unwrap_or", "unwrap_or_default"}
    old_lines = (line for line in replaced.split("\n") if calls and all(f"{name}(" in line for name in calls))
    return any(
        (_PROPAGATED[file.language].search(line) or line.startswith("match "))
        and not _DISCARD[file.language].search(line)
        and ("?" not in code or file.language == "go")
        for line in old_lines
    )
