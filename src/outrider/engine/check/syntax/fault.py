"""What a parser has against a file."""

from typing import NamedTuple

__all__ = ["SyntaxFault"]


class SyntaxFault(NamedTuple):
    line: int
    message: str
