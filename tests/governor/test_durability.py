"""Races, crashes and bad disks lose no acknowledged event and allow nothing."""

import json
import multiprocessing
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from outrider.engine.times import require_time
from outrider.errors import SourceError
from outrider.sources.home import make_private
from outrider.store.database import database_path, open_database
from outrider.store.governor import load_state
from outrider.workflows.governor.ask import ask_governor
from outrider.workflows.governor.control import pause_governor, read_ledger, report_run
from tests.governor.scene import BAN, FORMAT_1, NOW, TEXT, codes

pytestmark = pytest.mark.slow

FORK = multiprocessing.get_context("fork")


def start(work):
    process = FORK.Process(target=work)
    process.start()
    return process


def test_twenty_processes_racing_for_a_limit_of_three_get_three(live, folder):
    barrier, answers = FORK.Barrier(20), FORK.SimpleQueue()

    def race():
        barrier.wait()
        answers.put(ask_governor("open_issue", folder, **TEXT, now=NOW))

    ask_governor("open_issue", folder, **TEXT)  # so that the racers have nothing left to import
    database_path().unlink()
    for process in [start(race) for _ in range(20)]:
        process.join()
        assert process.exitcode == 0
    decisions = sorted((answers.get() for _ in range(20)), key=lambda decision: decision.event_id)
    assert [decision.event_id for decision in decisions] == list(range(1, 21))
    assert [decision.reason for decision in decisions] == ["all_governor_checks_passed"] * 3 + [
        "per_repo_rate_limit"
    ] * 17


def test_kill_9_at_random_moments(live, folder, tmp_path):
    log, pauses = tmp_path / "acknowledged", random.Random(5)
    log.touch()

    def ask_forever():
        with log.open("ab", buffering=0) as acknowledged:
            while True:
                decision = ask_governor("comment", folder, now=NOW)
                acknowledged.write(f"{decision.event_id} {decision.reason}\n".encode())

    for round_number in range(200):
        processes = [start(ask_forever) for _ in range(2)]
        time.sleep(pauses.uniform(0, 0.003 * (round_number + 1)))  # the first rounds hit the creation
        for process in processes:
            os.kill(process.pid, signal.SIGKILL)
            process.join()
        if round_number >= 30 and log.read_text().count("\n") > 20:
            break
    stored = [f"{event.id} {event.reason}" for event in read_ledger()]
    assert set(log.read_text().splitlines()) <= set(stored)
    assert sum(line.endswith("checks_passed") for line in stored) == 10
    with open_database() as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        counted = load_state(database, "local/plain", require_time(NOW)).counted
    assert len(counted) == 10


@pytest.mark.parametrize("room", [0, 5_000, 33_000, 80_000])
def test_a_full_disk(live, folder, room):
    answers = FORK.SimpleQueue()

    def ask_until_full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        for day in range(2000):
            decision = ask_governor("comment", folder, now=f"{2030 + day}-01-01")
            if not decision.allowed:
                break
        answers.put((day, decision))

    before = int(room > 0 and ask_governor("comment", folder, now=NOW).allowed)
    process = start(ask_until_full)
    process.join()
    assert process.exitcode == 0
    allowed, refusal = answers.get()
    assert (codes(refusal), refusal.event_id) == (["not_recorded"], None)
    assert len(list(read_ledger())) == before + allowed
    assert ask_governor("comment", folder, now="9000-01-01").allowed


def store_a_pause(kind):
    if kind == "format 1":
        with closing(sqlite3.connect(make_private(database_path()))) as database:
            database.executescript(FORMAT_1.read_text())
            database.execute("PRAGMA journal_mode = WAL")
    elif kind == "only in the log":

        def pause_and_crash():
            with open_database():
                pause_governor()
                os.kill(os.getpid(), signal.SIGKILL)

        start(pause_and_crash).join()
    else:
        pause_governor()


@pytest.mark.parametrize("kind", ["closed", "only in the log", "format 1"])
def test_a_pause_denies_on_a_full_disk(folder, kind):
    answers = FORK.SimpleQueue()

    def ask_without_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        answers.put(ask_governor("comment", folder))

    store_a_pause(kind)
    process = start(ask_without_room)
    process.join()
    assert process.exitcode == 0
    decision = answers.get()
    assert (decision.verdict, decision.reason, decision.event_id) == ("deny", "global_kill_switch_active", None)


