"""Sharing out bills, and settling up."""

from collections import Counter

from tally.bills import Bill


def split_evenly(total: int, people: list[str]) -> dict[str, int]:
    """Each person's share of a total."""
    return {person: round(total / len(people)) for person in people}


def balances(bills: list[Bill]) -> dict[str, int]:
    """What each person is owed. A debt is negative."""
    owed: Counter[str] = Counter()
    for bill in bills:
        owed[bill.payer] += bill.amount
        owed.subtract(split_evenly(bill.amount, bill.people))
    return dict(owed)
