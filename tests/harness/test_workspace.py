import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outrider.engine.edits import EXECUTABLE, REGULAR, SYMLINK, FileContent, apply_edits
from outrider.errors import InputError, SourceError
from outrider.harness.workspace import Workspace
from outrider.sources.git import Git
from tests.repositories import Repository

FOLDERS = st.lists(st.sampled_from(["a", "a-b", 'a "b"\n']), max_size=3)
PATHS = st.builds(lambda folders, name: "/".join([*folders, name]), FOLDERS, st.sampled_from(["a.b", "a\\0", "z"]))
DATA = st.builds(bytes.__mul__, st.binary(max_size=3), st.sampled_from([1, 16, 70_000]))
CONTENTS = st.builds(FileContent, st.sampled_from([REGULAR, EXECUTABLE]), DATA)


def text(data):
    return FileContent(REGULAR, data.encode())


def sh(workspace, line):
    return subprocess.run(line, shell=True, cwd=workspace.path, check=True, capture_output=True, text=True).stdout


def copy_of(repo, tmp_path):
    return Workspace.from_commit(tmp_path / "workspace", Git.open(repo), "HEAD")


@settings(max_examples=10)
@given(st.dictionaries(PATHS, CONTENTS), st.dictionaries(PATHS, st.none() | CONTENTS))
def test_a_sealed_workspace_is_sound_and_gives_back_the_edits_laid_on_it(files, edits):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.from_files(Path(folder), files)
        assert sh(workspace, "git fsck --strict --unreachable && git status --porcelain") == ""
        with workspace.edited(edits):
            assert apply_edits(files, workspace.changes()) == apply_edits(files, edits)
        assert workspace.changes() == {}


def test_a_commit_is_copied_whole_with_its_history_and_no_remote(repo, tmp_path):
    library = Repository(tmp_path / "library")
    library.commit({"lib.c": "int x;\n"})
    repo.commit({".gitattributes": "tests export-ignore\n*.txt eol=crlf\n", "tests/a.txt": "a\n", "run": "true\n"})
    repo.git("tag", "-a", "-m", "One", "v1")
    repo.git("remote", "add", "origin", "https://github.com/acme/calc")
    for name in ("present", "absent"):
        repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.path), name)
    (repo.path / "run").chmod(0o755)
    (repo.path / "link").symlink_to("run")
    repo.commit({})
    repo.git("submodule", "deinit", "absent")
    (repo.path / "run").write_text("uncommitted")
    workspace = copy_of(repo, tmp_path)
    assert workspace.read("tests/a.txt") == text("a\n")
    assert workspace.read("run") == FileContent(EXECUTABLE, b"true\n")
    assert workspace.read("link") == FileContent(SYMLINK, b"run")
    assert workspace.read("present/lib.c") == text("int x;\n")
    assert workspace.submodules == {"present": True, "absent": False}
    assert sh(workspace, "git describe").startswith("v1-1-g")
    assert sh(workspace, "git remote; git status --porcelain") == ""
    assert workspace.changes() == {}


def test_a_shallow_clone_and_a_linked_work_tree_can_be_copied(repo, tmp_path):
    repo.commit({"a": "1"})
    repo.commit({"a": "2"})
    repo.git("clone", "--depth=1", f"file://{repo.path}", str(tmp_path / "shallow"))
    repo.git("-C", str(tmp_path / "shallow"), "worktree", "add", str(tmp_path / "linked"))
    assert len(sh(copy_of(tmp_path / "linked", tmp_path), "git log --oneline").splitlines()) == 1


def test_changes_are_read_by_another_process_without_trusting_the_copys_git(repo, tmp_path):
    repo.commit({"a": "1", "gone": "", ".gitignore": "*.log\n"})
    workspace = copy_of(repo, tmp_path)
    sh(workspace, "printf 2 > a; rm gone; touch new x.log; echo new > .gitignore; git commit -qam Hide")
    sh(workspace, f"git config core.fsmonitor 'touch {tmp_path}/ran'")
    reopened = Workspace(workspace.folder)
    assert reopened.changes() == {"a": text("2"), "gone": None, "new": text(""), ".gitignore": text("new\n")}
    reopened.reset({"b": text("3")})
    assert reopened.changes(["x.log"]) == {"b": text("3"), "x.log": text("")}
    assert not (tmp_path / "ran").exists()
    reopened.remove()
    with pytest.raises(SourceError, match="no complete workspace"):
        Workspace(workspace.folder)


def test_nothing_is_read_or_written_through_a_planted_symlink(tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a").write_text("private")
    workspace = Workspace.from_files(tmp_path / "workspace", {"src/a": text("1"), "b": text("1")})
    sh(workspace, f"rm -r src b; ln -s {outside} src; ln -s {outside}/a b")
    assert workspace.changes()["src/a"] is None
    workspace.write({"src/a": None})
    workspace.write({"src/a": text("2"), "b": text("2")})
    assert (outside / "a").read_text() == "private"
    assert workspace.changes() == {"src/a": text("2"), "b": text("2")}
    with pytest.raises(InputError):
        workspace.write({"../escape": text("")})


def test_python_sees_each_of_several_quick_edits_of_the_same_size(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    workspace = Workspace.from_files(tmp_path / "workspace", {"m.py": text("print(0)")})
    seen = sh(workspace, f"{sys.executable} -S -c 'import m'")
    for number in (1, 2):
        with workspace.edited({"m.py": text(f"print({number})")}):
            seen += sh(workspace, f"{sys.executable} -S -c 'import m'")
    assert seen.split() == ["0", "1", "2"] and os.listdir(workspace.path / "__pycache__")


def test_switching_gives_a_fresh_copy_and_keeps_ignored_and_unchanged_files(repo, tmp_path):
    repo.commit({"same": "", "a": "1", "old": "", ".gitignore": "*.log\n"})
    workspace = copy_of(repo, tmp_path)
    sh(workspace, "touch built.log stray; echo x > a; rm -rf .git; touch .git")
    untouched = (workspace.path / "same").stat().st_mtime_ns
    repo.git("rm", "-q", "old")
    repo.commit({"a": "2"})
    repo.git("tag", "v2")
    workspace.switch(Git.open(repo), "HEAD")
    assert sh(workspace, "git describe --tags; git status --porcelain; ls; cat a").split() == (
        ["v2", "a", "built.log", "same", "2"]
    )
    assert workspace.changes() == {} and workspace.base["a"] == text("2")
    assert (workspace.path / "same").stat().st_mtime_ns == untouched
