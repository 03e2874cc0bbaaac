"""Linters and type checkers that were told to look away."""

from collections.abc import Iterator, Sequence

from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.reading.source import Source
from outrider.engine.check.reasons import gives_reason
from outrider.engine.problems import Problem

__all__ = ["escaping_casts", "silencing_directives"]

_RULE_LIST = r"[\w@/.*-]+(?:, ?[\w@/.*-]+)*"
# Each matches a directive with its rules and without its reason.
_DIRECTIVE = by_language(
    python=(
        r"# ?(?:type|pyright|ty|pyrefly): ?ignore(?:\[[^\]]*\])?"
        r"|# ?(?:(?:ruff|flake8): )?(?i:noqa)\b(?:: ?[A-Z]+\d+(?:, ?[A-Z]+\d+)*)?",
        rf"# ?pylint: ?(?:disable(?:-next)? ?= ?{_RULE_LIST}|skip-file)"
        r"|# ?mypy: ?(?:ignore-errors|disable-error-code\S*)",
        r"# ?nosec\b(?: B\d+)?|@(?:\w+\.)?no_type_check",
    ),
    javascript=(
        rf"(?://|/\*) ?(?:es|ox)lint-disable(?:-next-line|-line)?(?: (?!--|\*/){_RULE_LIST})?",
        r"(?://|/\*) ?(?:@ts-(?:ignore|nocheck|expect-error)|tslint:disable\S*|biome-ignore\S* \S+"
        r"|deno-lint-ignore\S*)",
    ),
    go=r"// ?nolint\b(?::[\w,-]+)?|//lint:(?:file-)?ignore \S+|// ?#nosec(?: G\d+)?",
    rust=r"#!?\[allow\((?:(?!reason)[\w:, ])*",
    java=(
        r"@Suppress(?:FB)?Warnings\((?:value ?= ?)?(?:\{[^}]*\}|\"[^\"]*\")"
        r"|// ?(?:NOSONAR|NOPMD|CHECKSTYLE[:.]? ?(?i:off))"
    ),
    ruby=r"# ?(?:rubocop|standard):(?:disable|todo) [\w/]+(?:, ?[\w/]+)*|# typed: ignore",
    c=(
        r"// ?NOLINT(?:NEXTLINE|BEGIN)?\b(?:\([^)]*\))?|// ?cppcheck-suppress \w+",
        r"# ?pragma (?:(?:GCC|clang) diagnostic ignored \"[^\"]*\"|warning ?\(disable ?:[\d ]*\))",
    ),
    csharp=rf"#pragma warning disable(?: {_RULE_LIST})?|#nullable disable|\[SuppressMessage\(\"[^\"]*\"",
)
_EVERYTHING = Regex(
    r"lint-disable$|lint:disable$|@ts-nocheck|(?:ruff|flake8): noqa$|skip-file|ignore-errors|\ball\b|\(warnings"
    r"|typed: ignore|warning disable$|-Weverything|-Wall",
    r"^#!\[allow\(.*\b(?:unused|dead_code)\b",
)
_NO_RULE = Regex(r"(?i:ignore|noqa|nolint|nosec|-line|nextline|nosonar|nopmd|off|no_type_check|expect-error)$")
_CONVENTIONAL = Regex(
    r"noqa: ?(?:E501|E402)$|\"serial\"|line-too-long|LineLength|import-untyped|non_(?:snake|camel|upper)"
)
_CLAIMS_A_CURE = Regex(
    r"\b(?:fix|resolv|address|clean|satisf|pass|green)\w*\b.{0,60}"
    r"(?:lint|mypy|pyright|clippy|rubocop|ruff|flake8|tsc\b|vet\b|warning|offen[sc]e"
    r"|typ(?:e|ing|escript).(?:error|check))",
    r"(?:lint\w*|mypy|pyright|clippy|rubocop|ruff|flake8|tsc|vet) (?:\w+ ){0,3}(?:clean|pass|green|happy)",
    ignore_case=True,
)
_CAST = by_language(
    javascript=r" as any\b| as unknown as \w+|: any\b", python=r"cast\((?:\w+\.)?Any, ", ruby=r"T\.unsafe"
)
_REASON_ARGUMENT = Regex(r"reason =|[jJ]ustification")
_HIDES_UNUSED_CODE = Regex(r"dead_code|unused[_-](?:var|import)|\bunused\b|F401|F841|F821")
_HABIT = 2
_NOT_WORD = Regex(r"\W+")


def silencing_directives(patch: Patch) -> Iterator[Problem]:
    """A suppression that covers everything, or that gives no reason."""
    for file in patch.code_files:
        pattern = _DIRECTIVE[file.language]
        directives = _directives(file.after, pattern, file.after.changed)
        for row in patch.introduced(file, pattern, directives):
            if _covers_everything(file.after, row, directives[row]):
                yield from _judge_blanket(file, row, directives[row])
            else:
                yield from _judge_narrow(patch, file, row, directives[row])


