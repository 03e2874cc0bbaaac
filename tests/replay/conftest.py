import pytest

from outrider.workflows.replay import replay_mine
from tests.replay.projects import QUICK_TESTS, fix_add, start


@pytest.fixture
def mined(repo):
    """A repository with one mined task."""
    start(repo)
    fix_add(repo)
    assert len(replay_mine(repo, test_command=QUICK_TESTS, repeats=1).tasks) == 1
    return repo
