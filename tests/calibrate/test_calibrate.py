import json

import pytest

from outrider.engine.issues import PullRequest
from outrider.engine.times import require_time
from outrider.errors import InputError
from outrider.store.database import open_database
from outrider.store.outcomes import Proposal, add_proposal, save_outcome
from outrider.workflows.calibrate import calibrate
from outrider.workflows.replay import replay_mine, replay_run
from tests.replay.projects import QUICK_TESTS, SOLVER, fix_add, start

NOW = require_time("2026-07-04")
ON = "calibration:\n  phase7LoopEnabled: true\n"
TOUCHER = "toucher=echo >> calc.sh; mkdir tests; touch tests/test_add.sh"


@pytest.fixture
def project(repo):
    """The loop is on, a task is mined, and ten pull requests were merged as predicted."""
    start(repo)
    fix_add(repo)
    repo.write({".loopover.yml": ON})
    repo.git("remote", "add", "origin", "https://github.com/acme/calc")
    replay_mine(repo, test_command=QUICK_TESTS, repeats=1)
    with open_database() as database:
        for number in range(1, 11):
            add_proposal(database, Proposal(NOW, "acme/calc", None, None, "", "success"), sent=True)
            save_outcome(database, PullRequest(number=number, title="", repo="acme/calc", state="merged"), number, NOW)
    return repo


def holds(project, **options):
    result = calibrate(project, **{"now": NOW} | options)
    assert result.justified == (not result.hold_reasons)
    return result.hold_reasons


def test_only_a_fresh_and_healthy_replay_of_a_real_agent_counts(project):
    replay_run(project, agents=["oracle"], now=NOW)
    assert holds(project) == ["no_historical_replay_signal"] and calibrate(project).replay_due
    replay_run(project, agents=[SOLVER], now=NOW)
    assert holds(project) == []
    assert calibrate(project, now=NOW).next_replay_at == require_time("2026-07-11")
    assert holds(project, now="2026-07-12") == holds(project, now="2026-07-03") == ["replay_run_stale"]
    elsewhere = calibrate(project, target="acme/other", now=NOW)
    assert not elsewhere.justified and elsewhere.loop.by_source["pr_outcome"].sample_size == 0
    replay_run(project, agents=[SOLVER, "typo=no-such-agent"], now=NOW)
    assert holds(project) == ["replay_harness_degraded"]


def test_the_right_files_without_a_solution_earn_nothing(project):
    assert replay_run(project, agents=[SOLVER, TOUCHER], now=NOW).agents[1].anchor_score == 1
    assert holds(project) == ["calibration_below_threshold"]
    assert holds(project, agent="solver") == []


def test_where_tests_graded_the_run_they_are_the_evidence(project):
    elsewhere = "elsewhere=mkdir a b c; touch a/1.js b/2.js c/3.js; " + SOLVER.partition("=")[2]
    run = replay_run(
        project, agents=[elsewhere], judge="grep -q future $OUTRIDER_CANDIDATE_A && echo A || echo B", now=NOW
    )
    assert run.agents[0].anchor_score < 0.7 and run.agents[0].judge_score == 0
    assert holds(project) == [] and calibrate(project, now=NOW).replay.score == 1


def test_a_source_with_a_weight_of_0_is_not_required(project):
    project.write({".loopover.yml": ON + "  historicalReplayWeight: 0\n"})
    assert holds(project) == []
    project.write({".loopover.yml": ON + "  prOutcomeWeight: 0\n"})
    assert holds(project, target="acme/other") == ["no_historical_replay_signal"]
    replay_run(project, agents=[SOLVER, TOUCHER], now=NOW)
    assert holds(project, target="acme/other", agent="solver") == []
    assert holds(project, target="acme/other") == ["calibration_below_threshold"]
    project.write({".loopover.yml": ON})
    assert holds(project, target="acme/other", agent="solver") == ["missing_required_signal_source"]


def test_the_command_exits_with_the_answer_and_a_loop_that_is_off_says_no(project, outrider):
    replay_run(project, agents=[SOLVER], now=NOW)
    yes = outrider("calibrate", project, "--now", NOW)
    assert yes.returncode == 0 and "More autonomy is justified" in yes.stdout and "due at 2026-07-11" in yes.stdout
    project.write({".loopover.yml": None})
    no = outrider("calibrate", project, "--now", NOW, "--json")
    assert (no.returncode, json.loads(no.stdout)["holdReasons"]) == (1, ["loop_disabled"])
    assert '"autonomyIncreasePermitted": true' not in no.stdout


def test_signals_count_only_while_the_repository_opts_in(project, tmp_path):
    run = replay_run(project, agents=[SOLVER], now=NOW)
    row = {"repoFullName": "acme/calc", "replayRunId": run.run_id, "gateRunId": "1", "optedIn": True}
    row["dimensions"] = [{"dimension": "tests", "outcome": "fail"}]
    file = tmp_path / "signals.json"
    file.write_text(json.dumps({"gateVerdicts": [row, row | {"replayRunId": "x"}, row | {"repoFullName": "a/b"}]}))

    def rejections():
        return [row.reason for row in calibrate(project, signals=file).signals["gate_verdict"].rejected]

    assert rejections() == ["not_opted_in"] * 3
    project.write({".loopover.yml": ON + "  shareStructuredGateVerdicts: true\n  structuredGateVerdictWeight: 9\n"})
    assert holds(project) == []
    assert rejections() == ["unknown_replay_run", "another_repo"]
    assert holds(project) == ["calibration_below_threshold"]
    project.write({".loopover.yml": ON})
    assert holds(project) == []


@pytest.mark.parametrize("text", ["", "[]", '{"gateVerdict": []}', '{"gateVerdicts": [1]}'])
def test_a_malformed_signals_file_is_named(tmp_path, text):
    (tmp_path / "signals.json").write_text(text)
    with pytest.raises(InputError, match=r"signals\.json.*gateVerdicts"):
        calibrate(tmp_path, signals=tmp_path / "signals.json")


def test_a_run_that_graded_nothing_shows_no_score(project, outrider):
    replay_run(project, agents=["down=echo 'API Error: 429 rate_limit_error'; exit 1"], now=NOW)
    printed = outrider("calibrate", project, "--now", NOW).stdout
    assert "down in run" in printed and " 0.0%" not in printed