@pytest.mark.parametrize("kind", ["closed", "only in the log", "format 1"])
def test_reading_works_in_a_read_only_folder(folder, kind):
    # File modes do not bind root, so the disk is mounted read-only, as an agent's sandbox does.
    sandbox = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev"]
    if not shutil.which("bwrap") or subprocess.run([*sandbox, "true"], capture_output=True).returncode:
        pytest.skip("bubblewrap cannot be used here")
    store_a_pause(kind)
    code = """import json, outrider, sys
status, events = outrider.governor_status(sys.argv[1]), list(outrider.read_ledger())
print(json.dumps([status.verdicts["comment"], events[-1].decision]))"""
    done = subprocess.run([*sandbox, sys.executable, "-c", code, folder], capture_output=True, text=True)
    assert (done.stderr, json.loads(done.stdout)) == ("", ["deny", "tripped"])


def test_a_locked_database_allows_nothing_and_a_pause_still_denies(live, folder, monkeypatch):
    monkeypatch.setattr("outrider.store.database._LOCK_WAIT_SECONDS", 0.05)
    with open_database() as other:
        other.execute("BEGIN IMMEDIATE")
        refusal = ask_governor("comment", folder)
        assert (refusal.verdict, refusal.event_id) == ("ask", None)
        assert "is locked" in refusal.objections[0].detail
        other.execute("ROLLBACK")
        pause_governor()
        other.execute("BEGIN IMMEDIATE")
        assert ask_governor("comment", folder).verdict == "deny"
    assert len(list(read_ledger())) == 1


def run_sql(statement):
    def change(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(statement)

    return change


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda path: path.write_bytes(b""), "is damaged"),
        (lambda path: path.write_bytes(b"not a database" * 999), "is damaged"),
        (lambda path: os.truncate(path, 6000), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff")), "is damaged"),
        (lambda path: path.rename(f"{path}-wal"), "is damaged"),
        (run_sql("UPDATE governor_state SET value = '{'"), "is damaged"),
        (run_sql("PRAGMA application_id = 7"), "not outrider's"),
        (run_sql("PRAGMA user_version = 99"), "newer outrider"),
    ],
)
def test_a_damaged_or_newer_database_is_refused_untouched(live, folder, harm, words):
    def files():
        return {file.name: file.read_bytes() for file in database_path().parent.glob("outrider.db*")}

    report_run(folder, turns=1)
    harm(database_path())
    before = files()
    refusal = ask_governor("comment", folder)
    assert (refusal.allowed, refusal.event_id) == (False, None)
    assert words in refusal.objections[0].detail
    (folder / "AI_POLICY.md").write_text(BAN)
    assert ask_governor("comment", folder).verdict == "deny"
    assert files() == before


def test_the_command_exits_3_if_it_cannot_record(live, folder, outrider):
    database_path().write_bytes(b"")
    done = outrider("governor", "ask", "comment", folder)
    assert (done.returncode, done.stderr) == (3, "outrider: the decision could not be recorded, so the answer is no\n")


def test_a_decision_its_counters_and_its_event_stand_or_fall_together(live, folder):
    with open_database() as database:
        database.execute("CREATE TRIGGER fail BEFORE INSERT ON ledger BEGIN SELECT RAISE(ABORT, 'no'); END")
        assert not ask_governor("comment", folder).allowed
        assert database.execute("SELECT * FROM counted_submissions").fetchall() == []


@pytest.mark.parametrize(
    "statement",
    ["UPDATE ledger SET reason = 'x'", "DELETE FROM ledger", "REPLACE INTO ledger SELECT * FROM ledger"],
)
def test_the_database_keeps_the_ledger_append_only(statement):
    pause_governor()
    with pytest.raises(SourceError, match="append-only"), open_database() as database:
        database.execute(statement)
    assert [event.reason for event in read_ledger()] == ["global_kill_switch_engaged"]
