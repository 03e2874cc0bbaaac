import json
import shlex
import shutil
from pathlib import Path

import pytest

from outrider.errors import InputError
from outrider.report.scout import plain_part, write_scout_page
from outrider.workflows.scout.shortlist import scout
from tests.browser import HOSTILE
from tests.scout.rows import NOW, numbers, pull, reasons, row, said, save, scout_rows

EXAMPLES = Path(__file__).parents[2] / "examples"
DEMO = ("scout", "examples/demo", "--issues", "examples/issues.json", "--now", "2026-07-01")


def test_the_demo_shows_the_policy_the_table_the_exclusions_and_a_command_that_runs(outrider, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    done = outrider(*DEMO, env={"COLUMNS": "60"})
    assert (done.returncode, done.stderr) == (0, "")
    parts = ["AI policy: conditional", "#41", "steps to reproduce", "similar: #43", "1 reserved-for-beginners"]
    places = [" ".join(done.stdout.split()).index(part) for part in parts]
    assert places == sorted(places)
    command = done.stdout.splitlines()[-1].strip()
    assert command == "outrider brief examples/demo --issue 41 --issues examples/issues.json"
    work = done.stdout.splitlines()[-2].strip()
    assert work == "outrider work examples/demo --issue 41 --issues examples/issues.json --agent NAME"
    assert "An even split loses a cent" in outrider(*shlex.split(command)[1:]).stdout


def test_json_has_the_promised_keys_and_the_same_bytes_each_time(outrider):
    first, second = (outrider(*DEMO, "--json", "--limit", 2, cwd=EXAMPLES.parent).stdout for _ in range(2))
    result = json.loads(first)
    assert first == second and len(result["opportunities"]) == 2
    keys = "repoFullName issueNumber title rankScore potential feasibility laneFit freshness dupRisk reasons similar"
    assert result["opportunities"][0].keys() >= set(keys.split())
    assert result["opportunities"][0]["similar"][0].keys() == {"issueNumber", "title"}
    assert result["excluded"][0].keys() >= {"repoFullName", "issueNumber", "reason"}


def test_hostile_text_from_standard_input_stays_text(outrider):
    done = outrider("scout", "--issues", "-", "--now", NOW, stdin=json.dumps([row(title=f"Crash {HOSTILE}")]))
    assert "[red]" in done.stdout and "\x1b" not in done.stdout


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [(["--issues", "none.json"], 2, "cannot read none.json"), (["acme/tool"], 3, "cannot reach http://127.0.0.1")],
)
def test_a_failure_is_one_line_and_an_exit_code(outrider, arguments, code, message):
    done = outrider("scout", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (code, "", 1) and message in done.stderr


def test_a_skipped_repository_is_a_warning_beside_the_result(outrider, github):
    github.add("acme/tool").issue(1, "The parser crashes")
    done = outrider("scout", "acme/tool", "acme/none", "--now", NOW)
    assert done.returncode == 0 and "acme/tool#1" in done.stdout and "acme/none was skipped" in done.stderr


def test_wrong_targets_are_told_the_cure(tmp_path):
    file = save(tmp_path, [])
    for targets, options, cure in (
        ([file], {}, "write --issues"),
        ([tmp_path], {}, "give owner/name"),
        (["acme/tool"], {"issues": file}, "one folder"),
        ([], {"pulls": file}, "add --issues"),
        ([], {"limit": -1}, "0 or more"),
    ):
        with pytest.raises(InputError, match=cure):
            scout(*targets, **options)


def test_an_export_with_few_fields_works_and_says_what_it_lacks(tmp_path):
    shortlist = scout_rows(tmp_path, {"number": 1, "title": "The parser crashes"})
    assert numbers(shortlist) == [1] and shortlist.repos[0].repo_full_name.startswith("local/")
    notes = " ".join(shortlist.repos[0].notes)
    assert all(f"no {word}" in notes for word in ("bodies", "labels", "assignees", "comments", "pull requests"))


def test_an_empty_export_lists_nothing(tmp_path):
    assert plain_part(scout_rows(tmp_path)) == "No issue is eligible."


def test_an_export_of_several_repositories_keeps_them_apart(repo):
    repo.git("remote", "add", "origin", "https://github.com/acme/a")
    rows = [row(1, url=f"https://github.com/acme/{name}/issues/1") for name in "ab"]
    shortlist = scout_rows(repo.path, *rows, pull(2, "Fixes #1", url="https://github.com/acme/a/pull/2"))
    assert ([one.repo_full_name for one in shortlist.opportunities], reasons(shortlist)) == (["acme/b"], {1: "open-pr"})
    assert "those of acme/a" in shortlist.repos[1].notes[-1]


def test_a_repeat_follows_the_clock_the_rules_and_the_content_of_the_export(tmp_path):
    claimed = row(thread=[said("I'll take this")])
    assert reasons(scout_rows(tmp_path, claimed)) == {1: "claimed"}
    assert numbers(scout_rows(tmp_path, claimed, now="2027-01-01")) == [1]
    assert numbers(scout_rows(tmp_path, claimed | {"number": 2}, now="2027-01-01")) == [2]
    (tmp_path / "CONTRIBUTING.md").write_text("No AI-generated pull requests.")
    assert reasons(scout_rows(tmp_path, claimed | {"number": 2}, now="2027-01-01")) == {2: "banned"}


def test_a_long_list_is_plain_lines_and_the_command_is_quoted(tmp_path):
    file = save(tmp_path, [row(number, f"Fault {number}") for number in range(1, 251)], "my issues.json")
    assert len(scout(tmp_path, issues=file, now=NOW).opportunities) == 20
    text = plain_part(scout(tmp_path, issues=file, now=NOW, limit=0))
    assert "  250  #1  " in text and shlex.split(text.splitlines()[-1])[-1] == str(file)


def test_the_page_fits_a_phone(page, tmp_path):
    rows = [row(1, "Crash in " + "long_name" * 20), row(2, "Crash in " + "other_name" * 20, assignees=["ann"])]
    write_scout_page(tmp_path / "scout.html", scout_rows(tmp_path, *rows))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "scout.html").as_uri())
    for summary in page.locator("summary").all():
        summary.click()
    assert page.locator(".scroll").evaluate_all("all => all.map(one => one.scrollWidth - one.clientWidth)") == [0, 0]
    assert page.locator("#opportunities .title").bounding_box()["width"] > 250


def test_the_page_sorts_folds_out_and_keeps_titles_as_text(page, tmp_path):
    rows = [
        row(2, f"Crash {HOSTILE}", labels=["help wanted"], html_url="javascript:alert(3)"),
        row(10),
        row(3, f"{HOSTILE} too", assignees=[HOSTILE]),
    ]
    write_scout_page(tmp_path / "scout.html", scout_rows(tmp_path, *rows))
    page.goto((tmp_path / "scout.html").as_uri())
    titles = page.locator("#opportunities .title")
    assert titles.first.inner_text().startswith("Crash <img src=x onerror=alert(1)></td></table><script>")
    assert page.locator("main img, main script, main a").count() == 0
    page.get_by_role("button", name="Score").click()
    assert titles.first.inner_text() == "The parser drops the second line"
    assert not page.locator("#excluded").is_visible()
    page.get_by_text("was left out").click()
    assert "assigned to <img" in page.locator("#excluded").inner_text()
