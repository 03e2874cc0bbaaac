import pytest

from outrider.workflows.learn.findings import learn


@pytest.fixture
def learned(tmp_path):
    """Save sessions, and learn from them in a project of their own."""

    def read(*sessions, **options):
        (tmp_path / "project").mkdir(exist_ok=True)
        for session in sessions:
            session.save(tmp_path / "logs")
        return learn(tmp_path / "logs", **{"repo": tmp_path / "project"} | options)

    return read
