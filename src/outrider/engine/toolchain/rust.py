"""Rust keeps unit tests in the file that they test. This tells the two apart."""

import re
from typing import TYPE_CHECKING

from outrider.engine.toolchain.languages import LANGUAGES
from outrider.engine.toolchain.syntax import ParseError, parse

if TYPE_CHECKING:
    from tree_sitter import Node

__all__ = ["split_rust_tests"]

_TEST_ATTRIBUTE = re.compile(rb"#\[\s*(?:cfg\((?:all\()?test\b|(?:\w+::)?test\b)")


def split_rust_tests(source: bytes) -> tuple[bytes, bytes]:
    """Return a Rust file's code, and the test modules and test functions at its top level."""
    code, tests = [], []
    done = 0
    for start, end in _test_ranges(source):
        code.append(source[done:start])
        tests.append(source[start:end])
        done = end
    return b"".join(code) + source[done:], b"\n".join(tests)


def _test_ranges(source: bytes) -> list[tuple[int, int]]:
    if not _TEST_ATTRIBUTE.search(source):
        return []
    try:
        return _ranges_among(parse(source, LANGUAGES["rust"]).root_node.children, source)
    except ParseError:
        return []


def _ranges_among(items: "list[Node]", source: bytes) -> list[tuple[int, int]]:
    ranges = []
    attributes: list[tuple[int, bytes]] = []
    for item in items:
        if item.type == "attribute_item" or item.child_by_field_name("outer"):  # A `///` comment is an attribute too.
            attributes.append((item.start_byte, source[item.start_byte : item.end_byte]))
        elif not item.is_extra:
            has_body = item.type in ("mod_item", "function_item") and item.child_by_field_name("body")
            if has_body and _marks_movable_test([text for _, text in attributes]):
                ranges.append((attributes[0][0], item.end_byte))
            attributes = []
    return ranges


def _marks_movable_test(attributes: list[bytes]) -> bool:
    # A module of macros must stay above its users.
    if any(b"macro_use" in attribute for attribute in attributes):
        return False
    return any(_TEST_ATTRIBUTE.match(attribute) for attribute in attributes)
