import shlex

from outrider.report.replay.page import write_report_page
from outrider.report.replay.runs import render_markdown
from outrider.workflows.replay import replay_mine, replay_report, replay_run
from tests.browser import HOSTILE, browser, page
from tests.replay.projects import QUICK_TESTS, SOLVER, fix_add, start

__all__ = ["browser", "page"]


def test_the_page_shows_charts_and_diffs_and_keeps_text_inert(repo, page, tmp_path):
    start(repo)
    fix_add(repo, HOSTILE)
    replay_mine(repo, test_command=QUICK_TESTS, repeats=1)
    replay_run(repo, agents=["oracle", SOLVER, f"<b>|x=echo {shlex.quote(HOSTILE)} | tee -a README.md"])
    report = replay_report(repo=repo)
    write_report_page(tmp_path / "replay.html", report)
    page.goto((tmp_path / "replay.html").as_uri())
    assert page.locator(".chart .bar").count() == 3
    assert page.locator("#tasks tbody td").all_inner_texts()[2:] == ["solved", "solved", "failed"]
    diff = page.get_by_text("+add() { expr")
    assert not diff.is_visible()
    page.get_by_text("solver, attempt 1").click()
    assert diff.is_visible()
    assert page.locator("main img, main script, main b").count() == 0
    assert "| \\<b\\>\\|x | 0/1 |" in render_markdown(report)
