"""The law that reformatting a patch loses none of its errors, and gives its innocent twin none."""

import random
import re
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outrider.engine.check.reading.tree import parse_text
from outrider.engine.check.rules import find_faults
from outrider.engine.toolchain.languages import parsed_language_of
from tests.check.twins import PAIRS, patch_of

ABOUT_LAYOUT = {"unrelated_reformat", "syntax_error", "conflict_markers", "no_change", "undefined_name"}
ATOMS = re.compile(r"string|comment|regex|char|rune|heredoc|jsx|preproc|import|attribute_item|token_tree_pattern")


def tokens(node):
    if node.child_count == 0 or (ATOMS.search(node.type) and node.is_named):
        return [node]
    return [token for child in node.children for token in tokens(child)]


def relaid(path, text, gap_for):
    """Return the text with `gap_for(family, left, right, depth)` between its tokens, wherever that is not None."""
    language = parsed_language_of(path)
    if language is None or language.name == "bash" or not text.isascii():
        return text
    tree = parse_text(text, language)
    if tree.root_node.has_error:
        return text
    parts, done, left, depth = [], 0, "", 0
    for token in tokens(tree.root_node):
        gap, right = text[done : token.start_byte], text[token.start_byte : token.end_byte]
        keeps_line = any(side.startswith(("#", "//", "/*", "<<")) for side in (left, right)) or not left
        new_gap = None if keeps_line else gap_for(language.family, left, right, depth)
        parts += [gap if new_gap is None else new_gap, right]
        depth += (right in ("(", "[")) - (right in (")", "]"))
        done, left = token.end_byte, right
    result = "".join(parts) + text[done:]
    return text if parse_text(result, language).root_node.has_error else result


def allman(family, left, right, depth):
    if family in ("python", "ruby", "go"):
        return None
    return "\n" if right in ("{", "else", "catch", "finally") and left not in ("return", "(", ".") else None


def one_argument_a_line(family, left, right, depth):
    if depth > 0 and (left == "," or (left == "(" and right != ")")):
        return "\n        "
    return "\n" if right == ")" and left != "(" and family not in ("go", "ruby") else None


def one_line(family, left, right, depth):
    return " " if family in ("java", "c", "csharp", "rust") and left in ("{", "}", ";", ",") else None


def tight(family, left, right, depth):
    joins = left in (",", "==", "===", "!=", "&&") or right in ("==", "===", "!=", "&&")
    return "" if joins or (left, right) in (("if", "("), ("catch", "("), (")", "{"), ("}", "catch")) else None


def padded(family, left, right, depth):
    return " " if (left == "(") != (right == ")") else None


def wrapped_chains(family, left, right, depth):
    if family == "go":
        return "\n" if left == "." else None
    return "\n  " if right == "." and left == ")" and (family != "python" or depth) else None


STYLES = [allman, one_argument_a_line, one_line, tight, padded, wrapped_chains]
CODE_PAIRS = [
    pair
    for pair in PAIRS
    if pair.code not in {*ABOUT_LAYOUT, "scratch_files"} and not {"whole", "hunks"} & set(pair.options)
]


def errors(pair, version, after):
    found = find_faults(patch_of(pair.files("before"), after, pair.titles[version]))
    return {finding.code for finding in found if finding.severity == "error"} - ABOUT_LAYOUT


@cache
def plain_errors(name, version):
    [pair] = [pair for pair in CODE_PAIRS if pair.name == name]
    return errors(pair, version, pair.files(version))


def changes(pair, style, versions=("bad",)):
    """Return how the errors change when the new versions of the files take a style."""
    for version in versions:
        after = pair.files(version)
        restyled = {path: relaid(path, text, style) for path, text in after.items()}
        if restyled != after and errors(pair, version, restyled) != plain_errors(pair.name, version):
            yield pair.name, version, restyled


@pytest.mark.parametrize("style", STYLES)
def test_a_style_loses_no_error(style):
    assert [change for pair in CODE_PAIRS for change in changes(pair, style)] == []


@settings(max_examples=60)
@given(st.sampled_from(CODE_PAIRS), st.integers())
def test_a_mixture_of_styles_changes_no_verdict(pair, seed):
    choose = random.Random(seed).choice
    assert list(changes(pair, lambda *place: choose(STYLES)(*place), ("bad", "good"))) == []


@pytest.mark.parametrize(
    ("path", "after"),
    [
        ("a/db.py", "try:\n    write()\nexcept (\n    OSError,\n    Exception,\n):\n    pass\n"),
        ("a/db.py", "try: write()\nexcept Exception: pass\n"),
        ("a/db.js", "try\n{\n  write();\n}\ncatch\n{\n}\n"),
        ("a/db.js", "write()\n  .catch(\n    () => {},\n  );\n"),
        ("a/Db.cs", "try\n{\n    write();\n}\ncatch (Exception)\n{\n}\n"),
    ],
)
@pytest.mark.parametrize("whole", [True, False])
def test_common_layouts_of_a_handler_are_seen_in_a_bare_diff_too(path, after, whole):
    before = "write()\n" if path.endswith(".py") else "write();\n"
    found = find_faults(patch_of({path: before}, {path: after}, whole=whole))
    assert ("swallowed_exception", "error") in [(finding.code, finding.severity) for finding in found]


@settings(max_examples=150)
@given(
    st.sampled_from(["a.py", "a.tsx", "a.go", "a.rs", "a.java", "a.rb", "a.cpp", "a.cs", "a.yml", "a.sh"]),
    *[st.lists(st.sampled_from([*"\"'`{}()[]#\\;,\n\n \t\0\1é", "/*", "*/", "//", '"""', "<<~A", "A", "if x", "a!"]))]
    * 2,
    st.booleans(),
)
def test_any_text_is_read_into_rows_in_the_order_of_its_lines(name, before, after, whole):
    versions = [{f"src/{name}": "".join(parts) + "\n"} for parts in (before, after)]
    patch = patch_of(*versions, "Fix it", whole=whole)
    find_faults(patch)
    for file in patch.files:
        assert file.after.numbers == sorted(file.after.numbers)
