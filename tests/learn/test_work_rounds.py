"""The rounds of `outrider work` as a source."""

from outrider.workflows.learn.findings import learn
from tests.work.scene import ADD_TEST, FIX, Scene, by_round


def test_a_problem_that_check_sends_back_on_two_tasks_is_a_rule(repo, tmp_path, home, outrider):
    scene = Scene(repo, tmp_path, home)
    forgets_the_test = by_round(FIX, ADD_TEST)
    scene.work(forgets_the_test, task="Fix add, which subtracts")
    assert learn(repo=repo).findings == ()
    scene.work(forgets_the_test, task="Fix the wrong sum of 1 and 2")
    result = learn(repo=repo)
    (finding,) = result.findings
    assert (finding.kind, finding.signature, finding.session_count) == ("check", "unproven_fix", 2)
    assert finding.is_new_rule and result.work_rounds == 4
    assert learn(repo=repo, until="2001-01-01").findings == ()
    assert "With every fix, add a test" in outrider("learn", cwd=repo.path).stdout
