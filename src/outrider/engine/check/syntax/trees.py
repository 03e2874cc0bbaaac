"""Errors in a tree-sitter tree, less those that may be a gap in its grammar."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.reading.lines import VersionLines
from outrider.engine.check.syntax.fault import SyntaxFault

if TYPE_CHECKING:
    from tree_sitter import Node, Tree

__all__ = ["new_tree_error"]

# Valid code that the grammars reject.
_GAPS = by_language(
    javascript=(
        r"^\s*(?:import|export)\b.*(?:\bdefer |\bsource |\btype \*)|\b(?:with|assert) ?\{|\bimport\(|\busing \w+",
        r"\b(?:accessor|unique|abstract|satisfies|asserts|infer|override)\b|\bdeclare \w|\bglobal \{|\|>",
        # Variance, a call signature without a semicolon, a template with type arguments, and a decorator.
        r"[<,] ?(?:in|out|const) \w|^\s*(?:new )?<[A-Z]\w*(?:$|,| extends| =|>\()|^\s*<$|\w<.*>`|^\s*@\w",
        # An ampersand in the text of JSX, and a keyword as its attribute.
        r"(?:^|>)[^=(){};]*(?<!&)&(?!&)|=\"[^\"]*&|\s(?:class|for|default|in)=[\"'{]",
    ),
    go=(r"\bnew\(", r"^func \([^)]*\) \w+\["),
    rust=(
        r"\b(?:safe|gen|try|become|default|auto|box|macro|raw|pin) [\w{]|\bunsafe extern\b|\b(?:do yeet|builtin ?#)",
        r"\bsuper let\b|~const|\[const\]|\bconst (?:impl|trait|\|)|\bimpl\b.*\bconst\b|\basync Fn|\bfor ?<|'r#|^---",
        r"#!?\[|\$|\btry!|\.\.\.|\bwhere\b.*;|\bdyn '",
    ),
    java=(
        r"\bimport module\b|\b(?:super|this)\(|\.\.\.|\bcase\b.*(?:\(|\b_\b|\bfinal\b)|\binstanceof\b.*\(",
        r"\\u[0-9a-fA-F]{4}|\. ?@\w",
    ),
    ruby=(r"^\s*(?:and|or|in) ", r"\(\.\.\.\)|[(, ][*&]+[,)]|\w:$|<<[~-]?['\"A-Z]|\bdef .* = |\$\W|\?\S\s"),
    csharp=(
        r"\b(?:extension|async|scoped|partial|required|file|union|operator|unsafe|ref)\b(?! Task)",
        r"^\s*#|\$\$+\"",
    ),
    python=r"^\s*(?:lazy |except\*|type \w+\[|(?:async )?(?:def|class) \w+\[)|[\[ ]\*[\w(]",
)
# In C any name may be a macro. One in capitals, or with leading underscores, very likely is.
_MACRO = Regex(
    r"(?<![\w'])(?!NULL\b)(?:[A-Z][A-Z\d_]+|_\w+|\w*(?:for_?each|_attr\w*|va_arg|offsetof|typeof|typeid)\w*)\b|(?m:^\s*#|\\$)",
    r"\b(?:template|typename|requires|concept|operator|decltype|this|module|import|export|consteval|constexpr|asm)\b",
    r"\b(?:signals|slots|emit|extern|using|friend|explicit|noexcept|delete)\b|\[\[|\.\.\.|[@^]|::\*|[.>]\*|= ?\{\}",
)
_DANGLING = Regex(r"[\w)] ?(?:[-+/=]|&&|\|\|) ?;|= = |, ?,|^\s*else else\b")
_BLOCK_MACRO = Regex(r"^\s*[A-Z][A-Z\d_]+\b[^;]*$")
_MACRO_REACH = 10
_BRACKETS = ("}", ")", "]")
_SHELL_BLOCKS = (("if", "fi"), ("case", "esac"), ("do", "done"))
_SHELL_LITERAL = Regex(
    r"<<-? ?['\"]?(\w+)[\s\S]*?\n\s*\1\b",
    r"\\[\s\S]|(?<!\S)#.*",
    r"\$'(?:[^'\\]|\\.)*+'|'[^']*+'",
    r'"(?:[^"\\]|\\[\s\S])*+"',
)
_SHELL_KEYWORD = Regex(
    r"(?m)(?:^|[;&|({)]|(?<=then)|(?<=else)|(?<=do)) *\t*(if|elif|then|fi|case|esac|do|done)(?![\w=-])"
)
_OTHER_LANGUAGE = Regex(r"@flow\b|\A\s*<\?xml|\A---\n")
_MAX_LOCAL_LINES = 3


class _Error(NamedTuple):
    first: int
    last: int
    """Both are indexes of lines."""
    missing: str
    """The token that the parser had to assume, if that is all that is wrong."""


def new_tree_error(old_tree: "Tree | None", new_tree: "Tree", lines: VersionLines, family: str) -> SyntaxFault | None:
    """Return the first error of the new tree that the old one lacks, and that no gap in the grammar explains."""
    if not new_tree.root_node.has_error or _OTHER_LANGUAGE.search("\n".join(lines.texts[:30])):
        return None
    changed = set(lines.changed)
    errors = _new_errors(old_tree, new_tree, changed)
    # One gap may derail the parser and cause every later error.
    if not errors or _may_be_valid(errors[0], lines, changed, family):
        return None
    error = errors[0]
    message = f"`{error.missing}` is missing" if error.missing else "the parser cannot go on here"
    return SyntaxFault(lines.numbers[min(_place(error, changed), len(lines.numbers) - 1)], message)


def _new_errors(old_tree: "Tree | None", new_tree: "Tree", changed: set[int]) -> list[_Error]:
    errors = list(_errors(new_tree.root_node))
    old_count = len(list(_errors(old_tree.root_node))) if old_tree else 0
    if old_count == 0:
        return errors
    if len(errors) <= old_count:
        return []
    # The grammar already fails on this file, so only a small error on a changed line is evidence.
    return [error for error in errors if _is_local(error, changed)]


def _errors(root: "Node") -> Iterator[_Error]:
    """Yield the outermost errors in the order of the text."""
    pending = [root]
    while pending:
        node = pending.pop()
        faulty = [child for child in node.children if child.has_error]
        if node.is_missing:
            yield _Error(node.start_point.row, node.start_point.row, node.type)
        elif node.is_error or (node.has_error and not faulty):
            yield _Error(node.start_point.row, node.end_point.row, "")
        else:
            pending += reversed(faulty)


def _is_local(error: _Error, changed: set[int]) -> bool:
    lines = range(error.first, error.last + 1)
    return len(lines) <= _MAX_LOCAL_LINES and changed.issuperset(lines)


def _place(error: _Error, changed: set[int]) -> int:
    return min(changed.intersection(range(error.first, error.last + 1)), default=error.first)


def _may_be_valid(error: _Error, lines: VersionLines, changed: set[int], family: str) -> bool:
    if family == "bash":
        return _shell_blocks_pair(lines.texts)
    if error.missing in _BRACKETS:
        return True  # The caller has found that the brackets are balanced.
    near = range(max(0, error.first - 1), min(error.last + 2, len(lines.texts)))
    if family == "c":
        return not _is_plain_mistake(error, lines.texts) or _may_be_a_macro(lines.texts, near)
    # What was there before parsed, so a gap can only lie in the new lines. They may be far from where the parser stops.
    suspects = changed.intersection(near) or changed
    return any(_GAPS[family].search(lines.texts[index][:400]) for index in suspects)


def _is_plain_mistake(error: _Error, texts: list[str]) -> bool:
    """C and C++ cannot be parsed without knowing their types, so only a few mistakes are certain."""
    line = "".join(texts[error.first : error.first + 1])[:400]
    if _DANGLING.search(line):
        return True
    return error.missing == ";" and not line.rstrip().endswith((";", "{", "}", ",", ">"))


def _may_be_a_macro(texts: list[str], near: range) -> bool:
    above = texts[max(0, near.start - _MACRO_REACH) : near.start]
    return any(map(_BLOCK_MACRO.search, above)) or any(_MACRO.search(texts[index][:400]) for index in near)


def _shell_blocks_pair(texts: list[str]) -> bool:
    """The grammar of the shell has too many gaps to list, so its quotes or its keywords must confirm an error."""
    code = _SHELL_LITERAL.compiled.sub("", "\n".join(texts))
    keywords = Counter(_SHELL_KEYWORD.captures(code))
    if '"' in code or "'" in code or code.count("{") != code.count("}"):
        return "<<" in "".join(texts) or "$(" in "".join(texts)  # Either may hide or nest quotes.
    has_thens = keywords["then"] == keywords["if"] + keywords["elif"]
    return has_thens and all(keywords[opening] == keywords[closing] for opening, closing in _SHELL_BLOCKS)