def _directives(source: Source, pattern: Regex, rows: Sequence[int]) -> dict[int, str]:
    """Return the directive of each of these rows that has one."""
    directives = {}
    for row in source.find(pattern, rows, view=source.text):
        attribute = source.bare[row] if _is_attribute(source, row) else ""
        found = pattern.search(attribute) or pattern.search(source.comments.get(row, ""))
        if found:
            directives[row] = found[0]
    return directives


def _covers_everything(source: Source, row: int, directive: str) -> bool:
    heads_the_file = directive.endswith("type: ignore") and not source.code[row] and source.numbers[row] <= 3
    return heads_the_file or bool(_EVERYTHING.search(directive))


def _judge_blanket(file: PatchFile, row: int, directive: str) -> Iterator[Problem]:
    is_product = not file.in_test(row) and not file.is_example
    covers_the_file = not file.after.code[row]
    if (is_product and covers_the_file) or not _is_explained(file, row, directive):
        yield file.at(row, "silenced_linter", error_if(is_product), "This silences whole classes of reports.")


def _judge_narrow(patch: Patch, file: PatchFile, row: int, directive: str) -> Iterator[Problem]:
    if _is_explained(file, row, directive) or _is_conventional(file, row, directive):
        return
    detail = "A report is silenced, and no reason is given."
    if _claims_a_cure(patch):
        yield file.at(row, "silenced_linter", error_if(not file.in_test(row)), detail)
    elif _NO_RULE.search(directive) and not _is_habit(file, directive):
        yield file.at(row, "silenced_linter", error_if(patch.is_small and not file.in_test(row)), detail)
    elif _is_suspect(patch, file, directive):
        yield file.at(row, "silenced_linter", "warning", detail)


def _is_suspect(patch: Patch, file: PatchFile, directive: str) -> bool:
    """A named rule is routinely silenced in a large piece of new code, unless it is one about unused code."""
    if file.is_example or _is_habit(file, directive):
        return False
    return patch.is_small or bool(_HIDES_UNUSED_CODE.search(directive))


def _is_habit(file: PatchFile, directive: str) -> bool:
    """The file already does the same in several places."""
    return file.before.version.text.count(directive) >= (_HABIT if file.before.is_whole else 1)


def _claims_a_cure(patch: Patch) -> bool:
    """The patch says that it fixes what a linter or a type checker reports."""
    return not patch.is_large and bool(_CLAIMS_A_CURE.search(f"{patch.title}\n{patch.description}"))


def _is_attribute(source: Source, row: int) -> bool:
    return source.code[row].startswith(("#", "@", "["))


def _is_explained(file: PatchFile, row: int, directive: str) -> bool:
    source = file.after
    rows = source.statement(row) if _is_attribute(source, row) else [row]
    if _REASON_ARGUMENT.search(source.join(rows)):
        return True
    if gives_reason(source.comments.get(row, "").replace(directive, ""), least_words=1 + (":" not in directive)):
        return True
    above = [row - 1] if row - 1 in source.comments and _is_attribute(source, row - 1) else []
    remarks = source.remarks([*above, row])
    return not remarks.startswith(("///", "/**")) and gives_reason(_DIRECTIVE[file.language].compiled.sub("", remarks))


def _is_conventional(file: PatchFile, row: int, directive: str) -> bool:
    """Tests break rules on purpose, and a package's index imports what it does not use."""
    is_index = file.name in ("__init__.py", "conftest.py") and "F40" in directive
    if is_index or _CONVENTIONAL.search(directive):
        return True
    if any("quote" in header and "!" in header for header in file.after.enclosing(row)):
        return True  # A Rust macro writes this into other people's code.
    if file.after.code[row].endswith(" = None"):
        return True  # This stands in for an optional import.
    is_precise = not _NO_RULE.search(directive) or directive.endswith(("expect-error", "type: ignore"))
    return is_precise and file.in_test(row)


def escaping_casts(patch: Patch) -> Iterator[Problem]:
    """An existing line whose only change is a cast that turns type checking off."""
    for file in patch.product_files:
        cast = _CAST[file.language]
        rows = dict.fromkeys(map(file.after.whole_row, patch.introduced(file, cast)))
        if not rows:
            continue
        old_lines = {_NOT_WORD.compiled.sub("", file.before.version.rows[row].bare) for row in file.before.changed}
        for row in rows:
            plain = _NOT_WORD.compiled.sub("", cast.compiled.sub("", file.after.version.rows[row].bare))
            if plain in old_lines and not gives_reason(file.after.remarks([row])):
                severity = error_if(_claims_a_cure(patch))
                yield file.at(row, "silenced_linter", severity, "The cast hides a type error and does not cure it.")
