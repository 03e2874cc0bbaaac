import pytest

from tests.work.scene import Scene


@pytest.fixture
def scene(repo, tmp_path, home):
    return Scene(repo, tmp_path, home)
