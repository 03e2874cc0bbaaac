import pytest

from outrider.errors import SourceError
from outrider.sources.blobs import read_blobs
from outrider.sources.git import Git
from outrider.sources.git_objects import stream_blobs
from outrider.sources.scratch_index import ABSENT_MODE, IndexEntry, changed_entries, overlay
from tests.repositories import Repository


@pytest.fixture
def repo(tmp_path):
    repo = Repository(tmp_path / "repo")
    repo.commit({"small": "a\n", "empty": "", "large": "x" * 3_000_000, "folder/a b": "b"})
    return repo


def test_a_blob_that_is_not_read_leaves_the_next_one_in_step(repo):
    names = [f"HEAD:{path}" for path in ("large", "small", "folder", "no such", "empty", "folder/a b")]
    assert list(stream_blobs(Git(repo), names, 2)) == ["too-large", b"a\n", "missing", "missing", b"", b"b"]


def test_more_requests_than_a_pipe_holds_and_a_reader_that_stops_early(repo):
    names = [repo.git("rev-parse", "HEAD:small")] * 5000
    assert list(stream_blobs(Git(repo), names, 2)) == [b"a\n"] * 5000
    stream = stream_blobs(Git(repo), names, 2)
    assert next(stream) == b"a\n"
    stream.close()


def test_the_limit_holds_for_all_blobs_together(repo):
    small = repo.git("rev-parse", "HEAD:small")
    assert len(list(read_blobs(Git(repo), [small] * 2, room=4))) == 2
    with pytest.raises(SourceError, match="larger than the limit"):
        list(read_blobs(Git(repo), [small] * 3, room=4))


def test_a_file_can_take_the_place_of_a_folder(repo):
    git = Git(repo)
    entries = {
        "folder": IndexEntry("100644", repo.git("rev-parse", "HEAD:small")),
        "folder/a b": IndexEntry(ABSENT_MODE, "0" * 40),
    }
    changes = changed_entries(git, "HEAD", overlay(git, "HEAD", entries))
    assert {path: change.new for path, change in changes.items()} == entries
    assert repo.git("status", "--porcelain") == ""
