"""Amounts are whole cents."""

from decimal import Decimal


def parse_amount(text: str) -> int:
    """`12.50` gives 1250."""
    return int(Decimal(text.strip().removeprefix("$")) * 100)


def format_amount(cents: int) -> str:
    return f"${cents // 100}.{cents % 100:02}"
