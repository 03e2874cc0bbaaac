"""Exports for tests, written as `gh api` gives them."""

import json

from outrider.workflows.scout.shortlist import scout

NOW = "2026-06-02T00:00:00Z"
WHEN = "2026-06-01T12:00:00Z"
BODY = "The command stops with the wrong result each time that the input has a second line. " * 4


def said(body, who="visitor", role="NONE", when=WHEN):
    return {"user": {"login": who}, "author_association": role, "created_at": when, "body": body}


def row(number=1, title="The parser drops the second line", body=BODY, labels=(), **fields):
    facts = {"number": number, "title": title, "state": "open", "updated_at": WHEN, "assignees": [], "comments": 0}
    return said(body, "reporter") | facts | {"labels": [{"name": name} for name in labels]} | fields


def pull(number, body="", title="Tidy up", **fields):
    return row(number, title, body, **{"pull_request": {"merged_at": None}} | fields)


def save(folder, rows, name="issues.json"):
    file = folder / name
    file.write_text(json.dumps(rows), encoding="utf-8")
    return file


def scout_rows(folder, *rows, **options):
    return scout(folder, issues=save(folder, rows), **{"now": NOW, "limit": 0} | options)


def reasons(shortlist):
    return {one.issue_number: one.reason for one in shortlist.excluded}


def numbers(shortlist):
    return [one.issue_number for one in shortlist.opportunities]
