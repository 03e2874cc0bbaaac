"""The ledger as lines of text, JSON or CSV. Each is made an event at a time, since there may be millions."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from outrider.engine.records import to_json
from outrider.engine.text import printable, squeeze
from outrider.engine.times import format_time
from outrider.store.ledger import LedgerEntry

__all__ = ["ledger_csv", "ledger_json", "ledger_lines"]

# Where a spreadsheet would see a formula begin. In many countries it also splits cells at semicolons.
_FORMULA = re.compile(r"""(?:^|;)(?=[ "]*[-=+@])""")


def ledger_lines(entries: Iterable[LedgerEntry], limit: int) -> Iterator[str]:
    count = 0
    for entry in entries:
        count += 1
        what = f"{entry.action_class:<10}  {entry.decision:<8}  {entry.repo_full_name or '-'}"
        codes = [objection["code"] for objection in entry.payload.get("objections", ())]
        stated = entry.reason.partition(":")[0]
        reasons = ", ".join(dict.fromkeys([entry.reason, *(code for code in codes if code != stated)]))
        yield printable(f"{entry.id:>6}  {entry.time:%Y-%m-%d %H:%M:%S}Z  {what}  {reasons}")
    if not count:
        yield "No events."
    elif count == limit:
        yield f"These are the last {limit:,} events; --limit 0 lists all."


def ledger_json(entries: Iterable[LedgerEntry]) -> Iterator[str]:
    for line, following in pairwise(chain(["["], map(to_json, entries), ["]"])):
        is_between_events = line != "[" and following != "]"
        yield line + "," if is_between_events else line
    yield "]"


def ledger_csv(entries: Iterable[LedgerEntry]) -> Iterator[str]:
    """The payload is ASCII with no raw semicolon, so it stays the same JSON whatever opens it."""
    yield ",".join(LedgerEntry.__struct_encode_fields__)
    for entry in entries:
        texts = (entry.event_type, entry.repo_full_name or "", entry.action_class, entry.decision, entry.reason)
        cells = (_FORMULA.sub(r"\g<0>'", squeeze(printable(text))) for text in texts)
        payload = json.dumps(entry.payload, separators=(",", ":")).replace(";", r"\u003b")
        row = io.StringIO()
        csv.writer(row, lineterminator="").writerow([entry.id, format_time(entry.time), *cells, payload])
        yield row.getvalue()
