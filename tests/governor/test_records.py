"""The ledger's exports, outcomes, and the database's formats."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from outrider.errors import SourceError
from outrider.store import database as store
from outrider.store.database import database_path, open_database
from outrider.store.outcomes import count_outcomes
from outrider.workflows.governor.ask import ask_governor
from outrider.workflows.governor.control import pause_governor, read_ledger, report_run, resume_governor
from outrider.workflows.governor.status import governor_status
from outrider.workflows.governor.sync import sync_outcomes
from tests.governor.scene import FORMAT_1, NOW, TEXT, codes, start_work


def pull(number, state, branch="other", author="ann", created="2026-07-04T12:05:00Z", **more):
    url = f"https://github.com/acme/widgets/pull/{number}"
    facts = {"number": number, "state": state, "url": url, "author": {"login": author}, "createdAt": created}
    return facts | {"headRefName": branch, "title": "A change"} | more


@pytest.fixture
def sync(tmp_path):
    def run(*pulls):
        (tmp_path / "prs.json").write_text(json.dumps(pulls))
        return sync_outcomes("Ann", [tmp_path / "prs.json"])

    return run


def test_the_ledger_filters():
    for day, repo in enumerate(["a/one", "a/two", "A/One", "a/one"], 1):
        report_run(repo, budget=2, now=f"2026-07-0{day}")
    assert [event.id for event in read_ledger("a/ONE")] == [1, 3, 4]
    assert [event.id for event in read_ledger("a/one", limit=2)] == [3, 4]
    assert [event.id for event in read_ledger(since="2026-07-02", until="2026-07-04")] == [2, 3]
    assert [event.id for event in read_ledger(event_type="denied", decision="halt", action="report")] == [4]


def test_exports_hold_every_event_and_no_formula(outrider):
    assert json.loads(outrider("governor", "ledger", "--json").stdout) == []
    note = 'é;=HYPERLINK("x")\n@SUM(1)\t+1\x1b[2J'
    pause_governor(note)
    for _ in range(21):
        report_run("-a/b")
    text = outrider("governor", "ledger", "--csv").stdout
    rows = list(csv.DictReader(text.splitlines()))
    assert (len(rows), rows[1]["repoFullName"], json.loads(rows[0]["payload"])["note"]) == (22, "'-a/b", note)
    assert text.isascii() and not set(text) & set(";\t\x1b")
    assert [event["id"] for event in json.loads(outrider("governor", "ledger", "--json").stdout)] == list(range(1, 23))
    assert outrider("governor", "ledger").stdout.endswith("the last 20 events; --limit 0 lists all.\n")


def test_outcomes_are_set_against_the_last_prediction_before_them(repo, sync):
    start_work(repo, {".loopover.yml": "gate: {linkedIssue: block}"})
    ask_governor("open_pr", repo, title="Trim", description="No link", now="2026-07-04T11:00:00Z")
    ask_governor("open_pr", repo, **TEXT, now=NOW)
    ask_governor("open_pr", repo, title="Trim", description="No link", now="2026-07-05")
    first = sync(pull(1, "OPEN", "trim"), pull(2, "CLOSED"), pull(3, "MERGED", "trim", author="bob"))
    assert (first.open, first.closed, first.predicted, first.skipped) == (1, 1, 1, ("1 pull request by other authors",))
    later = sync(
        pull(1, "MERGED", "trim"), pull(2, "CLOSED"), pull(4, "CLOSED", "", title="trim", created="2026-07-06")
    )
    counts = later.outcomes
    assert (counts.merge_confirmed, counts.merge_false, counts.close_confirmed, counts.close_false) == (1, 0, 1, 0)
    stale = sync(pull(1, "OPEN", "trim"), pull(2, "OPEN"))
    assert (later.changed, stale.changed, stale.outcomes) == (2, 0, counts)


def test_a_closed_patch_is_not_sent_again_but_a_merged_one_may_be_followed(live, clone, sync):
    assert ask_governor("open_pr", clone, **TEXT, now=NOW).allowed
    sync(pull(1, "CLOSED", "trim"))
    assert codes(ask_governor("open_pr", clone, **TEXT, now="2026-07-06")) == ["near_duplicate_self_plagiarism"]
    sync(pull(1, "MERGED", "trim"))
    clone.git("checkout", "--quiet", "-b", "next")
    assert ask_governor("open_pr", clone, **TEXT, now="2026-07-07").allowed


def test_a_poor_record_slows_the_agent_and_then_stops_it(live, clone, sync):
    sync(*(pull(number, "CLOSED" if number <= 7 else "MERGED") for number in range(1, 11)))
    assert [ask_governor("open_pr", clone, **TEXT, now=NOW).allowed for _ in range(3)] == [True] * 3
    waiting = ask_governor("open_pr", clone, **TEXT, now="2026-07-04T12:01:00Z")
    assert waiting.objections[0].action == "Try again in 50 s."  # a window of 60 s / 0.55
    sync(*(pull(number, "CLOSED") for number in range(11, 40)))
    assert codes(ask_governor("open_pr", clone, **TEXT, now="2026-07-05")) == ["floored"]
    assert ask_governor("comment", clone).allowed


def test_the_record_ages_from_the_day_of_closing(live, clone, sync):
    dates = {"created": "2025-07-01T00:00:00Z", "closedAt": "2025-07-05T00:00:00Z", "updatedAt": NOW}
    sync(*(pull(number, "CLOSED", **dates) for number in range(1, 6)))
    assert codes(ask_governor("open_pr", clone, **TEXT, now=NOW)) == ["floored"]
    assert ask_governor("open_pr", clone, **TEXT, now="2026-07-06").allowed


def test_resume_clears_a_poor_record_but_not_what_follows(live, clone, sync):
    closed = [pull(number, "CLOSED") for number in range(1, 11)]
    sync(*closed[:4])
    assert not resume_governor(clone, now=NOW).changed
    sync(*closed[:5])
    assert resume_governor(clone, now=NOW).cleared == "acme/widgets"
    sync(*closed[:9])
    assert ask_governor("open_pr", clone, **TEXT, now=NOW).allowed
    sync(*closed)
    assert codes(ask_governor("open_pr", clone, **TEXT, now=NOW)) == ["floored"]


def test_sync_reads_github(github, outrider):
    widgets = github.add("acme/widgets", {})
    widgets.pull(1, "One", author="ann", state="merged")
    widgets.pull(2, "Two", author="ann", state="closed")
    assert outrider("governor", "sync", "ann").stdout.startswith("ann: 1 merged, 1 closed unmerged, 0 open.")
    assert governor_status("acme/widgets", now=NOW).history.unfavorable == 1


def test_the_files_are_private():
    with open_database() as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        modes = {file.name: file.stat().st_mode & 0o777 for file in database_path().parent.iterdir()}
    assert modes == {"outrider.db": 0o600, "outrider.db-wal": 0o600, "outrider.db-shm": 0o600}


def schema():
    with open_database() as database:
        return database.execute("SELECT name, sql FROM sqlite_master ORDER BY name").fetchall()


@pytest.fixture
def first_format():
    """A database as the first release wrote it, with the schema that a new one has."""
    fresh = schema()
    database_path().unlink()
    with closing(sqlite3.connect(database_path())) as database:
        database.executescript(FORMAT_1.read_text())
    return fresh


def test_a_database_of_format_1_still_opens(first_format, clone):
    assert schema() == first_format
    assert [event.decision for event in read_ledger()] == ["allow", "continue", "recorded", "tripped"]
    status = governor_status(clone, now=NOW)
    assert (status.caps.budget.used, status.history.decided) == (1.5, 1)
    assert codes(ask_governor("comment", clone)) == ["global_kill_switch_active"]
    with open_database() as database:
        assert count_outcomes(database, "acme/widgets").merge_confirmed == 1


def test_what_format_1_knew_of_patches_and_rates_still_holds(first_format, live, clone, sync):
    with closing(sqlite3.connect(database_path())) as database, database:
        database.execute("UPDATE governor_state SET value = replace(value, '\"count\":1', '\"count\":3')")
        database.execute("DELETE FROM outcomes")
    resume_governor()
    clone.git("checkout", "--quiet", "-b", "same-files")
    assert codes(ask_governor("open_pr", clone, **TEXT, now="2026-07-04T12:00:59Z")) == ["per_repo_rate_limit"]
    assert ask_governor("open_pr", clone, **TEXT, now="2026-07-04T12:01:00Z").allowed
    assert sync(pull(1, "MERGED", "trim")).outcomes.merge_confirmed == 1


def test_a_migration_happens_whole_or_not_at_all(first_format, tmp_path, monkeypatch):
    formats = shutil.copytree(store._FORMATS, tmp_path / "formats")
    monkeypatch.setattr(store, "_FORMATS", formats)
    script = formats / str(len(list(formats.iterdir())) + 1) / "notes.sql"
    script.parent.mkdir()
    script.write_text("CREATE TABLE notes AS SELECT id, 'a;b' FROM ledger; -- then;\nSELECT * FROM missing;")
    with pytest.raises(SourceError, match="no such table: missing"):
        schema()
    script.write_text(script.read_text().replace("missing", "notes"))
    with open_database() as database:
        assert database.execute("SELECT * FROM notes ORDER BY id").fetchall() == [
            (number, "a;b") for number in range(1, 5)
        ]


def test_a_login_may_be_typed_with_its_at_sign(tmp_path):
    export = tmp_path / "prs.json"
    export.write_text('[{"number": 1, "author": "ann", "state": "MERGED", "url": "https://github.com/a/b/pull/1"}]')
    assert sync_outcomes("@ann", export).merged == 1
