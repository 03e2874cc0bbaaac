"""A report of many agents stays readable in a narrow terminal and on a phone."""

import pytest
from msgspec.structs import replace

from outrider.engine.agents.model import AgentUsage
from outrider.engine.replay.joining import join_runs
from outrider.engine.replay.records import Attempt, ReplayAgent, ReplayPlan, ReplayRun
from outrider.engine.replay.scoring import report_run
from outrider.engine.times import require_time
from outrider.report.replay.page import write_report_page
from outrider.report.replay.remarks import remarks_on
from outrider.report.replay.runs import render_markdown, show_run
from outrider.sources.git import Git
from outrider.store.database import open_database
from outrider.workflows.replay import replay_edit
from outrider.workflows.replay.tasks import require_tasks

LONG_TEST = "tests/test_regressions.py::test_alter_table_row_format_keeps_its_case"
NAMES = "claude:sonnet", "claude:opus", "codex", "with-instructions", "opencode"


@pytest.fixture
def make_run(mined):
    """Give a maker of runs on one task, which only the first agent solves. Each attempt costs the same."""
    with open_database() as database:
        first = require_tasks(database, Git.open(mined))[1].tasks[0]
    replay_edit(first.id, "Make `add` return the sum", repo=mined)
    with open_database() as database:
        _, task_set = require_tasks(database, Git.open(mined))

    def make(run_id, *names):
        usage = AgentUsage(cost_usd=1.5)
        failed = Attempt(task=first.id, agent="", number=1, outcome="failed", reason=f"{LONG_TEST} fails", usage=usage)
        attempts = [replace(failed, agent=name) for name in names]
        attempts[0] = replace(attempts[0], outcome="solved", reason="")
        plan = ReplayPlan([ReplayAgent(name, "true") for name in names], [first.id], 1, 60, False)
        return ReplayRun(run_id, "calc", require_time("2026-07-01"), plan, task_set, attempts, 0)

    return make


def test_no_id_name_or_test_is_cut_at_80_columns(make_run, monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "80")
    report = report_run(make_run("20260701-1", *NAMES))
    show_run(report)
    printed = capsys.readouterr().out
    assert max(map(len, printed.splitlines())) <= 80
    assert (printed.count(report.tasks[0].task.id), printed.count(LONG_TEST)) == (2, 1)
    assert "solved: claude:sonnet" in printed


def test_only_the_comparisons_that_matter_are_worded(make_run):
    joined = join_runs(make_run("20260701-1", "best", "codex", "aider"), make_run("20260708-1", "mini", "codex"))
    report = report_run(joined)
    *worded, rest = remarks_on(report)
    assert [remark.split()[0] for remark in worded] == ["best"] * 4 + ["codex@20260701-1"]
    assert "5 more comparisons" in rest and len(report.comparisons) == 10
    assert "- `--json` has" in render_markdown(report)


@pytest.mark.parametrize("width", [375, 1280])
def test_the_page_fits_and_its_chart_hides_no_agent(make_run, page, tmp_path, width):
    write_report_page(tmp_path / "replay.html", report_run(make_run("20260701-1", *NAMES)))
    page.set_viewport_size({"width": width, "height": 900})
    page.goto((tmp_path / "replay.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == width
    plot = page.locator("#cost-chart .plot").bounding_box()
    assert plot["x"] < 150 and plot["width"] > 250
    assert page.locator("#cost-chart .point").all_inner_texts() == ["1", "2, 3, 4, 5"]
    assert "`" not in page.inner_text("main")
