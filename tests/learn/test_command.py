"""The command, its review subcommands and its page."""

import json
import shlex

import pytest
from click.shell_completion import BashComplete

from outrider.cli.app import app
from tests.browser import HOSTILE
from tests.learn.logs import Claude

FILES = ("--packet", "packet.json", "--decisions", "decisions.json")


@pytest.fixture
def logs(tmp_path):
    for day, name in enumerate(("first-session", "second-session"), 1):
        Claude(name, day=day).say("private words").repair().save(tmp_path / "logs")
    return tmp_path / "logs"


def match_all(folder):
    review = json.loads((folder / "decisions.json").read_text())
    review["decisions"] = [
        {key: group[key] for key in ("groupRef", "episodeRefs", "evidenceRefs", "reasonCodes")}
        | {"decision": "match", "patternId": "recurring-correction"}
        for group in json.loads((folder / "packet.json").read_text())["groups"]
    ]
    (folder / "decisions.json").write_text(json.dumps(review), encoding="utf-16")
    return review


def test_prints_findings_for_people_and_programs(outrider, logs):
    text = outrider("learn", logs).stdout
    assert all(part in text for part in ("2 sessions", "1. wrapcheck", "Wrap every error", "AGENTS.md", "api/user.go"))
    result = json.loads(outrider("learn", "--json", "-", logs, stdin=(logs / "first-session.jsonl").read_text()).stdout)
    expected = {"sessions": 2, "humanPrompts": 2, "toolCalls": 8, "failedCommands": 2, "episodes": 2, "repairs": 2}
    assert result["counts"] == expected | {"groups": 1, "hiddenFailures": 0}
    assert {"kind", "signature", "sessionCount", "rule", "evidence"} <= set(result["findings"][0])


def test_without_logs_it_says_so(outrider):
    done = outrider("learn")
    assert done.returncode == 0 and "No agent logs were found" in done.stdout


def test_a_packet_holds_nothing_private_and_its_matches_become_candidates(outrider, logs, tmp_path):
    outrider("learn", "packet", logs, *FILES)
    packet = (tmp_path / "packet.json").read_text()
    assert not any(
        word in packet for word in ("private words", "mise", "user.go", "first-session", "/home", "wrapcheck")
    )
    abstained = json.loads(outrider("learn", "apply", logs, *FILES, "--json", "--write", "AGENTS.md").stdout)
    assert abstained["result"]["learningLoop"]["candidates"] == [] and not (tmp_path / "AGENTS.md").exists()
    match_all(tmp_path)
    outrider("learn", "packet", logs, *FILES)
    done = outrider("learn", "apply", logs, *FILES, "--write", "AGENTS.md")
    assert "1 group matched" in done.stdout and "medium" in done.stdout
    assert "wrapcheck" in (tmp_path / "AGENTS.md").read_text()


def test_a_stale_or_invented_decision_changes_nothing(outrider, logs, tmp_path):
    printed = shlex.split(outrider("learn", "packet", logs, *FILES).stdout.splitlines()[-1])[1:]
    review = match_all(tmp_path)
    Claude("third-session", day=9).repair().save(logs)
    stale = outrider("learn", "apply", logs, *FILES, "--write", "AGENTS.md")
    assert outrider(*printed).returncode == 0
    review["decisions"][0]["evidenceRefs"].append("evidence-ref-invented")
    (tmp_path / "decisions.json").write_text(json.dumps(review))
    invented = outrider(*printed, "--write", "AGENTS.md")
    assert (stale.returncode, invented.returncode) == (2, 2)
    assert "stale" in stale.stderr and "only the group's evidence" in invented.stderr
    assert not (tmp_path / "AGENTS.md").exists()
    outrider("learn", "packet", logs, *FILES)
    assert json.loads((tmp_path / "decisions.json.old").read_text()) == review


@pytest.mark.parametrize(("answers", "matches"), [("what?\nm\n", 1), ("\n", 0), ("", 0)])
def test_review_shows_the_evidence_and_saves_the_decisions(outrider, logs, answers, matches):
    done = outrider("learn", "review", logs, "--json", stdin=answers)
    assert all(part in done.stderr for part in ("Shared      mise run lint", "api/user.go:12:9", "Wrap every error"))
    assert len(json.loads(done.stdout)["findings"]) == matches
    assert outrider("learn", "apply", logs, "--json").stdout == done.stdout


def test_hostile_text_stays_text_in_the_terminal_and_the_page(outrider, logs, tmp_path, page):
    for name in "abc":
        Claude(name + "<b>").repair(f"a.py:1:2: E501 {HOSTILE}\x07", f"ruff check # {HOSTILE}").save(logs)
    (tmp_path / "AGENTS.md").write_text(f"- {HOSTILE} <!-- outrider 2026-01-01 lint: <script> -->\n")
    done = outrider("learn", logs, "--html", "learn.html")
    assert "[red]" in done.stdout and not {"\x1b", "\x07"} & set(done.stdout)
    page.goto((tmp_path / "learn.html").as_uri())
    mistakes = page.locator("#findings tbody tr strong")
    assert mistakes.all_inner_texts() == ["E501", "wrapcheck"]
    page.get_by_text("Evidence").first.click()
    assert "<script>alert(2)</script>" in page.locator("#findings pre").first.inner_text()
    assert "<img src=x" in page.locator("#kept").inner_text()
    page.get_by_role("button", name="Sessions").click()
    assert mistakes.all_inner_texts() == ["wrapcheck", "E501"]


@pytest.mark.parametrize("width", [1280, 375])
def test_a_long_title_has_room_and_code_is_set_as_code(outrider, tmp_path, page, width):
    words = "never put `helpers` that are shared between the checkout and the basket into the folder of either feature"
    Claude("a").say("Go").edit().say(words).save(tmp_path / "logs")
    outrider("learn", "logs", "--html", "learn.html")
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((tmp_path / "learn.html").as_uri())
    assert page.locator("#findings strong").bounding_box()["width"] > 280
    assert page.evaluate("document.querySelector('#findings').getBoundingClientRect().right") <= width
    assert "`" not in page.locator("#findings").inner_text()


@pytest.mark.parametrize(
    "arguments",
    [
        ("packet", "logs", "--decisions", "AGENTS.md"),
        ("review", "logs", "--packet", "AGENTS.md"),
        ("packet", "logs", "--packet", "both.json", "--decisions", "both.json"),
        ("logs", "--write", "logs/first-session.jsonl"),
        ("--html", "logs/first-session.jsonl", "logs/second-session.jsonl"),
    ],
)
def test_no_file_of_another_kind_is_overwritten(outrider, logs, tmp_path, arguments):
    (tmp_path / "AGENTS.md").write_text("# Mine\n")
    before = {path: path.read_bytes() for path in (tmp_path / "AGENTS.md", *logs.iterdir())}
    assert outrider("learn", *arguments).returncode == 2
    assert before == {path: path.read_bytes() for path in before}


def test_completion_offers_the_subcommands_and_then_files():
    def offered(*words):
        return [(it.type, it.value) for it in BashComplete(app, {}, "outrider", "").get_completions(*words)]

    assert offered(["learn"], "re") == [("plain", "review")]
    assert offered(["learn"], "./r") == [("file", "./r")] and offered(["learn", "packet"], "") == [("file", "")]
