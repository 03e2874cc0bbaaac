import sys

from tally.bills import read_bills
from tally.money import format_amount
from tally.split import balances


def main(path: str) -> None:
    for person, cents in sorted(balances(read_bills(path)).items()):
        print(f"{person:12} {format_amount(cents):>10}")


if __name__ == "__main__":
    main(sys.argv[1])
