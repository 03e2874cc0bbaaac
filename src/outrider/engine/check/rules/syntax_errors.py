"""Files that no longer parse."""

from collections.abc import Iterator

from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.tree import parse_text
from outrider.engine.check.syntax.brackets import unbalanced_brackets
from outrider.engine.check.syntax.data import data_fault, is_data
from outrider.engine.check.syntax.fault import SyntaxFault
from outrider.engine.check.syntax.python import may_be_newer_syntax, python_fault
from outrider.engine.check.syntax.trees import new_tree_error
from outrider.engine.problems import Problem
from outrider.engine.toolchain.languages import LANGUAGES, parsed_language_of
from outrider.engine.toolchain.syntax import ParseError

__all__ = ["is_meant_to_run", "syntax_errors"]

_TEMPLATE_PATH = Regex(r"\{\{|\{%|cookiecutter|\.(?:tmpl|template|tpl|in|j2)\.")
# GitHub's `${{ }}` is plain text to YAML, and JSX writes an object as `={{ }}`.
_PLACEHOLDER = Regex(
    r"(?<![$=])\{\{-? ?[.$#/]?[a-zA-Z_][\w.]*(?:[ |(][^{}:,]*)?-?\}\}|\{%-? ?[a-z]|<%[=-]? ?\w|@[A-Z][A-Z_\d]+@",
    r"\{\{-? ?(?:if|range|include|end|define|with)\b",
)
_VARIABLE = Regex(r"\$\{?[A-Za-z_]|%\(?[A-Za-z_]+[%)]")
_BAD_ON_PURPOSE = Regex(
    r"(?:^|[/_.-])(?:invalid|bad|broken|malformed|corrupt\w*|unparse?able|syntax.?errors?|compile.?fail|fail|errors?"
    r"|inputs?|specs|corpus|crashes)[/_.-]",
    ignore_case=True,
)
# A diff shows a symbolic link as a file that holds the path of its target.
_LINK_TARGET = Regex(r"\A[\w./@-]+\Z")
# A hunk does not show whether the file parsed before.
_REPAIRS_SYNTAX = Regex(
    r"\b(?:missing|extra|stray|unclosed|unbalanced|unmatched|closing)\b.{0,20}\b(?:brace|bracket|paren|delimiter)",
    r"syntax error|\bfix\w* (?:the )?(?:build|compil|syntax|merge)",
    ignore_case=True,
)


def syntax_errors(patch: Patch) -> Iterator[Problem]:
    """A parse error that the file did not have before. Of a file that is not at hand, unbalanced brackets."""
    for file in patch.files:
        can_be_parsed = parsed_language_of(file.path) is not None or is_data(file.path)
        if not can_be_parsed or not file.diff.lines or not is_meant_to_run(file):
            continue
        if file.after.is_whole:
            fault = _parse_fault(file)
        else:
            fault = None if _REPAIRS_SYNTAX.search(patch.title) else _bracket_fault(file)
        if fault is not None and not _is_template(file):
            lines = file.after.version.lines
            text = dict(zip(lines.numbers, lines.texts, strict=True)).get(fault.line, "")
            detail = f"The file does not parse: {fault.message}."
            yield file.finding("syntax_error", "error", detail, fault.line, text)


def is_meant_to_run(file: PatchFile) -> bool:
    """Return whether a file should be valid, unlike a template or a test's sample of bad input."""
    if file.diff.is_deleted or not file.is_authored or _TEMPLATE_PATH.search(file.path):
        return False
    is_sample = file.is_test and not file.kind.is_named_as_test
    return not (is_sample and _BAD_ON_PURPOSE.search(file.path))


def _parse_fault(file: PatchFile) -> SyntaxFault | None:
    before, after = file.before.version, file.after.version
    if _LINK_TARGET.search(after.text):
        return None
    if is_data(file.path):
        return data_fault(file.path, None if file.diff.is_new else before.text, after.text)
    if file.language == "python":
        return _python_fault(file)
    if file.language == "other":
        return _shell_fault(file)
    return _tree_fault(file)


def _tree_fault(file: PatchFile) -> SyntaxFault | None:
    before, after = file.before.version, file.after.version
    if after.tree is not None and not after.tree.root_node.has_error:
        return None
    # Unbalanced brackets are no gap in a grammar, and say best what is wrong.
    fault = _bracket_fault(file) if _was_balanced(file) else None
    if fault is None and after.tree is not None:
        return new_tree_error(before.tree, after.tree, after.lines, file.language)
    return fault


def _python_fault(file: PatchFile) -> SyntaxFault | None:
    before, after = file.before.version, file.after.version
    fault = python_fault(after.text)
    if fault is None:
        return None
    line = "".join(after.lines.texts[fault.line - 1 : fault.line])
    grammar_accepts = after.tree is not None and not after.tree.root_node.has_error
    if python_fault(before.text) or may_be_newer_syntax(fault, line, grammar_accepts=grammar_accepts):
        return _tree_fault(file)
    return fault


def _shell_fault(file: PatchFile) -> SyntaxFault | None:
    before, after = file.before.version, file.after.version
    try:
        new_tree = parse_text(after.text, LANGUAGES["bash"])
        return new_tree_error(parse_text(before.text, LANGUAGES["bash"]), new_tree, after.lines, "bash")
    except ParseError:
        return None


def _bracket_fault(file: PatchFile) -> SyntaxFault | None:
    if file.language != "other":
        return unbalanced_brackets(file, file.language)
    # The strings and comments of JSON are those of Java.
    return unbalanced_brackets(file, "java") if file.name.endswith((".json", ".jsonc")) else None


def _was_balanced(file: PatchFile) -> bool:
    code = file.before.version.masked.text
    return all(code.count(opening) == code.count(closing) for opening, closing in ("{}", "()", "[]"))


def _is_template(file: PatchFile) -> bool:
    """Return whether a placeholder stands outside the strings of a file."""
    code = file.after.version.masked.text
    if file.language != "other":
        return bool(_PLACEHOLDER.search(code)) and ("templ" in file.path.lower() or "{{" not in code)
    unquoted = "".join(code.replace("'", '"').split('"')[::2])
    if file.name.endswith((".json", ".toml")) and _VARIABLE.search(unquoted):
        return True
    return bool(_PLACEHOLDER.search(unquoted))
