import pytest

from outrider.errors import InputError
from outrider.sources.clock import resolve_now
from outrider.sources.files import read_text, write_atomically
from outrider.sources.git import Git
from outrider.sources.home import data_folder, make_private
from outrider.sources.trees import CommitTree, FolderTree, open_tree


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "a").write_bytes("No café\r\n".encode(encoding))
    assert read_text(tmp_path / "a") == "No café\r\n"


def test_a_missing_or_oversized_file_is_the_callers_fault(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt"):
        read_text(tmp_path / "absent.txt")
    (tmp_path / "big").write_text("12345")
    with pytest.raises(InputError, match="limit of 4 bytes"):
        read_text(tmp_path / "big", limit=4)


def test_writing_keeps_the_link_and_the_mode(tmp_path):
    (tmp_path / "real").touch(mode=0o600)
    (tmp_path / "link").symlink_to("real")
    write_atomically(tmp_path / "link", b"new")
    assert (tmp_path / "real").read_bytes() == b"new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link", "real"]


def test_state_is_private():
    file = make_private(data_folder() / "inner" / "file")
    assert [path.stat().st_mode & 0o077 for path in (file, file.parent, data_folder())] == [0, 0, 0]


@pytest.mark.parametrize("tree_of", [FolderTree, lambda repo: CommitTree(Git.open(repo), "HEAD")])
def test_trees_follow_symlinks_only_within_the_repository(repo, tmp_path, tree_of):
    (tmp_path / "secret").write_text("secret")
    (repo.path / "inside").symlink_to("docs/a.md")
    (repo.path / "outside").symlink_to("../secret")
    (repo.path / "loop").symlink_to("loop")
    repo.commit({"docs/a.md": "text", "docs/deep/b.md": ""})
    tree = tree_of(repo)
    assert tree.entries("docs") == ["a.md", "deep/"]
    assert tree.entries("absent") == tree.entries("..") == []
    assert tree.read("inside") == "text"
    assert {tree.read(path) for path in ("outside", "../secret", str(tmp_path / "secret"), "loop", "docs")} == {None}


def test_a_tree_opens_at_the_top_of_its_repository(repo, tmp_path):
    repo.commit({"docs/a.md": "text"})
    repo.git("clone", "--quiet", "--bare", ".", str(tmp_path / "bare.git"))
    assert open_tree(repo.path / "docs").read("docs/a.md") == "text"
    assert open_tree(tmp_path / "bare.git").read("docs/a.md") == "text"


def test_git_runs_no_program_that_the_repository_names(repo, tmp_path):
    repo.commit({"a.txt": "old\n", ".gitattributes": "*.txt filter=x diff=x\n"})
    repo.write({"a.txt": "newer\n"})
    for key in ("core.fsmonitor", "diff.external", "diff.x.textconv", "filter.x.clean"):
        repo.git("config", key, f"touch {tmp_path / 'ran'} #")
    repo.git("config", "filter.x.required", "true")
    git = Git.open(repo)
    assert "+newer" in git.text("diff", "HEAD")
    assert git.text("status", "--short") == "M a.txt"
    assert not (tmp_path / "ran").exists()
    repo.git("status")
    assert (tmp_path / "ran").exists()


def test_a_present_with_no_past_is_refused():
    with pytest.raises(InputError, match="1970"):
        resolve_now("0001-01-01")
