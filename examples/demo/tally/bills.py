"""Reading bills from a CSV file with the columns payer, amount and people."""

import csv
from dataclasses import dataclass

from tally.money import parse_amount


@dataclass
class Bill:
    payer: str
    amount: int
    people: list[str]


def read_bills(path: str) -> list[Bill]:
    with open(path, encoding="utf-8", newline="") as file:
        return [parse_row(row) for row in csv.DictReader(file)]


def parse_row(row: dict[str, str]) -> Bill:
    return Bill(row["payer"], parse_amount(row["amount"]), row["people"].split())
